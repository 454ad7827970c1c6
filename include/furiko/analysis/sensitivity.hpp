#pragma once

#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/result.hpp>

namespace furiko {

/// The options of `integrate_sensitivity`. Only `until` is required.
template <class State>
struct sensitivity_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    /// The names of the model's parameters to differentiate by.
    std::vector<std::string> parameters{};
    taylor method{};
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    /// Derivatives pass through a `.reset`. A `.change` is refused.
    std::vector<event<State>> events{};
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.parameters, x.method, x.progress, x.cancelled, x.events, x.max_steps);
    }
};

/// The last good state and its derivatives. It converts to true if the run reached the end or a stopping
/// event.
template <class State>
struct [[nodiscard("a run may end early: check its outcome")]] sensitivity_result {
    detail::value_t<State> time;
    State state;
    furiko::outcome outcome;
    /// by_start[j] is the derivative of `state` by component j of the start.
    std::vector<State> by_start;
    /// by_parameter[k] is the derivative of `state` by the options' parameter k.
    std::vector<State> by_parameter;
    std::vector<event_hit<State>> events{};
    furiko::execution execution{};

    explicit operator bool() const { return detail::ended_as_asked(outcome); }
    std::vector<State> value() const { return detail::checked_value(*this, by_start); }
    static void for_fields(auto& x, auto use) {
        use(x.time, x.state, x.outcome, x.by_start, x.by_parameter, x.events, x.execution);
    }
};

namespace core {

using sensitivity_options = furiko::sensitivity_options<state>;
using sensitivity_result = furiko::sensitivity_result<state>;

sensitivity_result integrate_sensitivity(const model& f, const start& first,
                                         const sensitivity_options& options);

} // namespace core

/// Integrates a model together with the derivatives of its state by the start and by named parameters.
/// After a stop they are those of the state at that event, whose time depends on the start too.
template <class Model, class Start, class State = detail::state_for<Start>>
sensitivity_result<State>
integrate_sensitivity(const Model& model, const Start& start,
                      const sensitivity_options<detail::state_for<Start>>& options) {
    return detail::call_core<sensitivity_result<State>, core::sensitivity_options>(
        model, start, options, core::integrate_sensitivity,
        detail::plain_taylor_for_tangents<detail::value_t<State>>);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/sensitivity.ipp>
#endif
