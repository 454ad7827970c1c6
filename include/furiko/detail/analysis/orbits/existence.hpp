#pragma once

#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <furiko/detail/analysis/orbits/repetition.hpp>
#include <furiko/detail/analysis/orbits/separation.hpp>
#include <furiko/detail/analysis/proved_matrices.hpp>
#include <furiko/detail/tape/rounded_constants.hpp>

namespace furiko::detail {

/// True if the flow damps every other direction, false if it magnifies one, and nothing if the radius leaves
/// that open.
inline std::optional<bool> proved_stability(const std::vector<wide_eigenvalue>& multipliers,
                                            const proof::bound& radius, bool is_driven) {
    std::size_t inside = 0;
    for (const auto& [real, imag] : multipliers) {
        const proof::ball a{real, radius}, b{imag, radius};
        const int side = (a * a + b * b - proof::ball{1}).sign();
        if (side > 0) return false;
        inside += side < 0 ? 1 : 0;
    }
    // Without a drive, one multiplier is exactly 1.
    return inside + (is_driven ? 0 : 1) == multipliers.size() ? std::optional(true) : std::nullopt;
}

/// Proves that a periodic orbit lies near an approximate one. docs/proofs.md has the argument.
///
/// F(u) = x(T) - x(0) - 2 pi turns is to have a root. The unknowns u are the start, with the period in place
/// of its quickest component if the model is autonomous. For any matrix C, let |C F(u0)| <= Y, and |1 - C
/// F'(u)| <= 1/2 for all u within 2 Y of u0. Then u - C F(u) is a contraction of that box.
class existence_proof {
public:
    /// Gives the orbit its radius and what follows from that, or says in its reason what is not proved and
    /// why.
    static void add_to(orbit_answer& orbit, const orbit_problem& given, const exact& parameter) {
        std::string missing = "there is no proof";
        try {
            const existence_proof found(orbit, given, parameter);
            const bits_scope scope(found.bits_ + 32);
            const std::vector<proof::balls> slopes = found.prove(orbit);
            missing = "the least period is not proved";
            orbit.has_least_period = separation(orbit, found.flow_, given).has_least_period();
            if (!orbit.has_least_period) orbit.remark(missing);
            missing = "the multipliers are not proved";
            found.add_multipliers(orbit, slopes);
        } catch (const no_proof& failure) {
            if (failure.is_cancelled) orbit.ending = outcome::cancelled;
            orbit.remark(missing + ", because " + failure.reason);
            rounded_numbers rounded;
            rounded.add(*given.written);
            if (!rounded.is_empty() && !failure.is_cancelled) orbit.remark(rounded.text());
        }
    }

private:
    using ball = proof::ball;
    using bound = proof::bound;

    existence_proof(const orbit_answer& orbit, const orbit_problem& given, const exact& parameter)
        : orbit_(orbit), given_(given), n_(given.size()), flow_(orbit, given, parameter),
          // Nothing is gained from an enclosure that is sharper than the orbit has been computed.
          bits_(std::min(std::max(given.bits(), given.scalar_bits + 3 * flow_.growth) + flow_.growth,
                         max_bits - 64)),
          spare_radii_(n_ + 1) {
        const bits_scope scope(given.bits() + 32);
        const std::optional<ball> true_period = repetition::period_near(
            orbit.period, proof::simplified(what_must_repeat(flow_.system)), orbit.turns);
        if (!true_period ||
            !(proof::distance(*true_period, orbit.period) < proof::size_of(orbit.period) / 1024))
            throw no_proof{"the model does not repeat itself after this period and these turns, as far as "
                           "its form shows"};
        std::size_t held = n_;
        if (given.system.depends_on_time())
            spare_radii_[n_] = proof::exact_above(proof::distance(*true_period, orbit.period));
        else
            held = quickest_component();
        for (std::size_t j = 0; j <= n_; ++j)
            if (j != held) unknowns_.push_back(j);
    }

