#pragma once

#include <furiko/detail/analysis/solving/pass.hpp>

namespace furiko::detail::solving {

/// The trajectory and its twins at one time. A probe is a time at which they are only compared.
template <scalar T>
struct moment {
    exact time;
    /// That of the trajectory comes first.
    std::vector<std::span<const T>> states;
    /// As the trajectory's follower has them.
    const sizes &peaks, &noise;
    bool is_probe;
    /// It is a sample, or the end of the run.
    bool is_shown;
    /// Some twin has ended well before.
    bool lacks_twin = false;
};

/// Turns the differences between a trajectory and its twins into errors, and holds them against the aim.
template <scalar T>
class comparison {
public:
    comparison(const prepared_problem& problem, pass_state& pass, const aim& wanted)
        : problem_(problem), pass_(pass), wanted_(wanted), n_(problem.size) {
        if (!problem.shaken_columns) return;
        columns_.emplace(*problem.shaken_columns, n_, power_of_two<T>(pass.at.gain - pass.at.bits));
        twin_columns_.emplace(*problem.twin_columns);
    }

    /// Makes the moment the pass's last sample. Returns false if the pass is to stop before it.
    bool take(const moment<T>& now) {
        const exact distance = problem_.line().distance_to(now.time);
        pass_.last = {now.time, widen_state(now.states[0]), differences(now)};
        sizes& errors = pass_.last.errors;
        if (columns_) add_columns(now);
        sizes values;
        for (const any_bits& each : pass_.last.values) values.push_back(size_of_value(each));
        for (std::size_t i = 0; i < n_; ++i)
            pass_.scale.peaks[i] = std::max(pass_.scale.peaks[i], now.peaks[i]);

        if (pass_.members.size() > 1) {
            // One may be before the jump of an event and another after it. That is no error that lasts.
            const bool is_at_event = is_near_event(now.time, distance);
            for (std::size_t i = 0; i < n_; ++i) errors[i] = std::max(errors[i], pass_.recent_errors[i]);
            const sizes& lasting = is_at_event ? pass_.recent_errors : errors;
            const sizes& judged = wanted_.is_strict ? errors : lasting;
            const double error =
                pass_.scale.measure(values, with_columns(judged), now.is_shown ? values.size() : n_, wanted_);
            const double of_state = pass_.scale.measure(values, with_columns(lasting), n_, wanted_);
            if (now.is_probe)
                for (std::size_t i = 0; i < n_; ++i) pass_.recent_errors[i] = lasting[i] / 4;

            const member& own = pass_.members[0];
            const bool event_in_doubt = has_passed(own.doubtful_event, distance);
            const bool course_in_doubt = event_in_doubt && problem_.has_acting_events;
            const bool is_lost = of_state > most_error || now.lacks_twin || course_in_doubt;
            pass_.last_error = {distance, pass_.at.bits,
                                error < infinity && (!is_lost || error > most_error) ? error : 0};
            pass_.last.meets_aim = !is_lost && (!now.is_shown || error <= -wanted_.bits);
            if (wanted_.is_strict && (event_in_doubt || has_passed(own.doubtful_switch, distance)))
                return false;
            if (wanted_.insists && !pass_.last.meets_aim) return false;
            if (is_lost && !pass_.lost_at) {
                pass_.lost_at = now.time;
                pass_.is_lost_by_doubt = course_in_doubt;
            }
        }
        if (pass_.lost_at) {
            errors.assign(errors.size(), infinity);
            pass_.last.meets_aim = false;
        }
        return true;
    }

private:
    /// From a sixteenth of a component's size on, a twin's distance no longer grows as the error does.
    static constexpr double most_error = -4;

    /// The least error that the method may have made in a value.
    rough_float last_place(const T& x) const {
        const bool is_controlled = !problem_.system || pass_.methods.has_been_stiff();
        return two_to_the<rough_float>((is_controlled ? pass_.at.slack : 1) - pass_.at.bits) *
               size_of_value(x);
    }

    sizes differences(const moment<T>& now) const {
        const std::span<const T> x = now.states[0];
        sizes found = now.noise;
        for (std::size_t i = 0; i < n_; ++i) {
            rough_float apart = 0;
            for (const std::span<const T> twin : std::span(now.states).subspan(1))
                apart = std::max(apart, size_of_value<T>(twin[i] - x[i]));
            found[i] += apart + last_place(x[i]);
        }
        return found;
    }

    void add_columns(const moment<T>& now) {
        const T t = now.time.template as<T>();
        columns_->shake(now.states[0], t, pass_.random);
        std::vector<T> values;
        for (std::size_t i = 0; i < problem_.column_count(); ++i) values.push_back(columns_->value(i));
        for (const T& value : values) pass_.last.values.push_back(widen(value));
        for (const T& noise : columns_->sizes()) pass_.last.errors.push_back(size_of_value(noise));
        const std::span errors = std::span(pass_.last.errors).subspan(n_);
        for (const std::span<const T> twin : std::span(now.states).subspan(1)) {
            std::vector<T> point(twin.begin(), twin.end());
            point.push_back(t);
            twin_columns_->run(point);
            for (std::size_t i = 0; i < values.size(); ++i) {
                const T apart = twin_columns_->output(i) - values[i];
                errors[i] +=
                    in_range(apart) ? size_of_value(apart) + last_place(values[i]) : rough_float(infinity);
            }
        }
    }

    sizes with_columns(sizes errors) const {
        errors.resize(n_);
        errors.insert(errors.end(), pass_.last.errors.begin() + static_cast<std::ptrdiff_t>(n_),
                      pass_.last.errors.end());
        return errors;
    }

    bool has_passed(const any_bits& time, const exact& distance) const {
        return !isnan(time) && problem_.line().distance_to(exact(time)) <= distance;
    }

    /// Whether some member has changed its state within the aim of this time.
    bool is_near_event(const exact& time, const exact& distance) const {
        if (!problem_.has_acting_events || pass_.members[0].ending == outcome::stopped) return false;
        const any_bits then = precise_time(time, pass_.at.bits);
        const any_bits margin = ldexp(distance.as<any_bits>(), -wanted_.bits);
        for (const member& m : pass_.members)
            for (const event_record& each : m.events)
                if (abs(each.time - then) <= margin) return true;
        return false;
    }

    const prepared_problem& problem_;
    pass_state& pass_;
    const aim& wanted_;
    std::size_t n_;
    std::optional<rounding_noise<T>> columns_;
    std::optional<tape_evaluator<T>> twin_columns_;
};

} // namespace furiko::detail::solving
