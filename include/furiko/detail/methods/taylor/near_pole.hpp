#pragma once

#include <functional>
#include <furiko/detail/engine/series_program.hpp>
#include <vector>

namespace furiko::detail {

/// A step that has taken a quotient for a 0/0, because its numerator seems to vanish with its divisor.
struct crossed_root {
    const series_node& quotient;
    any_bits fraction; ///< about where in the step the divisor vanishes
    int multiplicity;
    any_bits size; ///< that the step takes the quotient to stay within
    any_bits end;  ///< the fraction up to which a pole concerns this step

    any_bits time, step;
    /// The polynomial of a component along the step, and its uncertainty.
    std::function<std::pair<std::vector<any_bits>, any_bits>(node_id)> component;
    std::vector<any_bits> flags;
};

/// Whether the two roots differ after all, as in sin(u) / (u - 1e-17). It computes the quotient right beside
/// the divisor's root, with enough bits to see every digit of the model's constants. A pole counts only if it
/// stays when the state and the rounded constants move by their errors.
[[gnu::cold]] bool is_pole(const series_program& program, const crossed_root& root, int run_bits);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/methods/taylor/near_pole.ipp>
#endif
