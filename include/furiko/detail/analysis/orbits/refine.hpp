#pragma once

#include <furiko/detail/analysis/orbits/corrector.hpp>
#include <furiko/detail/analysis/orbits/existence.hpp>

// From a guess to an orbit with all the digits of the scalar.
namespace furiko::detail {

/// The search is done with few bits. After that, each doubling of the precision takes a step or two.
inline std::vector<int> precision_stages(int bits) {
    std::vector<int> stages{bits};
    while (stages.back() > 2 * orbit_guard_bits + 32) stages.push_back(stages.back() / 2 + 16);
    return {stages.rbegin(), stages.rend()};
}

/// Cuts the segments of a shot until each magnifies errors about 30-fold, if now one does so over 1000-fold.
/// Beyond that, Newton's method would need a guess with too many right digits.
inline shot with_enough_segments(const orbit_corrector& corrector, shot curve) {
    constexpr std::size_t most_unknowns = 400; // a correction costs their cube
    // The start of a segment must not pass through the surface of a reset, since the miss would jump.
    const auto& events = corrector.problem().system.recorded().events;
    const bool has_resets =
        std::any_of(events.begin(), events.end(), [](const auto& each) { return each.changes_state(); });
    if (curve.ending != outcome::finished || curve.growth() <= 10 || has_resets) return curve;
    const std::size_t parts =
        std::min(static_cast<std::size_t>(curve.growth() / 4), most_unknowns / curve.unknowns.size());
    return parts < 2 ? curve : corrector.shots().divided(curve, parts);
}

inline shot first_shot(orbit_corrector& corrector, const orbit_guess& guess) {
    auto unknowns = copy_state<wide_vector>(guess.start);
    unknowns.insert(unknowns.end(), {guess.period.as<any_bits>(), guess.parameter.as<any_bits>()});
    shot first = with_enough_segments(corrector, corrector.shots().shoot(std::move(unknowns), guess.turns));
    corrector.take_units(first);
    if (first.ending != outcome::finished)
        corrector.reason = "the guess cannot be followed for a period: " + to_string(first.ending);
    return first;
}

/// Integrates a shot again at the working precision, with the exact values of what is held.
inline shot reshot(const orbit_corrector& corrector, shot curve, const orbit_guess& exactly) {
    const std::vector<bool>& held = corrector.problem().held;
    for (std::size_t i = 0; i < held.size(); ++i)
        if (held[i]) curve.unknowns[i] = exactly.start[i].as<any_bits>();
    if (corrector.holds_period()) curve.unknowns[curve.unknowns.size() - 2] = exactly.period.as<any_bits>();
    curve.unknowns.back() = exactly.parameter.as<any_bits>();
    return corrector.shots().shoot(std::move(curve.unknowns), std::move(curve.turns));
}

/// Takes a shot that is nearly closed through all stages of the precision.
inline outcome polish(orbit_corrector& corrector, shot& best, const orbit_guess& exactly) {
    const orbit_problem& given = corrector.problem();
    int bits = given.bits();
    // A proof bounds the flow's derivative over a box, whose width counts with the square of the growth.
    if (given.written)
        bits = std::min(std::max(bits, given.scalar_bits + 3 * shot::growth_of(best.monodromy())), max_bits);
    for (const int stage : precision_stages(bits)) {
        const bits_scope scope(stage);
        shot again = reshot(corrector, best, exactly);
        if (again.ending != outcome::finished) return again.ending;
        best = std::move(again);
        const outcome ending = corrector.converge(best, given.max_iterations - corrector.iterations);
        if (ending != outcome::finished) return ending;
    }
    return outcome::finished;
}

inline orbit_answer answer_for(const orbit_corrector& corrector, const shot& best, outcome ending) {
    const bits_scope scope(corrector.problem().bits());
    orbit_answer found{copy_state<wide_vector>(best.start()), best.period(), best.turns, ending,
                       corrector.iterations};
    found.events = best.events;
    if (!best.miss.empty()) found.residual = length_of(best.miss);
    if (ending != outcome::finished) {
        found.reason = corrector.reason.empty() ? to_string(ending) : corrector.reason;
        return found;
    }
    found.monodromy = best.monodromy();
    const auto multipliers = eigenvalue_finder::of(found.monodromy);
    if (!multipliers) {
        found.ending = outcome::not_converged;
        found.reason = "the multipliers could not be found";
    }
    found.multipliers = multipliers.value_or(found.multipliers);
    return found;
}

/// The finished answer for a shot that is nearly closed, with its proof if one is wanted.
inline orbit_answer polished_answer(orbit_corrector& corrector, shot best, const orbit_guess& exactly) {
    const outcome ending = polish(corrector, best, exactly);
    orbit_answer found = answer_for(corrector, best, ending);
    if (found.ending == outcome::finished && corrector.problem().written)
        existence_proof::add_to(found, corrector.problem(), exactly.parameter);
    return found;
}

/// Says so if the start has moved by over a quarter of the orbit's size, or the period by over a quarter.
inline std::string how_far(const orbit_corrector& corrector, const shot& orbit, const orbit_guess& guess) {
    const auto distance_from_start = [&](const auto& x) {
        return length_of(generate_state<wide_vector>(orbit.size(),
                                                     [&](std::size_t i) { return orbit.start()[i] - x[i]; }));
    };
    const any_bits distance = distance_from_start(guess.start);
    const shot finer = corrector.shots().divided(orbit, (orbit.segments() + 11) / orbit.segments());
    any_bits size = 0;
    for (std::size_t k = 0; k < finer.segments(); ++k) size = fmax(size, distance_from_start(finer.start(k)));
    if (4 * distance <= size && 4 * abs(orbit.period() - guess.period) <= guess.period) return {};
    return "the orbit is far from the guess: its start is " + to_string(distance, 3) +
           " away, and its period is " + to_string(orbit.period(), 4) + " in place of " +
           to_string(guess.period.as<any_bits>(), 4);
}

} // namespace furiko::detail
