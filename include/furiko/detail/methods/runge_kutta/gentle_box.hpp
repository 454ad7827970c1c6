#pragma once

#include <furiko/detail/bounds/interval.hpp>
#include <numbers>
#include <vector>

namespace furiko::detail {

/// Shows by interval arithmetic that nothing can hide between the stages of a step, which spares most steps
/// the costlier bound of their series.
///
/// A function can be narrower than its operands only in three ways: an operand comes near a pole or an edge
/// of the domain, an exponential or a wave runs through many of its own units, or a power is high. An
/// operation is gentle where none of this happens. A model of gentle operations varies no faster than the
/// step itself, so the stages see it all. A box that fails costs time and no accuracy.
template <bound_number Real>
class gentle_box {
public:
    using range = interval<Real>;

    explicit gentle_box(const tape& function) : ranges_(function.size()), is_wild_(function.size()) {
        const std::vector<bool> checked = may_hide(function);
        std::vector<bool> has_range(function.size()), leads_to_check = checked;
        for (node_id id = 0; id < function.size(); ++id)
            for (const node_id operand : function.nodes[id].operands())
                leads_to_check[id] = leads_to_check[id] || leads_to_check[operand];
        for (node_id id = function.size(); id-- > 0;) {
            const auto& [op, args] = function.nodes[id];
            if (checked[id] && (op == operation::multiply || op == operation::pow)) has_range[id] = true;
            if (op == operation::select && leads_to_check[id]) has_choices_ = has_range[args[0]] = true;
            if (checked[id] && op == operation::divide) has_range[args[1]] = true;
            if (has_range[id] || (checked[id] && op != operation::divide))
                for (const node_id operand : function.nodes[id].operands()) has_range[operand] = true;
        }
        for (node_id id = 0; id < function.size(); ++id) {
            const node& each = function.nodes[id];
            if (const exact* value = function.constant_at(id); value != nullptr && has_range[id])
                ranges_[id].low = ranges_[id].high = rough(*value);
            else if (each.op == operation::input && has_range[id])
                inputs_.push_back({each.args[0], id});
            else if (has_range[id] || checked[id] || (has_choices_ && leads_to_check[id]))
                work_.push_back({each, id, has_range[id], checked[id]});
        }
        outputs_ = function.outputs;
    }

    /// The operations that could hide anything. A polynomial of low degree has none.
    static std::vector<node_id> suspects(const tape& function) {
        const std::vector<bool> checked = may_hide(function);
        std::vector<node_id> found;
        for (node_id id = 0; id < function.size(); ++id)
            if (checked[id]) found.push_back(id);
        return found;
    }

    /// An input goes from one value to another, and strays from the line between them by at most `sway`.
    struct path {
        Real from, to, sway;
    };

    /// path_of(i) is that of input i along a step. A box around many steps is kept. Any part of a gentle box
    /// is gentle, so the answer does not depend on the steps before.
    template <std::invocable<std::size_t> Path>
    bool holds(const Path& path_of) {
        bool is_inside = is_known_;
        for (input& each : inputs_) {
            const auto [from, to, sway] = path_of(each.number);
            each.step = {std::min(from, to) - sway, std::max(from, to) + sway};
            each.rises = to > from;
            if (!(from - from + to - to + sway < infinity)) return false;
            is_inside = is_inside && each.step.low >= each.box.low && each.step.high <= each.box.high;
        }
        if (is_inside) return true;
        is_known_ = is_gentle(steps_ahead_);
        steps_ahead_ = is_known_ ? std::min(steps_ahead_ * 1.125, 64.0) : std::max(steps_ahead_ / 2, 2.0);
        return is_known_ || is_gentle(0);
    }

private:
    /// The distance to a pole or an edge may change by this factor, and so may a power.
    static constexpr double spread = 4;
    /// An exponential then changes by about that factor too, and a wave by a quarter of its period.
    static constexpr double units = 1.5;
    /// No polynomial of a lower degree vanishes at the six times of dopri5's stages.
    static constexpr int high_power = 6;

    struct input {
        std::size_t number;
        node_id id;
        range step{}, box{};
        bool rises = false;
    };
    struct instruction {
        node what;
        node_id out;
        bool has_range, is_checked;
    };

    static Real rough(const exact& value) {
        if constexpr (std::same_as<Real, double>)
            return value.as<double>();
        else
            return roughly<Real>(value.as<any_bits>());
    }

    /// A whole power is recorded as products of one base.
    static std::vector<bool> may_hide(const tape& function) {
        const std::vector<bool> varies = function.dependent_on(function.inputs);
        std::vector<bool> found(function.size());
        std::vector<node_id> base(function.size());
        std::vector<int> power(function.size());
        for (node_id id = 0; id < function.size(); ++id) {
            const auto& [op, args] = function.nodes[id];
            const auto [a, b, c] = args;
            base[id] = id;
            if (!varies[id]) continue;
            if (op == operation::multiply && base[a] == base[b]) {
                base[id] = base[a];
                power[id] = std::min(power[a] + power[b], high_power + 1);
                found[id] = power[id] > high_power;
            } else if (op == operation::negate || (op == operation::multiply && !varies[a])) {
                base[id] = base[op == operation::negate ? a : b];
                power[id] = power[op == operation::negate ? a : b];
            } else if (is_rational(op) || op == operation::select) {
                for (const node_id each : function.nodes[id].operands())
                    power[id] = std::max(power[id], power[each]);
                found[id] = op == operation::divide && varies[b];
            } else {
                power[id] = 1;
                found[id] = op != operation::input && op < operation::zero_times && !is_comparison(op);
            }
        }
        return found;
    }

