#pragma once

#include <array>
#include <furiko/basics/forms.hpp>
#include <furiko/detail/models/joint_forces.hpp>
#include <furiko/detail/models/rods.hpp>
#include <furiko/numbers/sin_cos.hpp>
#include <span>
#include <vector>

namespace furiko {

/// The rigid chain with a stiff spring of zero rest length in place of each hinge. The state is x, y and
/// theta of each rod in turn (its centre, y pointing down), then their rates. A call costs O(N).
///
///     f_i = k_i (top of rod i - bottom of rod i-1)
///     m_i c_i'' = -f_i + f_i+1 + m_i g (0, 1)
///     I_i th_i'' = (l_i / 2) (cos th_i, -sin th_i) . (f_i + f_i+1)
template <number T, std::size_t N = std::dynamic_extent>
class spring_chain {
    static_assert(N > 0, "a chain needs at least one rod");
    using point = std::array<T, 2>;

public:
    using state = detail::rod_list<T, N, 6>;

    /// As for the rigid chain. The stiffness k is one number, or a list with one for each joint.
    struct settings {
        std::vector<exact_for<T>> l{};
        std::vector<exact_for<T>> m{};
        exact_for<T> g = 1;
        detail::one_or_many<T> k = 1'000'000;
    };

    spring_chain() : spring_chain(settings{}) {}
    explicit spring_chain(const settings& given) : spring_chain({}, count(given), named(given)) {}

    spring_chain(detail::from_set /*tag*/, std::size_t n, parameter_set<T> parameters)
        : parameters_(std::move(parameters)) {
        detail::require_rods(n, 1'000'000);
        const bool one_k = parameters_.size() == 2 * n + 2;
        if (!one_k) detail::require_length(parameters_.size(), 3 * n + 1, "the parameter set");
        for (std::size_t i = 0; i < parameters_.size(); ++i)
            if (i != 2 * n) detail::require_positive(parameters_, i);
        for (std::size_t i = 0; i < n; ++i) {
            const T& l = parameters_[i];
            const T& m = parameters_[n + i];
            rods_.push_back({l / 2, m, parameters_[2 * n + 1 + (one_k ? 0 : i)], 1 / m, 12 / (m * l * l)});
        }
    }

    /// l1, l2, ..., m1, m2, ..., g, and k or k1, k2, ...
    const parameter_set<T>& parameters() const { return parameters_; }
    template <number U>
    spring_chain<U, N> rebuild(const parameter_set<U>& parameters) const {
        return {{}, rods(), parameters};
    }

    std::size_t rods() const { return N == std::dynamic_extent ? rods_.size() : N; }

    detail::rod_list<T, N, 3> acceleration(std::span<const T> q, const T& /*t*/) const {
        detail::require_length(q.size(), 3 * rods(), "the list of positions");
        auto a = detail::zeros<detail::rod_list<T, N, 3>>(3 * rods());
        // Up the chain, so that the force on a rod's lower end is known from the rod below.
        point below{0, 0};
        point arm = arm_of(q, rods() - 1);
        for (std::size_t i = rods(); i-- > 0;) {
            const rod& each = rods_[i];
            const point arm_above = i == 0 ? point{0, 0} : arm_of(q, i - 1);
            const point gap = gap_above(q, i, arm, arm_above);
            const point f{each.k * gap[0], each.k * gap[1]};
            a[3 * i] = (below[0] - f[0]) * each.per_mass;
            a[3 * i + 1] = (below[1] - f[1]) * each.per_mass + g();
            a[3 * i + 2] = (arm[1] * (f[0] + below[0]) - arm[0] * (f[1] + below[1])) * each.per_inertia;
            below = f;
            arm = arm_above;
        }
        return a;
    }

    template <detail::values_of<T> State = state>
    state operator()(const State& x, const T& t) const {
        return detail::rates_of_motion<state>(x, acceleration(positions(x), t));
    }

    template <detail::values_of<T> State = state>
    T energy(const State& x) const {
        const std::span<const T> q = positions(x);
        const std::span<const T> v = detail::view(x).subspan(q.size());
        T total = 0;
        point arm_above{0, 0};
        for (std::size_t i = 0; i < rods(); ++i) {
            const rod& each = rods_[i];
            const point arm = arm_of(q, i);
            const point gap = gap_above(q, i, arm, arm_above);
            total += each.mass * (v[3 * i] * v[3 * i] + v[3 * i + 1] * v[3 * i + 1]) / 2 +
                     v[3 * i + 2] * v[3 * i + 2] / (2 * each.per_inertia) +
                     each.k * (gap[0] * gap[0] + gap[1] * gap[1]) / 2 - each.mass * g() * q[3 * i + 1];
            arm_above = arm;
        }
        return total;
    }

