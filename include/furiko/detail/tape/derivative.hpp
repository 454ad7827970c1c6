#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <span>
#include <vector>

// Derivatives of what is being recorded. They are recorded too, so they can be differentiated again.
namespace furiko::detail {

/// dy/da for y = op(a), where op is a function or the negation.
inline expression slope(operation op, const expression& a, const expression& y) {
    if (op == operation::negate) return -1;
    return by_rules(op, expression(), [&](auto rules) { return rules.slope(a, y); });
}

/// The change of a node that a change of its operand number `which` causes.
inline expression chain_rule(node_id id, std::size_t which, const expression& change) {
    const node each = current_builder()->recorded().nodes[id];
    const expression y = expression::from_node(id);
    const expression a = expression::from_node(each.args[0]);
    const expression b = expression::from_node(each.args[1]);
    const bool first = which == 0;
    switch (each.op) {
    case operation::add:
    case operation::earlier: return change;
    case operation::remainder: return first ? change : -change * expression::apply(operation::quotient, a, b);
    case operation::subtract: return first ? change : -change;
    case operation::multiply: return change * (first ? b : a);
    case operation::divide: return first ? change / b : -(change * y) / b;
    case operation::pow: return change * (first ? b * (y / a) : y * log(a));
    case operation::atan2: return change * ((first ? b : -a) / (a * a + b * b));
    case operation::less:
    case operation::less_or_nan:
    case operation::quotient:
    case operation::entry:
    case operation::zero_times:
    case operation::hypot_scale: return 0;
    case operation::select:
        if (first) return 0;
        return which == 1 ? expression_condition(a).choose(change, 0)
                          : expression_condition(a).choose(0, change);
    default: return change * slope(each.op, a, y);
    }
}

/// Forward mode: the change of the outputs when the variables, which are inputs, move along `direction`.
inline expressions tangent(std::span<const expression> outputs, std::span<const expression> variables,
                           std::span<const expression> direction) {
    const tape& current = current_builder()->recorded();
    const std::vector<node_id> wanted = ids_of(outputs);
    const std::vector<bool> needed = current.needed_by(wanted);
    expressions change(needed.size());
    for (std::size_t i = 0; i < variables.size(); ++i) change[variables[i].id()] = direction[i];
    for (node_id id = 0; id < needed.size(); ++id) {
        const node each = current.nodes[id];
        for (std::size_t i = 0; needed[id] && i < arity(each.op); ++i)
            if (change[each.args[i]].id() != tape_builder::zero)
                change[id] += chain_rule(id, i, change[each.args[i]]);
    }
    expressions result;
    for (const node_id id : wanted) result.push_back(change[id]);
    return result;
}

/// Reverse mode: the derivatives of one output by all the variables, at the cost of a few evaluations.
inline expressions gradient(const expression& output, std::span<const expression> variables) {
    const tape& current = current_builder()->recorded();
    const node_id last = output.id();
    const std::vector<bool> varies = current.dependent_on(current.inputs);
    expressions weight(current.size());
    weight[last] = 1;
    for (node_id id = last + 1; id-- > 0;) {
        const node each = current.nodes[id];
        for (std::size_t i = 0; weight[id].id() != tape_builder::zero && i < arity(each.op); ++i)
            if (varies[each.args[i]]) weight[each.args[i]] += chain_rule(id, i, weight[id]);
    }
    expressions result;
    for (const expression& variable : variables) result.push_back(weight[variable.id()]);
    return result;
}

/// Element (i, j), at [i * variables.size() + j], is the derivative of output i by variable j.
inline expressions jacobian(std::span<const expression> outputs, std::span<const expression> variables) {
    expressions matrix(outputs.size() * variables.size());
    const expression unit = 1;
    for (std::size_t j = 0; j < variables.size(); ++j) {
        const expressions column = tangent(outputs, variables.subspan(j, 1), {&unit, 1});
        for (std::size_t i = 0; i < outputs.size(); ++i) matrix[i * variables.size() + j] = column[i];
    }
    return matrix;
}

/// It also takes a change of the first `count` inputs, and then gives the change of the outputs too.
inline tape with_tangent(const tape& function, std::size_t count) {
    return record([&](recording& session) {
        const expressions point = session.inputs(function.inputs), direction = session.inputs(count);
        expressions outputs = replay(function, point);
        for (const expression& change : tangent(outputs, std::span(point).first(count), direction))
            outputs.push_back(change);
        return outputs;
    });
}

} // namespace furiko::detail
