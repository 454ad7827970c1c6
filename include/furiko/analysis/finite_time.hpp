#pragma once

#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/result.hpp>

namespace furiko {

/// The options of `finite_time_exponents`. Only `until` is required.
template <class State>
struct finite_time_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    taylor method{};
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    /// Derivatives pass through a `.reset`. A `.change` is refused.
    std::vector<event<State>> events{};
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.method, x.progress, x.cancelled, x.events, x.max_steps);
    }
};

/// It converts to true if the run reached the end or a stopping event. If not, the exponents are those of the
/// part that was done.
template <class State>
struct [[nodiscard("a run may end early: check its outcome")]] finite_time_result {
    detail::value_t<State> time;
    State state;
    furiko::outcome outcome;
    std::vector<detail::value_t<State>> exponents{};
    std::vector<event_hit<State>> events{};
    furiko::execution execution{};

    explicit operator bool() const { return detail::ended_as_asked(outcome); }
    std::vector<detail::value_t<State>> value() const { return detail::checked_value(*this, exponents); }
    static void for_fields(auto& x, auto use) {
        use(x.time, x.state, x.outcome, x.exponents, x.events, x.execution);
    }
};

namespace core {

using finite_time_options = furiko::finite_time_options<state>;
using finite_time_result = furiko::finite_time_result<state>;

finite_time_result finite_time_exponents(const model& f, const start& first,
                                         const finite_time_options& options);

} // namespace core

/// The rates at which the axes of a small ball around the start grow: the logarithms of the singular values
/// of dx(until)/dx(from), per unit of time, largest first. That matrix may be far outside the scalar's range.
template <class Model, class Start, class State = detail::state_for<Start>>
finite_time_result<State>
finite_time_exponents(const Model& model, const Start& start,
                      const finite_time_options<detail::state_for<Start>>& options) {
    return detail::call_core<finite_time_result<State>, core::finite_time_options>(
        model, start, options, core::finite_time_exponents,
        detail::plain_taylor_for_tangents<detail::value_t<State>>);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/finite_time.ipp>
#endif
