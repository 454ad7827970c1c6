#pragma once

#include <bit>
#include <cstdint>
#include <furiko/detail/limbs/digits.hpp>

// The constants that take products of digits from doubles to columns of integers, and back.
namespace furiko::detail::limbs {

// Adding one of these rounds to a multiple of 2^48, or of 1, and leaves that multiple in the low bits.
inline constexpr double high_bias = 0x1.8p100;
inline constexpr double low_bias = 0x1.8p52;
inline constexpr auto high_bias_bits = std::bit_cast<std::uint64_t>(high_bias);
inline constexpr auto low_bias_bits = std::bit_cast<std::uint64_t>(low_bias);

/// What a product leaves in each of its columns beside its value.
inline constexpr std::uint64_t product_bias = high_bias_bits + low_bias_bits;

/// How columns become digits. Each digit is the lowest `split` bits of one column, above the other bits of
/// the next. So a split, from 16 to 48, also scales the result.
struct carrying {
    /// Keeps columns positive, so that they need no signed shift.
    static constexpr std::uint64_t positive = std::uint64_t{1} << 63U;

    std::uint64_t down, up;
    std::uint64_t column_bias; ///< what each column must hold beside its value; it makes the digits round
    std::uint64_t upper_bias;
    double centre, first_centre;

    /// `added` is added to the first digit.
    constexpr explicit carrying(int split, double added = 0)
        : down(static_cast<std::uint64_t>(split)), up(digit_bits - down),
          column_bias(positive + (std::uint64_t{1} << (down - 1))), upper_bias(positive >> down),
          centre(low_bias + static_cast<double>(upper_bias) + 0x1p47), first_centre(centre - 0x1p47 - added) {
    }
};

/// For factors whose first digits are worth 2^a and 2^b, row 1 of the product is worth 2^(a + b + Split).
template <int Split>
inline constexpr carrying split_at{Split};

} // namespace furiko::detail::limbs
