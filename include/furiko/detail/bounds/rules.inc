// The formulas of docs/bounds.md, for `series_bounds` and for each instruction set's `lane_bounds`. `b` knows
// the operands already. `dropped` is the norm of the terms that the series' recurrence has left out.

template <class Estimate, class Bounds>
FURIKO_ALWAYS_INLINE void add_product(Estimate& total, const Bounds& b, node_id p, node_id q) {
    total.error += b.norm(p) * b.error(q) + (b.norm(q) + b.error(q)) * b.error(p);
    total.noise += b.norm(p) * b.noise(q) + (b.norm(q) + b.noise(q)) * b.noise(p);
}

/// For q = a/d: the error of a - q d, times the inverse of the least |d|.
template <class Estimate, class Bounds, class Real>
FURIKO_ALWAYS_INLINE Estimate quotient_estimate(const Bounds& b, const series_node& each, Real dropped,
                                                Real inverse) {
    const node_id a = each.operands[0], d = each.operands[1], q = each.out;
    return {(b.error(a) + b.norm(q) * b.error(d) + dropped) * inverse,
            (b.noise(a) + b.norm(q) * b.noise(d)) * inverse};
}

/// For r = sqrt(a): the error of a - r^2, over the least r.
template <class Estimate, class Bounds, class Real>
FURIKO_ALWAYS_INLINE Estimate root_estimate(const Bounds& b, const series_node& each, Real dropped,
                                            Real least) {
    const node_id a = each.operands[0], r = each.out;
    // The divisor is the polynomial plus the true root, which is at least the polynomial less the error.
    const Real residual = b.error(a) + dropped;
    const Real inverse = 1 / (2 * least - min(least, (residual + b.noise(a)) / least));
    return {residual * inverse, (b.noise(a) + b.rounding().unit * b.norm(r) * b.tail(r)) * inverse};
}

/// For y' = g u', where g is algebraic in the operands, as for log and atan: the integral of the residual.
template <class Estimate, class Bounds, class Real>
FURIKO_ALWAYS_INLINE void add_integral(Estimate& total, const Bounds& b, node_id u, node_id g, Real dropped) {
    const Real steepest = b.norm(g) + b.error(g);
    total.error += dropped + b.tail(u) * b.error(g) + steepest * b.error(u);
    total.noise += b.tail(u) * b.noise(g) + steepest * b.noise(u);
}

/// For y' = g u', where g depends on y. Along u's polynomial the error obeys e' <= L |u'| e + residual, so by
/// Groenwall's inequality it is at most the residual's integral times exp(L tail). To that comes u's own
/// error times the steepest slope. For a power, `inverse` is that of the least |u|, and otherwise it is 0.
template <class Estimate, class Bounds, class Real>
FURIKO_ALWAYS_INLINE Estimate feedback_estimate(const Bounds& b, const series_node& each, Real dropped,
                                                Real inverse) {
    const node_id u = each.operands[0], g = each.slopes[0], y = each.out;
    const bool is_wave = each.op == operation::sin || each.op == operation::cos;
    Real lipschitz = 1;
    Real slope_error = 0; // of g's polynomial, beside g computed from y's
    if (each.op == operation::tanh) {
        slope_error = b.dropped_in(y, y);
        lipschitz = b.norm(y) + 1;
    } else if (is_power(each.op)) {
        slope_error = b.dropped_in(g, u) * inverse;
        lipschitz = inverse * (each.op == operation::pow ? abs(b.first(each.operands[1])) : Real(0.34));
    }
    // Sine and cosine turn their errors, and do not stretch them.
    const Real growth = is_wave ? Real(1) : exp_bound(lipschitz * b.tail(u));
    const Real along = (dropped + b.integrated(b.tail(u) * slope_error)) * growth;
    // Where these two level off, their slope is a difference that has lost its digits.
    Real rounded = b.tail(u) * b.norm(g);
    if (each.op == operation::tanh || each.op == operation::expm1) rounded = (rounded + b.norm(y)) * growth;

    const Real reach = b.error(u) + b.noise(u);
    Real steepest = b.norm(g) + slope_error + lipschitz * along;
    // The slope of a power is another power, with an exponent that is one less.
    if (!is_power(each.op)) steepest += lipschitz * reach * (b.norm(y) + along);
    steepest = is_wave ? min(steepest + reach, Real(1)) : steepest * exp_bound((lipschitz + inverse) * reach);
    const Real underflow =
        where(abs(b.first(y)) < b.rounding().least_signed, b.rounding().underflow * growth, Real(0));
    return {along + steepest * b.error(u), steepest * b.noise(u) + b.rounding().unit * rounded + underflow};
}
