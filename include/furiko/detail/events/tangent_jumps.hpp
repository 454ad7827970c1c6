#pragma once

#include <furiko/detail/engine/clock_reader.hpp>
#include <furiko/detail/events/sign_scan.hpp>
#include <furiko/detail/methods/stepper.hpp>
#include <optional>
#include <span>
#include <vector>

namespace furiko::detail {

/// What it takes to carry tangent vectors across a reset or a switch. The state is x, then each tangent.
struct tangent_rules {
    std::size_t size, tangents;
    std::shared_ptr<const series_program> program;
    /// From x, the clocks and the switches' flags to the rates of x and the clocks, and then for each watched
    /// function its value and its gradient by x and the clocks.
    tape surfaces;
    /// For each event that has a reset: from its inputs and a change of them to the new x and its change.
    std::vector<std::optional<tape>> resets;
};

/// An event that has just reset the state or stopped the run.
struct fired_event {
    std::size_t index;
    std::size_t surface; ///< the watched function whose root this is
    bool is_followed;    ///< the tangents are to be those of the state at this event, not at this time
};

/// A neighbour along the tangent v reaches the surface g = 0 later by
///
///     delay = -(dg/dx v) / (dg/dt).
///
/// For that long it keeps the old rates f. Then the reset R acts on it, and it lacks as much time with the
/// new rates. So v becomes
///
///     dR/dx (v + f_old delay) + dR/dt delay - f_new delay,
///
/// which is the saltation matrix applied to v. At a switch, R changes nothing.
template <scalar T>
class tangent_jumps {
public:
    tangent_jumps(const tangent_rules& rules, const elapsed_time<T>& time)
        : rules_(rules), time_(time), n_(rules.size), moving_(n_ + rules.program->clocks()),
          events_(rules.program->events), clocks_(rules.program->clock, time), surfaces_(rules.surfaces) {
        for (const std::optional<tape>& each : rules.resets)
            if (auto& evaluator = resets_.emplace_back(); each) evaluator.emplace(*each);
    }

    /// Corrects the tangents of `departure`. Events and switches that tie are taken one after another, each
    /// with the delay that it had at the arrival. Returns false if there is no derivative, as at a graze.
    bool carry(const step_start<T>& arrival, std::span<const fired_event> fired, step_start<T>& departure) {
        now_ = arrival;
        final_sides_ = departure.sides;
        if (fired.empty() && next_flip(events_) == final_sides_.size()) return true;
        const std::vector<T> first = values_ = evaluated();
        const auto delays_at = [&](std::size_t surface) { return delays(first, arrival.state, surface); };

        for (const fired_event& each : fired)
            if (resets_[each.index])
                jump(delays_at(each.surface), [&](auto& delay) { reset(each.index, delay); });
        for (std::size_t i = next_flip(events_); i < final_sides_.size(); i = next_flip(i + 1)) {
            const std::vector<T> kept = now_.state;
            jump(delays_at(i), [&](auto&) { now_.sides[i] = final_sides_[i]; });
            // A graze, or the edge of a domain where one side has no rates, has no jump to correct.
            if (!all_in_range(now_.state)) now_.state = kept;
        }
        const auto stop =
            std::find_if(fired.begin(), fired.end(), [](auto& each) { return each.is_followed; });
        if (stop != fired.end()) drift(delays_at(stop->surface), 1);

        std::copy(now_.state.begin() + static_cast<std::ptrdiff_t>(n_), now_.state.end(),
                  departure.state.begin() + static_cast<std::ptrdiff_t>(n_));
        return all_in_range(now_.state);
    }

private:
    T* tangent(std::size_t j) { return &now_.state[(j + 1) * n_]; }
    std::size_t place_of(std::size_t watched) const { return moving_ + watched * (moving_ + 1); }

    std::size_t next_flip(std::size_t i) const {
        while (i < final_sides_.size() && (now_.sides[i] > 0) == (final_sides_[i] > 0)) ++i;
        return i;
    }

    std::vector<T> evaluated() {
        std::vector<T> point(now_.state.begin(), now_.state.begin() + static_cast<std::ptrdiff_t>(n_));
        for (std::size_t i = 0; i + n_ < moving_; ++i) point.push_back(clocks_.value(i, now_.elapsed));
        for (std::size_t i = events_; i < now_.sides.size(); ++i) point.push_back(now_.sides[i] > 0 ? 1 : 0);
        surfaces_.run(point);
        return generate_state<std::vector<T>>(surfaces_.outputs(),
                                              [&](std::size_t i) { return surfaces_.output(i); });
    }

    std::vector<T> delays(const std::vector<T>& values, const std::vector<T>& state,
                          std::size_t surface) const {
        const T* normal = &values[place_of(surface) + 1];
        T speed = 0;
        for (std::size_t i = 0; i < moving_; ++i) speed += normal[i] * values[i];
        std::vector<T> found(rules_.tangents);
        for (std::size_t j = 0; j < found.size(); ++j) {
            for (std::size_t i = 0; i < n_; ++i) found[j] -= normal[i] * state[(j + 1) * n_ + i];
            found[j] /= speed;
        }
        return found;
    }

    /// Adds the present rates times the delays to the tangents, or subtracts them.
    void drift(const std::vector<T>& delays, int sign) {
        for (std::size_t j = 0; j < delays.size(); ++j)
            for (std::size_t i = 0; i < n_; ++i) tangent(j)[i] += times_sign(T(values_[i] * delays[j]), sign);
    }

    template <class Change>
    void jump(const std::vector<T>& delays, const Change& change) {
        drift(delays, 1);
        change(delays);
        // A switch whose function this has moved flips with the same delay.
        for (bool flipped = true; flipped;) {
            const std::vector<T> before = std::exchange(values_, evaluated());
            flipped = false;
            for (std::size_t i = next_flip(events_); i < final_sides_.size(); i = next_flip(i + 1)) {
                if (values_[place_of(i)] == before[place_of(i)]) continue;
                now_.sides[i] = final_sides_[i];
                flipped = true;
            }
        }
        drift(delays, -1);
    }

    void reset(std::size_t event, const std::vector<T>& delays) {
        tape_evaluator<T>& reset = *resets_[event];
        const std::size_t n = reset.outputs() / 2; // free parameters follow these components, and stay
        std::vector<T> point(2 * n_ + 2);
        const auto fill = [&](T* inputs, const T* x, const T& time) {
            std::copy_n(x, n, inputs);
            inputs[n] = time;
            std::copy_n(x + n, n_ - n, inputs + n + 1);
        };
        fill(point.data(), now_.state.data(), narrow<T>(time_.time_at(now_.elapsed)));
        for (std::size_t j = 0; j < delays.size(); ++j) {
            fill(&point[n_ + 1], tangent(j), delays[j]);
            reset.run(point);
            for (std::size_t i = 0; i < n; ++i) tangent(j)[i] = reset.output(n + i);
        }
        for (std::size_t i = 0; i < n; ++i) now_.state[i] = reset.output(i);
    }

    const tangent_rules& rules_;
    const elapsed_time<T>& time_;
    std::size_t n_, moving_, events_;
    clock_reader<T> clocks_;
    tape_evaluator<T> surfaces_;
    std::vector<std::optional<tape_evaluator<T>>> resets_;

    step_start<T> now_;
    std::vector<int> final_sides_;
    std::vector<T> values_; ///< of `surfaces_` at `now_`
};

} // namespace furiko::detail
