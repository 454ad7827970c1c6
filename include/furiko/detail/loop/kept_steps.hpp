#pragma once

#include <furiko/detail/methods/step_limits.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <furiko/detail/planning/plan.hpp>
#include <furiko/detail/time/elapsed.hpp>

namespace furiko::detail {

/// The polynomials of all steps of a run at these bits, and where it ended.
struct kept_steps {
    member end;
    int bits;
    core::precision shown;

    core::state state_at(const exact& time) const {
        const default_float_mode mode;
        const std::vector<solution_piece>& pieces = end.pieces;
        const any_bits t = precise_time(time, bits), nearest = shown.rounded(time),
                       last = shown.rounded(end.time);
        const bits_scope scope(with_guard_bits(bits));
        // A time that only rounds to an end of the run counts as that end.
        if (nearest == last && (pieces.empty() || !((end.time - t) * pieces[0].step > 0)))
            return reals(end.state, shown);
        const any_bits first = pieces.empty() ? last : shown.rounded(pieces[0].time);
        if (nearest < std::min(first, last) || nearest > std::max(first, last) || isnan(nearest))
            refuse("the time " + to_string(nearest, 17) + " lies outside the kept solution");

        const auto has_begun = [&](const solution_piece& piece) {
            return (t - piece.time) * piece.step >= 0;
        };
        const solution_piece& piece =
            *(std::partition_point(pieces.begin() + 1, pieces.end(), has_begun) - 1);
        return reals(values_at(piece.polynomials, (t - piece.time) / piece.step), shown);
    }
};

inline solution_keeper keeper_for(const run_request& asked) {
    if (!asked.options.keep_solution) return {};
    return [bits = asked.line.bits, shown = asked.scalar](member&& m) {
        return [steps = std::make_shared<const kept_steps>(kept_steps{std::move(m), bits, shown})](
                   const exact& time) { return steps->state_at(time); };
    };
}

} // namespace furiko::detail
