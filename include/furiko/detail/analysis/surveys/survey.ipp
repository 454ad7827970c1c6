#pragma once

#include <furiko/analysis/survey.hpp>
#include <furiko/detail/analysis/surveys/basins.hpp>
#include <furiko/detail/analysis/surveys/batches.hpp>
#include <furiko/detail/analysis/surveys/grid.hpp>
#include <furiko/detail/analysis/surveys/stretching.hpp>

namespace furiko {
namespace detail {

class surveyor {
public:
    surveyor(const core::model& f, const core::start& first, const core::survey_options& options,
             const std::function<void(const core::survey_point&)>& found,
             const std::function<core::start(const core::model&)>& start_of)
        : options_(options), found_(found), grid_(f, first, options.axes, start_of),
          problem_(f, first, options.events, grid_.varied, options.from, options.max_steps) {
        all_.execution = problem_.how();
    }

    core::survey_result run() {
        const bool is_complete = options_.measure == survey_measure::ftle       ? finite_time()
                                 : options_.measure == survey_measure::lyapunov ? long_run()
                                                                                : attractors();
        if (!is_complete) all_.outcome = outcome::cancelled;
        if (all_.unsettled > 0)
            warn(all_.execution, warning_kind::not_settled,
                 std::to_string(all_.unsettled) + " of the runs have not settled");
        return std::move(all_);
    }

private:
    template <class Result, class Measure>
    bool in_batches(std::size_t largest, const Measure& measure,
                    const std::function<void(std::size_t, Result)>& deliver, bool needs_drive = false) {
        const auto prepare = [&](std::size_t point) {
            survey_run run = grid_.run_at(point);
            std::optional<exact> drive = needs_drive ? drive_at(run) : std::nullopt;
            return std::pair(std::move(run), std::move(drive));
        };
        return batch_work<survey_run, Result>{prepare, measure, deliver}.run(
            grid_.count, problem_.scalar.is_double() ? largest : 8, options_.threads, problem_.scalar,
            controls(options_));
    }

    void give(std::size_t index, core::survey_point point) {
        point.position = grid_.position(index);
        if (point.outcome == outcome::finished && !point.is_settled) ++all_.unsettled;
        if (!ended_as_asked(point.outcome)) ++all_.failed;
        if (point.outcome == outcome::step_limit) all_.outcome = point.outcome;
        if (found_)
            in_callers_mode(problem_.shown, found_, point);
        else
            all_.points.push_back(std::move(point));
    }

    void give_exponent(std::size_t index, const measured_exponent& each) {
        core::survey_point point{{}, each.ending, each.is_settled, {}, each.uncertainty};
        if (each.value) point.value.emplace(*each.value, problem_.shown);
        give(index, std::move(point));
    }

    bool finite_time() {
        const exponent_survey tangents(problem_, problem_.size(), problem_.usual_step(grid_.some_runs(), 1));
        return in_batches<measured_exponent>(
            512,
            [&](std::vector<survey_run> runs, const auto& /*drive*/, const auto& stop) {
                return tangents.finite_time(std::move(runs), *options_.until, stop);
            },
            [&](std::size_t index, const measured_exponent& each) { give_exponent(index, each); });
    }

    bool long_run() {
        const exact step = problem_.usual_step(grid_.some_runs(), 1);
        std::vector<exact> ends;
        if (options_.until) {
            const exact span = *options_.until - options_.from,
                        transient = options_.transient ? *options_.transient * (span < 0 ? -1 : 1) : span / 4;
            if (transient != 0) ends = {options_.from + transient / 2, options_.from + transient};
            ends.emplace_back(*options_.until);
        } else {
            // The last of these rounds has about a quarter of a million steps.
            const exact first = std::max<exact>(options_.transient.value_or(0) / 8, 256 * step);
            for (int round = 0; round < 12; ++round) ends.push_back(options_.from + first * (1 << round));
        }
        const exponent_survey tangent(problem_, 1, step);
        return in_batches<measured_exponent>(
            128,
            [&](std::vector<survey_run> runs, const auto& /*drive*/, const auto& stop) {
                return tangent.long_run(std::move(runs), ends, !options_.until, stop);
            },
            [&](std::size_t index, const measured_exponent& each) { give_exponent(index, each); });
    }

