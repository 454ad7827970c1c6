#pragma once

#include <furiko/basics/state.hpp>
#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/numbers/real.hpp>
#include <initializer_list>

namespace furiko {
namespace core {

/// Where a run begins, and the precision of its results. It remembers the exact numbers that it was rounded
/// from.
class start {
public:
    start(const std::vector<exact_for<real>>& values, const core::precision& wanted);
    /// To go on from a result. Its numbers count as rounded, as those of any scalar do.
    static start from_state(const state& values, const core::precision& wanted);

    std::size_t size() const { return held_.size(); }
    const core::precision& precision() const { return precision_; }
    std::vector<exact> exact_values() const;

    /// The same start with other values for some components, each given by its number.
    start with(const std::vector<std::pair<std::size_t, exact_for<real>>>& changes) const;

    // The rest is for the library. The errors of a start are balls that hold what was meant, less its exact
    // values. An empty function stands for no error.
    start(std::vector<exact> values, detail::start_balls errors, const core::precision& wanted);
    explicit start(const core::precision& wanted, std::vector<any_bits> held);
    /// The held values have been rounded from these, but may have been changed since.
    void remember(const std::vector<exact>& values, const detail::start_balls& errors);
    start(const start& other);
    start& operator=(const start& other);
    ~start();

    const std::vector<any_bits>& held() const { return held_; }
    /// For a run that takes it as it is rounded.
    const std::vector<any_bits>& held_without_underflow() const;
    detail::start_balls errors() const;
    /// As its user meant it: with its formulas, and with a radius around each rounded number.
    detail::start_balls balls() const;

private:
    void check() const;
    void change(const std::vector<std::pair<std::size_t, exact_for<real>>>& changes);

    core::precision precision_;
    std::vector<any_bits> held_;
    std::vector<exact> values_; ///< empty if there are only the held ones
    detail::start_balls errors_;
};

} // namespace core

namespace detail {

/// The errors of numbers that may have been rounded.
start_balls rounding_errors(std::vector<exact_ball> meant);
/// The errors of values that approximate these balls.
start_balls errors_against(start_balls meant, std::vector<exact> values);
std::vector<exact_ball> with_errors(const std::vector<exact>& values, const start_balls& errors, int bits);
std::vector<exact> centres_of(const std::vector<exact_ball>& balls);

template <class State>
core::start start_of_state(const State& x) {
    std::vector<any_bits> held(size_of(x));
    for (std::size_t i = 0; i < held.size(); ++i) {
        scalar_traits<value_t<State>>::check_precision(at(x, i));
        held[i] = widen(at(x, i));
    }
    return core::start(core::precision::of<value_t<State>>(), std::move(held));
}

} // namespace detail

/// A state that remembers the exact numbers it was rounded from, so that a run with more bits starts from
/// them. A component that is changed afterwards counts as it then stands.
template <state_vector State>
class exact_state : public State {
    using T = detail::value_t<State>;

public:
    /// Only the library gives `errors`, which are those of a `core::start`.
    explicit exact_state(std::vector<exact> values, detail::start_balls errors = {})
        : State(detail::generate_state<State>(
              values.size(), [&](std::size_t i) { return detail::rounded_to<T>(values[i]); })),
          values_(std::move(values)), errors_(std::move(errors)) {}

    /// A double among the values counts as rounded, as it does in any other start.
    template <std::same_as<exact_for<detail::value_t<State>>> Given>
    explicit exact_state(const std::vector<Given>& values) : exact_state(balls_of(values)) {}

    exact_state(std::initializer_list<exact_for<detail::value_t<State>>> values)
        : exact_state(balls_of(values)) {}

    /// A proof evaluates the balls again with the bits of each pass.
    template <std::convertible_to<detail::start_balls> Balls>
    explicit exact_state(const Balls& meant) : exact_state(detail::centres_of(meant(bits_of<T>() + 64))) {
        errors_ = detail::errors_against(meant, values_);
    }

    std::vector<exact> exact_values() const { return in_core().exact_values(); }

    /// For the library.
    core::start in_core() const {
        core::start made = detail::start_of_state<State>(*this);
        made.remember(values_, errors_);
        return made;
    }

private:
    struct meant_values {
        std::vector<detail::exact_ball> balls;
    };

    explicit exact_state(meant_values meant) : exact_state(detail::centres_of(meant.balls)) {
        errors_ = detail::rounding_errors(std::move(meant.balls));
    }

    static meant_values balls_of(std::span<const exact_for<T>> values) {
        meant_values meant{std::vector<detail::exact_ball>(values.size())};
        for (std::size_t i = 0; i < values.size(); ++i)
            meant.balls[i] = detail::as_meant(values[i], values[i].type_bits());
        return meant;
    }

    std::vector<exact> values_;
    detail::start_balls errors_;
};

namespace detail {

template <class Start>
struct start_traits {
    using state = Start;
};
template <class State>
struct start_traits<exact_state<State>> {
    using state = State;
};

/// The state type of a run from this start, and its scalar.
template <class Start>
using state_t = typename start_traits<Start>::state;
template <class Start>
using scalar_t = value_t<state_t<Start>>;

} // namespace detail

/// Where a run begins: a state of scalars, or an `exact_state`.
template <class Start>
concept start_state = scalar<detail::scalar_t<Start>>;

namespace detail {

/// Refuses a start that is empty, too large or not finite.
template <start_state Start>
core::start in_core(const Start& start) {
    if constexpr (requires { start.in_core(); })
        return start.in_core();
    else
        return start_of_state(start);
}

} // namespace detail
} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/basics/start.ipp>
#endif
