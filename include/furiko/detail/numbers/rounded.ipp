#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/numbers/print.hpp>

namespace furiko::detail {

inline constexpr int float_bits = 24, double_bits = 53, long_double_bits = 64;

/// The size of a binary fraction that is not zero: odd * 2^exponent.
struct binary_form {
    big_int odd;
    std::int64_t exponent;

    explicit binary_form(const exact& value) : odd(abs(fraction::numerator(value))) {
        const std::int64_t zeros = trailing_zeros(odd);
        odd = shifted(odd, -zeros);
        exponent = zeros + 1 - bit_length(fraction::denominator(value));
    }

    /// Whether it is exactly a decimal with at most this many digits, as 1e15 and 0.375 are.
    bool is_decimal(int digits) const {
        big_int rest = odd;
        std::int64_t twos = exponent;
        for (; twos > 0 && rest % 5 == 0; --twos) rest /= 5;
        if (std::abs(twos) > 4 * digits) return false;
        rest *= whole_power(big_int(twos < 0 ? 5 : 2), static_cast<std::uint64_t>(std::abs(twos)));
        return rest < whole_power(big_int(10), static_cast<std::uint64_t>(digits));
    }
};

/// Whether a decimal of at most six digits rounds to this float, as one that was typed does.
inline bool is_typed_float(const exact& value) {
    const auto nearest = value.as<float>();
    if (!std::isfinite(nearest) || exact(nearest) != value) return false;
    std::array<char, 32> text{};
    char* const first = text.data();
    char* const end =
        std::to_chars(first, first + text.size(), std::abs(nearest), std::chars_format::scientific).ptr;
    return std::find(first, end, 'e') - first <= 7;
}

/// A rounded double passes for a short number if over half of its bits happen to be zero, which one in 500
/// million does, or if it is exactly a decimal of 12 digits.
FURIKO_INLINE int rounded_bits(const exact& value, int type_bits) {
    if (type_bits == 0 || value == 0) return 0;
    const binary_form form(value);
    const auto length = static_cast<int>(bit_length(form.odd));
    if (length <= std::min(type_bits, float_bits) / 2 || form.is_decimal(std::min(type_bits / 4, 12)))
        return 0;
    if (length <= float_bits) {
        const bool is_rounded = type_bits < 2 * length || (length > 16 && is_typed_float(value));
        return is_rounded ? std::min(type_bits, float_bits) : 0;
    }
    if (length > long_double_bits) return length;
    if (length > double_bits && type_bits == long_double_bits) return long_double_bits;
    // A subnormal double has fewer bits.
    const std::int64_t above_least = form.exponent + 1074;
    const int bits = std::min(type_bits, double_bits);
    return above_least < 0 ? bits : static_cast<int>(std::min<std::int64_t>(bits, length + above_least));
}

FURIKO_INLINE exact rounding_radius(const exact& value, int bits) {
    if (bits == 0) return 0;
    const binary_form form(value);
    const std::int64_t exponent = bit_length(form.odd) + form.exponent + 2 - bits;
    return fraction::make(shifted(1, std::max<std::int64_t>(exponent, 0)),
                          shifted(1, std::max<std::int64_t>(-exponent, 0)));
}

FURIKO_INLINE exact moved_within(const exact_ball& number) {
    if (number.radius == 0) return number.centre;
    const auto digits = static_cast<std::uint64_t>(abs(fraction::numerator(number.centre)) % 0xfffffffb);
    const auto places = static_cast<std::uint64_t>(bit_length(fraction::denominator(number.centre)));
    const std::uint64_t mixed = (digits + 7919 * places + 1) * 0x9e3779b97f4a7c15U >> 43U;
    const exact part = exact(mixed / 2 + (1U << 20U)) / (1U << 21U);
    return number.centre + ((mixed % 2 == 0) == (number.centre < 0) ? part : -part) * number.radius;
}

FURIKO_INLINE std::string quoted_rounded(const exact& value, int bits) {
    if (bits == float_bits && value == exact(value.as<float>()))
        return "the float " + to_string(value.as<float>());
    if (const auto nearest = value.as<double>(); std::isfinite(nearest) && value == exact(nearest))
        return "the double " + to_string(nearest);
    const bits_scope scope(bits + 8);
    return "the " + std::to_string(bits) + "-bit number " +
           to_string(value.as<any_bits>(), std::min(decimal_digits(bits), 25));
}

} // namespace furiko::detail
