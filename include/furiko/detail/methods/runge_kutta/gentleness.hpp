#pragma once

#include <furiko/detail/bounds/interval.hpp>
#include <vector>

// A function can be narrower than its operands only in three ways: an operand comes near a pole or an edge of
// the domain, an exponential or a wave runs through many of its own units, or a power is high. An operation
// is gentle in a step where none of this happens. A model of gentle operations varies no faster than the step
// itself, so the stages see all of it. The limits here are strict, since a step that exceeds them is not
// rejected, but only gets the costlier bound of its series.
namespace furiko::detail {

/// The operations that are not always gentle. A polynomial of low degree has none.
inline std::vector<node_id> suspects_of(const tape& function) {
    // A whole power is recorded as products of one base. dopri5 has stages at six times.
    constexpr int highest_power = 6;
    const std::vector<bool> varies = function.dependent_on(function.inputs);
    std::vector<node_id> found, base(function.size());
    std::vector<int> power(function.size());
    for (node_id id = 0; id < function.size(); ++id) {
        const auto& [op, args] = function.nodes[id];
        const auto [a, b, c] = args;
        base[id] = id;
        if (!varies[id]) continue;
        if (op == operation::multiply && base[a] == base[b]) {
            base[id] = base[a];
            power[id] = std::min(power[a] + power[b], highest_power + 1);
            if (power[id] > highest_power) found.push_back(id);
        } else if (op == operation::negate || (op == operation::multiply && !varies[a])) {
            base[id] = base[op == operation::negate ? a : b];
            power[id] = power[op == operation::negate ? a : b];
        } else if (is_rational(op) || op == operation::select) {
            for (const node_id each : function.nodes[id].operands())
                power[id] = std::max(power[id], power[each]);
            if (op == operation::divide && varies[b]) found.push_back(id);
        } else {
            power[id] = 1;
            if (op != operation::input && op != operation::zero_times && op != operation::hypot_scale &&
                !is_comparison(op))
                found.push_back(id);
        }
    }
    return found;
}

/// The two nodes whose ranges decide whether a suspect is gentle. They may be the same.
inline std::array<node_id, 2> witnesses_of(const tape& function, node_id id) {
    const auto& [op, args] = function.nodes[id];
    switch (op) {
    case operation::multiply: return {id, id};
    case operation::divide: return {args[1], args[1]};
    case operation::pow: return {args[0], id};
    case operation::atan2: return {args[0], args[1]};
    default: return {args[0], args[0]};
    }
}

/// A suspect that is gentle for these ranges of its witnesses is so for any narrower ones.
template <bound_number Real>
bool is_gentle(operation op, const interval<Real>& u, const interval<Real>& v) {
    using functions::keeps_size;
    if (op == operation::multiply || op == operation::divide) return keeps_size(u);
    if (op == operation::pow) return keeps_size(u) && keeps_size(v);
    if (op == operation::atan2) return (u.high - u.low) + (v.high - v.low) <= std::max(u.least(), v.least());
    return by_rules(op, false, [&](auto rules) { return rules.is_gentle(u); });
}

} // namespace furiko::detail
