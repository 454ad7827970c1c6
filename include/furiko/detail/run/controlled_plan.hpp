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

/// The size of a full Jacobian that takes as long to factor as that of these rates.
inline std::size_t equivalent_size(const tape& rates, std::size_t size) {
    if (!rates.failure.empty()) return size;
    sparsity entries;
    for (std::size_t column = 0; column < size; ++column) {
        const std::vector<bool> reads = rates.dependent_on(column + 1, column);
        for (std::size_t row = 0; row < size; ++row)
            if (reads[rates.outputs[row]]) entries.emplace_back(row, column);
    }
    return elimination(size, entries).equivalent_size();
}

/// A step costs about the cube of its stages, and its length grows like tolerance^(1/stages).
inline std::size_t stages_for(const radau& method, int tolerance_bits, int run_bits, const tape& rates,
                              std::size_t size) {
    constexpr std::size_t most_unknowns = 6000;
    const char* const too_large = "an implicit step has a limit of 6000 unknowns, stages times components";
    require(size <= most_unknowns, too_large);
    // Rounding errors grow by 2.5 bits a stage in the coefficients of a step's polynomial.
    const int most = std::min(run_bits / 3, 256);
    require(method.stages >= 0 && method.stages <= most,
            "radau takes from 1 to " + std::to_string(most) + " stages at this precision");
    const int affordable =
        std::max(static_cast<int>(std::min(400 / equivalent_size(rates, size), most_unknowns / size)),
                 tolerance_bits / 12);
    const int usual = std::min(std::max(std::min(1 + tolerance_bits / 6, affordable), 3), most);
    const auto stages = static_cast<std::size_t>(method.stages == 0 ? usual : method.stages);
    require(stages * size <= most_unknowns, too_large);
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
                return field.rates_at(x, t)[*component];
            };
        } else if (!recorded.when.failure.empty()) {
            require(static_cast<bool>(events[i].when.plain()),
                    "an event's generic .when cannot be recorded, so wrap it in furiko::untraced: " +
                        recorded.when.failure);
            heights[i] = [when = events[i].when.plain()](std::span<const T> x, const T& t,
                                                         vector_field<T>& field) {
                return scalar_cast<T>(
                    when(cast_state<State>(x), scalar_cast<Real>(field.clocks->callers_time(t))));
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

    const std::vector<std::string> varied = varied_names(options);
    const fidelity kept = fidelity::of<value_t<State>>();
    tape rates = record_rates<State, Model>(model, size, varied, kept);
    const std::string failure = rates.failure;
    std::size_t stages = 0;
    if constexpr (is_radau) stages = stages_for(method, allowed.bits, line.bits, rates, size);
    require(failure.empty() || !has_own_events(model),
            "a model with events of its own must be recorded, but " + failure);

    recorded_system system{failure.empty() ? std::move(rates) : zeros_tape(size),
                           record_events(model, options.events, size, kept, varied), component_names(model)};
    if (!failure.empty()) system.rates.inputs = size + 1;
    auto heights = plain_heights<T>(system, options.events, failure.empty());
    system.connect_events();
    const model_remarks remarks = system.remarks();
    if (failure.empty()) give_member_inputs(system, members, line.bits);
    auto why_ended = explain_endings(system);

    // The compiler's own code is quickest for the stages of dopri5, but it has no flags and no clocks.
    [[maybe_unused]] const bool is_driven = system.rates.reads_inputs(size, 1);
    [[maybe_unused]] const bool calls_model =
        !failure.empty() || (!is_radau && !has_switches(system.rates) && (!is_driven || varied.empty()));
    [[maybe_unused]] const Model* const called = &model;
    const auto make_parts = [=](const switched_tapes& tapes) -> method_parts<T> {
        const auto with_field = [&](auto field, [[maybe_unused]] const tape& differentiated) {
            if constexpr (is_radau)
                return radau_parts<T>(std::move(field), differentiated, size, stages);
            else
                return dopri5_parts<T>(std::move(field), size);
        };
        if constexpr (!std::same_as<Model, ode_system>)
            if (calls_model) {
                using called_model = called_field<working_state_t<Model, State>, Model, T>;
                method_parts<T> parts =
                    with_field(std::make_unique<called_model>(*called, size, varied), failed_tape(failure));
                return is_driven ? driven_parts(std::move(parts), tapes) : std::move(parts);
            }
        return with_field(std::make_unique<recorded_field<T>>(tapes), tapes.rates);
    };
    if constexpr (std::same_as<Model, ode_system>) require(failure.empty(), failure);
    std::vector<recorded_event> events = system.events;
    const auto recorded = std::make_shared<const recorded_system>(std::move(system));
    controlled_method<T> controlled{allowed,
                                    switched_tapes(*recorded, [recorded] { return series_of(*recorded); }),
                                    std::move(heights), make_parts, failure.empty()};
    std::string reason = "dopri5 computes in the caller's scalar";
    if (is_radau)
        reason = "radau takes " + std::to_string(stages) + " stages; Newton's method uses " +
                 (failure.empty() ? "exact derivatives" : "finite differences");
    if (!failure.empty()) reason += "; a step may pass over a brief pulse, because " + failure;
    return {controlled_runners<T>(std::move(controlled),
                                  {line, std::move(events), options.keep_solution, line.bits}),
            {path::plain, "", line.bits, reason},
            {},
            remarks,
            {},
            std::move(why_ended)};
}

} // namespace furiko::detail
