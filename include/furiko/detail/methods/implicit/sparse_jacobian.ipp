#pragma once

#include <furiko/detail/methods/implicit/sparse_jacobian.hpp>
#include <furiko/detail/tape/derivative.hpp>

namespace furiko::detail {

/// One pass of the forward mode, in which each node has derivatives only by the components that it reads.
class sparse_gradients {
public:
    struct term {
        std::uint32_t component;
        node_id slope;
    };

    /// The state is the first inputs of the present recording.
    explicit sparse_gradients(const expressions& rates) {
        const tape& current = current_builder()->recorded();
        const std::vector<node_id> wanted = ids_of(rates);
        const std::vector<bool> needed = current.needed_by(wanted);
        gradients_.resize(needed.size());
        for (const node_id id : wanted) ++gradients_[id].readers;
        for (node_id id = 0; id < needed.size(); ++id)
            for (const node_id operand : current.nodes[id].operands())
                gradients_[operand].readers += needed[id] ? 1U : 0U;
        for (node_id id = 0; id < needed.size(); ++id) {
            const node each = current.nodes[id];
            if (each.op == operation::input && each.args[0] < rates.size())
                gradients_[id].terms = {{each.args[0], tape_builder::one}};
            for (std::size_t i = 0; needed[id] && i < arity(each.op); ++i) pass_on(id, each, i);
        }
    }

    /// In the order of the components.
    const std::vector<term>& of(node_id id) {
        gradient& own = gradients_[id];
        if (std::exchange(own.is_tidy, true)) return own.terms;
        std::stable_sort(own.terms.begin(), own.terms.end(),
                         [](const term& a, const term& b) { return a.component < b.component; });
        std::size_t kept = 0;
        for (const term& each : own.terms) {
            if (kept > 0 && own.terms[kept - 1].component == each.component)
                own.terms[kept - 1].slope =
                    builder_.apply(operation::add, own.terms[kept - 1].slope, each.slope);
            else
                own.terms[kept++] = each;
        }
        own.terms.resize(kept);
        for (term& each : own.terms) each.slope = signed_slope(each.slope, own.is_negated);
        own.is_negated = false;
        std::erase_if(own.terms, [](const term& each) { return each.slope == tape_builder::zero; });
        return own.terms;
    }

private:
    /// Until it is tidy, a component may have several terms.
    struct gradient {
        std::vector<term> terms;
        std::uint32_t readers = 0;
        bool is_negated = false, is_tidy = false;
    };

    node_id signed_slope(node_id slope, bool is_negated) {
        return is_negated ? builder_.apply(operation::negate, slope) : slope;
    }

    /// The last reader of a partial sum takes its terms over, so that a sum of n components costs n and not
    /// n^2.
    void pass_on(node_id id, const node& each, std::size_t which) {
        gradient &own = gradients_[id], &operand = gradients_[each.args[which]];
        const bool is_last = --operand.readers == 0;
        const bool negates = each.op == operation::negate || (each.op == operation::subtract && which == 1);
        const bool is_sum = negates || each.op == operation::add || each.op == operation::subtract;
        if (is_sum && is_last) {
            operand.is_negated = operand.is_negated != negates;
            if (operand.terms.size() > own.terms.size()) {
                std::swap(own.terms, operand.terms);
                std::swap(own.is_negated, operand.is_negated);
            }
            for (const auto& [component, slope] : operand.terms)
                own.terms.push_back({component, signed_slope(slope, own.is_negated != operand.is_negated)});
        } else {
            for (const auto& [component, slope] : of(each.args[which]))
                own.terms.push_back(
                    {component,
                     signed_slope(chain_rule(id, which, expression::from_node(slope)).id(), own.is_negated)});
        }
        if (is_last) operand.terms = std::vector<term>();
    }

    tape_builder& builder_ = *current_builder();
    std::vector<gradient> gradients_;
};

FURIKO_INLINE sparse_jacobian::sparse_jacobian(const tape& rates) {
    slopes = record([&](recording& session) {
        session.builder().reserve(3 *
                                  rates.nodes.size()); // the rates, and about twice as much for their slopes
        const expressions outputs = replay(rates, session.inputs(rates.inputs));
        sparse_gradients gradients(outputs);
        expressions found;
        for (std::uint32_t row = 0; row < outputs.size(); ++row)
            for (const auto& [column, slope] : gradients.of(outputs[row].id())) {
                entries.emplace_back(row, column);
                found.push_back(expression::from_node(slope));
            }
        return found;
    });
    if (slopes.failure.empty()) order = std::make_shared<const elimination>(rates.outputs.size(), entries);
}

} // namespace furiko::detail
