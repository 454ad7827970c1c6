// Arithmetic modulo primes just below 2^48, with one prime in each lane. Residues are balanced, and a sum of
// a few of them may be multiplied as it is.

struct modulus {
    vec prime, reciprocal;

    /// Within half the prime for |x| up to 2^53, and within 0.77 of it up to 2^99.
    FURIKO_ALWAYS_INLINE vec reduced(vec x) const {
        return fused_minus(fused(x, reciprocal, splat(low_bias)) - low_bias, prime, x);
    }
    /// For a up to 2^52, and a reduced b. The result is within 0.9 of the prime.
    FURIKO_ALWAYS_INLINE vec times(vec a, vec b) const {
        const vec high = fused(a, b, vec{});
        return reduced(high) - fused_minus(a, b, high);
    }
};

FURIKO_ALWAYS_INLINE modulus modulus_at(const prime_group& group, std::ptrdiff_t lane) {
    return {load(group.primes + lane), load(group.primes + group_size + lane)};
}

/// So many products fit a `split_sum` whose rest has no bias.
inline constexpr std::ptrdiff_t modular_terms = 30;

/// Two vectors at a time hide the latency, and on AVX2 fill a line of the cache.
inline constexpr std::ptrdiff_t two_vectors = 2 * row;

/// Adds x[n][j] times row j to the sums of number n, for j from begin to end.
template <std::size_t Count>
FURIKO_ALWAYS_INLINE void add_rows(split_sum (&sums)[Count][2], const double* const (&x)[Count],
                                   const double* rows, std::ptrdiff_t begin, std::ptrdiff_t end) {
    for (std::ptrdiff_t j = begin; j < end; ++j) {
#pragma GCC unroll 3
        for (std::size_t n = 0; n < Count; ++n) {
            const vec factor = splat(x[n][j]);
            sums[n][0].add(factor, load(rows + j * group_size));
            sums[n][1].add(factor, load(rows + j * group_size + row));
        }
    }
}

template <std::size_t Count>
void reduce_together(double* memory, const prime_group& group, const reduction* numbers,
                     std::ptrdiff_t digits) {
    const double* x[Count];
#pragma GCC unroll 3
    for (std::size_t n = 0; n < Count; ++n) {
        x[n] = numbers[n].digits;
        for (std::ptrdiff_t lane = 0; lane < group_size; lane += row)
            store(memory + numbers[n].out + lane, vec{});
    }
    for (std::ptrdiff_t begin = 0; begin < digits; begin += modular_terms)
        for (std::ptrdiff_t lane = 0; lane < group_size; lane += two_vectors) {
            split_sum sums[Count][2];
#pragma GCC unroll 6
            for (std::size_t i = 0; i < 2 * Count; ++i) sums[i / 2][i % 2] = {splat(high_bias), vec{}};
            add_rows(sums, x, group.powers + lane, begin, std::min(begin + modular_terms, digits));
#pragma GCC unroll 6
            for (std::size_t i = 0; i < 2 * Count; ++i) {
                const std::ptrdiff_t at = i % 2 == 0 ? lane : lane + row;
                const modulus m = modulus_at(group, at);
                const auto& [high, low] = sums[i / 2][i % 2];
                double* out = memory + numbers[i / 2].out + at;
                store(out, m.reduced(m.reduced(high - high_bias) + (low + load(out))));
            }
        }
}

inline void reduce_numbers(double* memory, const prime_group& group, std::span<const reduction> numbers,
                           std::ptrdiff_t digits) {
    static constexpr std::array by_count{&reduce_together<1>, &reduce_together<2>, &reduce_together<3>};
    by_count[numbers.size() - 1](memory, group, numbers.data(), digits);
}

/// Cooley and Tukey's butterflies add less than a prime at each level, so none of them reduces.
FURIKO_ALWAYS_INLINE void butterfly(double* upper, double* lower, const modulus& m, vec root) {
    const vec a = load(upper), b = m.times(load(lower), root);
    store(upper, a + b);
    store(lower, a - b);
}

/// A block of twice so many rows fits the first cache.
inline constexpr std::ptrdiff_t cached_half = 32;

