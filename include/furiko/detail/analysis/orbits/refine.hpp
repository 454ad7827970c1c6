#pragma once

#include <furiko/detail/analysis/branches/corrector.hpp>
#include <furiko/detail/analysis/orbits/existence.hpp>
#include <furiko/detail/analysis/orbits/extremes.hpp>
#include <furiko/detail/analysis/orbits/orbit_curve.hpp>

// From a guess to an orbit with all the digits of the scalar.
namespace furiko::detail {

using orbit_corrector = corrector<orbit_curve>;

/// A guess that Newton's method has closed at the working precision, or else its best attempt.
struct closed_shot {
    shot best;
    outcome ending;
    std::string reason{};
    /// Where the search has begun. That is further along the guess, if it lies on a reset.
    wide_vector origin{};
};

inline closed_shot closed_at_working_bits(orbit_curve& curve, orbit_corrector& newton,
                                          const orbit_guess& guess, int most_iterations) {
    shot best = curve.evaluated(curve.from_guess(guess), true);
    if (best.ending == outcome::finished) {
        curve.take_units(best);
        // The period may be too short to reach a reset that belongs to it.
        shooter::piece longer = curve.pieces(best)[0];
        longer.until += guess.period / 4;
        const auto events =
            curve.problem().system.has_events() ? curve.shots().run(longer).events : best.events;
        wide_vector none(best.unknowns.size());
        std::vector<double> resets = curve.resets_among(events, best);
        for (double& each : resets) each = std::min(each, 1.0);
        curve.remesh(best, none, std::move(resets), best.growth() > 20);
    }
    if (const outcome ending = best.ending; ending != outcome::finished)
        return {std::move(best), ending, "the guess cannot be followed for a period: " + to_string(ending)};
    wide_vector origin = best.start();
    const outcome ending = newton.converge(best, most_iterations);
    if (ending == outcome::finished && curve.is_at_rest(best))
        return {std::move(best), outcome::not_converged, "the search has led to an equilibrium"};
    return {std::move(best), ending, "", std::move(origin)};
}

/// It computes in double, unless the model's numbers leave that range.
inline closed_shot closed(orbit_curve& curve, orbit_corrector& newton, const orbit_guess& guess,
                          int most_iterations) {
    for (int bits = 53;; bits = 117) {
        const bits_scope scope(bits);
        closed_shot found = closed_at_working_bits(curve, newton, guess, most_iterations);
        if (bits > 53 || (found.ending != outcome::not_finite && found.ending != outcome::underflow))
            return found;
    }
}

/// Whether residuals with a few more bits have taken a shot in double to its last digits. The slopes stay in
/// double, so this needs an orbit that is well isolated, and a correction too small to change them.
inline bool polish_in_double(const orbit_curve& curve, const orbit_corrector& newton, shot& best,
                             const wide_vector* across) {
    double gap = 1;
    const std::vector<wide_eigenvalue> multipliers = curve.stability_of(best)->values;
    for (const wide_eigenvalue& m : multipliers)
        gap = std::min(gap, static_cast<double>(abs(m.real - 1) + abs(m.imag)));
    if (gap < 1e-6) return false;
    for (int round = 0; round < 2; ++round) {
        {
            // The errors of a thousand steps add up to ten bits, and a multiplier near 1 magnifies them.
            const bits_scope scope(63 - std::ilogb(gap));
            const any_bits length = newton.nudge(best, across);
            // The events are those from before the correction.
            if (length < 0x1p-43) return best.events.empty() || newton.nudge(best, across) < 0x1p-53;
            if (!(length < 0x1p-24)) return false;
        }
        const bits_scope scope(53);
        best = curve.evaluated(std::move(best), true);
    }
    return false;
}

/// Takes a closed shot to the digits of the scalar.
inline outcome polish(const orbit_curve& curve, orbit_corrector& newton, shot& best,
                      const wide_vector* across) {
    const orbit_problem& given = curve.problem();
    // A single orbit of a small model takes only some hundredths of a second with all the bits.
    const bool is_cheap =
        across == nullptr && best.steps() * given.system.recorded().rates.size() * (best.size() + 1) < 10'000;
    if (given.scalar_bits <= 53 && best.bits == 53 && !given.written && !is_cheap &&
        polish_in_double(curve, newton, best, across))
        return outcome::finished;
    if (best.ending != outcome::finished) return best.ending;
    int bits = given.bits();
    // A proof bounds the flow's derivative over a box, whose width counts with the square of the growth.
    if (given.written)
        bits = std::min(std::max(bits, given.scalar_bits + 3 * growth_in(best.monodromy())), max_bits);
    return newton.refine(best, bits, across);
}

/// The same orbit as one segment that begins at the caller's time.
inline shot without_delay(const orbit_curve& curve, const shot& orbit) {
    const exact period(orbit.period()), from = curve.problem().from;
    const exact whole = fraction::make(fraction::truncated(exact(orbit.delay)) + 1);
    shot made{{}, orbit.turns, orbit.cycle};
    for (shooter::piece each : curve.pieces(orbit)) {
        if (each.until <= from + whole * period) continue;
        each.until = from + whole * period;
        const member end = curve.shots().run(each);
        if (end.ending != outcome::finished) return {orbit.unknowns, orbit.turns, 0, 0, *end.ending};
        for (std::size_t i = 0; i < orbit.size(); ++i)
            made.unknowns.push_back(end.state[i] - whole * orbit.turned(i));
        break;
    }
    made.unknowns.insert(made.unknowns.end(), {orbit.period(), orbit.parameter()});
    return curve.evaluated(std::move(made), true);
}

inline extremes extremes_of(const orbit_curve& curve, const shot& orbit) {
    const int bits = curve.problem().scalar_bits;
    const bits_scope scope(bits <= 53 && orbit.bits == 53 ? 53 : std::max(bits, 53) + 16);
    extremes found(orbit.start());
    for (const shooter::piece& each : curve.pieces(orbit))
        found.add(curve.shots().run(each, UINT64_MAX, true));
    return found;
}

inline orbit_answer failed_answer(const orbit_corrector& newton, const shot& best, outcome ending,
                                  std::string reason = {}) {
    orbit_answer found{best.start(), best.period(), best.parameter(), best.turns, ending, newton.iterations};
    if (!best.miss.empty()) found.residual = length_of(best.miss);
    if (reason.empty() && ending == outcome::not_converged && found.residual)
        reason = "Newton's method has not closed the orbit, which misses itself by " +
                 to_string(*found.residual, 3);
    found.reason = reason.empty() ? to_string(ending) : reason;
    return found;
}

/// For a shot that has all its digits. At a bifurcation, a multiplier lies on the unit circle.
inline orbit_answer answer_for(const orbit_curve& curve, const orbit_corrector& newton, const shot& best,
                               bool is_bifurcation = false) {
    const orbit_problem& given = curve.problem();
    const bits_scope scope(std::max(given.bits(), best.bits));
    if (curve.is_at_rest(best))
        return failed_answer(newton, best, outcome::not_converged, "the search has led to an equilibrium");
    const stability modes = *curve.stability_of(best);
    if (!modes.is_known())
        return failed_answer(newton, best, outcome::not_converged, "the multipliers could not be found");
    const shot shown = best.delay == 0 ? best : without_delay(curve, best);
    if (shown.ending != outcome::finished) return failed_answer(newton, best, shown.ending);

    orbit_answer found{shown.start(),     curve.period_of(best), best.parameter(),     best.turns,
                       outcome::finished, newton.iterations,     length_of(best.miss), shown.monodromy(),
                       modes.values,      shown.events};
    std::erase_if(found.events, [&](const event_record& each) {
        return !given.system.recorded().events[each.index].record;
    });
    found.unstable = modes.unstable();
    if (is_bifurcation) found.unstable = modes.count_above(1e-5);
    if (!curve.is_driven()) found.multipliers.push_back({1, 0});
    sort_by_growth(found.multipliers, true);
    // Only one turn of an angle belongs to the period that is shown.
    const extremes range = extremes_of(curve, shown.turns == std::vector<int>(shown.size()) ? best : shown);
    std::tie(found.least, found.largest) = std::tie(range.least, range.largest);
    if (given.caller.cancels()) return failed_answer(newton, best, outcome::cancelled);
    return found;
}

/// The finished answer for a closed shot. With a proof, that is for this value of the parameter.
inline orbit_answer polished_answer(const orbit_curve& curve, orbit_corrector& newton, shot best,
                                    const exact& parameter, const wide_vector* across = nullptr) {
    const outcome ending = polish(curve, newton, best, across);
    if (ending != outcome::finished) return failed_answer(newton, best, ending);
    orbit_answer found = answer_for(curve, newton, best);
    if (found.ending == outcome::finished && curve.problem().written)
        existence_proof::add_to(found, curve.problem(), parameter);
    return found;
}

/// Says so if the start has moved by over a quarter of the orbit's size, or the period by over a quarter.
inline void note_distance(orbit_answer& orbit, const closed_shot& found, const orbit_guess& guess) {
    if (orbit.ending != outcome::finished) return;
    const any_bits distance = length_of(plus_multiple(found.best.start(), -1, found.origin));
    const any_bits size = length_of(generate_state<wide_vector>(orbit.start.size(), [&](std::size_t i) {
        return fmax(orbit.largest[i] - orbit.start[i], orbit.start[i] - orbit.least[i]);
    }));
    orbit.is_far = 4 * distance > size || 4 * abs(orbit.period - guess.period) > guess.period;
    if (orbit.is_far)
        orbit.reason = "the orbit is far from the guess: its start is " + to_string(distance, 3) +
                       " away, and its period is " + to_string(orbit.period, 4) + " in place of " +
                       to_string(guess.period.as<any_bits>(), 4) +
                       (orbit.reason.empty() ? "" : "; " + orbit.reason);
}

} // namespace furiko::detail
