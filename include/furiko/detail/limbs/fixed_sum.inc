// Coefficients of power series in fixed point, with one series in each lane (see `fixed_sum`).

template <int N>
[[gnu::noinline]] void unrolled_products(ivec* columns, const fixed_product& each, std::ptrdiff_t stride) {
    ivec sums[static_cast<std::size_t>(N) + 1] = {};
    for (int j = 0; j < each.count; ++j) add_triangle<N>(sums, each.a + j * row, each.b - j * row, stride);
    add_unbiased<N>(columns, sums, static_cast<std::uint64_t>(each.count), each.negative);
}

template <int... N>
constexpr std::array<void (*)(ivec*, const fixed_product&, std::ptrdiff_t), sizeof...(N)>
products_table(std::integer_sequence<int, N...> /*sizes*/) {
    return {&unrolled_products<N + 1>...};
}

FURIKO_INLINE void add_products(ivec* columns, const fixed_product& each, std::ptrdiff_t stride, int n) {
    static constexpr auto unrolled =
        products_table(std::make_integer_sequence<int, std::min(unrolled_digits, max_fixed_digits)>());
    if (n <= std::ssize(unrolled)) return unrolled[static_cast<std::size_t>(n) - 1](columns, each, stride);
    for (int j = 0; j < each.count; ++j)
        looped_multiply_add(columns, each.a + j * row, each.b - j * row, stride, n, each.negative);
}

inline void sum_fixed(double* out, const fixed_sum& terms, int n, double* peak) {
    ivec columns[max_fixed_digits + 1];
    alignas(64) double total[(max_fixed_digits + 2) * width];
    clear_columns(columns, n);
    for (const fixed_product& each : terms.products) add_products(columns, each, terms.stride, n);
    for (const fixed_addend& each : terms.addends)
        digit_multiply_add(columns, splat(each.weight * 0x1p24), each.x, n, terms.stride);
    carry_columns(total, columns, n);
    const vec lead = fused(load(total), splat(0x1p48), load(total + row));
    store(peak, larger(load(peak), larger(lead, -lead)));
    if (terms.factor != nullptr) fixed_multiply(total, terms.factor, total, n);
    for (int i = 0; i <= n; ++i) store(out + i * terms.stride, load(total + (i + 1) * row));
}
