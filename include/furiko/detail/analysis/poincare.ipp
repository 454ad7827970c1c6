#pragma once

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/analysis/poincare.hpp>
#include <furiko/detail/loop/results.hpp>

namespace furiko::detail {

/// Takes the crossings of a stroboscopic section from the samples of a run. Those also have its start and its
/// end.
class strobe {
public:
    strobe(const core::poincare_options& options, const core::precision& scalar,
           std::function<void(core::event_hit)> take)
        : options_(options), scalar_(scalar), take_(std::move(take)) {}

    void operator()(const core::state& x, const core::real& t, const core::state& radii) {
        const exact due =
            options_.from + *options_.period * samples_ * (*options_.until < options_.from ? -1 : 1);
        if (samples_++ == 0 || core::real(due, scalar_) != t) return;
        core::event_hit hit{0, t, x, crossing::up};
        if (!radii.empty())
            std::tie(hit.time_radius, hit.radius) =
                std::pair(radius_in(abs(due - t.exact_value()).as<any_bits>(), scalar_), radii);
        take_(std::move(hit));
    }

private:
    const core::poincare_options& options_;
    core::precision scalar_;
    std::function<void(core::event_hit)> take_;
    std::uint64_t samples_ = 0;
};

} // namespace furiko::detail

namespace furiko::core {

FURIKO_INLINE poincare_result poincare_section(const model& f, const start& first,
                                               const poincare_options& options,
                                               const std::function<void(const event_hit&)>& found) {
    using namespace detail;
    const default_float_mode mode;
    const std::array ways{options.component.has_value(), static_cast<bool>(options.surface),
                          options.period.has_value()};
    require(std::count(ways.begin(), ways.end(), true) == 1,
            "a section needs either .component or .surface, or else a .period");
    require(!options.period || (options.value == 0 && options.direction == crossing::both),
            "a stroboscopic section has no value and no direction");
    require(options.period.value_or(1) > 0, "the period must be positive");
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
                    .every = options.period,
                    .events = options.events,
                    .progress = options.progress,
                    .cancelled = options.cancelled,
                    .max_steps = options.max_steps};
    event surface{.direction = options.direction};
    surface.when.recorded = [&](const expressions& x, const expression& t) {
        return (options.surface ? options.surface.recorded(x, t) : x[*options.component]) -
               expression(exact(options.value));
    };

    if (!options.period) run.events.push_back(surface);

    poincare_result all{};
    const auto add_crossing = [&](event_hit hit) {
        if (options.transient > 0 && abs(hit.time.exact_value() - options.from) +
                                             (hit.time_radius ? hit.time_radius->exact_value() : 0) <
                                         options.transient)
            return;
        hit.index = 0;
        all.crossings.push_back(std::move(hit));
        if (found) found(all.crossings.back());
    };
    const auto sort = [&](event_hit hit) {
        if (!options.period && hit.index == options.events.size()) return add_crossing(std::move(hit));
        if (!options.period && hit.index > options.events.size()) --hit.index; // one of the model's own
        all.events.push_back(std::move(hit));
    };

    strobe flashes(options, first.precision(), add_crossing);
    std::vector<observer> seeing;
    if (options.period) seeing.emplace_back(flashes);
    const auto take = [&](const auto& end, const real& time) {
        all.time = time;
        std::tie(all.state, all.outcome, all.execution) = std::tie(end.state, end.outcome, end.execution);
    };
    const auto like_run = [&]<class Options>(Options made) {
        std::tie(made.from, made.until, made.every, made.events, made.progress, made.cancelled,
                 made.max_steps) =
            std::tie(run.from, run.until, run.every, run.events, run.progress, run.cancelled, run.max_steps);
        return made;
    };
    if (options.digits != 0) {
        const digits_result end =
            integrate_to_digits(f, first, like_run(digits_options{.digits = options.digits}), seeing);
        take(end, end.time);
        all.proved = end.proved;
        // What a run that has not ended has met so far is not confirmed.
        if (end.outcome != outcome::cancelled) std::for_each(end.events.begin(), end.events.end(), sort);
    } else if (options.enclose) {
        const enclose_result end =
            enclose(f, first, like_run(enclose_options{.radius = options.radius}), seeing);
        take(end, {end.time, first.precision()});
        all.proved = true;
        std::for_each(end.events.begin(), end.events.end(), sort);
    } else {
        observer sorting{observer_calls()};
        sorting.see_event = [&](const event_record& each) {
            sort(hit_of(each, first.size(), first.precision()));
        };
        seeing.insert(seeing.begin(), sorting);
        const result end = integrate(f, taylor_method(options.method), first, run, seeing);
        take(end, end.time);
    }
    return all;
}

} // namespace furiko::core
