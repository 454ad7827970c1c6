#pragma once

#include <array>
#include <furiko/basics/forms.hpp>
#include <furiko/basics/parameters.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

// What the rigid and the spring-jointed chain share.
namespace furiko::detail {

/// An array of PerRod * N elements, or a vector if the number of rods N is left open.
template <class Element, std::size_t N, std::size_t PerRod = 1>
using rod_list = std::conditional_t<N == std::dynamic_extent, std::vector<Element>,
                                    std::array<Element, N == std::dynamic_extent ? 0 : PerRod * N>>;

template <class List>
List zeros(std::size_t size) {
    return state_traits<List>::make(size);
}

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

/// l1, l2, ..., m1, m2, ..., g
template <number T, class Settings>
parameter_set<T> rod_parameters(const Settings& given, std::size_t rods) {
    parameter_set<T> parameters;
    add_per_rod(parameters, "l", given.l, rods);
    add_per_rod(parameters, "m", given.m, rods);
    parameters.add("g", given.g);
    return parameters;
}

/// A setting that is written as one number or as a list.
template <number T>
struct one_or_many {
    template <std::convertible_to<exact_for<T>> Value>
    one_or_many(const Value& value) : values(1, exact_for<T>(value)) {}
    one_or_many(std::initializer_list<exact_for<T>> list) : one_or_many(std::vector(list)) {}
    one_or_many(std::vector<exact_for<T>> list) : values(std::move(list)) {
        require(!values.empty(), "the list has no values");
    }
    std::vector<exact_for<T>> values;
};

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
