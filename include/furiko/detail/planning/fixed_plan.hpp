#pragma once

#include <furiko/detail/loop/fixed_runner.hpp>
#include <furiko/detail/loop/plain_batch.hpp>
#include <furiko/detail/planning/plan.hpp>

namespace furiko::detail {

/// Fixed steps in a hardware float gain nothing from a recording, but for ensembles in double. They never
/// call the model with expressions, so that any generic lambda compiles, and quickly.
template <class T, class Method, bool Ensemble>
inline constexpr bool records_model = true;
template <class T, fixed_step_method Method, bool Ensemble>
inline constexpr bool records_model<T, Method, Ensemble> = Method::is_explicit &&
                                                           (!hardware_float<T> ||
                                                            (Ensemble && std::same_as<T, double>));

/// The ways in which a method with a fixed step can run a model.
struct fixed_paths {
    std::function<runner_factory(const run_request&, const time_grid&)> plain;
    rate_probe rates_at;
    /// Missing without the engine. If the step cannot be recorded, the plan has only the reason.
    std::function<plan(const run_request&, const time_grid&)> in_lanes{};
};

plan plan_fixed(const run_request& asked, const fixed_paths& paths);

/// They refer to the model and the method.
template <class State, class Model, class Method>
fixed_paths plain_paths(const Model& model, const Method& method) {
    const auto plain = [&](const run_request& asked, const time_grid& steps) -> runner_factory {
        using batch = plain_batch<working_state_t<Model, State>, Model, Method>;
        return [&model, &method, steps, start = asked.members[0].state, varied = asked.varied()] {
            return std::make_unique<fixed_runner<batch>>(steps, model, method, start, varied);
        };
    };
    return {plain, probe_of<State>(model)};
}

/// Adds the engine to those. lane_paths.hpp defines it, so a program that has only single runs need not parse
/// the kernels.
template <class State>
struct engine_paths;

template <class State>
concept has_engine = requires {
    sizeof(engine_paths<State>);
};

template <class State, bool Ensemble, bool HasEngine, class Model, fixed_step_method Method>
core::method fixed_in_core(const Model& model, const Method& method) {
    const auto planning = [&](const run_request& asked) {
        fixed_paths paths = plain_paths<State>(model, method);
        if constexpr (HasEngine && records_model<value_t<State>, Method, Ensemble>)
            engine_paths<State>::add(paths, model, method);
        return plan_fixed(asked, paths);
    };
    return {method.name(), planning, step_of<value_t<State>>(method), Method::is_explicit};
}

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/planning/fixed_plan.ipp>
#endif
