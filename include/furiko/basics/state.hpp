#pragma once

#include <array>
#include <cstddef>
#include <furiko/detail/numbers/errors.hpp>
#include <furiko/numbers/exact.hpp>
#include <span>
#include <string>
#include <vector>

namespace furiko {
namespace detail {

/// How to make a container like this one, for another number type or size.
template <class State>
struct state_traits;

template <class T, std::size_t N>
struct state_traits<std::array<T, N>> {
    using value_type = T;
    template <class U>
    using rebind = std::array<U, N>;
    static std::array<T, N> make(std::size_t /*size*/) { return {}; }
};

template <class T>
struct state_traits<std::vector<T>> {
    using value_type = T;
    template <class U>
    using rebind = std::vector<U>;
    static std::vector<T> make(std::size_t size) { return std::vector<T>(size); }
};

template <class State>
using value_t = typename state_traits<State>::value_type;

template <class State, class U>
using rebind_t = typename state_traits<State>::template rebind<U>;

} // namespace detail

/// A std::array or std::vector of numbers, or with furiko/interop/eigen.hpp an Eigen vector.
template <class State>
concept state_vector = number<detail::value_t<State>>;

namespace detail {

using expressions = std::vector<expression>;

/// The most components that a state may have.
inline constexpr std::size_t max_state_size = 10'000'000;

// Eigen counts with a signed type, the standard library with an unsigned one.
template <class Container>
std::size_t size_of(const Container& x) {
    return static_cast<std::size_t>(x.size());
}
template <class Container>
decltype(auto) at(Container& x, std::size_t i) {
    return x[static_cast<decltype(x.size())>(i)];
}
template <class State>
auto view(State& x) {
    return std::span(x.data(), size_of(x));
}

[[noreturn]] inline void refuse_length(std::size_t given, std::size_t expected, const char* what) {
    throw std::invalid_argument(std::string(what) + " has " + std::to_string(given) + " components, but " +
                                std::to_string(expected) + " were expected");
}
inline void require_length(std::size_t given, std::size_t expected, const char* what) {
    if (given != expected) refuse_length(given, expected, what);
}

inline void require_component(std::size_t i, std::size_t size, const char* what) {
    if (i >= size)
        refuse(std::string(what) + " must be below " + std::to_string(size) + "; they count from 0");
}

/// The state whose component i is component(i).
template <class State, class Component>
State generate_state(std::size_t size, const Component& component) {
    State result = state_traits<State>::make(size);
    require_length(size, size_of(result), "the state");
    for (std::size_t i = 0; i < size; ++i) at(result, i) = component(i);
    return result;
}

/// The rates of a state that holds positions and then velocities.
template <class State, class Values, class Accelerations>
State rates_of_motion(const Values& x, const Accelerations& a) {
    const std::size_t half = size_of(a);
    return generate_state<State>(2 * half,
                                 [&](std::size_t i) { return i < half ? at(x, half + i) : at(a, i - half); });
}

template <class State, class Values>
State copy_state(const Values& values) {
    return generate_state<State>(size_of(values),
                                 [&](std::size_t i) { return static_cast<value_t<State>>(at(values, i)); });
}

template <class State, class Values>
State cast_state(const Values& values) {
    return generate_state<State>(size_of(values),
                                 [&](std::size_t i) { return scalar_cast<value_t<State>>(at(values, i)); });
}

template <class Values>
std::vector<any_bits> widen_state(const Values& values) {
    return generate_state<std::vector<any_bits>>(size_of(values),
                                                 [&](std::size_t i) { return widen(at(values, i)); });
}

template <class Values>
bool all_in_range(const Values& values) {
    bool good = true;
    for (std::size_t i = 0; i < size_of(values); ++i) good &= in_range(at(values, i));
    return good;
}

/// Any container of T that a model can read, an `exact_state` included.
template <class Values, class T>
concept values_of = requires(const Values& x) {
    { x[0] } -> std::same_as<const T&>;
    x.size();
};

/// x + h * rate
template <class State>
State moved(const State& x, const value_t<State>& h, const State& rate) {
    State result = x;
    for (std::size_t i = 0; i < size_of(x); ++i) at(result, i) += h * at(rate, i);
    return result;
}

} // namespace detail

} // namespace furiko
