#pragma once

#include <furiko/analysis/kinds.hpp>
#include <furiko/detail/analysis/eigenvalues.hpp>
#include <furiko/detail/basics/linear_algebra.hpp>

namespace furiko::detail {

/// How fast a mode grows: the real part of an eigenvalue, or by how much a multiplier's modulus exceeds 1.
inline any_bits growth_of(const wide_eigenvalue& value, bool is_multiplier) {
    return is_multiplier ? sqrt(value.real * value.real + value.imag * value.imag) - 1 : value.real;
}

/// The quickest growth comes first, and of a complex pair the positive imaginary part.
inline void sort_by_growth(std::vector<wide_eigenvalue>& values, bool are_multipliers) {
    const auto key = [&](const wide_eigenvalue& x) {
        return are_multipliers ? x.real * x.real + x.imag * x.imag : x.real;
    };
    std::stable_sort(values.begin(), values.end(),
                     [&](const auto& a, const auto& b) { return key(a) > key(b); });
}

/// A function along a branch that changes its sign at a bifurcation. For an equilibrium `torus` is Hopf's.
struct bifurcation_test {
    orbit_kind kind;
    std::size_t rank = 0; ///< for `torus`: of the eigenvalue whose growth it is
};

/// The eigenvalues of an equilibrium, or the multipliers of an orbit without that of the flow.
class stability {
public:
    std::vector<wide_eigenvalue> values;

    /// `bordered` has the Jacobian or the monodromy matrix. One more column has the derivatives by the
    /// parameter, and one more row the direction of the branch. Its entries are right to `bits`.
    stability(wide_matrix bordered, bool of_orbit, int bits) : of_orbit_(of_orbit) {
        const std::size_t n = bordered.size() - 1;
        lu_matrix<any_bits> whole(n + 1);
        for (std::size_t i = 0; i <= n; ++i)
            for (std::size_t j = 0; j <= n; ++j)
                whole(i, j) = of_orbit && i == j && i < n ? bordered[i][j] - 1 : bordered[i][j];
        if (whole.factor()) determinant_ = whole.determinant();

        bordered.pop_back();
        for (wide_vector& row : bordered) row.pop_back();
        values = eigenvalues_of(bordered).value_or(values);
        is_known_ = values.size() == n;
        sort_by_growth(values, of_orbit);
        any_bits size = of_orbit ? 1 : 0;
        for (const wide_eigenvalue& each : values) {
            growths_.push_back(growth_of(each, of_orbit));
            if (!of_orbit) size = fmax(size, abs(each.real) + abs(each.imag));
        }
        // A multiplier has the rounding of a whole run.
        noise_ = ldexp(size, -bits * (of_orbit ? 11 : 15) / 20);
    }

    bool is_known() const { return is_known_; }

    /// At a fold an eigenvalue passes through 0, or a multiplier through 1. So it does at a branch point, but
    /// only there is the bordered matrix singular too.
    any_bits value(const bifurcation_test& test) const {
        if (test.kind == orbit_kind::branch) return determinant_;
        if (test.kind == orbit_kind::torus) return growths_[test.rank];
        any_bits product = 1;
        for (const wide_eigenvalue& each : values)
            if (each.imag == 0)
                product *= each.real - critical(test.kind);
            else if (each.imag > 0)
                product *= pow(each.real - critical(test.kind), 2) + pow(each.imag, 2);
        return product;
    }

