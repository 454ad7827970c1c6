#pragma once

#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/detail/planning/tool_calls.hpp>

namespace furiko {

/// The options of `search_periodic_orbits`. Those that `orbit_options` has too mean the same.
template <class State>
struct orbit_search_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    /// The most loops of an orbit. A loop is one period of the drive, or else goes from one maximum to the
    /// next.
    int loops = 6;
    std::optional<time_type> max_period{};
    /// For a model that depends on time. By default its `drive_period`.
    std::optional<time_type> drive_period{};
    /// The length of the trajectory that is searched, in Taylor steps. A longer one finds rarer orbits.
    std::uint64_t steps = 200'000;
    bool prove = false;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::vector<event<State>> events{};
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.loops, x.max_period, x.drive_period, x.steps, x.prove, x.progress, x.cancelled,
            x.events, x.max_steps);
    }
};

/// It converts to true if the search has come to its end, and has found an orbit.
template <class State>
struct [[nodiscard("there may be no orbit: check the outcome")]] orbit_search_result {
    /// By rising period. No orbit is there twice, or as a multiple of another.
    std::vector<orbit_result<State>> orbits;
    furiko::outcome outcome;
    std::string reason;
    furiko::execution execution{};
    /// Whether it is proved that all of them exist, and that no two are the same.
    bool are_distinct = false;

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<orbit_result<State>> value() const { return detail::checked_value(*this, orbits); }
    static void for_fields(auto& x, auto use) {
        use(x.orbits, x.outcome, x.reason, x.execution, x.are_distinct);
    }
};

namespace core {

using orbit_search_options = furiko::orbit_search_options<state>;
using orbit_search_result = furiko::orbit_search_result<state>;

orbit_search_result search_periodic_orbits(const model& f, const start& first,
                                           const orbit_search_options& options);

} // namespace core

/// Finds the short periodic orbits of the attractor that a start leads to, from the close returns of a
/// trajectory.
template <class Model, class Start, class State = detail::state_for<Start>>
orbit_search_result<State>
search_periodic_orbits(const Model& model, const Start& start,
                       const orbit_search_options<detail::state_for<Start>>& options = {}) {
    return detail::call_core<orbit_search_result<State>, core::orbit_search_options>(
        model, start, options, core::search_periodic_orbits);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/orbits/orbit_search.ipp>
#endif