    /// The state for the rigid chain's angles and rates. Each spring is stretched until it carries the force
    /// of the rigid joint, so that the chain starts without ringing.
    template <detail::values_of<T> Rigid = detail::rod_list<T, N, 2>>
    state from_rigid(const Rigid& rigid) const {
        const std::size_t n = rods();
        detail::require_length(detail::size_of(rigid), 2 * n, "the rigid chain's state");
        const std::vector<T> f = detail::joint_forces<T>(parameters_, detail::view(rigid));
        auto x = detail::zeros<state>(6 * n);
        point end{0, 0}, end_velocity{0, 0};
        for (std::size_t i = 0; i < n; ++i) {
            const T& omega = x[3 * (n + i) + 2] = detail::at(rigid, n + i);
            x[3 * i + 2] = detail::at(rigid, i);
            const point arm = arm_of(detail::view(x), i);
            const point swing{omega * arm[1], -omega * arm[0]};
            for (std::size_t c = 0; c < 2; ++c) {
                x[3 * i + c] = end[c] + f[2 * i + c] / rods_[i].k + arm[c];
                x[3 * (n + i) + c] = end_velocity[c] + swing[c];
                end[c] = x[3 * i + c] + arm[c];
                end_velocity[c] += 2 * swing[c];
            }
        }
        return x;
    }

    /// The angles, then their rates.
    template <detail::values_of<T> State = state>
    detail::rod_list<T, N, 2> to_rigid(const State& x) const {
        detail::require_length(detail::size_of(x), 6 * rods(), "the state");
        return detail::generate_state<detail::rod_list<T, N, 2>>(
            2 * rods(), [&](std::size_t i) { return detail::at(x, 3 * i + 2); });
    }

    /// (x, y) of the lower end of each rod.
    template <detail::values_of<T> State = state>
    detail::rod_list<point, N> joints(const State& x) const {
        const std::span<const T> q = positions(x);
        return detail::generate_state<detail::rod_list<point, N>>(rods(), [&](std::size_t i) {
            const point arm = arm_of(q, i);
            return point{q[3 * i] + arm[0], q[3 * i + 1] + arm[1]};
        });
    }

    template <class State = state>
    furiko::geometry geometry(const State& x) const {
        detail::require_length(detail::size_of(x), 6 * rods(), "the state");
        furiko::geometry shape;
        for (std::size_t i = 0; i < rods(); ++i) {
            const double right = detail::shown(x, 3 * i), up = -detail::shown(x, 3 * i + 1);
            const auto [sine, cosine] = sin_cos(detail::shown(x, 3 * i + 2));
            const double half = parameters_.exact_value(i).template as<double>() / 2;
            shape.rods.push_back(
                {{right - half * sine, 0, up + half * cosine}, {right + half * sine, 0, up - half * cosine}});
        }
        return shape;
    }

private:
    struct rod {
        T half_length, mass, k, per_mass, per_inertia;
    };

    static std::size_t count(const settings& given) {
        return N == std::dynamic_extent ? detail::count_rods(given.l, given.m) : N;
    }
    static parameter_set<T> named(const settings& given) {
        parameter_set<T> parameters = detail::rod_parameters<T>(given, count(given));
        if (given.k.values.size() == 1)
            parameters.add("k", given.k.values[0]);
        else
            detail::add_per_rod(parameters, "k", given.k.values, count(given));
        return parameters;
    }

    const T& g() const { return parameters_[2 * rods()]; }

    template <class State>
    std::span<const T> positions(const State& x) const {
        detail::require_length(detail::size_of(x), 6 * rods(), "the state");
        return detail::view(x).first(3 * rods());
    }

    /// From the centre of rod i to its lower end.
    point arm_of(std::span<const T> q, std::size_t i) const {
        const auto [sine, cosine] = sin_cos(q[3 * i + 2]);
        return {rods_[i].half_length * sine, rods_[i].half_length * cosine};
    }

    /// The stretch of the spring from which rod i hangs.
    static point gap_above(std::span<const T> q, std::size_t i, const point& arm, const point& arm_above) {
        if (i == 0) return {q[0] - arm[0], q[1] - arm[1]};
        return {(q[3 * i] - arm[0]) - (q[3 * i - 3] + arm_above[0]),
                (q[3 * i + 1] - arm[1]) - (q[3 * i - 2] + arm_above[1])};
    }

    parameter_set<T> parameters_;
    std::vector<rod> rods_;
};

} // namespace furiko
