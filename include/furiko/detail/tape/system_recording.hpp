#pragma once

#include <furiko/basics/forms.hpp>
#include <furiko/detail/tape/model_recording.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <string>
#include <vector>

namespace furiko::detail {

template <class State, class Model>
drawing drawing_of(const Model& model) {
    return [model](const std::vector<double>& x) -> geometry {
        return model.geometry(copy_state<rebind_t<State, double>>(x));
    };
}

/// Records those optional parts of a model that it has.
template <class State, class Model>
void add_forms(recorded_system& system, const Model& model, const std::vector<std::string>& free) {
    using Recorded = rebind_t<State, expression>;
    using Copy = model_cast_t<Model, expression>;
    const auto tape_of = [&](const auto& form) {
        const auto called = [&](const expressions& x, const expression& t,
                                const parameter_set<expression>& parameters) {
            const Copy copy = model_with(parameters, model);
            const auto state = copy_state<Recorded>(x);
            return copy_state<expressions>(form(copy, state, t));
        };
        return record_form(called, parameters_of(model), {system.size(), free, fidelity::verbatim()});
    };
    if constexpr (requires(const Copy& copy, const Recorded& x) { copy.energy(x, expression()); })
        system.energy = tape_of([](auto& m, auto& x, auto& t) { return expressions{m.energy(x, t)}; });
    else if constexpr (has_energy<Copy, Recorded>)
        system.energy = tape_of([](auto& m, auto& x, auto&) { return expressions{m.energy(x)}; });
    if constexpr (has_momenta<Copy, Recorded>) {
        system.momenta = tape_of([](auto& m, auto& x, auto& t) { return m.to_momenta(x, t); });
        system.velocities = tape_of([](auto& m, auto& z, auto& t) { return m.to_velocities(z, t); });
        system.canonical = tape_of([](auto& m, auto& z, auto& t) { return m.canonical_rates(z, t); });
    }
    if constexpr (has_projection<Copy, Recorded>)
        system.projection = tape_of([](auto& m, auto& x, auto&) { return m.project(x); });

    // A picture is drawn in double by the model's own code, so that takes a copy of the model.
    if constexpr (has_geometry<model_cast_t<Model, double>, rebind_t<State, double>>)
        system.make_drawing = [model]([[maybe_unused]] const std::vector<exact>& values) {
            if constexpr (has_parameters<Model>) {
                parameter_set<double> parameters;
                for (std::size_t i = 0; i < values.size(); ++i)
                    parameters.add(model.parameters().name(i), values[i]);
                return drawing_of<State>(model.rebuild(parameters));
            } else {
                return drawing_of<State>(model);
            }
        };
}

/// The model as it was written, with its parameters as inputs if it allows that.
template <class State, class Model>
recorded_system record_as_written(const Model& model, std::size_t size) {
    using Held = std::decay_t<Model>;
    require(size > 0, "a system needs at least one component");
    require(!has_own_events(model), "recording this system again would lose its events: copy it");
    require(size <= max_state_size, "the system has more than the limit of 10 million components");
    const parameter_set<any_bits> parameters = parameters_of(model);
    std::vector<std::string> free;
    for (std::size_t i = 0; i < parameters.size(); ++i) free.push_back(parameters.name(i));

    recorded_system system{record_rates<State, Held>(model, {size, free, fidelity::verbatim()})};
    if (!system.rates.failure.empty() && !free.empty()) {
        system.why_fixed = system.rates.failure;
        free.clear();
        system.rates = record_rates<State, Held>(model, {size, free, fidelity::verbatim()});
    }
    require(system.rates.failure.empty(),
            "an ode_system needs a model that can be recorded, but " + system.rates.failure);
    if constexpr (requires { model.former_rates(); }) system.former_rates = model.former_rates();
    if constexpr (recordable<Held, State>) add_forms<State, Held>(system, model, free);
    return system;
}

} // namespace furiko::detail
