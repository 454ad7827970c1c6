// The one multiplication of the engine. Included once for each instruction set, which provides `width`,
// `vec`, `ivec`, `fused`, `any` and `unrolled_digits`. Every step is exact or exactly specified, so all give
// the same bits. A plain `*` only ever multiplies by a power of two, which a compiler may fuse without harm.

FURIKO_INLINE vec load(const double* from) {
    vec value;
    std::memcpy(&value, from, sizeof value);
    return value;
}
FURIKO_INLINE void store(double* to, vec value) { std::memcpy(to, &value, sizeof value); }
FURIKO_INLINE vec splat(double value) { return value - vec{}; }
FURIKO_INLINE ivec bits(vec value) { return reinterpret_cast<ivec>(value); }
FURIKO_INLINE vec from_bits(ivec value) { return reinterpret_cast<vec>(value); }
FURIKO_INLINE ivec sign_mask(bool negative) { return ivec{} + (static_cast<std::uint64_t>(negative) << 63U); }
FURIKO_INLINE vec flipped(vec value, ivec sign) { return from_bits(bits(value) ^ sign); }

inline constexpr auto row = static_cast<std::ptrdiff_t>(width);

// Adding one of these rounds to a multiple of 2^48, or of 1, and leaves that multiple in the low bits.
inline constexpr double high_bias = 0x1.8p100;
inline constexpr double low_bias = 0x1.8p52;
inline constexpr auto high_bias_bits = std::bit_cast<std::uint64_t>(high_bias);
inline constexpr auto low_bias_bits = std::bit_cast<std::uint64_t>(low_bias);

FURIKO_INLINE vec nearest_whole(vec value) { return (value + low_bias) - low_bias; }
FURIKO_INLINE ivec to_integer(vec value) { return bits(value + low_bias) - low_bias_bits; }

/// a * b / 2^48, rounded, plus high_bias_bits.
FURIKO_INLINE ivec high_part(vec a, vec b) { return bits(fused(a, b, splat(high_bias))); }

/// Adds the two halves of a * b to two columns, with their biases.
FURIKO_INLINE void add_halves(ivec& high, ivec& low, vec a, vec b) {
    const vec rounded = fused(a, b, splat(high_bias));
    high += bits(rounded);
    low += bits(fused(a, b, (high_bias + low_bias) - rounded));
}

/// The heart of `multiply_add`, with everything in registers and the biases left in the columns. A running
/// sum keeps a diagonal's high halves, which saves one operation of five; it is exact for up to 15 terms.
/// Four diagonals at a time hide the latency.
template <int N>
FURIKO_INLINE void add_triangle(ivec* columns, const double* a, const double* b, std::ptrdiff_t stride) {
    constexpr int group = 4;
    ivec pending = {};
#pragma GCC unroll 16
    for (int i = 0; i <= N; ++i) pending += high_part(load(a + i * stride), load(b + (N - i) * stride));
#pragma GCC unroll 4
    for (int last = N - 1; last >= 0; last -= group) {
        vec high[group];
        vec low[group];
#pragma GCC unroll 16
        for (int i = 0; i <= last; ++i) {
#pragma GCC unroll 4
            for (int g = 0; g < group; ++g) {
                if (i + g > last) break;
                const vec left = load(a + i * stride);
                const vec right = load(b + (last - g - i) * stride);
                const vec grown = fused(left, right, i == 0 ? splat(high_bias) : high[g]);
                if (i == 0)
                    low[g] = fused(left, right, (high_bias + low_bias) - grown);
                else
                    low[g] += fused(left, right, high[g] - grown);
                high[g] = grown;
                keep_in_order(low[g]);
            }
        }
#pragma GCC unroll 4
        for (int g = 0; g < group; ++g) {
            if (g > last) break;
            columns[last - g + 1] += pending + bits(low[g]);
            pending = bits(high[g]);
        }
    }
    columns[0] += pending;
}

