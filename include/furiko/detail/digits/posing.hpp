#pragma once

#include <furiko/analysis/digits.hpp>
#include <furiko/detail/digits/problem.hpp>
#include <furiko/detail/planning/member_inputs.hpp>
#include <furiko/detail/planning/recorded_columns.hpp>
#include <furiko/detail/planning/starts.hpp>

// From a call to its `digits_problem`, which refers to the call's arguments.
namespace furiko::detail {

inline digits_problem pose_problem(const model_parts& model, const core::starts& starts,
                                   const core::digits_options& options) {
    const core::precision& scalar = starts.precision();
    const std::size_t size = starts[0].size();
    run_job run = job_of(options, scalar);
    run.model = recorded_identity(model, size, options.events, scalar);
    // This one comes first, so that a model's static constants are made where their rounding is kept.
    recorded_system written =
        record_with_events(model, options.events, scalar, {size, {}, fidelity::verbatim()});
    digits_problem problem{
        .run = std::move(run),
        .system = system_for_run(model, size, options.events, scalar, "taylor must record the model"),
        .count = starts.size(),
        .digits = options.digits,
        .falling_precision = options.falling_precision,
        .interpolate = options.interpolate,
        .prove = options.prove,
        .written = std::move(written),
        .range = scalar.range,
        .columns = record_columns(options.columns, size, scalar),
        .cost = options.cost};
    if (const start_line* line = starts.line.get()) {
        problem.line_bits = line->bits_needed();
        problem.start_at = [line](const exact& position) { return line->exact_values_at(position); };
        problem.balls_at = [line](const exact& position, int bits) {
            return with_errors(line->exact_values_at(position), line->errors_at(position), bits);
        };
    } else {
        const auto start_at = [&starts](const exact& position) {
            const bits_scope scope(
                starts.precision()
                    .working_bits); // an exact_state tells a change by rounding its values again
            return starts[static_cast<std::size_t>(fraction::truncated(position))];
        };
        problem.start_at = [=](const exact& position) { return start_at(position).exact_values(); };
        problem.balls_at = [=](const exact& position, int bits) { return start_at(position).balls()(bits); };
    }
    return problem;
}

/// Makes the parameters in which the members differ further components of the state.
inline void vary_parameters(digits_problem& problem, const model_parts& model,
                            const core::digits_options& options) {
    std::vector<member> members(problem.count);
    give_parameters(members, model, options.parameters);
    std::vector<std::string> names;
    for (const auto& each : options.parameters)
        problem.run.settings.push_back("varied = " + names.emplace_back(each.name));
    const auto recorded = [&, size = problem.system.size()](fidelity kept) {
        return with_parameters_as_components(
            record_with_events(model, options.events, problem.run.scalar, {size, names, kept}));
    };
    problem.system = ode_system(recorded(fidelity::of(problem.run.scalar)), {}, {});
    problem.written = recorded(fidelity::verbatim());
    problem.run.model.size = problem.system.size();
    problem.run.model.written = [rates = problem.written.rates] { return rates; };
    problem.line_bits = 0; // no member lies between others any more

    problem.start_at = [own = problem.start_at, &options](const exact& position) {
        std::vector<exact> start = own(position);
        for (const auto& each : options.parameters)
            start.push_back(each.values[static_cast<std::size_t>(fraction::truncated(position))]);
        return start;
    };
    problem.balls_at = [own = problem.balls_at, &options](const exact& position, int bits) {
        std::vector<exact_ball> start = own(position, bits);
        for (const auto& each : options.parameters) {
            const exact_for<core::real>& value =
                each.values[static_cast<std::size_t>(fraction::truncated(position))];
            start.push_back(as_meant(value, value.type_bits()));
        }
        return start;
    };
}

} // namespace furiko::detail