    std::optional<exact> drive_at(const survey_run& run) {
        return options_.drive_period ? std::optional<exact>(*options_.drive_period)
                                     : problem_.drive_at(run.parameters);
    }

    /// It counts in periods of the drive, or in the time of about one loop.
    settling_plan plan_for(const std::optional<exact>& drive, const exact& loop) const {
        const exact unit = drive.value_or(loop);
        const auto plain = std::find(problem_.roles.begin(), problem_.roles.end(), component_role::plain);
        const auto angle = std::find(problem_.roles.begin(), problem_.roles.end(), component_role::angle);
        const auto component = options_.component.value_or(static_cast<std::size_t>(
            (plain != problem_.roles.end() ? plain : angle) - problem_.roles.begin()));
        settling_plan plan{options_.transient ? exact(*options_.transient) : 32 * unit,
                           32 * unit,
                           0,
                           1000 * unit,
                           drive,
                           component};
        plan.limit =
            options_.until ? *options_.until - options_.from : std::max(32768 * unit, 4 * plan.transient);
        if (plan.transient + plan.window <= plan.limit) return plan;
        plan.transient = options_.transient.value_or(plan.limit / 2);
        plan.window = plan.limit - plan.transient;
        return plan;
    }

    bool attractors() {
        const exact loop = 16 * problem_.usual_step(grid_.some_runs(), 0);
        return in_batches<settled_run>(
            64,
            [&](std::vector<survey_run> runs, const std::optional<exact>& drive, const auto& stop) {
                return settling(problem_, plan_for(drive, loop), std::move(runs), stop).run();
            },
            [&](std::size_t index, const settled_run& each) { give_attractor(index, each); }, true);
    }

    void give_attractor(std::size_t index, const settled_run& run) {
        const bool is_settled = run.ending == outcome::finished && run.kind != attractor_kind::none;
        core::survey_point point{.position = {},
                                 .outcome = run.ending,
                                 .is_settled = is_settled,
                                 .state = reals(run.state, problem_.shown)};
        if (!is_settled) return give(index, std::move(point));
        point.attractor = run.kind;
        point.loops = static_cast<int>(run.loops);
        if (run.loops > 0) {
            const std::optional<exact> drive = drive_at(grid_.run_at(index));
            point.value.emplace(drive ? *drive * run.loops
                                      : exact(run.returns.back().time) -
                                            exact(std::span(run.returns).last(run.loops + 1)[0].time),
                                problem_.shown);
        }
        if (options_.measure == survey_measure::basin) {
            const auto [setting, row] = grid_.setting(index);
            point.basin = labels_.label_of(run, setting, {setting - 1, setting + 1, setting - row});
            if (grid_.varied.size() == 2 && setting > row) labels_.forget_below(setting - row);
        }
        give(index, std::move(point));
    }

    const core::survey_options& options_;
    const std::function<void(const core::survey_point&)>& found_;
    survey_grid grid_;
    survey_problem problem_;
    basin_labels labels_;
    core::survey_result all_{};
};

} // namespace detail

FURIKO_INLINE core::survey_result core::survey(const model& f, const start& first,
                                               const survey_options& options,
                                               const std::function<void(const survey_point&)>& found,
                                               const std::function<start(const model&)>& start_of) {
    using namespace detail;
    const core_scope scope(first.precision());
    const bool is_exponent =
        options.measure == survey_measure::lyapunov || options.measure == survey_measure::ftle;
    require(options.until || options.measure != survey_measure::ftle,
            "a finite-time exponent needs the end of its time: give .until");
    require(!options.transient || options.measure != survey_measure::ftle,
            "a finite-time exponent has no transient");
    require(!is_exponent || (!options.component && !options.drive_period),
            "a component and a period of the drive are for periods and basins");
    require(options.transient.value_or(0) >= 0, "the transient must not be negative");
    require(options.drive_period.value_or(1) > 0, "the period of the drive must be positive");
    require_component(options.component.value_or(0), first.size(), "the component");
    if (options.until) {
        check_times(options.from, *options.until, first.precision());
        require(is_exponent || *options.until > options.from,
                "periods and basins need a run forward in time");
        require(options.transient.value_or(0) < abs(*options.until - options.from),
                "the run must be longer than the transient, which counts as part of it");
    }
    return surveyor(f, first, options, found, start_of).run();
}

} // namespace furiko