/// Splits block number `block`, of 2 half rows, down to single rows. Depth first, it stays in the cache.
inline void split_block(double* rows, const prime_group& group, std::ptrdiff_t block, std::ptrdiff_t half) {
    const std::ptrdiff_t last = half > cached_half ? half : 1;
    for (std::ptrdiff_t h = half, parts = 1; h >= last; h /= 2, parts *= 2)
        for (std::ptrdiff_t lane = 0; lane < group_size; lane += two_vectors) {
            const modulus m[]{modulus_at(group, lane), modulus_at(group, lane + row)};
            for (std::ptrdiff_t part = 0; part < parts; ++part) {
                const double* root = group.roots + (block * parts + part) * group_size + lane;
                const vec roots[]{load(root), load(root + row)};
                double* x = rows + 2 * h * part * group_size + lane;
                for (const double* end = x + h * group_size; x < end; x += group_size) {
                    butterfly(x, x + h * group_size, m[0], roots[0]);
                    butterfly(x + row, x + row + h * group_size, m[1], roots[1]);
                }
            }
        }
    if (last == 1) return;
    split_block(rows, group, 2 * block, half / 2);
    split_block(rows + half * group_size, group, 2 * block + 1, half / 2);
}

inline void transform(double* out, const prime_group& group, const double* rows, std::ptrdiff_t count) {
    for (std::ptrdiff_t block = 0; block < 2; ++block) {
        double* half = out + block * count * group_size;
        for (std::ptrdiff_t i = 0; i < count * group_size; i += row) store(half + i, load(rows + i));
        split_block(half, group, block, count / 2);
        for (std::ptrdiff_t i = 0; i < count * group_size; i += row)
            store(half + i, modulus_at(group, i % group_size).reduced(load(half + i)));
    }
}

/// The inverse of `split_block`, but for a factor 2 half.
inline void join_block(double* rows, const prime_group& group, std::ptrdiff_t half) {
    const std::ptrdiff_t first = half > cached_half ? half : 1;
    if (first > 1) {
        join_block(rows, group, half / 2);
        join_block(rows + half * group_size, group, half / 2);
    }
    for (std::ptrdiff_t h = first; h <= half; h *= 2)
        for (std::ptrdiff_t lane = 0; lane < group_size; lane += two_vectors) {
            const modulus m[]{modulus_at(group, lane), modulus_at(group, lane + row)};
            for (std::ptrdiff_t j = 0; j < h; ++j) {
                const double* root = group.inverse_roots + (h + j) * group_size + lane;
                const vec roots[]{load(root), load(root + row)};
                for (std::ptrdiff_t i = j; i < 2 * half; i += 2 * h) {
                    double* x = rows + i * group_size + lane;
                    butterfly(x, x + h * group_size, m[0], roots[0]);
                    butterfly(x + row, x + row + h * group_size, m[1], roots[1]);
                }
            }
        }
}

inline void add_untransformed(double* first, double* second, const prime_group& group, double* values,
                              std::ptrdiff_t count) {
    join_block(values, group, count);
    const double share = 0.5 / static_cast<double>(count);
    for (std::ptrdiff_t i = 0; i < count * group_size; i += row) {
        const modulus m = modulus_at(group, i % group_size);
        const vec scale = (1 - m.prime) * share; // the inverse of 2 count
        store(first + i, load(first + i) + m.times(load(values + i), scale));
        store(second + i, load(second + i) + m.times(load(values + count * group_size + i), scale));
    }
}

template <std::ptrdiff_t Ahead>
FURIKO_ALWAYS_INLINE void add_pair(split_sum (&sums)[2], const double* a, const double* b) {
    constexpr std::ptrdiff_t cache_line = 8;
#pragma GCC unroll 2
    for (std::ptrdiff_t i = 0; Ahead > 0 && i < two_vectors; i += cache_line) {
        __builtin_prefetch(a + Ahead * group_size + i);
        __builtin_prefetch(b + Ahead * group_size + i);
    }
    sums[0].add(load(a), load(b));
    sums[1].add(load(a + row), load(b + row));
}

/// For two vectors of one row, and no more pairs than fit a sum. Blocks are too many for the processor to see
/// that each is read in order, so their next rows are asked for `Ahead`.
template <std::ptrdiff_t Ahead>
FURIKO_ALWAYS_INLINE void multiply_pairs(double* out, const prime_group& group, std::ptrdiff_t lane,
                                         const double* memory, const residue_product& product,
                                         std::span<const block_pair> pairs) {
    const double *a = memory + product.a, *b = memory + product.b;
    const split_sum zero{splat(high_bias), vec{}};
    split_sum even[]{zero, zero}, odd[]{zero, zero};
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
        add_pair<Ahead>(even, a + pairs[i].a, b + pairs[i].b);
        if (i + 1 < pairs.size()) add_pair<Ahead>(odd, a + pairs[i + 1].a, b + pairs[i + 1].b);
    }
