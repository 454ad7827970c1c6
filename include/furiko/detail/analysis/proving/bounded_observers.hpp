#pragma once

#include <furiko/detail/run/observers.hpp>
#include <optional>

namespace furiko::detail {

/// T holds values below 2^this.
template <scalar T>
constexpr std::int64_t range_of_scalar() {
    if constexpr (hardware_float<T>)
        return std::numeric_limits<T>::max_exponent;
    else
        return range_exponent;
}

/// A number of T that is at least this bound, and above zero.
template <scalar T>
T radius_in(const any_bits& bound) {
    if constexpr (std::numeric_limits<T>::has_infinity)
        if (!isnan(bound) && !in_range(bound)) return std::numeric_limits<T>::infinity();
    any_bits least = ldexp(any_bits(1), -range_exponent / 2);
    if constexpr (hardware_float<T>) least = std::numeric_limits<T>::min();
    const int bits = std::min(bits_of<T>(), 32); // before the scope, which changes those of any_bits
    const any_bits wanted = [&] {
        const bits_scope scope(64);
        return (bound + least) * (1 + ldexp(any_bits(1), 2 - bits));
    }();
    return narrow<T>(wanted);
}

/// The radii around a centre that has been rounded to the caller's state.
template <class State>
State radii_around(const State& rounded, std::span<const any_bits> centre, std::span<const any_bits> radii) {
    return generate_state<State>(size_of(rounded), [&](std::size_t i) {
        const any_bits shown = widen(at(rounded, i));
        const any_bits total = [&] {
            const bits_scope scope(64);
            return isnan(centre[i]) ? radii[i] : radii[i] + abs(shown - centre[i]);
        }();
        return radius_in<value_t<State>>(total);
    });
}

/// Takes (state, t), or (state, t, radius).
template <class Observer, class State, class Radius>
concept bounded_observer = observer_of<Observer, State, value_t<State>> || std::invocable < Observer&,
        const State&, const value_t<State>
&, const Radius& > ;

/// The observers of one run that may be proved. `Radius` is the state, or an optional one.
template <class State, class Radius, class T = value_t<State>>
class bounded_observers final : public single_observers<State> {
public:
    using single_observers<State>::single_observers;

    template <class Observer>
    void add_one(Observer& observer) {
        if constexpr (observer_of<Observer, State, T>) {
            this->add(observer);
        } else {
            this->add_call([this, &observer](const State& x, const T& t) { observer(x, t, radius_); });
            this->add_optional_members(observer);
            wants_radius_ = true;
        }
    }

    void put_radii(std::vector<any_bits> radii) override { radii_ = std::move(radii); }

    void put(std::size_t index, std::size_t slot, const any_bits& time,
             std::span<const any_bits> x) override {
        if (wants_radius_ && !radii_.empty()) {
            const bits_scope scope(this->caller_bits_);
            radius_ = radii_around(cast_state<State>(x), x, radii_);
        }
        single_observers<State>::put(index, slot, time, x);
        radii_.clear();
        if constexpr (!std::same_as<Radius, State>) radius_.reset();
    }
    using single_observers<State>::put;

    /// An enclosure that ends early has no further sample.
    void close(const std::vector<member>& members) override {
        if constexpr (!std::same_as<Radius, State>) single_observers<State>::close(members);
    }

private:
    bool wants_radius_ = false;
    std::vector<any_bits> radii_;
    Radius radius_{};
};

} // namespace furiko::detail
