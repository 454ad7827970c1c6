#pragma once

#include <algorithm>
#include <bit>
#include <furiko/detail/engine/sums.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// Coefficients are compared by their size: the exponent e for which |c| lies in [2^(e - 1), 2^e).
using bit_size = std::int64_t;
inline constexpr bit_size size_of_zero = -(bit_size{1} << 40);
inline constexpr bit_size size_of_infinity = bit_size{1} << 40;

/// How one coefficient of a series follows from those known so far. Unknown ones count as zero.
struct series_rule {
    struct addend {
        node_id series;
        int weight;
    };
    enum class scaling { none, times_order, over_order };

    node_id out;
    std::vector<signed_product> products{}; ///< Cauchy products
    std::vector<signed_product> scaled{};   ///< b is constant during a step
    std::vector<addend> addends{};
    scaling scale = scaling::none;
    /// If set, the rule takes its first addend where this is not zero, and else its second.
    node_id condition = no_node;
    /// Constant terms, which enter only the value and its bound.
    std::vector<addend> offsets{};

    /// Here peak(id) is the size of a series' largest coefficient.
    template <std::invocable<node_id> Peak>
    std::span<const addend> taken_addends(const Peak& peak) const {
        const std::span all(addends);
        return condition == no_node ? all : all.subspan(peak(condition) != size_of_zero ? 0 : 1, 1);
    }

    /// The size of its largest coefficient, addend or product, from which fixed point takes its unit.
    template <std::invocable<node_id> Peak>
    bit_size largest_term(const Peak& peak) const {
        bit_size largest = peak(out);
        for (const auto* terms : {&products, &scaled})
            for (const signed_product& term : *terms)
                largest = std::max(largest, peak(term.a) + peak(term.b));
        for (const addend& each : taken_addends(peak)) largest = std::max(largest, peak(each.series));
        return largest < size_of_zero / 2 ? size_of_zero : largest;
    }
};

/// The function that a series stands for, which its bound needs to know.
struct series_node {
    operation op; ///< `add` for any sum of products
    node_id out;
    std::size_t rule = 0;
    std::array<node_id, 2> operands{no_node, no_node};
    /// The derivatives by the operands, up to their signs.
    std::array<node_id, 2> slopes{no_node, no_node};
    /// The function is defined where this is not negative.
    node_id guard = no_node;
    /// The series whose bounds come before its own.
    std::vector<node_id> needs{};
};

/// Whether a function's derivative needs only its operands, and not its own value.
constexpr bool has_algebraic_slope(operation op) {
    return by_rules(op, op == operation::atan2, [](auto rules) { return !rules.feeds_back; });
}

/// A model reads the time only through clocks a t + b, which are computed with more bits than the rest.
struct clock_program {
    /// From t to every clock's value, and then every clock's rate.
    tape function;
    /// A clock that only sin and cos read may drop whole turns.
    std::vector<bool> is_angle;
    /// One that only a remainder reads may drop whole periods, between two steps. The others have 0 here.
    tape periods;

    /// Enough further bits for the start of a run and the constants to cancel, however large they are.
    int cancelling_bits(const exact& from) const {
        std::int64_t largest = bit_length(abs(fraction::truncated(from)));
        for (const exact& constant : function.constants)
            largest = std::max(largest, bit_length(abs(fraction::truncated(constant))));
        return 2 * static_cast<int>(largest);
    }
};

/// The Taylor recurrences of x' = f(x, t), with coefficient k scaled by h^k. The first series are x, and then
/// the clocks.
struct series_program {
    std::size_t size = 0;
    clock_program clock;
    /// From x, the clocks and one flag for each switch to the coefficients of order 0.
    tape values;
    /// For each series its output of `values`, or no_node if it starts at zero.
    std::vector<node_id> value_of;
    std::vector<series_rule> rules;
    /// The coefficients of order k + 1 of x and the clocks, from their rates' of order k.
    std::vector<series_rule> integrals;
    node_id step = no_node;     ///< the constant h
    std::vector<node_id> rates; ///< of x, then of the clocks
    /// Functions whose roots matter: the events, then for each comparison a < b the switch b - a.
    std::vector<node_id> watched;
    std::size_t events = 0;
    std::vector<bool> watched_reads_time, watched_reads_switch;
    /// The watched functions that are the switches of stairs. After each comes its border.
    std::vector<std::size_t> stairs;

    /// The series that vary within a step, in the order in which they are bounded, and those that do not.
    std::vector<series_node> nodes;
    std::vector<node_id> constants;
    bool has_choices = false;

    model_remarks remarks;

    std::size_t clocks() const { return rates.size() - size; }
    std::size_t switches() const { return watched.size() - events; }
    /// At least the degree of each series as a polynomial in the time, or `most` if it may be that high or is
    /// none.
    std::vector<int> degrees(int most) const {
        std::vector<int> found(value_of.size(), most);
        for (const node_id id : constants) found[id] = 0;
        // Each round passes one more integral, which adds a degree.
        for (int round = 0; round < most; ++round) {
            for (node_id id = 0; id < rates.size(); ++id)
                found[id] = is_at_rest(id) ? 0 : std::min(found[rates[id]] + 1, most);
            for (const series_node& each : nodes) {
                if (each.op != operation::add) continue;
                int degree = 0;
                for (const auto* terms : {&rules[each.rule].products, &rules[each.rule].scaled})
                    for (const signed_product& term : *terms)
                        degree = std::max(degree, found[term.a] + found[term.b]);
                for (const series_rule::addend& term : rules[each.rule].addends)
                    degree = std::max(degree, found[term.series]);
                found[each.out] = std::min(degree, most);
            }
        }
        for (const series_rule& rule : rules)
            if (rule.scale == series_rule::scaling::times_order)
                found[rule.out] = found[rule.addends[0].series];
        return found;
    }

    /// Whether it is a component whose rate is zero, as a parameter's is.
    bool is_at_rest(node_id id) const {
        const exact* rate = id < size ? values.constant_at(values.outputs[value_of[rates[id]]]) : nullptr;
        return rate != nullptr && *rate == 0;
    }
};

/// A polynomial that takes the place of a series' recurrence.
template <scalar T>
struct forced_series {
    node_id id;
    std::vector<T> terms;
};

template <scalar T>
bit_size size_in_bits(const T& x) {
    if constexpr (std::same_as<T, double>) {
        const auto field = static_cast<bit_size>(std::bit_cast<std::uint64_t>(x) >> 52U & 0x7ffU);
        return field == 0 ? size_of_zero : field == 0x7ff ? size_of_infinity : field - 1022;
    } else {
        using std::isfinite;
        return !isfinite(x) ? size_of_infinity : x == 0 ? size_of_zero : top_bit(x);
    }
}

template <scalar T>
bool is_finite(const T& x) {
    return size_in_bits(x) != size_of_infinity;
}

/// A Taylor step keeps all coefficients of all series.
inline void require_series_fit(double bytes) {
    require(bytes <= 8e9,
            "the Taylor series of this model at this precision need more than the limit of 8 GB");
}

} // namespace furiko::detail
