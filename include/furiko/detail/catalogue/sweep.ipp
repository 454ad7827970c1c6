#pragma once

#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/catalogue/models.hpp>
#include <furiko/catalogue/sweep.hpp>
#include <furiko/io/formula.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/ensemble.hpp>

namespace furiko {
namespace detail {

class parameter_sweep {
public:
    parameter_sweep(const core::model& f, const std::function<core::start(const core::model&)>& start_of,
                    const core::sweep_options& options,
                    const std::function<void(const core::sweep_point&)>& found)
        : model_(f), start_of_(start_of), options_(options), found_(found),
          scalar_(start_of(f.with_parameter(options.parameter, options.values[0])).precision()) {
        all_.is_driven = !options.period.empty() || drive_at(0);
        // Of a driven oscillator that is the velocity, which stays bounded where an angle need not.
        all_.component = options.component.value_or(all_.is_driven ? f.names().size() - 1 : 0);
        require_component(all_.component, f.size(), "the component");
    }

    /// Values that share a period of the drive run together, in batches that keep the memory small. Members
    /// in double share SIMD lanes, so each thread needs more of them.
    core::sweep_result run() {
        const std::size_t count = options_.values.size(), batch = scalar_.is_double() ? 256 : 64;
        for (std::size_t first = 0, last = 1; first < count && all_.outcome != outcome::cancelled;
             first = last++) {
            const std::optional<exact> drive = all_.is_driven ? drive_at(first) : std::nullopt;
            require(!all_.is_driven || drive,
                    "the drive has no period at " + setting(first) + ": give its period");
            while (last < count && last - first < batch && (!all_.is_driven || drive_at(last) == drive))
                ++last;
            run_batch(first, last, drive);
        }
        return std::move(all_);
    }

private:
    std::string setting(std::size_t i) const {
        return options_.parameter + " = " + to_string(core::real(options_.values[i], scalar_));
    }
    ode_system system_at(std::size_t i) const {
        return with_parameter(model_.system(), options_.parameter, options_.values[i]);
    }

    std::optional<exact> drive_at(std::size_t i) const {
        if (options_.period.empty())
            return model_.system().depends_on_time() ? drive_period(system_at(i), scalar_.bits())
                                                     : std::nullopt;
        const exact period = core::evaluate(options_.period, std::min(scalar_.bits() + 32, max_bits),
                                            system_at(i).parameters());
        require(period > 0, "the period must be positive");
        return period;
    }

    void run_batch(std::size_t first, std::size_t last, const std::optional<exact>& drive) {
        const exact transient = options_.transient.value_or(drive ? 200 * *drive : 1000);
        const exact duration = options_.duration.value_or(drive ? 64 * *drive : 400);
        const auto progress = [&](double from) {
            return [=, this](double done) {
                const double values =
                    static_cast<double>(first) + (from + done / 2) * static_cast<double>(last - first);
                if (options_.progress)
                    options_.progress(values / static_cast<double>(options_.values.size()));
            };
        };
        core::run_options run{.from = options_.from,
                              .until = options_.from + transient,
                              .threads = options_.threads,
                              .progress = progress(0),
                              .cancelled = options_.cancelled,
                              .parameters = {{options_.parameter, {}}},
                              .max_steps = options_.max_steps};
        if (transient > 0) run.every = transient; // no samples are needed on the way
        std::vector<core::start> starts;
        for (std::size_t i = first; i < last; ++i) {
            run.parameters[0].values.push_back(options_.values[i]);
            starts.push_back(start_of_(model_.with_parameter(options_.parameter, options_.values[i])));
        }
        const core::ensemble_result settled =
            core::integrate_ensemble(model_, taylor_method({}), starts, run);
        for (std::size_t i = 0; i < starts.size(); ++i)
            starts[i] = core::start::from_state(settled.members[i].state, scalar_);

        run.from = *run.until;
        run.until = run.from + duration;
        run.progress = progress(0.5);
        run.every.reset();
        if (drive) {
            require((transient + duration) / *drive <= 100'000'000 && duration / *drive <= 100'000,
                    "a sweep has a limit of 100 000 samples for each value");
            for (exact t = options_.from + fraction::make(fraction::truncated(transient / *drive)) * *drive;
                 t <= *run.until; t += *drive)
                if (t > run.from) run.times.emplace_back(t);
            require(!run.times.empty(), "the duration must be at least one period of the drive");
        } else {
            run.every = duration;
            run.events = {{.direction = crossing::down, .rate_of = all_.component}};
        }
        std::vector<std::pair<std::vector<core::state>, core::real>> samples;
        const auto keep = [&](const std::vector<core::state>& members, const core::real& t) {
            if (drive) samples.emplace_back(members, t);
        };
        const core::ensemble_result watched =
            settled.outcome == outcome::cancelled
                ? settled
                : core::integrate_ensemble(model_, taylor_method({}), starts, run, {keep});
        const std::string cause = all_.execution.cause;
        all_.execution = watched.execution;
        all_.execution.cause = cause;

        for (std::size_t i = 0; i < starts.size(); ++i) {
            const core::trajectory& end =
                settled.members[i].outcome == outcome::finished ? watched.members[i] : settled.members[i];
            if (end.outcome != outcome::finished || watched.outcome == outcome::cancelled) {
                note_failure(first + i, end);
            } else if (drive) {
                for (const auto& [members, t] : samples) add_point(first + i, members[i], t);
            } else {
                add_maxima(first + i, end);
            }
        }
        if (watched.outcome == outcome::cancelled) all_.outcome = outcome::cancelled;
    }

    void note_failure(std::size_t value, const core::trajectory& end) {
        if (all_.outcome != outcome::finished || end.outcome == outcome::finished) return;
        all_.outcome = end.outcome;
        all_.execution.cause = "the run with " + setting(value) + " ended at t = " + to_string(end.time, 10) +
                               ": " + to_string(end.outcome);
    }

    /// A component that an event of the model meets on its way up, as in a spike, has a maximum there too.
    void add_maxima(std::size_t value, const core::trajectory& end) {
        const ode_system system = system_at(value);
        const bits_scope scope(scalar_.bits());
        bool has_any = false;
        for (const core::event_hit& hit : end.events)
            if (hit.index == 0 || system(converted_to<std::vector<any_bits>>(hit.state),
                                         hit.time.as<any_bits>())[all_.component] > 0) {
                add_point(value, hit.state, hit.time);
                has_any = true;
            }
        if (has_any) return;
        add_point(value, end.state, end.time);
        ++all_.without_maxima;
    }

    void add_point(std::size_t value, const core::state& x, const core::real& t) {
        core::sweep_point point{{options_.values[value], scalar_}, t, x, x[all_.component]};
        if (found_)
            found_(point);
        else
            all_.points.push_back(std::move(point));
    }

    const core::model& model_;
    const std::function<core::start(const core::model&)>& start_of_;
    const core::sweep_options& options_;
    const std::function<void(const core::sweep_point&)>& found_;
    core::precision scalar_;
    core::sweep_result all_{};
};

} // namespace detail

FURIKO_INLINE core::sweep_result core::sweep(const model& f,
                                             const std::function<start(const model&)>& start_of,
                                             const sweep_options& options,
                                             const std::function<void(const sweep_point&)>& found) {
    using detail::require;
    require(!options.values.empty(), "a sweep needs the .values of its parameter");
    require(options.transient.value_or(0) >= 0, "the transient must not be negative");
    require(options.duration.value_or(1) > 0, "the duration must be positive");
    return detail::parameter_sweep(f, start_of, options, found).run();
}

} // namespace furiko
