// A bifurcation diagram: what a model settles to, for each value of a parameter.
#include "support/plot.hpp"
#include "watch.hpp"
#include <boost/algorithm/string/join.hpp>
#include <iostream>

namespace command {
namespace {

class sweep_job {
public:
    explicit sweep_job(examples::program& app) : app_(app), flags_(app), watching_(app), picture_(app) {
        app.text("--vary", "NAME=FROM:TO:COUNT", vary_,
                 "The parameter, its first and last value, and how many");
        app.text("--component", "NAME", component_,
                 "The one to draw, by name or from 0 [the first; if driven, the last]");
        app.text("--period", "X", period_,
                 "That of the drive, such as 2*pi/w [found from its sines and cosines]");
        app.number("--transient", transient_,
                   "The time that each run has to settle [as long as it needs, up to a limit]");
        app.number("--duration", duration_, "The time for which it is then watched [400, or 64 periods]");
        app.count("--threads", threads_, 1, 4096, "The number of threads [every core]");
    }

    void run() {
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
        const auto axis = flags_.axis(vary_, model, false);
        options.parameter = axis.parameter;
        for (std::size_t i = 0; i < axis.count; ++i) options.values.emplace_back(axis.value(i));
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
                std::cout << options.parameter << ",t," << boost::join(model.names(), ",")
                          << (transient_ ? "\n" : ",settled\n");
            std::cout << point.parameter << ',' << point.time;
            for (const core::real& each : printed_part(model, point.state)) std::cout << ',' << each;
            std::cout << (transient_ ? "\n" : point.is_settled ? ",1\n" : ",0\n");
            figure.add(point.is_settled ? "settled" : "unsettled", point.parameter, point.value);
            if (!point.is_settled && (unsettled_.empty() || unsettled_.back() != point.parameter))
                unsettled_.push_back(point.parameter);
            has_settled_ = has_settled_ || point.is_settled;
        };
        const auto found = core::sweep(
            model, [&](const core::model& varied) { return flags_.start(varied, flags_.bits); },
            watching_.on(options), print);
        watching_.clear();

        const std::string& name = model.names()[found.component];
        if (found.without_maxima > 0)
            std::cerr << "note: for " << found.without_maxima << " of the values " << name
                      << " has no maxima, so its last value is shown\n";

        if (!unsettled_.empty()) note_unsettled(options.parameter);
        if (has_points)
            draw(figure, options,
                 found.is_driven ? name + ", once in each period of the drive" : "maxima of " + name);
        if (!found)
            throw std::runtime_error(found.outcome == furiko::outcome::cancelled ? "cancelled"
                                                                                 : found.execution.cause);
    }

private:
    void note_unsettled(const std::string& parameter) const {
        std::cerr << "note: the run has not settled for " << parameter << " = ";
        for (std::size_t k = 0; k < std::min<std::size_t>(unsettled_.size(), 10); ++k)
            std::cerr << (k == 0 ? "" : ", ") << to_string(unsettled_[k], 8);
        if (unsettled_.size() > 10) std::cerr << " and " << unsettled_.size() - 10 << " more";
        std::cerr << "; a longer --transient gives it more time\n";
    }

    void draw(const examples::plot& figure, const core::sweep_options& options,
              const std::string& label) const {
        using examples::plot;
        const std::string dots = std::string(" with points pointtype 7 pointsize ") +
                                 (options.values.size() < 100 ? "0.6" : "0.2");
        const std::filesystem::path path = picture_.path("sweep");
        figure.save(path, "set key below; set offsets graph 0.01, graph 0.01, graph 0.03, graph 0.03; set "
                          "autoscale noextend\nset title " +
                              plot::quote("Bifurcations of " + flags_.title()) + " noenhanced; set xlabel " +
                              plot::quote(options.parameter) + " noenhanced; set ylabel " +
                              plot::quote(label) + " noenhanced\nplot " +
                              (has_settled_ ? "$settled" + dots + " linetype 1 notitle, " : "") +
                              (unsettled_.empty() ? ""
                                                  : "$unsettled" + dots +
                                                        " linetype 2 notitle, keyentry with points linetype "
                                                        "2 pointtype 7 title 'not settled'"));
        std::cerr << "wrote " << path.string() << '\n';
    }

    examples::program& app_;
    model_flags flags_;
    watch watching_;
    picture_flags picture_;
    std::string vary_, component_, period_;
    std::optional<furiko::exact> transient_, duration_;
    int threads_ = 0;

    core::state unsettled_; ///< the values of the parameter
    bool has_settled_ = false;
};

} // namespace

job sweep(examples::program& app) {
    return [asked = std::make_shared<sweep_job>(app)] { asked->run(); };
}

} // namespace command
