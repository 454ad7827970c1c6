#pragma once

#include <furiko/basics/outcome.hpp>
#include <furiko/detail/analysis/branches/least_squares.hpp>

namespace furiko::detail {

/// The points at which some equations hold, such as the equilibria or the periodic orbits of a model. A point
/// has its `unknowns`, of which the parameter is the last, and once it is evaluated an `ending`, the `miss`
/// of each equation, and slopes that are right to its `bits`.
template <class Curve>
concept solution_curve = requires(const Curve& curve, typename Curve::point at) {
    /// At the working precision. Without slopes it may keep those that it has.
    { curve.evaluated(at, true) } -> std::same_as<typename Curve::point>;
    /// The slopes of the misses, and then any equations that only the corrections have to meet.
    { curve.equations(at) } -> std::same_as<std::vector<equation>>;
    /// For each unknown but the parameter, the change that counts as 1, and whether it is held.
    { curve.units(at) } -> std::same_as<wide_vector>;
    { curve.is_held(at, std::size_t{}) } -> std::same_as<bool>;
    /// If no step lessens a miss that has this many leading zeros, then rounding is the cause.
    { Curve::sure_bits(53) } -> std::same_as<int>;
};

struct branch_end {
    /// A branch that cannot go on because there is no more of it has `finished`, with a remark.
    outcome how = outcome::finished;
    std::string remark{};
};

/// Each doubling of the precision takes Newton's method a step or two.
inline std::vector<int> precision_stages(int bits) {
    std::vector<int> stages{bits};
    while (stages.back() > 160) stages.push_back(stages.back() / 2 + 16);
    return {stages.rbegin(), stages.rend()};
}

/// Newton's method on a curve. Conserved quantities and held components leave more or fewer equations than
/// unknowns, so its steps are least-squares ones, with Levenberg and Marquardt's damping. That fades with the
/// square of the miss, which keeps the convergence quadratic.
///
/// The parameter stays, unless a call is given a direction `across`. The corrections are then at right angles
/// to that.
template <solution_curve Curve>
class corrector {
public:
    using point = typename Curve::point;

    int iterations = 0;
    /// Whether `converge` has last ended above the miss at which it aims.
    bool has_stalled = false;
    any_bits parameter_unit = 1;

    explicit corrector(const Curve& curve) : curve_(curve) {}

    outcome converge(point& best, int most_iterations, const wide_vector* across = nullptr) {
        has_stalled = false;
        if (best.ending != outcome::finished) return best.ending;
        const any_bits aim = ldexp(any_bits(1), (working_bits() == 53 ? 6 : 16) - working_bits());
        any_bits damping = across == nullptr ? any_bits(1) : least_damping();
        for (linear_model here = linearised(best, across); !(here.miss_of(best) <= aim);) {
            const any_bits miss = here.miss_of(best);
            if (most_iterations-- <= 0 || !(damping * miss * miss < hopeless_damping))
                return outcome::not_converged;
            ++iterations;
            point next = moved(best, here.solved(sqrt(damping) * miss));
            if (next.ending == outcome::cancelled) return next.ending;
            if (next.ending == outcome::finished && here.miss_of(next) < miss) {
                damping = fmax(damping / 4, least_damping());
                here = linearised(best = std::move(next), across);
            } else if (miss < ldexp(any_bits(1), -Curve::sure_bits(working_bits()))) {
                has_stalled = true;
                break;
            } else if (across != nullptr) {
                return outcome::not_converged; // a shorter step along the branch does better
            } else {
                // The miss may be so small that a further factor would change nothing.
                damping = fmax(16 * damping, ldexp(1 / miss, -4));
            }
        }
        return outcome::finished;
    }

    /// One step with the slopes that the point has, from its miss at the working precision. That is far
    /// cheaper than new slopes. Returns the length of the step, which is not taken if it is long.
    any_bits nudge(point& best, const wide_vector* across) const {
        best = curve_.evaluated(std::move(best), false);
        if (best.ending != outcome::finished) return wide::nan();
        const wide_vector change = [&] {
            const bits_scope scope(best.bits);
            return linearised(best, across).solved(0);
        }();
        any_bits length = norm(best, change);
        if (length < ldexp(any_bits(1), -12)) best.unknowns = plus_multiple(best.unknowns, 1, change);
        return length;
    }

    /// Takes a point that is right to its own bits to these.
    outcome refine(point& best, int bits, const wide_vector* across = nullptr) {
        for (const int stage : precision_stages(bits)) {
            if (stage <= best.bits && stage < bits) continue;
            const bits_scope scope(stage);
            if (stage > best.bits && isnan(nudge(best, across)) && best.ending != outcome::finished)
                return best.ending;
            best = curve_.evaluated(std::move(best), true);
            // At a multiple root each step gains less than a bit.
            const outcome ending = converge(best, Curve::has_cheap_points ? 4 * stage : 30, across);
            if (ending != outcome::finished) return ending;
        }
        return outcome::finished;
    }

