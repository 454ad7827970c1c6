#pragma once

#include <furiko/detail/digits/proof/ball_functions.hpp>
#include <map>
#include <optional>

// Interval arithmetic with exact ends, for the few places where a ball cannot tell zero from what is beside
// it.
namespace furiko::detail::proof {

struct range {
    exact low, high = low;
    /// If so, the function may have no value at some points, and this holds the values at the others.
    bool has_gaps = false;

    bool is_zero() const { return low == 0 && high == 0; }
    int sign() const { return low > 0 ? 1 : high < 0 ? -1 : 0; }
    exact most() const { return std::max(-low, high); }

    friend range operator-(const range& a) { return {-a.high, -a.low}; }
    friend range operator+(const range& a, const range& b) { return {a.low + b.low, a.high + b.high}; }
    friend range operator*(const range& a, const range& b) {
        const auto [low, high] =
            std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
        return {low, high};
    }
};

/// It is missing where nothing is known.
using known_range = std::optional<range>;
using ranges = std::vector<known_range>;

inline known_range hull(const known_range& a, const known_range& b) {
    if (!a || !b) return {};
    return range{std::min(a->low, b->low), std::max(a->high, b->high), a->has_gaps || b->has_gaps};
}

/// Fractions of up to this many bits stay as they are.
inline std::int64_t longest_fraction() { return 256 + 4 * std::int64_t{working_bits()}; }

/// A value that is too small for a short fraction goes outward to zero, or to the least one.
inline known_range range_of(const ball& x) {
    const std::int64_t widest = 1024 + longest_fraction() / 2;
    if (!(x.most() < power_of_two(widest))) return {};
    const auto reach = static_cast<any_bits>(up(x.radius + 2 * x.most() * power_of_two(-working_bits())));
    const any_bits least = ldexp(any_bits(1), -widest);
    const auto above = [&](const any_bits& end) {
        return exact(abs(end) >= least ? end : end > 0 ? least : any_bits(0));
    };
    return range{-above(reach - x.middle), above(reach + x.middle)};
}

inline ball ball_of(const range& x) { return hull(ball::of(x.low), ball::of(x.high)); }

/// The value of one of the seven functions at a point. It is exact where a start is likely to need that.
inline known_range value_of(operation op, const exact& x) {
    if (x == (op == operation::log ? 1 : 0))
        return range{op == operation::exp || op == operation::cos ? 1 : 0};
    if (op == operation::sqrt) {
        const big_int square = fraction::numerator(x) * fraction::denominator(x);
        const bits_scope scope(static_cast<int>(bit_length(square)) + 2);
        if (const exact root(nearbyint(sqrt(wide::make(square)))); root * root == fraction::make(square))
            return range{root / fraction::make(fraction::denominator(x))};
    }
    return range_of(result_of(op, ball::of(x), {}, {}));
}

inline known_range range_of_function(operation op, const range& a) {
    if (op == operation::log && a.low <= 0) return {};
    if (op == operation::sqrt && a.low < 0) {
        known_range part = a.high < 0 ? known_range() : range_of_function(op, {0, a.high});
        if (part) part->has_gaps = true;
        return part;
    }
    const bool rises = op != operation::cos && (op != operation::sin || a.most() <= 1);
    if (rises || a.low == a.high) return hull(value_of(op, a.low), value_of(op, a.high));
    const known_range wave = range_of(result_of(op, ball_of(a), {}, {}));
    return wave ? range{std::max(wave->low, exact(-1)), std::min(wave->high, exact(1))} : wave;
}

/// It has a value for positive bases, and at zero if the exponent is positive.
inline known_range range_of_power(const range& base, const range& exponent) {
    if (base.low > 0) {
        const known_range logarithm = range_of_function(operation::log, base);
        return logarithm ? range_of_function(operation::exp, *logarithm * exponent) : logarithm;
    }
    // A negative base has powers with whole exponents.
    const bool may_be_whole = fraction::denominator(exponent.low) == 1 ||
                              fraction::truncated(exponent.low) != fraction::truncated(exponent.high);
    if (exponent.low <= 0 || base.high < 0 || (base.low < 0 && may_be_whole)) return {};
    const range zero{0, 0, base.low < 0};
    return base.high == 0 ? zero : hull(zero, range_of_power({base.high}, exponent));
}

inline known_range range_of_stair(operation op, const range& a, const range& b) {
    if (b.sign() <= 0) return {};
    const range ratio = a * range{1 / b.high, 1 / b.low};
    const range whole{fraction::rounded_down(ratio.low), fraction::rounded_down(ratio.high)};
    if (op == operation::quotient) return whole;
    return whole.low == whole.high ? a + -(whole * b) : range{0, b.high};
}

inline range range_of_entry(const table& listed, const range& index) {
    const auto at = [&](const exact& end) {
        return listed.values.begin() + static_cast<std::ptrdiff_t>(listed.place_of(end.as<double>()));
    };
    const auto [low, high] = std::minmax_element(at(index.low), at(index.high) + 1);
    return {*low, *high};
}

inline known_range range_of_operation(const node& each, const range& a, const range& b) {
    switch (each.op) {
    case operation::add: return a + b;
    case operation::subtract: return a + -b;
    case operation::negate: return -a;
    case operation::multiply:
        return each.args[0] == each.args[1] && a.sign() == 0 ? range{0, a.most() * a.most()} : a * b;
    case operation::divide: return b.sign() == 0 ? known_range() : a * range{1 / b.high, 1 / b.low};
    case operation::pow: return range_of_power(a, b);
    case operation::quotient:
    case operation::remainder: return range_of_stair(each.op, a, b);
    case operation::less: return range{a.high < b.low ? 1 : 0, a.low < b.high ? 1 : 0};
    case operation::zero_times: return range{0};
    default: return range_of_function(each.op, a);
    }
}

/// Lemma 20: evaluates a tape of primitives on intervals whose ends are exact, so that zero stays zero.
class range_evaluator {
public:
    range_evaluator(const tape& function, ranges inputs) : function_(function), inputs_(std::move(inputs)) {}

