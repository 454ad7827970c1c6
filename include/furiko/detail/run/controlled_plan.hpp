#pragma once

#include <furiko/detail/run/called_field.hpp>
#include <furiko/detail/run/controlled_runners.hpp>
#include <furiko/detail/run/endings.hpp>
#include <furiko/detail/run/member_inputs.hpp>
#include <furiko/detail/run/plan.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/radau.hpp>

// Plans a run of `dopri5` or `radau`.
namespace furiko::detail {

/// A step costs about the cube of its stages, and its length grows like tolerance^(1/stages).
inline std::size_t stages_for(const radau& method, int tolerance_bits, int run_bits, std::size_t size) {
    // Rounding errors grow by 2.5 bits a stage in the coefficients of a step's polynomial.
    const int most = std::min(run_bits / 3, 256);
    require(method.stages >= 0 && method.stages <= most,
            "radau takes from 1 to " + std::to_string(most) + " stages at this precision");
    const int affordable = std::max(static_cast<int>(400 / size), tolerance_bits / 12);
    const int usual = std::min(std::max(std::min(1 + tolerance_bits / 6, affordable), 3), most);
    const auto stages = static_cast<std::size_t>(method.stages == 0 ? usual : method.stages);
    require(stages * size <= 6000, "an implicit step has a limit of 6000 unknowns, stages times components");
    return stages;
}

/// Takes the events that cannot be recorded off the tapes, and returns their functions.
template <scalar T, class State>
std::vector<plain_height<T>> plain_heights(recorded_system& system, const std::vector<event<State>>& events,
                                           bool has_rates) {
    using Real = value_t<State>;
    std::vector<plain_height<T>> heights(system.events.size());
    for (std::size_t i = 0; i < events.size(); ++i) {
        recorded_event& recorded = system.events[i];
        require(!recorded.reset || recorded.reset->failure.empty(),
                "an event's .reset must be recorded; give any other function as .change");
        if (const auto component = events[i].rate_of; component && !has_rates) {
            heights[i] = [component](std::span<const T> x, const T& t, vector_field<T>& field) {
                std::vector<T> rates(x.size());
                field.rates(x, t, rates);
                return rates[*component];
            };
        } else if (!recorded.when.failure.empty()) {
            require(static_cast<bool>(events[i].when.plain()),
                    "an event's generic .when cannot be recorded, so wrap it in furiko::untraced: " +
                        recorded.when.failure);
            heights[i] = [when = events[i].when.plain()](std::span<const T> x, const T& t, vector_field<T>&) {
                return scalar_cast<T>(when(cast_state<State>(x), scalar_cast<Real>(t)));
            };
            recorded.when = zeros_tape(1);
        }
    }
    return heights;
}

template <bool Ensemble, class Model, controlled_runge_kutta Method, class State>
plan plan_run(const Model& model, const Method& method, std::vector<member>& members, const timeline& line,
              const run_options<State>& options) {
    using T = std::conditional_t<hardware_float<value_t<State>>, value_t<State>, any_bits>;
    constexpr bool is_radau = std::same_as<Method, radau>;
    require(options.path != path::engine && line.bits == bits_of<value_t<State>>(),
            "dopri5 and radau compute in the scalar's precision, and not on the engine: leave out .bits and "
            ".path");
    const std::size_t size = members[0].state.size();
    const tolerances allowed(method, line.bits, is_radau ? exact(0) : exact(1) / 10'000'000'000);
    std::size_t stages = 0;
    if constexpr (is_radau) stages = stages_for(method, allowed.bits, line.bits, size);

    const std::vector<std::string> varied = varied_names(options);
    const fidelity kept = fidelity::of<value_t<State>>();
    tape rates = failed_tape("dopri5 calls the model as it is");
    if constexpr (records_model<value_t<State>, Method, Ensemble> || std::same_as<Model, ode_system>)
        rates = record_rates<State, Model>(model, size, varied, kept);
    const std::string failure = rates.failure;
    require(failure.empty() || !has_own_events(model),
            "a model with events of its own must be recorded, but " + failure);

    recorded_system system{failure.empty() ? std::move(rates) : zeros_tape(size),
                           record_events(model, options.events, size, kept, varied), component_names(model)};
    if (!failure.empty()) system.rates.inputs = size + 1;
    auto heights = plain_heights<T>(system, options.events, failure.empty());
    system.connect_events();
    const exact time_rounding = abs(line.from) * exact(ldexp(any_bits(1), allowed.bits / 2 - line.bits));
    require(!system.reads_time() || line.span() == 0 || time_rounding < line.span(),
            "the run starts so late that rounding its times would cost half of the tolerance's digits: use "
            "taylor, or more bits");
    const model_remarks remarks = system.remarks();
    if (failure.empty()) give_member_inputs(system, members, line.bits);
    auto why_ended = explain_endings(system);

    [[maybe_unused]] const Model* const called = &model;
    const auto make_parts = [=](const switched_tapes& tapes) -> method_parts<T> {
        const auto with_field = [&](auto field, [[maybe_unused]] const tape& differentiated) {
            if constexpr (is_radau)
                return radau_parts<T>(std::move(field), differentiated, size, stages);
            else
                return dopri5_parts<T>(std::move(field), size);
        };
        if constexpr (!std::same_as<Model, ode_system>)
            if (!failure.empty())
                return with_field(std::make_unique<called_field<working_state_t<Model, State>, Model, T>>(
                                      *called, size, varied),
                                  failed_tape(failure));
        return with_field(std::make_unique<recorded_field<T>>(tapes), tapes.rates);
    };
    if constexpr (std::same_as<Model, ode_system>) require(failure.empty(), failure);
    controlled_method<T> controlled{allowed, switched_tapes(system), std::move(heights), make_parts,
                                    !failure.empty() || system.rates.reads_inputs(size, 1)};
    const std::string reason =
        !is_radau ? "dopri5 computes in the caller's scalar"
                  : "radau takes " + std::to_string(stages) + " stages; Newton's method uses " +
                        (failure.empty() ? "exact derivatives" : "finite differences, because " + failure);
    return {controlled_runners<T>(std::move(controlled),
                                  {line, std::move(system.events), options.keep_solution, line.bits}),
            {path::plain, "", line.bits, reason},
            {},
            remarks,
            {},
            std::move(why_ended)};
}

} // namespace furiko::detail
