#pragma once

#include <algorithm>
#include <furiko/numbers/scalar.hpp>
#include <vector>

namespace furiko::detail {

template <scalar T>
T horner(const std::vector<T>& terms, const T& x) {
    T total = 0;
    for (std::size_t k = terms.size(); k-- > 0;) total = total * x + terms[k];
    return total;
}

/// From so many bits on, a product costs far more than choosing its precision does.
inline constexpr int costly_product_bits = 1024;

/// The late terms of a series are small, so their products need few bits. A step with fewer than the working
/// bits changes the sum by less than 2^-(bits + 8) of its largest term.
inline any_bits horner(const std::vector<any_bits>& terms, const any_bits& x) {
    const int bits = working_bits();
    if (bits < costly_product_bits || x == 0 || isnan(x)) return horner<any_bits>(terms, x);
    std::int64_t largest = -2 * max_exponent; // some term is at least half of 2^largest
    for (std::int64_t k = 0; k < std::ssize(terms); ++k)
        if (const any_bits& term = terms[static_cast<std::size_t>(k)]; term != 0)
            largest = std::max(largest, wide::top(term) + k * (wide::top(x) - 1));
    any_bits total = 0;
    for (std::int64_t k = std::ssize(terms); k-- > 0;) {
        const any_bits& term = terms[static_cast<std::size_t>(k)];
        const std::int64_t of_product = total == 0 ? wide::top(term) : wide::top(total) + wide::top(x);
        const std::int64_t size = std::max(of_product, term == 0 ? of_product : wide::top(term));
        const auto needed = static_cast<int>(
            std::clamp<std::int64_t>(size + k * wide::top(x) - largest + bits + 12, 64, bits));
        const bits_scope fewer(needed);
        total = total * (needed < bits ? wide::rounded(x, needed) : x) + term;
    }
    return total;
}

} // namespace furiko::detail
