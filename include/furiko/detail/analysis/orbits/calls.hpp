#pragma once

#include <furiko/detail/analysis/orbits/problem.hpp>
#include <furiko/detail/limbs/dispatch.hpp>

// From a call of the core to its `orbit_problem`, and from the answer to its result.
namespace furiko::detail {

/// The parameters named in `free` stay inputs of the system.
template <class Options>
orbit_problem pose_orbit(const core::model& f, const core::start& first, const Options& options,
                         const std::vector<std::string>& free = {}) {
    const int bits = checked_bits(first.precision().bits());
    require(bits + orbit_guard_bits <= max_bits,
            "a periodic orbit needs 64 more bits than the scalar has, and the limit is " +
                std::to_string(max_bits));
    orbit_problem problem{system_for_run(f.parts(), first.size(), options.events, first.precision(),
                                         "derivatives need a model that can be recorded", free),
                          {},
                          options.from,
                          bits,
                          controls(options),
                          options.max_steps};
    for (const recorded_event& each : problem.system.recorded().events)
        require(!each.stop, "an orbit cannot have an event that stops it");
    if (!options.prove) return problem;
    problem.written = record_with_events(f.parts(), options.events, first.precision(),
                                         {first.size(), free, fidelity::verbatim()});
    problem.written->connect_events();
    return problem;
}

/// Checks the options that go with a guess, and notes in the problem what they hold.
inline orbit_guess take_guess(orbit_problem& problem, const core::start& guess,
                              const core::orbit_options& options) {
    const std::size_t n = guess.size();
    require(options.period && *options.period > 0, "an orbit needs a positive guess of its .period");
    require(options.max_iterations >= 0, "max_iterations must not be negative");
    check_times(options.from, options.from + *options.period, guess.precision());
    problem.held.resize(n);
    for (const std::size_t i : options.fixed) {
        require_component(i, n, "a fixed component");
        problem.held[i] = true;
    }
    problem.holds_period = options.fixed_period;
    problem.max_iterations = options.max_iterations;
    if (!options.turns.empty()) require_length(options.turns.size(), n, "the list of turns");
    for (const int turns : options.turns)
        require(turns >= -1'000'000 && turns <= 1'000'000, "the turns have a limit of a million");
    return {guess.exact_values(), *options.period,
            options.turns.empty() ? std::vector<int>(n) : options.turns};
}

inline execution execution_of(const orbit_problem& problem, const std::string& reason) {
    return problem.system.recorded().remarks().added_to(
        {path::engine, limbs::chosen_kernel().name, problem.bits(), reason}, problem.bits());
}

inline core::orbit_result orbit_result_of(const orbit_problem& problem, const orbit_answer& answer,
                                          const core::precision& shown) {
    const std::size_t n = answer.start.size();
    core::orbit_result found{
        reals(answer.start, shown), {answer.period, shown}, answer.ending, answer.iterations};
    found.least = found.largest = found.state;
    if (answer.residual) found.residual.emplace(*answer.residual, shown);
    found.events = hits_of(answer.events, n, shown);
    found.turns = answer.turns;
    found.is_far = answer.is_far;
    found.reason = answer.reason;
    found.execution = execution_of(problem, answer.reason);
    if (!found) return found;
    if (answer.is_far) found.execution.warnings.push_back({warning_kind::far_from_guess, answer.reason});
    if (problem.written && !answer.radius)
        found.execution.warnings.push_back({warning_kind::no_proof, answer.reason});

    for (std::size_t j = 0; j < n; ++j)
        found.monodromy.push_back(generate_state<core::state>(
            n, [&](std::size_t i) { return core::real(answer.monodromy[i][j], shown); }));
    std::vector<any_bits> parts;
    for (const auto& [real, imag] : answer.multipliers) {
        found.multipliers.push_back({{real, shown}, {imag, shown}});
        parts.insert(parts.end(), {real, imag});
    }
    const auto radius_of = [&](const std::vector<any_bits>& centre, const any_bits& radius) {
        const core::state radii = radii_around(centre, std::vector(centre.size(), radius), shown);
        return *std::max_element(radii.begin(), radii.end());
    };
    std::vector<any_bits> start_and_period = answer.start;
    start_and_period.push_back(answer.period);
    if (answer.radius) found.radius = radius_of(start_and_period, *answer.radius);
    if (answer.multiplier_radius) found.multiplier_radius = radius_of(parts, *answer.multiplier_radius);
    found.is_stable = answer.is_stable;
    found.unstable = static_cast<int>(answer.unstable);
    found.least = reals(answer.least, shown);
    found.largest = reals(answer.largest, shown);
    found.has_least_period = answer.has_least_period;
    return found;
}

} // namespace furiko::detail
