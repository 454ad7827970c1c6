#pragma once

#include <furiko/catalogue/models.hpp>
#include <furiko/catalogue/sweep.hpp>
#include <furiko/detail/analysis/surveys/batches.hpp>
#include <furiko/detail/analysis/surveys/settling.hpp>
#include <furiko/io/formula.hpp>

namespace furiko {
namespace detail {

class parameter_sweep {
public:
    parameter_sweep(const core::model& f, const std::function<core::start(const core::model&)>& start_of,
                    const core::sweep_options& options,
                    const std::function<void(const core::sweep_point&)>& found)
        : model_(f), start_of_(start_of), options_(options), found_(found),
          problem_(f, start_of(model_at(0)), {}, {options.parameter}, options.from, options.max_steps) {
        all_.is_driven = drive_at(0).has_value();
        // Of a driven oscillator that is the velocity, which stays bounded where an angle need not.
        all_.component = options.component.value_or(all_.is_driven ? f.names().size() - 1 : 0);
        require_component(all_.component, f.size(), "the component");
        if (problem_.roles[all_.component] == component_role::passive)
            problem_.roles[all_.component] = component_role::plain;
        all_.execution = problem_.how();
    }

    core::sweep_result run() {
        const core_scope scope(problem_.shown);
        const auto prepare = [&](std::size_t i) {
            const std::optional<exact> drive = all_.is_driven ? drive_at(i) : std::nullopt;
            require(!all_.is_driven || drive,
                    "the drive has no period at " + setting(i) + ": give its period");
            return std::pair(survey_run{member_at(start_of_(model_at(i)), 0, problem_.scalar.bits()).state,
                                        {options_.values[i]}},
                             drive);
        };
        const auto measure = [&](std::vector<survey_run> runs, const std::optional<exact>& drive,
                                 const auto& stop) {
            return shown(settling(problem_, plan_for(drive), std::move(runs), stop).run(),
                         plan_for(drive).window);
        };
        const batch_work<survey_run, settled_run> work{
            prepare, measure, [&](std::size_t i, const settled_run& run) { add(i, run); }};
        if (!work.run(options_.values.size(), problem_.scalar.is_double() ? 64 : 4, options_.threads,
                      problem_.scalar, controls(options_)))
            all_.outcome = outcome::cancelled;
        if (all_.unsettled > 0)
            warn(all_.execution, warning_kind::not_settled,
                 std::to_string(all_.unsettled) + " of the runs have not settled");
        return std::move(all_);
    }

private:
    std::string setting(std::size_t i) const {
        return options_.parameter + " = " + to_string(core::real(options_.values[i], problem_.shown));
    }
    core::model model_at(std::size_t i) const {
        return model_.with_parameter(options_.parameter, options_.values[i]);
    }

    std::optional<exact> drive_at(std::size_t i) {
        if (options_.period.empty()) return problem_.drive_at({options_.values[i]});
        const exact period = core::evaluate(options_.period, std::min(problem_.scalar.bits() + 32, max_bits),
                                            model_at(i).parameters());
        require(period > 0, "the period must be positive");
        return period;
    }

    /// A transient that the caller has given is the only one.
    settling_plan plan_for(const std::optional<exact>& drive) const {
        const exact transient = options_.transient.value_or(drive ? 200 * *drive : 1000);
        const exact duration = options_.duration.value_or(drive ? 64 * *drive : 400),
                    first = transient + duration;
        return {transient, duration, options_.transient ? first : 64 * first,
                4 * first, drive,    all_.component};
    }

    /// A later window is longer than the duration that is shown.
    static std::vector<settled_run> shown(std::vector<settled_run> runs, const exact& duration) {
        for (settled_run& run : runs) {
            const any_bits first = run.time - duration * (1 - exact(1) / 1'000'000'000);
            std::erase_if(run.returns,
                          [&](const event_record& each) { return run.counts_turns || each.time < first; });
        }
        return runs;
    }

    void add(std::size_t value, const settled_run& run) {
        if (run.ending != outcome::finished) {
            if (all_.outcome != outcome::finished) return;
            all_.outcome = run.ending;
            all_.execution.cause = "the run with " + setting(value) +
                                   " ended at t = " + to_string(run.time, 10) + ": " + to_string(run.ending);
            return;
        }
        const bool is_settled = run.kind != attractor_kind::none;
        all_.unsettled += is_settled ? 0 : 1;
        for (const event_record& each : run.returns) add_point(value, each.state, each.time, is_settled);
        if (!run.returns.empty()) return;
        add_point(value, run.state, run.time, is_settled);
        ++all_.without_maxima;
    }

    void add_point(std::size_t value, const wide_vector& x, const any_bits& t, bool is_settled) {
        const core::precision& scalar = problem_.shown;
        core::sweep_point point{{options_.values[value], scalar},
                                {t, scalar},
                                reals(x, scalar),
                                {x[all_.component], scalar},
                                is_settled};
        if (found_)
            in_callers_mode(scalar, found_, point);
        else
            all_.points.push_back(std::move(point));
    }

    const core::model& model_;
    const std::function<core::start(const core::model&)>& start_of_;
    const core::sweep_options& options_;
    const std::function<void(const core::sweep_point&)>& found_;
    survey_problem problem_;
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
