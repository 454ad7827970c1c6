#pragma once

#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/result.hpp>

namespace furiko {

/// The options of `lyapunov_spectrum`. It needs `until` or `settle`.
template <class State>
struct lyapunov_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;

    std::optional<time_type> until{};
    /// How much of the run's beginning is left out of the measurement.
    time_type transient = 0;
    /// The time between the entries of the history; without it there are 100.
    std::optional<time_type> every{};
    /// How many exponents are wanted, from the largest down. 0 is all.
    std::size_t count = 0;
    taylor method{};
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    /// Derivatives pass through a `.reset`. A `.change` is refused.
    std::vector<event<State>> events{};
    std::optional<furiko::checkpoint> checkpoint{};
    std::optional<std::uint64_t> max_steps{};
    /// In place of `until`: the run finds its own transient and length.
    bool settle = false;

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.transient, x.every, x.count, x.method, x.progress, x.cancelled, x.events,
            x.checkpoint, x.max_steps, x.settle);
    }
};

/// The estimates at one time.
template <class T>
struct lyapunov_sample {
    T time;
    std::vector<T> exponents; ///< since the transient
    std::vector<T> local;     ///< since the sample before

    static void for_fields(auto& x, auto use) { use(x.time, x.exponents, x.local); }
};

/// It converts to true if the run reached the end or a stopping event. If not, the exponents are those of the
/// part that was done, and there are none if it ended within the transient.
template <class State>
struct [[nodiscard("a run may end early: check its outcome")]] lyapunov_result {
    detail::value_t<State> time;
    State state;
    furiko::outcome outcome;
    /// Per unit of time, largest first.
    std::vector<detail::value_t<State>> exponents{};
    /// The standard error of each, from its scatter over 20 equal parts of the run.
    std::vector<double> uncertainties{};
    /// Missing if too few exponents were asked for to tell.
    std::optional<double> kaplan_yorke_dimension{};
    std::vector<lyapunov_sample<detail::value_t<State>>> history{};
    std::vector<event_hit<State>> events{};
    furiko::execution execution{};
    /// Only for a run that has found its own length.
    std::optional<bool> is_settled{};

    explicit operator bool() const { return detail::ended_as_asked(outcome); }
    std::vector<detail::value_t<State>> value() const { return detail::checked_value(*this, exponents); }
    static void for_fields(auto& x, auto use) {
        use(x.time, x.state, x.outcome, x.exponents, x.uncertainties, x.kaplan_yorke_dimension, x.history,
            x.events, x.execution, x.is_settled);
    }
};

namespace core {

using lyapunov_options = furiko::lyapunov_options<state>;
using lyapunov_result = furiko::lyapunov_result<state>;

lyapunov_result lyapunov_spectrum(const model& f, const start& first, const lyapunov_options& options);

} // namespace core

/// The Lyapunov exponents of the trajectory from a start, by Benettin's method. `.count = 1` gives the
/// largest alone, at less cost.
template <class Model, class Start, class State = detail::state_for<Start>>
lyapunov_result<State> lyapunov_spectrum(const Model& model, const Start& start,
                                         const lyapunov_options<detail::state_for<Start>>& options) {
    return detail::call_core<lyapunov_result<State>, core::lyapunov_options>(
        model, start, options, core::lyapunov_spectrum,
        detail::plain_taylor_for_tangents<detail::value_t<State>>);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/lyapunov.ipp>
#endif
