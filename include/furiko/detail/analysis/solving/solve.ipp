#pragma once

#include <furiko/analysis/solve.hpp>
#include <furiko/detail/analysis/solving/ladder.hpp>
#include <furiko/detail/planning/recorded_columns.hpp>
#include <furiko/detail/planning/starts.hpp>
#include <furiko/detail/tape/settled_switches.hpp>

namespace furiko {
namespace detail {

/// The fewest bits that are right if an error is below this one.
inline std::optional<int> bits_of_error(const std::optional<exact>& error, const std::string& name) {
    if (!error) return {};
    // NOLINTNEXTLINE(misc-redundant-expression): the check misreads a rewritten <=>
    require(*error > 0 && *error < 1, "the " + name + " must lie between 0 and 1");
    return static_cast<int>(1 - wide::top(error->as<any_bits>()));
}

/// Gives the problem the model as a recording, or else the reason why there is none and a way to call it.
inline void record_for_solve(solve_problem& problem, const model_parts& model,
                             const std::vector<core::event>& events) {
    recorded_system written =
        record_with_events(model, events, problem.run.scalar, {problem.size, {}, fidelity::verbatim()});
    problem.why_called = written.rates.failure;
    for (recorded_event& each : written.events) {
        require(!each.change, "solve runs a problem more than once and with more bits, so it cannot take an "
                              "event's .change: give it as .reset, a generic lambda");
        require(!each.reset || each.reset->failure.empty(), "an event's .reset must be recorded");
        if (problem.why_called.empty()) problem.why_called = each.when.failure;
        problem.is_listed.push_back(std::exchange(each.record, true));
        problem.has_acting_events = problem.has_acting_events || each.stop || each.changes_state();
    }
    if (problem.why_called.empty()) {
        const auto resting = resting_values(written, problem.start(problem.line().bits));
        if (std::count(resting.begin(), resting.end(), std::nullopt) < std::ssize(resting)) {
            written.rates = with_settled_switches(written.rates, resting);
            if (problem.written_columns)
                problem.written_columns = with_settled_switches(*problem.written_columns, resting);
        }
        const std::vector<std::string> names = written.names;
        problem.system.emplace(std::move(written), parameter_set<any_bits>(), names);
        return;
    }
    require(model.unrecorded != nullptr,
            "solve must record this model and its events, but " + problem.why_called);
    core::run_options listing{.events = events, .keep_solution = problem.keeps_solution};
    for (core::event& each : listing.events) each.record = true;
    problem.plan_called = [&model, listing, size = problem.size, scalar = problem.run.scalar,
                           line = problem.line()](method_kind kind, const step_limits& limits) {
        const core::method method("", model.unrecorded(kind == method_kind::stiff, limits));
        std::vector<member> one{{std::vector<any_bits>(size), 0}};
        return method.plan({model, method, scalar, line, listing, one});
    };
}

} // namespace detail

FURIKO_INLINE core::solve_result core::solve(const model& f, const start& first, const solve_options& options,
                                             const std::vector<observer>& observers) {
    using namespace detail;
    const precision& scalar = first.precision();
    const core_scope scope(scalar);
    solve_problem problem{job_of(options, scalar, checked_bits(scalar.bits())), first.balls(), first.size()};
    const threads_scope threads(problem.run.threads);
    const member at_start = member_at(first, scalar.rounded(options.from), scalar.bits());
    if (f.parts().check_starts) f.parts().check_starts({at_start}, scalar.bits());
    problem.columns = options.columns;
    problem.written_columns = record_columns(options.columns, problem.size, scalar);
    problem.max_step = options.max_step;
    problem.samples_steps = options.every_step;
    problem.keeps_solution = options.keep_solution;
    record_for_solve(problem, f.parts(), options.events);
    problem.fewest_bits = bits_of_error(options.tolerance, "tolerance");
    problem.aimed_bits = bits_of_error(options.aim, "aim");
    require(problem.aimed_bits.value_or(0) < max_bits / 2, "the aim is past the limit of precision");
    if (options.absolute) {
        require(options.aim.has_value(), "give .absolute only with an .aim");
        problem.least_size = (*options.absolute / *options.aim).as<double>();
        require(problem.least_size >= 0 && in_range(problem.least_size),
                ".absolute must be neither negative nor huge");
    }
    require(!options.every_step || (!options.every && options.times.empty()),
            "give only one of .every, .times and .every_step");

    bounded_observers all(observers, scalar, problem.line().direction());

    if (!all.is_empty()) take_samples(problem.run, 1);
    solve_answer answer = solving::solved(problem, all);
    if (answer.end.ending != outcome::cancelled) problem.run.caller.show(1);
    all.note_endings({answer.end});
    if (answer.lost_at) all.note_loss(answer.lost_at->as<double>());
    all.finish(answer.end.ending == outcome::cancelled);

    const auto rounded = [&](const std::optional<exact>& time) {
        return time ? std::optional(real(*time, scalar)) : std::nullopt;
    };
    state error = radii_around(answer.end.state, answer.errors, scalar);
    return {{trajectory_of(std::move(answer.end), scalar, answer.keep), answer.how},
            std::move(error),
            answer.is_proved,
            rounded(answer.missed_at),
            rounded(answer.lost_at),
            std::move(answer.remark)};
}

} // namespace furiko
