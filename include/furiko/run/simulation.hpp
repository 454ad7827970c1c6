#pragma once

#include <cmath>
#include <cstdint>
#include <furiko/basics/method.hpp>
#include <furiko/basics/outcome.hpp>
#include <furiko/detail/loop/controlled_model.hpp>
#include <furiko/detail/loop/fixed_steps.hpp>
#include <furiko/detail/numbers/float_mode.hpp>
#include <furiko/run/integrate.hpp>
#include <optional>
#include <utility>

namespace furiko {
namespace detail {

/// Makes a copyable value assignable, which a lambda with captures is not.
template <class Value>
class assignable : public std::optional<Value> {
public:
    explicit assignable(Value value) : std::optional<Value>(std::move(value)) {}
    assignable(const assignable&) = default;
    assignable& operator=(const assignable& other) {
        if (this != &other) this->emplace(*other);
        return *this;
    }
    ~assignable() = default;
};

/// What a simulation needs for an action, and else the model itself.
template <class State, class Model, class Action>
auto with_action(const Model& model, const Action& action) {
    using Cast = model_cast_t<Model, value_t<State>>;
    if constexpr (takes_action<Cast, State, Action>) {
        return controlled_model<Cast, State, Action>{model_cast<value_t<State>>(model), action};
    } else {
        static_assert(model_of<Cast, State>,
                      "the model must be callable as model(state, t) or model(state, t, action)");
        return held_model<State>(model);
    }
}

/// The steps of a simulation with a fixed step.
template <class State, class Held, class Method>
class driven_steps : public plain_steps<State, Held, Method> {
    using T = value_t<State>;

public:
    driven_steps(const Held& held, const Method& method, const State& start)
        : plain_steps<State, Held, Method>(
              held, method, start, T(0),
              checked_step(step_of<T>(method), core::precision::of<T>()).template as<T>()) {
        require(!has_own_events(held), "the model has events, which fixed steps cannot follow");
    }

    T now() const { return this->time(count_); }
    void restart(const T& t) {
        this->origin = t;
        count_ = 0;
    }

    /// Whole steps, and a shorter one if more than a rounding error is left.
    outcome run_for(const T& duration) {

        using std::abs, std::ldexp;
        const T& step = this->dt;
        const auto ratio = scalar_cast<double, T>(duration / step);
        require(ratio < 1e15, "the duration is more than the limit of 1e15 steps");
        std::int64_t whole = std::llround(ratio);
        T rest = duration - static_cast<T>(whole) * step;
        if (abs(rest) <= ldexp(duration, 2 - bits_of<T>())) rest = 0;
        if (rest < 0) rest = duration - static_cast<T>(--whole) * step;

        if (!take(static_cast<std::uint64_t>(whole), step)) return this->failure();
        if (rest == 0) return outcome::finished;
        if (!take(1, rest)) return this->failure();
        // A shorter step moves the origin, so that the time stays origin + count dt.
        --count_;
        this->origin += rest;
        return outcome::finished;
    }

private:
    bool take(std::uint64_t steps, const T& length) {
        std::uint64_t live = 1;
        this->h = length;
        take_steps(
            *this, count_, count_ + steps, live, [](std::uint64_t) {}, [] {});
        return live != 0;
    }

    std::uint64_t count_ = 0; ///< of whole steps since the reset
};

/// Those of an adaptive method. Each stretch with one action is a run of its own, since the rates jump
/// between two.
template <class State, class Held, adaptive_method Method>
class driven_steps<State, Held, Method> {
    using T = value_t<State>;

public:
    Held model;
    State state;

    driven_steps(Held held, Method method, State start)
        : model(std::move(held)), state(std::move(start)), method_(std::move(method)) {}

    T now() const { return time_.template as<T>(); }
    void restart(const T& t) { time_ = exact(t); }

