// Arithmetic on single numbers of many digits, with the lanes along the digits. Each column or digit follows
// from its neighbours by the same exact steps at any width.

/// Two vectors of columns.
struct column_sums {
    ivec low[2], high[2];

    FURIKO_ALWAYS_INLINE void add(const split_sum (&sums)[2], bool negative) {
#pragma GCC unroll 2
        for (std::size_t v = 0; v < 2; ++v) {
            low[v] += negative ? low_bias_bits - bits(sums[v].low) : bits(sums[v].low) - low_bias_bits;
            high[v] += negative ? high_bias_bits - bits(sums[v].high) : bits(sums[v].high) - high_bias_bits;
        }
    }
};

FURIKO_ALWAYS_INLINE void add_multiple(split_sum (&sums)[2], double factor, const double* digits) {
    sums[0].add(splat(factor), load(digits));
    sums[1].add(splat(factor), load(digits + row));
}

/// Adds the products that fall into these columns, of which the first is worth 2^(48 weight).
FURIKO_ALWAYS_INLINE void add_product(column_sums& columns, const packed_product& product,
                                      std::int64_t weight) {
    constexpr std::ptrdiff_t rests_that_fit = 16;
    const auto& [a, b, negative] = product;
    const std::int64_t diagonal = weight - a.unit - b.unit;
    const std::int64_t end = std::min<std::int64_t>(a.count, diagonal + two_vectors);
    const split_sum zero{splat(high_bias), splat(low_bias)};
    for (std::int64_t j = std::max<std::int64_t>(0, diagonal - b.count + 1); j < end;) {
        split_sum even[]{zero, zero}, odd[]{zero, zero};
        for (const std::int64_t last = std::min(j + 2 * rests_that_fit, end); j < last; j += 2) {
            add_multiple(even, a.digits[j], b.digits + (diagonal - j));
            if (j + 1 < last) add_multiple(odd, a.digits[j + 1], b.digits + (diagonal - j - 1));
        }
        columns.add(even, negative);
        if (a.count > 1) columns.add(odd, negative);
    }
}

inline void sum_products(split_columns out, std::ptrdiff_t columns, std::int64_t unit,
                         std::span<const packed_product> products) {
    for (std::ptrdiff_t column = 0; column < columns; column += two_vectors) {
        column_sums sums{};
        const auto& [low, high] = sums;
        for (const packed_product& product : products) add_product(sums, product, unit + column);
        store_whole(out.low + column, low[0]);
        store_whole(out.low + column + row, low[1]);
        store_whole(out.high + column, high[0]);
        store_whole(out.high + column + row, high[1]);
    }
}

FURIKO_ALWAYS_INLINE ivec column_at(const split_columns& from, std::ptrdiff_t i) {
    return load_whole(from.low + i) + load_whole(from.high + i - 1);
}

inline void join_columns(std::int64_t* out, split_columns from, std::ptrdiff_t columns) {
    for (std::ptrdiff_t i = 0; i < columns; i += row)
        store_whole(out + i, load_whole(out + i) + column_at(from, i));
}

inline void carry_packed(double* digits, split_columns from, std::ptrdiff_t columns) {
    // The bias keeps a column positive, and centres its digit.
    constexpr std::uint64_t bias = (std::uint64_t{1} << 63U) + radix / 2;
    for (std::ptrdiff_t i = 0; i < columns; i += row) {
        const ivec passed = (column_at(from, i - 1) + bias) >> digit_bits;
        store(digits + i,
              from_bits(with_low_bias(column_at(from, i) + bias) + passed) - (low_bias + 0x1p47 + 0x1p15));
    }
}

/// The remainder after a digit is that of a window of digits, plus a multiple of the one above the window. So
/// all remainders are found a vector at a time, and each digit of the quotient follows from two of them.
inline void divide_packed(double* digits, std::ptrdiff_t count, const small_divisor& by, double* room) {
    constexpr std::ptrdiff_t window = small_divisor::window;
    const modulus m{splat(by.value), splat(1.0 / by.value)};
    const std::ptrdiff_t end = whole_rows(count);
    double *small = room + group_size, *remainders = small + end + group_size;
    for (std::ptrdiff_t i = 0; i < end + window; i += row) store(small + i, m.reduced(load(digits + i)));
    for (std::ptrdiff_t i = end; i < end + window; i += row) store(remainders + i, vec{});
    for (std::ptrdiff_t i = end - row; i >= 0; i -= row) {
        vec total = load(small + i);
#pragma GCC unroll 8
        for (std::size_t j = 1; j < small_divisor::window; ++j)
            total = fused(load(small + i + j), splat(by.powers[j]), total);
        store(remainders + i,
              m.reduced(fused(load(remainders + i + window), splat(by.powers.back()), total)));
    }
    double* quotient = small;
    quotient[-1] = 0;
    for (std::ptrdiff_t i = 0; i < end; i += row) {
        const vec multiple =
            fused(load(remainders + i + 1), splat(0x1p48), load(digits + i) - load(remainders + i));
        store(quotient + i, fused(multiple, m.reciprocal, splat(low_bias)) - low_bias);
    }
    for (std::ptrdiff_t i = 0; i < end; i += row) {
        const vec own = load(quotient + i);
        store(digits + i,
              own - nearest_whole(own * 0x1p-48) * 0x1p48 + nearest_whole(load(quotient + i - 1) * 0x1p-48));
    }
}
