#pragma once

#include <furiko/detail/bounds/estimate.hpp>
#include <furiko/detail/bounds/rough_polynomials.hpp>
#include <furiko/detail/limbs/targets.hpp>

namespace furiko::detail {

constexpr bool is_power(operation op) { return op == operation::pow || op == operation::cbrt; }

/// Its series is computed together with that of its slope, which drops terms too.
constexpr bool has_partner(operation op) {
    return op == operation::sin || op == operation::cos || op == operation::sinh || op == operation::cosh;
}

namespace bound_rules {
using std::abs, std::min;
template <bound_number Real>
Real where(bool holds, const Real& then, const Real& otherwise) {
    return holds ? then : otherwise;
}
#include <furiko/detail/bounds/rules.inc>
} // namespace bound_rules

/// The error of y = F(u) that its recurrence leaves. `b` is a `series_bounds` that knows the operands
/// already.
template <bound_number Real, class Bounds>
estimate<Real> by_recurrence(const series_node& each, const Bounds& b) {
    using namespace bound_rules;
    const rough_polynomials<Real>& polynomials = b.polynomials;
    const node_id u = each.operands[0], g = each.slopes[0], y = each.out;
    if (each.op == operation::sqrt) {
        const Real least = 2 * b.tail(y) < b.first(y) ? b.first(y) - b.tail(y) : polynomials.range(y, 0).low;
        if (!(least > 0)) return {infinity};
        return root_estimate<estimate<Real>>(b, each, b.dropped_in(y, y), least);
    }
    // The other rules need F all around the polynomial of an operand, and not only on its range.
    for (const node_id id : each.operands)
        if (id != no_node && b[id].has_range) return {infinity};
    if (has_algebraic_slope(each.op)) {
        estimate<Real> total;
        for (std::size_t i = 0; i < 2; ++i)
            if (const node_id operand = each.operands[i], slope = each.slopes[i]; slope != no_node)
                add_integral(total, b, operand, slope, polynomials.dropped_in_integral(operand, slope));
        return total;
    }
    // Only a power can be within the scalar's range where its slope is not.
    const Real& least = b.rounding().least_signed;
    if (is_power(each.op) &&
        (!polynomials[g].is_finite || (abs(b.first(g)) < least && abs(b.first(y)) >= least)))
        return {infinity};
    Real dropped = polynomials.dropped_in_integral(u, g);
    if (has_partner(each.op)) dropped += polynomials.dropped_in_integral(u, y);
    return feedback_estimate<estimate<Real>>(b, each, dropped,
                                             is_power(each.op) ? 1 / b.range(u).least() : Real(0));
}

} // namespace furiko::detail
