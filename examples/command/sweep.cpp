// A bifurcation diagram: what a model settles to, for each value of a parameter.
#include "support/plot.hpp"
#include "watch.hpp"
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <iostream>

namespace command {
namespace {

class sweep_job {
public:
    explicit sweep_job(examples::program& app) : app_(app), flags_(app), watching_(app) {
        app.text("--vary", "NAME=FROM:TO:COUNT", vary_,
                 "The parameter, its first and last value, and how many");
        app.text("--component", "NAME", component_,
                 "The one to draw, by name or from 0 [the first; if driven, the last]");
        app.text("--period", "X", period_,
                 "That of the drive, such as 2*pi/w [found from its sines and cosines]");
        app.number("--transient", transient_, "The time that each run has to settle [1000, or 200 periods]");
        app.number("--duration", duration_, "The time for which it is then watched [400, or 64 periods]");
        app.count("--threads", threads_, 1, 4096, "The number of threads [every core]");
    }

    void run(const std::filesystem::path& picture) {
        if (!app_.has("--vary")) throw examples::usage_error("--vary is required");
        require(transient_.value_or(0) >= 0, "--transient must not be negative");
        require(duration_.value_or(1) > 0, "--duration must be positive");
        const core::model model = flags_.read();
        flags_.start(model);
        core::sweep_options options{.from = model.defaults().from,
                                    .transient = transient_,
                                    .duration = duration_,
                                    .period = period_,
                                    .threads = threads_};
        examples::with_flag("--vary", [&] { read_values(model, options); });
        require(!flags_.sets(options.parameter),
                "--vary gives the values of " + options.parameter + ", so leave it out of --set");
        if (app_.has("--component"))
            options.component =
                examples::with_flag("--component", [&] { return model.component(component_); });
        if (app_.has("--period"))
            examples::with_flag("--period", [&] {
                return core::evaluate(
                    period_, 64, model.with_parameter(options.parameter, options.values[0]).parameters());
            });

        examples::plot figure(1400, 850);
        bool has_points = false;
        const auto print = [&](const core::sweep_point& point) {
            watching_.clear_for_row();
            if (!std::exchange(has_points, true))
                std::cout << options.parameter << ",t," << boost::join(model.names(), ",") << '\n';
            std::cout << point.parameter << ',' << point.time;
            for (const core::real& each : printed_part(model, point.state)) std::cout << ',' << each;
            std::cout << '\n';
            figure.add("points", point.parameter, point.value);
        };
        const auto found = core::sweep(
            model, [&](const core::model& varied) { return flags_.start(varied, flags_.bits); },
            watching_.on(options), print);
        watching_.clear();

        const std::string& name = model.names()[found.component];
        if (found.without_maxima > 0)
            std::cerr << "note: for " << found.without_maxima << " of the values " << name
                      << " has no maxima, so its last value is shown\n";

        if (has_points)
            draw(figure, options,
                 found.is_driven ? name + ", once in each period of the drive" : "maxima of " + name,
                 picture);
        if (!found)
            throw std::runtime_error(found.outcome == furiko::outcome::cancelled ? "cancelled"
                                                                                 : found.execution.cause);
    }

private:
    void read_values(const core::model& model, core::sweep_options& options) const {
        std::vector<std::string> words;
        boost::split(words, vary_, [](char letter) { return letter == '=' || letter == ':'; });
        require(words.size() == 4 && vary_[words[0].size()] == '=', "it takes NAME=FROM:TO:COUNT");
        options.parameter = model.parameter_name(words[0]);
        const furiko::exact first = core::evaluate(words[1], app_.formula_bits()),
                            last = core::evaluate(words[2], app_.formula_bits());
        const std::int64_t count = examples::with_flag(
            "COUNT", [&] { return examples::program::whole_number(words[3], 1, 1'000'000); });
        for (std::int64_t i = 0; i < count; ++i)
            options.values.emplace_back(i == 0 ? first : first + (last - first) * i / (count - 1));
    }

    void draw(const examples::plot& figure, const core::sweep_options& options, const std::string& label,
              const std::filesystem::path& path) const {
        using examples::plot;
        figure.save(path, "unset key; set offsets graph 0.01, graph 0.01, graph 0.03, graph 0.03; set "
                          "autoscale noextend\nset title " +
                              plot::quote("Bifurcations of " + flags_.title()) + " noenhanced; set xlabel " +
                              plot::quote(options.parameter) + " noenhanced; set ylabel " +
                              plot::quote(label) +
                              " noenhanced\nplot $points with points pointtype 7 pointsize " +
                              (options.values.size() < 100 ? "0.6" : "0.2"));
        std::cerr << "wrote " << path.string() << '\n';
    }

    examples::program& app_;
    model_flags flags_;
    watch watching_;
    std::string vary_, component_, period_;
    std::optional<furiko::exact> transient_, duration_;
    int threads_ = 0;
};

} // namespace

job sweep(examples::program& app) {
    const auto asked = std::make_shared<sweep_job>(app);
    return [asked, &out = app.out()] { asked->run(out / "sweep.png"); };
}

} // namespace command
