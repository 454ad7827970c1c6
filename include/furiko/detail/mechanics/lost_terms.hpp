#pragma once

#include <furiko/detail/tape/recording.hpp>

namespace furiko::detail {

/// Differentiation loses domains and switches: log q becomes 1/q, which has a value for q < 0 too. This is
/// zero where `function` is defined and NaN elsewhere, and has those of its switches that the rates lack.
/// Added to a rate, it shows both to every method and to a proof. The state is the first `size` inputs.
///
/// A divisor stays in the derivative unless it cancels, and is then no obstacle.
inline expression lost_terms(const expression& function, std::span<const expression> rates,
                             std::size_t size) {
    const tape& current = current_builder()->recorded();
    const node_id last = function.id();
    const std::vector<bool> is_kept = current.needed_by(ids_of(rates));
    const std::vector<bool> is_used = current.needed_by({&last, 1}), moves = current.dependent_on(size);
    const auto zero_times = [](const expression& x) { return expression::apply(operation::zero_times, x); };

    expressions lost(last + 1);
    for (node_id id = 0; id <= last; ++id) {
        if (!is_used[id] || !moves[id]) continue;
        const node each = current.nodes[id];
        const expression own = expression::from_node(id);
        if (is_comparison(each.op)) {
            // The division keeps the product with zero from being simplified away.
            if (!is_kept[id]) lost[id] = zero_times(1 / expression_condition(own).choose(1, 2));
        } else if (each.op == operation::select) {
            const expression_condition condition(expression::from_node(each.args[0]));
            lost[id] = lost[each.args[0]] + condition.choose(lost[each.args[1]], lost[each.args[2]]);
        } else if (is_partial(each.op) && each.op != operation::divide && !is_kept[id]) {
            lost[id] = zero_times(own);
        } else {
            for (const node_id operand : each.operands()) lost[id] += lost[operand];
        }
    }
    return lost[last];
}

} // namespace furiko::detail
