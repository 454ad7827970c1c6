#pragma once

#include <furiko/detail/analysis/orbits/shot.hpp>
#include <furiko/detail/basics/linear_algebra.hpp>
#include <string>

namespace furiko::detail {

/// Closes the gaps of a shot. Conserved quantities and held components leave more or fewer equations than
/// unknowns, so Newton's steps are least-squares ones, with Levenberg and Marquardt's damping. That fades
/// with the square of the miss, which keeps the convergence quadratic.
class orbit_corrector {
public:
    int iterations = 0;
    /// Why the last call of `converge` failed.
    std::string reason;
    /// A change of the parameter that counts as much as one of the orbit by its own size.
    any_bits parameter_unit = 1;

    explicit orbit_corrector(const orbit_problem& given)
        : given_(given), shooter_(given), is_driven_(given.system.depends_on_time()) {}

    const orbit_problem& problem() const { return given_; }
    const shooter& shots() const { return shooter_; }
    bool is_driven() const { return is_driven_; }
    bool holds_period() const { return is_driven_ || given_.holds_period; }

    /// Changes are measured against the size and the period of this shot from now on.
    void take_units(const shot& curve) {
        scale_ = 0;
        for (std::size_t k = 0; k < curve.segments(); ++k) scale_ = fmax(scale_, length_of(curve.start(k)));
        scale_ += length_of(curve.miss);
        if (scale_ == 0) scale_ = 1;
        period_unit_ = curve.period();
    }

    /// Of two changes of a shot's unknowns. All segments together weigh as much as the period does.
    any_bits inner_product(const wide_vector& a, const wide_vector& b) const {
        any_bits total = 0;
        for (std::size_t j = 0; j < a.size(); ++j) total += a[j] * weight(j, a.size()) * b[j];
        return total;
    }

    /// The parameter stays, unless there is a direction `across`. Then the corrections are at right angles to
    /// it.
    outcome converge(shot& best, int most_iterations, const wide_vector* across = nullptr) {
        reason.clear();
        any_bits damping = across == nullptr ? any_bits(1) : least_damping();
        for (const int last = iterations + most_iterations; length_of(best.miss) > noise(best);) {
            if (iterations >= last) {
                reason = "Newton's method has not closed the orbit, which misses itself by " +
                         to_string(length_of(best.miss), 3);
                return outcome::not_converged;
            }
            ++iterations;
            const any_bits miss = length_of(best.miss) / scale_;
            shot next = moved(best, least_squares(best, damping * miss * miss, across, false));
            if (next.ending == outcome::cancelled) return next.ending;
            const bool is_better =
                next.ending == outcome::finished && length_of(next.miss) < length_of(best.miss);
            damping = is_better ? fmax(damping / 4, least_damping()) : damping * 16;
            if (is_better) best = std::move(next);
        }
        // An equilibrium closes after any time, but it is no orbit.
        if (is_driven_ || length_of(best.start_rates) * best.period() > ldexp(scale_, -working_bits() / 3))
            return outcome::finished;
        reason = "the search has led to an equilibrium";
        return outcome::not_converged;
    }

    /// The direction of length 1 in which orbits go on from this one, on the side of an earlier direction.
    wide_vector tangent(const shot& orbit, const wide_vector& earlier) const {
        return normalised(least_squares(orbit, 0, &earlier, true));
    }
    wide_vector normalised(wide_vector change) const {
        const any_bits length = sqrt(inner_product(change, change));
        for (any_bits& each : change) each /= length;
        return change;
    }

    /// The shot whose unknowns differ by a multiple of a change.
    shot moved(const shot& from, const wide_vector& change, const any_bits& multiple = 1) const {
        shot next{from.unknowns, from.turns, outcome::not_converged};
        for (std::size_t j = 0; j < change.size(); ++j)
            if (change[j] != 0) next.unknowns[j] += multiple * change[j];
        // Any start closes after no time at all.
        const bool is_near = next.period() > period_unit_ / 8 && next.period() < period_unit_ * 8;
        return is_near && all_in_range(next.unknowns) ? shooter_.shoot(std::move(next.unknowns), from.turns)
                                                      : next;
    }

private:
    /// The derivatives of one equation by the unknowns that it reads, and the change that it needs.
    struct equation {
        std::vector<std::pair<std::size_t, any_bits>> slopes{};
        any_bits wanted{};
    };

