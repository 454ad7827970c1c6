#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <furiko/core/exact.hpp>
#include <furiko/detail/core/errors.hpp>
#include <furiko/detail/core/start_errors.hpp>
#include <span>
#include <string>
#include <vector>

namespace furiko {
namespace detail {

/// How to make a container like this one, for another number type or size.
template <class State>
struct state_traits;

template <class T, std::size_t N>
struct state_traits<std::array<T, N>> {
    using value_type = T;
    template <class U>
    using rebind = std::array<U, N>;
    static std::array<T, N> make(std::size_t /*size*/) { return {}; }
};

template <class T>
struct state_traits<std::vector<T>> {
    using value_type = T;
    template <class U>
    using rebind = std::vector<U>;
    static std::vector<T> make(std::size_t size) { return std::vector<T>(size); }
};

template <class State>
using value_t = typename state_traits<State>::value_type;

template <class State, class U>
using rebind_t = typename state_traits<State>::template rebind<U>;

} // namespace detail

/// A std::array or std::vector of numbers, or with furiko/interop/eigen.hpp an Eigen vector.
template <class State>
concept state_vector = number<detail::value_t<State>>;

namespace detail {

/// The most components that a state may have.
inline constexpr std::size_t max_state_size = 10'000'000;

// Eigen counts with a signed type, the standard library with an unsigned one.
template <class Container>
std::size_t size_of(const Container& x) {
    return static_cast<std::size_t>(x.size());
}
template <class Container>
decltype(auto) at(Container& x, std::size_t i) {
    return x[static_cast<decltype(x.size())>(i)];
}
template <class State>
auto view(State& x) {
    return std::span(x.data(), size_of(x));
}

[[noreturn]] inline void refuse_length(std::size_t given, std::size_t expected, const char* what) {
    throw std::invalid_argument(std::string(what) + " has " + std::to_string(given) + " components, but " +
                                std::to_string(expected) + " were expected");
}
inline void require_length(std::size_t given, std::size_t expected, const char* what) {
    if (given != expected) refuse_length(given, expected, what);
}

/// The state whose component i is component(i).
template <class State, class Component>
State generate_state(std::size_t size, const Component& component) {
    State result = state_traits<State>::make(size);
    require_length(size, size_of(result), "the state");
    for (std::size_t i = 0; i < size; ++i) at(result, i) = component(i);
    return result;
}

/// The rates of a state that holds positions and then velocities.
template <class State, class Values, class Accelerations>
State rates_of_motion(const Values& x, const Accelerations& a) {
    const std::size_t half = size_of(a);
    return generate_state<State>(2 * half,
                                 [&](std::size_t i) { return i < half ? at(x, half + i) : at(a, i - half); });
}

template <class State, class Values>
State copy_state(const Values& values) {
    return generate_state<State>(size_of(values),
                                 [&](std::size_t i) { return static_cast<value_t<State>>(at(values, i)); });
}

template <class State, class Values>
State cast_state(const Values& values) {
    return generate_state<State>(size_of(values),
                                 [&](std::size_t i) { return scalar_cast<value_t<State>>(at(values, i)); });
}

template <class Values>
std::vector<any_bits> widen_state(const Values& values) {
    return generate_state<std::vector<any_bits>>(size_of(values),
                                                 [&](std::size_t i) { return widen(at(values, i)); });
}

template <class Values>
bool all_in_range(const Values& values) {
    bool good = true;
    for (std::size_t i = 0; i < size_of(values); ++i) good &= in_range(at(values, i));
    return good;
}

/// x + h * rate
template <class State>
State moved(const State& x, const value_t<State>& h, const State& rate) {
    State result = x;
    for (std::size_t i = 0; i < size_of(x); ++i) at(result, i) += h * at(rate, i);
    return result;
}

} // namespace detail

/// A state that remembers the exact numbers it was rounded from, so that a run with more bits starts from
/// them. A component that is changed afterwards counts as it then stands.
template <state_vector State>
class exact_state : public State {
public:
    /// Only the library gives `errors`: see detail/core/start_errors.hpp.
    explicit exact_state(std::vector<exact> values, detail::start_balls errors = {})
        : State(detail::generate_state<State>(
              values.size(), [&](std::size_t i) { return detail::rounded_to<T>(values[i]); })),
          values_(std::move(values)), errors_(std::move(errors)) {}

