// Sine and cosine of a register, in fixed point.

template <std::size_t... Lane>
FURIKO_INLINE vec gathered(const double* const* entries, int i, std::index_sequence<Lane...> /*lanes*/) {
    return vec{entries[Lane][i]...};
}

struct direction {
    double *sine, *cosine;
};

/// The direction of the sum of two angles, with three products. One factor of each is a sum that is not
/// carried, for which the columns have room. Overwrites b.
inline void rotate(direction out, direction a, direction b, int n) {
    ivec sine[max_rows];
    ivec cosine[max_rows];
    for (int i = 1; i <= n + 1; ++i)
        store(out.sine + i * row, load(a.sine + i * row) + load(a.cosine + i * row));
    clear_columns(sine, n);
    multiply_add(sine, digits_of(out.sine), digits_of(b.cosine), n);
    for (int i = 0; i <= n; ++i) {
        cosine[i] = sine[i];
        const vec s = load(b.sine + (i + 1) * row);
        const vec c = load(b.cosine + (i + 1) * row);
        store(b.sine + (i + 1) * row, s - c);
        store(b.cosine + (i + 1) * row, s + c);
    }
    multiply_add(sine, digits_of(a.cosine), digits_of(b.sine), n);
    multiply_add(cosine, digits_of(a.sine), digits_of(b.cosine), n, true);
    carry_columns(out.sine, sine, n);
    carry_columns(out.cosine, cosine, n);
}

inline void look_up(direction out, const std::vector<double>& table, ivec index, int n) {
    const ivec offsets = index * static_cast<std::uint64_t>(2 * n);
    const double* entries[width];
    for (std::size_t lane = 0; lane < width; ++lane) entries[lane] = table.data() + offsets[lane];
    for (int i = 0; i < n; ++i) {
        store(out.sine + (i + 1) * row, gathered(entries, i, std::make_index_sequence<width>()));
        store(out.cosine + (i + 1) * row, gathered(entries, n + i, std::make_index_sequence<width>()));
    }
    store(out.sine + (n + 1) * row, vec{});
    store(out.cosine + (n + 1) * row, vec{});
}

/// total = coefficient + square * total. The square's first digit is zero, and so may some of the total's be.
[[gnu::noinline]] inline void horner_step(double* total, const double* square,
                                          const std::vector<trig_tables::series_term>& terms, std::size_t k) {
    const int n = terms[k].digits;
    ivec columns[max_rows];
    const std::int64_t* coefficient = terms[k].columns.data();
#pragma GCC unroll 4
    for (int i = 0; i <= n; ++i) columns[i] = ivec{} + static_cast<std::uint64_t>(coefficient[i]);
    if (const int zeros = k == 0 ? n : terms[k - 1].leading_zeros; zeros < n)
        multiply_add(columns + 1 + zeros, square + 2 * row, total + (1 + zeros) * row, n - 1 - zeros);
    carry_columns(total, columns, n);
}

/// Leaves in `rest` what the angle has beyond a whole number of table steps, and returns that number.
inline ivec reduce(double* rest, const double* x, const trig_tables& tables, int n, double* fixed) {
    const vec exponent = load(x);
    const auto usable = (exponent <= 0) & (exponent >= -n);
    for (int i = 1; i <= n + 1; ++i) store(fixed + i * row, usable ? load(x + i * row) : vec{});
    if (const vec places = usable ? -exponent : vec{}; any(places != 0))
        shift_lanes(fixed + (n + 1) * row, -row, n + 1, places);

    const vec steps = fused(mantissa(fixed), splat(tables.entries_per_radian), splat(low_bias)) - low_bias;
    ivec columns[max_rows];
    clear_columns(columns, n);
    digit_multiply_add(columns, splat(0x1p24), fixed + row, n);
    for (int i = 0; i <= n; ++i) store(fixed + i * row, splat(tables.spacing[static_cast<std::size_t>(i)]));
    digit_multiply_add(columns, -steps, fixed, n);
    carry_columns(rest, columns, n);
    return to_integer(steps);
}

inline unsigned sin_cos(double* sine, double* cosine, const double* x, const trig_tables& tables, int n,
                        double* room) {
    workspace work(room, n);
    double *rest = work.take(), *square = work.take(), *sine_ratio = work.take();
    const direction small{work.take(), work.take()}, coarse{work.take(), work.take()};
    const direction fine{work.take(), work.take()}, tabled{work.take(), work.take()};

    const ivec steps = reduce(rest, x, tables, n, square);
    fixed_multiply(square, rest, rest, n);
    look_up(fine, tables.fine, steps & ((1U << trig_tables::fine_bits) - 1), n);
    look_up(coarse, tables.coarse, (steps >> trig_tables::fine_bits) & ((1U << trig_tables::coarse_bits) - 1),
            n);
    for (std::size_t k = 0; k < tables.cosine.size(); ++k) {
        horner_step(small.cosine, square, tables.cosine, k);
        if (k < tables.sine.size()) horner_step(sine_ratio, square, tables.sine, k);
    }
    fixed_multiply(small.sine, rest, sine_ratio, n);
    rotate(tabled, coarse, fine, n);
    rotate({sine, cosine}, tabled, small, n);

    // Fixed point has too few digits for a result near zero. The sine of a tiny angle is a floating product.
    const auto tiny = load(x) < 0;
    const auto missed = (load(x) > 0) | (load(cosine + row) == 0) | ((load(sine + row) == 0) & ~tiny);
    store(sine + (n + 1) * row, vec{});
    store(cosine + (n + 1) * row, vec{});
    if (any(tiny)) {
        multiply(rest, x, sine_ratio, n);
        for (int i = 0; i <= n; ++i)
            store(sine + i * row, tiny ? load(rest + i * row) : load(sine + i * row));
    }
    unsigned lanes = 0;
    for (std::size_t lane = 0; any(missed) && lane < width; ++lane)
        if (missed[lane] != 0) lanes |= 1U << lane;
    return lanes;
}
