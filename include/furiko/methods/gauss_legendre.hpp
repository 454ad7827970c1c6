#pragma once

#include <furiko/basics/method.hpp>
#include <furiko/detail/methods/gauss_tableau.hpp>
#include <furiko/detail/methods/linearisation.hpp>
#include <furiko/detail/methods/newton.hpp>
#include <string>

namespace furiko {
namespace detail {

/// Hamilton's equations of a model with a (q, p) form, as a model.
template <class State, class Model>
auto canonical(const Model& model) {
    return [&model](const State& z, const value_t<State>& t) { return model.canonical_rates(z, t); };
}

template <class State, class Model>
tape record_canonical(const Model& model, std::size_t size) {
    if constexpr (recordable<Model, State>) {
        return record([&](recording& session) {
            const auto z = copy_state<rebind_t<State, expression>>(session.inputs(size));
            const expression t = session.input();
            return copy_state<expressions>(model_cast<expression>(model).canonical_rates(z, t));
        });
    } else {
        return failed_tape(why_not_recordable<Model>());
    }
}

template <state_vector State>
class gauss_stepper {
    using T = value_t<State>;

public:
    template <class Model>
    gauss_stepper(std::size_t stages, const Model& model, const State& example)
        : newton_(stages * size_of(example)), tableau_(stages), slopes_(recorded(model, size_of(example))) {}

    std::string remark() const { return slopes_.remark(); }

    template <class Model>
    bool operator()(const Model& model, State& x, const T& t, const T& h) {
        if constexpr (has_momenta<Model, State>) {
            auto z = copy_state<State>(model.to_momenta(x, t));
            if (!collocate(canonical<State>(model), z, t, h)) return false;
            x = copy_state<State>(model.to_velocities(z, T(t + h)));
            return true;
        } else {
            return collocate(model, x, t, h);
        }
    }

private:
    template <class Model>
    static tape recorded(const Model& model, std::size_t size) {
        if constexpr (has_momenta<Model, State>)
            return record_canonical<State>(model, size);
        else
            return record_model<State>(model, size);
    }

    /// The unknown z[i * n + k] is how far component k has moved at stage i.
    template <class Model>
    bool collocate(const Model& model, State& x, const T& t, const T& h) {
        const std::size_t n = size_of(x), stages = tableau_.c.size();
        std::vector<T>& z = newton_.unknowns;
        for (std::size_t i = 0; i < stages; ++i)
            for (std::size_t k = 0; k < n; ++k) {
                z[i * n + k] = 0;
                newton_.scales[i * n + k] = at(x, k);
            }

        const auto state_at = [&](std::size_t j) {
            return generate_state<State>(n, [&](std::size_t k) -> T { return at(x, k) + z[j * n + k]; });
        };
        const auto time_at = [&](std::size_t j) -> T { return t + tableau_.c[j] * h; };
        const auto image = [&](std::vector<T>& out) {
            for (T& each : out) each = 0;
            for (std::size_t j = 0; j < stages; ++j) {
                const State move = rates(model, state_at(j), time_at(j));
                for (std::size_t i = 0; i < stages; ++i) {
                    const T weight = h * tableau_.a[i * stages + j];
                    for (std::size_t k = 0; k < n; ++k) out[i * n + k] += weight * at(move, k);
                }
            }
        };
        const auto slopes = [&](lu_matrix<T>& matrix) {
            for (std::size_t j = 0; j < stages; ++j)
                slopes_.for_each_slope(
                    model, state_at(j), time_at(j), [&](std::size_t k, std::size_t l, const T& slope) {
                        const T scaled = h * slope;
                        for (std::size_t i = 0; i < stages; ++i)
                            matrix(i * n + k, j * n + l) -= tableau_.a[i * stages + j] * scaled;
                    });
        };
        if (!newton_.solve(image, slopes)) return false;

        for (std::size_t k = 0; k < n; ++k) {
            T step = 0;
            for (std::size_t j = 0; j < stages; ++j) step += tableau_.d[j] * z[j * n + k];
            at(x, k) += step;
        }
        return true;
    }

    newton<T> newton_;
    gauss_tableau<T> tableau_;
    linearisation<State> slopes_;
};

} // namespace detail

/// Gauss-Legendre collocation: implicit, time-reversible, and of order 2 * stages. It suits any model, and
/// steps in the (q, p) form of one that has it, which makes it symplectic.
template <detail::step_size Step>
struct gauss_legendre {
    Step dt;
    int stages = 2;

    static constexpr bool is_explicit = false;
    std::string name() const { return "gauss_legendre of order " + std::to_string(2 * std::int64_t{stages}); }

    template <class Model, state_vector State>
    detail::gauss_stepper<State> stepper(const Model& model, const State& example) const {
        detail::require(stages >= 1 && stages <= 256, "gauss_legendre takes from 1 to 256 stages");
        return {static_cast<std::size_t>(stages), model, example};
    }
};

template <class Step>
gauss_legendre(Step, int = 2) -> gauss_legendre<Step>;

} // namespace furiko
