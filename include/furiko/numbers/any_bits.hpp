#pragma once

#include <furiko/detail/numbers/constants.hpp>
#include <furiko/detail/numbers/functions.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/numbers/any_bits_arithmetic.hpp>
#include <limits>
#include <type_traits>

namespace furiko {
namespace detail {

/// The sine and the cosine.
std::pair<any_bits, any_bits> wide_sin_cos(const any_bits& angle);

/// Each function computes with guard bits, and rounds once to the working precision.
struct wide_math {
#define FURIKO_DECLARE(name) static any_bits name(const any_bits& x);
    FURIKO_COMPUTED_FUNCTIONS(FURIKO_DECLARE)
#undef FURIKO_DECLARE
    static any_bits tan(const any_bits& x);
    static any_bits exp2(const any_bits& x);
    static any_bits log2(const any_bits& x);
    static any_bits log10(const any_bits& x);
    static any_bits atan2(const any_bits& y, const any_bits& x);
    static any_bits hypot(const any_bits& x, const any_bits& y);
    static any_bits pow(const any_bits& base, const any_bits& exponent);
    /// base^exponent, or its reciprocal.
    static any_bits whole_pow(const any_bits& base, std::uint64_t exponent, bool reciprocal);
};

template <class T>
T whole_power(const T& base, std::uint64_t exponent) {
    if (exponent <= 1) return exponent == 0 ? T(1) : base;
    const T half = whole_power(base, exponent / 2);
    return exponent % 2 == 0 ? T(half * half) : T(half * half * base);
}

template <class A, class B>
concept any_bits_pair = std::same_as<std::common_type_t<A, B>, any_bits> &&
    (std::same_as<A, any_bits> || std::is_arithmetic_v<A>)&&(std::same_as<B, any_bits> ||
                                                             std::is_arithmetic_v<B>);

} // namespace detail

// The functions of <cmath> for `any_bits`, each within one unit of the last place. They are templates so
// that they never capture a double.
#define FURIKO_DEFINE(name)                                                                                  \
    template <std::same_as<any_bits> T>                                                                      \
    T name(const T& x) {                                                                                     \
        return detail::wide_math::name(x);                                                                   \
    }
FURIKO_COMPUTED_FUNCTIONS(FURIKO_DEFINE)
FURIKO_DEFINE(tan)
FURIKO_DEFINE(exp2)
FURIKO_DEFINE(log2)
FURIKO_DEFINE(log10)
#undef FURIKO_DEFINE

template <std::same_as<any_bits> T>
T sin(const T& x) {
    return detail::wide_sin_cos(x).first;
}
template <std::same_as<any_bits> T>
T cos(const T& x) {
    return detail::wide_sin_cos(x).second;
}
template <class A, class B>
    requires(detail::any_bits_pair<A, B>)
any_bits atan2(const A& y, const B& x) { return detail::wide_math::atan2(y, x); }
template <class A, class B>
    requires(detail::any_bits_pair<A, B>)
any_bits hypot(const A& x, const B& y) { return detail::wide_math::hypot(x, y); }
template <class A, class B>
    requires(detail::any_bits_pair<A, B>)
any_bits pow(const A& base, const B& exponent) {
    if constexpr (std::is_integral_v<B>) {
        const auto size = static_cast<std::uint64_t>(exponent);
        const bool negative = std::cmp_less(exponent, 0);
        return detail::wide_math::whole_pow(base, negative ? 0 - size : size, negative);
    } else {
        return detail::wide_math::pow(base, exponent);
    }
}

template <std::same_as<any_bits> T>
bool isinf(const T& /*x*/) {
    return false;
}

} // namespace furiko

/// The functions follow this thread's precision. The constants `digits` cannot, so they give its limit.
template <>
class std::numeric_limits<furiko::any_bits> : public std::numeric_limits<double> {
    using T = furiko::any_bits;

public:
    static constexpr bool is_iec559 = false, has_infinity = false, has_signaling_NaN = false;
    static constexpr int digits = furiko::max_bits, digits10 = digits * 30'103 / 100'000,
                         max_digits10 = digits10 + 2;
    // Half of the true range, so that these can be multiplied with each other.
    static constexpr int max_exponent = furiko::detail::max_exponent / 2, min_exponent = -max_exponent;
    static constexpr int max_exponent10 = max_exponent / 10 * 3, min_exponent10 = -max_exponent10;

    static T min() { return ldexp(T(1), min_exponent - 1); }
    static T max() { return ldexp(T(1), max_exponent - 1); }
    static T lowest() { return -max(); }
    static T denorm_min() { return min(); }
    static T epsilon() { return ldexp(T(1), 1 - furiko::detail::working_bits()); }
    static T round_error() { return 0.5; }
    static T quiet_NaN() { return furiko::detail::wide::nan(); }
    static T signaling_NaN() { return quiet_NaN(); }
    static T infinity() { return quiet_NaN(); }
};

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/any_bits.ipp>
#endif
