#pragma once

#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/engine/series_shortcuts.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <map>
#include <memory>
#include <vector>

namespace furiko::detail {

/// Every function y = f(u) follows from its derivative rule: k y[k] = sum of j u[j] f'(u)[k - j].
class series_compiler {
public:
    static series_program compile(const tape& model) { return series_compiler(model).program_; }

private:
    /// For a node that is no sum: the derivatives by its operands, or for a/b and sqrt the factor to solve
    /// by.
    using helpers = std::array<node_id, 2>;

    explicit series_compiler(const tape& model) {
        const std::size_t size = program_.size = model.inputs - 1;
        program_.events = model.outputs.size() - size;
        const std::size_t switches = record_with_helpers(model);
        varies_ = tape_.dependent_on(size + 1);

        std::vector<bool> keep = varies_;
        keep.flip();
        for (const node_id id : tape_.outputs) keep[id] = true;
        const sum_finder sums(tape_, keep);

        for (std::size_t i = 0; i <= size; ++i) series_of(tape_.outputs[i]);
        for (std::size_t i = 0; i < model.outputs.size() + switches; ++i)
            (i < size ? program_.rates : program_.watched).push_back(series_of(tape_.outputs[size + 1 + i]));
        while (!pending_.empty()) {
            const node_id id = pending_.back();
            pending_.pop_back();
            add_rules(id, sums);
        }
        for (auto& [place, rule] : ordered_) program_.rules.push_back(std::move(rule));

        program_.step = new_series(no_node);
        for (node_id i = 0; i < size; ++i)
            program_.integrals.push_back(
                {i, {}, {{program_.rates[i], program_.step, false}}, {}, series_rule::scaling::over_order});
        program_.values = tape_.computing(valued_nodes_);
    }

    static traced_vector helpers_of(node_id id, const std::vector<bool>& varies) {
        const node each = current_builder()->recorded().nodes[id];
        if (each.op == operation::divide) return {1 / traced::from_node(each.args[1]), 0};
        if (each.op == operation::sqrt) return {chain_rule(id, 0, 1), 0};
        traced_vector slopes(2);
        for (std::size_t i = 0; i < arity(each.op); ++i)
            if (varies[each.args[i]]) slopes[i] = chain_rule(id, i, 1);
        return slopes;
    }

    /// Comparisons become flags that hold for a whole step, which ends where one of them would change.
    std::size_t record_with_helpers(const tape& model) {
        recording session;
        traced_vector outputs = session.inputs(model.inputs);
        traced_vector switches;
        const std::vector<bool> source_varies = model.dependent_on(model.inputs);
        const traced_vector results =
            replay(model, outputs, [&](node_id id, const std::array<traced, 3>& args) {
                if (model.nodes[id].op != operation::less || !source_varies[id])
                    return std::optional<traced>();
                switches.push_back(args[1] - args[0]);
                return std::optional(session.input());
            });
        outputs.insert(outputs.end(), results.begin(), results.end());
        outputs.insert(outputs.end(), switches.begin(), switches.end());

        // The helpers are appended to the tape, and get helpers of their own in turn.
        const std::size_t first_function = outputs.size();
        const tape& growing = session.builder().recorded();
        std::vector<bool> varies;
        for (node_id id = 0; id < growing.size(); ++id) {
            const node each = growing.nodes[id];
            varies.push_back(each.op == operation::input && each.args[0] < model.inputs);
            for (const node_id operand : each.operands()) varies[id] = varies[id] || varies[operand];
            if (!varies[id] || each.op == operation::input || each.op == operation::select ||
                sum_finder::is_sum(each.op))
                continue;
            outputs.push_back(traced::from_node(id));
            for (const traced& helper : helpers_of(id, varies)) outputs.push_back(helper);
        }
        tape_ = session.finish(outputs);
        for (std::size_t i = first_function; i < outputs.size(); i += 3)
            helpers_[tape_.outputs[i]] = {tape_.outputs[i + 1], tape_.outputs[i + 2]};
        return switches.size();
    }

