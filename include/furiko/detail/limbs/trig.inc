// Sine and cosine of a register, in fixed point.

struct direction {
    double *sine, *cosine;
};

using trig = trig_tables;

/// Gives a product of two directions the same unit, in row 1.
inline constexpr carrying to_direction{-trig::direction_unit};
/// Gives it a register's unit, in row 0.
inline constexpr carrying to_register{-half_digit_bits - digit_bits - 2 * trig::direction_unit};

/// The direction of the sum of two angles, with three products. One factor of each is a sum that is not
/// carried, for which the columns have room. Overwrites b.
inline void rotate(direction out, const carrying& how, direction a, direction b, int n, double* spare) {
    __extension__ ivec shared[n + 2];
#pragma GCC unroll 4
    for (int i = 1; i <= n; ++i) store(spare + i * row, load(a.sine + i * row) + load(a.cosine + i * row));
    const ivec start = whole_splat(how.column_bias - 2 * product_bias);
    product(shared, nullptr, {spare, b.cosine}, onto::start, nullptr, start, n - 1);
#pragma GCC unroll 4
    for (int i = 1; i <= n; ++i) {
        const vec s = load(b.sine + i * row);
        const vec c = load(b.cosine + i * row);
        store(b.sine + i * row, s - c);
        store(b.cosine + i * row, -s - c);
    }
    product(out.sine, &how, {a.cosine, b.sine}, onto::columns, shared, ivec{}, n - 1);
    product(out.cosine, &how, {a.sine, b.cosine}, onto::columns, shared, ivec{}, n - 1);
}

/// Copies each lane's entry, which starts at its offset in the table. It may copy a digit too many.
FURIKO_ALWAYS_INLINE void look_up(double* out, const double* table, ivec offsets, ivec sign, int n) {
    const double* entries[width];
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < width; ++lane) entries[lane] = table + offsets[lane];
    for (int i = 0; i < n; i += 2) {
        vec first, second;
        gather_pairs(first, second, entries, i);
        store(out + (i + 1) * row, flipped(first, sign));
        store(out + (i + 2) * row, flipped(second, sign));
    }
}

/// The sine of a whole number of coarse steps.
FURIKO_ALWAYS_INLINE void look_up_sine(double* out, const trig_tables& tables, ivec steps, int n) {
    constexpr std::uint64_t right_angle = 1U << trig::quadrant_bits;
    const ivec within = steps & (right_angle - 1);
    const ivec index = (steps & right_angle) == 0 ? within : right_angle - within;
    const ivec sign = (steps >> (trig::quadrant_bits + 1)) << 63U;
    look_up(out, tables.quadrant.data(), index * static_cast<std::uint64_t>(n), sign, n);
}

/// total = the step's coefficient + square * total
FURIKO_ALWAYS_INLINE void horner_step(double* total, const term& square_times_total,
                                      const trig::series_term& step) {
    product(total + row, &step.how, square_times_total, onto::constants, step.columns.data(), ivec{},
            step.digits);
    store(total + (step.digits + 3) * row, vec{}); // the next step may read it
}

/// Two chains at once hide the latency. The cosine's is never the shorter.
inline void sum_series(double* sine_ratio, double* cosine, const double* square, const trig_tables& tables) {
    for (int i = 1; i <= tables.sine[0].digits + 1; ++i) store(sine_ratio + i * row, vec{});
    for (int i = 1; i <= tables.cosine[0].digits + 1; ++i) store(cosine + i * row, vec{});
    const term for_sine{square, sine_ratio};
    const term for_cosine{square, cosine};
    auto next = tables.sine.begin();
    for (const trig::series_term& step : tables.cosine) {
        horner_step(cosine, for_cosine, step);
        if (next != tables.sine.end()) horner_step(sine_ratio, for_sine, *next++);
    }
}

