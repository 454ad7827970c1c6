#pragma once

#include <furiko/run/events.hpp>
#include <furiko/system/ode_system.hpp>
#include <string>
#include <vector>

namespace furiko::detail {

/// The caller's `.change`, for a state that may have more bits than the caller sees. It keeps them where
/// nothing was changed.
template <class State>
auto wide_change(const event<State>& each) {
    return [change = each.change, bits = working_bits()](std::vector<any_bits>& x, const any_bits& t) {
        const bits_scope scope(bits);
        auto state = cast_state<State>(x);
        const std::vector<any_bits> shown = widen_state(state);
        change(state, narrow<value_t<State>>(t));
        require_length(size_of(state), x.size(), "the state after an event");
        const std::vector<any_bits> changed = widen_state(state);
        for (std::size_t i = 0; i < x.size(); ++i)
            if (changed[i] != shown[i]) x[i] = changed[i];
    };
}

/// The caller's events, and then the model's own.
template <class State, class Model>
std::vector<recorded_event>
record_events([[maybe_unused]] const Model& model, const std::vector<event<State>>& events, std::size_t size,
              fidelity kept, [[maybe_unused]] const std::vector<std::string>& free = {}) {
    using Recorded = rebind_t<State, expression>;
    const auto tape_of = [&](const std::function<expressions(Recorded&, const expression&)>& function) {
        return record([&](recording& session) {
            auto x = copy_state<Recorded>(session.inputs(size));
            session.builder().keeps = kept;
            return function(x, session.input());
        });
    };
    std::vector<recorded_event> recorded;
    for (const event<State>& each : events) {
        require(static_cast<bool>(each.when) != each.rate_of.has_value(),
                "an event needs its function .when, or else .rate_of");
        require(each.rate_of.value_or(0) < size,
                "an event's .rate_of must be below " + std::to_string(size) + "; components count from 0");
        require(!each.change || !each.reset, "an event takes either .change or .reset");
        recorded.push_back({tape_of([&](auto& x, auto& t) {
                                return expressions{each.when ? each.when(x, t) : *each.rate_of};
                            }),
                            static_cast<int>(each.direction), each.stop, each.record});
        recorded.back().rate_of = each.rate_of;
        if (each.change) recorded.back().change = wide_change(each);
        if (each.reset)
            recorded.back().reset = tape_of([&](auto& x, auto& t) {
                each.reset(x, t);
                require_length(size_of(x), size, "the state after an event");
                return copy_state<expressions>(x);
            });
    }
    if constexpr (std::derived_from<Model, ode_system>)
        for (recorded_event& each : model.events_with(free, kept)) recorded.push_back(std::move(each));
    return recorded;
}

/// For messages. Only an `ode_system` has any.
template <class Model>
std::vector<std::string> component_names([[maybe_unused]] const Model& model) {
    if constexpr (std::derived_from<Model, ode_system>)
        return model.names();
    else
        return {};
}

/// The model and the events as a run in this state's scalar takes them. The system's parameters are those
/// named in `free`, and the others have become constants. `need` begins the message if they cannot be
/// recorded.
template <class State, class Model>
ode_system system_for_run(const Model& model, std::size_t size, const std::vector<event<State>>& events,
                          const std::string& need, const std::vector<std::string>& free = {}) {
    const fidelity kept = fidelity::of<value_t<State>>();
    recorded_system system{record_rates<State, std::decay_t<Model>>(model, size, free, kept),
                           record_events(model, events, size, kept, free)};
    require(system.rates.failure.empty(), need + ", but " + system.rates.failure);
    for (const recorded_event& each : system.events) {
        require(each.when.failure.empty(),
                "taylor must record the model and its events, but " + each.when.failure);
        if (each.reset && !each.reset->failure.empty())
            throw std::invalid_argument("an event's .reset must be recorded, but " + each.reset->failure);
    }
    parameter_set<any_bits> parameters;
    if constexpr (has_parameters<Model>)
        for (const std::string& name : free)
            parameters.add(name, model.parameters().exact_value(model.parameters().index_of(name)));
    return {std::move(system), std::move(parameters), component_names(model)};
}

} // namespace furiko::detail
