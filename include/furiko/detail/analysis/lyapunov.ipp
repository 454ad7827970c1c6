#pragma once

#include <furiko/analysis/lyapunov.hpp>
#include <furiko/detail/analysis/exponent_settling.hpp>
#include <furiko/detail/analysis/growth_record.hpp>
#include <furiko/detail/analysis/tangent_run.hpp>
#include <numeric>

namespace furiko::detail {

/// The method of batch means, from the rates of growth in equal parts of a run. Parts that are much longer
/// than the system's memory are nearly independent.
inline double standard_error(const std::vector<double>& rates) {
    if (rates.size() < 2) return HUGE_VAL;
    const auto count = static_cast<double>(rates.size());
    const double mean = std::accumulate(rates.begin(), rates.end(), 0.0) / count;
    double squares = 0;
    for (const double each : rates) squares += (each - mean) * (each - mean);
    return std::isnan(squares) ? HUGE_VAL : std::sqrt(squares / (count * (count - 1)));
}

/// The dimension at which a volume would neither grow nor shrink. An exponent that cannot be told from zero
/// counts as zero, since the dimension jumps there.
inline std::optional<double> kaplan_yorke(const core::lyapunov_result& found, std::size_t size) {
    double sum = 0;
    for (std::size_t i = 0; i < found.exponents.size(); ++i) {
        auto next = static_cast<double>(found.exponents[i]);
        if (std::abs(next) <= 2 * found.uncertainties[i] && std::isfinite(found.uncertainties[i])) next = 0;
        if (sum + next < 0) return static_cast<double>(i) - sum / next;
        sum += next;
    }
    return found.exponents.size() == size ? std::optional(static_cast<double>(size)) : std::nullopt;
}

/// Benettin's method, over a given time or until the exponents have settled.
class spectrum_run {
public:
    core::lyapunov_result found{};

    spectrum_run(const core::model& f, const core::start& first, const core::lyapunov_options& options)
        : call_(f, first, options), n_(first.size()), count_(count_of(options.count)),
          tangents_(call_.system, count_), state_(call_.with_dense_frame(count_)) {}

    /// Goes on to the end of the job's timeline, and measures all but this transient.
    exponent_settling::round measure(const exact& transient, const std::optional<exact>& every) {
        const core::precision& scalar = call_.job.scalar;
        const timeline line = call_.job.line, measured{line.time_at(transient), line.until, line.bits};
        require(transient < line.span() && scalar.rounded(measured.from) != scalar.rounded(measured.until),
                "the run must be longer than the transient, which counts as part of it");
        const time_grid history(measured, every.value_or(measured.span() / 100), "samples");
        require(history.intervals() <= 10'000'000, "the history would pass the limit of 10 million entries");

        growth_record growth(n_, count_, line, history);
        for (const double rate : rates_) growth.strays.push_back({rate});
        call_.job.samples = sample_times(growth.times());
        call_.job.settings = {"method = exponents by taylor" + call_.method().text(),
                              "exponents = " + std::to_string(count_),
                              "measured from = " + to_string(measured.from)};
        member end = call_.run(found, tangents_, std::move(state_), growth);
        state_ = std::move(end.state);
        const bool is_complete = found.outcome == outcome::finished;
        if (!growth.parts.empty() && (is_complete || growth.last.elapsed > growth.parts[0].elapsed))
            take(growth, history, is_complete);
        exponent_settling::round done{converted_to<std::vector<double>>(found.exponents),
                                      {},
                                      std::move(growth.range),
                                      measured.span().as<double>(),
                                      static_cast<double>(end.steps)};
        for (std::size_t k = 0; is_complete && k < rates_.size(); ++k) {
            rates_[order_[k]] = done.exponents[k];
            done.strays.push_back(growth.strays[order_[k]]);
        }
        return done;
    }

