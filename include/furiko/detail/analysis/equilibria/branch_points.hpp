#pragma once

#include <furiko/analysis/equilibrium_branch.hpp>
#include <furiko/detail/analysis/branches/diagram.hpp>
#include <furiko/detail/analysis/equilibria/critical_modes.hpp>
#include <furiko/detail/analysis/equilibria/refine.hpp>

namespace furiko::detail {

/// A fold or a Hopf point, from which a curve or the cycles can begin.
struct critical_point {
    wide_vector point; ///< the components, and then the parameters
    wide_matrix jacobian;
    std::optional<any_bits> frequency; ///< of a Hopf point
    wide_vector sizes{};               ///< of the components along its branch
};

/// Makes the caller's points from those of a branch of equilibria, or of a curve of folds or Hopf points.
class equilibrium_points {
public:
    explicit equilibrium_points(const equilibrium_problem& given) : given_(given), rates_(given.curve()) {}

    /// The range of the last parameter.
    branch_task task(const exact& until, int max_points) const {
        const parameter_set<any_bits>& all = given_.system.parameters();
        const exact first = all.exact_value(all.size() - 1);
        return {all.name(all.size() - 1),
                first,
                until,
                walls_around(first, until),
                max_points,
                given_.is_small() ? 128 : 53,
                locating_bits(),
                given_.caller};
    }
    /// A sharp bend costs a bifurcation some bits.
    int locating_bits() const { return given_.scalar.bits() + 48; }

    /// Refines an ordinary point as a `branch_follower` asks. With a proof, it returns the parameter as the
    /// caller gets to see it, which then stays.
    bool refine(const root_curve& curve, root_corrector& newton, root& at, const wide_vector* direction,
                std::vector<exact>& held) const {
        if (given_.written) {
            const bits_scope scope(2 * given_.bits());
            at.unknowns.back() =
                held.emplace_back(as_printed(at.unknowns.back(), given_.scalar)).as<any_bits>();
        }
        return polish(given_, curve, newton, at, given_.written ? nullptr : direction) == outcome::finished;
    }

    core::equilibrium_point ordinary(const root& at, const std::vector<exact>& held) const {
        const bool needs_all_bits = given_.is_small() || given_.scalar.bits() > 53 || given_.written;
        equilibrium_answer answer(given_, rates_, at.unknowns, given_.bits() - 24, 0, needs_all_bits);
        answer.prove(held);
        return point_of(answer, equilibrium_kind::equilibrium);
    }

    /// `unknowns` has the components and the parameters, of which the last may be `held`. A curve of Hopf
    /// points ends at a
    /// `double_zero`.
    std::pair<core::equilibrium_point, critical_point> bifurcation(equilibrium_kind kind,
                                                                   const wide_vector& unknowns,
                                                                   const std::vector<exact>& held,
                                                                   bool double_zero = false) {
        const bits_scope scope(given_.bits());
        equilibrium_answer answer(given_, rates_, unknowns, locating_bits() - 8,
                                  kind != equilibrium_kind::hopf ? 1
                                  : double_zero                  ? 2
                                                                 : 0);
        critical_point critical{answer.point, answer.jacobian, {}};
        if (kind == equilibrium_kind::hopf)
            critical.frequency = double_zero ? 0 : frequency_of(answer.eigenvalues);
        if (given_.written && answer.result && kind != equilibrium_kind::branch)
            prove(answer, critical, held);
        core::equilibrium_point made = point_of(answer, kind);
        if (critical.frequency.value_or(0) == 0) return {made, critical};
        if (!coefficient_) coefficient_.emplace(given_.rates);
        const any_bits value =
            coefficient_->at(answer.point, answer.jacobian, *critical.frequency, given_.scalar.bits() + 16);
        if (!isnan(value)) made.lyapunov_coefficient.emplace(value, given_.scalar);
        return {made, critical};
    }

private:
    /// Of the pair that is nearest to the imaginary axis.
    static any_bits frequency_of(const std::vector<wide_eigenvalue>& values) {
        any_bits frequency = 0, least = wide::nan();
        for (const auto& [real, imag] : values)
            if (imag > 0 && !(abs(real) >= least)) std::tie(least, frequency) = std::pair(abs(real), imag);
        return frequency;
    }

    /// A further equation takes the place of the gauge.
    void prove(equilibrium_answer& answer, const critical_point& at, const std::vector<exact>& held) const {
        const std::size_t n = given_.size;
        const wide_vector centre = critical_unknowns(
            copy_state<wide_vector>(std::span(at.point).first(n + 1)), at.jacobian, at.frequency);
        const auto equations = [&](const tape& rates, const expressions& unknowns) {
            expressions misses = critical_equations(rates, at.frequency.has_value(), unknowns).misses;
            if (!at.frequency) return misses;
            expression& turned = misses.emplace_back(0);
            for (std::size_t i = 0; i < n; ++i)
                turned += exact(dot<any_bits>(at.jacobian[i], std::span(centre).subspan(n, n))) *
                          (unknowns[n + i] - exact(centre[n + i]));
            return misses;
        };
        answer.prove(answer.written_at(held), equations, centre, [&](const proof::bound& radius) {
            return !at.frequency || proof::ball{centre[2 * n], radius}.is_positive();
        });
    }

    core::equilibrium_point point_of(const equilibrium_answer& answer, equilibrium_kind kind) const {
        core::equilibrium_point made{answer.result, kind, {answer.point[given_.size], given_.scalar}};
        if (given_.parameters() == 2) made.curve_parameter.emplace(answer.point.back(), given_.scalar);
        return made;
    }

    const equilibrium_problem& given_;
    root_curve rates_;
    std::optional<lyapunov_coefficient> coefficient_;
};

} // namespace furiko::detail
