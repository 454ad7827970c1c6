#pragma once

#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <furiko/detail/limbs/digits.hpp>
#include <vector>

// A register holds one floating-point number per lane, as rows of doubles with one column per lane:
//   row 0        the exponent e
//   rows 1..n    the digits d[0..n), of which d[0] is not zero
//   row n + 1    zeros, which a product reads
// The value is the sum of d[i] * 2^(48 (e - i) - 24). The offset of half a digit gives all values from 2^-25
// to 2^23 the exponent 0, so that lanes seldom need different shifts.
namespace furiko::detail::limbs {

using aligned_doubles = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;

inline constexpr int half_digit_bits = digit_bits / 2;
inline constexpr double zero_exponent = -0x1p40;
/// Marks a lane that is not a number. It survives being added to the exponent of zero.
inline constexpr double invalid_exponent = 0x1p50;
inline constexpr auto largest_exponent = static_cast<double>(max_exponent >> 6);

/// Rounding errors of one operation stay within these many bits beyond the precision asked for.
inline constexpr int guard_bits = 12;

/// From so many bits on, Cauchy products are quicker in residues than on limbs. It is the same on all
/// machines, and so are the results.
inline constexpr int residue_bits = 896;

/// The leading digit may hold a single bit, so it does not count.
constexpr int digits_for(int bits) { return (bits + guard_bits + digit_bits - 1) / digit_bits + 1; }

/// Room for max_bits, and for the further digits of elementary functions.
inline constexpr int max_digits = digits_for(max_bits) + 4;

/// The shape of a register.
struct layout {
    int digits;
    std::size_t width;

    std::size_t doubles() const { return static_cast<std::size_t>(digits + 2) * width; }
    std::size_t at(int digit, std::size_t lane) const {
        return static_cast<std::size_t>(digit + 1) * width + lane;
    }

    static bool is_valid(const double* reg, std::size_t lane) { return reg[lane] <= largest_exponent; }
    static bool is_zero(const double* reg, std::size_t lane) { return reg[lane] < -largest_exponent; }

    void store(double* reg, std::size_t lane, const any_bits& x) const {
        std::array<std::int64_t, max_digits + 2> buffer; // NOLINT: filled by to_digits
        const std::span<std::int64_t> all(buffer.data(), static_cast<std::size_t>(digits + 1));
        // Rounding may carry into the first of these digits.
        std::int64_t exponent = floor_divide(wide::top(x) - 1 + half_digit_bits, digit_bits);
        to_digits(x, unit(exponent), all);
        const std::size_t first = all[0] == 0 ? 1 : 0;
        if (first == 0) ++exponent;
        for (int i = 0; i < digits; ++i)
            reg[at(i, lane)] = static_cast<double>(all[first + static_cast<std::size_t>(i)]);
        reg[at(digits, lane)] = 0;
        reg[lane] = wide::sign(x) == 0 ? zero_exponent : static_cast<double>(exponent);
        if (isnan(x)) reg[lane] = invalid_exponent;
    }

    void store_all(double* reg, const any_bits& x) const {
        store(reg, 0, x);
        for (std::size_t row = 0; row < doubles(); row += width)
            std::fill_n(reg + row + 1, width - 1, reg[row]);
    }

    /// The lane's value, exactly. Storing it again gives the same digits.
    any_bits load(const double* reg, std::size_t lane) const {
        if (!is_valid(reg, lane)) return wide::nan();
        if (is_zero(reg, lane)) return 0;
        std::array<std::int64_t, max_digits + 2> buffer; // NOLINT: filled below
        for (int i = 0; i < digits; ++i)
            buffer[static_cast<std::size_t>(i)] = static_cast<std::int64_t>(reg[at(i, lane)]);
        return from_digits({buffer.data(), static_cast<std::size_t>(digits)},
                           unit(static_cast<std::int64_t>(reg[lane])));
    }

    /// The lane's value to at least 48 bits, as first * 2^second.
    std::pair<double, std::int64_t> leading(const double* reg, std::size_t lane) const {
        if (!is_valid(reg, lane)) return {std::numeric_limits<double>::quiet_NaN(), 0};
        if (is_zero(reg, lane)) return {0, 0};
        return {reg[at(0, lane)] + reg[at(1, lane)] * 0x1p-48,
                digit_bits * static_cast<std::int64_t>(reg[lane]) - half_digit_bits};
    }

    void copy_lane(double* to, const double* from, std::size_t lane) const {
        for (std::size_t row = 0; row < doubles(); row += width) to[row + lane] = from[row + lane];
    }

    /// The last digit is worth 2^unit.
    std::int64_t unit(std::int64_t exponent) const {
        return digit_bits * (exponent - digits + 1) - half_digit_bits;
    }
};

} // namespace furiko::detail::limbs
