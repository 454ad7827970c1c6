#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <furiko/numbers/pi.hpp>
#include <map>
#include <optional>
#include <vector>

namespace furiko::detail {

/// What must not be negative for op(a, b) to be defined. A divisor may have either sign, so it has none.
inline std::optional<expression> domain_margin(operation op, const expression& a, const expression& b) {
    if (op == operation::pow) {
        const exact* known = b.constant_value();
        return known != nullptr && fraction::denominator(*known) == 1 ? std::nullopt : std::optional(a);
    }
    return by_rules(op, std::optional<expression>(), [&]<class Rules>(Rules) {
        if constexpr (functions::has_margin<Rules>)
            return std::optional(Rules::margin(a));
        else
            return std::nullopt;
    });
}

/// Makes a model smooth between the roots of its switches. Each comparison a < b becomes a flag, which holds
/// for a whole step, and a switch b - a, at whose root the step ends.
class series_switches {
public:
    /// The model's outputs are `size` rates, then the events. The flags follow its inputs, and the switches
    /// its outputs.
    static tape applied_to(const tape& model, std::size_t size) {
        recording session;
        series_switches rewriter(model, session, size);
        expressions outputs =
            replay(model, session.inputs(model.inputs),
                   [&](node_id id, const operands& args) { return rewriter.replace(id, args); });
        // An event has no sign where it is undefined.
        for (std::size_t i = size; i < outputs.size(); ++i)
            outputs[i] = choose(rewriter.undefined_[model.outputs[i]], 0, outputs[i]);
        outputs.insert(outputs.end(), rewriter.switches_.begin(), rewriter.switches_.end());
        return session.finish(outputs);
    }

private:
    using operands = std::array<expression, 3>;

    series_switches(const tape& model, recording& session, std::size_t size)
        : model_(model), session_(session), varies_(model.dependent_on(model.inputs)),
          undefined_(model.size()), never_negative_(model.size()) {
        std::vector<node_id> tested(model.outputs.begin() + static_cast<std::ptrdiff_t>(size),
                                    model.outputs.end());
        for (node_id id = 0; id < model.size(); ++id) {
            if (is_comparison(model.nodes[id].op)) tested.push_back(id);
            never_negative_[id] = is_never_negative(id);
        }
        is_tested_ = model.needed_by(tested);
    }

    static expression choose(const expression& flag, const expression& then, const expression& other) {
        return expression_condition(flag).choose(then, other);
    }

    /// Sums of squares, above all, need no switch under a root.
    bool is_never_negative(node_id id) const {
        const auto& [op, args] = model_.nodes[id];
        if (const exact* value = model_.constant_at(id)) return *value >= 0;
        if (op == operation::multiply && args[0] == args[1]) return true;
        if (op == operation::add || op == operation::multiply || op == operation::divide)
            return never_negative_[args[0]] && never_negative_[args[1]];
        return by_rules(op, false, [](auto rules) { return rules.is_never_negative; });
    }

    /// The flag for 0 < excess, which is false where `undefined` is set.
    expression is_positive(const expression& excess, const expression& undefined) {
        const expression function = choose(undefined, -1, excess);
        if (const exact* known = function.constant_value()) return *known > 0 ? 1 : 0;
        const auto [entry, is_new] = flags_.try_emplace(function.id());
        if (is_new) {
            switches_.push_back(function);
            entry->second = session_.input();
        }
        return entry->second;
    }

    std::optional<expression> replace(node_id id, const operands& args) {
        const auto& [op, old] = model_.nodes[id];
        expression undefined = 0;
        if (op == operation::select)
            undefined = choose(args[0], undefined_[old[1]], undefined_[old[2]]);
        else
            for (const node_id operand : model_.nodes[id].operands())
                undefined = choose(undefined_[operand], 1, undefined);

        if (is_comparison(op)) {
            if (!varies_[id]) return {};
            return choose(undefined, op == operation::less ? 0 : 1,
                          is_positive(args[1] - args[0], undefined));
        }
        // A comparison with NaN has an answer, so it has to know where its operands are NaN.
        if (is_tested_[id]) {
            const std::optional<expression> margin = domain_margin(op, args[0], args[1]);
            if (margin && !(margin->id() == args[0].id() && never_negative_[old[0]]))
                undefined = choose(varies_[id] ? is_positive(-*margin, undefined)
                                               : expression::apply(operation::less, *margin, 0),
                                   1, undefined);
            undefined_[id] = undefined;
        }
        if (op == operation::atan2 && varies_[id]) return angle(args[0], args[1], undefined);
        return {};
    }

    /// Each half of the plane gets a form of atan2 whose branch cut lies in the other half.
    expression angle(const expression& y, const expression& x, const expression& undefined) {
        const expression is_left = is_positive(-x, undefined);
        const expression is_below = is_positive(choose(is_left, -y, -1), undefined);
        const expression half_turn = choose(is_below, -pi<expression>(), pi<expression>());
        return atan2(choose(is_left, -y, y), choose(is_left, -x, x)) + choose(is_left, half_turn, 0);
    }

    const tape& model_;
    recording& session_;
    std::vector<bool> varies_;
    expressions undefined_; ///< flags, for the nodes that comparisons and events read
    std::vector<bool> never_negative_, is_tested_;
    expressions switches_;
    std::map<node_id, expression> flags_;
};

} // namespace furiko::detail
