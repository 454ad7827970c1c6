// Floating-point sums of products of registers (see format.hpp).

inline constexpr std::size_t max_rows = max_digits + 3;

/// Hands out the registers of the caller's workspace.
class workspace {
public:
    workspace(double* room, int n) : next_(room), stride_((n + 2) * row) {}
    double* take() { return std::exchange(next_, next_ + stride_); }

private:
    double* next_;
    std::ptrdiff_t stride_;
};

FURIKO_INLINE const double* digits_of(const double* reg) { return reg + row; }
FURIKO_INLINE vec larger(vec a, vec b) { return a < b ? b : a; }

FURIKO_INLINE void clear_columns(ivec* columns, int n) {
#pragma GCC unroll 4
    for (int i = 0; i <= n; ++i) columns[i] = ivec{} + column_bias;
}

/// Turns columns 0..n, which lie half a digit off the grid, into n + 2 digits in rows 0..n + 1. Each is the
/// lower half of one column and the upper half of the next. No carry ripples, so it may pass 2^47 by a
/// little.
[[gnu::noinline]] inline void carry_columns(double* rows, const ivec* columns, int n) {
    constexpr auto digit_mask = static_cast<std::uint64_t>(radix - 1);
    constexpr std::uint64_t upper_bias = positive_bias >> half_digit_bits;
    ivec upper = ivec{} + upper_bias;
#pragma GCC unroll 4
    for (std::ptrdiff_t i = n; i >= 0; --i) {
        const ivec column = columns[i];
        const ivec lower = ((column << half_digit_bits) & digit_mask) | low_bias_bits;
        store(rows + (i + 1) * row, from_bits(lower + upper) - (low_bias + 0x1p47));
        upper = column >> half_digit_bits;
    }
    store(rows, from_bits(upper + (low_bias_bits - upper_bias)) - low_bias);
}

/// Moves each lane's digits by its own number of rows, below `count`: up if `step` is `row`, else down.
inline void shift_lanes(double* start, std::ptrdiff_t step, int count, vec places) {
    for (int size = static_cast<int>(std::bit_floor(static_cast<unsigned>(count))); size > 0; size /= 2) {
        const auto moves = places >= size;
        if (!any(moves)) continue;
        places = moves ? places - size : places;
        for (int i = 0; i < count; ++i) {
            const vec arriving = i + size < count ? load(start + (i + size) * step) : vec{};
            store(start + i * step, moves ? arriving : load(start + i * step));
        }
    }
}

/// Makes a register of the n + 2 digits in its rows, of which row 1 has the given exponent.
inline void normalize(double* reg, vec exponent, int n) {
    if (any((load(reg) != 0) | (load(reg + row) == 0))) {
        // Make room for the exponent, then move the first digit that is not zero to row 1.
        const auto overflowed = load(reg) != 0;
        if (any(overflowed)) shift_lanes(reg + (n + 1) * row, -row, n + 2, overflowed ? splat(1) : vec{});
        vec zeros = {};
        auto leading = zeros == 0;
        for (int i = 1; i <= n + 1 && any(leading); ++i) {
            leading &= load(reg + i * row) == 0;
            zeros = leading ? zeros + 1 : zeros;
        }
        shift_lanes(reg + row, row, n + 1, leading ? vec{} : zeros);
        const vec moved = overflowed ? exponent + 1 : exponent - zeros;
        exponent = (leading & (exponent <= largest_exponent)) ? splat(zero_exponent) : moved;
    }
    if (const auto vanishes = exponent < -largest_exponent; any(vanishes)) {
        for (int i = 1; i <= n; ++i) store(reg + i * row, vanishes ? vec{} : load(reg + i * row));
        exponent = vanishes ? splat(zero_exponent) : exponent;
    }
    store(reg, exponent > largest_exponent ? splat(invalid_exponent) : exponent);
    store(reg + (n + 1) * row, vec{});
}

/// Copies a register with every digit in [-2^47, 2^47), which is the one form that `layout::store` gives.
inline void tidy(double* out, const double* x, int n) {
    vec carry = {};
    for (int i = n; i > 0; --i) {
        const vec total = load(x + i * row) + carry;
        carry = nearest_whole((total + 0.5) * 0x1p-48);
        store(out + i * row, total - carry * 0x1p48);
    }
    store(out + (n + 1) * row, vec{});
    store(out, carry);
    normalize(out, load(x), n);
}

FURIKO_INLINE void add_term(ivec* columns, const term& each, const double* b_digits, int n) {
    if (each.a_is_one_digit)
        digit_multiply_add(columns, flipped(load(each.a + row), sign_mask(each.negative)), b_digits, n);
    else
        multiply_add(columns, digits_of(each.a), b_digits, n, each.negative);
}

/// A term that lies `places` digits below the sum. A lane's result does not depend on its neighbours' places.
[[gnu::noinline]] inline void add_lower_term(ivec* columns, const term& each, vec places, int n) {
    const auto counts = places <= n;
    if (!any(counts)) return;
    while (!any(places == 0)) {
        places -= 1;
        ++columns;
        --n;
    }
    if (!any(places != 0)) return add_term(columns, each, each.b + row, n);
    alignas(64) double moved[max_rows * width];
    for (int i = 0; i <= n; ++i) store(moved + i * row, counts ? load(each.b + (i + 1) * row) : vec{});
    shift_lanes(moved + n * row, -row, n + 1, counts ? places : vec{});
    add_term(columns, each, moved, n);
}

inline void sum(double* out, const term* terms, std::size_t count, int n) {
    vec exponent = splat(zero_exponent);
    for (std::size_t i = 0; i < count; ++i) exponent = larger(exponent, load(terms[i].a) + load(terms[i].b));
    ivec columns[max_rows];
    clear_columns(columns, n);
    for (std::size_t i = 0; i < count; ++i) {
        const vec places = exponent - (load(terms[i].a) + load(terms[i].b));
        if (any(places != 0))
            add_lower_term(columns, terms[i], places, n);
        else
            add_term(columns, terms[i], terms[i].b + row, n);
    }
    carry_columns(out, columns, n);
    normalize(out, exponent, n);
}

FURIKO_INLINE void multiply(double* out, const double* a, const double* b, int n) {
    const term product{a, b};
    sum(out, &product, 1, n);
}

/// The digits' value as a double, without the exponent.
FURIKO_INLINE vec mantissa(const double* reg) {
    const vec tail = fused(load(reg + 3 * row), splat(0x1p-48), load(reg + 2 * row));
    return fused(tail, splat(0x1p-48), load(reg + row)) * 0x1p-24;
}

/// Fixed point: registers with the exponent 0 that are not normalized, and keep a digit in their last row.
inline void fixed_multiply(double* out, const double* a, const double* b, int n) {
    ivec columns[max_rows];
    clear_columns(columns, n);
    multiply_add(columns, digits_of(a), digits_of(b), n);
    carry_columns(out, columns, n);
}

/// x times a power of two from 2^-24 to 2^23.
inline void fixed_scale(double* out, vec power, const double* x, int n) {
    ivec columns[max_rows];
    clear_columns(columns, n);
    digit_multiply_add(columns, power * 0x1p24, x + row, n);
    carry_columns(out, columns, n);
}
