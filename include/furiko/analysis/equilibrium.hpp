#pragma once

#include <furiko/analysis/eigenvalue.hpp>
#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/run/result.hpp>

namespace furiko {

/// The options of all the tools for equilibria.
struct equilibrium_options {
    /// Asks for a proof that the equilibrium exists, and of its eigenvalues and its stability.
    bool prove = false;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    /// Of each run, where a tool has to integrate.
    std::optional<std::uint64_t> max_steps{};
};

/// It converts to true if an equilibrium was found. If not, it has the best attempt and no eigenvalues.
template <class State>
struct [[nodiscard("there may be no equilibrium: check the outcome")]] equilibrium_result {
    State state;
    furiko::outcome outcome;
    /// Those of the Jacobian, with the largest real part first.
    std::vector<eigenvalue<detail::value_t<State>>> eigenvalues{};
    /// How many of them have a positive real part.
    int unstable = 0;
    /// With a proof, an equilibrium exists that is this near in every component.
    std::optional<detail::value_t<State>> radius{};
    /// With a proof, each of its eigenvalues has one of its own in the list, whose two parts are this near.
    std::optional<detail::value_t<State>> eigenvalue_radius{};
    /// Missing unless it is proved, as it cannot be if the largest real part is zero.
    std::optional<bool> is_stable{};
    /// Why there is no equilibrium or no proof, or that the equilibrium is not isolated.
    std::string reason{};
    furiko::execution execution{};

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    State value() const { return detail::checked_value(*this, state); }
    static void for_fields(auto& x, auto use, auto&... more) {
        use(x.state, x.outcome, x.eigenvalues, x.unstable, x.radius, x.eigenvalue_radius, x.is_stable,
            x.reason, x.execution, more...);
    }
};

/// It converts to true if the search has come to its end, and has found an equilibrium.
template <class State>
struct [[nodiscard("there may be no equilibrium: check the outcome")]] equilibrium_search_result {
    /// In the order of their components.
    std::vector<equilibrium_result<State>> equilibria;
    furiko::outcome outcome;
    std::string reason;
    furiko::execution execution{};

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<equilibrium_result<State>> value() const { return detail::checked_value(*this, equilibria); }
    static void for_fields(auto& x, auto use) { use(x.equilibria, x.outcome, x.reason, x.execution); }
};

namespace core {

using equilibrium_options = furiko::equilibrium_options;
using equilibrium_result = furiko::equilibrium_result<state>;
using equilibrium_search_result = furiko::equilibrium_search_result<state>;

equilibrium_result find_equilibrium(const model& f, const start& guess,
                                    const equilibrium_options& options = {});
equilibrium_search_result search_equilibria(const model& f, const start& first,
                                            const equilibrium_options& options = {});

} // namespace core

/// Refines a guess of a state at which all rates are zero, to the last digit of the scalar.
template <class Model, class Start, class State = detail::state_for<Start>>
equilibrium_result<State> find_equilibrium(const Model& model, const Start& guess,
                                           const equilibrium_options& options = {}) {
    return detail::call_core<equilibrium_result<State>, equilibrium_options>(model, guess, options,
                                                                             core::find_equilibrium);
}

/// Looks for all equilibria, from many guesses around a start and around the origin.
template <class Model, class Start, class State = detail::state_for<Start>>
equilibrium_search_result<State> search_equilibria(const Model& model, const Start& start,
                                                   const equilibrium_options& options = {}) {
    return detail::call_core<equilibrium_search_result<State>, equilibrium_options>(model, start, options,
                                                                                    core::search_equilibria);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/equilibria/equilibrium.ipp>
#endif
