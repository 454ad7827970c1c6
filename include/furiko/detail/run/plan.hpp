#pragma once

#include <furiko/detail/run/fixed_runner.hpp>
#include <furiko/detail/run/paths.hpp>
#include <furiko/detail/run/plain_batch.hpp>
#include <furiko/detail/run/system_for_run.hpp>
#include <furiko/run/options.hpp>
#include <memory>

// Chooses the path of a run.
namespace furiko::detail {

/// A caller's scalar with expression templates is swapped for one without, unless the model insists on it.
template <class Model, class State,
          class Plain = typename scalar_traits<value_t<State>>::without_expression_templates>
using working_state_t = std::conditional_t<model_of<model_cast_t<Model, Plain>, rebind_t<State, Plain>>,
                                           rebind_t<State, Plain>, State>;

/// Fixed steps in a hardware float gain nothing from a recording, but for ensembles in double. They never
/// call the model with expressions, so that any generic lambda compiles, and quickly.
template <class T, class Method, bool Ensemble>
inline constexpr bool records_model = true;
template <class T, fixed_step_method Method, bool Ensemble>
inline constexpr bool records_model<T, Method, Ensemble> = Method::is_explicit &&
                                                           (!hardware_float<T> ||
                                                            (Ensemble && std::same_as<T, double>));

template <class State>
int run_bits(const run_options<State>& options) {
    const int own = bits_of<value_t<State>>();
    require(options.bits == 0 || options.bits == own || options.path != path::plain,
            "the plain path computes in the scalar's precision: leave out .bits");
    return options.bits == 0 ? own : checked_bits(options.bits);
}

/// Why the engine is not wanted; empty if it is.
template <class State>
std::string why_plain(const run_options<State>& options, bool engine_by_default, const char* otherwise) {
    if (options.path == path::plain) return "the plain path was asked for";
    const bool insists = options.path == path::engine || run_bits(options) != bits_of<value_t<State>>();
    if (insists) checked_bits(run_bits(options));
    if (!insists && run_bits(options) > max_bits) return "the scalar has more bits than the engine's limit";
    return insists || engine_by_default ? "" : otherwise;
}

template <class Options>
std::vector<std::string> varied_names(const Options& options) {
    std::vector<std::string> names;
    for (const auto& each : options.parameters) names.push_back(each.name);
    return names;
}

/// The tape of one step of an explicit method. Its inputs are the state, the step's number, its length, and
/// the parameters named in `free`.
template <class State, class Model, class Method>
tape record_step(const Model& model, const Method& method, std::size_t size, const time_grid& steps,
                 const std::vector<std::string>& free = {}) {
    if constexpr (!recordable<Model, State>) {
        return failed_tape(why_not_recordable<Model>());
    } else {
        using Recorded = rebind_t<State, expression>;
        if (!free.empty())
            if (tape rates = record_rates<State>(model, size, free); !rates.failure.empty()) return rates;
        return record([&](recording& session) {
            auto x = copy_state<Recorded>(session.inputs(size));
            const expression t =
                steps.line().from + session.input() * (steps.line().direction() * steps.spacing());
            const expression h = session.input();
            session.builder().remarks() = {}; // the times are no part of the model
            session.builder().keeps = fidelity::of<value_t<State>>();
            const auto held = callable<Recorded>(model_with_inputs(model, free, session.inputs(free.size())));
            if constexpr (!returns_rates<decltype(held), Recorded>) recorded_rates(held, x, t);
            make_stepper(method, held, x)(held, x, t, h);
            return copy_state<expressions>(x);
        });
    }
}

template <bool Ensemble, class Model, fixed_step_method Method, class State>
plan plan_run(const Model& model, const Method& method, std::vector<member>& members, const timeline& line,
              const run_options<State>& options) {
    using T = value_t<State>;
    require(options.events.empty() && !has_own_events(model) && !options.keep_solution,
            "events and a kept solution need an adaptive method: taylor, dopri5 or radau");
    const time_grid steps(line, checked_step<T>(method), "steps");
    const std::vector<any_bits>& start = members[0].state;
    const std::vector<std::string> varied = varied_names(options);
    constexpr bool in_double_lanes = Ensemble && std::same_as<T, double>;
    std::string reason =
        why_plain(options, in_double_lanes || (Ensemble && !hardware_float<T> && bits_of<T>() > 53),
                  Ensemble ? "the engine is for double and for wider software floats"
                           : "a single run with a fixed step computes in the caller's scalar");
    if (reason.empty()) {
        if constexpr (records_model<T, Method, Ensemble>) {
            const tape step = record_step<State>(model, method, start.size(), steps, varied);
            reason = step.failure;
            if constexpr (in_double_lanes)
                if (reason.empty() && line.bits == bits_of<T>())
                    return plan_lanes<double_machine>(step, steps, members);
            if (reason.empty()) return plan_lanes<limb_machine>(step, steps, members);
        } else if (hardware_float<T> && !in_double_lanes) {
            reason = "with a fixed step it takes a software float such as any_bits, or an ensemble in double";
        } else {
            reason = "the method is implicit";
        }
        require(options.path == path::automatic && line.bits == bits_of<T>(),
                "the engine cannot run this: " + reason);
    }
    using batch = plain_batch<working_state_t<Model, State>, Model, Method>;
    return {[=] { return std::make_unique<fixed_runner<batch>>(steps, model, method, start, varied); },
            {path::plain, "", line.bits, reason},
            steps.spacing()};
}

template <bool Ensemble, class Model, class State>
plan plan_run(const Model& model, const taylor& method, std::vector<member>& members, const timeline& line,
              const run_options<State>& options) {
    using T = value_t<State>;
    const std::string reason = why_plain(options, !hardware_float<T> && bits_of<T>() > 53,
                                         "the engine is for software floats wider than double");
    const ode_system system = system_for_run<State>(model, members[0].state.size(), options.events,
                                                    "taylor must record the model", varied_names(options));
    return plan_taylor(system.recorded(), method, {line, {}, options.keep_solution, bits_of<T>()}, members,
                       reason.empty() ? taylor_runners<limb_series>
                                      : taylor_runners<plain_series<plain_number<T>>>,
                       reason, Ensemble && std::same_as<T, double> && options.path == path::automatic);
}

} // namespace furiko::detail
