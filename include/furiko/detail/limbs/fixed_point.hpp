#pragma once

#include <bit>
#include <furiko/detail/limbs/digits.hpp>

namespace furiko::detail::limbs {

/// How many digits the coefficients of a series keep.
struct fixed_point {
    /// The size of zero.
    static constexpr std::int64_t empty = -(std::int64_t{1} << 40);

    int bits; ///< kept below the largest coefficient
    int rows;

    explicit fixed_point(int kept_bits)
        : bits(kept_bits), rows((kept_bits + digit_bits - 1) / digit_bits + 1) {}

    /// The lowest digit that matters beside a number of this size.
    std::int64_t unit_below(std::int64_t size) const { return floor_divide(size - bits, digit_bits); }

    /// In bits, of a number whose first digit is worth 2^(48 weight).
    static std::int64_t size_of(std::int64_t digit, std::int64_t weight) {
        return digit_bits * weight + 64 - std::countl_zero(static_cast<std::uint64_t>(std::abs(digit)));
    }
};

} // namespace furiko::detail::limbs
