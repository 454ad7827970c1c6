// Sums of products in fixed point: columns of integers, and their carrying into digits.

// Arrays of columns have the length that they need. Compilers that guard the stack touch every page of a
// frame in every call, which for the longest numbers would take longer than a product of short ones.

FURIKO_ALWAYS_INLINE ivec whole_splat(std::uint64_t value) { return ivec{} + value; }

FURIKO_ALWAYS_INLINE ivec element(const ivec* columns, int i) { return columns[i]; }
FURIKO_ALWAYS_INLINE ivec element(const std::uint64_t* constants, int i) { return whole_splat(constants[i]); }
FURIKO_ALWAYS_INLINE ivec element(ivec each, int /*i*/) { return each; }

/// columns = others ± columns, where the others are an array of vectors or of single numbers, or one vector.
template <class Others>
FURIKO_ALWAYS_INLINE void add_to(ivec* columns, Others others, bool negative, int n) {
    if (negative) {
#pragma GCC unroll unrolled_rows
        for (int i = 0; i <= n; ++i) columns[i] = element(others, i) - columns[i];
    } else {
#pragma GCC unroll unrolled_rows
        for (int i = 0; i <= n; ++i) columns[i] += element(others, i);
    }
}

FURIKO_ALWAYS_INLINE void copy_columns(ivec* to, const ivec* from, int n) {
#pragma GCC unroll unrolled_rows
    for (int i = 0; i <= n; ++i) to[i] = from[i];
}

/// Turns columns 0..n into digits in rows 0..n + 1. No carry ripples, so a digit may pass 2^47 by a little.
FURIKO_ALWAYS_INLINE void carry_columns(double* rows, const ivec* columns, const carrying& how, int n) {
    // Hidden from the compiler, as a shift by one count for all lanes is slower on Intel's processors.
    const ivec down = in_order(whole_splat(how.down));
    const ivec up = in_order(whole_splat(how.up));
    ivec upper = whole_splat(how.upper_bias);
    const vec centre = splat(how.centre);
    const vec first_centre = splat(how.first_centre);
#pragma GCC unroll unrolled_rows
    for (int i = n; i >= 0; --i) {
        store(rows + (i + 1) * row, from_bits(with_low_bias(columns[i] << up) + upper) - centre);
        upper = columns[i] >> down;
    }
    store(rows, from_bits(with_low_bias(upper)) - first_centre);
}

/// Row 1 with what has carried out of it into row 0.
FURIKO_ALWAYS_INLINE vec whole_first_digit(const double* rows) {
    return fused(load(rows), splat(0x1p48), load(rows + row));
}

/// What a product is added to: `start` in every column, or what `addend` points to.
enum class onto : std::uint8_t { start, columns, constants };

/// Without `how`, the columns go to `out` as they are.
FURIKO_ALWAYS_INLINE void deliver(ivec* columns, void* out, const carrying* how, bool negative, onto what,
                                  const void* addend, ivec start, int n) {
    if (what == onto::start)
        add_to(columns, start, negative, n);
    else if (what == onto::columns)
        add_to(columns, static_cast<const ivec*>(addend), negative, n);
    else
        add_to(columns, static_cast<const std::uint64_t*>(addend), false, n);
    if (how != nullptr)
        carry_columns(static_cast<double*>(out), columns, *how, n);
    else
        copy_columns(static_cast<ivec*>(out), columns, n);
}

/// With a constant size the columns stay in registers.
template <int N>
[[gnu::noinline]] void unrolled_product(void* out, const carrying* how, const term& each, onto what,
                                        const void* addend, ivec start) {
    ivec columns[static_cast<std::size_t>(N) + 1];
    if (each.a_is_one_digit)
        single_row(columns, load(each.a + row), each.b + row, row, N);
    else
        triangle(columns, each.a + row, each.b + row, row, N);
    deliver(columns, out, how, each.negative, what, addend, start, N);
}

[[gnu::noinline]] inline void looped_product(void* out, const carrying* how, const term& each, onto what,
                                             const void* addend, ivec start, int n) {
    __extension__ ivec columns[n + 2];
    if (each.a_is_one_digit)
        single_row(columns, load(each.a + row), each.b + row, row, n);
    else if (unrolled_digits < largest_triangle && n <= largest_triangle)
        triangle(columns, each.a + row, each.b + row, row, n);
    else
        large_triangle(columns, each.a + row, each.b + row, row, n);
    deliver(columns, out, how, each.negative, what, addend, start, n);
}

template <int... N>
constexpr std::array<decltype(&unrolled_product<0>), sizeof...(N)>
product_table(std::integer_sequence<int, N...> /*sizes*/) {
    return {&unrolled_product<N>...};
}

/// A term in columns 0..n, whatever its exponent. Reads digits 0..n, from row 1 of each factor on.
FURIKO_ALWAYS_INLINE void product(void* out, const carrying* how, const term& each, onto what,
                                  const void* addend, ivec start, int n) {
    static constexpr auto unrolled = product_table(std::make_integer_sequence<int, unrolled_digits + 1>());
    if (n <= unrolled_digits)
        unrolled[static_cast<std::size_t>(n)](out, how, each, what, addend, start);
    else
        looped_product(out, how, each, what, addend, start, n);
}

FURIKO_ALWAYS_INLINE std::uint64_t bias_of(const term& each) {
    return each.negative ? -product_bias : product_bias;
}

/// One or more terms, carried once.
FURIKO_ALWAYS_INLINE void sum_digits(double* rows, const carrying& how, std::span<const term> terms, int n) {
    std::uint64_t start = how.column_bias;
    for (const term& each : terms) start -= bias_of(each);
    __extension__ ivec columns[n + 2];
    columns[0] = ivec{}; // or GCC warns that they may be read unset
    onto what = onto::start;
    for (const term& each : terms.first(terms.size() - 1))
        product(columns, nullptr, each, std::exchange(what, onto::columns), columns, whole_splat(start), n);
    product(rows, &how, terms.back(), what, columns, whole_splat(start), n);
}

FURIKO_ALWAYS_INLINE void multiply_digits(double* rows, const carrying& how, const term& only, int n) {
    product(rows, &how, only, onto::start, nullptr, whole_splat(how.column_bias - bias_of(only)), n);
}