/// Returns the nearest whole number of fine steps, and leaves the rest of the angle in rows 2... of `rest`.
inline ivec reduce(double* rest, const double* x, const trig_tables& tables, int n, double* spare) {
    const vec exponent = load(x);
    if (any(exponent != 0)) {
        const auto usable = (exponent <= 0) & (exponent >= -n);
        for (int i = 1; i <= n + 1; ++i) store(rest + i * row, usable ? load(x + i * row) : vec{});
        shift_lanes(rest + (n + 1) * row, -row, n + 1, usable ? -exponent : vec{});
        x = rest;
    }
    const vec steps = fused(mantissa(x), splat(tables.entries_per_radian), splat(low_bias)) - low_bias;
    for (int i = 0; i <= n; ++i)
        store(spare + (i + 1) * row, splat(tables.spacing[static_cast<std::size_t>(i)]));
    alignas(64) double factors[3 * width];
    store(factors + row, splat(0x1p24));
    store(factors + 2 * row, steps);
    const term terms[]{{factors, x, false, true}, {factors + row, spare, true, true}};
    sum_digits(rest, split_at<trig::rest_unit + 2 * digit_bits>, terms, n);
    return to_integer(steps);
}

inline unsigned sin_cos(double* sine, double* cosine, const double* x, const trig_tables& tables, int n,
                        double* room) {
    workspace work(room, n);
    double *reduced = work.take(), *square = work.take(), *sine_ratio = work.take(), *spare = work.take();
    const direction last_turn{work.take(), work.take()}, coarse{work.take(), work.take()};
    const direction fine{work.take(), work.take()};

    const ivec steps = reduce(reduced, x, tables, n, spare);
    const double* rest = reduced + row;
    multiply_digits(square, split_at<trig::square_unit - 2 * trig::rest_unit>, {rest, rest}, n - 2);
    const ivec fine_offsets = (steps & ((1U << trig::fine_bits) - 1)) * static_cast<std::uint64_t>(2 * n);
    look_up(fine.sine, tables.fine.data(), fine_offsets, ivec{}, n);
    look_up(fine.cosine, tables.fine.data() + n, fine_offsets, ivec{}, n);
    look_up_sine(coarse.sine, tables, steps >> trig::fine_bits, n);
    look_up_sine(coarse.cosine, tables, (steps >> trig::fine_bits) + (1U << trig::quadrant_bits), n);
    sum_series(sine_ratio, last_turn.cosine, square, tables);
    multiply_digits(last_turn.sine + row, split_at<-digit_bits - trig::rest_unit>, {rest, sine_ratio}, n - 1);
    const direction tabled{reduced, square};
    rotate(tabled, to_direction, coarse, fine, n, spare);
    for (double* part : {tabled.sine, tabled.cosine}) // 1 has carried out of the first digit
        store(part + row, whole_first_digit(part));
    rotate({sine + row, cosine + row}, to_register, tabled, last_turn, n, spare);
    store(sine, vec{});
    store(cosine, vec{});

    // Fixed point has too few digits for a result near zero. The sine of a tiny angle is a floating product.
    const auto tiny = load(x) < 0;
    const auto missed = (load(x) > 0) | (load(cosine + row) == 0) | ((load(sine + row) == 0) & ~tiny);
    store(sine + (n + 1) * row, vec{});
    store(cosine + (n + 1) * row, vec{});
    if (any(tiny)) {
        multiply_by_digit(spare + row, to_register, splat(0x1p47), sine_ratio, n - 1);
        store(spare, vec{});
        const term scaled{x, spare};
        sum(spare, {&scaled, 1}, n);
        for (int i = 0; i <= n; ++i)
            store(sine + i * row, tiny ? load(spare + i * row) : load(sine + i * row));
    }
    unsigned lanes = 0;
    for (std::size_t lane = 0; any(missed) && lane < width; ++lane)
        if (missed[lane] != 0) lanes |= 1U << lane;
    return lanes;
}
