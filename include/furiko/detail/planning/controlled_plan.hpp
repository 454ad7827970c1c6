#pragma once

#include <furiko/detail/methods/runge_kutta/dormand_prince.hpp>
#include <furiko/detail/planning/called_field.hpp>
#include <furiko/detail/planning/plan.hpp>
#include <furiko/detail/tape/model_recording.hpp>

// Plans a run of `dopri5` or `radau`.
namespace furiko::detail {

enum class formula_kind { dopri5, radau };

/// Calls the model itself, for a state of this size and with these parameters from the members. For dopri5 it
/// has the formula too, so that the compiler can inline the model.
template <scalar T>
using called_parts = std::function<method_parts<T>(std::size_t, const std::vector<std::string>&)>;

/// Controls the steps in T. Without `called` the model must be recorded.
template <formula_kind Kind, scalar T>
plan plan_controlled(const run_request& asked, const step_limits& limits, const called_parts<T>& called,
                     const rate_probe& rates_at);

template <scalar T, class Field>
method_parts<T> dopri5_parts(std::unique_ptr<Field> field, std::size_t size) {
    auto formula = std::make_unique<dormand_prince<Field, T>>(*field, size);
    return {std::move(field), std::move(formula)};
}

/// It refers to the model.
template <formula_kind Kind, class State, class Model>
planner controlled_planner([[maybe_unused]] const Model& model, const step_limits& limits) {
    using T = std::conditional_t<hardware_float<value_t<State>>, value_t<State>, any_bits>;
    return [&, limits](const run_request& asked) {
        if constexpr (std::same_as<Model, ode_system>) {
            return plan_controlled<Kind, T>(asked, limits, {}, {});
        } else {
            const auto called = [&model](std::size_t size,
                                         const std::vector<std::string>& varied) -> method_parts<T> {
                auto field = std::make_unique<called_field<working_state_t<Model, State>, Model, T>>(
                    model, size, varied);
                if constexpr (Kind == formula_kind::dopri5)
                    return dopri5_parts<T>(std::move(field), size);
                else
                    return {std::move(field), nullptr};
            };
            return plan_controlled<Kind, T>(asked, limits, called, probe_of<State>(model));
        }
    };
}

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/planning/controlled_plan.ipp>
#endif
