#pragma once

#include <furiko/detail/analysis/orbits/repetition.hpp>
#include <furiko/detail/analysis/orbits/shot.hpp>
#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/detail/digits/proof/obstacle.hpp>
#include <furiko/detail/digits/proving/enclosure.hpp>
#include <furiko/detail/tape/rounded_constants.hpp>

namespace furiko::detail {

/// Proves that a periodic orbit lies near an approximate one. docs/proofs.md has the argument.
///
/// F(u) = x(T) - x(0) - 2 pi turns is to have a root. The unknowns u are the start, with the period in place
/// of its quickest component if the model is autonomous. For any matrix C, let |C F(u0)| <= Y, and |1 - C
/// F'(u)| <= 1/2 for all u within 2 Y of u0. Then u - C F(u) is a contraction of that box.
class existence_proof {
public:
    /// Gives the orbit its radius, or says in its reason why there is none.
    static void add_to(orbit_answer& orbit, const orbit_problem& given, const exact& parameter) {
        try {
            orbit.radius = existence_proof(orbit, given, parameter).radius();
        } catch (const no_proof& failure) {
            if (failure.is_cancelled) orbit.ending = outcome::cancelled;
            orbit.reason +=
                (orbit.reason.empty() ? "" : "; ") + ("there is no proof, because " + failure.reason);
            rounded_numbers rounded;
            rounded.add(*given.written);
            if (!rounded.is_empty() && !failure.is_cancelled) orbit.reason += "; " + rounded.text();
        }
    }

private:
    using ball = proof::ball;
    using bound = proof::bound;

    struct no_proof {
        std::string reason;
        bool is_cancelled = false;
    };

    existence_proof(const orbit_answer& orbit, const orbit_problem& given, const exact& parameter)
        : orbit_(orbit), given_(given), n_(given.size()),
          rates_(with_constants(*given.written, n_ + 1,
                                std::vector(given.system.parameters().size(), parameter))),
          growth_(shot::growth_of(orbit.monodromy)) {
        if (!given.system.recorded().events.empty()) throw no_proof{"the model has events"};
        if (2 * n_ + 1 > proof::most_components)
            throw no_proof{"the state has more than the limit of 31 components"};
        const bits_scope scope(given.bits() + 32);
        const std::optional<ball> true_period =
            repetition::period_near(orbit.period, proof::simplified(rates_), orbit.turns);
        if (!true_period ||
            !(proof::distance(*true_period, orbit.period) < proof::size_of(orbit.period) / 1024))
            throw no_proof{"the model does not repeat itself after this period and these turns, as far as "
                           "its form shows"};
        for (const any_bits& x : orbit.start) centre_.emplace_back(x);
        centre_.emplace_back(orbit.period);
        spare_radii_.resize(n_ + 1);

        std::size_t held = n_;
        if (given.system.depends_on_time())
            spare_radii_[n_] = proof::exact_above(proof::distance(*true_period, orbit.period));
        else
            held = quickest_component();
        for (std::size_t j = 0; j <= n_; ++j)
            if (j != held) unknowns_.push_back(j);
    }

    any_bits radius() const {
        // Nothing is gained from an enclosure that is sharper than the orbit has been computed.
        const int bits =
            std::min(std::max(given_.bits(), given_.scalar_bits + 3 * growth_) + growth_, max_bits - 64);
        const bits_scope scope(bits + 32);
        std::vector<ball> miss = enclosure(std::nullopt, spare_radii_, bits);
        const ball turn = proof::whole_turn();
        for (std::size_t i = 0; i < n_; ++i)
            miss[i] = miss[i] - ball{orbit_.start[i]} - ball{orbit_.turns[i]} * turn;

        const wide_matrix c = approximate_inverse();
        bound step = 0;
        for (std::size_t i = 0; i < n_; ++i) step = proof::larger(step, product(c[i], miss).most());
        if (!(step < 1)) refuse_singular();
        const exact reach = proof::exact_above(2 * step);

        std::vector<exact> box = spare_radii_;
        for (const std::size_t j : unknowns_) box[j] = reach;
        if (box[n_] >= centre_[n_]) throw no_proof{"the period is not known to be positive"};
        proof::bounds row_sums(n_, 0);
        for (std::size_t k = 0; k < n_; ++k) {
            std::vector<ball> column = enclosure(unknowns_[k], box, std::min(bits, 64 + 3 * growth_));
            if (unknowns_[k] < n_) column[unknowns_[k]] = column[unknowns_[k]] - ball{1};
            for (std::size_t i = 0; i < n_; ++i)
                row_sums[i] += (ball{i == k ? 1 : 0} - product(c[i], column)).most();
        }
        if (!(proof::up(proof::largest(row_sums)) <= 0.5)) refuse_singular();
        return static_cast<any_bits>(proof::size_above(std::max(reach, spare_radii_[n_])));
    }

