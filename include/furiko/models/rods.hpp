#pragma once

#include <furiko/core/forms.hpp>
#include <furiko/core/parameters.hpp>
#include <string>
#include <vector>

// What the rigid and the spring-jointed chain share.
namespace furiko::detail {

/// Adds name1, name2, ... Without values, three rods get 1, 1 and 1/2, and any other number 1 each.
template <number T>
void add_per_rod(parameter_set<T>& parameters, const std::string& name,
                 const std::vector<exact_for<T>>& values, std::size_t rods) {
    if (!values.empty() && values.size() != rods)
        throw std::invalid_argument(name + " has " + std::to_string(values.size()) + " values, but " +
                                    std::to_string(rods) + " were expected, one for each rod");
    for (std::size_t i = 0; i < rods; ++i) {
        const exact usual = rods == 3 && i == 2 ? exact(1) / 2 : exact(1);
        parameters.add(name + std::to_string(i + 1), values.empty() ? exact_for<T>(usual) : values[i]);
    }
}

/// The number of rods that a list of lengths and one of masses stand for.
template <class List>
std::size_t count_rods(const List& lengths, const List& masses) {
    if (!lengths.empty()) return lengths.size();
    return masses.empty() ? 3 : masses.size();
}

inline void require_rods(std::size_t rods, std::size_t limit) {
    if (rods == 0 || rods > limit)
        throw std::invalid_argument("the chain has " + std::to_string(rods) + " rods, but from 1 to " +
                                    std::to_string(limit) + " were expected");
}

} // namespace furiko::detail
