#pragma once

#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/recording.hpp>

namespace furiko::detail {

FURIKO_INLINE std::vector<node_id> ids_of(std::span<const expression> values) {
    std::vector<node_id> ids;
    for (const expression& each : values) ids.push_back(each.id());
    return ids;
}

FURIKO_INLINE expressions recording::inputs(std::size_t count) {
    expressions made(count);
    for (expression& each : made) each = input();
    return made;
}

FURIKO_INLINE tape recording::finish(std::span<const expression> outputs) const {
    tape made = builder_->recorded().computing(ids_of(outputs));
    made.is_verbatim = builder_->keeps.is_verbatim;
    return made;
}

FURIKO_INLINE tape record(const std::function<expressions(recording&)>& function) {
    const default_float_mode mode;
    recording session;
    try {
        return session.finish(function(session));
    } catch (...) {
        // After a failure the model saw made-up values, so what it throws means nothing.
        if (session.builder().recorded().failure.empty()) throw;
        return failed_tape(session.builder().recorded().failure);
    }
}

FURIKO_INLINE expressions replay_nodes(const tape& function, std::span<const expression> inputs,
                                       const replacement& replace) {
    tape_builder& builder = *current_builder();
    if (!function.failure.empty()) {
        builder.fail(function.failure);
        throw recording_abandoned{};
    }
    require_length(inputs.size(), function.inputs, "the input of the recorded model");
    // A verbatim tape is recorded as its model would be. Any other already has all that it is meant to keep.
    const fidelity callers = builder.keeps;
    if (!function.is_verbatim) builder.keeps = {.is_verbatim = callers.is_verbatim};
    builder.remarks().add(function.remarks);
    builder.add_tables(function.tables);
    expressions values(function.size());
    for (node_id id = 0; id < function.size(); ++id) {
        const node& each = function.nodes[id];
        std::array<expression, 3> args;
        for (std::size_t i = 0; i < arity(each.op); ++i) args[i] = values[each.args[i]];
        if (const exact* value = function.constant_at(id))
            values[id] = expression::from_node(builder.constant(*value, function.rounded_bits_at(id)));
        else if (each.op == operation::input)
            values[id] = inputs[each.args[0]];
        else if (const auto stand_in = replace ? replace(id, args) : std::nullopt)
            values[id] = *stand_in;
        else if (each.op == operation::hypot_scale && function.is_verbatim && !callers.scales_hypot)
            values[id] = 1;
        else if (each.op == operation::pow) // the exponent may have become a known number
            values[id] = pow(args[0], args[1]);
        else
            values[id] = expression::apply(each.op, args[0], args[1], args[2]);
    }
    builder.keeps = callers;
    return values;
}

FURIKO_INLINE expressions replay(const tape& function, std::span<const expression> inputs,
                                 const replacement& replace) {
    const expressions values = replay_nodes(function, inputs, replace);
    expressions outputs;
    for (const node_id id : function.outputs) outputs.push_back(values[id]);
    return outputs;
}

FURIKO_INLINE expressions replay_with(const tape& function, expressions arguments, std::size_t first,
                                      const parameter_set<expression>& parameters) {
    expressions values(parameters.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = parameters[i];
    arguments.insert(arguments.begin() + static_cast<std::ptrdiff_t>(first), values.begin(), values.end());
    return replay(function, arguments);
}

FURIKO_INLINE tape with_constants(const tape& function, std::size_t first,
                                  std::span<const exact_for<any_bits>> values) {
    if (!function.failure.empty()) return function;
    return record([&](recording& session) {
        if (function.is_verbatim) session.builder().keeps = fidelity::verbatim();
        expressions inputs = session.inputs(function.inputs - values.size());
        inputs.insert(inputs.begin() + static_cast<std::ptrdiff_t>(first), values.begin(), values.end());
        return replay(function, inputs);
    });
}

} // namespace furiko::detail
