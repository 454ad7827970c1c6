#pragma once

#include <furiko/detail/analysis/solving/comparison.hpp>

namespace furiko::detail::solving {

/// Takes a pass through one segment after another, in the arithmetic T. Each segment ends with a probe. Its
/// length follows from counted work and not from the clock, since the probes enter the result.
template <scalar T>
class pass_segments {
public:
    /// Without `samples` there are only probes.
    pass_segments(const prepared_problem& problem, estimated_pass& pass, const aim& wanted,
                  held_samples* samples, const std::function<bool()>& goes_on)
        : problem_(problem), line_(problem.line()), pass_(pass), now_(pass.now), wanted_(wanted),
          samples_(samples), own_runners_(problem, now_.at, false), twin_runners_(problem, now_.at, true),
          own_(problem, now_.at, now_.random), twin_(problem, now_.at, now_.random),
          compare_(problem, now_, wanted) {
        own_.peaks = now_.scale.peaks;
        own_.peaks.resize(problem.size);
        if (problem.samples_steps && samples == nullptr) own_.step_ends = &pass.step_ends;
        // In double a segment is brief, and a look at the clock would slow its steps.
        if (!std::same_as<T, double>) own_.goes_on = twin_.goes_on = goes_on;
    }

    /// If the segment misses the aim or is cancelled, the pass stays where it was.
    std::optional<shortfall> advance() {
        pass_state before = now_;
        try {
            if (!take_segment()) {
                shortfall missed = std::exchange(now_, std::move(before)).last_error;
                missed.passed = now_.reached;
                return missed;
            }
        } catch (const segment_given_up&) {
            now_ = std::move(before);
            now_.members[0].ending = outcome::cancelled;
            return {};
        }
        if (now_.lost_at) now_.members.resize(1);
        // Those of a survey are of no use.
        for (solution_piece& each : std::exchange(now_.members[0].pieces, {}))
            if (samples_ != nullptr) pass_.pieces.push_back(std::move(each));
        for (member& m : now_.members) {
            const auto kept = m.events.end() - (m.events.empty() || m.ending ? 0 : 1);
            if (&m == now_.members.data())
                std::copy_if(
                    m.events.begin(), kept, std::back_inserter(pass_.events),
                    [&](const event_record& each) -> bool { return problem_.is_listed[each.index]; });
            m.events.erase(m.events.begin(), kept);
        }
        now_.methods.reconsider(problem_, now_.at, own_runners_, now_.members, now_.reached,
                                own_.is_creeping());
        return {};
    }

    const plan& present_plan() { return own_runners_.plan_of(now_.methods.present); }

private:
    static constexpr std::size_t most_samples = 256;

    /// Enough to outweigh the work around a segment. Errors cannot grow and shrink again within fewer.
    std::uint64_t usual_steps() const {
        return static_cast<std::uint64_t>(
            std::clamp(4e-4 / problem_.step_seconds(now_.methods.present, now_.at), 4.0, 512.0));
    }

    bool take_segment() {
        member& own = now_.members[0];
        const exact distance = std::min(now_.reached + now_.segment_length, line_.span());
        std::vector<exact> times;
        if (samples_ != nullptr)
            times = problem_.run.samples.within(line_, now_.samples_done, distance, most_samples);
        std::size_t shown = times.size();
        if (shown < most_samples && (times.empty() || times.back() != line_.time_at(distance)))
            times.push_back(line_.time_at(distance));

        const std::uint64_t limit = problem_.run.max_steps.value_or(UINT64_MAX);
        const work_done before(own);
        own_.begin(own, now_.methods.present);
        own_runners_.advance(now_.methods.present, own,
                             segment_to(times, std::min(limit, own.steps + 4 * usual_steps())), own_);
        if (own.ending == outcome::step_limit && own.steps < limit) own.ending.reset();
        if (const std::size_t taken = own_.samples.size(); taken < times.size()) {
            shown = std::min(shown, taken);
            times.resize(taken);
            probe_where_it_stands(times);
        }
        const std::uint64_t steps = own.steps - before.steps;
        pass_.seconds += problem_.seconds_since(before, own, now_.methods.present, now_.at);
        if (compare_.stops_at_doubt()) return false;
        const bool goes_on = compare_with_twins(times, shown, steps);

        const exact length = line_.distance_to(times.back()) - now_.reached;
        now_.reached += length;
        now_.methods.count(steps, length);
        choose_length(length, steps);
        return goes_on;
    }

    /// A step that passes the last time is left for the next segment to commit.
    segment segment_to(std::span<const exact> times, std::uint64_t max_steps) const {
        return {times.back(),
                times,
                0,
                times.back() == line_.until ? std::nullopt : std::optional(times.back()),
                false,
                max_steps};
    }

    /// The trajectory has ended, or has taken enough steps for one segment.
    void probe_where_it_stands(std::vector<exact>& times) {
        const member& own = now_.members[0];
        const exact distance = std::clamp(line_.distance_to(exact(own.time)), now_.reached, line_.span());
        if (!times.empty() && line_.distance_to(times.back()) >= distance) return;
        times.push_back(line_.time_at(distance));
        const auto x = cast_state<std::vector<T>>(own.state);
        own_.put(0, 0, narrow<T>(own.time), x);
    }

