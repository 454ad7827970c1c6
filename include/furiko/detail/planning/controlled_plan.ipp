#pragma once

#include <furiko/detail/diagnosis/endings.hpp>
#include <furiko/detail/loop/adaptive_runner.hpp>
#include <furiko/detail/loop/kept_steps.hpp>
#include <furiko/detail/methods/runge_kutta/controlled_step.hpp>
#include <furiko/detail/methods/runge_kutta/driven_formula.hpp>
#include <furiko/detail/methods/runge_kutta/radau_formula.hpp>
#include <furiko/detail/planning/controlled_plan.hpp>
#include <furiko/detail/planning/member_inputs.hpp>
#include <furiko/detail/planning/radau_stages.hpp>
#include <furiko/detail/planning/system_for_run.hpp>

namespace furiko::detail {

/// Takes the events that cannot be recorded off the tapes, and returns their functions.
template <scalar T>
std::vector<plain_height<T>> plain_heights(recorded_system& system, const run_request& asked,
                                           bool has_rates) {
    const std::vector<core::event>& events = asked.options.events;
    std::vector<plain_height<T>> heights(system.events.size());
    for (std::size_t i = 0; i < events.size(); ++i) {
        recorded_event& recorded = system.events[i];
        require(!recorded.reset || recorded.reset->failure.empty(),
                "an event's .reset must be recorded; give any other function as .change");
        if (const auto component = events[i].rate_of; component && !has_rates) {
            heights[i] = [component](std::span<const T> x, const T& t, vector_field<T>& field) {
                return field.rates_at(x, t)[*component];
            };
        } else if (!recorded.when.failure.empty()) {
            require(events[i].when.plain != nullptr,
                    "an event's generic .when cannot be recorded, so wrap it in furiko::untraced: " +
                        recorded.when.failure);
            heights[i] = [when = events[i].when.plain,
                          scalar = asked.scalar](std::span<const T> x, const T& t, vector_field<T>& field) {
                const auto shown = [&](const T& value) {
                    return hardware_float<T> ? core::real(value) : core::real(widen(value), scalar);
                };
                const auto state =
                    generate_state<core::state>(x.size(), [&](std::size_t k) { return shown(x[k]); });
                return scalar_cast<T>(when(state, shown(field.clocks->callers_time(t))).template as<T>());
            };
            recorded.when = zeros_tape(1);
        }
    }
    return heights;
}

template <scalar T>
runner_factory controlled_runners(controlled_method<T> method, adaptive_job run) {
    run.tolerance_bits = method.allowed.bits;
    return [method = std::make_shared<const controlled_method<T>>(std::move(method)),
            run = std::make_shared<const adaptive_job>(std::move(run))] {
        const bits_scope scope(run->working_bits());
        return std::make_unique<adaptive_runner<controlled_step<T>>>(run, method);
    };
}

/// Adds the tape to the parts that call a model which reads the time.
template <scalar T>
method_parts<T> driven_parts(method_parts<T> compiled, const switched_tapes& tapes) {
    auto [field, on_tape] =
        dopri5_parts<T>(std::make_unique<recorded_field<T>>(tapes), tapes.rates.outputs.size());
    auto formula = std::make_unique<driven_formula<T>>(std::move(compiled), std::move(on_tape), *field);
    return {std::move(field), std::move(formula)};
}

template <formula_kind Kind, scalar T>
plan plan_controlled(const run_request& asked, const step_limits& limits, const called_parts<T>& called,
                     const rate_probe& rates_at) {
    constexpr bool is_radau = Kind == formula_kind::radau;
    const timeline& line = asked.line;
    require(asked.options.path != path::engine && line.bits == asked.scalar.bits(),
            "dopri5 and radau compute in the scalar's precision, and not on the engine: leave out .bits and "
            ".path");
    const std::size_t size = asked.size();
    const tolerances allowed(limits, line.bits, is_radau ? exact(0) : exact(1) / 10'000'000'000);
    const std::vector<std::string> varied = asked.varied();

    recorded_system system = record_with_events(asked.model, asked.options.events, asked.scalar,
                                                {size, varied, fidelity::of(asked.scalar)});
    const std::string failure = system.rates.failure;
    const std::size_t stages = is_radau ? stages_for(limits, allowed.bits, line.bits, system.rates, size) : 0;
    require(failure.empty() || !asked.model.has_events,
            "a model with events of its own must be recorded, but " + failure);
    require(failure.empty() || called, failure);
    if (!failure.empty()) {
        system.rates = zeros_tape(size);
        system.rates.inputs = size + 1;
    }
    auto heights = plain_heights<T>(system, asked, failure.empty());
    system.connect_events();
    const model_remarks remarks = system.remarks();
    if (failure.empty()) give_member_inputs(system, asked.members, line.bits);
    auto why_ended = explain_endings(system);

    // The compiler's own code is quickest for the stages of dopri5, but it has no flags and no clocks.
    const bool is_driven = system.rates.reads_inputs(size, 1);
    const bool calls_model =
        called &&
        (!failure.empty() || (!is_radau && !has_switches(system.rates) && (!is_driven || varied.empty())));
    const auto make_parts = [=](const switched_tapes& tapes) -> method_parts<T> {
        if constexpr (is_radau) {
            std::unique_ptr<vector_field<T>> field =
                calls_model ? called(size, varied).field : std::make_unique<recorded_field<T>>(tapes);
            auto formula = std::make_unique<radau_formula<T>>(
                *field, calls_model ? failed_tape(failure) : tapes.rates, size, stages);
            return {std::move(field), std::move(formula)};
        } else {
            if (!calls_model) return dopri5_parts<T>(std::make_unique<recorded_field<T>>(tapes), size);
            return is_driven ? driven_parts(called(size, varied), tapes) : called(size, varied);
        }
    };

    std::vector<recorded_event> events = system.events;
    const auto recorded = std::make_shared<const recorded_system>(std::move(system));
    controlled_method<T> controlled{allowed,
                                    switched_tapes(*recorded, [recorded] { return series_of(*recorded); }),
                                    std::move(heights), make_parts, failure.empty()};
    execution how{path::plain, "", line.bits, "dopri5 computes in the caller's scalar"};
    if (is_radau)
        how.reason = "radau takes " + std::to_string(stages) + " stages; Newton's method uses " +
                     (failure.empty() ? "exact derivatives" : "finite differences");
    if (!failure.empty())
        warn(how, warning_kind::unrecorded, "a step may pass over a brief pulse, because " + failure);
    model_identity identity = recorded_identity(asked.model, size, asked.options.events, asked.scalar);
    if (rates_at) identity.rates_at = rates_at;
    return {controlled_runners<T>(std::move(controlled),
                                  {line, std::move(events), asked.options.keep_solution, line.bits}),
            remarks.added_to(std::move(how), line.bits),
            {},
            {},
            std::move(why_ended),
            std::move(identity),
            keeper_for(asked)};
}

#define FURIKO_CONTROLLED_IN(T)                                                                              \
    template plan plan_controlled<formula_kind::dopri5, T>(const run_request&, const step_limits&,           \
                                                           const called_parts<T>&, const rate_probe&);       \
    template plan plan_controlled<formula_kind::radau, T>(const run_request&, const step_limits&,            \
                                                          const called_parts<T>&, const rate_probe&)

} // namespace furiko::detail
