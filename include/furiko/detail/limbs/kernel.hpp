#pragma once

#include <cstddef>
#include <cstdint>
#include <furiko/detail/limbs/format.hpp>
#include <furiko/detail/limbs/residues/work.hpp>
#include <furiko/detail/limbs/trig_tables.hpp>
#include <span>

// What every instruction set provides. Kernels take plain arrays, so no vector type crosses a signature.
namespace furiko::detail::limbs {

/// ±a * b in a sum. If a has a single digit, as 1, 2 and 1/8 do, the product is much cheaper.
struct term {
    const double* a;
    const double* b;
    bool negative = false;
    bool a_is_one_digit = false;
};

/// out = the sum of the terms, rounded once. out may be an operand.
struct planned_sum {
    double* out;
    std::span<const term> terms;
};

/// More would risk overflowing a column at the highest precision.
inline constexpr std::size_t max_terms = 16;

/// A power series in fixed point: row r holds one digit of each coefficient, worth 2^(48 (top - r)).
struct series_view {
    const double* rows;       ///< coefficient k is at rows[k]; mirrored, it is at rows[-k]
    const std::int16_t* lead; ///< lead[k] is the first row in which one of k..k + width - 1 is not zero
    std::int64_t top;
    int degree;
};

/// The `lead` of coefficients that are all zero.
inline constexpr std::int16_t no_row = 0x3fff;

/// ± the coefficient of a * b that is asked for. b is mirrored, so that lanes run along the sum's index.
struct cauchy_product {
    series_view a, b;
    bool negative;
};

/// ±(a[0] b[0] + a[1] b[-1] + ...), with `count` terms.
struct fixed_product {
    const double *a, *b;
    int count;
    bool negative;
};

struct fixed_addend {
    const double* x;
    int weight;
};

/// Of numbers with the exponent 0, one in each lane. The same digit of a series' coefficients lies together,
/// so that a product with few digits reads no more than those.
struct fixed_sum {
    std::span<const fixed_product> products;
    std::span<const fixed_addend> addends;
    std::ptrdiff_t stride; ///< from one digit to the next
    const double* factor;  ///< a register that multiplies the whole sum, or null
    double* rough;         ///< gets the result of each lane to 50 bits
};

inline constexpr int max_fixed_digits = 8;

/// An operation on blocks of plain doubles, one member of an ensemble each.
struct double_instruction {
    enum class kind : std::uint8_t {
        copy,
        add,
        subtract,
        multiply,
        divide,
        negate,
        less,
        less_or_nan,
        select,
        sqrt,
        sin_cos,
        entry, ///< of the table c, whose last place is `last`
        call
    };
    kind what;
    double* out;
    double* cosine;
    const double *a, *b, *c;
    double (*function)(double, double);
    double last = 0;
};

/// Long enough that interpreting an instruction costs little beside doing it.
inline constexpr std::size_t double_block = 32;

/// Larger angles are reduced one lane at a time, with all the bits of pi that they need.
inline constexpr double largest_quick_angle = 0x1p30;

/// How many registers a kernel may use of the `room` that it is given.
inline constexpr std::size_t room_registers = 10;

struct kernel {
    const char* name;
    std::size_t width;

    void (*sums)(std::span<const planned_sum> list, int digits);
    /// Copies x in the form that it would have if it were loaded and stored again.
    void (*tidy)(double* out, const double* x, int digits);
    void (*reciprocal)(double* out, const double* x, int digits, double* room);
    void (*sqrt)(double* out, const double* x, int digits, double* room);
    /// Returns a bit for each lane that it could not do: a large angle, or a result close to zero.
    unsigned (*sin_cos)(double* sine, double* cosine, const double* x, const trig_tables& tables, int digits,
                        double* room);
    /// Writes the products' sum at this order to columns that are not carried. The last is worth 2^(48 unit).
    /// Returns the first that it wrote; those before it count as zero.
    int (*convolve)(std::span<std::int64_t> columns, std::int64_t unit,
                    std::span<const cauchy_product> products, int order, std::ptrdiff_t stride);
    /// Raises each lane's `peak` to the size of the sum's first digit, overflow included. out may be an
    /// operand.
    void (*sum_fixed)(double* out, const fixed_sum& terms, int digits, double* peak);
    void (*run_doubles)(std::span<const double_instruction> program);
    residue_kernel residues;
};

} // namespace furiko::detail::limbs
