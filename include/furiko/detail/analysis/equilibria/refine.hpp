#pragma once

#include <furiko/detail/analysis/equilibria/problem.hpp>
#include <furiko/detail/analysis/equilibria/root_proof.hpp>
#include <furiko/detail/loop/results.hpp>
#include <furiko/detail/tape/rounded_constants.hpp>

// From a guess to an equilibrium with all the digits of the scalar.
namespace furiko::detail {

/// Sets to zero the unknowns that have so many leading zeros in their units.
inline root with_zeros(const root_corrector& newton, root at, int bits, bool also_parameter) {
    const wide_vector units = newton.units(at);
    for (std::size_t j = 0; j + (also_parameter ? 0 : 1) < units.size(); ++j)
        if (abs(at.unknowns[j]) < ldexp(units[j], -bits)) at.unknowns[j] = 0;
    return at;
}

/// Takes a root to all its bits. A tiny component may be rounding that stands for zero, and a miss that does
/// not shrink may be that of a double root or of none. Many more bits tell.
inline outcome polish(const equilibrium_problem& given, const root_curve& curve, root_corrector& newton,
                      root& best, const wide_vector* across = nullptr) {
    outcome ending = newton.refine(best, given.bits(), across);
    if (ending != outcome::finished ||
        (!newton.has_stalled &&
         with_zeros(newton, best, given.scalar.bits() + 24, false).unknowns == best.unknowns))
        return ending;
    const bits_scope scope(given.bits() + std::max(given.scalar.bits(), 512));
    ending = newton.refine(best, working_bits(), across);
    root plain = curve.evaluated(with_zeros(newton, best, working_bits() * 2 / 5, false));
    if (newton.converge(plain, 0, across) != outcome::finished) return ending;
    best = std::move(plain);
    return outcome::finished;
}

/// Newton's method from a guess, at the working precision. `guess` has all unknowns.
inline outcome approach(root_curve& curve, root_corrector& newton, const wide_vector& guess, root& best,
                        int most_iterations) {
    curve.sizes = component_sizes(std::span(guess).first(guess.size() - 1), 0);
    best = curve.evaluated({guess});
    // The guess may lie on a removable 0/0, or where all slopes vanish.
    outcome ending = newton.converge(best, most_iterations);
    if (best.unknowns == guess && ending != outcome::finished) {
        wide_vector aside = curve.units(best);
        for (std::size_t j = 0; j < aside.size(); ++j) aside[j] *= abs(scattered(j, 0));
        aside.emplace_back(0);
        best = newton.moved(best, aside, 0x1p-7);
        ending = newton.converge(best, most_iterations);
    }
    if (ending == outcome::finished) curve.sizes.renew(best.unknowns);
    return ending;
}

/// From a little way off, Newton's method comes back to an isolated equilibrium, however slowly.
inline bool is_isolated(const root_curve& curve, root_corrector& newton, const root& at) {
    const bits_scope scope(128);
    wide_vector aside = curve.units(at);
    for (std::size_t j = 0; j < aside.size(); ++j) aside[j] *= scattered(j, 1);
    aside.emplace_back(0);
    root other = newton.moved(at, aside, 0x1p-12);
    return newton.converge(other, 500) != outcome::finished ||
           newton.norm(at, root_corrector::chord(at, other)) < 0x1p-24;
}

/// An equilibrium with its eigenvalues, on its way to the caller.
class equilibrium_answer {
public:
    wide_vector point; ///< the components, and then the parameters
    wide_matrix jacobian;
    std::vector<wide_eigenvalue> eigenvalues;
    core::equilibrium_result result{};