    outcome run_for(const T& duration) {
        const exact until = time_ + exact(duration);
        const result<State> end = integrate(as_recorded(), method_, state, {.from = time_, .until = until});
        state = end.state;
        time_ = end.outcome == outcome::finished ? until : exact(end.time);
        return end.outcome;
    }

private:
    /// A recording takes the action for constants.
    decltype(auto) as_recorded() const {
        if constexpr (requires { model.with_controls({}); })
            return held_action<Held>{model};
        else
            return (model);
    }

    Method method_;
    exact time_ = 0;
};

} // namespace detail

/// A run that the caller drives: reset it, apply an action for a while, read the state. A model takes an
/// action as model(state, t, action). A copy goes on by itself, and with arrays of doubles no fixed step
/// allocates.
template <class Model, method Method, state_vector State, class Action = detail::value_t<State>>
class simulation {
    using T = detail::value_t<State>;
    static constexpr bool controlled = detail::takes_action<detail::model_cast_t<Model, T>, State, Action>;
    using Held =
        decltype(detail::with_action<State>(std::declval<const Model&>(), std::declval<const Action&>()));
    using Steps = detail::driven_steps<State, Held, Method>;

public:
    /// `idle` is the action of `advance`, and gives the type of all actions: a number, unless it is an array.
    simulation(const Model& model, const Method& method, const State& start, const Action& idle = {})
        : idle_(idle), start_(start), steps_(prepared(model, method, start, idle)) {}

    const State& state() const { return steps_->state; }
    T time() const { return steps_->now(); }

    /// Back to the start, at time 0.
    void reset() { reset(start_); }

    template <detail::step_size Time = int>
    void reset(const State& state, const Time& t = 0) {
        detail::require_length(detail::size_of(state), detail::size_of(start_), "the state");
        const T origin = as_time(t);
        steps_->state = checked(state);
        steps_->restart(origin);
    }

    /// Holds the action for `duration`. Unless the outcome is `finished`, the state is the last good one.
    template <detail::step_size Time>
    [[nodiscard]] outcome apply(const Action& action, const Time& duration) {
        static_assert(controlled,
                      "to take this action, the model must be callable as model(state, t, action)");
        const auto values = detail::action_values(action);
        detail::require_length(values.size(), detail::action_values(idle_).size(), "the action");
        detail::require(detail::all_in_range(values), "the action must be finite");
        steps_->model.action = action;
        return run_for(as_time(duration));
    }

    /// Lets `duration` pass with the idle action, or with none if the model takes none.
    template <detail::step_size Time>
    [[nodiscard]] outcome advance(const Time& duration) {
        if constexpr (controlled) steps_->model.action = idle_;
        return run_for(as_time(duration));
    }

private:
    static const State& checked(const State& state) {
        detail::require(detail::size_of(state) > 0, "the start has no components");
        detail::require(detail::all_in_range(state),
                        "a component of the start is not finite, or is past 1e100000");
        for (const T& each : detail::view(state)) detail::scalar_traits<T>::check_precision(each);
        return state;
    }

    static Steps prepared(const Model& model, const Method& method, const State& start, const Action& idle) {
        const detail::default_float_mode mode;
        return {detail::with_action<State>(model, idle), method, checked(start)};
    }

    template <class Time>
    static T as_time(const Time& t) {
        const detail::default_float_mode mode;
        detail::check_not_rounded<Time, T>();
        T value{};
        if constexpr (scalar<Time>)
            value = scalar_cast<T>(t);
        else
            value = exact(t).as<T>();
        detail::require(detail::in_range(value), "a time must be finite");
        return value;
    }

    outcome run_for(const T& duration) {
        const detail::default_float_mode mode;
        detail::require(duration >= 0, "the duration must not be negative");
        return steps_->run_for(duration);
    }

    Action idle_;
    State start_;
    detail::assignable<Steps> steps_;
};

template <class Model, class Method, start_state Start, class... Action>
simulation(Model, Method, Start, Action...) -> simulation<Model, Method, detail::state_t<Start>, Action...>;

} // namespace furiko
