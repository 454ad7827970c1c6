#pragma once

#include <furiko/detail/tape/tape.hpp>
#include <vector>

namespace furiko::detail {

/// ±a * b, or ±a where b is no_node.
struct signed_product {
    node_id a, b;
    bool negative;
};

/// Reads trees of + - * on a tape as sums of products, which are rounded and stored once.
class sum_finder {
public:
    /// A node whose `keep` is set, or which is used twice, has a value of its own and ends a tree.
    sum_finder(const tape& function, std::vector<bool> keep) : tape_(function), keep_(std::move(keep)) {
        std::vector<bool> used(function.size());
        for (const node& each : function.nodes)
            for (const node_id operand : each.operands()) {
                if (used[operand]) keep_[operand] = true;
                used[operand] = true;
            }
    }

    static bool is_sum(operation op) {
        return op == operation::add || op == operation::subtract || op == operation::negate ||
               op == operation::multiply;
    }

    std::vector<signed_product> terms_of(node_id root, std::size_t most) const {
        std::vector<signed_product> terms{{root, no_node, false}};
        for (std::size_t i = 0; i < terms.size();) {
            const auto [id, second, negative] = terms[i];
            const auto& [op, args] = tape_.nodes[id];
            if (second != no_node || !is_sum(op) || (id != root && keep_[id]) || terms.size() == most) {
                ++i;
            } else if (op == operation::multiply) {
                terms[i] = {args[0], args[1], negative};
            } else {
                terms[i] = {args[0], no_node, negative != (op == operation::negate)};
                if (op != operation::negate)
                    terms.push_back({args[1], no_node, negative != (op == operation::subtract)});
            }
        }
        return terms;
    }

private:
    const tape& tape_;
    std::vector<bool> keep_;
};

} // namespace furiko::detail
