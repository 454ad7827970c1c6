#pragma once

#include <cmath>
#include <furiko/detail/numbers/constants.hpp>

// Elementary functions from + - * / and sqrt, for `any_bits` and for the engine's lanes. They have no
// branches, so every lane takes the same path. Callers add at least 40 guard bits to the working precision.
namespace furiko::detail {

inline any_bits if_less(const any_bits& a, const any_bits& b, const any_bits& then, const any_bits& other) {
    if (isnan(a) || isnan(b)) return wide::nan();
    return a < b ? then : other;
}
/// x * 2^places, for a whole number of places.
inline any_bits times_power_of_two(const any_bits& x, const any_bits& places) {
    return isnan(places) ? places : ldexp(x, static_cast<std::int64_t>(places));
}
/// The whole number e for which |x| lies in [2^(e - 1), 2^e), and 0 for zero.
inline any_bits binary_exponent(const any_bits& x) { return isnan(x) ? x : wide::top(x); }

template <class T>
struct elementary {
    static T exp(const T& x) {
        const auto [doublings, rest] = split_exponent(x);
        return times_power_of_two(1 + rest, doublings);
    }
    static T expm1(const T& x) {
        const auto [doublings, rest] = split_exponent(x);
        return if_less(abs(doublings), 1, rest, times_power_of_two(1 + rest, doublings) - 1);
    }
    static T log(const T& x) {
        const T doublings = binary_exponent(x * T(0.75));
        const T near_one = times_power_of_two(x, -doublings);
        return if_less(0, x, small_log1p(near_one - 1) + doublings * T(wide_ln2()), nan());
    }
    static T log1p(const T& x) {
        const T doublings = binary_exponent((1 + x) * T(0.75));
        const T reduced = if_less(abs(doublings), 1, x, times_power_of_two(1 + x, -doublings) - 1);
        return if_less(-1, x, small_log1p(reduced) + doublings * T(wide_ln2()), nan());
    }

    /// For an exponent that is not known to be a whole number. Zero to a positive power is zero.
    static T pow(const T& x, const T& y) {
        const T size = exp(y * log(abs(x)));
        const T odd = abs(y - 2 * nearbyint(y * T(0.5)));
        const T of_negative = if_less(0, abs(y - nearbyint(y)), nan(), if_less(0, odd, -size, size));
        const T of_zero = if_less(0, y, 0, if_less(y, 0, nan(), 1));
        return if_less(0, x, size, if_less(x, 0, of_negative, of_zero));
    }

    static T atan(const T& x) {
        const int halvings = reductions() + 2;
        T tangent = x;
        for (int i = 0; i < halvings; ++i) tangent = tangent / (1 + sqrt(1 + tangent * tangent));
        return times_power_of_two(odd_series(tangent, -(tangent * tangent), halvings - 1), halvings);
    }
    static T atan2(const T& y, const T& x) {
        const T pi(wide_pi());
        const T angle = atan(y / x);
        const T vertical = if_less(0, abs(y), with_sign_of(y, pi * T(0.5)), 0);
        return if_less(0, x, angle, if_less(x, 0, angle + with_sign_of(y, pi), vertical));
    }
    /// 2 / sqrt(pi) exp(-x^2) (x + 2 x^3 / 3 + 4 x^5 / 15 + ...), whose terms have one sign. From the edge
    /// on, erf is 1 to all bits.
    static T erf(const T& x) {
        const int bits = working_bits();
        const T edge(static_cast<int>(std::sqrt(0.7 * bits)) + 1), size = if_less(abs(x), edge, abs(x), edge);
        const T doubled = 2 * (size * size);
        // Past the largest term, whose number is x^2, they fall by all the bits within (e - 1) edge^2 more.
        int terms = 2 * bits + 16 * static_cast<int>(std::sqrt(bits));
        if constexpr (std::same_as<T, any_bits>) {
            if (isnan(x) || x == 0) return x;
            // A smaller x needs fewer.
            double lost = 0;
            for (terms = 1; lost < bits; ++terms)
                lost += std::max(std::ilogb(2 * terms + 1) - static_cast<double>(wide::top(doubled)), 0.0);
        }
        T numerator = 1, denominator = 1;
        for (int k = terms; k > 0; --k) {
            denominator = denominator * (2 * k + 1);
            numerator = denominator + numerator * doubled;
        }
        return with_sign_of(x,
                            2 * size * exp(-(size * size)) * numerator / (denominator * sqrt(T(wide_pi()))));
    }

    /// Only for `any_bits`, since lanes have a kernel for it.
    static std::pair<T, T> sin_cos(const T& x) { return wide_sin_cos(x); }

    /// `then` where a < b, and otherwise `other`.
    static T choose(const T& a, const T& b, const T& then, const T& other) {
        return if_less(a, b, then, other);
    }
    static T nan() { return T(wide::nan()); }
    static T with_sign_of(const T& x, const T& size) { return if_less(x, 0, -size, size); }

private:
    /// How often to shrink an argument at the price of a square root, which shortens the series.
    static int reductions() { return static_cast<int>(std::sqrt(working_bits())) / 4; }

    /// e^x = 2^first * (1 + second).
    static std::pair<T, T> split_exponent(const T& x) {
        const T beyond_range(2 * max_exponent);
        const T bounded = if_less(abs(x), beyond_range, x, with_sign_of(x, beyond_range));
        const T doublings = nearbyint(bounded * T(1.4426950408889634)); // only picks a whole number
        return {doublings, small_expm1(bounded - doublings * T(wide_ln2()))};
    }

    /// For |x| < 1/2. Whole-number coefficients n!/k! leave a single division.
    static T small_expm1(const T& x) {
        const int halvings = 3 * reductions();
        const T tiny = times_power_of_two(x, -halvings);
        T coefficient = 1;
        T total = tiny;
        for (int k = working_bits() / (halvings + 2) + 2; k > 1; --k) {
            coefficient = coefficient * k;
            total = (total + coefficient) * tiny;
        }
        T result = total / coefficient;
        for (int i = 0; i < halvings; ++i) result = result * (result + 2);
        return result;
    }

    /// For |x| < 1/2.
    static T small_log1p(const T& x) {
        const int roots = reductions();
        T tiny = x;
        for (int i = 0; i < roots; ++i) tiny = tiny / (1 + sqrt(1 + tiny));
        const T ratio = tiny / (tiny + 2);
        return times_power_of_two(odd_series(ratio, ratio * ratio, roots + 2), roots + 1);
    }

    /// x * (1 + square/3 + square^2/5 + ...) for |x| < 2^-smallness, kept as a fraction until the end.
    static T odd_series(const T& x, const T& square, int smallness) {
        T numerator = 0;
        T denominator = 1;
        for (int k = working_bits() / (2 * smallness) + 1; k >= 0; --k) {
            numerator = denominator + numerator * square * (2 * k + 1);
            denominator = denominator * (2 * k + 1);
        }
        return x * numerator / denominator;
    }
};

} // namespace furiko::detail
