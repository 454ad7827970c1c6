#pragma once

#include <furiko/detail/bounds/interval.hpp>
#include <numbers>
#include <vector>

namespace furiko::detail {

/// Runs a tape in interval arithmetic. Its comparisons must have become flags.
template <bound_number Real>
class tape_ranges {
public:
    using range = interval<Real>;

    explicit tape_ranges(const tape& function) : ranges_(function.size()) {
        for (node_id id = 0; id < function.size(); ++id) {
            if (const exact* value = function.constant_at(id))
                ranges_[id].low = ranges_[id].high = roughly<Real>(value->as<constant_type>());
            else if (function.nodes[id].op != operation::input)
                body_.emplace_back(function.nodes[id], id);
        }
    }

    /// Set those of the input nodes before a run.
    range& operator[](node_id id) { return ranges_[id]; }

    void run() {
        for (const auto& [each, id] : body_) ranges_[id] = result_of(each);
    }

private:
    using constant_type = std::conditional_t<std::same_as<Real, double>, double, any_bits>;

    range result_of(const node& each) const {
        const range &a = ranges_[each.args[0]], &b = ranges_[each.operands().back()];
        switch (each.op) {
        case operation::add: return a + b;
        case operation::subtract: return a + -b;
        case operation::negate: return -a;
        case operation::multiply: return each.args[0] == each.args[1] ? a.squared() : a * b;
        case operation::divide: return a * b.reciprocal();
        case operation::select: return a.most() > 0 ? ranges_[each.args[1]] : b;
        case operation::zero_times: return {0, 0};
        case operation::hypot_scale: return {1, 1}; // it cancels
        case operation::less:
        case operation::less_or_nan: return a.low < b.low ? range{1, 1} : range{0, 0}; // of constants
        case operation::sin:
        case operation::cos: return wave(each.op, a);
        default: return range_of(each.op, a, b.low);
        }
    }

    /// A wave lies between its values at the ends, unless it has a crest or a trough between them.
    static range wave(operation op, const range& u) {
        if (!(u.high - u.low < std::numbers::pi && u.most() < 0x1p40)) return {-1, 1};
        const Real first = rough_value(op, u.low), last = rough_value(op, u.high);
        const auto half_turns = [&](const Real& x) {
            return from_rough<double>(x) * std::numbers::inv_pi - (op == operation::sin ? 0.5 : 0);
        };
        const double peak = std::floor(half_turns(u.high));
        if (peak < half_turns(u.low)) return range::around(std::min(first, last), std::max(first, last));
        return static_cast<std::int64_t>(peak) % 2 == 0 ? range::around(std::min(first, last), 1)
                                                        : range::around(-1, std::max(first, last));
    }

    std::vector<range> ranges_;
    std::vector<std::pair<node, node_id>> body_;
};

} // namespace furiko::detail
