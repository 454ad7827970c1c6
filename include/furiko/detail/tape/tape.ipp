#pragma once

#include <algorithm>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/tape.hpp>

namespace furiko::detail {

FURIKO_INLINE void tape::append(const node& each) {
    node_rank rank;
    rank.mix(static_cast<std::uint64_t>(each.op));
    for (const node_id operand : each.operands()) {
        rank.depth = std::max(rank.depth, ranks[operand].depth + 1);
        rank.mix(ranks[operand].hash);
    }
    if (each.op == operation::input) rank.hash = each.args[0];
    if (each.op == operation::constant)
        for (const auto part : {fraction::numerator, fraction::denominator})
            rank.mix(static_cast<std::uint64_t>(
                static_cast<std::int64_t>(part(constants[each.args[0]]) % 0x1fffffffffffffff)));
    nodes.push_back(each);
    ranks.push_back(rank);
}

FURIKO_INLINE std::vector<bool> tape::dependent_on(std::size_t end, std::size_t first) const {
    std::vector<bool> depends(size());
    for (node_id id = 0; id < size(); ++id) {
        depends[id] =
            nodes[id].op == operation::input && nodes[id].args[0] >= first && nodes[id].args[0] < end;
        for (const node_id operand : nodes[id].operands()) depends[id] = depends[id] || depends[operand];
    }
    return depends;
}

FURIKO_INLINE std::vector<bool> tape::needed_by(std::span<const node_id> wanted) const {
    std::vector<bool> needed(size());
    for (const node_id id : wanted) needed[id] = true;
    for (node_id id = size(); id-- > 0;)
        if (needed[id])
            for (const node_id operand : nodes[id].operands()) needed[operand] = true;
    return needed;
}

FURIKO_INLINE tape tape::computing(std::span<const node_id> wanted) const {
    const std::vector<bool> needed = needed_by(wanted);
    std::vector<node_id> order;
    for (node_id id = 0; id < size(); ++id)
        if (needed[id]) order.push_back(id);
    std::sort(order.begin(), order.end(), [&](node_id a, node_id b) { return precedes(a, b); });
    std::vector<node_id> renamed(size());
    tape pruned{{}, {}, inputs, {}, failure, {}, remarks, is_verbatim};
    for (const node_id id : order) {
        node copy = nodes[id];
        for (std::size_t i = 0; i < arity(copy.op); ++i) copy.args[i] = renamed[copy.args[i]];
        if (const exact* value = constant_at(id)) {
            copy.args[0] = static_cast<node_id>(pruned.constants.size());
            pruned.constants.push_back(*value);
        }
        renamed[id] = pruned.size();
        pruned.nodes.push_back(copy);
        pruned.ranks.push_back(ranks[id]);
    }
    for (const node_id id : wanted) pruned.outputs.push_back(renamed[id]);
    return pruned;
}

FURIKO_INLINE std::vector<node_id> tape::sin_cos_partners() const {
    std::vector<node_id> partner(size(), no_node);
    std::vector<node_id> first_of_angle(size(), no_node);
    for (node_id id = 0; id < size(); ++id) {
        if (nodes[id].op != operation::sin && nodes[id].op != operation::cos) continue;
        node_id& first = first_of_angle[nodes[id].args[0]];
        if (first != no_node) {
            partner[id] = first;
            partner[first] = id;
        }
        first = id;
    }
    return partner;
}

FURIKO_INLINE bool tape::reads_inputs(std::size_t first, std::size_t count) const {
    const std::vector<bool> reads = dependent_on(first + count, first);
    return std::any_of(outputs.begin(), outputs.end(), [&](node_id id) { return reads[id]; });
}

FURIKO_INLINE std::uint64_t tape::hash() const {
    node_rank all;
    for (const node_id id : outputs) all.mix(ranks[id].hash);
    // A rank knows a constant modulo 2^61 - 1, and so cannot tell x from 2^61 x. Their lengths differ.
    for (std::size_t i = 0; i < constants.size(); ++i) {
        if (i > 0 && constants[i] == constants[i - 1]) continue; // a value that is both exact and rounded
        for (const auto part : {fraction::numerator, fraction::denominator})
            all.mix(static_cast<std::uint64_t>(bit_length(abs(part(constants[i])))));
    }
    return all.hash;
}

} // namespace furiko::detail
