#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/events/event_changes.hpp>
#include <furiko/detail/events/sign_scan.hpp>

namespace furiko::detail {

/// Finds where a watched function turns back so near zero that the errors of all the steps so far decide
/// whether it crosses. An event that gets no further than those errors has only touched its surface.
template <adaptive_stepper Stepper>
class grazes {
public:
    using T = typename Stepper::number;

    grazes(Stepper& stepper, const adaptive_job& job, const elapsed_time<T>& time, event_changes<T>& events)
        : stepper_(stepper), job_(job), time_(time), events_(events),
          tolerance_(power_of_two<T>(-job.tolerance_bits)) {}

    /// Before the first look at a step, which has this many before it.
    void begin(const step_start<T>& start, std::uint64_t steps) {
        start_ = &start;
        steps_ = steps;
        pace_.reset();
    }

    /// Has the scan overlook the touches of function i, which starts the step on this side. Returns the
    /// fraction from which its crossings are in doubt, if they are.
    std::optional<T> examine(std::size_t i, sign_scan<T>& scan, int side) {
        using std::abs;
        if (!pace_) pace_ = pace_of_step();
        const bool is_clear = side == 1 || side == -1;
        std::optional<T> doubt;
        T done = -1;
        for (const T& end : std::vector(scan.ends())) {
            const std::optional<T> turn = end > done ? turning_point(scan, end) : std::nullopt;
            if (!turn) continue;
            const T height = abs(scan.value(*turn));
            // It sets out from its surface, at rest.
            if (!is_clear && abs(scan.value(T(0)) - scan.value(*turn)) <= 2 * scan.uncertainty() &&
                height <= scan.uncertainty())
                continue;
            const T drift = drift_of(i, *turn, scan.uncertainty());
            if (height > doubt_factor * drift + scan.uncertainty()) continue;

            const std::optional<T> before = flank(scan, *turn, -1), after = flank(scan, *turn, 1);
            if (!doubt && *turn > 0) doubt = std::max(before.value_or(0), T(0));
            done = after.value_or(1);
            // A polynomial that is far less certain than that needs a closer look first.
            if (i < job_.events.size() && after && height <= drift && scan.uncertainty() <= 256 * drift)
                scan.overlook(before.value_or(-1), *after);
        }
        if (!doubt && (is_clear || stepper_.reaches_end()) && has_sunk(scan)) doubt = 1;
        return doubt;
    }

private:
    /// The estimate of the drift knows nothing of errors that grow.
    static constexpr int doubt_factor = 64;

    /// Newton's method, until the value has a few digits. A polynomial still holds a little beyond its step.
    static std::optional<T> turning_point(const sign_scan<T>& scan, T s) {
        using std::abs;
        for (int round = 0; round < 64; ++round) {
            const T slope = scan.slope(s), bend = scan.bend(s);
            if (!(abs(slope) < 2 * abs(bend))) return slope == 0 ? std::optional(s) : std::nullopt;
            const T move = slope / bend;
            s -= move;
            if (abs(4 * s - 2) > 3) break;
            if (256 * abs(slope * move) <= 4 * abs(scan.value(s)) + scan.uncertainty()) return s;
        }
        return {};
    }

    /// The nearest place on one side of a turning point where the function is clearly further from zero.
    static std::optional<T> flank(const sign_scan<T>& scan, const T& turn, int direction) {
        using std::abs;
        const T level = abs(scan.value(turn)) + 2 * scan.uncertainty(), bend = abs(scan.bend(turn));
        T gap = power_of_two<T>(-16);
        if (level < bend * gap * gap) gap = power_of_two<T>(size_in_bits(T(level / bend)) / 2);
        for (; gap > 0 && abs(turn + times_sign(gap, direction) - T(1) / 2) <= 1; gap *= 2)
            if (const T s = turn + times_sign(gap, direction); abs(scan.value(s)) > level) return s;
        return {};
    }

    /// It ends the step within its rounding, and not on its way through.
    static bool has_sunk(const sign_scan<T>& scan) {
        using std::abs;
        const T slope = scan.slope(T(1)) / scan.uncertainty();
        return !scan.is_zero() && scan.is_unknown_at(1) &&
               slope * slope <= 4 * abs(scan.bend(T(1))) / scan.uncertainty();
    }

    /// What the first look at a step tells of the run. A closer one has a shorter step.
    struct pace {
        T swing; ///< about the time in which the solution changes by its own size
        T error; ///< relative, of all steps so far
    };

    /// Each term of a step's polynomial is smaller than the one before by about a root of the tolerance. The
    /// step is that much shorter than a swing, and its end that much better than the tolerance. Steps of one
    /// length err alike, even in their rounding, so their errors add up in full.
    pace pace_of_step() const {
        const auto terms = static_cast<double>(stepper_.polynomial(0).size());
        const T gain = about_power_of_two<T>(std::min(job_.tolerance_bits / terms, 32.0));
        const T each = 2 * (tolerance_ / gain + power_of_two<T>(-job_.line.bits));
        return {stepper_.length() * gain / 4, 4 * tolerance_ + static_cast<T>(steps_ + 4) * each};
    }

    /// How far the errors of the steps so far may have moved function i, at the fraction s.
    T drift_of(std::size_t i, const T& s, const T& uncertainty) {
        using std::abs;
        // Of a switch, and of an event that is not recorded, only the uncertainty in this step is known.
        if (i >= job_.events.size() || !job_.events[i].when.reads_inputs(0, job_.events[i].when.inputs))
            return pace_->error / tolerance_ * uncertainty;

        // A component that passes through zero keeps the errors that it gathered while it was larger.
        const T reach =
            std::min(pace_->swing, T(time_.rounded(start_->elapsed) + abs(s) * stepper_.length())) /
            stepper_.length();
        std::vector<T> x = start_->state;
        std::vector<std::pair<std::size_t, T>> errors;
        for (const node& each : job_.events[i].when.nodes) {
            if (each.op != operation::input || each.args[0] >= job_.events[i].state_size) continue;
            derivative_table<T> path(stepper_.polynomial(each.args[0]));
            x[each.args[0]] = horner(path[0], s);
            const T size = abs(x[each.args[0]]) +
                           reach * (abs(horner(path[1], s)) + reach * abs(horner(path[2], s)) / 2);
            errors.emplace_back(each.args[0], pace_->error * size);
        }
        const T t = narrow<T>(time_.time_at(start_->elapsed)) +
                    times_sign(T(s * stepper_.length()), time_.direction());
        const T here = events_.height(i, x, t);
        T drift = 0;
        for (const auto& [component, error] : errors) {
            const T kept = std::exchange(x[component], x[component] + error);
            drift += abs(events_.height(i, x, t) - here);
            x[component] = kept;
        }
        return in_range(drift) ? drift : T(0);
    }

    Stepper& stepper_;
    const adaptive_job& job_;
    const elapsed_time<T>& time_;
    event_changes<T>& events_;
    T tolerance_;

    const step_start<T>* start_ = nullptr;
    std::uint64_t steps_ = 0;
    std::optional<pace> pace_;
};

} // namespace furiko::detail
