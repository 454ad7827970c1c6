// Floating-point sums of products of registers (see format.hpp).

/// Hands out the registers of the caller's workspace.
class workspace {
public:
    workspace(double* room, int n) : next_(room), stride_((n + 2) * row) {}
    double* take() { return std::exchange(next_, next_ + stride_); }

private:
    double* next_;
    std::ptrdiff_t stride_;
};

inline constexpr carrying on_grid{half_digit_bits};

FURIKO_ALWAYS_INLINE vec larger(vec a, vec b) { return a < b ? b : a; }
FURIKO_ALWAYS_INLINE vec smaller(vec a, vec b) { return b < a ? b : a; }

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

[[gnu::noinline]] inline vec move_to_first_digit(double* reg, vec exponent, int n) {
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
    if (const auto vanishes = exponent < -largest_exponent; any(vanishes)) {
        for (int i = 1; i <= n; ++i) store(reg + i * row, vanishes ? vec{} : load(reg + i * row));
        exponent = vanishes ? splat(zero_exponent) : exponent;
    }
    return exponent > largest_exponent ? splat(invalid_exponent) : exponent;
}

/// Makes a register of the n + 2 digits in its rows, of which row 1 has the given exponent.
FURIKO_ALWAYS_INLINE void normalize(double* reg, vec exponent, int n) {
    if (any((load(reg) != 0) | (load(reg + row) == 0) | (larger(exponent, -exponent) > largest_exponent)))
        exponent = move_to_first_digit(reg, exponent, n);
    store(reg, exponent);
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

FURIKO_ALWAYS_INLINE vec exponent_of(const term& each) { return load(each.a) + load(each.b); }

/// Terms that lie some digits below the sum. The lanes that agree on how many are done together, with zeros
/// in the others, so a lane's result does not depend on its neighbours.
[[gnu::noinline]] inline void sum_unlike(double* out, std::span<const term> terms, vec exponent, int n) {
    __extension__ ivec columns[n + 2], lower[n + 2], rows[n + 2];
    auto* chosen = reinterpret_cast<double*>(rows);
    for (int i = 0; i <= n; ++i) columns[i] = whole_splat(on_grid.column_bias);
    for (const term& each : terms) {
        const vec places = exponent - exponent_of(each);
        for (int place = 0; place <= n && any((places >= place) & (places <= n)); ++place) {
            if (!any(places == place)) continue;
            term part = each;
            if (any(places != place)) {
                for (int i = 1; i <= n + 1 - place; ++i)
                    store(chosen + i * row, places == place ? load(each.b + i * row) : vec{});
                part.b = chosen;
            }
            product(lower, nullptr, part, onto::start, nullptr, whole_splat(-bias_of(part)), n - place);
            add_to(columns + place, lower, false, n - place);
        }
    }
    carry_columns(out, columns, on_grid, n);
}

FURIKO_ALWAYS_INLINE void sum(double* out, std::span<const term> terms, int n) {
    vec exponent = exponent_of(terms[0]);
    vec least = exponent;
    for (const term& each : terms.subspan(1)) {
        exponent = larger(exponent, exponent_of(each));
        least = smaller(least, exponent_of(each));
    }
    if (any(least != exponent))
        sum_unlike(out, terms, exponent, n);
    else
        sum_digits(out, on_grid, terms, n);
    normalize(out, exponent, n);
}

inline void sums(std::span<const planned_sum> list, int n) {
    for (const planned_sum& each : list) sum(each.out, each.terms, n);
}

/// The digits' value as a double, without the exponent.
FURIKO_ALWAYS_INLINE vec mantissa(const double* reg) {
    const vec tail = fused(load(reg + 3 * row), splat(0x1p-48), load(reg + 2 * row));
    return fused(tail, splat(0x1p-48), load(reg + row)) * 0x1p-24;
}

/// Fixed point: registers with the exponent 0 that are not normalized, and keep a digit in their last row.
FURIKO_ALWAYS_INLINE void fixed_multiply(double* out, const double* a, const double* b, int n) {
    multiply_digits(out, on_grid, {a, b}, n);
}

/// A single digit times x.
FURIKO_ALWAYS_INLINE void multiply_by_digit(double* out, const carrying& how, vec digit, const double* x,
                                            int n) {
    alignas(64) double factor[2 * width];
    store(factor + row, digit);
    multiply_digits(out, how, {factor, x, false, true}, n);
}

/// x times a power of two from 2^-24 to 2^23.
FURIKO_ALWAYS_INLINE void fixed_scale(double* out, vec power, const double* x, int n) {
    multiply_by_digit(out, on_grid, power * 0x1p24, x, n);
}
