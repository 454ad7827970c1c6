#pragma once

#include <furiko/detail/analysis/solving/held_samples.hpp>
#include <furiko/detail/analysis/solving/method_choice.hpp>

namespace furiko::detail::solving {

/// What is left of a component's error at an earlier probe, and its size there.
struct recent_error {
    rough_float error, size;

    /// It dies away with its component. The margin is for one that only passes near zero.
    rough_float at_size(const rough_float& now) const {
        return 64 * now < size ? error * (64 * now / size) : error;
    }
};

/// Where a pass stands between two segments.
struct pass_state {
    level at;
    /// The trajectory, and then its twins. Each keeps only its last event.
    std::vector<member> members;
    yardstick scale;
    method_choice methods{};
    /// Each twin may have turned to radau by itself.
    std::vector<bool> is_twin_stiff{};
    std::vector<recent_error> recent_errors{};
    std::minstd_rand random{};

    exact reached = 0, segment_length = 0; ///< distances
    std::uint64_t samples_done = 0, probes = 0;
    /// The latest sample or probe, and its largest relative error for as long as that is known.
    solved_sample last{};
    shortfall last_error{};
    /// The time from which no digit is left.
    std::optional<exact> lost_at{};
    bool is_lost_by_doubt = false;
};

/// One integration from the start to the end. Its error is its distance from twins that err more than it
/// does.
struct estimated_pass {
    pass_state now;
    std::vector<event_record> events{};
    std::vector<solution_piece> pieces{};
    /// Only of a survey: the distances at which its steps end, if the samples are to be there.
    std::vector<double> step_ends{};
    double seconds = 0;
    execution how{};

    estimated_pass(const prepared_problem& problem, const level& at, std::size_t twins, const sizes& later)
        : now{at, {}, yardstick(problem.size + problem.column_count(), later, problem.least_size)},
          how{.bits = at.bits} {
        const std::vector<exact_ball> start = problem.start(at.bits + 32);
        const bits_scope scope(at.bits);
        now.members.assign(1 + twins, {{}, precise_time(problem.line().from, at.bits)});
        // Without a recording nothing tells how many steps the fifth order would take for so many digits.
        if (!problem.system && at.bits > 64) now.methods.present = method_kind::stiff;
        now.is_twin_stiff.resize(twins);
        now.recent_errors.resize(problem.size);
        const bool has_switches = problem.system && problem.rates.has(is_switch);
        for (const auto& [centre, radius] : start) {
            const auto x = centre.as<any_bits>();
            const any_bits rounding =
                radius == 0 && exact(x) == centre ? 0 : abs(ldexp(x, at.gain - at.bits));
            const any_bits reach = radius.as<any_bits>() + rounding;
            now.scale.peaks[now.members[0].state.size()] = size_of_value(x);
            now.members[0].state.push_back(x);
            // The true start may be on a switch, which shows only if a twin starts beyond it.
            const int beyond =
                has_switches && radius == 0 ? wide::sign((centre - exact(x)).as<any_bits>()) : 0;
            for (member& twin : std::span(now.members).subspan(1)) {
                const double part = draw(now.random);
                twin.state.push_back(x + reach * (beyond == 0 ? part : beyond * std::abs(part)));
            }
        }
        now.last = {problem.line().from, now.members[0].state, sizes(problem.size)};
    }

    const member& trajectory() const { return now.members[0]; }
    bool is_over() const { return trajectory().ending.has_value(); }

    /// For the rest of the run. What is below the range of double would be lost to the twins as well.
    void lower_to(const level& at, const prepared_problem& problem) {
        now.at = at;
        for (member& m : now.members)
            if (!m.detours.empty()) method_choice::hand_over(problem, m, true);
        // Or else the twins would be rounded on to the trajectory.
        for (member& twin : std::span(now.members).subspan(1))
            for (std::size_t i = 0; i < twin.state.size(); ++i)
                if (const any_bits& x = trajectory().state[i]; twin.state[i] != x)
                    twin.state[i] += ldexp(x, at.gain - at.bits) * draw(now.random);
        if (at.is_wide()) return;
        now.methods.stop_following();
        for (const any_bits& x : trajectory().state)
            if (x != 0 && size_in_bits(x) < std::numeric_limits<double>::min_exponent && !now.lost_at)
                now.lost_at = problem.line().time_at(now.reached);
    }
};

} // namespace furiko::detail::solving
