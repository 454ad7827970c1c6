#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// What the kernels for residues and for packed digits are given. Here digits are doubles, the least
// significant first, and each is at most 2^47 + 2^15 in size.
namespace furiko::detail::limbs {

/// Primes come in groups, whatever the kernel's width. A row holds one number for each prime of a group, or
/// as many digits of one number.
inline constexpr std::ptrdiff_t group_size = 16;

constexpr std::ptrdiff_t whole_rows(std::ptrdiff_t count) {
    return (count + group_size - 1) / group_size * group_size;
}

/// The tables of a group, in rows.
struct prime_group {
    const double* primes;        ///< and then their reciprocals
    const double* powers;        ///< of 2^48
    const double* roots;         ///< of unity, in the order in which a transform's blocks need them
    const double* inverse_roots; ///< row n + j has the power -j of a root of order 2 n
};

/// Up to this many numbers share one pass over a table. AVX2 has no registers for more.
inline constexpr std::size_t most_together = 3;

/// A number's digits, and where its residues go in the memory of a group.
struct reduction {
    const double* digits;
    std::ptrdiff_t out;
};

/// ±2^(48 shift) a b, where a and b are the places of two series in the memory of a group.
struct residue_product {
    std::ptrdiff_t a, b;
    int shift;
    bool negative;
};

/// Two blocks that are multiplied, by their places within a and within b.
struct block_pair {
    std::ptrdiff_t a, b;
};

/// A number in columns that are not carried: column i is low[i] + high[i - 1].
struct split_columns {
    std::int64_t *low, *high;
};

/// One term of the Chinese remainder theorem for each prime of a group.
struct reconstruction {
    const double* residues;
    split_columns columns;
    double* turns; ///< a row that sums the weighted residues over their primes
};

/// A whole number of digits with a row of zeros on either side, times 2^(48 unit).
struct packed_number {
    const double* digits = nullptr;
    std::ptrdiff_t count = 0;
    std::int64_t unit = 0;

    /// Without its leading zeros.
    packed_number trimmed() const {
        packed_number x = *this;
        while (x.count > 0 && x.digits[x.count - 1] == 0) --x.count;
        return x;
    }
    /// Without the digits below a unit, which rounds it. The zeros before it are then no longer next to it.
    packed_number from_unit(std::int64_t lowest) const {
        const auto dropped = static_cast<std::ptrdiff_t>(std::clamp<std::int64_t>(lowest - unit, 0, count));
        return {digits + dropped, count - dropped, unit + dropped};
    }
};

/// ±a b. The factor a needs no zeros around it, and should be the shorter.
struct packed_product {
    packed_number a, b;
    bool negative;
};

/// A whole number from 2 to 2^17, with the powers of 2^48 modulo it.
struct small_divisor {
    static constexpr std::size_t window = 8;

    int value;
    std::array<double, window + 1> powers{1};

    explicit small_divisor(int divisor) : value(divisor) {
        const std::int64_t base = (std::int64_t{1} << 48) % divisor;
        for (std::size_t i = 1; i <= window; ++i)
            powers[i] = static_cast<double>(static_cast<std::int64_t>(powers[i - 1]) * base % divisor);
    }
};

struct residue_kernel {
    /// Each number has `digits` digits.
    void (*reduce)(double* memory, const prime_group& group, std::span<const reduction> numbers,
                   std::ptrdiff_t digits);
    /// The values of a polynomial of `count` rows at the roots of unity of order 2 count.
    void (*transform)(double* out, const prime_group& group, const double* rows, std::ptrdiff_t count);
    /// Adds the products of all pairs of blocks to `out`, row by row. Each block has `count` rows.
    void (*multiply)(double* out, const prime_group& group, const double* memory,
                     std::span<const residue_product> products, std::span<const block_pair> pairs,
                     std::ptrdiff_t count);
    /// Undoes a transform, in place, and adds one half of the polynomial to each of two places.
    void (*add_untransformed)(double* first, double* second, const prime_group& group, double* values,
                              std::ptrdiff_t count);
    /// `table` has a row of weights, and then for each row of columns the cofactors of all the group's
    /// primes.
    void (*reconstruct)(const prime_group& group, const double* table,
                        std::span<const reconstruction> numbers, std::ptrdiff_t columns);

    /// Sets columns to a sum of products. The first is worth 2^(48 unit), and those below it are left out.
    void (*sum_products)(split_columns out, std::ptrdiff_t columns, std::int64_t unit,
                         std::span<const packed_product> products);
    /// Adds columns to others that are not split.
    void (*join)(std::int64_t* out, split_columns from, std::ptrdiff_t columns);
    /// Makes digits of the columns, of which two of zeros must come before the first. No carry ripples.
    void (*carry)(double* digits, split_columns from, std::ptrdiff_t columns);
    /// Rounds to nearest, in place. Two rows of zeros must follow the digits, and `room` has twice as many.
    void (*divide)(double* digits, std::ptrdiff_t count, const small_divisor& by, double* room);
};

} // namespace furiko::detail::limbs
