#pragma once

#include <array>
#include <furiko/basics/forms.hpp>
#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/detail/models/rods.hpp>
#include <furiko/numbers/sin_cos.hpp>
#include <span>
#include <tuple>
#include <vector>

namespace furiko {

/// Thin uniform rods that hang from a fixed hinge, one below the other, and swing in a plane. The state is
/// the angles from straight down, then their rates. Without N, the settings give the number of rods.
///
///     sum_j a_ij cos(th_i - th_j) th_j'' = -sum_j a_ij sin(th_i - th_j) th_j'^2 - b_i sin th_i
template <number T, std::size_t N = std::dynamic_extent>
class rigid_chain {
    static_assert(N > 0, "a chain needs at least one rod");
    static constexpr bool fixed = N != std::dynamic_extent;
    using per_rod = detail::rod_list<T, N>;
    using matrix = detail::rod_list<T, N, N>;

public:
    using state = detail::rod_list<T, N, 2>;
    static constexpr bool forces_depend_on_velocity = N != 1;

    /// Lengths and masses left out are 1, 1 and 1/2 for three rods, and otherwise 1.
    struct settings {
        std::vector<exact_for<T>> l{};
        std::vector<exact_for<T>> m{};
        exact_for<T> g = 1;
    };

    rigid_chain() : rigid_chain(settings{}) {}
    explicit rigid_chain(const settings& given) : rigid_chain({}, named(given)) {}

    rigid_chain(detail::from_set /*tag*/, parameter_set<T> parameters) : parameters_(std::move(parameters)) {
        const std::size_t n = rods();
        detail::require_rods(n, 2000); // a call solves a dense system
        detail::require_length(parameters_.size(), 2 * n + 1, "the parameter set");
        for (std::size_t i = 0; i < 2 * n; ++i) detail::require_positive(parameters_, i);
        a_ = detail::zeros<matrix>(n * n);
        b_ = detail::zeros<per_rod>(n);
        T below = 0; // the mass that hangs from rod j
        for (std::size_t j = n; j-- > 0;) {
            const T& mass = parameters_[n + j];
            const T moment = (mass / 2 + below) * length(j);
            a_[j * n + j] = (mass / 3 + below) * length(j) * length(j);
            for (std::size_t i = 0; i < j; ++i) a_[i * n + j] = moment * length(i);
            b_[j] = parameters_[2 * n] * moment;
            below += mass;
        }
    }

    /// l1, l2, ..., m1, m2, ..., g
    const parameter_set<T>& parameters() const { return parameters_; }
    template <number U>
    rigid_chain<U, N> rebuild(const parameter_set<U>& parameters) const {
        return {{}, parameters};
    }

    std::size_t rods() const { return fixed ? N : parameters_.size() / 2; }

    exact_state<state> at_rest(const std::vector<exact_for<T>>& angles) const {
        detail::require_length(angles.size(), rods(), "the list of angles");
        std::vector<exact_for<T>> values = angles;
        values.resize(2 * rods());
        return exact_state<state>(values);
    }

    template <detail::values_of<T> State = state>
    state operator()(const State& x, const T& /*t*/) const {
        const std::size_t n = rods();
        const directions d = directions_of(x);
        auto force = detail::zeros<per_rod>(n);
        auto squared = detail::zeros<per_rod>(n);
        for (std::size_t i = 0; i < n; ++i) {
            force[i] = -b_[i] * d.sin[i];
            squared[i] = detail::at(x, n + i) * detail::at(x, n + i);
        }
        for (std::size_t i = 0; i < n; ++i)
            for (std::size_t j = i + 1; j < n; ++j) {
                const T pull = coupling(d, i, j);
                force[i] -= pull * squared[j];
                force[j] += pull * squared[i];
            }
        return joined(second_half(x), solved(d, std::move(force)));
    }

    template <detail::values_of<T> State = state>
    T energy(const State& x) const {
        const directions d = directions_of(x);
        const per_rod omega = second_half(x);
        const per_rod p = momenta(d, omega);
        T total = 0;
        for (std::size_t i = 0; i < rods(); ++i) total += p[i] * omega[i] / 2 - b_[i] * d.cos[i];
        return total;
    }

    /// (x, y) of the lower end of each rod. The hinge is at the origin, and y points down.
    template <detail::values_of<T> State = state>
    detail::rod_list<std::array<T, 2>, N> joints(const State& x) const {
        const directions d = directions_of(x);
        auto ends = detail::zeros<detail::rod_list<std::array<T, 2>, N>>(rods());
        std::array<T, 2> end{0, 0};
        for (std::size_t i = 0; i < rods(); ++i)
            ends[i] = end = {end[0] + length(i) * d.sin[i], end[1] + length(i) * d.cos[i]};
        return ends;
    }

