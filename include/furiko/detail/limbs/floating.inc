// Floating-point sums of products, reciprocals and square roots of registers (see format.hpp).

inline constexpr std::size_t max_rows = max_digits + 3;

/// Room for one register. Only the rows in use are ever touched.
struct alignas(64) scratch {
    double rows[max_rows * width];
};

FURIKO_INLINE operand digits_of(const double* reg) { return {reg + row, row}; }
FURIKO_INLINE vec larger(vec a, vec b) { return a < b ? b : a; }

// Keeps the columns positive, so that carrying needs no signed shift.
inline constexpr std::uint64_t column_bias = std::uint64_t{1} << 62U;

FURIKO_INLINE void clear_columns(ivec* columns, int n) {
    for (int i = 0; i <= n; ++i) columns[i] = ivec{} + column_bias;
}

/// Turns columns 0..n, which lie half a digit off the grid, into n + 2 balanced digits in rows 0..n + 1.
inline void carry_columns(double* rows, const ivec* columns, int n) {
    constexpr auto digit_mask = static_cast<std::uint64_t>(radix - 1);
    constexpr std::uint64_t upper_bias = column_bias >> half_digit_bits;
    constexpr auto offset = static_cast<std::uint64_t>(radix / 2) - upper_bias;
    ivec passed = ivec{} + upper_bias;
    for (int i = n; i >= 0; --i) {
        const ivec total = (((columns[i] << half_digit_bits) & digit_mask) + offset) + passed;
        store(rows + (i + 1) * row, from_bits((total & digit_mask) | low_bias_bits) - (low_bias + 0x1p47));
        passed = (columns[i] >> half_digit_bits) + (total >> digit_bits);
    }
    store(rows, from_bits(passed + (low_bias_bits - upper_bias)) - low_bias);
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
        exponent = leading & (exponent <= largest_exponent) ? splat(zero_exponent) : moved;
    }
    if (const auto vanishes = exponent < -largest_exponent; any(vanishes)) {
        for (int i = 1; i <= n; ++i) store(reg + i * row, vanishes ? vec{} : load(reg + i * row));
        exponent = vanishes ? splat(zero_exponent) : exponent;
    }
    store(reg, exponent > largest_exponent ? splat(invalid_exponent) : exponent);
    store(reg + (n + 1) * row, vec{});
}

FURIKO_INLINE void add_term(ivec* columns, const term& each, const double* b_digits, int n) {
    if (each.a_is_one_digit)
        digit_multiply_add(columns, flipped(load(each.a + row), sign_mask(each.negative)), b_digits, n);
    else
        multiply_add(columns, digits_of(each.a), {b_digits, row}, n, each.negative);
}

/// A term that lies `places` digits below the sum. A lane's result does not depend on its neighbours' places.
inline void add_lower_term(ivec* columns, const term& each, vec places, int n) {
    const auto counts = places <= n;
    if (!any(counts)) return;
    while (!any(places == 0)) {
        places -= 1;
        ++columns;
        --n;
    }
    if (!any(places != 0)) return add_term(columns, each, each.b + row, n);
    scratch moved;
    for (int i = 0; i <= n; ++i) store(moved.rows + i * row, counts ? load(each.b + (i + 1) * row) : vec{});
    shift_lanes(moved.rows + n * row, -row, n + 1, counts ? places : vec{});
    add_term(columns, each, moved.rows, n);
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
    return fused(fused(load(reg + 3 * row), splat(0x1p-48), load(reg + 2 * row)), splat(0x1p-48),
                 load(reg + row)) *
           0x1p-24;
}

/// A register of n digits from a double between 2^-40 and 2^40.
inline void seed(double* out, vec value, vec exponent, int n) {
    ivec columns[3];
    for (ivec& column : columns) {
        column = to_integer(value) + column_bias;
        value = (value - nearest_whole(value)) * 0x1p48;
    }
    for (int i = 4; i <= n + 1; ++i) store(out + i * row, vec{});
    carry_columns(out, columns, 2);
    normalize(out, exponent, 3);
}

/// Newton's method doubles the correct bits, so each round needs half the digits of the next.
struct newton_plan {
    int digits[16];
    int rounds = 0;

    explicit newton_plan(int n) {
        constexpr int seed_bits = 49;
        constexpr int lost_bits = 5;
        digits[rounds++] = n;
        for (int wanted = digit_bits * (n - 1) / 2 + 2; wanted > seed_bits; wanted = wanted / 2 + 2)
            digits[rounds++] = (wanted + lost_bits + digit_bits - 1) / digit_bits + 1;
    }
};

inline void store_power_of_two(double* out, double power, int n) {
    for (int i = 0; i <= n + 1; ++i) store(out + i * row, splat(i == 1 ? power * 0x1p24 : 0));
}

/// y += weighted * (1 - a * y)
inline void newton_round(double* y, const double* a, const double* weighted, const double* one, int n) {
    scratch residual;
    const term miss[] = {{one, one, false, true}, {a, y, true}};
    sum(residual.rows, miss, 2, n);
    const term better[] = {{one, y, false, true}, {weighted, residual.rows}};
    sum(y, better, 2, n);
}

/// The exponent of zero, negated, marks 1/0 as invalid.
inline void reciprocal(double* out, const double* x, int n) {
    scratch one;
    store_power_of_two(one.rows, 1, n);
    const vec size = mantissa(x);
    seed(out, 1 / (size == 0 ? splat(1) : size), -load(x), n);
    for (newton_plan plan(n); plan.rounds-- > 0;)
        newton_round(out, x, out, one.rows, plan.digits[plan.rounds]);
}

/// Finds y = 1/sqrt(x), which needs no division, and returns x * y.
inline void square_root(double* out, const double* x, int n) {
    scratch one, half, y, root, half_y;
    store_power_of_two(one.rows, 1, n);
    store_power_of_two(half.rows, 0.5, n);
    const vec exponent = load(x);
    const vec halved = nearest_whole(exponent * 0.5 - 0.25);
    vec size = exponent == halved * 2 ? mantissa(x) : mantissa(x) * 0x1p48;
    const auto positive = size > 0;
    for (std::size_t lane = 0; lane < width; ++lane) size[lane] = size[lane] > 0 ? std::sqrt(size[lane]) : 1;
    seed(y.rows, 1 / size, -halved, n);
    for (newton_plan plan(n); plan.rounds-- > 0;) {
        const int digits = plan.digits[plan.rounds];
        const term halving{half.rows, y.rows, false, true};
        sum(half_y.rows, &halving, 1, digits);
        multiply(root.rows, x, y.rows, digits);
        newton_round(y.rows, root.rows, half_y.rows, one.rows, digits);
    }
    multiply(out, x, y.rows, n);
    const vec otherwise = exponent == zero_exponent ? exponent : splat(invalid_exponent);
    store(out, positive & (exponent != invalid_exponent) ? load(out) : otherwise);
}