/// Adds the result of `count` triangles to the columns, without the biases.
template <int N>
FURIKO_INLINE void add_unbiased(ivec* columns, const ivec* sums, std::uint64_t count, bool negative) {
    const ivec inner = ivec{} + count * (high_bias_bits + low_bias_bits);
    const ivec first = inner - count * low_bias_bits;
    const ivec last = (N == 0 ? first : inner) + count * N * high_bias_bits;
    if (negative) {
#pragma GCC unroll 16
        for (int i = 0; i <= N; ++i) columns[i] -= sums[i] - (i == N ? last : i == 0 ? first : inner);
    } else {
#pragma GCC unroll 16
        for (int i = 0; i <= N; ++i) columns[i] += sums[i] - (i == N ? last : i == 0 ? first : inner);
    }
}

template <int N>
[[gnu::noinline]] void unrolled_multiply_add(ivec* columns, const double* a, const double* b, bool negative) {
    ivec sums[static_cast<std::size_t>(N) + 1] = {};
    add_triangle<N>(sums, a, b, row);
    add_unbiased<N>(columns, sums, 1, negative);
}

/// `multiply_add` for any length, two diagonals at a time.
[[gnu::noinline]] inline void looped_multiply_add(ivec* columns, const double* a, const double* b,
                                                  std::ptrdiff_t stride, int n, bool negative) {
    const ivec sign = sign_mask(negative);
    ivec rounded = ivec{} - high_bias_bits * static_cast<std::uint64_t>(n + 1);
    for (int i = 0; i <= n; ++i)
        rounded += high_part(flipped(load(a + i * stride), sign), load(b + (n - i) * stride));
    columns[n] += rounded;
    for (int d = n - 1; d >= 0; d -= 2) {
        ivec high[2] = {};
        ivec low[2] = {};
        vec right = load(b + d * stride);
        for (int i = 0; i < d; ++i) {
            const vec left = flipped(load(a + i * stride), sign);
            add_halves(high[0], low[0], left, right);
            right = load(b + (d - 1 - i) * stride);
            add_halves(high[1], low[1], left, right);
        }
        add_halves(high[0], low[0], flipped(load(a + d * stride), sign), right);
        for (int g = 0; g < 2 && g <= d; ++g) {
            const auto terms = static_cast<std::uint64_t>(d + 1 - g);
            columns[d - g] += high[g] - terms * high_bias_bits;
            columns[d - g + 1] += low[g] - terms * low_bias_bits;
        }
    }
}

using unrolled_function = void (*)(ivec*, const double*, const double*, bool);

template <int... N>
constexpr std::array<unrolled_function, sizeof...(N)>
unrolled_table(std::integer_sequence<int, N...> /*sizes*/) {
    return {&unrolled_multiply_add<N>...};
}

/// Adds ±a * b to columns 0..n, where a[i] * b[j] counts in units of column i + j + 1. Terms with i + j < n
/// are exact, those with i + j = n are rounded, and the rest are left out. Reads rows 0..n.
FURIKO_INLINE void multiply_add(ivec* columns, const double* a, const double* b, int n,
                                bool negative = false) {
    static constexpr auto unrolled = unrolled_table(std::make_integer_sequence<int, unrolled_digits + 1>());
    if (n <= unrolled_digits)
        unrolled[static_cast<std::size_t>(n)](columns, a, b, negative);
    else
        looped_multiply_add(columns, a, b, row, n, negative);
}

/// The same, where a is a single digit.
[[gnu::noinline]] inline void digit_multiply_add(ivec* columns, vec a, const double* b, int n,
                                                 std::ptrdiff_t stride = row) {
    ivec pending = {};
#pragma GCC unroll 4
    for (std::ptrdiff_t i = 0; i < n; ++i) {
        ivec high = pending - high_bias_bits;
        pending = ivec{} - low_bias_bits;
        add_halves(high, pending, a, load(b + i * stride));
        columns[i] += high;
    }
    columns[n] += pending + (high_part(a, load(b + n * stride)) - high_bias_bits);
}
