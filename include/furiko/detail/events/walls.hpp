#pragma once

#include <furiko/detail/events/crossings.hpp>
#include <furiko/detail/events/sides.hpp>
#include <vector>

namespace furiko::detail {

/// A function that starts on its surface has no side, and so leaves it without an event. That must not take
/// a ball through its floor. An event is a wall if it has a direction, and its change turns the function
/// back or puts it back. The solution then belongs on the side from which the event fires.
template <adaptive_stepper Stepper>
class walls {
public:
    using T = typename Stepper::number;

    walls(Stepper& stepper, const adaptive_job& job, const elapsed_time<T>& time, event_changes<T>& changes,
          surface_sides<Stepper>& surfaces)
        : stepper_(stepper), job_(job), time_(time), changes_(changes), surfaces_(surfaces) {}

    /// Gives a side to each wall through which the proposed step would leave. The member has `size`
    /// components. Returns whether it had to try any change, which ends the proposal.
    bool give_sides(step_start<T>& at, const step_crossings<Stepper>& found, std::size_t size) {
        std::vector<departure> departures;
        for (std::size_t i = 0; i < job_.events.size(); ++i) {
            const recorded_event& event = job_.events[i];
            // A run that goes on from a stop must not stop there again.
            if (at.sides[i] != 0 || found.sides[i] == 0 || !event.changes_state() || event.stop) continue;
            departure leaving = departure_of(i, at, found);
            if (leaving.sign == event.direction * time_.direction()) departures.push_back(std::move(leaving));
        }
        for (const departure& each : departures) at.sides[each.index] = side_for(each, size);
        return !departures.empty();
    }

private:
    /// A point just beyond the surface. At the start itself a change may show nothing, as on a ball at rest.
    struct departure {
        std::size_t index;
        int sign;
        bool is_from_rest;
        step_start<T> point;
    };

    [[gnu::cold]] departure departure_of(std::size_t i, const step_start<T>& at,
                                         const step_crossings<Stepper>& found) const {
        using std::abs;
        const auto [terms, uncertainty] = stepper_.watched(i);
        const T end = found.cut.value_or(1);
        T s = end * power_of_two<T>(-32);
        while (s < end && !(abs(horner(terms, s) - terms[0]) > 1024 * uncertainty)) s *= 2;
        const T rise = horner(terms, s) - terms[0];
        departure leaving{i, abs(rise) > uncertainty ? sign_of(rise) : sign_of_side(found.sides[i]),
                          !(2 * abs(terms[1] * s) > abs(rise)), at};
        leaving.point.elapsed = time_.after(at.elapsed, s * stepper_.length());
        for (std::size_t k = 0; k < at.state.size(); ++k)
            leaving.point.state[k] = horner(stepper_.polynomial(k), s);
        return leaving;
    }

    /// 0 if the event lets its function go on, as a counter does.
    [[gnu::cold]] int side_for(const departure& leaving, std::size_t size) {
        using std::abs;
        step_start<T> changed = leaving.point;
        changes_.apply(leaving.index, changed.state, leaving.point.state, size,
                       time_.time_at(changed.elapsed));
        if (!all_in_range(changed.state)) return 0;
        const std::vector<watched_value<T>> all_before = stepper_.read(leaving.point);
        const watched_value<T>& before = all_before[leaving.index];
        const watched_value<T> after = surfaces_.settle_switches(changed, all_before)[leaving.index];
        const int inside = -leaving.sign;
        if (times_sign(after.value, inside) > after.uncertainty) return inside;
        if (after.slope == before.slope || times_sign(after.slope, inside) < 0) return 0;
        // A change that only reflects the speed can do nothing for one that is pressed against the wall.
        return leaving.is_from_rest && abs(after.slope) <= 16 * abs(before.slope) ? resting_on(inside)
                                                                                  : inside;
    }

    Stepper& stepper_;
    const adaptive_job& job_;
    const elapsed_time<T>& time_;
    event_changes<T>& changes_;
    surface_sides<Stepper>& surfaces_;
};

} // namespace furiko::detail
