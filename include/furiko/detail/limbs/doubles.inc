// Ensembles in plain double. Each instruction stores its result, so no two are fused into one rounding.

/// The sum of (-square)^k / (2k + first)! from k = 1 on, divided by square. Enough terms for |angle| <= pi/4.
template <std::size_t First>
FURIKO_ALWAYS_INLINE vec taylor_tail(vec square) {
    constexpr std::size_t terms = 8;
    vec total = splat(signed_inverse_factorials[2 * terms + First]);
#pragma GCC unroll 8
    for (std::size_t k = terms - 1; k >= 1; --k)
        total = fused(total, square, splat(signed_inverse_factorials[2 * k + First]));
    return total;
}

FURIKO_ALWAYS_INLINE void double_sin_cos(double* sine, double* cosine, vec angle) {
    const vec shifted = fused(angle, splat(0x1.45f306dc9c883p-1), splat(low_bias));
    const vec quarters = shifted - low_bias;
    vec rest = angle;
#pragma GCC unroll 3
    for (const double part_of_half_pi : {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110})
        rest = fused(quarters, splat(-part_of_half_pi), rest);
    const vec square = fused(rest, rest, vec{});
    const vec s = fused(fused(rest, square, vec{}), taylor_tail<1>(square), rest);
    const vec c = fused(square, taylor_tail<0>(square), splat(1));
    const ivec quadrant = bits(shifted);
    const auto swapped = (quadrant & 1U) != 0;
    store(sine, flipped(swapped ? c : s, (quadrant & 2U) << 62U));
    store(cosine, flipped(swapped ? s : c, ((quadrant + 1U) & 2U) << 62U));

    if (!any(larger(angle, -angle) > largest_quick_angle)) return;
    for (std::size_t lane = 0; lane < width; ++lane)
        if (std::abs(angle[lane]) > largest_quick_angle) large_sin_cos(sine[lane], cosine[lane], angle[lane]);
}

/// Each register holds `Block` members.
template <std::size_t Block>
void run_doubles(std::span<const double_instruction> program) {
    using kind = double_instruction::kind;
    for (const double_instruction& next : program) {
        double* const out = next.out;
        const double* const a = next.a;
        const double* const b = next.b;
#define FURIKO_EACH(statement)                                                                               \
    _Pragma("GCC unroll 8") for (std::size_t i = 0; i < Block; i += width) statement;                        \
    break
        switch (next.what) {
        case kind::copy: FURIKO_EACH(store(out + i, load(a + i)));
        case kind::add: FURIKO_EACH(store(out + i, load(a + i) + load(b + i)));
        case kind::subtract: FURIKO_EACH(store(out + i, load(a + i) - load(b + i)));
        case kind::multiply: FURIKO_EACH(store(out + i, load(a + i) * load(b + i)));
        case kind::divide: FURIKO_EACH(store(out + i, load(a + i) / load(b + i)));
        case kind::negate: FURIKO_EACH(store(out + i, -load(a + i)));
        case kind::less: FURIKO_EACH(store(out + i, load(a + i) < load(b + i) ? splat(1) : vec{}));
        case kind::less_or_nan: FURIKO_EACH(store(out + i, load(a + i) >= load(b + i) ? vec{} : splat(1)));
        case kind::select: FURIKO_EACH(store(out + i, load(a + i) != 0 ? load(b + i) : load(next.c + i)));
        case kind::sin_cos:
            for (std::size_t i = 0; i < Block; i += width)
                double_sin_cos(out + i, next.cosine + i, load(a + i));
            break;
        case kind::sqrt:
            for (std::size_t i = 0; i < Block; ++i) out[i] = std::sqrt(a[i]);
            break;
        case kind::entry:
            for (std::size_t i = 0; i < Block; ++i)
                out[i] = std::isnan(a[i])
                             ? a[i]
                             : next.c[static_cast<std::size_t>(std::clamp(a[i] + 0.5, 0.0, next.last))];
            break;
        case kind::call:
            for (std::size_t i = 0; i < Block; ++i) out[i] = next.function(a[i], b[i]);
            break;
        }
#undef FURIKO_EACH
    }
}