    template <class State = state>
    furiko::geometry geometry(const State& x) const {
        detail::require_length(detail::size_of(x), 2 * rods(), "the state");
        furiko::geometry shape;
        furiko::geometry::point from{};
        for (std::size_t i = 0; i < rods(); ++i) {
            const auto [sine, cosine] = sin_cos(detail::shown(x, i));
            const auto l = parameters_.exact_value(i).template as<double>();
            const furiko::geometry::point to{from[0] + l * sine, 0, from[2] - l * cosine};
            shape.rods.push_back({from, to});
            from = to;
        }
        return shape;
    }

    // The (q, p) form, with p = M(q) q'.
    template <detail::values_of<T> State = state>
    state to_momenta(const State& x, const T& /*t*/) const {
        const directions d = directions_of(x);
        return joined(x, momenta(d, second_half(x)));
    }
    template <detail::values_of<T> State = state>
    state to_velocities(const State& z, const T& /*t*/) const {
        const directions d = directions_of(z);
        return joined(z, solved(d, second_half(z)));
    }
    template <detail::values_of<T> State = state>
    state canonical_rates(const State& z, const T& /*t*/) const {
        const directions d = directions_of(z);
        const per_rod omega = solved(d, second_half(z));
        auto force = detail::zeros<per_rod>(rods());
        for (std::size_t i = 0; i < rods(); ++i) {
            force[i] -= b_[i] * d.sin[i];
            for (std::size_t j = i + 1; j < rods(); ++j) {
                const T pull = coupling(d, i, j) * omega[i] * omega[j];
                force[i] -= pull;
                force[j] += pull;
            }
        }
        return joined(omega, force);
    }

private:
    struct directions {
        per_rod sin, cos;
    };

    static parameter_set<T> named(const settings& given) {
        return detail::rod_parameters<T>(given, fixed ? N : detail::count_rods(given.l, given.m));
    }

    const T& length(std::size_t i) const { return parameters_[i]; }

    template <class State>
    directions directions_of(const State& x) const {
        detail::require_length(detail::size_of(x), 2 * rods(), "the state");
        directions d{detail::zeros<per_rod>(rods()), detail::zeros<per_rod>(rods())};
        for (std::size_t i = 0; i < rods(); ++i) std::tie(d.sin[i], d.cos[i]) = sin_cos(detail::at(x, i));
        return d;
    }

    /// a_ij cos(th_i - th_j) and a_ij sin(th_i - th_j) for i < j, by the addition formulas.
    T inertia(const directions& d, std::size_t i, std::size_t j) const {
        return a_[i * rods() + j] * (d.cos[i] * d.cos[j] + d.sin[i] * d.sin[j]);
    }
    T coupling(const directions& d, std::size_t i, std::size_t j) const {
        return a_[i * rods() + j] * (d.sin[i] * d.cos[j] - d.cos[i] * d.sin[j]);
    }

    /// M^-1 right
    per_rod solved(const directions& d, per_rod right) const {
        matrix mass = a_;
        for (std::size_t i = 0; i < rods(); ++i)
            for (std::size_t j = i + 1; j < rods(); ++j) mass[i * rods() + j] = inertia(d, i, j);
        detail::solve_positive_definite(mass, right);
        return right;
    }

    /// M omega
    per_rod momenta(const directions& d, const per_rod& omega) const {
        auto p = detail::zeros<per_rod>(rods());
        for (std::size_t i = 0; i < rods(); ++i) {
            p[i] += a_[i * rods() + i] * omega[i];
            for (std::size_t j = i + 1; j < rods(); ++j) {
                const T mass = inertia(d, i, j);
                p[i] += mass * omega[j];
                p[j] += mass * omega[i];
            }
        }
        return p;
    }

    template <class State>
    per_rod second_half(const State& x) const {
        return detail::generate_state<per_rod>(rods(),
                                               [&](std::size_t i) { return detail::at(x, rods() + i); });
    }
    template <class First>
    state joined(const First& first, const per_rod& second) const {
        auto both = detail::zeros<state>(2 * rods());
        for (std::size_t i = 0; i < rods(); ++i) {
            both[i] = detail::at(first, i);
            both[rods() + i] = second[i];
        }
        return both;
    }

    parameter_set<T> parameters_;
    matrix a_{}; // the upper triangle
    per_rod b_{};
};

/// Three rods, by default with l = m = (1, 1, 1/2) and g = 1.
template <number T>
using triple_pendulum = rigid_chain<T, 3>;

} // namespace furiko
