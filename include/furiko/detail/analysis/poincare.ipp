#pragma once

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/analysis/poincare.hpp>
#include <furiko/detail/loop/results.hpp>

namespace furiko::core {

FURIKO_INLINE poincare_result poincare_section(const model& f, const start& first,
                                               const poincare_options& options,
                                               const std::function<void(const event_hit&)>& found) {
    using namespace detail;
    const default_float_mode mode;
    require(options.component.has_value() != static_cast<bool>(options.surface),
            "a section needs either .component or .surface");
    require_component(options.component.value_or(0), first.size(), "the section's component");
    require(!options.surface.plain, "the .surface of a section must be a generic lambda");
    require(options.transient >= 0, "the transient must not be negative, also for a run backward");
    require(options.transient == 0 || !options.until ||
                options.transient < abs(*options.until - options.from),
            "the run must be longer than the transient, which counts as part of it");

    require(options.digits == 0 || !options.enclose, "give .digits or .enclose, but not both");
    require(options.radius.empty() || options.enclose, "a .radius is for .enclose");
    require((options.digits == 0 && !options.enclose) ||
                (!options.method.tolerance && !options.method.max_step),
            "a proof chooses its own steps, so it takes no settings of the .method");

    run_options run{.from = options.from,
                    .until = options.until,
                    .events = options.events,
                    .progress = options.progress,
                    .cancelled = options.cancelled,
                    .max_steps = options.max_steps};
    run.events.push_back({.direction = options.direction});
    run.events.back().when.recorded = [&](const expressions& x, const expression& t) {
        return (options.surface ? options.surface.recorded(x, t) : x[*options.component]) -
               expression(exact(options.value));
    };

    poincare_result all{};
    const auto sort = [&](event_hit hit) {
        if (hit.index != options.events.size()) {
            if (hit.index > options.events.size()) --hit.index; // one of the model's own
            all.events.push_back(std::move(hit));
        } else if (options.transient == 0 || abs(hit.time.exact_value() - options.from) +
                                                     (hit.time_radius ? hit.time_radius->exact_value() : 0) >=
                                                 options.transient) {
            hit.index = 0;
            all.crossings.push_back(std::move(hit));
            if (found) found(all.crossings.back());
        }
    };
    const auto take = [&](const auto& end, const real& time) {
        all.time = time;
        std::tie(all.state, all.outcome, all.execution) = std::tie(end.state, end.outcome, end.execution);
    };
    const auto like_run = [&]<class Options>(Options made) {
        std::tie(made.from, made.until, made.events, made.progress, made.cancelled, made.max_steps) =
            std::tie(run.from, run.until, run.events, run.progress, run.cancelled, run.max_steps);
        return made;
    };
    if (options.digits != 0) {
        const digits_result end =
            integrate_to_digits(f, first, like_run(digits_options{.digits = options.digits}));
        take(end, end.time);
        all.proved = end.proved;
        // What a run that has not ended has met so far is not confirmed.
        if (end.outcome != outcome::cancelled) std::for_each(end.events.begin(), end.events.end(), sort);
    } else if (options.enclose) {
        const enclose_result end = enclose(f, first, like_run(enclose_options{.radius = options.radius}));
        take(end, {end.time, first.precision()});
        all.proved = true;
        std::for_each(end.events.begin(), end.events.end(), sort);
    } else {
        observer sorting{observer_calls()};
        sorting.see_event = [&](const event_record& each) {
            sort(hit_of(each, first.size(), first.precision()));
        };
        const result end = integrate(f, taylor_method(options.method), first, run, {sorting});
        take(end, end.time);
    }
    return all;
}

} // namespace furiko::core
