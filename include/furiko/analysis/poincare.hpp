#pragma once

#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>

namespace furiko {

/// The options of `poincare_section`. It needs `until`, and one of `component`, `surface` and `period`.
template <class State>
struct poincare_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    /// Crossings within this time of the start are left out.
    time_type transient = 0;
    /// The section is where this component of the state equals `value`,
    std::optional<std::size_t> component{};
    /// or where this generic lambda (state, t) does.
    decltype(event<State>::when) surface{};
    exact_for<detail::value_t<State>> value = 0;
    crossing direction = crossing::both;
    taylor method{};
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::vector<event<State>> events{};
    std::optional<std::uint64_t> max_steps{};
    /// Asks for crossings whose times and states have this many right decimals, as `integrate_to_digits`
    /// does.
    int digits = 0;
    /// In place of that, proves them at the scalar's precision, as `enclose` does, and for this box of
    /// starts.
    bool enclose = false;
    std::vector<exact_for<double>> radius{};
    /// In place of a surface: a stroboscopic section, whose crossings are this time apart from the start on.
    std::optional<time_type> period{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.transient, x.component, x.surface, x.value, x.direction, x.method, x.progress,
            x.cancelled, x.events, x.max_steps, x.digits, x.enclose, x.radius, x.period);
    }
};

/// It converts to true if the run reached the end or a stopping event. If not, it has the crossings up to
/// there.
template <class State>
struct [[nodiscard("a run may end early: check its outcome")]] poincare_result {
    detail::value_t<State> time;
    State state;
    furiko::outcome outcome;
    /// In the order of the run, each with its time, state and direction.
    std::vector<event_hit<State>> crossings;
    std::vector<event_hit<State>> events{};
    furiko::execution execution{};
    /// Each crossing then has its radii, and up to `time` there is no other.
    bool proved = false;

    explicit operator bool() const { return detail::ended_as_asked(outcome); }
    std::vector<event_hit<State>> value() const { return detail::checked_value(*this, crossings); }
    static void for_fields(auto& x, auto use) {
        use(x.time, x.state, x.outcome, x.crossings, x.events, x.execution, x.proved);
    }
};

namespace core {

using poincare_options = furiko::poincare_options<state>;
using poincare_result = furiko::poincare_result<state>;

/// `found` gets each crossing during the run, at least as often as `.progress` is called. With a proof it
/// gets them at the end.
poincare_result poincare_section(const model& f, const start& first, const poincare_options& options,
                                 const std::function<void(const event_hit&)>& found = {});

} // namespace core

/// Where a trajectory crosses a surface, to the precision of the run. A start on the surface is no crossing.
template <class Model, class Start, class State = detail::state_for<Start>>
poincare_result<State> poincare_section(const Model& model, const Start& start,
                                        const poincare_options<detail::state_for<Start>>& options) {
    return detail::call_core<poincare_result<State>, core::poincare_options>(
        model, start, options, [](const auto&... given) { return core::poincare_section(given...); },
        detail::plain_taylor_in<detail::value_t<State>>);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/poincare.ipp>
#endif