    [[noreturn]] static void refuse_singular() {
        throw no_proof{
            "the orbit is not isolated, as within a family or at a bifurcation, or is too unstable"};
    }

    static ball product(const wide_vector& row, const std::vector<ball>& column) {
        ball total;
        for (std::size_t j = 0; j < row.size(); ++j) total = total + ball{row[j]} * column[j];
        return total;
    }

    wide_vector start_rates() const {
        wide_vector point = orbit_.start;
        point.push_back(given_.from.as<any_bits>());
        return outputs_at(rates_, point);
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
        const wide_vector rates = start_rates();
        lu_matrix<any_bits> transposed(n_);
        for (std::size_t k = 0; k < n_; ++k)
            for (std::size_t i = 0, j = unknowns_[k]; i < n_; ++i)
                transposed(k, i) = j == n_ ? rates[i] : orbit_.monodromy[i][j] - (i == j ? 1 : 0);
        if (!transposed.factor()) refuse_singular();
        wide_matrix rows(n_, wide_vector(n_));
        for (std::size_t i = 0; i < n_; ++i) {
            rows[i][i] = 1;
            transposed.solve(rows[i]);
        }
        return rows;
    }

    /// With t = from + T s the period becomes a parameter, and every run goes from s = 0 to 1. The state is
    /// x, followed by its derivative if there is an unknown to take it by.
    tape over_one_period(std::optional<std::size_t> by) const {
        const keeping_rounded keeping;
        return record([&](recording& session) {
            expressions x = session.inputs(n_), change = session.inputs(by ? n_ : 0);
            const expression s = session.input(), period = session.input();
            const auto scaled_rates = [&] {
                expressions point = x;
                point.push_back(given_.from + period * s);
                expressions all = replay(rates_, point);
                for (expression& each : all) each *= period;
                return all;
            };
            expressions derivatives;
            if (by) {
                expressions variables = x;
                variables.push_back(period);
                change.emplace_back(*by == n_ ? 1 : 0);
                derivatives = tangent(scaled_rates(), variables, change);
            }
            session.builder().keeps = fidelity::verbatim(); // the model as written has to be defined too
            expressions all = scaled_rates();
            all.insert(all.end(), derivatives.begin(), derivatives.end());
            return all;
        });
    }

    /// x(T), or its derivative by an unknown, for all starts and periods within the radii.
    std::vector<ball> enclosure(std::optional<std::size_t> by, std::vector<exact> radii, int bits) const {
        std::vector<exact> centre = centre_;
        if (by) {
            const auto place = static_cast<std::ptrdiff_t>(n_);
            centre.insert(centre.begin() + place, n_, 0);
            radii.insert(radii.begin() + place, n_, 0);
            if (*by < n_) centre[n_ + *by] = 1;
        }
        const start_balls start = [&](int wanted) { return with_errors(centre, {}, wanted); };
        observer_list none;
        const enclosure_answer end = find_enclosure(
            {{{0, 1, bits}, given_.caller}, over_one_period(by), start, radii, range_exponent}, none);
        if (end.ending != outcome::finished)
            throw no_proof{end.how.reason.substr(0, end.how.reason.find(';')),
                           end.ending == outcome::cancelled};
        std::vector<ball> found;
        for (std::size_t i = by ? n_ : 0; found.size() < n_; ++i)
            found.push_back({end.centre[i], proof::up(bound(end.radii[i]))});
        return found;
    }

    const orbit_answer& orbit_;
    const orbit_problem& given_;
    std::size_t n_;
    tape rates_;
    int growth_; ///< of errors over a period, in bits
    /// The start and then the period. The radii are those of what is no unknown.
    std::vector<exact> centre_, spare_radii_;
    std::vector<std::size_t> unknowns_;
};

} // namespace furiko::detail
