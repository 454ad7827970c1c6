#pragma once

#include <furiko/detail/numbers/constants.hpp>

namespace furiko::detail {

/// 2^bits times atan(1/n), or atanh(1/n), to within one unit a term.
inline big_int inverse_tangent_series(unsigned n, bool hyperbolic, int bits) {
    big_int power = shifted(1, bits) / n;
    big_int total = power;
    for (unsigned k = 1; !power.is_zero(); ++k) {
        power /= n * n;
        const big_int term = power / (2 * k + 1);
        hyperbolic || k % 2 == 0 ? total += term : total -= term;
    }
    return total;
}

/// Keeps the most precise value that this thread has needed so far.
template <big_int (*Scaled)(int)>
any_bits cached_constant() {
    constexpr int guard_bits = 128;
    thread_local any_bits value;
    thread_local int bits = 0;
    if (bits < working_bits() + guard_bits) {
        bits = working_bits() + 3 * guard_bits;
        value = wide::make(false, Scaled(bits), -bits);
    }
    return wide::rounded(value, working_bits());
}

// Machin's formula.
inline big_int scaled_pi(int bits) {
    return 16 * inverse_tangent_series(5, false, bits) - 4 * inverse_tangent_series(239, false, bits);
}

inline big_int scaled_ln2(int bits) { return 2 * inverse_tangent_series(3, true, bits); }

FURIKO_INLINE any_bits wide_pi() { return cached_constant<scaled_pi>(); }

FURIKO_INLINE any_bits wide_ln2() { return cached_constant<scaled_ln2>(); }

} // namespace furiko::detail
