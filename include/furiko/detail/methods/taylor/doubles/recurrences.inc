// The Taylor coefficients. Loading the factors of a Cauchy product takes longer than multiplying them, so an
// even order also sums most of the next one, from the same loads.

/// Order k of a * b, for an even k. `ahead` gets the terms of order k + 1 that have no factor beyond k - 1.
FURIKO_ALWAYS_INLINE pack even_product(const pack* a, const pack* b, std::ptrdiff_t k, pack& ahead) {
    const pack* mirrored = b + k;
    pack before = mirrored[-1];
    // Two sums for each order, so that they need not wait for one another.
    pack now = a[1] * before, now_too = 0, next = 0, next_too = 0;
#pragma GCC unroll 16
    for (std::ptrdiff_t j = 2; j < double_lanes_work::highest_order; j += 2) {
        if (j == k) break;
        const pack left = a[j], left_too = a[j + 1], right = mirrored[-j], right_too = mirrored[-j - 1];
        now = multiply_add(left, right, now);
        next = multiply_add(left, before, next);
        now_too = multiply_add(left_too, right_too, now_too);
        next_too = multiply_add(left_too, right, next_too);
        before = right_too;
    }
    ahead = next + next_too;
    return multiply_add(a[k], b[0], multiply_add(a[0], b[k], now + now_too));
}

FURIKO_ALWAYS_INLINE pack odd_product(const pack* a, const pack* b, std::ptrdiff_t k, const pack& ahead) {
    const pack inner = k == 1 ? pack(0) : multiply_add(a[1], b[k - 1], multiply_add(a[k - 1], b[1], ahead));
    return multiply_add(a[k], b[0], multiply_add(a[0], b[k], inner));
}

/// Order k of all series but the state.
template <bool IsEven>
FURIKO_ALWAYS_INLINE void apply_rules(const lane_layout& layout, double* memory, std::ptrdiff_t k,
                                      pack inverse) {
    using kind = lane_layout::instruction::kind;
    double* const present = memory + k * static_cast<std::ptrdiff_t>(lane_count);
    *row_at(memory + layout.order_k) = static_cast<double>(k);
    *row_at(memory + layout.over_k) = inverse;
    *row_at(memory + layout.minus_over_k) = -inverse;
    for (const lane_layout::place series : layout.read_early) *row_at(present + series) = 0;
    for (const lane_layout::instruction& next : layout.instructions) {
        const pack weight = *row_at(memory + next.weight);
        pack x;
        if (next.what == kind::term) {
            x = *row_at(present + next.a);
        } else if (next.what == kind::product) [[likely]] {
            const pack *a = row_at(memory + next.a), *b = row_at(memory + next.b);
            pack& ahead = *row_at(memory + next.ahead);
            x = IsEven ? even_product(a, b, k, ahead) : odd_product(a, b, k, ahead);
        } else {
            // The other branch may be NaN, so a weight of zero would not do.
            *row_at(present + next.out) =
                where(is_zero(weight), *row_at(present + next.b), *row_at(present + next.a));
            continue;
        }
        const pack sum = *row_at(memory + next.sum_weight) * *row_at(present + next.sum);
        *row_at(present + next.out) = multiply_add(weight, x, sum);
    }
}

/// The state gets terms up to the order, and the other series one fewer.
[[gnu::noinline]] inline void expand(double_lanes_work& work) {
    const lane_layout& layout = work.layout;
    double* const memory = work.memory.data();
    for (const auto& [to, from] : work.values) *row_at(memory + to) = *reinterpret_cast<const pack*>(from);
    for (const auto& [to, from] : layout.negated) *row_at(memory + to) = -*row_at(memory + from);

    const pack h = row_at(work.step.data())[double_lanes_work::length];
    for (std::ptrdiff_t k = 1;; ++k) {
        const pack inverse = work.inverses[static_cast<std::size_t>(k) - 1], factor = h * inverse;
        for (const auto& [x, rate] : layout.integrals)
            row_at(memory + x)[k] = factor * row_at(memory + rate)[k - 1];
        if (k == work.order) return;
        if (k % 2 == 0)
            apply_rules<true>(layout, memory, k, inverse);
        else
            apply_rules<false>(layout, memory, k, inverse);
    }
}
