#pragma once

#include <cmath>
#include <furiko/basics/state.hpp>
#include <optional>
#include <stdexcept>

// The velocities that belong to given momenta, where the Lagrangian is not quadratic.
namespace furiko::detail {

/// The sum of the sizes in the first (0) or the second (1) half of a state.
template <class State>
value_t<State> half_norm(const State& x, std::size_t half) {
    using std::abs;
    const std::size_t n = size_of(x) / 2;
    value_t<State> sum = 0;
    for (std::size_t i = half * n; i < half * n + n; ++i) sum += abs(at(x, i));
    return sum;
}

/// Newton's method from the guess x, for the state z = (q, p). correct(x) returns what the momenta of x lack,
/// then the change of the velocities. That is shortened until it helps, which keeps a speed below light's.
template <class State, class Correct>
std::optional<State> newton_for_velocities(State x, const State& z, const Correct& correct) {
    using T = value_t<State>;
    using std::ldexp;
    const auto finite_correction = [&](const State& where) -> std::optional<State> {
        try {
            if (const State found = correct(where); all_in_range(found)) return found;
        } catch (const std::overflow_error&) { // GMP's way to say NaN
        }
        return std::nullopt;
    };

    std::optional<State> step = finite_correction(x);
    T share = 1;
    for (int round = 0; step && round < 1000; ++round) {
        State tried = x;
        for (std::size_t i = size_of(x) / 2; i < size_of(x); ++i) at(tried, i) += share * at(*step, i);
        const std::optional<State> next = finite_correction(tried);
        if (next && half_norm(*next, 0) < half_norm(*step, 0)) {
            x = tried;
            step = next;
            share = 1;
        } else if (half_norm(*step, 0) <= ldexp(half_norm(z, 1), -bits_of<T>() / 2) ||
                   half_norm(*step, 1) <= ldexp(half_norm(x, 1), 8 - bits_of<T>())) {
            return x; // only rounding errors are left
        } else {
            share /= 2;
        }
    }
    return std::nullopt;
}

/// Tries from rest, and then from v = p. Gives NaN if both fail.
template <class State, class Correct>
State find_velocities(const State& z, const Correct& correct) {
    State x = z;
    for (std::size_t i = size_of(x) / 2; i < size_of(x); ++i) at(x, i) = 0;
    if (const auto found = newton_for_velocities(x, z, correct)) return *found;
    if (const auto found = newton_for_velocities(z, z, correct)) return *found;
    for (auto& each : x) each = narrow<value_t<State>>(wide::nan());
    return x;
}

} // namespace furiko::detail
