#pragma once

#include <furiko/analysis/equilibrium.hpp>
#include <furiko/analysis/orbit_branch.hpp>

namespace furiko {

/// How `follow_equilibrium` goes on from its first equilibrium. `parameter` and `until` are required.
template <class T>
struct equilibrium_branch_options {
    std::string parameter{};
    std::optional<exact_for<T>> until{};
    /// Whether it follows the orbits that are born at each Hopf point.
    bool cycles = false;
    /// With these, each fold and each Hopf point is followed while a second parameter goes to its end.
    std::string curve{};
    std::optional<exact_for<T>> curve_until{};
    int max_points = 5000; ///< of each branch
    /// At this many branch points it also follows the branch that crosses, in both directions.
    int switches = 8;

    static void for_fields(auto& x, auto use) {
        use(x.parameter, x.until, x.cycles, x.curve, x.curve_until, x.max_points, x.switches);
    }
};

/// The radius of a fold or a Hopf point covers its parameter too.
template <class State>
struct equilibrium_point : equilibrium_result<State> {
    equilibrium_kind kind;
    detail::value_t<State> parameter;
    int branch = 0; ///< the number of its branch
    /// The first Lyapunov coefficient of a Hopf point. It is negative at a supercritical one, and positive at
    /// a subcritical one.
    std::optional<detail::value_t<State>> lyapunov_coefficient{};
    /// On a curve of folds or Hopf points, the value of the second parameter.
    std::optional<detail::value_t<State>> curve_parameter{};

    static void for_fields(auto& x, auto use) {
        equilibrium_result<State>::for_fields(x, use, x.kind, x.parameter, x.branch, x.lyapunov_coefficient,
                                              x.curve_parameter);
    }
};

/// It converts to true if every branch has been followed to its end. If not, it has the points up to there.
template <class State>
struct [[nodiscard("a branch may end early: check the outcome")]] equilibrium_branch_result {
    /// Branch by branch, each in its order. If even the first equilibrium was not found, the best attempt is
    /// the only one.
    std::vector<equilibrium_point<State>> points;
    std::vector<branch_point<State>> cycles;
    std::vector<equilibrium_point<State>> curves;
    furiko::outcome outcome;
    std::string reason;
    furiko::execution execution{};

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<equilibrium_point<State>> value() const { return detail::checked_value(*this, points); }
    static void for_fields(auto& x, auto use) {
        use(x.points, x.cycles, x.curves, x.outcome, x.reason, x.execution);
    }
};

namespace core {

using equilibrium_branch_options = furiko::equilibrium_branch_options<real>;
using equilibrium_point = furiko::equilibrium_point<state>;
using equilibrium_branch_result = furiko::equilibrium_branch_result<state>;

equilibrium_branch_result
follow_equilibrium(const model& f, const start& guess, const equilibrium_options& options,
                   const equilibrium_branch_options& branch,
                   const std::function<void(const equilibrium_point&)>& found = {},
                   const std::function<void(const branch_point&)>& found_cycle = {});

} // namespace core

/// Finds the equilibrium near a guess, and follows it while a parameter changes, also through folds. It
/// locates the bifurcations on the way to the precision of the scalar. The last two functions get each point
/// at once.
template <class Model, class Start>
equilibrium_branch_result<detail::state_for<Start>>
follow_equilibrium(const Model& model, const Start& guess, const equilibrium_options& options,
                   const equilibrium_branch_options<detail::value_t<detail::state_for<Start>>>& branch,
                   const detail::receiver<equilibrium_point<detail::state_for<Start>>>& found = {},
                   const detail::receiver<branch_point<detail::state_for<Start>>>& found_cycle = {}) {
    using namespace detail;
    return call_core<equilibrium_branch_result<state_for<Start>>, equilibrium_options>(
        model, guess, options, [&](const auto&... given) {
            return core::follow_equilibrium(given..., converted_to<core::equilibrium_branch_options>(branch),
                                            receiver_in_core<core::equilibrium_point>(found),
                                            receiver_in_core<core::branch_point>(found_cycle));
        });
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/equilibria/equilibrium_branch.ipp>
#endif
