#pragma once

#include <furiko/detail/engine/series_clocks.hpp>
#include <furiko/detail/engine/series_shortcuts.hpp>
#include <furiko/detail/engine/series_switches.hpp>
#include <map>
#include <vector>

namespace furiko::detail {

/// Every function y = f(u) follows from its derivative rule: k y[k] = sum of j u[j] f'(u)[k - j].
class series_compiler {
public:
    /// The model's inputs are x and t; its outputs are the rates, then the event functions.
    static series_program compile(const tape& model) { return series_compiler(model).program_; }

private:
    /// For a node that is no sum: the derivatives by its operands, or for a/b and sqrt the factor to solve
    /// by; and then the margin of its domain.
    using helpers = std::array<node_id, 3>;

    explicit series_compiler(const tape& model) {
        const std::size_t size = program_.size = model.inputs - 1;
        program_.events = model.outputs.size() - size;
        program_.remarks = model.remarks;
        const auto [smooth, origins, stairs] = series_switches::applied_to(model, size);
        for (const std::size_t i : stairs) program_.stairs.push_back(program_.events + i);
        const series_clocks clocks(smooth, size);
        program_.clock = clocks.clocks();
        const std::size_t integrated = size + program_.clock.is_angle.size();
        record_with_helpers(clocks.timeless(program_.clock), integrated);
        extend_varies(tape_, integrated, varies_);

        std::vector<bool> keep = varies_;
        keep.flip();
        for (const node_id id : tape_.outputs) keep[id] = true;
        const sum_finder sums(tape_, keep);

        const std::vector<bool> reads_time = tape_.dependent_on(integrated, size);
        const std::vector<bool> reads_switch = readers_of_flags(integrated);
        for (std::size_t i = 0; i < integrated; ++i) series_of(tape_.outputs[i]);
        for (std::size_t i = 0; i < integrated; ++i)
            program_.rates.push_back(series_of(tape_.outputs[integrated + i]));
        for (const node_id id :
             std::span(tape_.outputs).subspan(2 * integrated, smooth.outputs.size() - size)) {
            program_.watched.push_back(series_of(id));
            program_.watched_reads_time.push_back(reads_time[id]);
            program_.watched_reads_switch.push_back(reads_switch[id]);
        }
        while (!pending_.empty()) {
            const node_id id = pending_.back();
            pending_.pop_back();
            add_rules(id, sums);
        }
        put_in_order();

        program_.step = new_series(no_node);
        for (node_id i = 0; i < integrated; ++i)
            program_.integrals.push_back(
                {i, {}, {{program_.rates[i], program_.step, false}}, {}, series_rule::scaling::over_order});
        program_.values = tape_.computing(valued_nodes_);
    }

    /// The whole number of a stair reads flags too, but is the same on both sides of that stair's switch.
    std::vector<bool> readers_of_flags(std::size_t first_flag) const {
        std::vector<bool> reads;
        for (const node& each : tape_.nodes) {
            bool found = each.op == operation::input && each.args[0] >= first_flag;
            for (const node_id operand : each.operands()) found = found || reads[operand];
            reads.push_back(found && each.op != operation::quotient);
        }
        return reads;
    }

    /// Which nodes vary within a step. The scale of a hypot cancels, so it may stay as it is at the start.
    static void extend_varies(const tape& function, std::size_t integrated, std::vector<bool>& varies) {
        for (auto id = static_cast<node_id>(varies.size()); id < function.size(); ++id) {
            const node& each = function.nodes[id];
            bool found = each.op == operation::input && each.args[0] < integrated;
            for (const node_id operand : each.operands()) found = found || varies[operand];
            varies.push_back(found && each.op != operation::hypot_scale && each.op != operation::quotient);
        }
    }

    /// The shortcuts leave a pow only where its exponent stays as it is during a step.
    static std::size_t moving_operands(operation op) { return op == operation::pow ? 1 : arity(op); }

    static bool needs_helpers(operation op) {
        return op != operation::input && op != operation::select && op != operation::zero_times &&
               !sum_finder::is_sum(op);
    }

    static expressions helpers_of(node_id id, const std::vector<bool>& varies) {
        const node each = current_builder()->recorded().nodes[id];
        const expression a = expression::from_node(each.args[0]), b = expression::from_node(each.args[1]);
        expressions found{0, 0, domain_margin(each.op, a, b).value_or(0)};
        if (each.op == operation::divide)
            found[0] = 1 / b;
        else
            for (std::size_t i = 0; i < moving_operands(each.op); ++i)
                if (varies[each.args[i]]) found[i] = chain_rule(id, i, 1);
        return found;
    }

    void record_with_helpers(const tape& model, std::size_t integrated) {
        recording session;
        expressions outputs = session.inputs(model.inputs);
        const expressions results = replay(model, outputs);
        outputs.resize(integrated);
        outputs.insert(outputs.end(), results.begin(), results.end());

        // The helpers are appended to the tape, and get helpers of their own in turn.
        const std::size_t first_function = outputs.size();
        const tape& growing = session.builder().recorded();
        std::vector<bool> varies;
        for (node_id id = 0; id < growing.size(); ++id) {
            extend_varies(growing, integrated, varies);
            if (!varies[id] || !needs_helpers(growing.nodes[id].op)) continue;
            outputs.push_back(expression::from_node(id));
            for (const expression& helper : helpers_of(id, varies)) outputs.push_back(helper);
        }
        tape_ = session.finish(outputs);
        for (std::size_t i = first_function; i < outputs.size(); i += 4)
            helpers_[tape_.outputs[i]] = {tape_.outputs[i + 1], tape_.outputs[i + 2], tape_.outputs[i + 3]};
    }

