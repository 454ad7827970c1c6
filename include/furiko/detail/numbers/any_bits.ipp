#pragma once

#include <furiko/detail/numbers/elementary.hpp>
#include <furiko/numbers/any_bits.hpp>

namespace furiko::detail {

/// The sine of an angle past 2^max_angle_exponent is NaN: reducing it would take too long.
inline constexpr std::int64_t max_angle_exponent = 65536;

template <class Formula>
any_bits with_guard_bits(Formula formula) {
    const int bits = working_bits();
    const bits_scope guarded(bits + 64);
    return wide::rounded(formula(), bits);
}

/// Returns (rest, quadrant), where angle = quadrant * pi/2 + rest modulo 2 pi. An angle close to a multiple
/// of pi/2 loses bits in the subtraction, so that is repeated with more bits of pi until enough are left.
inline std::pair<any_bits, unsigned> reduce_angle(const any_bits& angle) {
    const int bits = working_bits();
    if (wide::top(angle) < 0 || angle == 0) return {angle, 0};
    for (int spare = 32;; spare *= 4) {
        const bits_scope extended(bits + static_cast<int>(wide::top(angle)) + spare);
        const any_bits quarter_turn = ldexp(wide_pi(), -1);
        const any_bits quarters = nearbyint(angle / quarter_turn);
        const any_bits rest = angle - quarters * quarter_turn;
        if (rest != 0 && wide::top(rest) > -spare)
            return {wide::rounded(rest, bits),
                    static_cast<unsigned>(static_cast<int>(fmod(quarters, 4)) & 3)};
    }
}

// Sums the series of 1 - cos at a small fraction of the angle, then doubles the angle back.
FURIKO_INLINE std::pair<any_bits, any_bits> wide_sin_cos(const any_bits& angle) {
    if (isnan(angle) || wide::top(angle) > max_angle_exponent) return {wide::nan(), wide::nan()};
    if (wide::top(angle) < -working_bits()) return {wide::rounded(angle, working_bits()), 1};
    const int bits = working_bits();
    const bits_scope guarded(bits + 32);
    const auto [rest, quadrant] = reduce_angle(angle);
    const int halvings = static_cast<int>(std::sqrt(bits)) / 2;
    const any_bits square = ldexp(rest * rest, -2 * std::int64_t{halvings});
    any_bits term = ldexp(square, -1);
    any_bits versine = term;
    for (std::int64_t k = 4; term != 0 && wide::top(term) > wide::top(versine) - working_bits(); k += 2) {
        term = term * square / (k * (1 - k));
        versine += term;
    }
    for (int i = 0; i < halvings; ++i) versine = ldexp(versine * (2 - versine), 1);
    any_bits sine = wide::rounded(copysign(sqrt(versine * (2 - versine)), rest), bits);
    any_bits cosine = wide::rounded(1 - versine, bits);
    for (unsigned turn = 0; turn < quadrant; ++turn) sine = std::exchange(cosine, -sine);
    return {sine, cosine};
}

#define FURIKO_DEFINE(name)                                                                                  \
    FURIKO_INLINE any_bits wide_math::name(const any_bits& x) {                                              \
        return with_guard_bits([&] { return functions::name##_rules::value(x); });                           \
    }
FURIKO_COMPUTED_FUNCTIONS(FURIKO_DEFINE)
FURIKO_DEFINE(tan)
#undef FURIKO_DEFINE

FURIKO_INLINE any_bits wide_math::exp2(const any_bits& x) {
    return with_guard_bits([&] { return exp(x * wide_ln2()); });
}

FURIKO_INLINE any_bits wide_math::log2(const any_bits& x) {
    return with_guard_bits([&] { return log(x) / wide_ln2(); });
}

FURIKO_INLINE any_bits wide_math::log10(const any_bits& x) {
    return with_guard_bits([&] { return log(x) / log(10); });
}

FURIKO_INLINE any_bits wide_math::atan2(const any_bits& y, const any_bits& x) {
    return with_guard_bits([&] { return elementary<any_bits>::atan2(y, x); });
}

FURIKO_INLINE any_bits wide_math::hypot(const any_bits& x, const any_bits& y) {
    return with_guard_bits([&] { return sqrt(x * x + y * y); });
}

FURIKO_INLINE any_bits wide_math::pow(const any_bits& base, const any_bits& exponent) {
    return with_guard_bits([&] { return elementary<any_bits>::pow(base, exponent); });
}

FURIKO_INLINE any_bits wide_math::whole_pow(const any_bits& base, std::uint64_t exponent, bool reciprocal) {
    return with_guard_bits([&] {
        const any_bits power = whole_power(base, exponent);
        return reciprocal ? 1 / power : power;
    });
}

} // namespace furiko::detail
