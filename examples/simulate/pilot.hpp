#pragma once

// A first run, in double, that only measures how fast the picture changes.

#include "run.hpp"
#include "sampling.hpp"

#include <furiko/detail/io/player/motion.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace simulate {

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

template <class Model>
sampling pilot_run(const job& asked, const examples::problem& problem, const Model& model) {
    using state = std::vector<double>;
    const bool is_the_real_run = asked.model.bits == 53 && !asked.wants_proof();
    method_flags method = asked.method;
    if (!is_the_real_run || method.is_chosen_by_run())
        method.tolerance = method.absolute = std::nullopt; // they may be beyond a double

    const auto own = furiko::model_cast<double>(model);
    const auto span = abs(*asked.t_end - asked.t_start).as<double>();
    pace scene, curves;
    // Adaptive steps crowd where the motion is quick, so the pilot watches steps, not a grid of times.
    const auto measure = [&](const state& x, const double& t) {
        const state rates = own(x, t);
        if (!(asked.html + asked.vtk).empty())
            scene.add(furiko::detail::posture_of(own.geometry(x)),
                      furiko::detail::posture_rates(own, x, rates));
        const auto plotted = static_cast<std::ptrdiff_t>(std::min(problem.names.size(), plotted_components));
        if (!asked.plot.empty()) curves.add({x.begin(), x.begin() + plotted}, rates);
    };
    // Measuring costs more than a step, so of a long run it takes one step in 2, 3, 4 and so on.
    std::uint64_t steps = 0, due = 0;
    const auto watch = [&](const state& x, const double& t) {
        if (steps++ < due) return;
        measure(x, t);
        due = steps + steps / 10'000;
    };
    examples::progress_bar bar("choosing the samples");
    const auto run = [&](const std::string& kind, std::optional<std::uint64_t> max_steps) {
        method.kind = kind;
        return integrate_as_asked<double>(
            asked, method, problem, model, problem.start<double>(),
            {.from = asked.t_start, .until = *asked.t_end, .progress = std::ref(bar), .max_steps = max_steps},
            watch);
    };
    // Taylor takes more steps than there can be samples only if the system is stiff, or moves too fast for
    // them.
    constexpr std::uint64_t most_samples = sampling::rows * sampling::most_per_row;
    const bool chooses = method.is_chosen_by_run();
    auto end = chooses ? run("taylor", most_samples) : run(asked.method.kind, {});
    if (chooses && end.steps == most_samples) {
        if (!end.execution.is_stiff) return {sampling::most_per_row, true};
        end = run("radau", {});
    }
    measure(end.state, end.time);

    // With more bits the run may get further than its pilot did.
    if (!is_the_real_run && !end) return {.per_row = sampling::most_per_row};
    const double reached = is_the_real_run ? std::abs(end.time - asked.t_start.as<double>()) / span : 1;
    // A run that ends early gets as many samples as any other.
    const double least = static_cast<double>(sampling::rows) / std::fmax(reached, 1e-9);
    const double needed = span * std::fmax(scene.density(), curves.density());
    return sampling_within_limit(end.outcome == furiko::outcome::finished ? needed : std::fmax(needed, least),
                                 reached);
}

} // namespace simulate
