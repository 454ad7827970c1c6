#pragma once

#include <furiko/detail/digits/proving/enclosure.hpp>
#include <furiko/detail/digits/proving/runner.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/planning/recorded_columns.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/tape/rounded_constants.hpp>

namespace furiko::detail {

/// Each side of the box that has a length is one of its axes. So is the radius of a rounded number, since an
/// axis is carried along more tightly than the errors of the steps are.
inline proved_point box_around(std::vector<exact_ball> start, std::vector<exact> radii) {
    for (std::size_t i = 0; i < radii.size(); ++i) {
        require(radii[i] >= 0, "a radius must not be negative");
        if (proof::size_above(start[i].radius) > proof::ball::of(start[i].centre).radius)
            radii[i] += std::exchange(start[i].radius, 0);
    }
    proved_point box = proved_point::at(start);
    for (std::size_t i = 0; i < radii.size(); ++i)
        for (std::size_t j = 0; radii[i] > 0 && j < radii.size(); ++j)
            box.errors.axes.push_back(i == j ? proof::size_above(radii[i]) : 0);
    return box;
}

inline rounded_numbers rounded_constants_of(const enclosure_problem& problem) {
    rounded_numbers found;
    found.add(problem.rates);
    for (const tape& each : problem.events) found.add(each);
    if (problem.columns) found.add(*problem.columns);
    return found;
}

FURIKO_INLINE enclosure_answer find_enclosure(enclosure_problem problem, observer_list& observers) {
    const timeline line = problem.run.line;
    const std::size_t size = problem.radii.size(), shown = problem.rates.outputs.size();
    require(problem.rates.failure.empty(), "a proof must record the model, but " + problem.rates.failure);
    require(size <= proof::most_components, "an enclosure has a limit of " +
                                                std::to_string(proof::most_components) +
                                                " components, the parameters with a radius included");
    constexpr int highest = max_bits - proof_guard::arithmetic;
    require(line.bits <= highest, "an enclosure has a limit of " + std::to_string(highest) + " bits");

    std::vector<exact_ball> meant = problem.start(proof_guard::working_bits(line.bits));
    proof::require_bounded(meant);
    const proved_point start = [&] {
        const bits_scope scope(proof_guard::working_bits(line.bits));
        return box_around(meant, problem.radii);
    }();
    const std::size_t axes = start.errors.axes.size() / size;
    const proof::problem posed = proof::pose(problem.rates, problem.events);

    std::vector<member> one{{start.packed(), precise_time(line.from, line.bits)}};
    problem.run.settings.insert(problem.run.settings.begin(), "method = enclosure");
    rounded_numbers rounded = rounded_constants_of(problem);
    if (!rounded.is_empty()) problem.run.settings.push_back("covered = " + rounded.list());
    rounded.add(problem.start);

    std::optional<column_balls> columns;
    column_doubts doubts;
    if (problem.columns) {
        for (std::size_t i = 0; i < size; ++i) meant[i].radius += problem.radii[i];
        columns.emplace(*problem.columns, line.from, meant, problem.range);
        problem.run.settings.push_back("columns = hash " + std::to_string(problem.columns->hash()));
    }
    model_remarks remarks = posed.program->remarks;
    remarks.forget_rounded();
    const proof_job job{.posed = posed,
                        .line = line,
                        .shown = shown,
                        .axes = axes,
                        .shows_radii = true,
                        .range = problem.range,
                        .columns = columns ? &*columns : nullptr,
                        .doubts = &doubts};
    const execution how =
        run_members(problem.run,
                    {proving_runners(job),
                     remarks.added_to({path::engine, limbs::chosen_kernel().name, line.bits}, line.bits)},
                    one, observers);

    const member& end = one[0];
    const proved_point last = proved_point::unpacked(end.state, size, axes);
    const outcome ending = end.ending.value_or(outcome::cancelled);
    enclosure_answer answer{ending == outcome::finished ? line.until : line.time_at(exact(last.elapsed)),
                            last.centre,
                            {},
                            ending,
                            end.steps,
                            how};
    answer.centre.resize(shown);
    for (const proof::bound& each : last.errors.radii()) answer.radii.push_back(static_cast<any_bits>(each));
    const bool was_halted = ending == outcome::cancelled || ending == outcome::step_limit;
    answer.how.reason = (ending == outcome::finished ? "proved"
                         : was_halted                ? to_string(ending)
                                                     : to_string(last.obstacle)) +
                        (how.reason.empty() ? "" : "; " + how.reason);
    rounded.add_to(answer.how);
    return answer;
}

} // namespace furiko::detail

namespace furiko::core {

FURIKO_INLINE enclose_result enclose(const model& f, const start& first, const enclose_options& options,
                                     const std::vector<observer>& observers) {
    using namespace detail;
    const precision& scalar = first.precision();
    const core_scope scope(scalar);
    enclosure_problem problem{
        job_of(options, scalar, checked_bits(options.bits == 0 ? scalar.bits() : options.bits)),
        {},
        {},
        {},
        scalar.range};
    const std::size_t n = first.size();
    require(options.radius.size() <= 1 || options.radius.size() == n,
            "give one radius, or one for each of the " + std::to_string(n) + " components");
    for (std::size_t i = 0; i < n; ++i)
        problem.radii.push_back(options.radius.empty() ? exact(0)
                                                       : exact(options.radius[i % options.radius.size()]));

    std::vector<std::string> names;
    std::vector<exact_ball> values;
    for (const auto& [name, radius] : options.parameters) {
        require(std::find(names.begin(), names.end(), name) == names.end(), "a parameter is named twice");
        names.push_back(name);
        const exact_for<any_bits>& value = f.parameters().exact_value(f.parameters().index_of(name));
        values.push_back(as_meant(value, value.type_bits()));
        problem.radii.push_back(radius);
        problem.run.settings.push_back("varied = " + name);
    }
    problem.start = [components = first.balls(), values](int bits) {
        std::vector<exact_ball> all = components(bits);
        all.insert(all.end(), values.begin(), values.end());
        return all;
    };
    problem.columns = record_columns(options.columns, n, scalar);
    require(!problem.columns || names.empty(),
            "the .columns cannot read a parameter with a radius: make it a component whose rate is zero");
    for (const exact& radius : problem.radii)
        require(in_range(scalar.rounded(16 * radius)),
                "a radius must lie within the range of the scalar type");

    const std::vector<event> no_events;
    recorded_system written =
        record_with_events(f.parts(), no_events, scalar, {n, names, fidelity::verbatim()});
    problem.rates = std::move(written.rates);
    for (recorded_event& each : written.events) problem.events.push_back(std::move(each.when));
    problem.run.model = recorded_identity(f.parts(), n, no_events, scalar);
    bounded_observers all(observers, scalar, problem.run.line.direction());

    if (!all.is_empty()) take_samples(problem.run, 1);

    const enclosure_answer answer = find_enclosure(std::move(problem), all);
    return {answer.time,
            reals(answer.centre, scalar),
            radii_around(answer.centre, answer.radii, scalar),
            answer.ending,
            answer.steps,
            answer.how};
}

} // namespace furiko::core
