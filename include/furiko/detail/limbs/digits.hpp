#pragma once

#include <cstdint>
#include <furiko/numbers/any_bits_arithmetic.hpp>
#include <span>

// Whole numbers as balanced digits of 48 bits, the most significant first. Each digit lies in [-2^47, 2^47),
// so there is no sign, every value has one representation, and dropping digits rounds to nearest.
namespace furiko::detail::limbs {

inline constexpr int digit_bits = 48;
inline constexpr std::int64_t radix = std::int64_t{1} << digit_bits;

constexpr std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

/// Brings all digits but the first into [lowest, lowest + 2^48).
inline void carry(std::span<std::int64_t> digits, std::int64_t lowest = -radix / 2) {
    std::int64_t passed = 0;
    for (std::size_t i = digits.size() - 1; i > 0; --i) {
        const std::int64_t total = digits[i] + passed - lowest;
        passed = total >> digit_bits;
        digits[i] = (total & (radix - 1)) + lowest;
    }
    digits[0] += passed;
}

/// Divides digits that need not be carried, and rounds to nearest. Many processors divide integers slowly,
/// so each digit is estimated in double; the remainder passes its error on exactly.
inline void divide(std::span<std::int64_t> digits, int divisor) {
    const double inverse = 1.0 / divisor;
    digits.back() += divisor / 2;
    std::int64_t remainder = 0;
    for (std::int64_t& digit : digits) {
        const std::int64_t total = remainder * radix + digit;
        digit = static_cast<std::int64_t>(static_cast<double>(total) * inverse);
        remainder = total - digit * divisor;
    }
    const auto rest = static_cast<int>(remainder);
    digits.back() += rest / divisor - (rest % divisor < 0 ? 1 : 0);
}

/// 48 bits of a magnitude from bit `first` on, which may lie before or after it.
inline std::int64_t bits_from(const big_int& magnitude, std::int64_t first) {
    return static_cast<std::int64_t>(magnitude.bits_from(first)) & (radix - 1);
}

/// The digits of the whole number nearest to x / 2^unit, which must fit.
inline void to_digits(const any_bits& x, std::int64_t unit, std::span<std::int64_t> digits) {
    std::int64_t first = unit - wide::exponent(x);
    const std::int64_t rounding = bits_from(wide::magnitude(x), first - 1) & 1;
    for (std::size_t i = digits.size(); i-- > 0; first += digit_bits)
        digits[i] = wide::sign(x) * bits_from(wide::magnitude(x), first);
    digits.back() += wide::sign(x) * rounding;
    carry(digits);
}

/// The value of digits * 2^unit, exactly. Overwrites the digits, which need not be carried.
inline any_bits from_digits(std::span<std::int64_t> digits, std::int64_t unit) {
    carry(digits, 0);
    const bool negative = digits[0] < 0;
    if (negative) {
        for (std::int64_t& digit : digits) digit = -digit;
        carry(digits, 0);
    }
    const auto* first = reinterpret_cast<const std::uint64_t*>(digits.data());
    return wide::make(negative, big_int::from_digits({first, digits.size()}, digit_bits), unit);
}

} // namespace furiko::detail::limbs
