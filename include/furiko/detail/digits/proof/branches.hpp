#pragma once

#include <furiko/detail/digits/proof/ball_functions.hpp>
#include <furiko/detail/digits/proof/problem.hpp>

namespace furiko::detail::proof {

/// States and times, of which any may go with any.
struct place {
    balls state;
    ball time;

    balls inputs() const {
        balls all = state;
        all.push_back(time);
        return all;
    }
};

/// Evaluates the branches of a model all over a place. Rates and slopes are along the direction of the run.
class branches {
public:
    branches(const problem& posed, int direction) : posed_(posed), direction_(direction) {}

    const problem& posed() const { return posed_; }
    int direction() const { return direction_; }

    balls with_flags(balls inputs, const side_list& sides) const {
        return posed_.with_flags(std::move(inputs), sides, [](std::size_t) { return undecided(); });
    }

    balls heights(const place& at, const side_list& sides) const {
        return evaluate(posed_.watched, with_flags(at.inputs(), sides));
    }

    balls rates(const place& at, const side_list& sides) const {
        balls all = evaluate(posed_.rates, with_flags(at.inputs(), sides));
        if (direction_ < 0)
            for (ball& each : all) each = -each;
        return all;
    }

    /// Of the events' functions and the switches: any gradient of the place times any of the rates.
    balls slopes(const place& at, const side_list& sides, const balls& rates) const {
        balls inputs = with_flags(at.inputs(), sides);
        inputs.insert(inputs.end(), rates.begin(), rates.end());
        inputs.push_back({direction_});
        return evaluate(posed_.slopes, inputs);
    }

    /// Whether a divisor or a radicand with this value lets the model be defined.
    bool is_allowed(std::size_t i, const ball& height) const {
        return height.sign() > 0 || (height.sign() < 0 && posed_.duties[i] == duty::divisor);
    }

    /// Gives each function the side that `side_of(i, its value)` says, in the order in which they read each
    /// other.
    template <class SideOf>
    void settle(const place& at, side_list& sides, const SideOf& side_of) const {
        balls values = heights(at, sides);
        bool is_stale = false;
        for (const std::size_t i : posed_.in_order_of_reading()) {
            if (posed_.program->watched_reads_switch[i] && std::exchange(is_stale, false))
                values = heights(at, sides);
            if (posed_.is_stair(i)) {
                anchor(at, i, sides, values);
                is_stale = true;
            }
            const int side = side_of(i, values[i]);
            is_stale = (std::exchange(sides[i], side) != side && posed_.is_switch(i)) || is_stale;
        }
    }

    /// The sides that the values show, with 0 where they show none.
    side_list sides_at(const place& at) const {
        side_list sides(posed_.duties.size());
        settle(at, sides, [&](std::size_t i, const ball& height) {
            return posed_.is_surface(i) || is_allowed(i, height) ? height.sign() : 0;
        });
        return sides;
    }

    /// On its surface a switch may answer otherwise than just beside it. This gives an event whose sign is
    /// not the same for either answer of the marked switches.
    std::optional<std::size_t> event_in_doubt(const place& at, side_list sides,
                                              const std::vector<bool>& is_on_surface) const {
        std::optional<std::size_t> found;
        bool has_open = false;
        settle(at, sides, [&](std::size_t i, const ball& height) {
            const bool jumps = posed_.is_switch(i) && is_on_surface[i] && !posed_.kinks[i];
            const bool follows = has_open && posed_.program->watched_reads_switch[i] && height.sign() == 0;
            if (follows && posed_.duties[i] == duty::event) found = i;
            has_open = has_open || jumps;
            return jumps || follows ? 0 : sides[i];
        });
        return found;
    }

private:
    /// Lemma 28: a stair's switch also says from which whole number the stair counts. It gets a side that
    /// leaves the border clear and that its value does not deny: its present one, or else that of the nearer
    /// number.
    void anchor(const place& at, std::size_t i, side_list& sides, balls& values) const {
        const int present = sides[i];
        std::optional<std::pair<int, balls>> best;
        sides[i + 1] = -1;
        for (const int side : {present == 0 ? -1 : present, present == 0 ? 1 : -present}) {
            sides[i] = side;
            balls found = heights(at, sides);
            if (found[i + 1].sign() >= 0 || found[i].sign() == -side) continue;
            if (!best || found[i + 1].middle < best->second[i + 1].middle)
                best.emplace(side, std::move(found));
            if (side == present) break;
        }
        sides[i] = best ? best->first : present;
        if (best)
            values = std::move(best->second);
        else
            values[i] = values[i + 1] = ball::unknown();
    }

    const problem& posed_;
    int direction_;
};

} // namespace furiko::detail::proof