    node_id new_series(node_id valued_node) {
        program_.value_of.push_back(valued_node == no_node ? no_node
                                                           : static_cast<node_id>(valued_nodes_.size()));
        if (valued_node != no_node) valued_nodes_.push_back(valued_node);
        return static_cast<node_id>(program_.value_of.size() - 1);
    }

    node_id series_of(node_id id) {
        const auto [entry, is_new] = series_.try_emplace(id);
        if (is_new) entry->second = new_series(id);
        if (is_new && varies_[id] && tape_.nodes[id].op != operation::input) pending_.push_back(id);
        return entry->second;
    }

    /// The series k u[k].
    node_id derivative_of(node_id id) {
        const auto [entry, is_new] = ordered_.try_emplace({id, 2});
        if (is_new)
            entry->second = {
                new_series(no_node), {}, {}, {{series_of(id), 1}}, series_rule::scaling::times_order};
        return entry->second.out;
    }

    void add_term(series_rule& rule, signed_product term) {
        const int sign = term.negative ? -1 : 1;
        if (term.b == no_node) {
            if (varies_[term.a]) rule.addends.push_back({series_of(term.a), sign});
            return;
        }
        if (!varies_[term.a]) std::swap(term.a, term.b);
        const exact* factor = tape_.constant_at(term.b);
        if (factor != nullptr && fraction::denominator(*factor) == 1 && abs(*factor) <= 256)
            rule.addends.push_back(
                {series_of(term.a), sign * static_cast<int>(fraction::numerator(*factor))});
        else
            (varies_[term.b] ? rule.products : rule.scaled)
                .push_back({series_of(term.a), series_of(term.b), term.negative});
    }

    void add_rules(node_id id, const sum_finder& sums) {
        const auto& [op, args] = tape_.nodes[id];
        series_rule rule{series_of(id)};
        if (sum_finder::is_sum(op)) {
            for (const signed_product& term : sums.terms_of(id, 16)) {
                add_term(rule, term);
                if (term.b == no_node && !varies_[term.a]) rule.offsets.push_back(term.a);
            }
            if (rule.offsets.size() == 1) rule.offsets.clear();
            for (node_id& offset : rule.offsets) offset = series_of(offset);
        } else if (op == operation::select) {
            rule.addends = {{series_of(args[1]), 1}, {series_of(args[2]), 1}};
            rule.condition = series_of(args[0]);
        } else if (op == operation::divide || op == operation::sqrt) {
            // Solves y * b = a, or y * y = a, for the one unknown coefficient.
            series_rule rest{new_series(no_node)};
            add_term(rest, {args[0], no_node, false});
            if (op == operation::sqrt || varies_[args[1]])
                add_term(rest, {id, op == operation::sqrt ? id : args[1], true});
            rule.scaled = {{rest.out, new_series(helpers_[id][0]), false}};
            ordered_[{id, 0}] = std::move(rest);
        } else {
            rule.scale = series_rule::scaling::over_order;
            for (std::size_t i = 0; i < arity(op); ++i) {
                const node_id slope = helpers_[id][i];
                const bool negative = tape_.nodes[slope].op == operation::negate;
                if (varies_[args[i]])
                    rule.products.push_back({derivative_of(args[i]),
                                             series_of(negative ? tape_.nodes[slope].args[0] : slope),
                                             negative});
            }
            if (op == operation::exp || op == operation::expm1 || op == operation::tanh ||
                op == operation::cosh)
                program_.saturating.push_back(series_of(args[0]));
        }
        ordered_[{id, 1}] = std::move(rule);
    }

    tape tape_;
    std::vector<bool> varies_;
    std::map<node_id, helpers> helpers_;
    std::map<node_id, node_id> series_;
    std::map<std::pair<node_id, int>, series_rule> ordered_; ///< by node: before it, itself, after it
    std::vector<node_id> pending_;
    std::vector<node_id> valued_nodes_;
    series_program program_;
};

/// The model's inputs are x and t; its outputs are the rates, then the event functions.
template <class = void>
std::shared_ptr<const series_program> compile_series(const tape& model) {
    return std::make_shared<const series_program>(
        series_compiler::compile(series_shortcuts::applied_to(model)));
}

} // namespace furiko::detail
