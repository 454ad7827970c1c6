#pragma once

#include <furiko/analysis/orbit_branch.hpp>
#include <furiko/detail/analysis/orbits/calls.hpp>
#include <furiko/detail/analysis/orbits/continuation.hpp>

namespace furiko::core {

FURIKO_INLINE branch_result follow_periodic_orbit(const model& f, const start& guess,
                                                  const orbit_options& options,
                                                  const branch_options& branch) {
    using namespace detail;
    const precision& scalar = guess.precision();
    const core_scope scope(scalar);
    require(branch.until.has_value(), "the branch has no end: give .until");
    require(in_range(scalar.rounded(*branch.until)),
            "the end of the branch is outside the range of the scalar type");
    require(branch.doublings >= 0 && branch.doublings <= 10, "a branch can take from 0 to 10 doublings");
    require(branch.max_points >= 2, "a branch needs at least two points");
    orbit_problem problem = pose_orbit(f, guess, options, {branch.parameter});
    orbit_guess first = take_guess(problem, guess, options);
    first.parameter = problem.system.parameters().exact_value(0);

    const followed_branch followed = branch_follower(problem, first, branch, scalar).run();
    branch_result all{{}, followed.ending, followed.reason, execution_of(problem, followed.reason)};
    for (const followed_branch::point& each : followed.points)
        all.points.push_back(
            {orbit_result_of(problem, each.orbit, scalar), each.what, {each.parameter, scalar}});
    return all;
}

} // namespace furiko::core
