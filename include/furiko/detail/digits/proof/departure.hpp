#pragma once

#include <furiko/detail/digits/proof/branches.hpp>
#include <furiko/detail/digits/proof/jumps.hpp>
#include <furiko/detail/digits/proof/ranges.hpp>
#include <furiko/detail/tape/derivative.hpp>

namespace furiko::detail::proof {

/// The derivatives of this order of some watched functions by the time, along the solutions. It takes the
/// inputs of the rates, but reads only the flags that have no side. With a `place` it holds only near that.
inline tape lie_derivatives(const problem& posed, const side_list& sides,
                            const std::vector<std::size_t>& which, int order, const balls& place = {}) {
    const keeping_rounded keeping;
    return record([&](recording& session) {
        const expressions point = session.inputs(posed.size() + 1),
                          flags = session.inputs(posed.program->switches());
        const auto either = [&](std::size_t i) { return flags[i - posed.program->events]; };
        const expressions all = replay_at(posed, posed.watched, point, place, sides, either);
        expressions motion = replay_at(posed, posed.rates, point, place, sides, either), found;
        motion.emplace_back(1);
        for (const std::size_t i : which) found.push_back(all[i]);
        for (int k = 0; k < order; ++k) found = tangent(found, point, motion);
        return found;
    });
}

/// Lemma 22: the sides on which the solutions from a start set out. A function that is exactly zero there
/// goes by its first derivative that is not. A side stays 0 if that does not tell it.
class departure {
public:
    side_list sides;
    /// For each function, the order of that derivative, or 0 if it is not on its surface.
    std::vector<int> orders;

    departure(const branches& model, const std::vector<exact_ball>& start, const exact& from)
        : orders(model.posed().duties.size()), model_(model), posed_(model.posed()),
          direction_(model.direction()) {
        place at{{}, ball::of(from)};
        for (const exact_ball& each : start) at.state.push_back(ball::around(each));
        sides = model.sides_at(at);
        if (open().empty()) return;
        start_ = ranges_of(start);
        start_.emplace_back(range{from});
        while (decide_some(at.inputs())) {
        }
        for (std::size_t i = 0; i < posed_.events.size(); ++i) {
            const recorded_event& each = posed_.events[i];
            if (orders[i] > 0 && each.reset && !each.stop && sides[i] == each.direction * direction_)
                sides[i] = side_at_wall(i);
        }
        if (const std::optional<std::size_t> i =
                model.event_in_doubt(at, sides, {orders.begin(), orders.end()}))
            sides[*i] = 0;
    }

private:
    /// Each order makes the tape a few times longer.
    static constexpr int highest_order = 8;
    static constexpr node_id longest_tape = 100'000;

    std::vector<std::size_t> open() const {
        std::vector<std::size_t> all;
        for (std::size_t i = 0; i < sides.size(); ++i)
            if (sides[i] == 0 && posed_.is_surface(i) && !(posed_.is_switch(i) && posed_.may_jump()))
                all.push_back(i);
        return all;
    }

    static ranges evaluated(const tape& function, ranges point) {
        point.resize(function.inputs, range{0, 1}); // a flag that is read may be either
        return range_evaluator(function, std::move(point)).outputs(0);
    }
    static int sign_of(const known_range& x) { return x && !x->has_gaps ? x->sign() : 0; }

    /// Returns whether it has given a switch a side, which may tell those of others.
    bool decide_some(const balls& place) {
        std::vector<std::size_t> which = open();
        // A remainder's ball covers a function and its first derivative, and no more.
        const int highest = posed_.has_remainders ? 1 : highest_order;
        for (int order = 0; order <= highest && !which.empty(); ++order) {
            const tape function = lie_derivatives(posed_, sides, which, order, place);
            const ranges values = evaluated(function, start_);
            const std::vector<bool> may_jump = function.dependent_on(function.inputs, start_.size());
            std::vector<std::size_t> still_zero;
            bool has_news = false;
            for (std::size_t k = 0; k < which.size(); ++k) {
                const std::size_t i = which[k];
                sides[i] = sign_of(values[k]) * (order % 2 == 1 ? direction_ : 1);
                if (sides[i] != 0) orders[i] = order;
                has_news = has_news || (sides[i] != 0 && posed_.is_switch(i));
                if (values[k] && values[k]->is_zero() && !values[k]->has_gaps &&
                    !may_jump[function.outputs[k]])
                    still_zero.push_back(i);
            }
            if (has_news || function.size() > longest_tape) return has_news;
            which = std::move(still_zero);
        }
        return false;
    }

    /// An event that sets out in its own direction fires at once if its reset would put it back or turn it
    /// back. So it gets the side from which it comes.
    int side_at_wall(std::size_t i) const {
        const tape& reset = *posed_.events[i].reset;
        const auto reads_change = [&](const tape& function) {
            for (node_id k = 0; k < posed_.size(); ++k)
                if (reset.nodes[reset.outputs[k]] != node{operation::input, {k, 0, 0}} &&
                    function.reads_inputs(k, 1))
                    return true;
            return false;
        };
        const side_list either(sides.size());
        const tape height = lie_derivatives(posed_, either, {i}, 0),
                   slope = lie_derivatives(posed_, either, {i}, 1);
        const tape switches =
            posed_.watched.computing(std::span(posed_.watched.outputs).subspan(posed_.program->events));
        const auto is_changed = [&](const tape& function) {
            return reads_change(function) ||
                   (function.reads_inputs(start_.size(), posed_.program->switches()) &&
                    reads_change(switches));
        };
        if (!is_changed(height) && !is_changed(slope)) return sides[i];

        ranges landed = evaluated(reset, start_);
        if (std::count(landed.begin(), landed.end(), std::nullopt) > 0) return 0;
        place there{{}, ball_of(*start_.back())};
        for (const known_range& each : landed) there.state.push_back(ball_of(*each));
        landed.push_back(start_.back());
        const side_list then = model_.sides_at(there);
        const known_range after = evaluated(lie_derivatives(posed_, then, {i}, 0), landed)[0];
        if (sign_of(after) == -sides[i]) return -sides[i];
        // A reset such as x = -x keeps the start on the surface, but would put it back from just beyond.
        const bool is_on_surface = jump_formulas(posed_).ratio(i, {i}, then, i, sides).value_or(-1) >= 0;
        if (orders[i] > 1 || (sign_of(after) == 0 && !is_on_surface)) return 0;
        return sign_of(evaluated(lie_derivatives(posed_, then, {i}, 1), landed)[0]) * direction_;
    }

    const branches& model_;
    const problem& posed_;
    int direction_;
    ranges start_; ///< and its time
};

} // namespace furiko::detail::proof
