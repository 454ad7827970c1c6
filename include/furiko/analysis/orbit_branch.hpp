#pragma once

#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/detail/planning/tool_calls.hpp>

namespace furiko {

/// How `follow_periodic_orbit` goes on from its first orbit. `parameter` and `until` are required.
template <class T>
struct branch_options {
    std::string parameter{};
    std::optional<exact_for<T>> until{};
    /// At this many period doublings it changes over to the doubled orbit.
    int doublings = 0;
    int max_points = 1000; ///< of each branch
    /// At this many branch points it also follows the branch that crosses, in both directions.
    int switches = 0;

    static void for_fields(auto& x, auto use) {
        use(x.parameter, x.until, x.doublings, x.max_points, x.switches);
    }
};

template <class State>
struct branch_point : orbit_result<State> {
    orbit_kind kind;
    detail::value_t<State> parameter;
    int branch = 0; ///< the number of its branch

    static void for_fields(auto& x, auto use) {
        orbit_result<State>::for_fields(x, use, x.kind, x.parameter, x.branch);
    }
};

/// It converts to true if the branch has reached the parameter's end. If not, it has the points up to there.
template <class State>
struct [[nodiscard("a branch may end early: check its outcome")]] branch_result {
    /// Branch by branch, each in its order. If even the first orbit was not found, the best attempt is the
    /// only one.
    std::vector<branch_point<State>> points;
    furiko::outcome outcome;
    std::string reason;
    furiko::execution execution{};

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<branch_point<State>> value() const { return detail::checked_value(*this, points); }
    static void for_fields(auto& x, auto use) { use(x.points, x.outcome, x.reason, x.execution); }
};

namespace core {

using branch_options = furiko::branch_options<real>;
using branch_point = furiko::branch_point<state>;
using branch_result = furiko::branch_result<state>;

branch_result follow_periodic_orbit(const model& f, const start& guess, const orbit_options& options,
                                    const branch_options& branch,
                                    const std::function<void(const branch_point&)>& found = {});

} // namespace core

/// Finds the orbit near a guess, and follows it while a parameter changes, also through folds. It locates the
/// bifurcations on the way to the precision of the scalar. `found` gets each point at once.
template <class Model, class Start>
branch_result<detail::state_for<Start>>
follow_periodic_orbit(const Model& model, const Start& guess,
                      const orbit_options<detail::state_for<Start>>& options,
                      const branch_options<detail::value_t<detail::state_for<Start>>>& branch,
                      const detail::receiver<branch_point<detail::state_for<Start>>>& found = {}) {
    return detail::call_core<branch_result<detail::state_for<Start>>, core::orbit_options>(
        model, guess, options, [&](const auto&... given) {
            return core::follow_periodic_orbit(given..., detail::converted_to<core::branch_options>(branch),
                                               detail::receiver_in_core<core::branch_point>(found));
        });
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/orbits/orbit_branch.ipp>
#endif
