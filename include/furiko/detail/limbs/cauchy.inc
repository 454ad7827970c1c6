// Cauchy products of power series. Lanes run along the index of the sum, and are added up once at the end.
// All additions are exact, so the number of lanes changes nothing.

inline void make_room(ivec* columns, int last) {
    using signed_ivec = decltype(vec{} < vec{});
    for (int i = 1; i <= last; ++i) {
        columns[i - 1] += reinterpret_cast<ivec>(reinterpret_cast<signed_ivec>(columns[i]) >> digit_bits);
        columns[i] &= static_cast<std::uint64_t>(radix - 1);
    }
}

/// Longer numbers are multiplied in residues.
inline constexpr std::size_t most_columns = digits_for(residue_bits) + 6;

inline constexpr int lanes = static_cast<int>(width);

/// Terms begin..end of one product, a block of lanes at a time.
struct block_run {
    const cauchy_product& product;
    int order, begin, end;
    std::ptrdiff_t stride;
    /// The rows of zeros that every block has, in a and b together.
    int skipped;
};

FURIKO_ALWAYS_INLINE const double* a_rows(const block_run& run, int j, int lead) {
    return run.product.a.rows + lead * run.stride + j;
}
FURIKO_ALWAYS_INLINE const double* b_rows(const block_run& run, int j, int a_lead) {
    return run.product.b.rows + (run.skipped - a_lead) * run.stride - (run.order - j);
}

/// One size for all blocks wastes a few digits, but keeps the columns in registers and the loop free of
/// branches.
template <int N>
[[gnu::noinline]] void unrolled_blocks(ivec* columns, const block_run& run) {
    ivec sums[static_cast<std::size_t>(N) + 1] = {};
    std::uint64_t count = 0;
    for (int j = run.begin; j <= run.end; j += lanes, ++count) {
        const int lead = std::min<int>(run.product.a.lead[j], run.skipped);
        ivec block[static_cast<std::size_t>(N) + 1];
        triangle(block, a_rows(run, j, lead), b_rows(run, j, lead), run.stride, N);
        add_to(sums, block, false, N);
    }
    add_to(sums, whole_splat(-count * product_bias), false, N);
    add_to(sums, columns, run.product.negative, N);
    copy_columns(columns, sums, N);
}

template <int... N>
constexpr std::array<void (*)(ivec*, const block_run&), sizeof...(N)>
block_table(std::integer_sequence<int, N...> /*sizes*/) {
    return {&unrolled_blocks<N>...};
}

inline void add_blocks(ivec* columns, const block_run& run, int n) {
    static constexpr auto unrolled = block_table(std::make_integer_sequence<int, unrolled_digits + 1>());
    if (n <= unrolled_digits) return unrolled[static_cast<std::size_t>(n)](columns, run);
    for (int j = run.begin; j <= run.end; j += lanes) {
        const int lead = std::min<int>(run.product.a.lead[j], run.skipped);
        ivec block[most_columns];
        large_triangle(block, a_rows(run, j, lead), b_rows(run, j, lead), run.stride, n);
        add_to(block, whole_splat(-product_bias), false, n);
        add_to(block, columns, run.product.negative, n);
        copy_columns(columns, block, n);
    }
}

inline int convolve(std::span<std::int64_t> out, std::int64_t unit, std::span<const cauchy_product> products,
                    int order, std::ptrdiff_t stride) {
    constexpr int terms_that_fit = 1024;
    const int last = static_cast<int>(out.size()) - 1;
    const int longest_run = lanes * ((terms_that_fit >> std::bit_width(static_cast<unsigned>(last))) + 1);
    ivec columns[most_columns];
    int first = last + 1; // most leading columns are never touched
    int terms = 0;
    for (const cauchy_product& product : products) {
        const auto& [a, b, negative] = product;
        const int end = std::min(order, a.degree);
        for (int begin = std::max(0, order - b.degree) & -lanes; begin <= end; begin += longest_run) {
            block_run run{product, order, begin, std::min(end, begin + longest_run - 1), stride, no_row};
            for (int j = begin; j <= run.end; j += lanes)
                run.skipped = std::min(run.skipped, a.lead[j] + b.lead[order - j - (lanes - 1)]);
            const std::int64_t rows = a.top + b.top + 1 - unit - run.skipped;
            if (rows < 0) continue; // even the leading digits meet below the last column
            const auto n = static_cast<int>(rows);
            while (first > last - n) columns[--first] = ivec{};
            add_blocks(columns + last - n, run, n);
            if ((terms += (n + 1) * ((run.end - begin) / lanes + 1)) > terms_that_fit) {
                while (first > 0) columns[--first] = ivec{};
                make_room(columns, last);
                terms = 0;
            }
        }
    }
    for (int i = first; i <= last; ++i)
        out[static_cast<std::size_t>(i)] = static_cast<std::int64_t>(lane_sum(columns[i]));
    return first;
}
