#pragma once

#include <furiko/detail/detours/detour_runner.hpp>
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
#include <furiko/detail/tape/limits.hpp>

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

/// Adds the tape to the parts that call a model which reads the time.
template <scalar T>
method_parts<T> driven_parts(method_parts<T> compiled, const switched_tapes& tapes) {
    auto [field, on_tape] =
        dopri5_parts<T>(std::make_unique<recorded_field<T>>(tapes), tapes.rates.outputs.size());
    auto formula = std::make_unique<driven_formula<T>>(std::move(compiled), std::move(on_tape), *field);
    return {std::move(field), std::move(formula)};
}

/// Makes the runners of one method for a system, and for the detours from that.
template <formula_kind Kind, scalar T>
struct controlled_runners {
    step_limits limits;
    tolerances allowed;
    adaptive_job run;
    std::vector<plain_height<T>> heights;
    /// Why the model is not recorded, if it is not.
    std::string failure;
    /// If set, the stages call the model itself.
    std::function<method_parts<T>()> called{};
    std::size_t stages = 0;

    runner_factory operator()(const recorded_system& system) {
        const std::size_t size = system.size();
        const auto recorded = std::make_shared<const recorded_system>(system);
        switched_tapes tapes(system, [recorded] { return series_of(*recorded); });
        std::function<method_parts<T>(const switched_tapes&)> make_parts;
        if constexpr (Kind == formula_kind::radau) {
            const auto slopes =
                std::make_shared<const sparse_jacobian>(failure.empty() ? tapes.rates : failed_tape(failure));
            stages = stages_for(limits, allowed.bits, run.line.bits, size, slopes->order.get());
            make_parts = [=, called = called, stages = stages](const switched_tapes& own) -> method_parts<T> {
                std::unique_ptr<vector_field<T>> field =
                    called ? called().field : std::make_unique<recorded_field<T>>(own);
                auto formula = std::make_unique<radau_formula<T>>(*field, slopes, size, stages);
                return {std::move(field), std::move(formula)};
            };
        } else {
            make_parts = [=, called = called,
                          is_driven = system.rates.reads_inputs(size, 1)](const switched_tapes& own) {
                if (!called) return dopri5_parts<T>(std::make_unique<recorded_field<T>>(own), size);
                return is_driven ? driven_parts(called(), own) : called();
            };
        }
        heights.resize(system.events.size());
        run.events = system.events;
        run.tolerance_bits = allowed.bits;
        return [method = std::make_shared<const controlled_method<T>>(
                    controlled_method<T>{allowed, std::move(tapes), heights, make_parts, failure.empty()}),
                job = std::make_shared<const adaptive_job>(run)] {
            const bits_scope scope(job->working_bits());
            return std::make_unique<adaptive_runner<controlled_step<T>>>(job, method);
        };
    }
};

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
    system.rates = with_exact_divisors(system.rates);
    auto why_ended = explain_endings(system);

    const controlled_runners<Kind, T> on_tape{
        limits, allowed, {line, {}, asked.options.keep_solution, line.bits}, std::move(heights), failure};
    controlled_runners<Kind, T> ordinary = on_tape;
    // The compiler's own code is quickest for the stages, but it has no flags and no clocks.
    const bool is_driven = system.rates.reads_inputs(size, 1);
    const bool suits = is_radau ? hardware_float<T> && !is_driven : !is_driven || varied.empty();
    if (called && (!failure.empty() || (suits && !has_switches(system.rates))))
        ordinary.called = [=] { return called(size, varied); };
    runner_factory runners = ordinary(system);
    const auto runners_for = [on_tape](const recorded_system& equations) {
        return controlled_runners<Kind, T>(on_tape)(equations);
    };
    if (failure.empty())
        runners =
            with_detours(std::move(runners), {std::move(system), line, allowed.bits, std::same_as<T, double>,
                                              asked.options.keep_solution, runners_for});

    execution how{path::plain, "", line.bits, "dopri5 computes in the caller's scalar"};
    if (is_radau)
        how.reason = "radau takes " + std::to_string(ordinary.stages) + " stages; Newton's method uses " +
                     (failure.empty() ? "exact derivatives" : "finite differences");
    if (!failure.empty())
        warn(how, warning_kind::unrecorded, "a step may pass over a brief pulse, because " + failure);
    model_identity identity = recorded_identity(asked.model, size, asked.options.events, asked.scalar);
    if (rates_at) identity.rates_at = rates_at;
    return {std::move(runners),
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
