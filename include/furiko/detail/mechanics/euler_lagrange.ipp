#pragma once

#include <furiko/detail/mechanics/euler_lagrange.hpp>
#include <furiko/detail/mechanics/lost_terms.hpp>
#include <furiko/detail/mechanics/mass_matrix.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/regroup.hpp>
#include <random>
#include <set>
#include <span>

namespace furiko::detail {

/// With v = q' and p = dL/dv, the equations d/dt p = dL/dq + Q are
///
///     M v' = dL/dq + Q - (dp/dq) v - dp/dt,  where M = dp/dv is the mass matrix.
class euler_lagrange {
public:
    static std::shared_ptr<const lagrange_equations> derive(const tape& system,
                                                            const parameter_set<expression>& parameters) {
        const auto made = std::make_shared<lagrange_equations>();
        derive_or_refuse("Lagrangian", [&](recording& session) {
            euler_lagrange(session, system).write(*made, parameters);
        });
        // A potential may be switched on at any time, but a momentum that jumped would take an infinite
        // force.
        const std::size_t n = system.outputs.size() - 1;
        made->demand(
            continuity({{"the Lagrangian", system.computing(std::span(system.outputs).last(1)), 2 * n},
                        {"a momentum of the Lagrangian", made->momenta, 2 * n + 1}},
                       'v', exact_values(parameters)));
        made->former_rates = [system, values = parameter_set<any_bits>(parameters)] {
            return record([&](recording& session) {
                euler_lagrange equations(session, system);
                equations.examine_mass_matrix(parameter_set<expression>(values));
                return joined(equations.v_, equations.accelerations());
            });
        };
        return made;
    }

private:
    struct terms {
        expression lagrangian;
        expressions momenta;
        expressions push; ///< p'
        expressions mass_and_force;
    };

    euler_lagrange(recording& session, const tape& system)
        : session_(session), n_(system.outputs.size() - 1), inputs_(session.inputs(system.inputs)),
          q_(std::span(inputs_).first(n_)), v_(std::span(inputs_).subspan(n_, n_)),
          given_(replay(system, inputs_)), terms_(cheapest_terms()),
          mass_(terms_.mass_and_force.begin(),
                terms_.mass_and_force.end() - static_cast<std::ptrdiff_t>(n_)) {}

    static expressions joined(std::span<const expression> first, std::span<const expression> second) {
        expressions both(first.begin(), first.end());
        both.insert(both.end(), second.begin(), second.end());
        return both;
    }

    terms terms_of(const expression& lagrangian) const {
        terms found{lagrangian, gradient(lagrangian, v_), gradient(lagrangian, q_), {}};
        expressions mass = jacobian(found.momenta, v_);
        for (std::size_t i = 0; i < n_; ++i)
            for (std::size_t j = 0; j < i; ++j) mass[i * n_ + j] = mass[j * n_ + i];
        expressions force = tangent(found.momenta, joined(q_, {&inputs_[2 * n_], 1}),
                                    joined(v_, expressions(1, expression(1))));
        for (std::size_t i = 0; i < n_; ++i) {
            found.push[i] += given_[i];
            force[i] = found.push[i] - force[i];
        }
        found.mass_and_force = joined(mass, force);
        return found;
    }

    /// A tidy L keeps its derivatives small, and tidying those cancels the terms that a textbook leaves out.
    terms cheapest_terms() const {
        terms best = terms_of(given_[n_]);
        best.mass_and_force = simplest(best.mass_and_force, n_);
        if (const auto tidy = regrouper::regroup(std::span(given_).last(1), n_)) {
            terms other = terms_of(tidy->front());
            other.mass_and_force = simplest(other.mass_and_force, n_);
            if (cost_of(other.mass_and_force, n_) < cost_of(best.mass_and_force, n_)) return other;
        }
        return best;
    }

    /// What the mass matrix is at scattered points of several sizes, leaving out those where it is undefined.
    std::set<matrix_kind> survey(const tape& pivots, const parameter_set<expression>& parameters) const {
        matrix_inspector inspector(with_constants(pivots, 2 * n_ + 1, parameters));
        std::minstd_rand generator;
        std::set<matrix_kind> found;
        for (const double size : {0x1p-10, 0.25, 2.0, 32.0})
            for (const double lowest : {0.5, -0.5}) {
                std::vector<any_bits> point(2 * n_ + 1);
                for (any_bits& x : point) x = size * (lowest + static_cast<double>(generator()) * 0x1p-31);
                found.insert(inspector.at(point, 512));
            }
        found.erase(matrix_kind::undefined);
        return found;
    }

