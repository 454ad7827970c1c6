#pragma once

#include <furiko/detail/analysis/proving/enclosure.hpp>
#include <furiko/detail/analysis/proving/runner.hpp>
#include <furiko/detail/core/linkage.hpp>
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
    const execution how = run_members(
        problem.run,
        {proving_runners(job), {path::engine, limbs::chosen_kernel().name, line.bits}, {}, remarks}, one,
        observers);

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
                        how.reason + rounded.remark();
    return answer;
}

} // namespace furiko::detail