    /// The point is right to `bits`. Parts of eigenvalues that these do not tell from zero become zero, and
    /// so do the `zeros` smallest eigenvalues.
    equilibrium_answer(const equilibrium_problem& given, const root_curve& rates, wide_vector unknowns,
                       int bits, std::size_t zeros = 0, bool needs_all_bits = true)
        : point(std::move(unknowns)), given_(given) {
        const bits_scope scope(given.bits());
        for (any_bits& each : point) each = wide::rounded(each, bits); // so a multiple root may become exact
        jacobian = rates.evaluated({point}).jacobian(given.size, given.size);
        point.resize(given.size + given.parameters());
        result = attempt(given, point, outcome::finished, "");
        {
            const bits_scope fewer(needs_all_bits ? given.bits() : 53);
            bits = std::min(bits, working_bits());
            eigenvalues = eigenvalues_of(jacobian).value_or(eigenvalues);
        }
        if (eigenvalues.empty())
            result = attempt(given, point, outcome::not_converged, "the eigenvalues could not be found");
        any_bits noise = 0;
        for (const auto& [real, imag] : eigenvalues)
            noise = fmax(noise, ldexp(abs(real) + abs(imag), bits / 8 - bits));
        for (auto& [real, imag] : eigenvalues)
            for (any_bits* part : {&real, &imag})
                if (abs(*part) <= noise) *part = 0;
        std::stable_sort(eigenvalues.begin(), eigenvalues.end(), [](const auto& a, const auto& b) {
            return hypot(a.real, a.imag) < hypot(b.real, b.imag);
        });
        std::fill_n(eigenvalues.begin(), std::min(zeros, eigenvalues.size()), wide_eigenvalue{0, 0});
        sort_by_growth(eigenvalues, false);
        for (const auto& [real, imag] : eigenvalues) {
            result.eigenvalues.push_back({{real, given.scalar}, {imag, given.scalar}});
            result.unstable += real > 0 ? 1 : 0;
        }
    }

    /// It has only the state.
    static core::equilibrium_result attempt(const equilibrium_problem& given, wide_vector x, outcome ending,
                                            const std::string& reason) {
        core::equilibrium_result made{reals(std::span(x).first(given.size), given.scalar), ending};
        for (std::size_t i = given.size; i < given.start.size(); ++i)
            made.state.emplace_back(given.start[i], given.scalar);
        made.reason = reason;
        made.execution = given.how(reason);
        return made;
    }

    bool is_singular() const {
        return std::any_of(eigenvalues.begin(), eigenvalues.end(),
                           [](const wide_eigenvalue& each) { return each.real == 0 && each.imag == 0; });
    }
    void remark(const std::string& text) { result.reason += (result.reason.empty() ? "" : "; ") + text; }

    /// Proves a root of some equations, which begin with the rates. `is_meant` has the last word on its
    /// radius.
    void prove(const tape& written,
               const std::function<expressions(const tape&, const expressions&)>& equations,
               const wide_vector& centre, const std::function<bool(const proof::bound&)>& is_meant = {}) {
        const bits_scope scope(given_.bits() + 32);
        std::string missing = "there is no proof";
        try {
            if (given_.has_rounded_setting)
                throw no_proof{"a parameter that an event sets has a rounded value"};
            root_proof found(written, equations, centre);
            if (is_meant && !is_meant(found.radius)) throw no_proof{"the frequency may be zero"};
            result.radius = radius_around(point, found.radius);
            missing = "the eigenvalues are not proved";
            found.columns.resize(given_.size);
            for (proof::balls& column : found.columns) column.resize(given_.size);
            add_stability(eigenvalue_radius(found.columns, jacobian, eigenvalues));
        } catch (const no_proof& failure) {
            remark(missing + ", because " + failure.reason);
            rounded_numbers rounded;
            rounded.add(written);
            if (!rounded.is_empty()) remark(rounded.text());
            warn(result.execution, warning_kind::no_proof, result.reason);
        }
    }

    /// At these values of the parameters.
    void prove(const std::vector<exact>& parameters) {
        if (!given_.written || !result) return;
        prove(
            written_at(parameters), [](const tape& rates, const expressions& x) { return replay(rates, x); },
            copy_state<wide_vector>(std::span(point).first(given_.size)));
    }

    /// The rates as they were written, with these values for their last parameters.
    tape written_at(const std::vector<exact>& values) const {
        return with_constants(*given_.written, given_.written->inputs - values.size(), values);
    }

private:
    core::real radius_around(const wide_vector& centre, const proof::bound& radius) const {
        const core::state all = radii_around(
            centre,
            wide_vector(centre.size(), static_cast<any_bits>(proof::size_above(proof::exact_above(radius)))),
            given_.scalar);
        return *std::max_element(all.begin(), all.end());
    }

    void add_stability(const proof::bound& radius) {
        if (!proof::is_bounded(radius)) throw no_proof{"their eigenvectors cannot be told apart"};
        wide_vector parts;
        for (const auto& [real, imag] : eigenvalues) parts.insert(parts.end(), {real, imag});
        result.eigenvalue_radius = radius_around(parts, radius);
        // The largest real part decides.
        if (const int side = proof::ball{eigenvalues[0].real, radius}.sign(); side != 0)
            result.is_stable = side < 0;
    }

    const equilibrium_problem& given_;
};

} // namespace furiko::detail
