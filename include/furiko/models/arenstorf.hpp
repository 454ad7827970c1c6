#pragma once

#include <array>
#include <cmath>
#include <furiko/basics/forms.hpp>

namespace furiko {

/// The planar restricted three-body problem in the rotating frame, with the masses 1 - mu at (-mu, 0) and mu
/// at (1 - mu, 0). The state is (x, y, x', y'). The default mu is that of the Earth and the Moon.
template <number T>
class arenstorf {
public:
    using state = std::array<T, 4>;
    static constexpr bool forces_depend_on_velocity = true;

    struct settings {
        exact_for<T> mu = exact(12'277'471) / 1'000'000'000;
    };

    arenstorf() : arenstorf(settings{}) {}
    explicit arenstorf(const settings& given) : arenstorf({}, {{"mu", given.mu}}) {}
    arenstorf(detail::from_set /*tag*/, parameter_set<T> parameters) : parameters_(std::move(parameters)) {
        detail::require_length(parameters_.size(), 1, "the parameter set");
        detail::require(parameters_.exact_value(0) >= 0 && parameters_.exact_value(0) <= 1,
                        "the parameter mu must be from 0 to 1");
    }

    const parameter_set<T>& parameters() const { return parameters_; }
    template <number U>
    arenstorf<U> rebuild(const parameter_set<U>& parameters) const {
        return {{}, parameters};
    }

    template <detail::values_of<T> State = state>
    state operator()(const State& s, const T& /*t*/) const {
        const auto [x, y, vx, vy] = detail::copy_state<state>(s);
        const T& mu = parameters_[0];
        const T from_earth = x + mu, from_moon = x - (1 - mu);
        const T earth = (1 - mu) / cubed_distance(from_earth, y), moon = mu / cubed_distance(from_moon, y);
        return {vx, vy, x + 2 * vy - earth * from_earth - moon * from_moon, y - 2 * vx - (earth + moon) * y};
    }

    /// The energy in the rotating frame: minus half of Jacobi's constant.
    template <detail::values_of<T> State = state>
    T energy(const State& s) const {
        const auto [x, y, vx, vy] = detail::copy_state<state>(s);
        const T& mu = parameters_[0];
        return (vx * vx + vy * vy - x * x - y * y) / 2 - (1 - mu) / distance(x + mu, y) -
               mu / distance(x - (1 - mu), y);
    }

    /// The craft, the Earth and the Moon.
    template <class State = state>
    furiko::geometry geometry(const State& s) const {
        const auto shown = detail::cast_state<std::array<double, 4>>(s);
        const auto mu = parameters_.exact_value(0).template as<double>();
        return {.bobs = {{shown[0], 0, shown[1]}, {-mu, 0, 0}, {1 - mu, 0, 0}}};
    }

private:
    static T distance(const T& x, const T& y) {
        using std::sqrt;
        return sqrt(x * x + y * y);
    }
    static T cubed_distance(const T& x, const T& y) { return (x * x + y * y) * distance(x, y); }

    parameter_set<T> parameters_;
};

} // namespace furiko
