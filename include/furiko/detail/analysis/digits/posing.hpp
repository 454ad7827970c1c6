#pragma once

#include <furiko/detail/analysis/digits/problem.hpp>
#include <furiko/detail/analysis/proving/bounded_observers.hpp>
#include <furiko/detail/analysis/recorded_columns.hpp>
#include <furiko/detail/run/member_inputs.hpp>
#include <furiko/run/ensemble.hpp>

namespace furiko {
template <scalar T, state_vector State>
struct digits_options;
}

// From the caller's types to a `digits_problem`.
namespace furiko::detail {

/// The problem but for its starts.
template <class Model, class T, class State>
digits_problem pose_problem(const Model& model, const digits_options<T, State>& options, std::size_t count,
                            std::size_t size) {
    run_job run = job_of<T>(options, bits_of<T>());
    run.model = recorded_identity_of(model, size, options.events);
    // This one comes first, so that a model's static constants are made where their rounding is kept.
    recorded_system written{run.model.recorded(fidelity::verbatim()),
                            record_events(model, options.events, size, fidelity::verbatim())};
    return {.run = std::move(run),
            .system = system_for_run<State>(model, size, options.events, "taylor must record the model"),
            .count = count,
            .digits = options.digits,
            .falling_precision = options.falling_precision,
            .interpolate = options.interpolate,
            .prove = options.prove,
            .written = std::move(written),
            .range = range_of_scalar<T>(),
            .columns = record_columns<State>(options.columns, size),
            .cost = options.cost};
}

/// Makes the parameters in which the members differ further components of the state.
template <class Model, class T, class State>
void vary_parameters(digits_problem& problem, const Model& model, const digits_options<T, State>& options) {
    const std::size_t size = problem.system.size();
    std::vector<member> members(problem.count);
    give_parameters(members, model, options.parameters);
    const std::vector<std::string> names = varied_names(options);
    for (const std::string& name : names) problem.run.settings.push_back("varied = " + name);

    const auto recorded = [&model, &options, size, names](fidelity kept) {
        return with_parameters_as_components({record_rates<State>(model, size, names, kept),
                                              record_events(model, options.events, size, kept, names)});
    };
    problem.system = ode_system(recorded(fidelity::of<T>()), {}, {});
    problem.written = recorded(fidelity::verbatim());
    problem.run.model.size = problem.system.size();
    problem.run.model.recorded = [recorded](fidelity kept) { return recorded(kept).rates; };
    problem.run.model.rates_at = [](auto&&...) {
        return std::vector<any_bits>();
    };                     // only old checkpoints need them
    problem.line_bits = 0; // no member lies between others any more
    problem.start_at = [own = problem.start_at, members = std::move(members)](const exact& position) {
        std::vector<exact> start = own(position);
        const std::vector<exact>& values =
            members[static_cast<std::size_t>(fraction::truncated(position))].parameters;
        start.insert(start.end(), values.begin(), values.end());
        return start;
    };
    problem.balls_at = [own = problem.balls_at, &options](const exact& position, int bits) {
        std::vector<exact_ball> start = own(position, bits);
        for (const member_parameter<T>& each : options.parameters) {
            const exact_for<T>& value = each.values[static_cast<std::size_t>(fraction::truncated(position))];
            start.push_back(as_meant(value, value.type_bits()));
        }
        return start;
    };
}

/// It refers to the starts.
template <start_list Starts>
void give_starts(digits_problem& problem, const Starts& starts) {
    if constexpr (requires { starts.bits_needed(); }) {
        problem.line_bits = starts.bits_needed();
        problem.start_at = [&starts](const exact& position) { return starts.exact_values_at(position); };
        problem.balls_at = [&starts](const exact& position, int bits) {
            return with_errors(starts.exact_values_at(position), starts.errors_at(position), bits);
        };
    } else {
        const auto start_at = [&starts](const exact& position) -> const auto& {
            return starts[static_cast<std::size_t>(fraction::truncated(position))];
        };
        problem.start_at = [=](const exact& position) { return exact_values(start_at(position)); };
        problem.balls_at = [=, caller_bits = working_bits()](const exact& position, int bits) {
            const bits_scope scope(caller_bits); // an exact_state tells a change by rounding its values again
            return balls_of(start_at(position))(bits);
        };
    }
}

} // namespace furiko::detail
