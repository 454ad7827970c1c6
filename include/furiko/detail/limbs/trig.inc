// Sine and cosine of a register, in fixed point: registers with the exponent 0 that are not normalized.

/// a * b ± c * d
inline void fixed_combine(double* out, const double* a, const double* b, const double* c, const double* d,
                          bool subtract, int n) {
    ivec columns[max_rows];
    clear_columns(columns, n);
    multiply_add(columns, digits_of(a), digits_of(b), n);
    if (c != nullptr) multiply_add(columns, digits_of(c), digits_of(d), n, subtract);
    carry_columns(out, columns, n);
}

/// Turns an angle's sine and cosine, x[0] and x[1], by another angle's.
inline void rotate(double* sine, double* cosine, const scratch* x, const scratch* by, int n) {
    fixed_combine(sine, x[0].rows, by[1].rows, x[1].rows, by[0].rows, false, n);
    fixed_combine(cosine, x[1].rows, by[1].rows, x[0].rows, by[0].rows, true, n);
}

inline void look_up(scratch* pair, const std::vector<double>& table, ivec index, int n) {
    const double* entries[width];
    for (std::size_t lane = 0; lane < width; ++lane)
        entries[lane] = table.data() + index[lane] * static_cast<std::size_t>(2 * n);
    for (int which = 0; which < 2; ++which) {
        for (int i = 0; i < n; ++i) {
            vec digit = {};
#pragma GCC unroll 8
            for (std::size_t lane = 0; lane < width; ++lane) digit[lane] = entries[lane][which * n + i];
            store(pair[which].rows + (i + 1) * row, digit);
        }
        store(pair[which].rows + (n + 1) * row, vec{});
    }
}

/// total = coefficient + square * total. The square's first digit is zero, and so may some of the total's be.
inline void horner_step(double* total, const double* square,
                        const std::vector<trig_tables::series_term>& terms, std::size_t k) {
    const int n = terms[k].digits;
    ivec columns[max_rows];
    for (int i = 0; i <= n; ++i)
        columns[i] = ivec{} + (column_bias +
                               static_cast<std::uint64_t>(terms[k].columns[static_cast<std::size_t>(i)]));
    if (const int zeros = k == 0 ? n : terms[k - 1].leading_zeros; zeros < n)
        multiply_add(columns + 1 + zeros, {square + 2 * row, row}, {total + (1 + zeros) * row, row},
                     n - 1 - zeros);
    carry_columns(total, columns, n);
}

/// Leaves in `rest` what the angle has beyond a whole number of table steps, and returns that number.
inline ivec reduce(double* rest, const double* x, const trig_tables& tables, int n) {
    scratch fixed;
    const vec exponent = load(x);
    const auto usable = (exponent <= 0) & (exponent >= -n);
    for (int i = 1; i <= n + 1; ++i) store(fixed.rows + i * row, usable ? load(x + i * row) : vec{});
    if (const vec places = usable ? -exponent : vec{}; any(places != 0))
        shift_lanes(fixed.rows + (n + 1) * row, -row, n + 1, places);

    const vec steps =
        fused(mantissa(fixed.rows), splat(tables.entries_per_radian), splat(low_bias)) - low_bias;
    ivec columns[max_rows];
    clear_columns(columns, n);
    digit_multiply_add(columns, splat(0x1p24), fixed.rows + row, n);
    for (int i = 0; i <= n; ++i)
        store(fixed.rows + i * row, splat(tables.spacing[static_cast<std::size_t>(i)]));
    digit_multiply_add(columns, -steps, fixed.rows, n);
    carry_columns(rest, columns, n);
    return to_integer(steps);
}

inline unsigned sin_cos(double* sine, double* cosine, const double* x, const trig_tables& tables, int n) {
    scratch rest, square, sine_ratio;
    scratch small[2], coarse[2], fine[2], tabled[2];
    const ivec steps = reduce(rest.rows, x, tables, n);
    look_up(fine, tables.fine, steps & ((1U << trig_tables::fine_bits) - 1), n);
    look_up(coarse, tables.coarse, (steps >> trig_tables::fine_bits) & ((1U << trig_tables::coarse_bits) - 1),
            n);

    fixed_combine(square.rows, rest.rows, rest.rows, nullptr, nullptr, false, n);
    for (std::size_t k = 0; k < tables.cosine.size(); ++k) {
        horner_step(small[1].rows, square.rows, tables.cosine, k);
        if (k < tables.sine.size()) horner_step(sine_ratio.rows, square.rows, tables.sine, k);
    }
    fixed_combine(small[0].rows, rest.rows, sine_ratio.rows, nullptr, nullptr, false, n);
    rotate(tabled[0].rows, tabled[1].rows, coarse, fine, n);
    rotate(sine, cosine, tabled, small, n);

    // Fixed point has too few digits for a result near zero. The sine of a tiny angle is a floating product.
    const auto tiny = load(x) < 0;
    const auto missed = (load(x) > 0) | (load(cosine + row) == 0) | ((load(sine + row) == 0) & ~tiny);
    store(sine + (n + 1) * row, vec{});
    store(cosine + (n + 1) * row, vec{});
    if (any(tiny)) {
        multiply(rest.rows, x, sine_ratio.rows, n);
        for (int i = 0; i <= n; ++i)
            store(sine + i * row, tiny ? load(rest.rows + i * row) : load(sine + i * row));
    }
    unsigned lanes = 0;
    for (std::size_t lane = 0; any(missed) && lane < width; ++lane)
        lanes |= (missed[lane] != 0 ? 1U : 0U) << lane;
    return lanes;
}