    /// The direction of length 1 in which the curve goes on, on the side of an earlier direction. Where two
    /// curves cross, it can be at right angles to a `known` one.
    wide_vector tangent(const point& at, const wide_vector& earlier,
                        const wide_vector* known = nullptr) const {
        linear_model model = linearised(at, &earlier);
        for (equation& each : model.equations) each.wanted = 0;
        model.equations.back().wanted = 1;
        if (known == nullptr) return normalised(at, model.solved(0));
        // All slopes of an equation may vanish there, so its weight is that of a point nearby.
        if (const point nearby = moved(at, *known, 0x1p-8); nearby.ending == outcome::finished) {
            const wide_vector weights = linearised(nearby, &earlier).weights;
            for (std::size_t i = 0; i < weights.size(); ++i)
                for (auto& [j, slope] : model.equations[i].slopes)
                    slope *= fmin(weights[i] / model.weights[i], 1);
        }
        model.equations.push_back(model.along(*known));
        return normalised(at, model.solved(0));
    }

    any_bits inner_product(const point& at, const wide_vector& a, const wide_vector& b) const {
        return dot<any_bits>(a, weighted(at, b));
    }
    /// Its product with a change is their inner product. What is held does not count.
    wide_vector weighted(const point& at, wide_vector change) const {
        const wide_vector unit = units(at);
        for (std::size_t j = 0; j < unit.size(); ++j)
            change[j] = j + 1 < unit.size() && curve_.is_held(at, j) ? 0 : change[j] / (unit[j] * unit[j]);
        return change;
    }
    any_bits norm(const point& at, const wide_vector& change) const {
        return sqrt(inner_product(at, change, change));
    }
    wide_vector normalised(const point& at, const wide_vector& change) const {
        return plus_multiple(wide_vector(change.size()), 1 / norm(at, change), change);
    }
    wide_vector units(const point& at) const {
        wide_vector all = curve_.units(at);
        all.push_back(parameter_unit);
        return all;
    }

    /// The point whose unknowns differ by a multiple of a change.
    point moved(point from, const wide_vector& change, const any_bits& multiple = 1) const {
        from.unknowns = plus_multiple(std::move(from.unknowns), multiple, change);
        return curve_.evaluated(std::move(from), true);
    }
    static wide_vector chord(const point& from, const point& to) {
        return plus_multiple(to.unknowns, -1, from.unknowns);
    }

private:
    /// The equations in the units of the unknowns. Each is divided by the length of its slopes, so that its
    /// miss tells how far the unknowns would have to move.
    struct linear_model {
        wide_vector units; ///< 0 for one that is held
        std::vector<equation> equations{};
        wide_vector weights{};

        any_bits miss_of(const point& at) const {
            any_bits total = 0;
            for (std::size_t i = 0; i < at.miss.size(); ++i) total += pow(weights[i] * at.miss[i], 2);
            return sqrt(total);
        }
        equation along(const wide_vector& direction) const {
            equation made;
            for (std::size_t j = 0; j < units.size(); ++j)
                if (units[j] != 0 && direction[j] != 0) made.slopes.emplace_back(j, direction[j] / units[j]);
            return made;
        }
        /// Within a family of solutions the matrix is singular but for rounding, which must not steer.
        wide_vector solved(const any_bits& damping) const {
            wide_vector change = least_squares(equations, units.size(),
                                               damping + ldexp(any_bits(1), -working_bits() * 11 / 16));
            for (std::size_t j = 0; j < units.size(); ++j) change[j] *= units[j];
            return change;
        }
    };

    static any_bits least_damping() { return ldexp(any_bits(1), -10); }
    /// With so much, a step hardly moves the point: it lies in a minimum of the miss.
    static constexpr double hopeless_damping = 0x1p24;

    linear_model linearised(const point& at, const wide_vector* across) const {
        wide_vector all = units(at);
        if (across == nullptr) all.back() = 0;
        linear_model model{all, curve_.equations(at)};
        for (std::size_t j = 0; j + 1 < all.size(); ++j)
            if (curve_.is_held(at, j)) model.units[j] = 0;
        for (std::size_t i = 0; i < model.equations.size(); ++i) {
            auto& [slopes, wanted] = model.equations[i];
            any_bits squares = 0;
            for (auto& [j, slope] : slopes) squares += pow(slope *= all[j], 2);
            // Without slopes, no move would mend a miss.
            if (squares == 0) squares = i < at.miss.size() && at.miss[i] != 0 ? pow(at.miss[i], 2) : 1;
            const any_bits& weight = model.weights.emplace_back(1 / sqrt(squares));
            for (auto& [j, slope] : slopes) slope *= model.units[j] == 0 ? 0 : weight;
            if (i < at.miss.size()) wanted = -weight * at.miss[i];
        }
        if (across != nullptr) model.equations.push_back(model.along(*across));
        return model;
    }

    const Curve& curve_;
};

} // namespace furiko::detail
