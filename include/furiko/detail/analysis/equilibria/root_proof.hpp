#pragma once

#include <furiko/detail/analysis/equilibria/root_curve.hpp>
#include <furiko/detail/analysis/proved_matrices.hpp>
#include <furiko/detail/digits/proof/formulas.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>

namespace furiko::detail {

/// Lemma 29: proves that a root of some equations lies near an approximate one. It throws `no_proof` if it
/// cannot.
class root_proof {
public:
    /// The root is this near in every unknown.
    proof::bound radius;
    /// These hold the derivatives by each unknown, all over that box.
    std::vector<proof::balls> columns;

    /// `written` has the model's rates with nothing simplified. From them and the unknowns, `equations` makes
    /// as many functions as there are unknowns.
    root_proof(const tape& written,
               const std::function<expressions(const tape&, const expressions&)>& equations,
               const wide_vector& centre)
        : m_(centre.size()) {
        const tape rates = proof::in_primitives(written);
        const tape function = proof::for_balls(keeping([&](recording& session) {
            const expressions unknowns = session.inputs(m_);
            expressions outputs = equations(rates, unknowns);
            const expressions slopes = jacobian(outputs, unknowns);
            outputs.insert(outputs.end(), slopes.begin(), slopes.end());
            return outputs;
        }));

        const proof::balls miss = take(function, centre, 0);
        const auto middles = generate_state<wide_matrix>(m_, [&](std::size_t j) {
            return generate_state<wide_vector>(m_, [&](std::size_t i) { return columns[j][i].middle; });
        });
        const std::optional<wide_matrix> c = inverse_of_transpose(middles);
        radius =
            c ? proof::up(2 * newton_step_bound(*c, miss) + proof::negligible()) : proof::bound(infinity);
        if (proof::is_bounded(radius)) take(function, centre, radius);
        if (!proof::is_bounded(radius) || !halves_distances(*c, columns))
            throw no_proof{"the point is not a simple one, as within a family or at a bifurcation"};
    }

private:
    static tape keeping(const std::function<expressions(recording&)>& function) {
        const keeping_rounded rounded;
        return record([&](recording& session) {
            session.builder().keeps = {.keeps_domains = true};
            return function(session);
        });
    }

    /// Returns the equations' values over a box, and keeps their derivatives.
    proof::balls take(const tape& function, const wide_vector& centre, const proof::bound& reach) {
        const proof::balls nodes =
            proof::evaluate_nodes(function, proof::box_of(centre, proof::bounds(m_, reach)));
        const auto require_bounded = [&](node_id id) {
            if (!proof::is_bounded(nodes[id].most()))
                throw no_proof{"the model is not smooth there, as on a switch or at a 0/0"};
            return nodes[id];
        };
        for (node_id id = 0; id < function.size(); ++id)
            if (is_switch(function.nodes[id].op)) require_bounded(id);
        columns.assign(m_, {});
        for (std::size_t k = 0; k < m_ * m_; ++k)
            columns[k % m_].push_back(require_bounded(function.outputs[m_ + k]));
        return generate_state<proof::balls>(
            m_, [&](std::size_t i) { return require_bounded(function.outputs[i]); });
    }

    std::size_t m_;
};

/// Lemma 25 for a Jacobian. An eigenvalue that lacks eigenvectors, as at critical damping, has them in a
/// matrix nearby.
inline proof::bound eigenvalue_radius(const std::vector<proof::balls>& columns, wide_matrix rows,
                                      const std::vector<wide_eigenvalue>& values) {
    const proof::bound plain = eigenvalue_bound::of(columns, rows, values);
    any_bits size = 0;
    for (const wide_vector& row : rows) size = fmax(size, length_of(row));
    if (plain < proof::size_of(ldexp(size, -working_bits() / 3))) return plain;

    for (std::size_t i = 0; i < rows.size(); ++i)
        for (std::size_t j = 0; j < rows.size(); ++j)
            rows[i][j] += ldexp(size, -working_bits() / 2) * scattered(i, j);
    std::vector<wide_eigenvalue> moved = eigenvalues_of(rows).value_or(std::vector<wide_eigenvalue>());
    const proof::bound own = eigenvalue_bound::of(columns, rows, moved);
    proof::bound apart = 0;
    for (const wide_eigenvalue& each : values) {
        const auto gap = [&](const wide_eigenvalue& other) {
            return proof::up(proof::distance({other.real}, each.real) +
                             proof::distance({other.imag}, each.imag));
        };
        const auto nearest =
            std::min_element(moved.begin(), moved.end(), [&](auto& a, auto& b) { return gap(a) < gap(b); });
        if (nearest == moved.end()) return plain;
        apart = proof::larger(apart, gap(*nearest));
        moved.erase(nearest);
    }
    return plain < own + apart ? plain : proof::up(own + apart);
}

} // namespace furiko::detail
