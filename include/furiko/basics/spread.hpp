#pragma once

#include <algorithm>
#include <furiko/basics/state.hpp>
#include <furiko/detail/numbers/float_mode.hpp>
#include <vector>

namespace furiko {
namespace detail {

/// The spread among the members for which counts(index) holds. gap(high, low) is log10 of their difference.
template <class State, class Counts, class Gap>
double log10_spread_of(const std::vector<State>& members, const Counts& counts, const Gap& gap) {
    using T = value_t<State>;
    double widest = -HUGE_VAL;
    for (std::size_t i = 0; !members.empty() && i < size_of(members[0]); ++i) {
        const T* lowest = nullptr;
        const T* highest = nullptr;
        for (std::size_t m = 0; m < members.size(); ++m) {
            if (!counts(m)) continue;
            const T& value = at(members[m], i);
            if (lowest == nullptr)
                lowest = highest = &value;
            else if (value < *lowest)
                lowest = &value;
            else if (*highest < value)
                highest = &value;
        }
        if (lowest != nullptr) widest = std::max(widest, gap(*highest, *lowest));
    }
    return widest;
}

} // namespace detail

/// log10 of the largest difference between any two members in any component; minus infinity if all are equal.
template <state_vector State>
double log10_spread(const std::vector<State>& members) {
    const detail::default_float_mode mode;
    using T = detail::value_t<State>;
    return detail::log10_spread_of(
        members, [](std::size_t) { return true; },
        [](const T& high, const T& low) { return detail::log10_size(T(high - low)); });
}

} // namespace furiko
