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
    struct smooth_model {
        /// The flags follow the model's inputs, and the switches its outputs. A `quotient` that is left keeps
        /// its first value for a whole step, and a `remainder` may be its operand less any fixed number of
        /// periods.
        tape function;
        /// For each switch, the comparison or the stair of the model that it stems from, or no_node.
        std::vector<node_id> origins;
        /// The switches of the stairs. After each comes its border.
        std::vector<std::size_t> stairs;
    };

    /// The model's outputs are `size` rates, then the events.
    static smooth_model applied_to(const tape& model, std::size_t size) {
        recording session;
        series_switches rewriter(model, session, size);
        expressions outputs =
            replay(model, session.inputs(model.inputs),
                   [&](node_id id, const operands& args) { return rewriter.replace(id, args); });
        // An event has no sign where it is undefined.
        for (std::size_t i = size; i < outputs.size(); ++i)
            outputs[i] = choose(rewriter.undefined_[model.outputs[i]], 0, outputs[i]);
        outputs.insert(outputs.end(), rewriter.switches_.begin(), rewriter.switches_.end());
        return {session.finish(outputs), std::move(rewriter.origins_), std::move(rewriter.stair_switches_)};
    }

private:
    using operands = std::array<expression, 3>;

    series_switches(const tape& model, recording& session, std::size_t size)
        : model_(model), session_(session), varies_(model.dependent_on(model.inputs)),
          undefined_(model.size()), never_negative_(model.size()), is_count_(model.size()) {
        std::vector<node_id> tested(model.outputs.begin() + static_cast<std::ptrdiff_t>(size),
                                    model.outputs.end());
        for (node_id id = 0; id < model.size(); ++id) {
            if (is_switch(model.nodes[id].op)) tested.push_back(id);
            is_count_[id] = model.nodes[id].op == operation::quotient ||
                            (keeps_whole(model.nodes[id].op) && reads_counts(id));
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

    static bool keeps_whole(operation op) {
        return op == operation::remainder || (is_rational(op) && op != operation::divide);
    }

    /// Whether its operands are whole numbers that stem from a stair. They may be equal for long, so their
    /// switch lies half way between two, where its sign is certain.
    bool reads_counts(node_id id) const {
        const auto ids = model_.nodes[id].operands();
        const auto is_count = [&](node_id each) -> bool { return is_count_[each]; };
        return std::any_of(ids.begin(), ids.end(), is_count) &&
               std::all_of(ids.begin(), ids.end(), [&](node_id each) {
                   const exact* value =
                       model_.rounded_bits_at(each) == 0 ? model_.constant_at(each) : nullptr;
                   return is_count(each) || (value != nullptr && fraction::denominator(*value) == 1);
               });
    }

    /// The flag for 0 < excess, which is false where `undefined` is set.
    expression is_positive(const expression& excess, const expression& undefined, node_id origin = no_node) {
        const expression function = choose(undefined, -1, excess);
        if (const exact* known = function.constant_value()) return *known > 0 ? 1 : 0;
        const auto [entry, is_new] = flags_.try_emplace(function.id());
        if (is_new) {
            switches_.push_back(function);
            origins_.push_back(origin);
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
                          is_positive(args[1] - args[0] - (reads_counts(id) ? half() : 0), undefined, id));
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
        if (!is_stair(op) || !varies_[id]) return {};
        const exact shift = reads_counts(id) ? half() : 0;
        const auto [whole, rest] = stair(id, args[0] + shift, args[1], undefined);
        return op == operation::quotient ? whole : rest - shift;
    }

    static exact half() { return exact(1) / 2; }

    /// floor(a / b) is m - 1 or m, for any whole m within 1 of a / b, and the switch m b - a tells which. So
    /// that no more than flags have to be kept, m is the next whole number above a / b while the switch is
    /// on, and else the next below, each with an eighth to spare. At a border, about 0.7 from m, the nearer
    /// one takes over, and with it the switch flips.
    std::pair<expression, expression> stair(node_id id, const expression& a, const expression& b,
                                            const expression& undefined) {
        const auto [entry, is_new] = stairs_.try_emplace({a.id(), b.id()});
        if (!is_new) return entry->second;
        const auto quotient = [&](const expression& x) {
            return expression::apply(operation::quotient, x, b);
        };
        const expression is_below = session_.input(), is_far = session_.input();
        const expression reduced = expression::apply(operation::remainder, a, b);
        const expression lead = choose(is_far, half(), choose(is_below, exact(7) / 8, exact(1) / 8));
        const expression beyond = reduced - b * quotient(reduced + lead * b), part = beyond / b;
        stair_switches_.push_back(switches_.size());
        switches_.insert(switches_.end(),
                         {choose(undefined, -1, -beyond), choose(undefined, -1, part * part - half())});
        origins_.insert(origins_.end(), {id, no_node});
        return entry->second = {quotient(a - beyond + b / 2) - choose(is_below, 1, 0),
                                beyond + choose(is_below, b, 0)};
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
    std::vector<bool> never_negative_, is_tested_, is_count_;
    expressions switches_;
    std::vector<node_id> origins_;
    std::vector<std::size_t> stair_switches_;
    std::map<std::pair<node_id, node_id>, std::pair<expression, expression>> stairs_;
    std::map<node_id, expression> flags_;
};

} // namespace furiko::detail
