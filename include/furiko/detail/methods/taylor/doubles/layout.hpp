#pragma once

#include <algorithm>
#include <cstdint>
#include <furiko/detail/engine/series_program.hpp>
#include <map>
#include <utility>
#include <vector>

namespace furiko::detail {

/// Where the numbers of a Taylor step in doubles lie, and the recurrences as a flat list of instructions on
/// them. The memory is made of rows, which have one double for each lane.
class lane_layout {
public:
    /// Of a row, counted in doubles.
    using place = std::uint32_t;

    /// The rows that a series has before its coefficients.
    enum fact : std::uint8_t {
        tail,
        norm,
        dropped, ///< the norm of the terms that its recurrence leaves out
        error,
        noise,
        least_noise, ///< that of computing its value at the start, which no shorter step could avoid
        sign,        ///< of a watched function all along the step, or 0 if that is not certain
        finish,      ///< its value at the end of the step
        facts
    };

    /// out = weight * x + sum_weight * sum at the present order, where x is a coefficient of a, or of the
    /// Cauchy product of a and b. A choice takes a where the weight is not zero, and else b.
    struct instruction {
        enum class kind : std::uint8_t { term, product, choice };
        kind what;
        place out, weight, a, b, sum_weight, sum;
        place ahead; ///< what a product has summed already of its next order
    };
    struct row_pair {
        place to, from;
    };

    std::size_t width;
    place stride; ///< from one series to the next
    /// The weights that change with the order k.
    place order_k, over_k, minus_over_k;
    std::vector<std::pair<place, double>> constants;
    /// Weights that are minus the value of a series.
    std::vector<row_pair> negated;
    /// Series that a product reads before their turn. That coefficient must count as zero.
    std::vector<place> read_early;
    std::vector<instruction> instructions;
    /// The state and the clocks, with their rates.
    std::vector<row_pair> integrals;

    lane_layout(const series_program& program, int order, std::size_t lanes)
        : width(lanes),
          // An odd number of rows spreads the series over all of a cache's sets.
          stride(static_cast<place>(((facts + static_cast<std::size_t>(order) + 1) | 1U) * lanes)),
          zeros_(terms_of(static_cast<node_id>(program.value_of.size()))), size_(zeros_ + stride),
          is_known_(program.value_of.size(), true), depth_(is_known_.size()), last_read_(depth_) {
        for (place* weight : {&order_k, &over_k, &minus_over_k}) *weight = new_row();
        for (node_id i = 0; i < program.rates.size(); ++i)
            integrals.push_back({terms_of(i), terms_of(program.rates[i])});
        for (const series_rule& rule : program.rules) is_known_[rule.out] = false;
        std::multimap<int, instruction> by_depth;
        for (const series_rule& rule : program.rules) {
            schedule(rule.out, instructions_of(program, rule), by_depth);
            is_known_[rule.out] = true;
        }
        for (const auto& [depth, each] : by_depth) instructions.push_back(each);
    }

    place terms_of(node_id id) const { return static_cast<place>(id * stride + facts * width); }
    /// In doubles.
    std::size_t size() const { return size_; }

private:
    using kind = instruction::kind;

    place new_row() { return std::exchange(size_, static_cast<place>(size_ + width)); }
    place constant(double value) {
        const auto found = std::find_if(constants.begin(), constants.end(),
                                        [&](const auto& each) { return each.second == value; });
        return found != constants.end() ? found->first : constants.emplace_back(new_row(), value).first;
    }

    /// Each comes after the longest chain that it waits for. So neighbours seldom depend on one another, and
    /// the processor overlaps them.
    void schedule(node_id out, std::vector<instruction> parts, std::multimap<int, instruction>& by_depth) {
        const auto ready = [&](const instruction& each) {
            return std::max(depth_[each.a / stride], depth_[each.b / stride]);
        };
        std::stable_sort(parts.begin(), parts.end(),
                         [&](const auto& a, const auto& b) { return ready(a) < ready(b); });
        for (std::size_t i = 1; i < parts.size(); ++i) parts[i].sum = parts[i].out;
        int depth = last_read_[out];
        // A first term needs no instruction of its own.
        if (parts.size() > 1 && parts[0].what == kind::term) {
            parts[1].sum = parts[0].a;
            parts[1].sum_weight = parts[0].weight;
            parts.erase(parts.begin());
        }
        for (const instruction& each : parts) {
            depth = std::max(depth, ready(each));
            by_depth.emplace(depth, each);
            for (const place factor : {each.a, each.b})
                last_read_[factor / stride] = std::max(last_read_[factor / stride], depth);
            ++depth;
        }
        depth_[out] = depth;
    }

    std::vector<instruction> instructions_of(const series_program& program, const series_rule& rule) {
        std::vector<instruction> parts;
        const auto append = [&](kind what, place weight, node_id a, node_id b) {
            parts.push_back({what, terms_of(rule.out), weight, terms_of(a), terms_of(b), constant(1), zeros_,
                             what == kind::product ? new_row() : 0});
        };
        const auto add_scaled = [&](node_id a, node_id factor, bool negative) {
            if (!is_known_[a] || program.value_of[factor] == no_node) return;
            if (negative) negated.push_back({new_row(), terms_of(factor)});
            append(kind::term, negative ? negated.back().to : terms_of(factor), a, a);
        };

        if (rule.condition != no_node) {
            append(kind::choice, terms_of(rule.condition), rule.addends[0].series, rule.addends[1].series);
            return parts;
        }
        // The series compiler scales a lone addend by the order, and divides only products by it.
        for (const auto& [series, weight] : rule.addends)
            append(kind::term, rule.scale == series_rule::scaling::times_order ? order_k : constant(weight),
                   series, series);
        for (const auto& [a, b, negative] : rule.scaled) add_scaled(a, b, negative);
        const bool is_integral = rule.scale == series_rule::scaling::over_order;
        for (const auto& [a, b, negative] : rule.products) {
            if (!is_integral && (program.is_at_rest(a) || program.is_at_rest(b))) {
                program.is_at_rest(b) ? add_scaled(a, b, negative) : add_scaled(b, a, negative);
                continue;
            }
            for (const node_id id : {a, b})
                if (!is_known_[id]) read_early.push_back(terms_of(id));
            const place weight =
                is_integral ? (negative ? minus_over_k : over_k) : constant(negative ? -1 : 1);
            append(kind::product, weight, a, b);
        }
        return parts;
    }

    place zeros_; ///< a series that stays zero
    place size_;
    std::vector<bool> is_known_;
    /// The depths at which a series is complete, and at which it was last read.
    std::vector<int> depth_, last_read_;
};

} // namespace furiko::detail
