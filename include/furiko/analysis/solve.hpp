#pragma once

#include <furiko/detail/planning/controlled_plan.hpp>
#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/run/result.hpp>

namespace furiko {

/// The options of `solve`. Only `until` is required. Those that `run_options` has too mean the same.
template <class State>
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
    int threads = 0;
    /// The relative error at which it aims, in place of the scalar's. It then does no work beyond that aim.
    std::optional<exact_for<double>> aim{};
    /// With an aim, an error that is small enough however small its component is.
    std::optional<exact_for<double>> absolute{};
    /// In place of `every`, the samples are as far apart as the steps of a plain run.
    bool every_step = false;
    std::optional<exact_for<double>> max_step{};
    bool keep_solution = false;

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.every, x.events, x.progress, x.cancelled, x.times, x.max_steps, x.tolerance,
            x.columns, x.threads, x.aim, x.absolute, x.every_step, x.max_step, x.keep_solution);
    }
};

template <class State>
struct [[nodiscard("a run may end early: check its outcome")]] solve_result : result<State> {
    /// How far each component of the state may be from the truth. It is infinite where no digit is left.
    State error;
    /// Whether that and the errors of all samples are proved. Otherwise they are estimated.
    bool proved;
    /// If the aim was out of reach: the time from which it is missed, and that from which no digit is left.
    std::optional<detail::value_t<State>> missed_at, lost_at;
    /// Then this says so in a line, with what would help.
    std::string remark;

    static void for_fields(auto& x, auto use) {
        result<State>::for_fields(x, use, x.error, x.proved, x.missed_at, x.lost_at, x.remark);
    }
};

namespace core {

using solve_options = furiko::solve_options<state>;
using solve_result = furiko::solve_result<state>;

solve_result solve(const model& f, const start& first, const solve_options& options,
                   const std::vector<observer>& observers = {});

} // namespace core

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
    const auto& f = usable_model<Start, recording_need::if_it_can>(model);
    model_parts parts = parts_of<State, recording_need::if_it_can>(f);
    parts.unrecorded = [&f](bool is_stiff, const step_limits& limits) {
        return is_stiff ? controlled_planner<formula_kind::radau, State>(f, limits)
                        : controlled_planner<formula_kind::dopri5, State>(f, limits);
    };
    return call_core_seen<solve_result<State>, core::solve_options, State, State>(
        std::move(parts), start, options, core::solve, observers...);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/solving/solve.ipp>
#endif