#pragma GCC unroll 2
    for (std::ptrdiff_t v = 0; v < 2; ++v) {
        const modulus m = modulus_at(group, lane + v * row);
        vec sum = m.reduced((even[v].high - 2 * high_bias) + odd[v].high) + (even[v].low + odd[v].low);
        if (product.shift > 0)
            sum = m.times(m.reduced(sum), load(group.powers + product.shift * group_size + lane + v * row));
        store(out + v * row, m.reduced(load(out + v * row) + (product.negative ? -sum : sum)));
    }
}

template <std::ptrdiff_t Ahead>
void multiply_rows(double* out, const prime_group& group, const double* memory,
                   const residue_product& product, std::span<const block_pair> pairs, std::ptrdiff_t count) {
    for (std::ptrdiff_t i = 0; i < count * group_size; i += two_vectors)
        multiply_pairs<Ahead>(out + i, group, i % group_size, memory + i, product, pairs);
}

inline void multiply_blocks(double* out, const prime_group& group, const double* memory,
                            std::span<const residue_product> products, std::span<const block_pair> pairs,
                            std::ptrdiff_t count) {
    for (const residue_product& product : products)
        for (std::span rest = pairs; !rest.empty();) {
            const auto some = rest.first(
                std::min<std::size_t>(count == 1 ? modular_terms : modular_terms / 2, rest.size()));
            (count == 1 ? multiply_rows<0> : multiply_rows<4>)(out, group, memory, product, some, count);
            rest = rest.subspan(some.size());
        }
}

FURIKO_ALWAYS_INLINE ivec load_whole(const std::int64_t* from) {
    ivec value;
    std::memcpy(&value, from, sizeof value);
    return value;
}
FURIKO_ALWAYS_INLINE void store_whole(std::int64_t* to, ivec value) { std::memcpy(to, &value, sizeof value); }

template <std::size_t Count>
void reconstruct_together(const prime_group& group, const double* table, const reconstruction* numbers,
                          std::ptrdiff_t columns) {
    alignas(64) double weighted[Count][group_size];
    const double* x[Count];
#pragma GCC unroll 3
    for (std::size_t n = 0; n < Count; ++n) {
        x[n] = weighted[n];
        for (std::ptrdiff_t lane = 0; lane < group_size; lane += row) {
            const modulus m = modulus_at(group, lane);
            const vec share = m.reduced(m.times(load(numbers[n].residues + lane), load(table + lane)));
            store(weighted[n] + lane, share);
            store(numbers[n].turns + lane, fused(share, m.reciprocal, load(numbers[n].turns + lane)));
        }
    }
    for (std::ptrdiff_t column = 0; column < columns; column += two_vectors) {
        const std::ptrdiff_t lane = column % group_size;
        split_sum sums[Count][2];
#pragma GCC unroll 6
        for (std::size_t i = 0; i < 2 * Count; ++i) sums[i / 2][i % 2] = {splat(high_bias), splat(low_bias)};
        add_rows(sums, x, table + (1 + column - lane) * group_size + lane, 0, group_size);
#pragma GCC unroll 6
        for (std::size_t i = 0; i < 2 * Count; ++i) {
            const std::ptrdiff_t at = i % 2 == 0 ? column : column + row;
            const auto& [low, high] = numbers[i / 2].columns;
            store_whole(low + at, load_whole(low + at) + (bits(sums[i / 2][i % 2].low) - low_bias_bits));
            store_whole(high + at, load_whole(high + at) + (bits(sums[i / 2][i % 2].high) - high_bias_bits));
        }
    }
}

inline void reconstruct(const prime_group& group, const double* table,
                        std::span<const reconstruction> numbers, std::ptrdiff_t columns) {
    static constexpr std::array by_count{&reconstruct_together<1>, &reconstruct_together<2>,
                                         &reconstruct_together<3>};
    by_count[numbers.size() - 1](group, table, numbers.data(), columns);
}