    /// Those whose sign has changed. It says nothing where an eigenvalue stays critical but for rounding, as
    /// along a family of orbits of a Hamiltonian system. A family that keeps its parameter does have branch
    /// points, as that of van der Pol's circles.
    std::vector<bifurcation_test> changed_since(const stability& earlier, bool keeps_parameter) const {
        const auto has_changed = [&](orbit_kind kind) {
            const bool counts = kind == orbit_kind::branch && keeps_parameter;
            return (counts || !(is_critical(kind) && earlier.is_critical(kind))) &&
                   (value({kind}) < 0) != (earlier.value({kind}) < 0);
        };
        std::vector<bifurcation_test> found;
        if (has_changed(orbit_kind::branch))
            found.push_back({orbit_kind::branch});
        else if (has_changed(orbit_kind::fold))
            found.push_back({orbit_kind::fold});
        if (of_orbit_ && has_changed(orbit_kind::period_doubling))
            found.push_back({orbit_kind::period_doubling});

        // All others cross in pairs.
        const std::size_t fewer = std::min(unstable(), earlier.unstable());
        const std::size_t more = std::max(unstable(), earlier.unstable());
        if (more - fewer < 2 + found.size()) return found;
        for (std::size_t rank = fewer; rank < more; rank += 2)
            if (abs(growths_[rank]) > noise_ && abs(earlier.growths_[rank]) > earlier.noise_)
                found.push_back({orbit_kind::torus, rank});
        return found;
    }

    /// Two real eigenvalues may cross at once, as by symmetry.
    orbit_kind kind_at_zero_of(const bifurcation_test& test) const {
        if (test.kind != orbit_kind::torus) return test.kind;
        const wide_eigenvalue& crossing = values[test.rank];
        if (abs(crossing.imag) > 1024 * (noise_ + abs(growths_[test.rank]))) return orbit_kind::torus;
        return of_orbit_ && crossing.real < 0 ? orbit_kind::period_doubling : orbit_kind::branch;
    }

    /// By what factor the next step may be longer than this one, if the modes keep their pace. It may pass
    /// one crossing, but it only goes half the way to two that could hide each other: those of two modes in
    /// opposite directions, or those of a complex pair that nears the critical point.
    double safe_stretch(const stability& earlier) const {
        const auto steps_to_zero = [&](const any_bits& now, const any_bits& before) {
            return abs(now) > noise_ && before / now > 1 ? static_cast<double>(now / (before - now))
                                                         : HUGE_VAL;
        };
        std::array<double, 2> crossing{HUGE_VAL, HUGE_VAL};
        for (std::size_t k = 0; k < growths_.size(); ++k)
            // A large multiplier falls exponentially, and would hold every step back.
            if (double& own = crossing[growths_[k] > 0 ? 1 : 0]; !(of_orbit_ && growths_[k] > 1000))
                own = std::min(own, steps_to_zero(growths_[k], earlier.growths_[k]));
        const auto [first, second] = std::minmax(crossing[0], crossing[1]);
        double most = first * (second < 2 * first ? 0.5 : 1.2);
        for (const orbit_kind kind : {orbit_kind::fold, orbit_kind::period_doubling})
            most = std::min(most, steps_to_zero(nearest_pair(kind), earlier.nearest_pair(kind)) / 2);
        return most;
    }

    std::size_t count_above(const any_bits& growth) const {
        return static_cast<std::size_t>(std::count_if(growths_.begin(), growths_.end(),
                                                      [&](const any_bits& each) { return each > growth; }));
    }
    std::size_t unstable() const { return count_above(noise_); }
    std::size_t neutral() const {
        return static_cast<std::size_t>(std::count_if(
            growths_.begin(), growths_.end(), [&](const any_bits& each) { return abs(each) <= noise_; }));
    }
    /// Whether a mode has a growth below this in size.
    bool has_growth_within(double reach) const { return count_above(-reach) > count_above(reach); }

private:
    int critical(orbit_kind kind) const {
        return !of_orbit_ ? 0 : kind == orbit_kind::period_doubling ? -1 : 1;
    }
    /// Its distance from the critical point, or NaN if there is no complex pair.
    any_bits nearest_pair(orbit_kind kind) const {
        any_bits least = wide::nan();
        for (const wide_eigenvalue& each : values)
            if (each.imag > 0) least = fmin(least, hypot(each.real - critical(kind), each.imag));
        return least;
    }
    bool is_critical(orbit_kind kind) const {
        return std::any_of(values.begin(), values.end(), [&](const wide_eigenvalue& each) {
            return abs(each.real - critical(kind)) + abs(each.imag) <= noise_;
        });
    }

    bool of_orbit_, is_known_ = false;
    wide_vector growths_;
    any_bits determinant_ = 0, noise_;
};

} // namespace furiko::detail
