#pragma once

#include <cmath>
#include <furiko/basics/forms.hpp>
#include <span>
#include <string>
#include <vector>

namespace furiko {

/// Point masses that attract each other by Newton's law. The state is x, y and z of each body in turn, and
/// then their velocities.
///
///     r_i'' = G sum_j m_j (r_j - r_i) / |r_j - r_i|^3
template <number T>
class n_body {
public:
    using state = std::vector<T>;

    /// A body without mass feels the others, but does not pull them.
    struct settings {
        std::vector<exact_for<T>> m{1, 1, 1};
        exact_for<T> G = 1;
    };

    n_body() : n_body(settings{}) {}
    explicit n_body(const settings& given) : n_body({}, named(given)) {}

    n_body(detail::from_set /*tag*/, parameter_set<T> parameters) : parameters_(std::move(parameters)) {
        detail::require(parameters_.size() >= 2 && bodies() <= 100'000,
                        "there must be from 1 to 100 000 bodies");
        detail::require_positive(parameters_, bodies());
        for (std::size_t i = 0; i < bodies(); ++i)
            detail::require(parameters_.exact_value(i) >= 0, "a mass must not be negative");
    }

    /// m1, m2, ..., and G.
    const parameter_set<T>& parameters() const { return parameters_; }
    template <number U>
    n_body<U> rebuild(const parameter_set<U>& parameters) const {
        detail::require_length(parameters.size(), parameters_.size(), "the parameter set");
        return {{}, parameters};
    }

    std::size_t bodies() const { return parameters_.size() - 1; }

    state acceleration(std::span<const T> q, const T& /*t*/) const {
        using std::sqrt;
        detail::require_length(q.size(), 3 * bodies(), "the list of positions");
        state a(q.size());
        for_each_pair(q, [&](std::size_t i, std::size_t j, const point& gap, const T& square) {
            const T strength = G() / (square * sqrt(square));
            for (std::size_t k = 0; k < 3; ++k) {
                const T pull = strength * gap[k];
                a[3 * i + k] += mass(j) * pull;
                a[3 * j + k] -= mass(i) * pull;
            }
        });
        return a;
    }

    template <detail::values_of<T> State = state>
    state operator()(const State& x, const T& t) const {
        return detail::rates_of_motion<state>(x, acceleration(positions(x), t));
    }

    template <detail::values_of<T> State = state>
    T energy(const State& x) const {
        using std::sqrt;
        const std::span<const T> q = positions(x), v = detail::view(x).subspan(q.size());
        T total = 0;
        for (std::size_t k = 0; k < v.size(); ++k) total += mass(k / 3) * v[k] * v[k] / 2;
        for_each_pair(q, [&](std::size_t i, std::size_t j, const point& /*gap*/, const T& square) {
            total -= G() * mass(i) * mass(j) / sqrt(square);
        });
        return total;
    }

    /// Seen from above: y is up in the picture.
    template <class State = state>
    furiko::geometry geometry(const State& x) const {
        using detail::shown;
        detail::require_length(detail::size_of(x), 6 * bodies(), "the state");
        furiko::geometry scene;
        for (std::size_t i = 0; i < 3 * bodies(); i += 3)
            scene.bobs.push_back({shown(x, i), -shown(x, i + 2), shown(x, i + 1)});
        return scene;
    }

private:
    using point = std::array<T, 3>;

    static parameter_set<T> named(const settings& given) {
        parameter_set<T> all;
        for (std::size_t i = 0; i < given.m.size(); ++i) all.add("m" + std::to_string(i + 1), given.m[i]);
        all.add("G", given.G);
        return all;
    }

    const T& mass(std::size_t i) const { return parameters_[i]; }
    const T& G() const { return parameters_[bodies()]; }

    template <class State>
    std::span<const T> positions(const State& x) const {
        detail::require_length(detail::size_of(x), 6 * bodies(), "the state");
        return detail::view(x).first(3 * bodies());
    }

    /// Calls use(i, j, r_j - r_i, the square of its length).
    template <class Use>
    void for_each_pair(std::span<const T> q, const Use& use) const {
        for (std::size_t i = 0; i < bodies(); ++i)
            for (std::size_t j = i + 1; j < bodies(); ++j) {
                const point gap{q[3 * j] - q[3 * i], q[3 * j + 1] - q[3 * i + 1],
                                q[3 * j + 2] - q[3 * i + 2]};
                use(i, j, gap, T(gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2]));
            }
    }

    parameter_set<T> parameters_;
};

} // namespace furiko
