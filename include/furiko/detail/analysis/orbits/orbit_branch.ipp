#pragma once

#include <furiko/analysis/orbit_branch.hpp>
#include <furiko/detail/analysis/orbits/continuation.hpp>

namespace furiko::core {

FURIKO_INLINE branch_result follow_periodic_orbit(const model& f, const start& guess,
                                                  const orbit_options& options, const branch_options& branch,
                                                  const std::function<void(const branch_point&)>& found) {
    using namespace detail;
    const precision& scalar = guess.precision();
    const core_scope scope(scalar);
    check_branch(branch, scalar);
    require(branch.doublings >= 0 && branch.doublings <= 10, "a branch can take from 0 to 10 doublings");
    orbit_problem problem = pose_orbit(f, guess, options, {branch.parameter});
    orbit_guess first = take_guess(problem, guess, options);
    first.parameter = problem.system.parameters().exact_value(0);

    branch_result all{};
    diagram_record record;
    const orbit_reporter reporter(problem, scalar, record, [&](branch_point point) {
        all.points.push_back(std::move(point));
        if (found && all.points.back()) in_callers_mode(scalar, found, all.points.back());
    });

    orbit_curve curve(problem);
    orbit_corrector newton(curve);
    const closed_shot begun = closed(curve, newton, first, problem.max_iterations);
    orbit_answer orbit = begun.ending == outcome::finished
                             ? reporter.refined(curve, newton, begun.best, nullptr)
                             : failed_answer(newton, begun.best, begun.ending, begun.reason);
    note_distance(orbit, begun, first);
    reporter.give(orbit_kind::orbit, orbit);
    if (orbit.ending != outcome::finished) {
        record.add({orbit.ending, orbit.reason});
    } else if (first.parameter != *branch.until) {
        diagram<orbit_curve> orbits(orbit_task(problem, first.parameter, *branch.until, branch.max_points),
                                    record, reporter, branch.switches, branch.doublings);
        branch_end end = orbits.follow(curve, begun.best);
        // The caller has asked for the orbit at the end of the range.
        if (end.how == outcome::finished && !end.remark.empty()) end.how = outcome::not_converged;
        record.add(end);
        orbits.follow_crossing_branches();
    }
    std::tie(all.outcome, all.reason) = std::tie(record.ending, record.reason);
    all.execution = record.added_to(execution_of(problem, ""));
    if (all) problem.caller.show(1);
    return all;
}

} // namespace furiko::core