    static any_bits least_damping() { return ldexp(any_bits(1), -10); }

    const any_bits& unit(std::size_t j, std::size_t count) const {
        return j + 2 < count ? scale_ : j + 2 == count ? period_unit_ : parameter_unit;
    }
    any_bits weight(std::size_t j, std::size_t count) const {
        return 1 / (unit(j, count) * unit(j, count) * (j + 2 < count ? (count - 2) / given_.size() : 1));
    }

    /// The miss that rounding alone can cause, unless that is more than the guard bits hide.
    any_bits noise(const shot& curve) const {
        const int lost = std::min(
            {curve.growth() + (working_bits() == 53 ? 10 : 16), orbit_guard_bits, working_bits() * 5 / 9});
        return ldexp(scale_, lost - working_bits());
    }

    /// Each is in units of the orbit's size.
    std::vector<equation> equations(const shot& curve, const wide_vector* across, bool is_for_tangent) const {
        const std::size_t n = curve.size(), nodes = curve.segments() * n;
        std::vector<equation> all;
        for (std::size_t row = 0; row < nodes; ++row) {
            const std::size_t k = row / n;
            equation& gap = all.emplace_back(
                equation{{{(row + n) % nodes, -1 / scale_}}, is_for_tangent ? 0 : -curve.miss[row] / scale_});
            for (std::size_t j = 0; j < n + 2; ++j)
                gap.slopes.emplace_back(j < n ? k * n + j : nodes + j - n,
                                        curve.slopes[k][row % n][j] / scale_);
        }
        // One more equation keeps the start from moving along the orbit.
        if (!is_driven_ && std::count(given_.held.begin(), given_.held.end(), true) == 0) {
            equation& phase = all.emplace_back();
            for (std::size_t j = 0; j < n; ++j)
                phase.slopes.emplace_back(j, curve.start_rates[j] * curve.period() / (scale_ * scale_));
        }
        if (across != nullptr) {
            equation& along = all.emplace_back(equation{{}, is_for_tangent ? 1 : 0});
            for (std::size_t j = 0; j < nodes + 2; ++j)
                along.slopes.emplace_back(j, (*across)[j] * weight(j, nodes + 2));
        }
        return all;
    }

    wide_vector least_squares(const shot& curve, const any_bits& damping, const wide_vector* across,
                              bool is_for_tangent) const {
        const std::size_t m = curve.unknowns.size();
        const auto is_held = [&](std::size_t j) {
            return j < given_.held.size() ? given_.held[j]
                   : j + 2 == m           ? holds_period()
                                          : j + 1 == m && across == nullptr;
        };
        std::vector<equation> all = equations(curve, across, is_for_tangent);
        const int bits = working_bits();
        const bits_scope squared(2 * bits + 32); // the normal equations square the condition
        wide_vector normal(m * m), change(m);
        for (auto& [slopes, wanted] : all) {
            std::erase_if(slopes, [&](const auto& each) { return is_held(each.first); });
            for (auto& [j, slope] : slopes) slope *= unit(j, m);
            for (const auto& [j, slope] : slopes) {
                change[j] += slope * wanted;
                for (const auto& [k, other] : slopes)
                    if (k >= j) normal[j * m + k] += slope * other;
            }
        }
        // Within a family of orbits the matrix is singular but for rounding, which must not steer.
        for (std::size_t j = 0; j < m; ++j)
            normal[j * m + j] += damping + ldexp(normal[j * m + j], -bits / 2) + ldexp(any_bits(1), -bits);
        solve_positive_definite(normal, change);
        for (std::size_t j = 0; j < m; ++j) change[j] *= unit(j, m);
        return change;
    }

    const orbit_problem& given_;
    shooter shooter_;
    bool is_driven_;
    any_bits scale_ = 1, period_unit_ = 1;
};

} // namespace furiko::detail
