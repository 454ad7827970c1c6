#pragma once

#include <furiko/detail/diagnosis/endings.hpp>
#include <furiko/detail/engine/series_switches.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/formula_text.hpp>
#include <numeric>

namespace furiko::detail {

/// Looks at a model where a member has failed. A run fails just before some quantity reaches zero or
/// infinity, so the culprit is the one that would take the least time to get there.
class ending_inquiry {
public:
    ending_inquiry(const recorded_system& system, const member& m)
        : system_(system), rates_(system.rates), member_(m), names_(system.names) {
        for (std::size_t i = names_.size(); i < system.size(); ++i) names_.push_back('x' + std::to_string(i));
        names_.emplace_back("t");
    }

    std::string cause() {
        if (!member_.cause.empty()) return member_.cause;
        if (member_.ending == outcome::underflow)
            return names_[largest(member_.underflow.errors)] +
                   " has underflowed, and its lost digits matter from here on: use more bits";
        if (member_.stuck_on && *member_.stuck_on < system_.events.size()) return stuck_event();
        const bool is_singular = member_.ending == outcome::singular ||
                                 member_.ending == outcome::not_finite ||
                                 member_.ending == outcome::not_converged;
        if (!is_singular || member_.state.size() + 1 + member_.inputs.size() != rates_.inputs) return "";
        measure();
        return member_.stuck_on ? stuck_switch() : singularity();
    }

private:
    /// The function of a comparison, a divisor, or the margin of a domain.
    struct edge {
        node_id node;
        any_bits value, speed;

        any_bits time_left() const { return value == 0 ? any_bits(0) : abs(value / speed); }
    };

    static std::size_t largest(const std::vector<any_bits>& values) {
        const auto is_smaller = [](const any_bits& a, const any_bits& b) { return abs(a) < abs(b); };
        return static_cast<std::size_t>(std::max_element(values.begin(), values.end(), is_smaller) -
                                        values.begin());
    }

    static std::optional<expression> edge_of(operation op, const expression& a, const expression& b) {
        if (is_comparison(op)) return b - a;
        if (op == operation::divide) return b;
        if (op == operation::tan) return cos(a);
        return domain_margin(op, a, b);
    }

    /// Finds the values of all nodes, and the edges in the branches that are taken.
    void measure() {
        std::vector<any_bits> point = member_.state;
        point.push_back(member_.time);
        point.insert(point.end(), member_.inputs.begin(), member_.inputs.end());
        tape every_node = rates_;
        every_node.outputs.resize(rates_.size());
        std::iota(every_node.outputs.begin(), every_node.outputs.end(), node_id{0});
        values_.emplace(every_node).run(point);

        std::vector<bool> is_live(rates_.size());
        for (const node_id id : rates_.outputs) is_live[id] = true;
        for (node_id id = rates_.size(); id-- > 0;) {
            const auto& [op, args] = rates_.nodes[id];
            for (std::size_t i = 0; is_live[id] && i < arity(op); ++i)
                if (op != operation::select || i == 0 || (i == 1) == (value(args[0]) != 0))
                    is_live[args[i]] = true;
        }
        const tape moving = record([&](recording& session) {
            const expressions inputs = session.inputs(rates_.inputs);
            expressions heights;
            expressions motion =
                replay(rates_, inputs, [&](node_id id, const std::array<expression, 3>& args) {
                    if (const auto height =
                            is_live[id] ? edge_of(rates_.nodes[id].op, args[0], args[1]) : std::nullopt) {
                        edges_.push_back({id, 0, 0});
                        heights.push_back(*height);
                    }
                    return std::optional<expression>();
                });
            motion.emplace_back(1);
            for (const expression& speed : tangent(heights, std::span(inputs).first(motion.size()), motion))
                heights.push_back(speed);
            return heights;
        });
        if (!moving.failure.empty()) return edges_.clear();
        const std::vector<any_bits> heights = outputs_at(moving, point);
        for (std::size_t i = 0; i < edges_.size(); ++i)
            edges_[i] = {edges_[i].node, heights[i], heights[edges_.size() + i]};
    }

    const any_bits& value(node_id id) const { return values_->output(id); }

    std::string stuck_event() const {
        const tape& when = system_.events[*member_.stuck_on].when;
        return (when.reads_inputs(0, when.inputs)
                    ? "the event on " + formula_text(when, names_).of(when.outputs[0])
                    : "event " + std::to_string(*member_.stuck_on)) +
               " fires endlessly: its bounces pile up, or the solution is pressed against its surface";
    }

    std::string stuck_switch() const {
        const edge* nearest = nullptr;
        // One that stays at zero in this branch may be the culprit too, but less likely than one that moves.
        const auto rank = [&](const edge& each) {
            return each.speed == 0 && each.value == 0 ? brief() : each.time_left();
        };
        for (const edge& each : edges_)
            if (is_comparison(rates_.nodes[each.node].op) &&
                rank(each) <= (nearest ? rank(*nearest) : brief()))
                nearest = &each;
        return (nearest ? "the switch on " + formula_text(rates_, names_).surface_of(nearest->node)
                        : "a switch") +
               " flips back and forth endlessly, because both sides push the solution towards it";
    }

    std::string singularity() const {
        std::string found;
        any_bits least = brief();
        for (const edge& each : edges_) {
            const node& what = rates_.nodes[each.node];
            if (is_comparison(what.op)) continue;
            const bool is_beyond = !in_range(value(each.node)) && in_range(each.value);
            if (!is_beyond && !(abs(each.value) < 1 && each.time_left() < least)) continue;
            const formula_text text(rates_, names_);
            found = what.op == operation::divide ? "the divisor " + text.of(what.args[1]) + " reaches zero"
                    : what.op == operation::tan  ? text.of(each.node) + " reaches a pole"
                                                 : text.of(each.node) + " reaches the edge of its domain";
            if (is_beyond) return each.value < 0 ? text.of(each.node) + " is outside its domain" : found;
            // Powers of one quantity vanish together, and the first in the tape is the simplest.
            least = each.time_left() / 16;
        }
        for (std::size_t i = 0; i < member_.state.size(); ++i) {
            const any_bits time_left = abs(member_.state[i] / value(rates_.outputs[i]));
            if (abs(member_.state[i]) < 1 || !(time_left < least)) continue;
            least = time_left;
            found = names_[i] + " blows up";
        }
        // Even the range of a float reaches further than this.
        const std::size_t i = largest(member_.state);
        return found.empty() && abs(member_.state[i]) > 0x1p100 ? names_[i] + " grows beyond the range"
                                                                : found;
    }

    /// A time that is nothing beside that of the run.
    any_bits brief() const { return ldexp(abs(member_.time) + member_.next_step, -16); }

    const recorded_system& system_;
    const tape& rates_;
    const member& member_;
    std::vector<std::string> names_;
    std::optional<tape_evaluator<any_bits>> values_;
    std::vector<edge> edges_;
};

FURIKO_INLINE std::function<std::string(const member&)> explain_endings(recorded_system system) {
    return [system = std::move(system)](const member& m) {
        // The member's values are exact, and may differ from an edge in their last bit.
        std::int64_t length = 0;
        for (const any_bits& x : m.state) length = std::max(length, bit_length(wide::magnitude(x)));
        const bits_scope scope(static_cast<int>(length) + 128);
        return ending_inquiry(system, m).cause();
    };
}

} // namespace furiko::detail