    /// A double among the values counts as rounded, as it does in any other start.
    template <std::same_as<exact_for<detail::value_t<State>>> Given>
    explicit exact_state(const std::vector<Given>& values)
        : exact_state(std::vector<exact>(values.begin(), values.end())) {
        std::vector<detail::exact_ball> errors;
        errors.reserve(values.size());
        for (const Given& each : values) errors.push_back(detail::rounding_error(each));
        errors_ = detail::fixed_errors(std::move(errors));
    }

    exact_state(std::initializer_list<exact_for<detail::value_t<State>>> values)
        : exact_state(std::vector<exact_for<T>>(values)) {}

    /// A proof evaluates the balls again with the bits of each pass.
    template <std::convertible_to<detail::start_balls> Balls>
    explicit exact_state(const Balls& meant) : exact_state(detail::centres_of(meant(bits_of<T>() + 64))) {
        errors_ = detail::errors_against(meant, values_);
    }

    std::vector<exact> exact_values() const {
        std::vector<exact> values;
        for (std::size_t i = 0; i < detail::size_of(*this); ++i)
            values.push_back(is_unchanged(i) ? values_[i] : exact(detail::at(*this, i)));
        return values;
    }

    /// For the library: how far what was meant may lie from the exact values.
    detail::start_balls errors() const {
        std::vector<std::pair<std::size_t, detail::exact_ball>> changed;
        for (std::size_t i = 0; i < detail::size_of(*this); ++i)
            if (!is_unchanged(i))
                changed.emplace_back(i, detail::rounding_error(exact_for<T>(detail::at(*this, i))));
        if (changed.empty()) return errors_;
        return [changed, given = errors_, size = detail::size_of(*this)](int bits) {
            std::vector<detail::exact_ball> errors = given ? given(bits) : std::vector<detail::exact_ball>();
            errors.resize(size);
            for (const auto& [i, error] : changed) errors[i] = error;
            return errors;
        };
    }

private:
    using T = detail::value_t<State>;

    bool is_unchanged(std::size_t i) const {
        return i < values_.size() && detail::rounded_to<T>(values_[i]) == detail::at(*this, i);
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

template <start_state Start>
void check_start(const Start& start) {
    require(size_of(start) > 0, "the start has no components");
    require(size_of(start) <= max_state_size, "the start has more than the limit of 10 million components");
    for (std::size_t i = 0; i < size_of(start); ++i) {
        scalar_traits<scalar_t<Start>>::check_precision(at(start, i));
        if (!in_range(at(start, i)))
            throw std::invalid_argument("component " + std::to_string(i) +
                                        " of the start is not finite, or is past 1e100000");
    }
}

/// For a run that takes the start as it is rounded.
template <start_state Start>
void check_rounded_start(const Start& start) {
    check_start(start);
    if constexpr (requires { start.exact_values(); })
        if (std::find(start.data(), start.data() + size_of(start), 0) != start.data() + size_of(start)) {
            const std::vector<exact> values = start.exact_values();
            for (std::size_t i = 0; i < values.size(); ++i)
                if (at(start, i) == 0 && values[i] != 0)
                    refuse("component " + std::to_string(i) +
                           " of the start is below the range of the scalar type");
        }
}

template <start_state Start>
std::vector<exact> exact_values(const Start& start) {
    check_start(start);
    if constexpr (requires { start.exact_values(); })
        return start.exact_values();
    else
        return copy_state<std::vector<exact>>(start);
}

template <start_state Start>
start_balls errors_of(const Start& start) {
    if constexpr (requires { start.errors(); }) {
        return start.errors();
    } else {
        check_start(start);
        std::vector<exact_ball> errors;
        for (const auto& each : view(start))
            errors.push_back(rounding_error(exact_for<scalar_t<Start>>(each)));
        return fixed_errors(std::move(errors));
    }
}

/// The start as its user meant it: with its formulas, and with a radius around each rounded number.
template <start_state Start>
start_balls balls_of(const Start& start) {
    return [values = exact_values(start), errors = errors_of(start)](int bits) {
        return with_errors(values, errors, bits);
    };
}

} // namespace detail
} // namespace furiko
