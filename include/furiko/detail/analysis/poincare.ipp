#pragma once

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
    observer sorting{observer_calls()};
    sorting.see_event = [&](const event_record& each) {
        event_hit hit = hit_of(each, first.size(), first.precision());
        if (hit.index != options.events.size()) {
            if (hit.index > options.events.size()) --hit.index; // one of the model's own
            all.events.push_back(std::move(hit));
        } else if (options.transient == 0 ||
                   abs(hit.time.exact_value() - options.from) >= options.transient) {
            hit.index = 0;
            all.crossings.push_back(std::move(hit));
            if (found) found(all.crossings.back());
        }
    };
    result end = integrate(f, taylor_method(options.method), first, run, {sorting});
    return {end.time,
            end.state,
            end.outcome,
            std::move(all.crossings),
            std::move(all.events),
            std::move(end.execution)};
}

} // namespace furiko::core