    expressions solved(std::span<const expression> right) const {
        expressions solution(right.begin(), right.end());
        eliminate(mass_, solution, definite_);
        return solution;
    }

    expressions rates_with(const expressions& second_half) const {
        expressions rates = joined(v_, second_half);
        rates.back() += lost_terms(given_[n_], rates, 2 * n_);
        return rates;
    }

    expressions at_velocities(std::span<const expression> formulas, std::span<const expression> v) const {
        return replay(session_.finish(formulas), joined(joined(q_, v), std::span(inputs_).subspan(2 * n_)));
    }

    /// Returns its pivots.
    tape examine_mass_matrix(const parameter_set<expression>& parameters) {
        tape pivots = session_.finish(pivots_of(mass_, n_, true));
        definite_ = survey(pivots, parameters) == std::set{matrix_kind::definite};
        if (!definite_) {
            pivots = session_.finish(pivots_of(mass_, n_, false));
            require(
                survey(pivots, parameters) != std::set{matrix_kind::singular},
                "the mass matrix (the second derivatives of the Lagrangian by the velocities) is singular "
                "everywhere: some motion has no inertia, as when a velocity is missing or a coordinate is "
                "redundant");
        }
        return pivots;
    }

    expressions accelerations() const { return solved(std::span(terms_.mass_and_force).last(n_)); }

    void write(lagrange_equations& made, const parameter_set<expression>& parameters) {
        made.pivots = examine_mass_matrix(parameters);
        expression energy = -terms_.lagrangian;
        for (std::size_t i = 0; i < n_; ++i) energy += terms_.momenta[i] * v_[i];
        made.set(session_.finish(rates_with(accelerations())), session_.finish(simplest({energy}, n_)));
        write_canonical_form(made);
    }

    void write_canonical_form(lagrange_equations& made) {
        const expressions momenta = simplest(terms_.momenta, n_);
        const expressions rates = rates_with(simplest(terms_.push, n_));
        made.momenta = session_.finish(joined(q_, momenta));
        made.quadratic = !session_.finish(mass_).reads_inputs(n_, n_);
        if (made.quadratic) {
            // p = M v + (p at rest). Here the second half of the inputs stands for p.
            expressions moving = at_velocities(momenta, expressions(n_));
            for (std::size_t i = 0; i < n_; ++i) moving[i] = v_[i] - moving[i];
            const expressions v = solved(moving);
            made.velocities = session_.finish(joined(q_, v));
            made.canonical = session_.finish(at_velocities(rates, v));
        } else {
            made.canonical = session_.finish(rates);
            expressions lack = session_.inputs(n_);
            for (std::size_t i = 0; i < n_; ++i) lack[i] -= momenta[i];
            made.velocities = session_.finish(joined(lack, solved(lack)));
        }
    }

    recording& session_;
    std::size_t n_;
    expressions inputs_;
    std::span<const expression> q_, v_;
    expressions given_; ///< Q, then L
    terms terms_;
    expressions mass_;
    bool definite_ = true;
};

FURIKO_INLINE std::shared_ptr<const lagrange_equations>
derive_lagrange_equations(const tape& system, const parameter_set<expression>& parameters) {
    return euler_lagrange::derive(system, parameters);
}

FURIKO_INLINE void check_mass_matrix(tape pivots, int bits, std::size_t count,
                                     const std::function<std::vector<any_bits>(std::size_t)>& start_of) {
    matrix_inspector inspector(std::move(pivots));
    for (std::size_t i = 0; i < count; ++i)
        if (inspector.at(start_of(i), bits) == matrix_kind::singular)
            throw std::invalid_argument(
                (count > 1 ? "member " + std::to_string(i) + ": " : "") +
                "the mass matrix is singular at the start, as at the pole of polar coordinates or with a "
                "mass of zero");
}

} // namespace furiko::detail
