#pragma once

#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/run/events.hpp>
#include <furiko/run/result.hpp>

namespace furiko {

/// A named parameter of the model that is known only to within a radius of its value.
struct parameter_radius {
    std::string name;
    exact_for<double> radius;
};

/// The options of `enclose`. Only `until` is required. Those that `run_options` has too mean the same.
template <class State>
struct enclose_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    /// Without it the observers see the start and the end.
    std::optional<time_type> every{};
    /// Makes the start a box: one radius for all components, or one for each.
    std::vector<exact_for<double>> radius{};
    std::vector<parameter_radius> parameters{};
    int bits = 0;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::optional<furiko::checkpoint> checkpoint{};
    std::vector<time_type> times{};
    std::optional<std::uint64_t> max_steps{};
    /// For a std::vector. In each sample and in its radius they follow the components. One that is undefined
    /// or cannot be bounded is NaN.
    column_function columns{};
    /// They may have a `.reset`, but no `.change`.
    std::vector<event<State>> events{};
    /// A box that is too wide is halved again and again, but into no more pieces than this.
    std::size_t max_pieces = 1024;
    int threads = 0;

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.every, x.radius, x.parameters, x.bits, x.progress, x.cancelled, x.checkpoint,
            x.times, x.max_steps, x.columns, x.events, x.max_pieces, x.threads);
    }
};

/// At `time`, each component of every solution lies within `radius` of `state`. That is proved whatever the
/// outcome is. After a stop they hold the state at each
/// solution's own time, which the last of the `events` bounds. It converts to true if it has ended as asked.
template <class State>
struct [[nodiscard("a proof may end early: check its outcome")]] enclose_result {
    /// Exact, because the enclosure need not hold at a rounded time.
    exact time;
    State state;
    State radius;
    furiko::outcome outcome;
    std::uint64_t steps;
    /// Its reason says why a proof has ended early.
    furiko::execution execution;
    /// Each with its radii. There is no other.
    std::vector<event_hit<State>> events{};

    explicit operator bool() const { return detail::ended_as_asked(outcome); }
    State value() const { return detail::checked_value(*this, state); }
    static void for_fields(auto& x, auto use) {
        use(x.time, x.state, x.radius, x.outcome, x.steps, x.execution, x.events);
    }

    /// The ends of a component's interval.
    exact lower(std::size_t i) const { return component(state, i) - component(radius, i); }
    exact upper(std::size_t i) const { return component(state, i) + component(radius, i); }

    /// Such as "[1.41, 1.42]", rounded outward to this many significant digits.
    std::string bounds(std::size_t i, int digits) const {
        return '[' + to_string(lower(i), digits, round_to::below) + ", " +
               to_string(upper(i), digits, round_to::above) + ']';
    }

private:
    static exact component(const State& x, std::size_t i) {
        detail::require(i < detail::size_of(x), "the state has no component " + std::to_string(i));
        return core::real(detail::at(x, i)).exact_value();
    }
};

namespace core {

using enclose_options = furiko::enclose_options<state>;
using enclose_result = furiko::enclose_result<state>;

enclose_result enclose(const model& f, const start& first, const enclose_options& options,
                       const std::vector<observer>& observers = {});

} // namespace core

/// Integrates a model with a proof, from an exact start or from a box of starts and parameters. An observer
/// is called with (state, t), or with (state, t, radius). The radius holds at the exact time of the sample,
/// of which t is a rounding.
template <class Model, class Start,
          detail::bounded_observer<detail::state_for<Start>, detail::state_for<Start>>... Observers>
enclose_result<detail::state_for<Start>> enclose(Model&& model, const Start& start,
                                                 const enclose_options<detail::state_for<Start>>& options,
                                                 Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_for<Start>;
    const auto& f = usable_model<Start>(model);
    return call_core_seen<enclose_result<State>, core::enclose_options, State, State>(
        parts_of<State, recording_need::always>(f), start, options, core::enclose, observers...);
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/digits/proving/enclose.ipp>
#endif
