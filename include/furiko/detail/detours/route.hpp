#pragma once

#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/tape/limits.hpp>

namespace furiko::detail {

/// The equations that hold where a member has got to, with the tape that their series are compiled from. That
/// takes the state, the member's inputs and the time, and gives their rates and the events' functions.
class route {
public:
    recorded_system system;
    tape model;

    explicit route(recorded_system given) : system(std::move(given)), model(series_input(system)) {}

    /// That of the state and the inputs.
    std::size_t moving() const { return model.inputs - 1; }

    static std::vector<any_bits> point_of(const member& m) {
        std::vector<any_bits> point = m.state;
        point.insert(point.end(), m.inputs.begin(), m.inputs.end());
        point.push_back(m.time);
        return point;
    }

    /// The rate at which each value changes, if the inputs of the model move by its rates.
    expressions speeds(const expressions& values, const expressions& inputs, expressions rates) const {
        rates.resize(moving());
        rates.emplace_back(1);
        return tangent(values, inputs, rates);
    }

    /// `changed` takes the inputs of the model. It gives other rates and events' functions, and after those
    /// the functions that end the detour when they become positive. The run has this direction.
    route detour(int direction, const std::function<expressions(const expressions&)>& changed) const {
        const std::size_t n = system.size();
        const tape all = record([&](recording& session) {
            expressions inputs = session.inputs(system.rates.inputs);
            std::rotate(inputs.begin() + static_cast<std::ptrdiff_t>(n),
                        inputs.begin() + static_cast<std::ptrdiff_t>(n + 1), inputs.end());
            return changed(inputs);
        });
        require(all.failure.empty(), all.failure);
        recorded_system made{all.computing(std::span(all.outputs).first(n)), system.events, system.names};
        made.events.resize(all.outputs.size() - moving(), {.when = {},
                                                           .direction = direction,
                                                           .stop = false,
                                                           .record = false,
                                                           .fires_on_jump = true,
                                                           .ends_detour = true});
        for (std::size_t i = 0; i < made.events.size(); ++i)
            made.events[i].when = all.computing({&all.outputs[moving() + i], 1});
        made.connect_events();
        return route(std::move(made));
    }
};

/// Adds to a component. What is left of one that this cancels is only rounding.
inline void shift(any_bits& x, const any_bits& by) {
    x += by;
    if (abs(x) < ldexp(abs(by), -working_bits() / 2)) x = 0;
}

} // namespace furiko::detail
