#pragma once

#include <concepts>
#include <furiko/basics/outcome.hpp>
#include <furiko/detail/time/elapsed.hpp>
#include <optional>
#include <vector>

// What an adaptive method offers to the run above it, which takes samples and finds events.
namespace furiko::detail {

/// Where a step starts.
template <scalar T>
struct step_start {
    std::vector<T> state;
    typename elapsed_time<T>::distance elapsed;
    /// For each watched function: the events, then the model's switches. A switch is on if this is positive.
    std::vector<int> sides;
};

/// A function along a step, in s from 0 to 1. Its sign is certain where it exceeds the uncertainty.
template <scalar T>
struct bounded_polynomial {
    std::vector<T> terms;
    T uncertainty;
};

/// A watched function at one point. The slope is along the direction of the run, and the uncertainty is that
/// of rounding.
template <scalar T>
struct watched_value {
    T value, slope, uncertainty;
};

/// What a stepper knows of a watched function before any step.
struct watched_traits {
    bool reads_time, reads_switch;
};

/// `propose` finds a step of at most the guessed length, or says why there is none. The members after it
/// describe that step. A step depends only on its start and the guess, so the run commits one by starting the
/// next at its end.
template <class Stepper, class T = typename Stepper::number>
concept adaptive_stepper = requires(Stepper& stepper, const step_start<T>& start, const T& x, std::size_t i) {
    { stepper.watched_count() } -> std::same_as<std::size_t>;
    { stepper.traits(i) } -> std::same_as<watched_traits>;
    // These two end the proposal.
    { stepper.read(start) } -> std::same_as<std::vector<watched_value<T>>>;
    { stepper.rates(start) } -> std::same_as<std::vector<T>>;

    { stepper.propose(start, x) } -> std::same_as<std::optional<outcome>>;
    { stepper.length() } -> std::convertible_to<T>;
    { stepper.reaches_end() } -> std::same_as<bool>;
    { stepper.next_guess() } -> std::convertible_to<T>;
    { stepper.finish() } -> std::convertible_to<std::vector<T>>;
    { stepper.polynomial(i) } -> std::same_as<std::vector<T>>;
    // The sign that a watched function has all along the step, or 0 if that is not known.
    { stepper.certain_sign(i) } -> std::same_as<int>;
    { stepper.watched(i) } -> std::same_as<bounded_polynomial<T>>;
    // The uncertainty that a short step at the fraction x would have.
    { stepper.uncertainty_at(i, x) } -> std::same_as<T>;
    // The step holds only as far as none of these is negative.
    { stepper.has_guards() } -> std::same_as<bool>;
    { stepper.guards() } -> std::same_as<std::vector<bounded_polynomial<T>>>;
};

} // namespace furiko::detail