    bool is_gentle(double steps_ahead) {
        for (input& each : inputs_) {
            const Real ahead = steps_ahead * (each.step.high - each.step.low), behind = ahead / 8;
            ranges_[each.id] = each.box = {each.step.low - (each.rises ? behind : ahead),
                                           each.step.high + (each.rises ? ahead : behind)};
        }
        for (const instruction& next : work_) {
            if (next.has_range) ranges_[next.out] = range_of_result(next.what);
            const bool is_wild = next.is_checked && !is_gentle(next);
            if (has_choices_)
                is_wild_[next.out] = is_wild || reads_wild(next.what);
            else if (is_wild)
                return false;
        }
        return !has_choices_ ||
               std::none_of(outputs_.begin(), outputs_.end(), [&](node_id id) { return is_wild_[id]; });
    }

    /// The branch that a `select` does not take may do what it likes.
    bool reads_wild(const node& each) const {
        if (each.op == operation::select) return is_wild_[chosen(each)];
        const auto operands = each.operands();
        return std::any_of(operands.begin(), operands.end(), [&](node_id id) { return is_wild_[id]; });
    }
    node_id chosen(const node& each) const { return each.args[ranges_[each.args[0]].most() > 0 ? 1 : 2]; }

    bool is_gentle(const instruction& next) const {
        const range& u = ranges_[next.what.args[0]];
        const auto keeps_size = [](const range& x) {
            return x.most() <= spread * x.least() && x.most() < infinity;
        };
        const auto width = [](const range& x) { return x.high - x.low; };
        const range one{1, 1};
        switch (next.what.op) {
        case operation::multiply: return keeps_size(ranges_[next.out]);
        case operation::divide: return keeps_size(ranges_[next.what.args[1]]);
        case operation::pow: return keeps_size(u) && keeps_size(ranges_[next.out]);
        case operation::sqrt:
        case operation::cbrt:
        case operation::log: return keeps_size(u);
        case operation::log1p: return keeps_size(one + u);
        case operation::acosh: return keeps_size(u + -one);
        case operation::asin:
        case operation::acos:
        case operation::atanh: return keeps_size(one + u) && keeps_size(one + -u);
        case operation::tanh:
        case operation::atan:
        case operation::asinh: return width(u) <= units || keeps_size(u);
        case operation::atan2: {
            const range& v = ranges_[next.what.args[1]];
            return keeps_size(u.squared() + v.squared()) &&
                   width(u) + width(v) <= units * std::max(u.least(), v.least());
        }
        case operation::sin:
        case operation::cos:
        case operation::exp:
        case operation::expm1:
        case operation::sinh:
        case operation::cosh: return width(u) <= units;
        default: return false;
        }
    }

    range range_of_result(const node& each) const {
        const range &a = ranges_[each.args[0]], &b = ranges_[each.operands().back()];
        switch (each.op) {
        case operation::add: return a + b;
        case operation::subtract: return a + -b;
        case operation::negate: return -a;
        case operation::multiply: return &a == &b ? a.squared() : a * b;
        case operation::divide: return a * b.reciprocal();
        case operation::select: return ranges_[chosen(each)];
        case operation::zero_times: return {0, 0};
        case operation::hypot_scale: return {1, 1}; // it cancels
        case operation::less:
        case operation::less_or_nan: return a.low < b.low ? range{1, 1} : range{0, 0}; // of constants
        case operation::sin:
        case operation::cos: return range_of_wave(each.op, a);
        default: return range_of(each.op, a, b.low);
        }
    }

    /// A wave lies between its values at the ends, unless it has a crest or a trough between them.
    static range range_of_wave(operation op, const range& u) {
        if (!(u.high - u.low <= units && u.most() < 0x1p40)) return {-1, 1};
        const Real first = rough_value(op, u.low), last = rough_value(op, u.high);
        const auto half_turns = [&](const Real& x) {
            return from_rough<double>(x) * std::numbers::inv_pi - (op == operation::sin ? 0.5 : 0);
        };
        const double peak = std::floor(half_turns(u.high));
        if (peak < half_turns(u.low)) return range::around(std::min(first, last), std::max(first, last));
        return static_cast<std::int64_t>(peak) % 2 == 0 ? range::around(std::min(first, last), 1)
                                                        : range::around(-1, std::max(first, last));
    }

    std::vector<input> inputs_;
    std::vector<instruction> work_;
    std::vector<node_id> outputs_;
    std::vector<range> ranges_;
    std::vector<bool> is_wild_;
    bool has_choices_ = false, is_known_ = false;
    double steps_ahead_ = 8;
};

} // namespace furiko::detail