    /// Returns the derivatives of x(T) over the box, by each component of the start that is an unknown.
    std::vector<proof::balls> prove(orbit_answer& orbit) const {
        proof::balls miss = flow_.end(spare_radii_, bits_);
        const ball turn = proof::whole_turn();
        for (std::size_t i = 0; i < n_; ++i)
            miss[i] = miss[i] - ball{orbit_.start[i]} - ball{orbit_.turns[i]} * turn;
        const wide_matrix c = approximate_inverse();
        const bound step = newton_step_bound(c, miss);
        if (!(step < 1)) refuse_singular();

        const exact reach = proof::exact_above(2 * step);
        std::vector<exact> box = spare_radii_;
        for (const std::size_t j : unknowns_) box[j] = reach;
        if (box[n_] >= flow_.centre[n_]) throw no_proof{"the period is not known to be positive"};
        std::vector<proof::balls> slopes(n_ + 1);
        std::vector<proof::balls> columns;
        for (const std::size_t j : unknowns_) {
            proof::balls& column = columns.emplace_back(
                slopes[j] = flow_.slope(j, box, j < n_ ? multiplier_bits() : flow_.rough_bits()));
            if (j < n_) column[j] = column[j] - ball{1};
        }
        if (!halves_distances(c, columns)) refuse_singular();
        orbit.radius = static_cast<any_bits>(proof::size_above(std::max(reach, spare_radii_[n_])));
        orbit.box = std::move(box);
        slopes.pop_back();
        return slopes;
    }

    int multiplier_bits() const {
        return std::min(std::max(flow_.rough_bits(), given_.scalar_bits + 16 + flow_.growth), bits_);
    }

    void add_multipliers(orbit_answer& orbit, std::vector<proof::balls> slopes) const {
        for (std::size_t j = 0; j < n_; ++j)
            if (slopes[j].empty()) slopes[j] = flow_.slope(j, orbit.box, multiplier_bits());
        const bound radius = eigenvalue_bound::of(slopes, orbit.monodromy, orbit.multipliers);
        if (!proof::is_bounded(radius)) throw no_proof{"their eigenvectors cannot be told apart"};
        orbit.multiplier_radius = static_cast<any_bits>(radius);
        orbit.is_stable = proved_stability(orbit.multipliers, radius, given_.system.depends_on_time());
    }

    [[noreturn]] static void refuse_singular() {
        throw no_proof{
            "the orbit is not isolated, as within a family or at a bifurcation, or is too unstable"};
    }

    wide_vector start_rates() const {
        wide_vector point = orbit_.start;
        point.push_back(given_.from.as<any_bits>());
        return outputs_at(flow_.system.rates, point);
    }

    /// Among those that the caller holds, if there is one that moves.
    std::size_t quickest_component() const {
        const wide_vector rates = start_rates();
        const auto merit = [&](std::size_t i) {
            return ldexp(abs(rates[i]), i < given_.held.size() && given_.held[i] ? 10 : 0);
        };
        std::size_t best = 0;
        for (std::size_t i = 1; i < n_; ++i)
            if (merit(i) > merit(best)) best = i;
        return best;
    }

    /// Of F' at the approximate orbit, by rows.
    wide_matrix approximate_inverse() const {
        wide_matrix columns(n_, start_rates());
        for (std::size_t k = 0; k < n_; ++k)
            for (std::size_t i = 0, j = unknowns_[k]; i < n_ && j < n_; ++i)
                columns[k][i] = orbit_.monodromy[i][j] - (i == j ? 1 : 0);
        std::optional<wide_matrix> rows = inverse_of_transpose(columns);
        if (!rows) refuse_singular();
        return std::move(*rows);
    }

    const orbit_answer& orbit_;
    const orbit_problem& given_;
    std::size_t n_;
    period_flow flow_;
    int bits_;
    /// Those of the start and the period, where that is no unknown.
    std::vector<exact> spare_radii_;
    std::vector<std::size_t> unknowns_;
};

} // namespace furiko::detail
