#pragma once

#include <furiko/analysis/kinds.hpp>
#include <furiko/detail/analysis/surveys/legs.hpp>
#include <furiko/detail/analysis/surveys/recurrence.hpp>

namespace furiko::detail {

struct settled_run {
    outcome ending = outcome::finished;
    attractor_kind kind = attractor_kind::none;
    std::size_t loops = 0;
    /// Those of the last window.
    std::vector<event_record> returns{};
    any_bits time{};
    wide_vector state{};
    state_metric metric{};
    /// An angle without maxima returns where it passes through a whole turn.
    bool counts_turns = false;
};

/// Runs the members of a batch until each has come to an equilibrium, a periodic orbit, a torus or chaos.
class settling {
public:
    settling(const survey_problem& given, settling_plan plan, std::vector<survey_run> runs,
             const std::atomic<bool>& stop)
        : given_(given), plan_(std::move(plan)), runs_(std::move(runs)), stop_(stop), found_(runs_.size()),
          progress_(runs_.size()) {
        for (std::size_t k = 0; k < runs_.size(); ++k) {
            active_.push_back(k);
            found_[k].state = runs_[k].start;
            for (const any_bits& each : runs_[k].start)
                progress_[k].sizes.push_back(std::abs(static_cast<double>(each)));
        }
    }

    std::vector<settled_run> run() {
        // The limit may leave less than a whole round, which then joins the one before.
        const auto within_limit = [&](const exact& end) {
            return 3 * end > 2 * plan_.limit ? plan_.limit : end;
        };
        exact reached = 0, end = within_limit(plan_.transient + plan_.window), window = end - plan_.transient;
        while (!active_.empty() && !stop_) {
            const bool is_last = end >= plan_.limit;
            if (end - window > reached) take(advanced(active_, reached, end - window, false));
            const std::size_t most = watch(end - window, end, is_last);
            if (is_last) break;
            reached = std::exchange(end, within_limit(2 * end));
            window = std::min(most < most_returns / 2 ? 2 * window : window, end - reached);
        }
        return std::move(found_);
    }

private:
    /// They are enough to tell a torus from chaos, and keep the memory small.
    static constexpr std::size_t most_returns = 1024;
    /// A run that has taken so many gets no further round.
    static constexpr std::uint64_t enough_steps = 1'000'000;

    struct progress {
        std::vector<double> sizes{};
        std::uint64_t steps = 0;
        attractor_kind last_kind = attractor_kind::none; ///< what the window before has looked like
    };

    /// From their present states.
    std::vector<leg_end> advanced(const std::vector<std::size_t>& which, const exact& begin, const exact& end,
                                  bool is_watched) const {
        return legs_.advanced(which, begin, end, is_watched,
                              generate_state<std::vector<wide_vector>>(
                                  which.size(), [&](std::size_t k) { return found_[which[k]].state; }));
    }

    /// The maxima of a run that has all but come to rest are those of its rounding, and very slow to find. So
    /// a run without a drive goes through its window first without them, and only then with them if it still
    /// moves.
    std::vector<leg_end> through_window(const exact& begin, const exact& end) const {
        std::vector<leg_end> all = advanced(active_, begin, end, plan_.drive.has_value());
        if (plan_.drive) return all;
        std::vector<std::size_t> moving;
        std::erase_if(all, [&](const leg_end& each) {
            const std::vector<double>& sizes = progress_[each.run].sizes;
            const tape_evaluator<double>& rates = legs_.rates_at(each.run, each.end.state, each.end.time);
            const double least = *std::max_element(sizes.begin(), sizes.end()) / 1000,
                         length = (end - begin).as<double>();
            bool moves = false;
            for (std::size_t i = 0; i < sizes.size(); ++i)
                if (const double size = sizes[i] + least;
                    given_.roles[i] != component_role::passive &&
                    !(std::abs(rates.output(i)) * length <= 1e-7 * size))
                    moves =
                        moves || each.end.crossings > 0 || each.range.extent(i) > recurrence::settled * size;
            if (!moves || each.end.ending != outcome::finished) return false;
            moving.push_back(each.run);
            return true;
        });
        for (leg_end& each : advanced(moving, begin, end, true)) all.push_back(std::move(each));
        return all;
    }

    /// Notes where each has got to. One that has failed is no longer active.
    std::vector<leg_end> take(std::vector<leg_end> ends) {
        for (leg_end& each : ends) {
            settled_run& own = found_[each.run];
            progress& so_far = progress_[each.run];
            own.ending = (so_far.steps += each.end.steps) > given_.max_steps
                             ? outcome::step_limit
                             : each.end.ending.value_or(outcome::cancelled);
            std::tie(own.time, own.state) = std::tie(each.end.time, each.end.state);
            own.returns = std::move(each.end.events);
            own.counts_turns = each.counts_turns;
            for (std::size_t i = 0; i < given_.size(); ++i)
                so_far.sizes[i] = std::max(so_far.sizes[i], each.range.size(i));
        }
        std::erase_if(ends,
                      [&](const leg_end& each) { return found_[each.run].ending != outcome::finished; });
        std::erase_if(active_, [&](std::size_t k) { return found_[k].ending != outcome::finished; });
        return ends;
    }

