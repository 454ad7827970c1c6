#pragma once

#include <furiko/analysis/enclose.hpp>
#include <furiko/detail/analysis/solving/held_samples.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>

namespace furiko::detail::solving {

/// A pass whose errors are the radii of an enclosure.
class proved_pass {
public:
    /// Unless one of these is set, it has met something that no proof can pass.
    std::optional<solved_sample> end;
    std::optional<shortfall> missed;
    bool is_cancelled = false;
    std::uint64_t steps = 0, samples_done = 0;
    execution how;

    proved_pass(const prepared_problem& problem, const level& at, const aim& wanted, const sizes& later)
        : problem_(problem), at_(at), wanted_(wanted), scale_(problem.size + problem.column_count(), later) {}

    void run(held_samples& samples, std::uint64_t most_steps) {
        const timeline& line = problem_.line();
        const bits_scope scope(at_.bits);
        const exact_state<state> start(problem_.start);
        for (std::size_t i = 0; i < problem_.size; ++i) scale_.peaks[i] = size_of_value(start[i]);
        const std::vector<exact> times = problem_.run.samples.within(line, 0, line.span(), SIZE_MAX);
        enclose_options<state> options{.from = line.from,
                                       .until = line.until,
                                       .progress = [&](double done) { problem_.run.caller.show(done); },
                                       .cancelled = [&] { return problem_.run.caller.cancels(); }};
        options.times.assign(times.begin(), times.end());
        options.max_steps = std::min(most_steps, problem_.run.max_steps.value_or(UINT64_MAX));
        options.columns = problem_.columns;

        const auto take = [&](const state& x, const any_bits& /*t*/, const state& radii) {
            if (samples_done == times.size()) return;
            std::optional<solved_sample> sample = judged(times[samples_done], x, radii);
            if (!sample) throw stop{};
            samples.offer(samples_done++, std::move(*sample));
        };
        try {
            const enclose_result<state> found = enclose(*problem_.system, start, options, take);
            steps = found.steps;
            how = found.execution;
            is_cancelled = found.outcome == outcome::cancelled;
            std::optional<solved_sample> last = judged(found.time, found.state, found.radius);
            if (found.outcome == outcome::step_limit) missed.reset();
            if (found || is_cancelled) end = std::move(last);
        } catch (const stop&) {
            // The rest of the pass would be of no use.
        }
    }

    /// How many steps a proof takes for each of a plain run, at the start. Where the Jacobian is large beside
    /// the motion, as in a linear system, that is several.
    static double steps_per_plain_step(const prepared_problem& problem, const level& at,
                                       std::uint64_t steps) {
        const timeline& line = problem.line();
        const bits_scope scope(at.bits);
        const exact_state<state> start(problem.start);
        enclose_options<state> options{.from = line.from, .until = line.until};
        options.max_steps = steps;
        const exact proved = line.distance_to(enclose(*problem.system, start, options).time);
        const auto plain = integrate(*problem.system, taylor{}, start,
                                     {.from = line.from, .until = line.until, .max_steps = steps});
        return proved == 0 ? infinity : (line.distance_to(exact(plain.time)) / proved).as<double>();
    }

    const yardstick& scale() const { return scale_; }

private:
    using state = std::vector<any_bits>;
    struct stop {};

    /// Nothing if it misses the aim, lies beyond the range of the caller's scalar, or has a column without a
    /// bound.
    std::optional<solved_sample> judged(const exact& time, const state& x, const state& radii) {
        if (!problem_.holds<any_bits>(x)) return {};
        solved_sample sample{time, x, {}, true, true};
        sizes values;
        for (std::size_t i = 0; i < x.size(); ++i) {
            values.push_back(size_of_value(x[i]));
            // Taking the size rounds it.
            sample.errors.push_back(in_range(radii[i]) ? size_of_value(radii[i]) * (1 + 0x1p-50)
                                                       : rough_float(infinity));
        }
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
