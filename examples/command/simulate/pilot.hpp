#pragma once

#include "job.hpp"
#include <furiko/io/posture.hpp>

// A first run, in double, that only measures how fast the picture changes.
namespace command::simulation {

/// How a run with a picture is sampled if the flags do not say.
struct sampling {
    /// The intervals between the rows on standard output.
    static constexpr std::uint64_t rows = 500;
    /// Makes 32 000 intervals, which a web page holds without thinning them.
    static constexpr std::uint64_t most_per_row = 64;

    /// The picture's intervals within each of those.
    std::uint64_t per_row = 1;
    bool is_too_sparse = false;
};

/// The ranges and the top speeds of some coordinates that are drawn to one scale.
class pace {
public:
    void add(const std::vector<double>& values, const std::vector<double>& rates) {
        seen_.resize(values.size());
        for (std::size_t i = 0; i < values.size(); ++i)
            seen_[i] = {std::fmin(seen_[i].low, values[i]), std::fmax(seen_[i].high, values[i]),
                        std::fmax(seen_[i].speed, std::abs(rates[i]))};
    }

    /// Samples per unit of time with which none moves by more than a sixth of its range. That gives a sine 19
    /// samples a period, so that straight lines between them miss its crests by under 1% of the range.
    double density() const {
        double pixel = 0, most = 0; // less than a 500th of the picture does not show
        for (const coordinate& each : seen_) pixel = std::fmax(pixel, (each.high - each.low) / 500);
        for (const coordinate& each : seen_)
            if (pixel > 0) most = std::fmax(most, 6 * each.speed / std::fmax(each.high - each.low, pixel));
        return most;
    }

private:
    struct coordinate {
        double low = HUGE_VAL, high = -HUGE_VAL, speed = 0;
    };
    std::vector<coordinate> seen_;
};

/// `needed` is the number of intervals over the whole span, of which the run will cover the share `reached`.
inline sampling sampling_within_limit(double needed, double reached) {
    // The limit is on the samples that are taken. The floor keeps the count of all intervals within 64 bits.
    const double most = std::floor(static_cast<double>(sampling::most_per_row) / std::fmax(reached, 1e-9));
    const double wanted = std::ceil(needed / static_cast<double>(sampling::rows));
    // A third of the density is 6 samples a period, below which a curve loses its shape.
    return {static_cast<std::uint64_t>(std::fmax(1, std::fmin(wanted, most))), wanted > 3 * most};
}

inline sampling pilot_run(request& asked, const core::model& model) {
    const bool is_the_real_run = asked.flags.bits == 53 && !asked.wants_proof();
    core::method_settings settings = asked.settings;
    if (!is_the_real_run || !asked.method)
        settings.tolerance = settings.absolute = std::nullopt; // they may be beyond a double
    const auto span = asked.span().as<double>();
    pace scene, curves;
    // The page of a text plots each component to a scale of its own.
    const bool has_plots = !asked.html.empty() && !asked.flags.built_in;
    constexpr std::size_t most_plotted = 8; // by the web page
    std::vector<pace> plots(has_plots ? std::min(model.names().size(), most_plotted) : 0);

    // Adaptive steps crowd where the motion is quick, so the pilot watches steps, not a grid of times.
    const auto measure = [&](const core::state& state, const core::real& t) {
        const std::vector<double> x = in_double(state), rates = model(x, t.as<double>());
        if (!(asked.html + asked.vtk).empty())
            scene.add(furiko::posture_of(model.geometry(x)), furiko::posture_rates(model, x, rates));
        for (std::size_t i = 0; i < plots.size(); ++i) plots[i].add({x[i]}, {rates[i]});
        const auto plotted = static_cast<std::ptrdiff_t>(std::min(model.names().size(), plotted_components));
        if (!asked.plot.empty()) curves.add({x.begin(), x.begin() + plotted}, rates);
    };
    // Measuring costs more than a step, so of a long run it takes one step in 2, 3, 4 and so on.
    std::uint64_t steps = 0, due = 0;
    const auto see = [&](const core::state& x, const core::real& t) {
        if (steps++ < due) return;
        measure(x, t);
        due = steps + steps / 10'000;
    };
    examples::progress_bar bar("choosing the samples");
    const auto run = [&](const std::string& method, std::optional<std::uint64_t> max_steps) {
        auto options = asked.watching.on<core::run_options>(
            {.from = asked.t_start, .until = *asked.t_end, .max_steps = max_steps});
        options.progress = std::ref(bar);
        return core::integrate(model, core::built_in_method(method, settings), asked.flags.start(model, 53),
                               options, {see});
    };
    // Taylor takes more steps than there can be samples only if the system is stiff, or moves too fast for
    // them.
    constexpr std::uint64_t most_samples = sampling::rows * sampling::most_per_row;
    const bool chooses = !asked.method && !asked.wants_proof();
    auto end = run(asked.method ? asked.method->name : "taylor",
                   chooses ? std::optional(most_samples) : std::nullopt);
    if (chooses && end.steps == most_samples) {
        if (!end.execution.is_stiff) return {sampling::most_per_row, true};
        end = run("radau", {});
    }
    measure(end.state, end.time);

    // With more bits the run may get further than its pilot did.
    if (!is_the_real_run && !end) return {.per_row = sampling::most_per_row};
    const double reached =
        is_the_real_run ? std::abs(end.time.as<double>() - asked.t_start.as<double>()) / span : 1;
    // A run that ends early gets as many samples as any other.
    const double least = static_cast<double>(sampling::rows) / std::fmax(reached, 1e-9);
    double needed = span * std::fmax(scene.density(), curves.density());
    for (const pace& each : plots) needed = std::fmax(needed, span * each.density());
    return sampling_within_limit(end.outcome == furiko::outcome::finished ? needed : std::fmax(needed, least),
                                 reached);
}

inline sampling sampling_for(request& asked, const core::model& model) {
    try {
        return pilot_run(asked, model);
    } catch (const std::invalid_argument&) {
        // The numbers are beyond a double. Any other mistake stops the real run too, which reports it.
        return {.per_row = sampling::most_per_row};
    }
}

} // namespace command::simulation