    /// Judges the runs by a window. Returns the most returns that one has had.
    std::size_t watch(const exact& begin, const exact& end, bool is_last) {
        std::map<std::size_t, wide_vector> before;
        for (const std::size_t k : active_) before[k] = found_[k].state;
        const std::vector<progress> earlier = progress_;
        std::vector<std::size_t> wandering;
        std::vector<wide_vector> twins;
        std::size_t most = 0;
        for (const leg_end& each : take(through_window(begin, end))) {
            settled_run& own = found_[each.run];
            const auto returns =
                generate_state<std::vector<recurrence::state>>(own.returns.size(), [&](std::size_t k) {
                    return cast_state<recurrence::state>(own.returns[k].state);
                });
            const recurrence seen(returns, each.range, progress_[each.run].sizes, given_.roles);
            most = std::max(most, returns.size());
            own.metric = seen.metric;
            // Steps may go from one reset to the next, and then all end alike.
            const bool is_at_rest = seen.is_at_rest() && each.end.crossings == 0;
            own.loops = is_at_rest ? 0 : seen.loops();
            own.kind = attractor_kind::none;
            if (has_seed(each, before[each.run], earlier[each.run].sizes, own.metric)) continue;
            if (is_at_rest || own.loops > 0)
                own.kind = is_at_rest ? attractor_kind::equilibrium : attractor_kind::periodic;
            if (own.kind != attractor_kind::none || !seen.may_be_chaotic()) continue;
            if (seen.is_quasiperiodic()) own.kind = attractor_kind::quasiperiodic;
            if (own.kind == attractor_kind::none && !is_last && 2 * end < plan_.chaos_after) continue;
            wandering.push_back(each.run);
            twins.push_back(twin_of(before[each.run], own.metric));
        }

        for (const leg_end& twin : legs_.advanced(wandering, begin, end, false, twins)) {
            settled_run& own = found_[twin.run];
            // Shear and a quick spike may part the two by some thousand times their first distance, but not
            // by millions.
            if (own.metric(cast_state<recurrence::state>(twin.end.state),
                           cast_state<recurrence::state>(own.state)) > 0x1p-16)
                own.kind = attractor_kind::chaotic;
        }
        // A transient may look chaotic for one window, and chaos may look quasiperiodic.
        for (const std::size_t k : active_) {
            attractor_kind& kind = found_[k].kind;
            const bool is_news = std::exchange(progress_[k].last_kind, kind) != kind;
            if (is_news && !is_last &&
                (kind == attractor_kind::chaotic || kind == attractor_kind::quasiperiodic))
                kind = attractor_kind::none;
        }
        std::erase_if(active_, [&](std::size_t k) {
            return found_[k].kind != attractor_kind::none || progress_[k].steps > enough_steps;
        });
        return most;
    }

    /// Whether a component that is too small to count is growing, as when the run leaves an unstable
    /// equilibrium. Rounding neither grows steadily, nor comes near the size of other components.
    bool has_seed(const leg_end& window, const wide_vector& first, const std::vector<double>& sizes,
                  const state_metric& metric) const {
        const double largest = *std::max_element(sizes.begin(), sizes.end());
        for (std::size_t i = 0; i < sizes.size(); ++i) {
            if (given_.roles[i] == component_role::passive || window.range.extent(i) > metric.units[i] / 1000)
                continue;
            const double from = std::abs(static_cast<double>(first[i])),
                         to = std::abs(static_cast<double>(window.end.state[i]));
            const bool is_steady = from > 0 && to > from * (1 + 1e-6) && window.range.extent(i) == to - from;
            if (is_steady || window.range.size(i) > 1.01 * sizes[i] + 1e-13 * largest) return true;
        }
        return false;
    }

    /// An angle that has turned often has fewer bits left for the difference.
    static wide_vector twin_of(wide_vector x, const state_metric& metric) {
        const bits_scope scope(53);
        for (std::size_t i = 0; i < x.size(); ++i)
            x[i] += fmax(any_bits(metric.units[i] * 0x1p-40), ldexp(abs(x[i]), -50)) * scattered(i, 0);
        return x;
    }

    const survey_problem& given_;
    settling_plan plan_;
    std::vector<survey_run> runs_;
    const std::atomic<bool>& stop_;
    std::vector<settled_run> found_;
    std::vector<progress> progress_;
    std::vector<std::size_t> active_;
    survey_legs legs_{given_, plan_, runs_, stop_};
};

} // namespace furiko::detail
