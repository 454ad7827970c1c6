#pragma once

#include <furiko/detail/methods/gauss_tableau.hpp>
#include <furiko/detail/methods/implicit/linearisation.hpp>
#include <furiko/detail/methods/implicit/newton.hpp>

namespace furiko::detail {

/// A step of collocation at the Gauss points. It never computes the rates at its ends.
template <state_vector State>
class gauss_collocation {
    using T = value_t<State>;

public:
    gauss_tableau<T> tableau;
    linearisation<State> slopes;

    gauss_collocation(std::size_t stages, std::size_t size, const tape& rates)
        : tableau(stages), slopes(rates), stages_(stages), newton_(tableau.a, stages, size) {}

    /// How far component k has moved at stage i.
    const T& move(std::size_t k, std::size_t i) const { return newton_.unknowns[k * stages_ + i]; }

    /// Moves x to the end of the step. Newton's method starts from the `guessed` rates, or else from rest.
    template <class Model>
    bool step(const Model& model, State& x, const T& t, const T& h, std::span<const T> guessed = {}) {
        const std::size_t n = size_of(x);
        for (std::size_t k = 0; k < n; ++k)
            for (std::size_t i = 0; i < stages_; ++i) {
                newton_.unknowns[k * stages_ + i] = guessed.empty() ? T(0) : T(tableau.c[i] * h * guessed[k]);
                newton_.scales[k * stages_ + i] = at(x, k);
            }

        const auto state_at = [&](std::size_t j) {
            return generate_state<State>(n, [&](std::size_t k) -> T { return at(x, k) + move(k, j); });
        };
        const auto time_at = [&](std::size_t j) -> T { return t + tableau.c[j] * h; };
        const auto image = [&](std::vector<T>& out) {
            for (T& each : out) each = 0;
            for (std::size_t j = 0; j < stages_; ++j) {
                const State rate = rates(model, state_at(j), time_at(j));
                for (std::size_t i = 0; i < stages_; ++i) {
                    const T weight = h * tableau.a[i * stages_ + j];
                    for (std::size_t k = 0; k < n; ++k) out[k * stages_ + i] += weight * at(rate, k);
                }
            }
        };
        const auto jacobians = [&](stage_slopes<T>& all) {
            for (std::size_t j = 0; j < stages_; ++j) {
                slopes.for_each_slope(
                    model, state_at(j), time_at(j),
                    [&](std::size_t k, std::size_t l, const T& slope) { all.add(k, l, slope); });
                all.end_jacobian();
            }
        };
        if (!newton_.solve(h, image, jacobians)) return false;

        for (std::size_t k = 0; k < n; ++k) {
            T total = 0;
            for (std::size_t j = 0; j < stages_; ++j) total += tableau.d[j] * move(k, j);
            at(x, k) += total;
        }
        return true;
    }

private:
    std::size_t stages_;
    newton<T> newton_;
};

} // namespace furiko::detail
