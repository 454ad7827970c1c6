#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// In a series a quotient costs one Cauchy product, and a sine with its cosine two. So forms that save time
/// on single values are turned back: a * (1/b) into a/b, and the addition formulas into sin and cos.
/// Quotients are joined where their poles may cancel, so that a step sees a 0/0.
class series_shortcuts {
public:
    /// The tape of the same function, with fewer products of series.
    static tape applied_to(const tape& model, bool joins_poles) {
        series_shortcuts shortcuts(model);
        shortcuts.joins_poles_ = joins_poles;
        return record([&](recording& session) {
            return replay(model, session.inputs(model.inputs),
                          [&](node_id id, const operands& args) { return shortcuts.replace(id, args); });
        });
    }

private:
    using operands = std::array<expression, 3>;

    explicit series_shortcuts(const tape& model)
        : model_(model), varies_(model.dependent_on(model.inputs)), operands_(model.size()),
          uses_(model.size()) {
        for (const node& each : model.nodes)
            for (const node_id id : each.operands()) ++uses_[id];
        for (const node& each : model.nodes) {
            const auto operand_moves = [&](node_id id) { return moves_[id]; };
            const auto ids = each.operands();
            if (each.op == operation::input)
                moves_.push_back(!is_at_rest(each.args[0]));
            else
                moves_.push_back(!is_comparison(each.op) && each.op != operation::quotient &&
                                 std::any_of(ids.begin(), ids.end(), operand_moves));
        }
    }

    std::optional<expression> replace(node_id id, const operands& args) {
        operands_[id] = args;
        const auto& [op, old] = model_.nodes[id];
        // The recurrence of pow is for a constant exponent.
        if (op == operation::pow && moves_[old[1]]) return exp(args[1] * log(args[0]));
        // As a quotient, its poles are those of a divisor.
        if (op == operation::tan && varies_[id]) return sin(args[0]) / cos(args[0]);
        if (arity(op) != 2 || !varies_[old[0]] || !varies_[old[1]]) return {};
        if (op == operation::multiply && is_reciprocal(old[1])) return args[0] / operands_[old[1]][1];
        if (op == operation::multiply && is_reciprocal(old[0])) return args[1] / operands_[old[0]][1];
        if (op != operation::add && op != operation::subtract) return {};
        if (std::optional<expression> sum = joined(op, old[0], old[1], args)) return sum;
        if (!is_product_of_waves(old[0]) || !is_product_of_waves(old[1])) return {};
        return addition_formula(model_.nodes[old[0]].args, model_.nodes[old[1]].args, op == operation::add);
    }

    /// f(a) g(b) ± f'(a) g'(b), where a prime swaps sin and cos.
    std::optional<expression> addition_formula(const std::array<node_id, 3>& left,
                                               std::array<node_id, 3> right, bool adds) const {
        if (!are_partners(left[0], right[0])) std::swap(right[0], right[1]);
        if (!are_partners(left[0], right[0]) || !are_partners(left[1], right[1])) return {};
        const expression& a = operands_[left[0]][0];
        const expression& b = operands_[left[1]][0];
        if (is_sine(left[0]) != is_sine(left[1])) return sin(adds ? a + b : is_sine(left[0]) ? a - b : b - a);
        return adds ? cos(a - b) : is_sine(left[0]) ? -cos(a + b) : cos(a + b);
    }

    /// A component whose rate is zero, as a parameter's is. The last input is the time.
    bool is_at_rest(std::size_t input) const {
        const exact* rate = input + 1 < model_.inputs ? model_.constant_at(model_.outputs[input]) : nullptr;
        return rate != nullptr && *rate == 0;
    }

    struct quotient {
        expression numerator;
        node_id node;
    };

    /// A quotient, or a multiple of one, that nothing else reads.
    std::optional<quotient> lone_quotient(node_id id) const {
        const operation op = model_.nodes[id].op;
        if (uses_[id] != 1) return {};
        if (op == operation::divide) return quotient{operands_[id][0], id};
        if (op != operation::multiply || model_.constant_at(operand(id)) == nullptr) return {};
        std::optional<quotient> found = lone_quotient(operand(id, 1));
        if (found) found->numerator *= operands_[id][0];
        return found;
    }

    /// Those with one divisor, as in the derivative of a quotient, and those like coth u - 1/u.
    std::optional<expression> joined(operation op, node_id left, node_id right, const operands& args) const {
        const std::optional<quotient> a = lone_quotient(left), b = lone_quotient(right);
        if (!a || !b) return {};
        const expression &c = operands_[a->node][1], &d = operands_[b->node][1];
        if (c.id() == d.id()) return expression::apply(op, a->numerator, b->numerator) / c;
        if (!joins_poles_) return {};
        bool is_curved = false;
        if (vanishes_with(operand(a->node, 1), is_curved) != vanishes_with(operand(b->node, 1), is_curved) ||
            !is_curved)
            return {};
        // Far from the root the product of the divisors might overflow.
        return expression::if_less(1, 1 / (c * c + d * d + exact(1) / 2),
                                   expression::apply(op, a->numerator * d, b->numerator * c) / (c * d),
                                   expression::apply(op, args[0], args[1]));
    }

    /// The innermost node whose zero is a zero of this one. Notes whether a function lies between the two.
    node_id vanishes_with(node_id id, bool& is_curved) const {
        const auto is_one = [&](node_id other) {
            return model_.constant_at(other) != nullptr && *model_.constant_at(other) == 1;
        };
        while (true) {
            const auto& [op, args] = model_.nodes[id];
            if (op == operation::multiply && (!varies_[args[0]] || args[0] == args[1])) {
                id = args[1];
            } else if (op == operation::negate) {
                id = args[0];
            } else if (by_rules(op, false, [](auto rules) { return rules.has_simple_root; })) {
                id = args[0];
                is_curved = true;
            } else if (op == operation::subtract && is_one(args[0]) &&
                       model_.nodes[args[1]].op == operation::exp) {
                id = operand(args[1]);
                is_curved = true;
            } else {
                return id;
            }
        }
    }

    bool is_reciprocal(node_id id) const {
        const exact* top =
            model_.nodes[id].op == operation::divide ? model_.constant_at(operand(id)) : nullptr;
        return top != nullptr && *top == 1;
    }
    bool is_sine(node_id id) const { return model_.nodes[id].op == operation::sin; }
    bool is_wave(node_id id) const {
        return varies_[id] && (is_sine(id) || model_.nodes[id].op == operation::cos);
    }
    bool is_product_of_waves(node_id id) const {
        return model_.nodes[id].op == operation::multiply && is_wave(operand(id, 0)) &&
               is_wave(operand(id, 1));
    }
    bool are_partners(node_id a, node_id b) const { return a != b && operand(a) == operand(b); }
    node_id operand(node_id id, std::size_t i = 0) const { return model_.nodes[id].args[i]; }

    const tape& model_;
    std::vector<bool> varies_;
    std::vector<operands> operands_; ///< in the new recording
    std::vector<std::size_t> uses_;
    std::vector<bool> moves_; ///< within a step
    bool joins_poles_ = true;
};

} // namespace furiko::detail
