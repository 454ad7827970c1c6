#pragma once

#include <furiko/analysis/eigenvalue.hpp>
#include <furiko/analysis/kinds.hpp>
#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/run/result.hpp>
#include <furiko/system/ode_system.hpp>

namespace furiko {

/// The options of `find_periodic_orbit`. Only `period` is required.
template <class State>
struct orbit_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    /// A guess. For a model that depends on time it is kept as it is: give a multiple of the drive's period.
    std::optional<time_type> period{};
    /// The components that keep the values of the guess.
    std::vector<std::size_t> fixed{};
    bool fixed_period = false;
    int max_iterations = 60;

    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    /// Derivatives pass through a `.reset`. A `.change` or a stop is refused.
    std::vector<event<State>> events{};
    /// For each component, by how many times 2 pi it advances in one period. By default none does.
    std::vector<int> turns{};
    /// Asks for a proof that the orbit exists, and of its multipliers and its least period.
    bool prove = false;
    /// Of each run over the period, or over a part of it.
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.period, x.fixed, x.fixed_period, x.max_iterations, x.progress, x.cancelled, x.events,
            x.turns, x.prove, x.max_steps);
    }
};

/// It converts to true if an orbit was found. If not, it has the best attempt and no multipliers.
template <class State>
struct [[nodiscard("there may be no orbit: check the outcome")]] orbit_result {
    State state;
    detail::value_t<State> period;
    furiko::outcome outcome;
    int iterations;
    /// How far the orbit ends from its start, before that is rounded to the scalar. Missing if the guess
    /// could not be followed for a period.
    std::optional<detail::value_t<State>> residual{};
    /// monodromy[j] is the derivative of the state after one period by component j of the start.
    std::vector<State> monodromy{};
    /// Largest in modulus first.
    std::vector<floquet_multiplier<detail::value_t<State>>> multipliers{};
    /// Those of one period.
    std::vector<event_hit<State>> events{};
    std::vector<int> turns{};
    /// With a proof, an orbit exists whose period and start are this near, in every component.
    std::optional<detail::value_t<State>> radius{};
    /// It may well be another orbit than the one that was meant.
    bool is_far = false;
    /// Why there is no orbit or no proof, or how far the orbit is from the guess.
    std::string reason{};
    furiko::execution execution{};
    /// With a proof, each multiplier of that orbit has one of its own in the list, whose two parts are this
    /// near.
    std::optional<detail::value_t<State>> multiplier_radius{};
    /// Missing unless it is proved, as it cannot be with a multiplier on the unit circle besides that of the
    /// flow.
    std::optional<bool> is_stable{};
    /// Whether it is proved that the orbit does not close sooner.
    bool has_least_period = false;
    /// How many multipliers lie outside the unit circle, by more than rounding explains.
    int unstable = 0;
    /// Of each component, over one period.
    State least{}, largest{};

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    State value() const { return detail::checked_value(*this, state); }
    static void for_fields(auto& x, auto use, auto&... more) {
        use(x.state, x.period, x.outcome, x.iterations, x.residual, x.monodromy, x.multipliers, x.events,
            x.turns, x.radius, x.is_far, x.reason, x.execution, x.multiplier_radius, x.is_stable,
            x.has_least_period, x.unstable, x.least, x.largest, more...);
    }
};

namespace core {

using orbit_options = furiko::orbit_options<state>;
using orbit_result = furiko::orbit_result<state>;

orbit_result find_periodic_orbit(const model& f, const start& guess, const orbit_options& options);

} // namespace core

/// Refines a guess of a periodic orbit by Newton's method, with as many segments as the orbit's instability
/// calls for. It searches in double, and takes further bits only for the last digits.
template <class Model, class Start, class State = detail::state_for<Start>>
orbit_result<State> find_periodic_orbit(const Model& model, const Start& guess,
                                        const orbit_options<detail::state_for<Start>>& options) {
    return detail::call_core<orbit_result<State>, core::orbit_options>(model, guess, options,
                                                                       core::find_periodic_orbit);
}

/// The least time after which a model's forcing repeats, to this many bits. It is missing unless the model
/// reads the time only through sines, cosines and remainders whose frequencies come into step within 32
/// periods.
std::optional<exact> drive_period(const ode_system& system, int bits = 128);

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/orbits/periodic_orbit.ipp>
#endif
