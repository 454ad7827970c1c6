// Coefficients of power series in fixed point, with one series in each lane (see `fixed_sum`).

FURIKO_ALWAYS_INLINE void sum_fixed_in(ivec* columns, ivec* part, double* out, const fixed_sum& terms, int n,
                                       double* peak) {
    std::int64_t products = std::ssize(terms.addends);
    for (const fixed_product& each : terms.products) products += each.negative ? -each.count : each.count;
#pragma GCC unroll unrolled_rows
    for (int i = 0; i <= n; ++i)
        columns[i] = whole_splat(on_grid.column_bias - static_cast<std::uint64_t>(products) * product_bias);
    for (const auto& [a, b, count, negative] : terms.products) {
        if (negative) add_to(columns, ivec{}, true, n);
        for (int j = 0; j < count; ++j) {
            triangle(part, a + j * row, b - j * row, terms.stride, n);
            add_to(columns, part, false, n);
        }
        if (negative) add_to(columns, ivec{}, true, n);
    }
    for (const fixed_addend& each : terms.addends) {
        single_row(part, splat(each.weight * 0x1p24), each.x, terms.stride, n);
        add_to(columns, part, false, n);
    }

    alignas(64) double total[(max_fixed_digits + 2) * width];
    carry_columns(total, columns, on_grid, n);
    const vec lead = whole_first_digit(total);
    store(peak, larger(load(peak), larger(lead, -lead)));
    if (terms.factor != nullptr) fixed_multiply(total, terms.factor, total, n);
#pragma GCC unroll unrolled_rows
    for (int i = 0; i <= n; ++i) store(out + i * terms.stride, load(total + (i + 1) * row));
    vec rough = {};
#pragma GCC unroll unrolled_rows
    for (int i = n; i >= 0; --i) rough = rough * 0x1p-48 + load(total + (i + 1) * row);
    store(terms.rough, rough * 0x1p-24);
}

template <int N>
[[gnu::noinline]] void unrolled_sum_fixed(double* out, const fixed_sum& terms, double* peak) {
    ivec columns[static_cast<std::size_t>(N) + 1];
    ivec part[static_cast<std::size_t>(N) + 1];
    sum_fixed_in(columns, part, out, terms, N, peak);
}

template <int... N>
constexpr std::array<void (*)(double*, const fixed_sum&, double*), sizeof...(N)>
fixed_sum_table(std::integer_sequence<int, N...> /*sizes*/) {
    return {&unrolled_sum_fixed<N + 1>...};
}

inline void sum_fixed(double* out, const fixed_sum& terms, int n, double* peak) {
    static constexpr auto unrolled =
        fixed_sum_table(std::make_integer_sequence<int, std::min(unrolled_digits, max_fixed_digits)>());
    if (unrolled_digits >= max_fixed_digits)
        return unrolled[static_cast<std::size_t>(n) - 1](out, terms, peak);
    ivec columns[max_fixed_digits + 1];
    ivec part[max_fixed_digits + 1];
    sum_fixed_in(columns, part, out, terms, n, peak);
}
