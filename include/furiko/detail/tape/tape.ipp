#pragma once

#include <algorithm>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/tape.hpp>
#include <utility>

namespace furiko::detail {

inline void mix_into(node_rank& rank, const exact& value) {
    for (const auto part : {fraction::numerator, fraction::denominator})
        rank.mix(static_cast<std::uint64_t>(static_cast<std::int64_t>(part(value) % 0x1fffffffffffffff)));
}

FURIKO_INLINE table::table(std::vector<exact> given) : values(std::move(given)) {
    node_rank all;
    for (const exact& value : values) {
        rounded.push_back(value.as<double>());
        mix_into(all, value);
    }
    key = all.hash >> 12U;
}

FURIKO_INLINE const std::shared_ptr<const table>& tape::table_at(node_id key) const {
    return *std::find_if(tables.begin(), tables.end(),
                         [&](const auto& each) { return each->key == *constant_at(key); });
}

FURIKO_INLINE void tape::add_tables(std::span<const std::shared_ptr<const table>> others) {
    for (const auto& each : others)
        if (std::find(tables.begin(), tables.end(), each) == tables.end()) tables.push_back(each);
}

FURIKO_INLINE void tape::append(const node& each) {
    node_rank rank;
    rank.mix(static_cast<std::uint64_t>(each.op));
    for (const node_id operand : each.operands()) {
        rank.depth = std::max(rank.depth, ranks[operand].depth + 1);
        rank.mix(ranks[operand].hash);
    }
    if (each.op == operation::input) rank.hash = each.args[0];
    if (each.op == operation::constant) mix_into(rank, constants[each.args[0]]);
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
    // Between calls all of it is no_node.
    thread_local std::vector<node_id> renamed;
    if (renamed.size() < size()) renamed.resize(size(), no_node);
    struct ranked {
        node_rank rank;
        node_id id;
    };
    std::vector<ranked> order;
    const auto visit = [&](node_id id) {
        if (std::exchange(renamed[id], 0) == no_node) order.push_back({ranks[id], id});
    };
    for (const node_id id : wanted) visit(id);
    for (std::size_t next = 0; next < order.size();)
        for (const node_id operand : nodes[order[next++].id].operands()) visit(operand);
    std::sort(order.begin(), order.end(), [](const ranked& a, const ranked& b) {
        return std::tie(a.rank.depth, a.rank.hash, a.id) < std::tie(b.rank.depth, b.rank.hash, b.id);
    });
    tape pruned{{}, {}, inputs, {}, failure, {}, remarks, is_verbatim, tables};
    pruned.nodes.reserve(order.size());
    pruned.ranks.reserve(order.size());
    for (const auto& [rank, id] : order) {
        node copy = nodes[id];
        for (std::size_t i = 0; i < arity(copy.op); ++i) copy.args[i] = renamed[copy.args[i]];
        if (const exact* value = constant_at(id)) {
            copy.args[0] = static_cast<node_id>(pruned.constants.size());
            pruned.constants.push_back(*value);
        }
        renamed[id] = pruned.size();
        pruned.nodes.push_back(copy);
        pruned.ranks.push_back(rank);
    }
    for (const node_id id : wanted) pruned.outputs.push_back(renamed[id]);
    for (const ranked& each : order) renamed[each.id] = no_node;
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
