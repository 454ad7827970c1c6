#pragma once

#include <algorithm>
#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/tape/evaluator.hpp>

// The ranges of the tape's operations, for a series whose polynomial says little about it.
namespace furiko::detail {

/// A range of finite values. An infinite end only says that no bound is known.
template <bound_number Real>
struct interval {
    Real low = -infinity, high = infinity;

    /// Wide enough for the rounding of the few operations that gave the ends.
    static interval around(Real low, Real high) {
        using std::abs;
        const Real largest = std::same_as<Real, double> ? 0x1p1020 : two_to_the<Real>(max_exponent);
        low = low > -infinity ? std::min(low, largest) : Real(-infinity);
        high = high < infinity ? std::max(high, -largest) : Real(infinity);
        return {low - abs(low) * 0x1p-48, high + abs(high) * 0x1p-48};
    }

    static interval at(int value) { return {Real(value), Real(value)}; }

    /// The least and the largest size of a value.
    Real least() const { return low > 0 ? low : high < 0 ? -high : Real(0); }
    Real most() const { return std::max(-low, high); }

    interval within(const interval& other) const {
        return {std::max(low, other.low), std::min(high, other.high)};
    }

    friend interval operator-(const interval& a) { return {-a.high, -a.low}; }
    friend interval operator+(const interval& a, const interval& b) {
        return around(a.low + b.low, a.high + b.high);
    }
    friend interval operator*(const interval& a, const interval& b) {
        const auto times = [](const Real& x, const Real& y) { return x == 0 || y == 0 ? Real(0) : x * y; };
        const auto [low, high] = std::minmax(
            {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
        return around(low, high);
    }
    interval squared() const { return around(least() * least(), most() * most()); }
    interval reciprocal() const {
        if (low >= 0 && high > 0) return around(1 / high, low > 0 ? 1 / low : Real(infinity));
        return high <= 0 && low < 0 ? -(-*this).reciprocal() : interval{};
    }
};

/// One of the tape's functions, to the precision of a double. NaN where it is not finite.
template <bound_number Real>
Real rough_value(operation op, const Real& a, const Real& b = 0) {
    if constexpr (std::same_as<Real, double>) {
        return function_value(op, a, b);
    } else {
        const bits_scope scope(56);
        return rough_float(function_value(op, static_cast<any_bits>(a), static_cast<any_bits>(b)));
    }
}

/// The range of a function's argument, with what the rules in functions.hpp ask of it.
template <bound_number Real>
struct argument_range : interval<Real> {
    using range = interval<Real>;
    operation op;
    Real exponent = 0; ///< of pow

    static range between(const Real& least, const Real& most) { return {least, most}; }
    argument_range sizes() const { return {{this->least(), this->most()}, op, exponent}; }

    // An overflow at the end that is nearer to zero must not hide that the whole range is large.
    static constexpr double reach = std::same_as<Real, double> ? 709 : 4e8;
    argument_range moderate_below() const { return {{std::min<Real>(this->low, reach), this->high}, op}; }
    argument_range moderate() const {
        return {{moderate_below().low, std::max<Real>(this->high, -reach)}, op};
    }

    /// The range of a function that rises all along its domain, and whose values lie in these.
    [[gnu::noinline]] range rising(const range& domain, const range& values) const {
        const range inside = this->within(domain);
        if (inside.low > inside.high) return {};
        return range::around(rough_value(op, inside.low, exponent), rough_value(op, inside.high, exponent))
            .within(values);
    }

    static Real power(const Real& base, const Real& part) { return rough_value(operation::pow, base, part); }
    static Real above_exp(const Real& x) {
        return functions::exp_rules::range(argument_range{{x, x}, operation::exp}).most();
    }
};

/// The range of op(u) over the part of u where it is defined. `exponent` is that of pow.
template <bound_number Real>
interval<Real> range_of(operation op, const interval<Real>& u, const Real& exponent) {
    using range = interval<Real>;
    const argument_range<Real> argument{u, op, exponent};
    if (op != operation::pow)
        return by_rules(op, op == operation::atan2 ? range{-4, 4} : range{},
                        [&](auto rules) { return rules.range(argument); });
    if (exponent < 0) return range_of(op, u, -exponent).reciprocal();
    const range sizes = argument.sizes().rising({}, {0, infinity});
    return u.low >= 0 ? sizes : range{-sizes.high, sizes.high};
}

/// The most that y = op(u) changes when u changes by `change` and stays in its range: the steepest slope
/// times the change, or where the slope has no bound, a root of the change.
template <bound_number Real>
Real change_of(operation op, const interval<Real>& u, const interval<Real>& y, const Real& exponent,
               const Real& change) {
    using std::abs;
    if (change == 0) return 0;
    const argument_range<Real> argument{u, op};
    if (op != operation::pow)
        return by_rules(op, Real(infinity), [&](auto rules) { return rules.change(argument, y, change); });
    // NOLINTNEXTLINE(misc-redundant-expression): the check misreads a rewritten <=>
    const Real root = exponent > 0 && exponent < 1 ? argument.power(change, exponent) : Real(infinity);
    return functions::lesser(abs(exponent) * y.most() * functions::over(change, u.least()), root);
}

} // namespace furiko::detail