    node_id new_series(node_id valued_node) {
        program_.value_of.push_back(valued_node == no_node ? no_node
                                                           : static_cast<node_id>(valued_nodes_.size()));
        if (valued_node != no_node) valued_nodes_.push_back(valued_node);
        return static_cast<node_id>(program_.value_of.size() - 1);
    }

    node_id series_of(node_id id) {
        const auto [entry, is_new] = series_.try_emplace(id);
        if (!is_new) return entry->second;
        entry->second = new_series(id);
        if (!varies_[id])
            program_.constants.push_back(entry->second);
        else if (tape_.nodes[id].op != operation::input)
            pending_.push_back(id);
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
            (varies_[term.a] ? rule.addends : rule.offsets).push_back({series_of(term.a), sign});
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
        series_node& meaning = nodes_[id] = {sum_finder::is_sum(op) ? operation::add : op, rule.out};
        if (sum_finder::is_sum(op)) {
            for (const signed_product& term : sums.terms_of(id, 16)) add_term(rule, term);
            for (const auto* terms : {&rule.products, &rule.scaled})
                for (const signed_product& term : *terms)
                    meaning.needs.insert(meaning.needs.end(), {term.a, term.b});
            for (const series_rule::addend& term : rule.addends) meaning.needs.push_back(term.series);
        } else if (op == operation::select) {
            rule.addends = {{series_of(args[1]), 1}, {series_of(args[2]), 1}};
            rule.condition = series_of(args[0]);
            program_.has_choices = true;
        } else {
            for (std::size_t i = 0; i < arity(op); ++i)
                meaning.needs.push_back(meaning.operands[i] = series_of(args[i]));
            if (op == operation::divide || op == operation::sqrt)
                add_solution(id, rule);
            else if (op != operation::zero_times)
                add_integral(id, rule, meaning);
            if (op != operation::zero_times && varies_[helpers_[id][2]])
                meaning.needs.push_back(meaning.guard = series_of(helpers_[id][2]));
        }
        ordered_[{id, 1}] = std::move(rule);
    }

    /// Solves y * b = a, or y * y = a, for the one unknown coefficient.
    void add_solution(node_id id, series_rule& rule) {
        const auto& [op, args] = tape_.nodes[id];
        series_rule rest{new_series(no_node)};
        add_term(rest, {args[0], no_node, false});
        if (op == operation::sqrt || varies_[args[1]])
            add_term(rest, {id, op == operation::sqrt ? id : args[1], true});
        rule.scaled = {{rest.out, new_series(helpers_[id][0]), false}};
        ordered_[{id, 0}] = std::move(rest);
    }

    void add_integral(node_id id, series_rule& rule, series_node& meaning) {
        const auto& [op, args] = tape_.nodes[id];
        rule.scale = series_rule::scaling::over_order;
        for (std::size_t i = 0; i < moving_operands(op); ++i) {
            if (!varies_[args[i]]) continue;
            const node_id slope = helpers_[id][i];
            const bool negative = tape_.nodes[slope].op == operation::negate;
            meaning.slopes[i] = series_of(negative ? tape_.nodes[slope].args[0] : slope);
            rule.products.push_back({derivative_of(args[i]), meaning.slopes[i], negative});
            if (has_algebraic_slope(op)) meaning.needs.push_back(meaning.slopes[i]);
        }
    }

    /// A function is bounded after its guard and its algebraic slope, which are at most 7 operations deep.
    void put_in_order() {
        for (auto& [place, rule] : ordered_) {
            if (place.second == 1) nodes_[place.first].rule = program_.rules.size();
            program_.rules.push_back(std::move(rule));
        }
        std::vector<std::size_t> levels(tape_.size());
        std::multimap<std::size_t, series_node*> by_level;
        for (node_id id = 0; id < tape_.size(); ++id) {
            const node& each = tape_.nodes[id];
            for (const node_id operand : each.operands()) levels[id] = std::max(levels[id], levels[operand]);
            levels[id] = varies_[id] ? levels[id] + (has_algebraic_slope(each.op) ? 8U : 1U) : 0;
            if (const auto found = nodes_.find(id); found != nodes_.end())
                by_level.emplace(levels[id], &found->second);
        }
        for (const auto& [level, each] : by_level) program_.nodes.push_back(std::move(*each));
    }

    tape tape_;
    std::vector<bool> varies_;
    std::map<node_id, helpers> helpers_;
    std::map<node_id, node_id> series_;
    std::map<std::pair<node_id, int>, series_rule> ordered_; ///< by node: before it, itself, after it
    std::map<node_id, series_node> nodes_;
    std::vector<node_id> pending_;
    std::vector<node_id> valued_nodes_;
    series_program program_;
};

} // namespace furiko::detail
