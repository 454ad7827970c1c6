// A bifurcation diagram: what a model settles to, for each value of a parameter.

#include "support/models.hpp"
#include "support/plot.hpp"

#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/run/ensemble.hpp>

#include <boost/algorithm/string/split.hpp>

namespace {

using examples::require;

struct request {
    std::string vary, component, period;
    std::optional<furiko::exact> transient, duration;
    int threads = 0;
};

template <class T>
class sweep_job {
public:
    sweep_job(const examples::model_flags& flags, const request& asked)
        : flags_(flags), asked_(asked), problem_(flags.read()), system_(problem_.system()) {
        std::vector<std::string> words;
        boost::split(words, asked.vary, [](char letter) { return letter == '=' || letter == ':'; });
        require(words.size() == 4 && asked.vary[words[0].size()] == '=', "--vary takes NAME=FROM:TO:COUNT");
        parameter_ = problem_.parameter("--vary", words[0]);
        const furiko::exact first = furiko::parse(words[1]), last = furiko::parse(words[2]),
                            count = furiko::parse(words[3]);
        require(count >= 1 && count <= 1'000'000 && count == static_cast<int>(count.as<double>()),
                "--vary: COUNT must be a whole number from 1 to a million");
        for (int i = 0; i < count; ++i)
            values_.push_back(i == 0 ? first : first + (last - first) * i / (count - 1));

        is_driven_ = !asked.period.empty() || drive_of(first);
        // Of a driven oscillator that is the velocity, which stays bounded where an angle need not.
        const std::size_t usual = is_driven_ ? problem_.names.size() - 1 : 0;
        component_ = asked.component.empty() ? usual : problem_.component("--component", asked.component);
    }

    void run(const std::filesystem::path& picture) {
        // Values that share a period of the drive run together, in batches that keep the memory small.
        for (std::size_t first = 0, last = 1; first < values_.size(); first = last++) {
            const std::optional<furiko::exact> drive = is_driven_ ? drive_of(values_[first]) : std::nullopt;
            require(!is_driven_ || drive, "the drive has no period at " + setting(first) + ": give --period");
            while (last < values_.size() && last - first < batch &&
                   (!is_driven_ || drive_of(values_[last]) == drive))
                ++last;
            run_batch(first, last, drive);
            bar_(static_cast<double>(last) / static_cast<double>(values_.size()));
        }
        bar_.clear();
        if (without_maxima_ > 0)
            std::cerr << "note: for " << without_maxima_ << " of the values " << problem_.names[component_]
                      << " has no maxima, so its last value is shown\n";
        if (points_ > 0) draw(picture);
        if (!failure_.empty()) throw std::runtime_error(failure_);
    }

private:
    using state = std::vector<T>;
    using options = furiko::run_options<state>;

    /// Members in double share SIMD lanes, so each thread needs more of them.
    static constexpr std::size_t batch = std::same_as<T, double> ? 256 : 64;

    std::string setting(std::size_t i) const { return parameter_ + " = " + furiko::to_string(values_[i]); }

    std::optional<furiko::exact> drive_of(const furiko::exact& value) const {
        const furiko::ode_system own = with_parameter(system_, parameter_, value);
        if (asked_.period.empty())
            return system_.depends_on_time() ? drive_period(own, flags_.bits) : std::nullopt;
        const furiko::exact period =
            examples::formula_value("--period", asked_.period, own.parameters(), flags_.bits + 32);
        require(period > 0, "--period must be positive");
        return period;
    }

