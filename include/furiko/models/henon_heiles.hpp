#pragma once

#include <array>
#include <furiko/basics/forms.hpp>

namespace furiko {

/// Hénon and Heiles's star in a galaxy. The state is (x, y, x', y'), and there are no parameters.
template <number T>
class henon_heiles {
public:
    using state = std::array<T, 4>;

    henon_heiles() = default;
    henon_heiles(detail::from_set /*tag*/, const parameter_set<T>& parameters) {
        detail::require_length(parameters.size(), 0, "the parameter set");
    }

    const parameter_set<T>& parameters() const { return parameters_; }
    template <number U>
    henon_heiles<U> rebuild(const parameter_set<U>& parameters) const {
        return {{}, parameters};
    }

    std::array<T, 2> acceleration(std::span<const T> q, const T& /*t*/) const {
        const auto [x, y] = detail::copy_state<std::array<T, 2>>(q);
        return {-x - 2 * (x * y), y * y - x * x - y};
    }

    template <detail::values_of<T> State = state>
    state operator()(const State& s, const T& t) const {
        const auto [x, y, vx, vy] = detail::copy_state<state>(s);
        const auto [ax, ay] = acceleration(std::array{x, y}, t);
        return {vx, vy, ax, ay};
    }

    template <detail::values_of<T> State = state>
    T energy(const State& s) const {
        const auto [x, y, vx, vy] = detail::copy_state<state>(s);
        return (vx * vx + vy * vy + x * x + y * y) / 2 + x * x * y - y * y * y / 3;
    }

    template <class State = state>
    furiko::geometry geometry(const State& s) const {
        const auto shown = detail::cast_state<std::array<double, 4>>(s);
        return {.bobs = {{shown[0], 0, shown[1]}}};
    }

private:
    parameter_set<T> parameters_{};
};

} // namespace furiko
