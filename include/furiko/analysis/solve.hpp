#pragma once

#include <furiko/detail/analysis/proving/bounded_observers.hpp>
#include <furiko/detail/analysis/recorded_columns.hpp>
#include <furiko/detail/analysis/solving/problem.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko {

/// The options of `solve`. Only `until` is required. Those that `run_options` has too mean the same.
template <state_vector State>
struct solve_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    /// Without it the observers see the start and the end.
    std::optional<time_type> every{};
    /// They may have a `.reset`, but no `.change`.
    std::vector<event<State>> events{};
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::vector<time_type> times{};
    std::optional<std::uint64_t> max_steps{};
    /// The relative error to which it may lower its aim, where the full aim would take more than a second.
    std::optional<exact_for<double>> tolerance{};
    /// Their values follow the state in each sample, which must be a std::vector.
    column_function columns{};
};

template <state_vector State>
struct [[nodiscard("a run may end early: check its outcome")]] solve_result : result<State> {
    /// How far each component of the state may be from the truth. It is infinite where no digit is left.
    State error;
    /// Whether that and the errors of all samples are proved. Otherwise they are estimated.
    bool proved;
    /// If the aim was out of reach: the time from which it is missed, and that from which no digit is left.
    std::optional<detail::value_t<State>> missed_at, lost_at;
    /// Then this says so in a line, with what would help.
    std::string remark;
};

namespace detail {

/// Gives the problem the model as a recording, or else the reason why there is none.
template <class State, class Model>
void record_for_solve(solve_problem& problem, const Model& model, const std::vector<event<State>>& events) {
    recorded_system written{record_rates<State>(model, problem.size, {}, fidelity::verbatim()),
                            record_events(model, events, problem.size, fidelity::verbatim())};
    problem.why_called = written.rates.failure;
    for (recorded_event& each : written.events) {
        require(!each.change, "solve runs a problem more than once and with more bits, so it cannot take an "
                              "event's .change: give it as .reset, a generic lambda");
        require(!each.reset || each.reset->failure.empty(), "an event's .reset must be recorded");
        if (problem.why_called.empty()) problem.why_called = each.when.failure;
        problem.is_listed.push_back(std::exchange(each.record, true));
        problem.has_acting_events = problem.has_acting_events || each.stop || each.changes_state();
    }
    std::vector<std::string> names;
    if constexpr (std::derived_from<Model, ode_system>) names = model.names();
    if (problem.why_called.empty())
        problem.system.emplace(std::move(written), parameter_set<any_bits>(), names);
}

template <class State, class Model>
plan plan_called(const Model& model, const solve_problem& problem, std::vector<event<State>> events,
                 method_kind kind, const exact& tolerance) {
    for (event<State>& each : events) each.record = true;
    std::vector<member> one{{std::vector<any_bits>(problem.size), 0}};
    const run_options<State> options{.events = std::move(events)};
    if (kind == method_kind::stiff)
        return plan_run<false>(model, radau{tolerance}, one, problem.line(), options);
    return plan_run<false>(model, dopri5{tolerance}, one, problem.line(), options);
}

} // namespace detail

/// Integrates a model from a start, and gives every sample its error. It chooses the method and the bits, and
/// aims at all but the last six digits of the scalar. An observer is called with (state, t), or with
/// (state, t, error).
template <class Model, class Start,
          detail::bounded_observer<detail::state_for<Start>, detail::state_for<Start>>... Observers>
solve_result<detail::state_for<Start>> solve(Model&& model, const Start& start,
                                             const solve_options<detail::state_for<Start>>& options,
                                             Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_for<Start>;
    using T = value_t<State>;
    const auto& f = usable_model<Start, recording_need::if_it_can>(model);
    const auto& first = usable_start(start);
    check_rounded_start(first);
    solve_problem problem{job_of<T>(options, checked_bits(bits_of<T>())), balls_of(first), size_of(first)};
    if constexpr (requires { f.check_starts(std::vector<member>(), 0); })
        f.check_starts(std::vector<member>{{widen_state(first), run_value<T>(options.from, bits_of<T>())}},
                       bits_of<T>());
    record_for_solve(problem, f, options.events);
    problem.plan_called = [&](method_kind kind, const exact& tolerance) {
        return plan_called(f, problem, options.events, kind, tolerance);
    };
    problem.is_called_in_double = std::same_as<T, double>;
    problem.columns = options.columns;
    problem.written_columns = record_columns<State>(options.columns, problem.size);
    problem.tolerance = options.tolerance;
    problem.range = range_of_scalar<T>();

    bounded_observers<State, State> all(problem.line().direction());
    (all.add_one(observers), ...);
    if (!all.is_empty()) take_samples(problem.run, 1);
    solve_answer answer = find_solution(problem, all);
    const State error = radii_around(cast_state<State>(answer.end.state), answer.end.state, answer.errors);
    const auto rounded = [](const std::optional<exact>& time) {
        return time ? std::optional(time->as<T>()) : std::nullopt;
    };
    return {{trajectory_of<State>(std::move(answer.end), false, answer.how.bits), answer.how},
            error,
            answer.is_proved,
            rounded(answer.missed_at),
            rounded(answer.lost_at),
            std::move(answer.remark)};
}

} // namespace furiko