    void run_batch(std::size_t first, std::size_t last, const std::optional<furiko::exact>& drive) {
        const furiko::exact from = flags_.defaults().from;
        const furiko::exact transient = asked_.transient.value_or(drive ? 200 * *drive : 1000);
        const furiko::exact duration = asked_.duration.value_or(drive ? 64 * *drive : 400);
        std::vector<furiko::exact_state<state>> first_starts;
        furiko::member_parameter<T> varied{parameter_, {}};
        for (std::size_t i = first; i < last; ++i) {
            varied.values.emplace_back(values_[i]);
            // The start of a text may depend on the parameter.
            first_starts.push_back(problem_.values.empty()
                                       ? with_parameter(system_, parameter_, values_[i]).template start<T>()
                                       : problem_.start<T>());
        }
        options run{
            .from = from, .until = from + transient, .threads = asked_.threads, .parameters = {varied}};
        if (transient > 0) run.every = transient; // no samples are needed on the way
        const auto settled = integrate_ensemble(system_, furiko::taylor{}, first_starts, run);

        std::vector<state> starts;
        for (const auto& each : settled.members) starts.push_back(each.state);
        run.from = *run.until;
        run.until = run.from + duration;
        run.every.reset();
        if (drive) {
            require((transient + duration) / *drive <= 100'000'000 && duration / *drive <= 100'000,
                    "a sweep has a limit of 100 000 samples for each value");
            const auto skipped = static_cast<std::int64_t>((transient / *drive).as<double>());
            for (furiko::exact t = from + skipped * *drive; t <= *run.until; t += *drive)
                if (t > run.from) run.times.emplace_back(t);
            require(!run.times.empty(), "--duration must be at least one period of the drive");
        } else {
            run.every = duration;
            run.events = {{.direction = furiko::crossing::down, .rate_of = component_}};
        }
        std::vector<std::pair<std::vector<state>, T>> samples;
        const auto all = integrate_ensemble(system_, furiko::taylor{}, starts, run,
                                            [&](const std::vector<state>& members, const T& t) {
                                                if (drive) samples.emplace_back(members, t);
                                            });

        for (std::size_t i = 0; i < starts.size(); ++i) {
            const auto& end =
                settled.members[i].outcome == furiko::outcome::finished ? all.members[i] : settled.members[i];
            if (end.outcome != furiko::outcome::finished) {
                if (failure_.empty())
                    failure_ = "the run with " + setting(first + i) +
                               " ended at t = " + furiko::to_string(end.time, 10) + ": " +
                               to_string(end.outcome);
                continue;
            }
            const std::size_t before = points_;
            for (const auto& [members, t] : samples) add_point(first + i, members[i], t);
            // A component that an event of the model meets on its way up, as in a spike, has a maximum there
            // too.
            const furiko::ode_system own = with_parameter(system_, parameter_, values_[first + i]);
            for (const auto& hit : end.events)
                if (!drive && (hit.index == 0 || own(hit.state, hit.time)[component_] > 0))
                    add_point(first + i, hit.state, hit.time);
            if (points_ > before) continue;
            add_point(first + i, end.state, end.time);
            ++without_maxima_;
        }
    }

    void add_point(std::size_t value, const state& x, const T& t) {
        bar_.clear();
        if (points_++ == 0) {
            std::cout << parameter_ << ",t";
            for (const std::string& name : problem_.names) std::cout << ',' << name;
            std::cout << '\n';
        }
        std::cout << furiko::to_string(values_[value].template as<T>()) << ',' << furiko::to_string(t);
        for (std::size_t i = 0; i < problem_.names.size(); ++i) std::cout << ',' << furiko::to_string(x[i]);
        std::cout << '\n';
        figure_.add("points", values_[value].template as<double>(), x[component_]);
    }

    void draw(const std::filesystem::path& path) const {
        using examples::plot;
        const std::string& name = problem_.names[component_];
        figure_.save(path, "unset key; set offsets graph 0.01, graph 0.01, graph 0.03, graph 0.03; set "
                           "autoscale noextend\nset title " +
                               plot::quote("Bifurcations of " + flags_.title()) + " noenhanced; set xlabel " +
                               plot::quote(parameter_) + " noenhanced; set ylabel " +
                               plot::quote(is_driven_ ? name + ", once in each period of the drive"
                                                      : "maxima of " + name) +
                               " noenhanced\nplot $points with points pointtype 7 pointsize " +
                               (values_.size() < 100 ? "0.6" : "0.2"));
        std::cerr << "wrote " << path.string() << '\n';
    }

    const examples::model_flags& flags_;
    const request& asked_;
    examples::problem problem_;
    furiko::ode_system system_;
    std::string parameter_;
    std::vector<furiko::exact> values_;
    bool is_driven_ = false;
    std::size_t component_ = 0;

    examples::progress_bar bar_;
    examples::plot figure_{1400, 850};
    std::size_t points_ = 0, without_maxima_ = 0;
    std::string failure_; ///< the first one
};

} // namespace

int main(int argc, char** argv) {
    examples::program app("sweep", "Prints and draws a bifurcation diagram: the maxima of a component, or a "
                                   "driven model once in each period");
    examples::model_flags flags(app);
    request asked;
    app.add_option("--vary", asked.vary, "The parameter, its first and last value, and how many")
        ->type_name("NAME=FROM:TO:COUNT")
        ->required();
    app.add_option("--component", asked.component,
                   "The one to draw, by name or from 0 [the first; if driven, the last]")
        ->type_name("NAME");
    app.add_option("--period", asked.period,
                   "That of the drive, such as 2*pi/w [found from its sines and cosines]")
        ->type_name("X");
    app.number("--transient", asked.transient, "The time that each run has to settle [1000, or 200 periods]");
    app.number("--duration", asked.duration, "The time for which it is then watched [400, or 64 periods]");
    app.count("--threads", asked.threads, 1, 4096, "The number of threads [every core]");
    const auto& out = app.out();

    return app.run(argc, argv, [&] {
        require(asked.transient.value_or(0) >= 0, "--transient must not be negative");
        require(asked.duration.value_or(1) > 0, "--duration must be positive");
        flags.with_scalar([&]<class T>() { sweep_job<T>(flags, asked).run(out / "sweep.png"); });
    });
}
