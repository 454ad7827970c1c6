#pragma once

#include <concepts>
#include <furiko/basics/model.hpp>
#include <string>

namespace furiko {

/// A method has a step `dt`, a `name()` that includes its settings, and says whether it `is_explicit`, in
/// which case the engine can record it. It steps in one of two ways:
/// - `step(model, x, t, h)` returns the next state;
/// - `stepper(model, x)` prepares coefficients and workspace, and returns a copyable object whose call
///   `(model, x&, t, h)` advances x and returns false if it did not converge. A step depends on no earlier
///   one.
template <class Method>
concept fixed_step_method = requires(const Method& method) {
    exact(method.dt);
    { method.name() } -> std::convertible_to<std::string>;
    { Method::is_explicit } -> std::convertible_to<bool>;
};

namespace detail {

/// What may be given as the size of a step.
template <class Step>
concept step_size =
    std::integral<Step> || scalar<Step> || std::derived_from<Step, exact> || foreign_float<Step>;

template <fixed_step_method Method, class Model, class State>
auto make_stepper(const Method& method, const Model& model, const State& example) {
    if constexpr (requires { method.stepper(model, example); })
        return method.stepper(model, example);
    else
        return [method](const Model& held, State& x, const value_t<State>& t, const value_t<State>& h) {
            x = method.step(held, x, t, h);
            return true;
        };
}

/// The method's step for a run in T.
template <scalar T, fixed_step_method Method>
exact step_of(const Method& method) {
    using Step = std::remove_cvref_t<decltype(method.dt)>;
    check_not_rounded<Step, T>();
    if constexpr (scalar<Step>) require(in_range(method.dt), "the step dt must be finite");
    return exact(method.dt);
}

inline const exact& checked_step(const exact& dt, const core::precision& scalar) {
    require(dt > 0, "the step dt must be positive, also for a run backward");
    require(in_range(scalar.rounded(dt)) && scalar.rounded(dt) != 0,
            "the step dt is outside the range of the scalar type");
    return dt;
}

} // namespace detail
} // namespace furiko