    /// With few digits, so that the exact times stay short, and at no round time where an event might be.
    void choose_length(const exact& length, std::uint64_t steps) {
        const bits_scope scope(24);
        const auto wanted = static_cast<double>(usual_steps());
        const any_bits usual = length == 0 ? std::max(now_.members[0].next_step, line_.span().as<any_bits>())
                                           : length.as<any_bits>();
        now_.segment_length =
            exact(usual * (wanted / std::max(static_cast<double>(steps) + 0.7, wanted / 4.3)));
    }

    /// The twin's states at these times. One that has ended stays where it is.
    std::vector<std::vector<T>> follow_twin(std::size_t number, std::span<const exact> times,
                                            std::uint64_t steps) {
        member& twin = now_.members[1 + number];
        const auto method = [&] {
            return now_.is_twin_stiff[number] ? method_kind::stiff : now_.methods.present;
        };
        const auto go_to = [&](std::span<const exact> list) {
            const work_done before(twin);
            twin_.begin(twin, method());
            twin_runners_.advance(method(), twin, segment_to(list, twin.steps + 16 * (steps + usual_steps())),
                                  twin_);
            pass_.seconds += problem_.seconds_since(before, twin, method(), now_.at);
            return std::move(twin_.samples);
        };
        any_bits step = twin.next_step;
        std::vector<std::vector<T>> states = go_to(times);
        const auto go_on = [&] {
            twin.ending.reset();
            for (std::vector<T>& each : go_to(times.subspan(states.size())))
                states.push_back(std::move(each));
        };
        const auto is_held_back = [&] {
            return twin.ending == outcome::step_limit && states.size() < times.size();
        };
        // Steps shrink towards a point such as an extinction, which the twin reaches in another segment.
        while (is_held_back() && 16 * twin.next_step < std::exchange(step, twin.next_step)) go_on();
        // A trajectory that rests on an equilibrium leaps ahead, but beside it the system is stiff.
        if (is_held_back() && method() == method_kind::ordinary &&
            problem_.step_seconds(method_kind::stiff, now_.at) < infinity) {
            now_.is_twin_stiff[number] = true;
            method_choice::hand_over(problem_, twin, true);
            go_on();
        }
        // The end of a stopped run is the state at its event, whenever that is.
        if (now_.members[0].ending == outcome::stopped && !twin.ending) {
            go_to(std::array{line_.until});
            states.pop_back();
        }
        states.resize(times.size(), cast_state<std::vector<T>>(twin.state));
        return states;
    }

    /// Whether the twin has ended at a time that its errors cannot explain.
    bool has_dropped_out(const member& twin, const exact& time, bool is_end) const {
        if (!has_failed(twin) && twin.ending != outcome::stopped)
            return is_end && now_.members[0].ending == outcome::stopped && twin.ending != outcome::finished;
        if (twin.ending == outcome::step_limit) return true;
        const exact distance = line_.distance_to(time), lag = distance - line_.distance_to(exact(twin.time));
        return (is_end ? abs(lag) : lag) >
               distance * two_to(wanted_.insists ? -wanted_.bits : -wanted_.bits / 2);
    }

    bool compare_with_twins(std::span<const exact> times, std::size_t shown, std::uint64_t steps) {
        member& own = now_.members[0];
        pass_.seconds +=
            static_cast<double>(times.size() * now_.members.size()) * problem_.sample_seconds(now_.at);
        std::vector<std::vector<std::vector<T>>> twins;
        for (std::size_t j = 0; j + 1 < now_.members.size(); ++j)
            twins.push_back(follow_twin(j, times, steps));

        for (std::size_t k = 0; k < times.size(); ++k) {
            if (!problem_.holds(own_.samples[k])) {
                own.ending = outcome::not_finite;
                return true;
            }
            const bool is_last = k + 1 == times.size(), is_end = is_last && own.ending;
            moment<T> here{times[k],         {own_.samples[k]}, own_.peaks_at[k],
                           own_.noise_at[k], is_last,           k < shown || is_end};
            for (std::size_t j = 0; j < twins.size(); ++j) {
                here.states.emplace_back(twins[j][k]);
                here.lacks_twin = here.lacks_twin || has_dropped_out(now_.members[1 + j], times[k], is_end);
            }
            if (!compare_.take(here)) return false;
            if (k >= shown) continue;
            if (samples_->wants(now_.samples_done)) samples_->offer(now_.samples_done, now_.last);
            ++now_.samples_done;
        }
        return true;
    }

    const prepared_problem& problem_;
    const timeline& line_;
    estimated_pass& pass_;
    pass_state& now_;
    const aim& wanted_;
    held_samples* samples_;
    runner_pair own_runners_, twin_runners_;
    trajectory_follower<T> own_;
    twin_follower<T> twin_;
    comparison<T> compare_;
};

} // namespace furiko::detail::solving
