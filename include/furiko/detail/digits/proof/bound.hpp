#pragma once

#include <furiko/detail/bounds/interval.hpp>
#include <vector>

// The code in this folder is the proof. docs/proofs.md has the argument, and the numbers of its lemmas.
namespace furiko::detail::proof {

/// The size of an error. NaN counts as infinity, so every test of a bound is written to fail on NaN.
using bound = rough_float;
using bounds = std::vector<bound>;

/// Lemma 1: a formula of up to 2^20 sums, products, quotients and roots of sizes errs by less than this
/// factor.
inline bound up(const bound& x) { return x * (1 + 0x1p-30); }
inline bound down(const bound& x) { return x * (1 - 0x1p-30); }

inline bool is_bounded(const bound& x) { return x < infinity; }
inline bound larger(const bound& a, const bound& b) { return a < b || !is_bounded(b) ? b : a; }
inline bound largest(const bounds& all) {
    bound found = 0;
    for (const bound& each : all) found = larger(found, each);
    return found;
}

inline bound power_of_two(std::int64_t exponent) { return bound::scaled(1, exponent); }

/// Every error is at least this. It covers the underflow of `any_bits`, and its square is within their range.
inline bound negligible() { return power_of_two(-max_exponent / 4); }

/// At least |x|, and at most twice that.
inline bound size_of(const any_bits& x) {
    if (isnan(x)) return infinity;
    return wide::sign(x) == 0 ? bound(0) : power_of_two(wide::top(x));
}

/// |x| to 51 bits.
inline bound magnitude(const any_bits& x) {
    if (isnan(x)) return infinity;
    const std::int64_t dropped = std::max<std::int64_t>(bit_length(wide::magnitude(x)) - 52, 0);
    return bound::scaled(static_cast<double>(wide::magnitude(x).bits_from(dropped)),
                         wide::exponent(x) + dropped);
}

/// At least e^x - 1, for x >= 0.
inline bound expm1_bound(const bound& x) { return x < 1 ? x * (1 + x) : exp_bound(x); }

} // namespace furiko::detail::proof
