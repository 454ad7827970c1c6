#pragma once

#include <furiko/basics/model.hpp>
#include <span>

// What a mechanical model may offer beside its rates. Its state is the positions, then the velocities.
namespace furiko {

/// model.acceleration(q, t) returns q'' from the positions alone, which it gets as a std::span.
template <class Model, class State>
concept has_acceleration = requires(const Model& model, std::span<const detail::value_t<State>> q,
                                    const detail::value_t<State>& t) {
    model.acceleration(q, t);
};

/// The (q, p) form, in which a symplectic method has to work when p is not proportional to q':
/// - model.to_momenta(x, t) turns (q, q') into (q, p), and model.to_velocities(z, t) turns it back;
/// - model.canonical_rates(z, t) returns (q', p'), Hamilton's equations.
template <class Model, class State>
concept has_momenta = requires(const Model& model, const State& x, const detail::value_t<State>& t) {
    model.to_momenta(x, t);
    model.to_velocities(x, t);
    model.canonical_rates(x, t);
};

/// model.project(x) returns a state near x that satisfies the model's constraints.
template <class Model, class State>
concept has_projection = requires(const Model& model, const State& x) {
    model.project(x);
};

namespace detail {

/// A model says so with `static constexpr bool forces_depend_on_velocity = true`.
template <class Model>
concept declares_velocity_dependence = Model::forces_depend_on_velocity;

/// Marks the constructor that `rebuild` calls.
struct from_set {};

template <number T>
void require_positive(const parameter_set<T>& parameters, std::size_t i) {
    if (parameters.exact_value(i) <= 0)
        throw std::invalid_argument("the parameter " + parameters.name(i) + " must be positive");
}

/// For drawing only.
template <class State>
double shown(const State& x, std::size_t i) {
    return scalar_cast<double>(at(x, i));
}

} // namespace detail
} // namespace furiko
