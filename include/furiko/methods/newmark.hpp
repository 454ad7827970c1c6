#pragma once

#include <furiko/basics/method.hpp>
#include <furiko/detail/methods/implicit/linearisation.hpp>
#include <furiko/detail/methods/implicit/newton.hpp>
#include <furiko/detail/methods/structure.hpp>
#include <furiko/numbers/print.hpp>
#include <string>

namespace furiko {
namespace detail {

template <state_vector State>
class newmark_stepper {
    using T = value_t<State>;

public:
    template <class Model>
    newmark_stepper(const exact& beta, const exact& gamma, const Model& model, const State& example)
        : beta_(beta.as<T>()), gamma_(gamma.as<T>()), newton_({T(1)}, 1, size_of(example) / 2),
          slopes_(checked(record_model<State>(model, size_of(example)))) {}

    std::string remark() const { return slopes_.remark(); }

    /// The unknown is u = h a(t + h).
    template <class Model>
    bool operator()(const Model& model, State& x, const T& t, const T& h) {
        using std::abs;
        if (probes_left_ > 0) {
            accept(probe_structure(model, x, t));
            --probes_left_;
        }
        if (h == 0) return true;
        const std::size_t n = size_of(x) / 2;
        const T end = t + h, beta_h = beta_ * h;
        std::vector<T>& u = newton_.unknowns;

        const State rate = rates(model, x, t);
        State known = x; // the next state without the terms in u
        newton_.extent = 0;
        for (std::size_t i = 0; i < n; ++i) {
            const T kick = h * at(rate, n + i), early = kick / 2 - beta_ * kick;
            at(known, i) += h * (at(x, n + i) + early);
            at(known, n + i) += (1 - gamma_) * kick;
            // This guess moves q by h v alone, which stays sensible however stiff the forces are.
            u[i] = 8 * beta_ < 1 ? kick : T(-early / beta_);
            newton_.scales[i] = at(x, n + i);
            newton_.extent = std::max<T>(newton_.extent, abs(at(x, i) / h));
        }

        State next = known;
        const auto place = [&] {
            for (std::size_t i = 0; i < n; ++i) {
                at(next, i) = at(known, i) + beta_h * u[i];
                at(next, n + i) = at(known, n + i) + gamma_ * u[i];
            }
        };
        const auto image = [&](std::vector<T>& out) {
            place();
            const State there = rates(model, next, end);
            for (std::size_t i = 0; i < n; ++i) out[i] = h * at(there, n + i);
        };
        const auto slopes = [&](stage_slopes<T>& all) {
            slopes_.for_each_slope(model, next, end, [&](std::size_t i, std::size_t j, const T& slope) {
                if (i >= n) all.add(i - n, j < n ? j : j - n, slope * (j < n ? beta_h : gamma_));
            });
            all.end_jacobian();
        };
        if (!newton_.solve(h, image, slopes)) return false;
        place();
        x = std::move(next);
        return true;
    }

private:
    static void accept(const structure& found) {
        require(found.second_order,
                "newmark needs a state of positions, then their velocities, which this model "
                "does not have: use gauss_legendre");
    }
    tape checked(tape recorded) {
        if (recorded.failure.empty())
            accept(structure_of(recorded));
        else
            probes_left_ = probed_steps;
        return recorded;
    }

    T beta_, gamma_;
    int probes_left_ = 0;
    newton<T> newton_;
    linearisation<State> slopes_;
};

} // namespace detail

/// Newmark's implicit method for q'' = a(q, q', t), of order 2 if gamma = 1/2. The state is q, then v = q'.
///
///     q(t + h) = q + h v + h^2 ((1/2 - beta) a(t) + beta a(t + h))
///     v(t + h) = v + h ((1 - gamma) a(t) + gamma a(t + h))
template <detail::step_size Step>
struct newmark {
    Step dt;
    exact_for<Step> beta = exact(1) / 4;
    exact_for<Step> gamma = exact(1) / 2;

    static constexpr bool is_explicit = false;
    std::string name() const {
        return "newmark with beta " + to_string(beta) + " and gamma " + to_string(gamma);
    }

    template <class Model, state_vector State>
    detail::newmark_stepper<State> stepper(const Model& model, const State& example) const {
        detail::require(beta >= 0 && beta <= 1, "newmark's beta must be from 0 to 1");
        detail::require(gamma >= 0 && gamma <= 1, "newmark's gamma must be from 0 to 1");
        detail::require_halves(example, "newmark");
        return {beta, gamma, model, example};
    }
};

template <class Step, class... Coefficients>
newmark(Step, Coefficients...) -> newmark<Step>;

} // namespace furiko
