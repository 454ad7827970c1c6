#pragma once

#include <furiko/detail/digits/proof/ball_functions.hpp>
#include <furiko/detail/digits/proof/problem.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/linear_form.hpp>
#include <map>

namespace furiko::detail::proof {

/// What happens on a surface: its function g, and the reset R of the events that fire there.
struct jump_formula {
    /// The components that R changes, and the inputs that g or R read. The time comes after the state.
    std::vector<std::size_t> changed, read;
    /// Both take the state, the time, the flags before and the flags after. `values` gives g and the changed
    /// components, and `slopes` their derivatives by what they read, row by row.
    tape values, slopes;
};

/// Replays a tape of the state, the time and the flags. Stairs get the whole numbers that they have all over
/// `place`, which holds the state and the time. A flag without a side is `either(i)`.
template <std::invocable<std::size_t> Either>
expressions replay_at(const problem& posed, const tape& function, const expressions& point,
                      const balls& place, const side_list& sides, const Either& either) {
    balls values;
    if (posed.has_stairs() && !place.empty())
        values =
            evaluate_nodes(function, posed.with_flags(place, sides, [](std::size_t) { return undecided(); }));
    return replay(function, posed.with_flags(point, sides, either),
                  [&](node_id id, const std::array<expression, 3>&) {
                      const bool is_known = !values.empty() && function.nodes[id].op == operation::quotient &&
                                            values[id].radius == 0;
                      return is_known ? std::optional<expression>(exact(values[id].middle)) : std::nullopt;
                  });
}

/// Derives the formulas of crossings, and keeps them for the next one.
class jump_formulas {
public:
    using event_list = std::vector<std::size_t>;

    explicit jump_formulas(const problem& posed) : posed_(posed) {}

    /// The state and the time around the present crossing, from which stairs have their whole numbers.
    void look_at(balls place) {
        if (!posed_.has_stairs()) return;
        place_ = std::move(place);
        ratios_.clear();
    }

    /// With `turns_tangent`, the problem's tangent vector jumps by the saltation matrix.
    const jump_formula& at(std::size_t surface, const event_list& fired, bool turns_tangent) {
        const auto [entry, is_new] = formulas_.try_emplace({surface, fired, turns_tangent});
        jump_formula& made = entry->second;
        if (!is_new) return made;
        const keeping_rounded keeping;
        made.values = record([&](recording& session) {
            const expressions point = session.inputs(posed_.size() + 1);
            const expressions before = session.inputs(switches()), after = session.inputs(switches());
            expressions landed = reset(point, fired),
                        outputs{replay(posed_.watched, joined(point, before))[surface]};
            if (turns_tangent) turn_tangent(landed, outputs[0], point, before, after);
            for (std::size_t i = 0; i < posed_.size(); ++i) {
                if (landed[i].id() == point[i].id()) continue;
                made.changed.push_back(i);
                outputs.push_back(landed[i]);
            }
            return outputs;
        });
        for (const node& each : made.values.nodes)
            if (each.op == operation::input && each.args[0] <= posed_.size())
                made.read.push_back(each.args[0]);
        made.slopes = record([&](recording& session) {
            const expressions inputs = session.inputs(made.values.inputs);
            expressions variables;
            for (const std::size_t j : made.read) variables.push_back(inputs[j]);
            return detail::jacobian(replay(made.values, inputs), variables);
        });
        return made;
    }

    /// The k for which function i, after these resets and with the sides `after`, is k times the surface's
    /// function with the sides `before`. It is then exactly zero at the crossing.
    std::optional<exact> ratio(std::size_t i, const event_list& fired, const side_list& after,
                               std::size_t surface, const side_list& before) {
        // Any sides will do for a function that reads none.
        const auto read_by = [&](std::size_t k, const side_list& sides) {
            return posed_.program->watched_reads_switch[k] || posed_.has_stairs() ? sides : side_list();
        };
        if (ratios_.size() > most_ratios) ratios_.clear();
        const auto [entry, is_new] =
            ratios_.try_emplace({i, fired, read_by(i, after), surface, read_by(surface, before)});
        if (!is_new) return entry->second;
        const keeping_rounded keeping;
        recording session;
        const expressions point = session.inputs(posed_.size() + 1);
        return entry->second = linear_form(height(session, i, point, after, fired))
                                   .over(linear_form(height(session, surface, point, before)));
    }

    /// The root of a surface whose function is a t + b, with exact numbers.
    std::optional<exact> exact_root(std::size_t surface, const side_list& sides) const {
        if (!posed_.program->watched_reads_time[surface]) return {};
        const keeping_rounded keeping;
        recording session;
        const expressions point = session.inputs(posed_.size() + 1);
        const linear_form form(height(session, surface, point, sides));
        if (form.lone_node() != point.back().id()) return {};
        return -form.constant() / form.terms.rbegin()->second;
    }

private:
    static constexpr std::size_t most_ratios = 4096;

    std::size_t switches() const { return posed_.program->switches(); }

    static expressions joined(expressions first, const expressions& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }

    expression height(recording& session, std::size_t i, const expressions& point, const side_list& sides,
                      const event_list& fired = {}) const {
        balls landed = place_;
        for (std::size_t k = 0; k < fired.size() && !place_.empty(); ++k) {
            landed = evaluate(*posed_.events[fired[k]].reset, landed);
            landed.push_back(place_.back());
        }
        return replay_at(posed_, posed_.watched, reset(point, fired), landed, sides,
                         [&](std::size_t) { return session.input(); })[i];
    }

    /// The state and the time, before and after.
    expressions reset(expressions point, const event_list& fired) const {
        for (const std::size_t each : fired)
            point = joined(replay(*posed_.events[each].reset, point), {point.back()});
        return point;
    }

    /// A neighbour along the tangent reaches the surface later by a delay. It keeps the old rates for that
    /// long, is reset, and lacks as much time with the new rates.
    void turn_tangent(expressions& landed, const expression& g, const expressions& point,
                      const expressions& before, const expressions& after) const {
        const std::size_t n = posed_.size() / 2;
        const expressions old_rates = replay(posed_.rates, joined(point, before));
        const expressions new_rates = replay(posed_.rates, joined(landed, after));
        expressions variables, change, motion;
        for (std::size_t i = 0; i <= n; ++i) {
            variables.push_back(i < n ? point[i] : point.back());
            change.push_back(i < n ? point[n + i] : 0);
            motion.push_back(i < n ? old_rates[i] : 1);
        }
        const expression delay =
            -tangent({&g, 1}, variables, change)[0] / tangent({&g, 1}, variables, motion)[0];
        for (std::size_t i = 0; i <= n; ++i) change[i] += motion[i] * delay;
        const expressions moved = tangent(std::span(landed).first(n), variables, change);
        for (std::size_t i = 0; i < n; ++i) landed[n + i] = moved[i] - new_rates[i] * delay;
    }

    const problem& posed_;
    balls place_;
    std::map<std::tuple<std::size_t, event_list, bool>, jump_formula> formulas_;
    std::map<std::tuple<std::size_t, event_list, side_list, std::size_t, side_list>, std::optional<exact>>
        ratios_;
};

} // namespace furiko::detail::proof
