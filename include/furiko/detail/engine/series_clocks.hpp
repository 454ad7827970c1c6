#pragma once

#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <map>
#include <vector>

namespace furiko::detail {

/// Takes the time out of a model. Whatever has the form a t + b becomes an input, a clock, so that t - 1e9,
/// sin(30 t) and mod(t, 20) keep their digits however late it is.
class series_clocks {
public:
    /// The model's inputs are `size` components, the time and the flags.
    series_clocks(const tape& model, std::size_t size)
        : model_(model), size_(size), varies_(model.dependent_on(model.inputs)), is_affine_(model.size()) {
        for (node_id id = 0; id < model.size(); ++id) {
            is_affine_[id] = is_affine(id);
            if (is_affine_[id]) continue;
            for (const node_id operand : model.nodes[id].operands()) note_reader(operand, period_for(id));
        }
        for (const node_id id : model.outputs) note_reader(id, no_node);
    }

    clock_program clocks() const {
        const tape values = model_.computing(nodes_);
        std::vector<bool> is_angle;
        for (const node_id period : periods_) is_angle.push_back(period == whole_turn);
        const tape periods = record([&](recording& /*session*/) {
            expressions outputs;
            for (const node_id period : periods_)
                outputs.push_back(period >= whole_turn ? expression()
                                                       : replay(model_.computing({&period, 1}),
                                                                expressions(model_.inputs))[0]);
            return outputs;
        });
        return {record([&](recording& session) {
                    expressions inputs(model_.inputs);
                    const expressions time{inputs[size_] = session.input()};
                    expressions outputs = replay(values, inputs);
                    for (const expression& rate : tangent(outputs, time, expressions{1}))
                        outputs.push_back(rate);
                    return outputs;
                }),
                is_angle, periods};
    }

    /// The model with the clocks in place of the time. Their rates follow those of the state.
    tape timeless(const clock_program& clock) const {
        return record([&](recording& session) {
            expressions inputs = session.inputs(size_);
            const expressions readings = session.inputs(nodes_.size());
            const auto reading = [&](node_id id, node_id period) {
                const auto found = numbers_.find({id, period});
                return found == numbers_.end() ? expression(0) : readings[found->second];
            };
            inputs.push_back(reading(time_, no_node));
            for (const expression& flag : session.inputs(model_.inputs - size_ - 1)) inputs.push_back(flag);

            expressions outputs = replay(
                model_, inputs,
                [&](node_id id, const std::array<expression, 3>& operands) -> std::optional<expression> {
                    const auto& [op, args] = model_.nodes[id];
                    if (is_affine_[id]) return reading(id, no_node);
                    const bool drops_periods = period_for(id) != no_node && is_affine_[args[0]];
                    const expression first = drops_periods ? reading(args[0], period_for(id)) : operands[0];
                    if (op == operation::remainder && varies_[id]) return first;
                    return drops_periods ? std::optional(expression::apply(op, first)) : std::nullopt;
                });
            const expressions at_zero = replay(clock.function, expressions{0});
            outputs.insert(outputs.begin() + static_cast<std::ptrdiff_t>(size_),
                           at_zero.begin() + std::ssize(nodes_), at_zero.end());
            return outputs;
        });
    }

private:
    static constexpr node_id whole_turn = no_node - 1;

    /// What a clock may lose multiples of, as far as this node reads it: a constant, a whole turn, or
    /// no_node.
    node_id period_for(node_id id) const {
        const auto& [op, args] = model_.nodes[id];
        if (op == operation::sin || op == operation::cos) return whole_turn;
        return op == operation::remainder && !varies_[args[1]] ? args[1] : no_node;
    }

    bool is_affine(node_id id) {
        const auto& [op, args] = model_.nodes[id];
        const auto fits = [this](node_id operand) { return is_affine_[operand] || !varies_[operand]; };
        if (!varies_[id]) return false;
        switch (op) {
        case operation::input:
            if (args[0] == size_) time_ = id;
            return args[0] == size_;
        case operation::negate: return fits(args[0]);
        case operation::add:
        case operation::subtract: return fits(args[0]) && fits(args[1]);
        case operation::multiply:
            return fits(args[0]) && fits(args[1]) && varies_[args[0]] != varies_[args[1]];
        case operation::divide: return fits(args[0]) && !varies_[args[1]];
        default: return false;
        }
    }

    void note_reader(node_id id, node_id period) {
        if (!is_affine_[id] || !numbers_.try_emplace({id, period}, nodes_.size()).second) return;
        nodes_.push_back(id);
        periods_.push_back(period);
    }

    const tape& model_;
    std::size_t size_;
    std::vector<bool> varies_, is_affine_;
    node_id time_ = no_node;
    std::vector<node_id> nodes_, periods_; ///< of the clocks
    std::map<std::pair<node_id, node_id>, std::size_t> numbers_;
};

} // namespace furiko::detail
