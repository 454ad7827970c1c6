#pragma once

#include <furiko/analysis/orbit_search.hpp>
#include <furiko/detail/analysis/orbits/calls.hpp>
#include <furiko/detail/analysis/orbits/search.hpp>

namespace furiko::core {

FURIKO_INLINE orbit_search_result search_periodic_orbits(const model& f, const start& first,
                                                         const orbit_search_options& options) {
    using namespace detail;
    const core_scope scope(first.precision());
    orbit_search_options search = options;
    require(options.loops >= 1 && options.loops <= 1000, "ask for orbits of 1 to 1000 loops");
    require(options.steps >= 100 && options.steps <= 1'000'000'000,
            "a search takes from 100 to a billion steps");
    require(search.max_period.value_or(1) > 0 && search.drive_period.value_or(1) > 0,
            "a period must be positive");
    const orbit_problem problem = pose_orbit(f, first, options);
    if (problem.system.depends_on_time()) {
        if (!search.drive_period) search.drive_period = drive_period(problem.system, problem.bits());
        require(search.drive_period.has_value(),
                "the model depends on time, so the search needs the period of its drive");
    } else {
        require(!search.drive_period, "the model does not depend on time, so it has no drive period");
    }

    const found_orbits found = orbit_hunt(problem, first.exact_values(), search).run();
    orbit_search_result all{
        {}, found.ending, found.reason, execution_of(problem, found.reason), found.are_distinct};
    for (const orbit_answer& each : found.orbits)
        all.orbits.push_back(orbit_result_of(problem, each, first.precision()));
    return all;
}

} // namespace furiko::core
