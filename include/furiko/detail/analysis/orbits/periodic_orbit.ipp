#pragma once

#include <furiko/detail/analysis/orbits/calls.hpp>
#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <furiko/detail/analysis/orbits/refine.hpp>

namespace furiko {

FURIKO_INLINE core::orbit_result core::find_periodic_orbit(const model& f, const start& guess,
                                                           const orbit_options& options) {
    using namespace detail;
    const core_scope caller(guess.precision());
    orbit_problem problem = pose_orbit(f, guess, options);
    const orbit_guess first = take_guess(problem, guess, options);

    orbit_curve curve(problem);
    orbit_corrector newton(curve);
    const closed_shot begun = closed(curve, newton, first, problem.max_iterations);
    problem.caller.show(0.5);
    orbit_answer found = begun.ending == outcome::finished
                             ? polished_answer(curve, newton, begun.best, 0)
                             : failed_answer(newton, begun.best, begun.ending, begun.reason);
    note_distance(found, begun, first);
    problem.caller.show(1);
    return orbit_result_of(problem, found, guess.precision());
}

FURIKO_INLINE std::optional<exact> drive_period(const ode_system& system, int bits) {
    using namespace detail;
    const default_float_mode mode;
    const tape repeating =
        with_constants(what_must_repeat(system.recorded()), system.size() + 1, system.parameters());
    return period_of_drive(repeating, system.size(), checked_bits(bits));
}

} // namespace furiko
