#pragma once

#include <functional>
#include <furiko/detail/loop/run_members.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/planning/taylor_paths.hpp>
#include <furiko/detail/tape/rounded_constants.hpp>
#include <set>
#include <vector>

namespace furiko::detail {

/// A request for digits. It holds exact values and formulas, so a run with more bits solves the same problem
/// better.
struct digits_problem {
    /// Its timeline has the bits of the caller's scalar.
    run_job run;
    ode_system system;
    std::size_t count;
    /// Member i is at position i. A line also has starts in between. A checkpoint knows a start by its
    /// values, and a pass takes the balls for its bits.
    std::function<std::vector<exact>(const exact&)> start_at{};
    std::function<std::vector<exact_ball>(const exact&, int bits)> balls_at{};
    int digits;
    bool falling_precision, interpolate, prove;
    /// With nothing simplified.
    recorded_system written;
    /// The caller's scalar holds values below 2^this.
    std::int64_t range;
    /// For a line the bits that tell its members apart, else 0.
    int line_bits = 0;
    /// They take the state and the time.
    std::optional<tape> columns{};
    std::function<void(double)> cost{};
    /// It is no ensemble, not even of one member.
    bool is_single = false;

    // `find_digits` looks for these two.
    rounded_numbers rounded{};
    bool has_exact_start = true;

    const timeline& line() const { return run.line; }
    const std::vector<recorded_event>& events() const { return system.recorded().events; }
    bool has_resets() const {
        return std::any_of(events().begin(), events().end(),
                           [](const recorded_event& each) { return each.changes_state(); });
    }
    std::set<std::size_t> typical_members() const { return {0, count / 2, count - 1}; }

    /// For a checkpoint: what a proof takes as a ball. It is empty if all numbers are exact.
    std::string inexact_text() const { return rounded.list() + (has_exact_start ? "" : " in the start"); }

    [[noreturn]] void refuse_rounded() const {
        refuse(std::to_string(digits) + " correct decimals are out of reach, because " + rounded.text());
    }
};

} // namespace furiko::detail
