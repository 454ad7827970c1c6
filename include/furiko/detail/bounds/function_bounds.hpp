#pragma once

#include <furiko/detail/bounds/estimate.hpp>
#include <furiko/detail/bounds/rough_polynomials.hpp>

// The error of y = F(u) that its recurrence leaves. Each rule takes `bounds`, a `series_bounds` that knows
// the operands already.
namespace furiko::detail {

/// For r = sqrt(a): the error of a - r^2, over the least r.
template <class Bounds>
auto root_estimate(const series_node& each, const Bounds& bounds) {
    const auto& r = bounds.polynomials[each.out];
    const auto& a = bounds[each.operands[0]];
    using Real = decltype(r.first);
    const Real least = 2 * r.tail < r.first ? r.first - r.tail : bounds.polynomials.range(each.out, 0).low;
    if (!(least > 0)) return estimate<Real>{infinity};
    // The divisor is the polynomial plus the true root, which is at least the polynomial less the error.
    const Real residual = a.error + bounds.polynomials.dropped(each.out, each.out);
    const Real inverse = 1 / (2 * least - std::min(least, (residual + a.noise) / least));
    return estimate<Real>{residual * inverse, (a.noise + bounds.rounding().unit * r.norm * r.tail) * inverse};
}

/// For y' = g u', where g is algebraic in the operands, as for log and atan: the integral of the residual.
template <class Bounds>
auto integral_estimate(const series_node& each, const Bounds& bounds) {
    const auto& polynomials = bounds.polynomials;
    estimate<decltype(polynomials[0].first)> total;
    for (std::size_t i = 0; i < 2; ++i) {
        const node_id u = each.operands[i], g = each.slopes[i];
        if (g == no_node) continue;
        const auto steepest = polynomials[g].norm + bounds[g].error;
        total.error += polynomials.dropped_in_integral(u, g) + polynomials[u].tail * bounds[g].error +
                       steepest * bounds[u].error;
        total.noise += polynomials[u].tail * bounds[g].noise + steepest * bounds[u].noise;
    }
    return total;
}

/// For y' = g u', where g depends on y. Along u's polynomial the error obeys e' <= L |u'| e + residual, so by
/// Groenwall's inequality it is at most the residual's integral times exp(L tail). To that comes u's own
/// error times the steepest slope.
template <class Bounds>
auto feedback_estimate(const series_node& each, const Bounds& bounds) {
    using std::abs;
    const auto& polynomials = bounds.polynomials;
    const node_id argument = each.operands[0], slope = each.slopes[0];
    const auto &u = polynomials[argument], &y = polynomials[each.out], &g = polynomials[slope];
    using Real = decltype(u.first);

    Real residual = polynomials.dropped_in_integral(argument, slope);
    Real lipschitz = 1;
    Real slope_error = 0; // of g's polynomial, beside g computed from y's
    Real rounded = u.tail * g.norm;
    const bool is_wave = each.op == operation::sin || each.op == operation::cos;
    const bool is_power = each.op == operation::pow || each.op == operation::cbrt;
    const Real inverse = is_power ? 1 / bounds.range(argument).least() : Real(0);
    if (is_wave || each.op == operation::sinh || each.op == operation::cosh) {
        residual += polynomials.dropped_in_integral(argument, each.out); // the partner's
    } else if (each.op == operation::tanh) {
        slope_error = polynomials.dropped(each.out, each.out);
        lipschitz = y.norm + 1;
    } else if (is_power) {
        // Only a power can be within the scalar's range where its slope is not.
        const Real& least = bounds.rounding().least_signed;
        if (!g.is_finite || (abs(g.first) < least && abs(y.first) >= least)) return estimate<Real>{infinity};
        slope_error = polynomials.dropped(slope, argument) * inverse;
        lipschitz = inverse * (each.op == operation::pow ? abs(polynomials[each.operands[1]].first) : 0.34);
    }
    // Sine and cosine turn their errors, and do not stretch them.
    const Real growth = is_wave ? Real(1) : exp_bound(lipschitz * u.tail);
    const Real along = (residual + u.tail * slope_error / (polynomials.degree() + 2)) * growth;
    // Where these two level off, their slope is a difference that has lost its digits.
    if (each.op == operation::tanh || each.op == operation::expm1) rounded = (rounded + y.norm) * growth;

    const auto& beside = bounds[argument];
    const Real reach = beside.error + beside.noise;
    Real steepest = g.norm + slope_error + lipschitz * along;
    // The slope of a power is another power, with an exponent that is one less.
    if (!is_power) steepest += lipschitz * reach * (y.norm + along);
    steepest =
        is_wave ? std::min(steepest + reach, Real(1)) : steepest * exp_bound((lipschitz + inverse) * reach);
    const Real error = along + steepest * beside.error;
    Real noise = steepest * beside.noise + bounds.rounding().unit * rounded;
    if (abs(y.first) < bounds.rounding().least_signed) noise += bounds.rounding().underflow * growth;
    return estimate<Real>{error, noise};
}

template <class Bounds>
auto by_recurrence(const series_node& each, const Bounds& bounds) {
    using result = decltype(root_estimate(each, bounds));
    if (each.op == operation::sqrt) return root_estimate(each, bounds);
    // The other rules need F all around the polynomial of an operand, and not only on its range.
    for (const node_id id : each.operands)
        if (id != no_node && bounds[id].has_range) return result{infinity};
    return has_algebraic_slope(each.op) ? integral_estimate(each, bounds) : feedback_estimate(each, bounds);
}

} // namespace furiko::detail
