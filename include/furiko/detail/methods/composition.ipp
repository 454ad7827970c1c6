#pragma once

#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/detail/methods/composition.hpp>
#include <map>
#include <utility>

namespace furiko::detail {

/// The whole palindrome, from its weights up to the middle one.
inline std::vector<any_bits> mirrored(const std::vector<any_bits>& weights) {
    std::vector<any_bits> all = weights;
    all.insert(all.end(), weights.rbegin() + 1, weights.rend());
    return all;
}

/// The first two vanish for order 4, the first four for order 6, and all for order 8.
inline std::vector<any_bits> order_conditions(const std::vector<any_bits>& weights) {
    std::vector<any_bits> sums(8);
    for (const any_bits& w : mirrored(weights)) {
        const any_bits w2 = w * w, w3 = w2 * w, w5 = w3 * w2;
        const any_bits middle = sums[0] + w / 2, middle3 = sums[1] + w3 / 2, squared = middle * middle;
        const std::array terms{
            w, w3, w5, w3 * squared, w5 * w2, w5 * squared, w3 * middle * middle3, w3 * squared * squared};
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
    }
    sums[0] -= 1;
    sums.resize(weights.size());
    return sums;
}

/// One step of Newton's method, which doubles the correct bits up to the working precision.
inline void refine_weights(std::vector<any_bits>& weights) {
    const auto nudge = power_of_two<any_bits>(-working_bits() / 2);
    std::vector<any_bits> change = order_conditions(weights);
    lu_matrix<any_bits> slopes(weights.size());
    for (std::size_t j = 0; j < weights.size(); ++j) {
        std::vector<any_bits> nudged = weights;
        nudged[j] += nudge;
        const std::vector<any_bits> there = order_conditions(nudged);
        for (std::size_t i = 0; i < weights.size(); ++i) slopes(i, j) = (there[i] - change[i]) / nudge;
    }
    if (!slopes.factor()) throw std::logic_error("the order conditions are singular");
    slopes.solve(change);
    for (std::size_t j = 0; j < weights.size(); ++j) weights[j] -= change[j];
}

/// The guesses only choose among the solutions: those of Yoshida (orders 4 and 6) and of Suzuki and Umeno.
inline std::vector<any_bits> guessed_weights(int order) {
    if (order == 4) return {1.351207192, -1.702414384};
    if (order == 6) return {0.7845136105, 0.2355732134, -1.177679984, 1.315186321};
    return {0.7416703644, -0.4091008258, 0.1907547103, -0.5738624711,
            0.2990641813, 0.3346249182,  0.3152930924, -0.7968879394};
}

FURIKO_INLINE const std::vector<any_bits>& composition_weights(int order, int bits) {
    thread_local std::map<std::pair<int, int>, std::vector<any_bits>> known;
    std::vector<any_bits>& all = known[{order, bits}];
    if (order == 2) return all = {any_bits(1)};
    if (!all.empty()) return all;

    constexpr int guard_bits = 32;
    std::vector<int> precisions{bits + guard_bits};
    while (precisions.back() > 3 * guard_bits) precisions.push_back(precisions.back() / 2 + guard_bits);
    precisions.insert(precisions.end(), 3, 3 * guard_bits);
    std::vector<any_bits> weights = guessed_weights(order);
    for (; !precisions.empty(); precisions.pop_back()) {
        const bits_scope scope(precisions.back());
        refine_weights(weights);
    }
    return all = mirrored(weights);
}

} // namespace furiko::detail
