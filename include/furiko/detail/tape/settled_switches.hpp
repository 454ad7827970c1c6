#pragma once

#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/detail/tape/recorded_system.hpp>

// A component that never changes may rest right on a switch, as y = 0.3 does in floor(10 y). No number of
// bits tells its side, but exact arithmetic does.
namespace furiko::detail {

/// For each component its start, if that is exact and stays as it is.
inline std::vector<std::optional<exact>> resting_values(const recorded_system& system,
                                                        const std::vector<exact_ball>& start) {
    std::vector<std::optional<exact>> found(system.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        const exact* rate = system.rates.constant_at(system.rates.outputs[i]);
        if (rate != nullptr && *rate == 0 && start[i].radius == 0) found[i] = start[i].centre;
    }
    for (const recorded_event& each : system.events)
        for (const std::size_t i : each.changed) found[i].reset();
    return found;
}

/// A tape as it was written, with the answers of the switches that read only such components.
inline tape with_settled_switches(const tape& function, const std::vector<std::optional<exact>>& resting) {
    if (!function.failure.empty() || !function.has(is_switch)) return function;
    const std::vector<bool> varies = function.dependent_on(function.inputs);
    std::map<node_id, exact> answers;
    {
        const keeping_rounded keeping;
        recording session;
        expressions inputs = session.inputs(function.inputs);
        for (std::size_t i = 0; i < resting.size(); ++i)
            if (resting[i]) inputs[i] = *resting[i];
        const expressions nodes = replay_nodes(function, inputs);
        for (node_id id = 0; id < function.size(); ++id)
            if (const exact* value = nodes[id].constant_value();
                value != nullptr && varies[id] && is_switch(function.nodes[id].op))
                answers[id] = *value;
    }
    if (answers.empty()) return function;
    return record([&](recording& session) {
        session.builder().keeps = fidelity::verbatim();
        return replay(function, session.inputs(function.inputs),
                      [&](node_id id, const std::array<expression, 3>& /*args*/) {
                          return answers.contains(id) ? std::optional<expression>(answers.at(id))
                                                      : std::nullopt;
                      });
    });
}

} // namespace furiko::detail
