// Cauchy products of power series. Lanes run along the index of the sum, and are added up once at the end.
// All additions are exact, so the number of lanes changes nothing.

inline void make_room(ivec* columns, int last) {
    using signed_ivec = decltype(vec{} < vec{});
    for (int i = 1; i <= last; ++i) {
        columns[i - 1] += reinterpret_cast<ivec>(reinterpret_cast<signed_ivec>(columns[i]) >> digit_bits);
        columns[i] &= static_cast<std::uint64_t>(radix - 1);
    }
}

inline int convolve(std::span<std::int64_t> out, std::int64_t unit, std::span<const cauchy_product> products,
                    int order, std::ptrdiff_t stride) {
    constexpr int lanes = static_cast<int>(width);
    constexpr int terms_that_fit = 2048;
    const int last = static_cast<int>(out.size()) - 1;
    ivec columns[max_rows + 4];
    int first = last + 1; // most leading columns are never touched
    int terms = 0;
    for (const auto& [a, b, negative] : products) {
        // Past this, even the leading rows of a and b meet below the last column.
        const std::int64_t reach = a.top + b.top + 1 - unit;
        const int end = std::min(order, a.degree);
        for (int j = std::max(0, order - b.degree) & -lanes; j <= end; j += lanes) {
            const int a_lead = a.lead[j];
            const int b_lead = b.lead[order - j - (lanes - 1)];
            if (reach < a_lead + b_lead) continue;
            const auto n = static_cast<int>(reach - a_lead - b_lead);
            while (first > last - n) columns[--first] = ivec{};
            multiply_add(columns + last - n, {a.rows + a_lead * stride + j, stride},
                         {b.rows + b_lead * stride - (order - j), stride}, n, negative);
            if ((terms += n + 1) > terms_that_fit) {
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
