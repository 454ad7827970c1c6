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

    const bits_scope scope(precision_stages(problem.bits())[0]);
    orbit_corrector corrector(problem);
    shot best = first_shot(corrector, first);
    const outcome ending =
        best.ending == outcome::finished ? corrector.converge(best, problem.max_iterations) : best.ending;
    if (ending != outcome::finished)
        return orbit_result_of(problem, answer_for(corrector, best, ending), guess.precision());

    const std::string remark = how_far(corrector, best, first);
    orbit_answer found = polished_answer(corrector, std::move(best), first);
    found.note_distance(remark);
    return orbit_result_of(problem, found, guess.precision());
}

FURIKO_INLINE std::optional<exact> drive_period(const ode_system& system, int bits) {
    using namespace detail;
    const default_float_mode mode;
    const tape rates = with_constants(system.recorded().rates, system.size() + 1, system.parameters());
    const bits_scope scope(checked_bits(bits) + 32);
    const std::vector<any_bits> frequencies = frequencies_of(rates);
    if (frequencies.empty()) return {};
    const any_bits slowest = 2 * pi<any_bits>() / *std::min_element(frequencies.begin(), frequencies.end());
    const std::vector<any_bits> anywhere(rates.outputs.size(), any_bits(1) / 3);
    // Half of it will do for cos(t)^2, and two frequencies may need several to come into step again.
    for (int halves = 1; halves <= 64; halves += halves == 1 ? 1 : 2)
        if (const any_bits period = slowest * halves / 2;
            repeats(rates, anywhere, 0, period, std::vector<int>(anywhere.size()), bits))
            return exact(period);
    return {};
}

} // namespace furiko