    void settle(const core::lyapunov_options& options) {
        run_job& job = call_.job;
        const std::vector<component_role> roles = roles_of(call_.system.recorded(), call_.start);
        const double limit = options.max_steps ? static_cast<double>(*options.max_steps) : usual_limit;
        exact length = std::max<exact>(options.transient / 8, time_of_first_steps());
        exponent_settling judge(0.01);
        rates_.resize(count_);
        std::vector<core::event_hit> events;
        double steps = 0, last_steps = 0;
        job.line.until = options.from;
        for (int round = 0; round < 40 && steps < usual_limit / 2; ++round) {
            job.line = {job.line.until, job.line.until + length, job.line.bits};
            length = job.line.until - options.from;
            job.max_steps = static_cast<std::uint64_t>(limit - steps);
            job.caller = controls(core::lyapunov_options{
                .progress =
                    [&](double done) {
                        if (options.progress)
                            options.progress(std::min((steps + 2 * last_steps * done) / limit, 0.99));
                    },
                .cancelled = options.cancelled});
            const core::lyapunov_result before = found;
            exponent_settling::round now = measure(0, {});
            events.insert(events.end(), found.events.begin(), found.events.end());
            steps += last_steps = now.steps;
            if (found.outcome != outcome::finished) {
                // The round before says more than a part of this one.
                const outcome ending = !options.max_steps && found.outcome == outcome::step_limit
                                           ? outcome::finished
                                           : found.outcome;
                if (round > 0 && (found.outcome == outcome::step_limit || ending == outcome::cancelled))
                    (found = before).outcome = ending;
                break;
            }
            judge.add(std::move(now), roles);
            found.uncertainties = judge.uncertainties;
            found.is_settled = judge.is_settled && round + 1 >= exponent_settling::fewest_rounds;
            if (*found.is_settled) break;
        }
        found.events = std::move(events);
        found.is_settled = found.is_settled.value_or(false);
        if (!*found.is_settled && found)
            warn(found.execution, warning_kind::not_settled,
                 "the exponents have not settled by t = " + to_string(found.time, 6));
        if (found) controls(options).show(1);
    }

private:
    /// Of the steps of a run that finds its own length. They take seconds for a small model.
    static constexpr double usual_limit = 2e6;

    std::size_t count_of(std::size_t asked) const {
        require(asked <= n_, "a state of " + std::to_string(n_) + " components has only as many exponents");
        return asked == 0 ? n_ : asked;
    }

    /// Nothing else is known of the model's time scale. It has few digits, so that the times look plain.
    exact time_of_first_steps() const {
        run_job pilot = call_.job;
        pilot.line.until = pilot.line.from + 1'000'000'000'000'000;
        pilot.max_steps = std::min<std::uint64_t>(pilot.max_steps.value_or(1000), 1000);
        pilot.caller = pilot.caller.without_progress();
        growth_record none(n_, count_, pilot.line, time_grid(pilot.line, pilot.line.span(), "samples"));
        const member end = call_.try_out(pilot, tangents_, state_, none);
        if (end.ending == outcome::finished || !(end.time > pilot.line.from)) return 1;
        return parse(to_string(end.time - pilot.line.from, 1));
    }

    void take(const growth_record& growth, const time_grid& history, bool is_complete) {
        // The frame sorts itself in the long run, but equal exponents can come out in either order_.
        const core::precision& scalar = call_.job.scalar;
        const bits_scope scope(call_.job.line.bits);
        const growth_mark& begun = growth.parts[0];
        order_.resize(count_);
        std::iota(order_.begin(), order_.end(), 0);
        std::stable_sort(order_.begin(), order_.end(), [&](std::size_t a, std::size_t b) {
            return growth.last.factors[a] / begun.factors[a] > growth.last.factors[b] / begun.factors[b];
        });
        const auto rates_between = [&](const growth_mark& earlier, const growth_mark& later) {
            return generate_state<core::state>(count_, [&](std::size_t i) {
                return core::real(later.rate_since(earlier, order_[i]), scalar);
            });
        };
        found.exponents = rates_between(begun, is_complete ? growth.parts.back() : growth.last);
        found.uncertainties = generate_state<std::vector<double>>(count_, [&](std::size_t i) {
            return standard_error(
                generate_state<std::vector<double>>(growth.parts.size() - 1, [&](std::size_t p) {
                    return static_cast<double>(growth.parts[p + 1].rate_since(growth.parts[p], order_[i]));
                }));
        });
        found.history.clear();
        for (std::size_t i = 1; i < growth.history.size(); ++i)
            found.history.push_back({{history.time(i), scalar},
                                     rates_between(begun, growth.history[i]),
                                     rates_between(growth.history[i - 1], growth.history[i])});
    }

    tangent_run call_;
    std::size_t n_, count_;
    variational_system tangents_;
    wide_vector state_;
    std::vector<std::size_t> order_; ///< of the frame's vectors, by their exponents
    std::vector<double> rates_;      ///< of each vector in the round before
};

} // namespace furiko::detail

namespace furiko::core {

FURIKO_INLINE lyapunov_result lyapunov_spectrum(const model& f, const start& first,
                                                const lyapunov_options& options) {
    using namespace detail;
    const core_scope caller(first.precision());
    require(options.transient >= 0, "the transient must not be negative, also for a run backward");
    require(!options.settle || (!options.until && !options.every && !options.checkpoint),
            "a run that is to .settle takes no .until, .every or .checkpoint");
    lyapunov_options asked = options;
    if (options.settle) asked.until = options.from;
    spectrum_run run(f, first, asked);
    if (!options.settle)
        run.measure(options.transient, options.every);
    else
        run.settle(options);
    if (!run.found.exponents.empty())
        run.found.kaplan_yorke_dimension = kaplan_yorke(run.found, first.size());
    return std::move(run.found);
}

} // namespace furiko::core
