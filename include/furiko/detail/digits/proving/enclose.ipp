#pragma once

#include <furiko/analysis/enclose.hpp>
#include <furiko/detail/digits/proof/pose.hpp>
#include <furiko/detail/digits/proving/pieces.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/planning/recorded_columns.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/tape/rounded_constants.hpp>

namespace furiko::detail {

inline rounded_numbers rounded_constants_of(const enclosure_problem& problem) {
    rounded_numbers found;
    found.add(problem.system);
    if (problem.columns) found.add(*problem.columns);
    return found;
}

FURIKO_INLINE enclosure_answer find_enclosure(enclosure_problem problem, observer_list& observers) {
    const timeline line = problem.run.line;
    const std::size_t size = problem.radii.size(), shown = problem.has_tangent ? size : problem.system.size();
    constexpr int highest = max_bits - proof_guard::arithmetic;
    require(line.bits <= highest, "an enclosure has a limit of " + std::to_string(highest) + " bits");
    const start_box box{problem.start(proof_guard::working_bits(line.bits)), problem.radii};
    proof::require_bounded(box.centre);
    const auto [axes, first] = [&] {
        const bits_scope scope(proof_guard::working_bits(line.bits));
        return std::pair(box.axes().size(), box.first_member(line, box.axes()));
    }();
    const proof::problem posed =
        proof::pose(problem.system, line.bits + proof_guard::arithmetic, problem.has_tangent);
    require(proof::jacobian::components_read(*posed.program).has_value(),
            to_string(proof::obstacle::too_large));

    std::vector<member> one{first};
    problem.run.settings.insert(problem.run.settings.begin(), "method = enclosure");
    rounded_numbers rounded = rounded_constants_of(problem);
    if (!rounded.is_empty()) problem.run.settings.push_back("covered = " + rounded.list());
    rounded.add(problem.start);

    std::optional<column_balls> columns;
    column_doubts doubts;
    if (problem.columns) {
        columns.emplace(*problem.columns, line.from, box.balls(), problem.range);
        problem.run.settings.push_back("columns = hash " + std::to_string(problem.columns->hash()));
    }
    model_remarks remarks = posed.program->remarks;
    remarks.forget_rounded();
    const proof_job job{.posed = posed,
                        .line = line,
                        .start = [&](std::size_t) { return box.balls(); },
                        .shown = shown,
                        .axes = axes,
                        .shows_radii = true,
                        .needs_order = problem.needs_order,
                        .range = problem.range,
                        .columns = columns ? &*columns : nullptr,
                        .doubts = &doubts,
                        .watched = &problem.run};
    const bool may_split =
        problem.most_pieces > 1 && *std::max_element(box.radii.begin(), box.radii.end()) > 0;
    const runner_factory splitting = [&] { return std::make_unique<splitting_runner>(problem, job, box); };
    execution how = remarks.added_to({path::engine, limbs::chosen_kernel().name, line.bits}, line.bits);
    try {
        how = run_members(problem.run, {may_split ? splitting : proving_runners(job), how}, one, observers);
    } catch (const segment_given_up&) {
        if (problem.run.checkpoint == nullptr) observers.finish(true);
    }

    const member& end = one[0];
    const proved_point last = proved_point::unpacked(end.state, size, axes);
    const outcome ending = end.ending.value_or(outcome::cancelled);
    const exact time = ending == outcome::finished  ? line.until
                       : ending == outcome::stopped ? exact(end.time)
                                                    : line.time_at(exact(last.elapsed));
    enclosure_answer answer{time, last.centre, {}, ending, end.steps, how, end.events};
    answer.centre.resize(shown);
    for (const proof::bound& each : last.errors.radii()) answer.radii.push_back(static_cast<any_bits>(each));
    const bool was_halted = ending == outcome::cancelled || ending == outcome::step_limit;
    answer.how.reason = (ended_as_asked(ending) ? "proved"
                         : was_halted           ? to_string(ending)
                                                : last.obstacle_text(posed, problem.system.names)) +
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
    const threads_scope threads(problem.run.threads);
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
    for (const exact& radius : problem.radii) {
        require(radius >= 0, "a radius must not be negative");
        require(in_range(scalar.rounded(16 * radius)),
                "a radius must lie within the range of the scalar type");
    }
    require(options.max_pieces >= 1 && options.max_pieces <= 1 << 24,
            "a box can be split into 1 to 16777216 pieces");
    problem.most_pieces = options.max_pieces;

    problem.system = record_with_events(f.parts(), options.events, scalar, {n, names, fidelity::verbatim()});
    require_provable(problem.system);
    problem.system.connect_events();
    problem.run.model = recorded_identity(f.parts(), n, options.events, scalar);

    bounded_observers all(observers, scalar, problem.run.line.direction());

    if (!all.is_empty()) take_samples(problem.run, 1);

    const enclosure_answer answer = find_enclosure(std::move(problem), all);
    return {answer.time,
            reals(answer.centre, scalar),
            radii_around(answer.centre, answer.radii, scalar),
            answer.ending,
            answer.steps,
            answer.how,
            hits_of(answer.events, n, scalar)};
}

} // namespace furiko::core
