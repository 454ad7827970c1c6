#pragma once

#include <furiko/detail/digits/proof/formulas.hpp>
#include <furiko/detail/tape/formula_text.hpp>
#include <furiko/numbers/pi.hpp>
#include <map>
#include <optional>

namespace furiko::detail {

/// Proves from the form of a model that it repeats itself after some turns of its angles and after a time
/// near T (lemma 16). That time is 2 pi q / w, with a rational q and a product w of the model's constants.
class repetition {
public:
    /// The true period, which for a model that does not read the time is T. Missing if there is no proof.
    /// `rates` takes the state and the time, and all its outputs must repeat.
    static std::optional<proof::ball> period_near(const any_bits& period, const tape& rates,
                                                  const std::vector<int>& turns) {
        repetition found(period, rates, turns);
        for (node_id id = 0; id < rates.size(); ++id) found.changes_.push_back(found.change_of(id));
        for (const node_id id : rates.outputs)
            if (const auto& change = found.changes_[id]; !change || !change->is_none()) return {};
        if (!found.cycles_) return proof::ball{period};
        return proof::whole_turn() * proof::ball::of(*found.cycles_) / found.value_of(found.frequency_);
    }

private:
    /// Nodes that are constant but not known to be rational, each with its power.
    using product = std::map<node_id, int>;

    /// What becomes of a node: it changes its sign, or it grows by (per_time T + 2 pi turns) w.
    struct change {
        bool flips = false;
        exact per_time = 0, turns = 0;
        product w{};

        bool grows() const { return per_time != 0 || turns != 0; }
        bool is_none() const { return !flips && !grows(); }
    };

    repetition(const any_bits& period, const tape& rates, const std::vector<int>& turns)
        : period_(period), rates_(rates), turns_(turns), varies_(rates.dependent_on(rates.inputs)) {}

    std::optional<change> change_of(node_id id) {
        const auto& [op, args] = rates_.nodes[id];
        if (op == operation::input)
            return args[0] < turns_.size() ? change{false, 0, turns_[args[0]]} : change{false, 1};
        if (const char* name = kink_name(rates_, id); name != nullptr && name == std::string_view("abs"))
            return changes_[args[2]] && !changes_[args[2]]->grows() ? std::optional(change{}) : std::nullopt;
        const auto operands = rates_.nodes[id].operands();
        if (std::any_of(operands.begin(), operands.end(), [&](node_id each) { return !changes_[each]; }))
            return {};
        if (std::all_of(operands.begin(), operands.end(),
                        [&](node_id each) { return changes_[each]->is_none(); }))
            return change{};

        const change &a = *changes_[args[0]], &b = *changes_[operands.back()];
        switch (op) {
        case operation::negate: return negated(a);
        case operation::add: return sum(a, b);
        case operation::subtract: return sum(a, negated(b));
        case operation::multiply:
        case operation::divide:
            if (!a.grows() && !b.grows()) return change{a.flips != b.flips};
            if (!varies_[args[1]]) return scaled(a, args[1], op == operation::multiply ? 1 : -1);
            return op == operation::multiply && !varies_[args[0]] ? scaled(b, args[0], 1) : std::nullopt;
        case operation::sin:
        case operation::cos:
        case operation::tan: return of_wave(op, a);
        default: return {};
        }
    }

    static change negated(const change& a) { return {a.flips, -a.per_time, -a.turns, a.w}; }

    static std::optional<change> sum(const change& a, const change& b) {
        if (a.flips != b.flips || (a.grows() && b.grows() && a.w != b.w)) return {};
        return change{a.flips, a.per_time + b.per_time, a.turns + b.turns, a.grows() ? a.w : b.w};
    }

    /// Times a constant to the power 1 or -1.
    std::optional<change> scaled(change a, node_id constant, int power) const {
        const auto& [op, args] = rates_.nodes[constant];
        if (const exact* value = rates_.constant_at(constant);
            value != nullptr && rates_.rounded_bits_at(constant) == 0) {
            if (*value == 0) return {};
            for (exact* each : {&a.per_time, &a.turns}) *each *= power > 0 ? *value : 1 / *value;
        } else if (op == operation::multiply && rates_.constant_at(args[0]) != nullptr) {
            const std::optional<change> part = scaled(a, args[0], power);
            return part ? scaled(*part, args[1], power) : part;
        } else if ((a.w[constant] += power) == 0) {
            a.w.erase(constant);
        }
        return a;
    }

    /// The angle has to grow by a whole number of half turns. The first that reads the time decides the
    /// period.
    std::optional<change> of_wave(operation op, const change& angle) {
        if (angle.flips) return change{op != operation::cos};
        if (angle.turns != 0 && !angle.w.empty()) return {};
        exact half_turns = 2 * angle.turns;
        if (angle.per_time != 0) {
            if (!cycles_) {
                frequency_ = angle.w;
                const any_bits nearest = nearbyint(
                    angle.per_time * value_of(angle.w).middle * period_ / pi<any_bits>() + half_turns);
                if (!in_range(nearest)) return {};
                cycles_ = (exact(nearest) - half_turns) / (2 * angle.per_time);
            }
            if (angle.w != frequency_) return {};
            half_turns += 2 * angle.per_time * *cycles_;
        }
        if (fraction::denominator(half_turns) != 1) return {};
        return change{op != operation::tan && fraction::denominator(half_turns / 2) != 1};
    }

    proof::ball value_of(const product& w) const {
        proof::ball total{1};
        for (const auto& [id, power] : w) {
            const tape constant = proof::in_primitives(rates_.computing(std::array{id}));
            const proof::ball factor =
                proof::evaluate(constant, std::vector<proof::ball>(constant.inputs))[0];
            for (int k = 0; k < std::abs(power); ++k) total = power > 0 ? total * factor : total / factor;
        }
        return total;
    }

    const any_bits& period_;
    const tape& rates_;
    const std::vector<int>& turns_;
    std::vector<bool> varies_;
    std::vector<std::optional<change>> changes_; ///< missing where it is not known
    std::optional<exact> cycles_;                ///< q
    product frequency_;                          ///< w
};

} // namespace furiko::detail
