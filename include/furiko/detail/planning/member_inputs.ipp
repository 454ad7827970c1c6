#pragma once

#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/planning/member_inputs.hpp>
#include <furiko/detail/tape/evaluator.hpp>

namespace furiko::detail {

FURIKO_INLINE tape with_member_inputs(const tape& function, std::vector<member>& members, int bits) {
    const std::size_t count = members[0].parameters.size();
    if (count == 0) return function;
    const std::size_t others = function.inputs - count;

    recording gathering;
    expressions inputs = gathering.inputs(others);
    for (std::size_t k = 0; k < count; ++k)
        inputs.push_back(expression::from_node(gathering.builder().parameter()));
    const std::vector<node_id> outputs = ids_of(replay(function, inputs));
    const tape& whole = gathering.builder().recorded();
    const auto is_parametric = [&](node_id id) { return gathering.builder().is_parametric(id); };

    // The parametric nodes that the rest reads.
    const std::vector<bool> needed = whole.needed_by(outputs);
    std::vector<bool> is_read(whole.size());
    for (const node_id id : outputs) is_read[id] = true;
    for (node_id id = 0; id < whole.size(); ++id)
        if (needed[id] && !is_parametric(id))
            for (const node_id operand : whole.nodes[id].operands()) is_read[operand] = true;
    std::vector<node_id> handed;
    for (node_id id = 0; id < whole.size(); ++id)
        if (is_read[id] && is_parametric(id)) handed.push_back(id);
    std::sort(handed.begin(), handed.end(), [&](node_id a, node_id b) { return whole.precedes(a, b); });

    const tape from_parameters = whole.computing(handed);
    const bits_scope scope(bits);
    std::vector<exact> point(others);
    for (member& m : members) {
        point.resize(others);
        point.insert(point.end(), m.parameters.begin(), m.parameters.end());
        const tape_evaluator<any_bits> values(with_constants(from_parameters, 0, point));
        m.inputs.clear();
        for (std::size_t i = 0; i < handed.size(); ++i) m.inputs.push_back(values.output(i));
    }

    // The handed nodes become inputs, and what only they needed falls away.
    tape rest = whole;
    rest.inputs = others + handed.size();
    for (std::size_t i = 0; i < handed.size(); ++i)
        rest.nodes[handed[i]] = {operation::input, {static_cast<node_id>(others + i), 0, 0}};
    return rest.computing(outputs);
}

FURIKO_INLINE void give_member_inputs(recorded_system& system, std::vector<member>& members, int bits) {
    if (members[0].parameters.empty()) return;
    std::vector<tape*> parts{&system.rates};
    for (recorded_event& each : system.events) {
        parts.push_back(&each.when);
        if (each.reset) parts.push_back(&*each.reset);
    }
    const tape joined = record([&](recording& session) {
        const expressions inputs = session.inputs(system.rates.inputs);
        expressions outputs;
        for (const tape* part : parts)
            for (expression& each : replay(*part, inputs)) outputs.push_back(std::move(each));
        return outputs;
    });
    require(joined.failure.empty(), joined.failure);
    const tape all = with_member_inputs(joined, members, bits);
    std::span<const node_id> outputs = all.outputs;
    for (tape* part : parts) {
        *part = all.computing(outputs.first(part->outputs.size()));
        outputs = outputs.subspan(part->outputs.size());
    }
}

FURIKO_INLINE recorded_system with_parameters_as_components(recorded_system system) {
    require(system.rates.failure.empty(), "taylor must record the model, but " + system.rates.failure);
    system.connect_events();
    const auto n = static_cast<std::ptrdiff_t>(system.size());
    const std::size_t size = system.rates.inputs - 1;
    const auto widened = [&](const tape& function, std::size_t count) {
        return record([&](recording& session) {
            if (function.is_verbatim) session.builder().keeps = fidelity::verbatim();
            expressions inputs = session.inputs(size);
            inputs.insert(inputs.begin() + n, session.input());
            expressions outputs = replay(function, inputs);
            outputs.resize(count);
            return outputs;
        });
    };
    system.rates = widened(system.rates, size);
    for (recorded_event& each : system.events) {
        each.when = widened(each.when, 1);
        if (each.reset) each.reset = widened(*each.reset, each.changed.size());
    }
    return system;
}

} // namespace furiko::detail