    /// It takes the answers of a few comparisons one by one, since each limits its operands: |x| is not
    /// negative.
    ranges outputs(int most_cases = 4) {
        const ranges values = all_nodes();
        for (node_id id = 0; most_cases > 0 && id < function_.size(); ++id) {
            if (function_.nodes[id].op != operation::less || !values[id] ||
                values[id]->low == values[id]->high)
                continue;
            ranges both = supposing(id, 0, values, most_cases - 1);
            const ranges other = supposing(id, 1, values, most_cases - 1);
            for (std::size_t i = 0; i < both.size(); ++i) both[i] = hull(both[i], other[i]);
            return both;
        }
        ranges found;
        for (const node_id id : function_.outputs) found.push_back(values[id]);
        return found;
    }

private:
    ranges supposing(node_id comparison, int answer, const ranges& values, int most_cases) {
        const node_id lesser = function_.nodes[comparison].args[answer == 1 ? 0 : 1];
        const node_id greater = function_.nodes[comparison].args[answer == 1 ? 1 : 0];
        const auto before = limits_;
        limits_[comparison] = {answer};
        limits_[lesser] = {values[lesser]->low, std::min(values[lesser]->high, values[greater]->high)};
        limits_[greater] = {std::max(values[lesser]->low, values[greater]->low), values[greater]->high};
        ranges found = outputs(most_cases);
        limits_ = before;
        return found;
    }

    ranges all_nodes() {
        ranges values(function_.size());
        for (node_id id = 0; id < function_.size(); ++id) {
            known_range& value = values[id] = of_node(id, values);
            const auto limit = limits_.find(id);
            if (!value || limit == limits_.end()) continue;
            const range both{std::max(value->low, limit->second.low),
                             std::min(value->high, limit->second.high), value->has_gaps};
            if (both.low <= both.high) value = both;
        }
        return values;
    }

    known_range of_node(node_id id, const ranges& values) {
        const node& each = function_.nodes[id];
        if (const exact* value = function_.constant_at(id)) {
            const exact radius = rounding_radius(*value, function_.rounded_bits_at(id));
            return range{*value - radius, *value + radius};
        }
        if (each.op == operation::input) return inputs_[each.args[0]];
        const known_range &a = values[each.args[0]], &b = values[each.operands().back()];
        known_range found;
        if (a && each.op == operation::select) {
            const known_range& then = values[each.args[1]];
            found = a->is_zero() ? b : a->sign() != 0 ? then : hull(then, b);
        } else if (a && each.op == operation::entry) {
            found = range_of_entry(*function_.table_at(each.args[1]), *a);
        } else if (a && b) {
            found = shortened(range_of_operation(each, *a, *b));
            if (found) found->has_gaps = found->has_gaps || b->has_gaps;
        }
        // A comparison with what has no value has an answer, which these ranges do not know.
        if (found && is_switch(each.op) && (a->has_gaps || b->has_gaps)) return {};
        if (found) found->has_gaps = found->has_gaps || a->has_gaps;
        return found;
    }

    static known_range shortened(known_range x) {
        if (!x) return x;
        for (exact* end : {&x->low, &x->high}) {
            if (bit_length(abs(fraction::numerator(*end))) + bit_length(fraction::denominator(*end)) <=
                longest_fraction())
                continue;
            const known_range rounded = range_of(ball::of(*end));
            if (!rounded) return {};
            *end = end == &x->low ? rounded->low : rounded->high;
        }
        return x;
    }

    const tape& function_;
    ranges inputs_;
    std::map<node_id, range> limits_;
};

inline ranges ranges_of(const std::vector<exact_ball>& start) {
    ranges all;
    for (const auto& [centre, radius] : start) all.emplace_back(range{centre - radius, centre + radius});
    return all;
}

} // namespace furiko::detail::proof
