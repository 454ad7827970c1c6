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
        solved_sample& last = pass_.last;
        last = {now.time, widen_state(now.states[0]), differences(now)};
        if (columns_) add_columns(now);
        for (std::size_t i = 0; i < n_; ++i)
            pass_.scale.peaks[i] = std::max(pass_.scale.peaks[i], now.peaks[i]);
        if (pass_.members.size() > 1 && !pass_.lost_at && !judge(now)) return false;
        if (pass_.lost_at) {
            last.errors.assign(last.errors.size(), infinity);
            last.meets_aim = false;
        }
        return true;
    }

    /// Whether the trajectory has come so near a surface that the pass is to stop, whatever the twins do.
    bool stops_at_doubt() {
        const member& own = pass_.members[0];
        const auto stops_at = [&](const any_bits& doubt) {
            if (isnan(doubt)) return false;
            pass_.last_error = {problem_.line().distance_to(exact(doubt)), pass_.at.bits, 0};
            return true;
        };
        return wanted_.insists &&
               (((wanted_.is_strict || problem_.has_acting_events) && stops_at(own.doubtful_event)) ||
                (wanted_.is_strict && stops_at(own.doubtful_switch)));
    }

private:
    /// From a sixteenth of a component's size on, a twin's distance no longer grows as the error does.
    static constexpr double most_error = -4;

    bool judge(const moment<T>& now) {
        sizes &errors = pass_.last.errors, values;
        for (const any_bits& each : pass_.last.values) values.push_back(size_of_value(each));
        // One member may be before the jump of an event and another after it. That is no error that lasts.
        const bool is_at_event = is_near_event(now.time);
        sizes lasting = is_at_event ? sizes(errors.size()) : errors;
        for (std::size_t i = 0; i < n_; ++i) {
            const rough_float left = pass_.recent_errors[i].at_size(values[i]);
            if (now.is_probe && lasting[i] >= left) pass_.recent_errors[i] = {lasting[i], values[i]};
            lasting[i] = std::max(lasting[i], left);
            errors[i] = std::max(errors[i], left);
        }
        if (now.is_probe) fade_errors();

        const double of_state = pass_.scale.measure(values, lasting, n_, wanted_);
        const double error = !now.is_shown ? of_state
                                           : pass_.scale.measure(values, wanted_.is_strict ? errors : lasting,
                                                                 values.size(), wanted_);

        const bool course_in_doubt =
            problem_.has_acting_events && has_passed(pass_.members[0].doubtful_event, now.time);
        const bool is_lost = of_state > most_error || now.lacks_twin || course_in_doubt;
        pass_.last.meets_aim = !is_lost && (!now.is_shown || error <= -wanted_.bits);
        const bool stops = wanted_.insists && !pass_.last.meets_aim;
        if (stops || is_lost || now.is_probe) {
            const bool is_measured = error < infinity && error > (is_lost ? most_error
                                                                  : stops ? -wanted_.bits
                                                                          : -infinity);
            pass_.last_error = {problem_.line().distance_to(now.time), pass_.at.bits, is_measured ? error : 0,
                                0, is_measured ? pass_.scale.worst_error : 0};
        }
        if (is_lost) pass_.lost_at = course_in_doubt ? exact(pass_.members[0].doubtful_event) : now.time;
        pass_.is_lost_by_doubt = course_in_doubt;
        return !stops;
    }

    /// A twin may be close at one moment by chance, but not at several. One that has neither a large gain nor
    /// another twin beside it may drift close for longer, so its errors fade only over the length of the run.
    void fade_errors() {
        const bool is_alone = !pass_.at.is_wide() && pass_.members.size() == 2 && !is_controlled();
        const double kept = std::max(1 - 2 / static_cast<double>(++pass_.probes), 0.75);
        for (recent_error& each : pass_.recent_errors)
            each.error *= is_alone ? kept : pass_.at.is_wide() ? 0.25 : 0.75;
    }

    bool is_controlled() const { return !problem_.system || pass_.methods.has_been_stiff(); }

    /// The least error that the method may have made in a value.
    rough_float last_place(const T& x) const {
        return two_to_the<rough_float>((is_controlled() ? pass_.at.slack : 1) - pass_.at.bits) *
               (size_of_value(x) + (is_controlled() ? problem_.least_size : 0));
    }

    sizes differences(const moment<T>& now) const {
        const std::span<const T> x = now.states[0];
        sizes found = now.noise;
        for (std::size_t i = 0; i < n_; ++i) {
            rough_float apart = 0;
            for (const std::span<const T> twin : std::span(now.states).subspan(1))
                apart = std::max(apart, size_of_value<T>(twin[i] - x[i]));
            // The more twins there are, the less margin the furthest needs.
            found[i] += apart / static_cast<double>(std::max<std::size_t>(now.states.size() - 1, 1)) +
                        last_place(x[i]);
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
            sizes apart;
            for (std::size_t i = 0; i < values.size(); ++i)
                apart.push_back(in_range(twin_columns_->output(i) - values[i])
                                    ? size_of_value<T>(twin_columns_->output(i) - values[i])
                                    : rough_float(infinity));
            // A column may jump on the other side of the trajectory.
            for (std::size_t i = 0; i < n_; ++i) point[i] = now.states[0][i] - (twin[i] - now.states[0][i]);
            twin_columns_->run(point);
            for (std::size_t i = 0; i < values.size(); ++i) {
                if (const T other = twin_columns_->output(i) - values[i]; in_range(other))
                    apart[i] = std::max(apart[i], size_of_value(other));
                errors[i] += apart[i] + last_place(values[i]);
            }
        }
    }

    bool has_passed(const any_bits& moment, const exact& time) const {
        return !isnan(moment) && !is_before(time, exact(moment), problem_.line().direction());
    }

    /// Whether some member has changed its state within the aim of this time.
    bool is_near_event(const exact& time) const {
        if (!problem_.has_acting_events || pass_.members[0].ending == outcome::stopped) return false;
        const any_bits then = precise_time(time, pass_.at.bits);
        const any_bits margin = ldexp(abs(then - origin_), -wanted_.bits);
        for (const member& m : pass_.members)
            for (const event_record& each : m.events)
                if (abs(each.time - then) <= margin) return true;
        return false;
    }

    const prepared_problem& problem_;
    pass_state& pass_;
    const aim& wanted_;
    std::size_t n_;
    any_bits origin_ = precise_time(problem_.line().from, pass_.at.bits);
    std::optional<rounding_noise<T>> columns_;
    std::optional<tape_evaluator<T>> twin_columns_;
};

} // namespace furiko::detail::solving
