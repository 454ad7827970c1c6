#pragma once

#include <furiko/analysis/enclose.hpp>
#include <furiko/detail/analysis/solving/held_samples.hpp>
#include <furiko/detail/digits/proving/enclosure.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>

namespace furiko::detail::solving {

/// A pass whose errors are the radii of an enclosure.
class proved_pass {
public:
    /// Unless one of these is set, it has met something that no proof can pass.
    std::optional<solved_sample> end;
    std::optional<shortfall> missed;
    std::optional<outcome> ending; ///< missing if it was cancelled
    std::vector<event_record> events;
    std::uint64_t steps = 0, samples_done = 0;
    execution how;

    proved_pass(const prepared_problem& problem, const level& at, const aim& wanted, const sizes& later)
        : problem_(problem), at_(at), wanted_(wanted),
          scale_(problem.size + problem.column_count(), later, problem.least_size) {}

    void run(held_samples& samples, std::uint64_t most_steps) {
        const bits_scope scope(at_.bits);
        const std::vector<exact_ball> start = problem_.start(at_.bits);
        for (std::size_t i = 0; i < problem_.size; ++i)
            scale_.peaks[i] = size_of_value(start[i].centre.as<any_bits>());
        enclosure_problem asked =
            enclosure_of(problem_, at_, std::min(most_steps, problem_.run.max_steps.value_or(UINT64_MAX)),
                         problem_.run.caller);
        asked.run.samples = problem_.run.samples;
        ball_observer take([&](const proof::balls& row) {
            std::optional<solved_sample> sample = judged(*problem_.run.samples.time(samples_done), row);
            if (!sample) throw stop{};
            samples.offer(samples_done++, std::move(*sample));
        });
        try {
            enclosure_answer found = find_enclosure(std::move(asked), take);
            steps = found.steps;
            how = found.how;
            events = std::move(found.events);
            if (found.ending != outcome::cancelled) ending = found.ending;
            std::optional<solved_sample> last = judged(found.time, balls_of(found.centre, found.radii));
            if (found.ending == outcome::step_limit) missed.reset();
            // The row of a stop would need its columns too.
            if (!ending || ending == outcome::finished || (ending == outcome::stopped && !problem_.columns))
                end = std::move(last);
        } catch (const stop&) {
            // The rest of the pass would be of no use.
        }
    }

    /// How many steps a proof takes for each of a plain run, at the start. Where the Jacobian is large beside
    /// the motion, as in a linear system, that is several. It is missing if the caller cancels.
    static std::optional<double> steps_per_plain_step(const prepared_problem& problem, const level& at,
                                                      std::uint64_t steps) {
        const timeline& line = problem.line();
        const bits_scope scope(at.bits);
        const exact_state<state> start(problem.start);
        observer_list none;
        const enclosure_answer found =
            find_enclosure(enclosure_of(problem, at, steps, problem.run.caller.without_progress()), none);
        if (found.ending == outcome::cancelled) return {};
        const auto plain = integrate(*problem.system, taylor{}, start,
                                     {.from = line.from,
                                      .until = line.until,
                                      .cancelled = [&] { return problem.run.caller.cancels(); },
                                      .max_steps = steps});
        if (plain.outcome == outcome::cancelled) return {};
        const exact proved = line.distance_to(found.time);
        return proved == 0 ? infinity : (line.distance_to(exact(plain.time)) / proved).as<double>();
    }

    const yardstick& scale() const { return scale_; }

private:
    using state = std::vector<any_bits>;
    struct stop {};

    static enclosure_problem enclosure_of(const prepared_problem& problem, const level& at,
                                          std::uint64_t most_steps, const controls& caller) {
        recorded_system system = problem.system->recorded();
        for (std::size_t i = 0; i < system.events.size(); ++i) system.events[i].record = problem.is_listed[i];
        return {.run = {.line = {problem.line().from, problem.line().until, at.bits},
                        .caller = caller,
                        .max_steps = most_steps},
                .system = std::move(system),
                .start = problem.start,
                .radii = std::vector<exact>(problem.size),
                .range = range_exponent,
                .columns = problem.written_columns,
                .needs_order = true};
    }

    /// Nothing if it misses the aim, lies beyond the range of the caller's scalar, or has a column without a
    /// bound.
    std::optional<solved_sample> judged(const exact& time, const proof::balls& row) {
        solved_sample sample{time, {}, {}, true, true};
        const state& x = sample.values;
        sizes values;
        for (const auto& [middle, radius] : row) {
            sample.values.push_back(middle);
            values.push_back(size_of_value(middle));
            sample.errors.push_back(isnan(middle) ? rough_float(infinity) : radius);
        }
        if (!problem_.holds<any_bits>(x)) return {};
        const double error = scale_.measure(values, sample.errors, x.size(), wanted_);
        const exact distance = problem_.line().distance_to(time);
        if (error <= -wanted_.bits) {
            passed_ = distance;
            return sample;
        }
        // An enclosure that has become too wide ends by itself, soon after it has lost the aim.
        missed = {distance, at_.bits, error < infinity ? error : 0,
                  steps > 0 && distance < problem_.line().span() ? distance : passed_,
                  error < infinity ? scale_.worst_error : 0};
        return {};
    }

    const prepared_problem& problem_;
    level at_;
    const aim& wanted_;
    yardstick scale_;
    exact passed_ = 0;
};

} // namespace furiko::detail::solving
