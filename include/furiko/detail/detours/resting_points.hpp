#pragma once

#include <furiko/detail/detours/route.hpp>

// Points without a series at which a solution may stay: a removable 0/0, and a root at zero. There a quotient
// is its limit and a root is zero, until their operands leave their rounding.
namespace furiko::detail {

/// The member's state has so many right bits.
inline limit_orders quotients_at_rest(const route& on, const member& m, int bits) {
    const std::vector<bool> varies = on.model.dependent_on(on.model.inputs);
    limit_orders quotients;
    for (node_id id = 0; id < on.model.size(); ++id)
        if (const auto& [op, args] = on.model.nodes[id]; op == operation::divide && varies[args[1]])
            quotients[id] = 0;
    return quotients.empty() ? quotients
                             : removable_at(on.model, quotients, route::point_of(m), bits, 0, true);
}

inline bool is_root(operation op) {
    return op == operation::sqrt || op == operation::cbrt || op == operation::pow;
}

/// From the inputs of the rates to their divisors and the operands of their roots, and then the excess of
/// each.
inline tape operands_at_risk(const tape& rates, int bits) {
    const std::vector<bool> varies = rates.dependent_on(rates.inputs);
    std::vector<node_id> operands;
    for (const auto& [op, args] : rates.nodes)
        if (const node_id id = args[op == operation::divide ? 1 : 0];
            (op == operation::divide || is_root(op)) && varies[id])
            operands.push_back(id);
    const tape own = rates.computing(operands);
    return record([&](recording& session) {
        const expressions inputs = session.inputs(own.inputs);
        expressions values = replay(own, inputs);
        varied_nodes varied(own, inputs, 0, false);
        varied.mark_time(rates.outputs.size());
        for (const expression& excess : varied.excesses(values, bits)) values.push_back(excess);
        return values;
    });
}

/// Whether one of those operands is lost in its rounding at a point. One that is exactly zero holds no step
/// back.
template <scalar T>
bool may_linger_at(tape_evaluator<T>& operands, const std::vector<T>& point) {
    operands.run(point);
    for (std::size_t i = 0, n = operands.outputs() / 2; i < n; ++i)
        if (operands.output(i) != 0 && operands.output(n + i) < 0) return true;
    return false;
}

/// The roots and fractional powers whose operands have died out, in a finite time as under s' = -sqrt(s), and
/// have no rate at zero. Their order is 0. The member is put on that point, from which it was at most a
/// `brief` time.
inline limit_orders extinct_roots(const route& on, member& m, int bits, const any_bits& brief) {
    const tape& model = on.model;
    const std::vector<bool> varies = model.dependent_on(model.inputs);
    std::vector<node_id> roots;
    for (node_id id = 0; id < model.size(); ++id)
        if (is_root(model.nodes[id].op) && varies[model.nodes[id].args[0]]) roots.push_back(id);
    std::vector<any_bits> point = route::point_of(m);
    // The outputs are the operands, their speeds, and their excesses. `root` stands in for each of the roots.
    const auto operands_with = [&](const auto& root) {
        return outputs_at(record([&](recording& session) {
                              const expressions inputs = session.inputs(model.inputs);
                              varied_nodes varied(model, inputs, 0, false);
                              varied.mark_time(on.moving());
                              const expressions rates = replay(
                                  model, inputs, [&](node_id id, const std::array<expression, 3>& args) {
                                      return std::binary_search(roots.begin(), roots.end(), id)
                                                 ? std::optional<expression>(root(model.nodes[id].op, args))
                                                 : std::nullopt;
                                  });
                              expressions operands;
                              for (const node_id id : roots)
                                  operands.push_back(varied.nodes[model.nodes[id].args[0]]);
                              expressions all = operands;
                              for (const expressions& more :
                                   {on.speeds(operands, inputs, rates), varied.excesses(operands, bits)})
                                  all.insert(all.end(), more.begin(), more.end());
                              return all;
                          }),
                          point);
    };
    const auto keep_if = [&](const std::vector<any_bits>& values, const auto& holds) {
        std::vector<node_id> kept;
        for (std::size_t k = 0, n = roots.size(); k < n; ++k)
            if (holds(values[k], values[n + k], values[2 * n + k])) kept.push_back(roots[k]);
        roots = std::move(kept);
    };
    // Rounding may have taken an operand below zero.
    keep_if(operands_with([](operation op, const std::array<expression, 3>& args) {
                return expression::apply(op, abs(args[0]), args[1]);
            }),
            [&](const any_bits& value, const any_bits& speed, const any_bits& excess) {
                return excess <= 0 || abs(value) <= brief * abs(speed);
            });
    keep_if(operands_with([](operation op, const std::array<expression, 3>& args) {
                return expression::apply(op, 0, args[1]);
            }),
            [](const any_bits& /*value*/, const any_bits& speed, const any_bits& /*excess*/) {
                return speed == 0;
            });

    limit_orders found;
    for (const node_id id : roots) {
        found[id] = 0;
        const tape operand = model.computing({model.nodes[id].args.data(), 1});
        std::vector<std::size_t> read;
        for (const node& each : operand.nodes)
            if (each.op == operation::input && each.args[0] < m.state.size() &&
                model.constant_at(model.outputs[each.args[0]]) == nullptr)
                read.push_back(each.args[0]);
        if (read.empty()) continue;
        const std::vector<any_bits> values = outputs_at(
            record([&](recording& session) {
                const expressions inputs = session.inputs(operand.inputs), height = replay(operand, inputs);
                expressions all = gradient(
                    height[0],
                    generate_state<expressions>(read.size(), [&](std::size_t k) { return inputs[read[k]]; }));
                all.push_back(height[0]);
                return all;
            }),
            point);
        // One step of Newton's method, in the component that is changed least by it.
        std::size_t best = 0;
        for (std::size_t k = 1; k < read.size(); ++k)
            if (abs(values[k] * point[read[k]]) > abs(values[best] * point[read[best]])) best = k;
        if (const any_bits change = -values.back() / values[best]; in_range(change))
            shift(point[read[best]], change);
    }
    std::copy_n(point.begin(), m.state.size(), m.state.begin());
    return found;
}

inline route resting_route(const route& from, const limit_orders& resting, int bits, int direction) {
    const tape& model = from.model;
    return from.detour(direction, [&](const expressions& inputs) {
        varied_nodes varied(model, inputs, 0, true);
        varied.mark_time(from.moving());
        limit_orders quotients = resting;
        std::erase_if(quotients, [](const auto& each) { return each.second == 0; });
        std::map<node_id, expression> values = limits_of(model, varied, quotients);
        expressions operands = parts_of_quotients(model, varied.nodes, quotients);
        for (const auto& [id, order] : resting) {
            if (order != 0) continue;
            values[id] = 0;
            operands.push_back(varied.nodes[model.nodes[id].args[0]]);
        }
        expressions outputs =
            replay(model, inputs, [&](node_id id, const std::array<expression, 3>& /*args*/) {
                return values.contains(id) ? std::optional(values[id]) : std::nullopt;
            });
        for (const expression& excess : varied.excesses(operands, bits)) outputs.push_back(excess);
        return outputs;
    });
}

} // namespace furiko::detail
