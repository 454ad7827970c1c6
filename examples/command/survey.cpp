// Maps Lyapunov exponents, finite-time exponents, periods or basins over starts or parameters.
#include "survey_picture.hpp"
#include "watch.hpp"
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>

namespace command {
namespace {

using furiko::survey_measure;

class survey_job {
public:
    explicit survey_job(examples::program& app) : app_(app), flags_(app), watching_(app), picture_(app) {
        app.texts("--vary", "NAME=FROM:TO:COUNT", vary_,
                  "A parameter or a component of the start, and its values; give one or two");
        app.choice("--measure", measure_, measures_, "What is measured at each point");
        app.number("--t-start", from_, "The time of the start [the text's, or 0]");
        app.number("--t-end", until_,
                   "The end of each run [once it has settled; for ftle the text's, or after 10]");
        app.number("--transient", transient_, "How much of each run's beginning is left out, at least");
        app.text("--component", "NAME", component_,
                 "For period and basin: the one whose maxima are compared [the first that is no angle]");
        app.number("--period", period_,
                   "For period and basin: that of the drive [found from its sines and cosines]");
        app.count("--threads", options_.threads, 1, 4096, "The number of threads [every core]");
    }

    void run() {
        for (const char* flag : {"--vary", "--measure"})
            if (!app_.has(flag)) throw examples::usage_error(std::string(flag) + " is required");
        const core::model model = flags_.read(false);
        const core::start start = flags_.start(model);
        read_options(model);

        survey_picture picture(options_.axes, names_, options_.measure);
        // A text's start may be a formula of the parameters.
        std::function<core::start(const core::model&)> start_of;
        if (std::any_of(options_.axes.begin(), options_.axes.end(),
                        [](const auto& each) { return !each.component; }))
            start_of = [&](const core::model& varied) { return flags_.start(varied, flags_.bits); };
        const auto found = core::survey(
            model, start, watching_.on(options_),
            [&](const core::survey_point& point) {
                const std::size_t met = attractors_.size();
                print(model, point);
                const bool names_place = point.attractor == furiko::attractor_kind::equilibrium &&
                                         point.basin && !start_of && attractors_.size() > met;
                picture.add(point, names_place ? listed(model.names(), *point.state, 2) : "");
            },
            start_of);
        watching_.clear();
        std::cout.flush();

        for (const std::string& each : attractors_) std::cerr << each << '\n';
        if (unlabelled_ > 0)
            std::cerr << "note: there are over 1000 attractors, so " << unlabelled_
                      << " runs have no basin\n";
        if (found.failed > 0)
            std::cerr << "note: " << found.failed << " of the runs have failed; the first, " << first_failure_
                      << '\n';
        if (found.unsettled > 0)
            std::cerr << "note: " << found.unsettled
                      << " of the runs have not settled; a later --t-end gives them more time\n";
        picture.save(
            std::array{"Lyapunov exponents of ", "Finite-time exponents of ", "Periods of ", "Basins of "}.at(
                static_cast<std::size_t>(options_.measure)) +
                flags_.title(),
            picture_.path("survey"));
        if (!found) throw std::runtime_error(to_string(found.outcome));
    }

private:
    bool is_exponent() const {
        return options_.measure == survey_measure::lyapunov || options_.measure == survey_measure::ftle;
    }

    void read_options(const core::model& model) {
        options_.measure = static_cast<survey_measure>(
            std::find(measures_.begin(), measures_.end(), measure_) - measures_.begin());
        if (is_exponent()) app_.refuse({"--component", "--period"}, "is for the measures period and basin");
        if (options_.measure == survey_measure::ftle)
            app_.refuse({"--transient"}, "is not for ftle; give --t-start");
        std::vector<std::string> axes;
        for (const std::string& each : boost::split(axes, vary_, [](char letter) { return letter == ','; })) {
            const auto& axis = options_.axes.emplace_back(flags_.axis(each, model, true));
            names_.push_back(axis.component ? model.names()[*axis.component] : axis.parameter);
        }
        options_.from = from_.value_or(model.defaults().from);
        options_.until = until_;
        if (!until_ && options_.measure == survey_measure::ftle)
            options_.until = end_after(model, options_.from, 10);
        options_.transient = transient_;
        options_.drive_period = period_;
        if (app_.has("--component"))
            options_.component =
                examples::with_flag("--component", [&] { return model.component(component_); });
    }

    static std::string status(const core::survey_point& point, survey_measure measure) {
        if (point.outcome == furiko::outcome::stopped) return "stopped";
        if (point.outcome != furiko::outcome::finished) return "failed";
        return measure == survey_measure::ftle ? "finished" : point.is_settled ? "settled" : "unsettled";
    }

    void print(const core::model& model, const core::survey_point& point) {
        watching_.clear_for_row();
        if (!std::exchange(has_header_, true))
            std::cout << boost::join(names_, ",")
                      << std::array{",lyapunov,uncertainty", ",ftle", ",period,loops,attractor",
                                    ",basin,period,loops,attractor"}
                             .at(static_cast<std::size_t>(options_.measure))
                      << ",status\n";
        for (const core::real& each : point.position) std::cout << each << ',';
        if (options_.measure == survey_measure::basin)
            std::cout << (point.basin ? std::to_string(*point.basin) : "") << ',';
        std::cout << (point.value ? to_string(*point.value) : "") << ',';
        if (options_.measure == survey_measure::lyapunov)
            std::cout << (point.value ? furiko::to_string(point.uncertainty, 2) : "") << ',';
        if (!is_exponent())
            std::cout << (point.loops > 0 ? std::to_string(point.loops) : "") << ','
                      << (point.is_settled ? to_string(point.attractor) : "") << ',';
        std::cout << status(point, options_.measure) << '\n';

        if (first_failure_.empty() && status(point, options_.measure) == "failed")
            first_failure_ = "at " + listed(names_, point.position) + ": " + to_string(point.outcome);
        if (options_.measure == survey_measure::basin && point.is_settled && !point.basin) ++unlabelled_;
        if (point.basin && std::cmp_equal(*point.basin, attractors_.size()) && attractors_.size() < 20)
            attractors_.push_back("basin " + std::to_string(*point.basin) + " is of " +
                                  (point.attractor == furiko::attractor_kind::equilibrium
                                       ? "the equilibrium at "
                                       : "the " + to_string(point.attractor) + " motion through ") +
                                  listed(model.names(), *point.state));
    }

    /// The first few. One that is a billionth of another is what a transient has left of a zero.
    static std::string listed(const std::vector<std::string>& names, const core::state& values,
                              std::size_t most = 6) {
        double largest = 0;
        for (const core::real& each : values) largest = std::max(largest, std::abs(each.as<double>()));
        std::string text;
        for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
            text += (i == 0 ? "" : ", ") + names[i] + " = " +
                    (std::abs(values[i].as<double>()) < 1e-9 * largest ? "0" : to_string(values[i], 7));
        return text;
    }

    examples::program& app_;
    model_flags flags_;
    watch watching_;
    picture_flags picture_;
    const std::vector<std::string> measures_{"lyapunov", "ftle", "period", "basin"};
    std::string vary_, measure_, component_;
    std::optional<furiko::exact> from_, until_, transient_, period_;
    core::survey_options options_;

    std::vector<std::string> names_; ///< of the axes
    bool has_header_ = false;
    std::vector<std::string> attractors_;
    std::size_t unlabelled_ = 0;
    std::string first_failure_;
};

} // namespace

job survey(examples::program& app) {
    return [asked = std::make_shared<survey_job>(app)] { asked->run(); };
}

} // namespace command
