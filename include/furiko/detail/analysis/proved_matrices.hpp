#pragma once

#include <furiko/detail/analysis/eigenvalues.hpp>
#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/detail/digits/proof/ball.hpp>

namespace furiko::detail {

struct no_proof {
    std::string reason;
    bool is_cancelled = false;
};

inline proof::ball product(const wide_vector& row, const proof::balls& column) {
    proof::ball total;
    for (std::size_t j = 0; j < row.size(); ++j) total = total + proof::ball{row[j]} * column[j];
    return total;
}

/// The rows of the inverse of a matrix with these columns, if it has one.
inline std::optional<wide_matrix> inverse_of_transpose(const wide_matrix& columns) {
    const std::size_t n = columns.size();
    lu_matrix<any_bits> transposed(n);
    for (std::size_t k = 0; k < n; ++k)
        for (std::size_t i = 0; i < n; ++i) transposed(k, i) = columns[k][i];
    if (!transposed.factor()) return {};
    wide_matrix rows(n, wide_vector(n));
    for (std::size_t i = 0; i < n; ++i) {
        rows[i][i] = 1;
        transposed.solve(rows[i]);
    }
    return rows;
}

/// Lemma 15: at least |C F|, by its largest component.
inline proof::bound newton_step_bound(const wide_matrix& c, const proof::balls& miss) {
    proof::bound step = 0;
    for (const wide_vector& row : c) step = proof::larger(step, product(row, miss).most());
    return step;
}

/// Lemma 15: whether |1 - C F'| is at most 1/2, for every F' within these columns.
inline bool halves_distances(const wide_matrix& c, const std::vector<proof::balls>& columns) {
    proof::bounds row_sums(c.size(), 0);
    for (std::size_t k = 0; k < c.size(); ++k)
        for (std::size_t i = 0; i < c.size(); ++i)
            row_sums[i] += (proof::ball{i == k ? 1 : 0} - product(c[i], columns[k])).most();
    return proof::up(proof::largest(row_sums)) <= 0.5;
}

/// Lemma 25: bounds the eigenvalues of a matrix of balls. In a basis V of approximate eigenvectors it is a
/// normal matrix D plus a small rest, and Bauer and Fike's theorem says that the rest moves no eigenvalue by
/// more than its norm.
class eigenvalue_bound {
public:
    /// Each true eigenvalue has one of its own among `values`, which is this near. `columns` enclose the
    /// matrix, and `rows` approximate it.
    static proof::bound of(const std::vector<proof::balls>& columns, const wide_matrix& rows,
                           const std::vector<wide_eigenvalue>& values) {
        eigenvalue_bound basis(rows);
        for (const wide_eigenvalue& each : values)
            if (each.imag >= 0 && !basis.add(each)) return infinity;
        return basis.vectors_.size() == rows.size() ? basis.radius(columns) : infinity;
    }

private:
    using ball = proof::ball;

    explicit eigenvalue_bound(const wide_matrix& rows) : rows_(rows), n_(rows.size()) {}

    wide_vector shifted_times(const any_bits& shift, const wide_vector& x) const {
        return generate_state<wide_vector>(
            n_, [&](std::size_t i) { return dot<any_bits>(rows_[i], x) - shift * x[i]; });
    }

    /// By inverse iteration. A complex pair has two real vectors, which the matrix turns into each other.
    bool add(const wide_eigenvalue& value) {
        lu_matrix<any_bits> singular(n_);
        wide_vector vector(n_);
        for (std::size_t j = 0; j < n_; ++j) {
            wide_vector column(n_);
            column[j] = 1;
            column = shifted_times(value.real, column);
            if (value.imag != 0) column = shifted_times(value.real, column);
            column[j] += value.imag * value.imag + ldexp(any_bits(1), -working_bits() * 2 / 3);
            for (std::size_t i = 0; i < n_; ++i) singular(i, j) = column[i];
            // Equal eigenvalues get different vectors from different starts.
            vector[j] = (j == vectors_.size() ? 64 : 1) + (j + 1) * (vectors_.size() + 1) * 37 % 61;
        }
        if (!singular.factor()) return false;
        for (int round = 0; round < 2; ++round) singular.solve(vector);
        const any_bits length = length_of(vector);
        for (any_bits& each : vector) each /= length;
        const std::size_t first = vectors_.size();
        vectors_.push_back(vector);
        images_.push_back({{first, value.real}});
        if (value.imag == 0) return true;
        for (any_bits& each : vectors_.emplace_back(shifted_times(value.real, vector))) each /= value.imag;
        images_[first].emplace_back(first + 1, value.imag);
        images_.push_back({{first + 1, value.real}, {first, -value.imag}});
        return true;
    }

    /// For any matrix W, the rest is (W V)^-1 W (M V - V D). Discs that overlap may have swapped their
    /// eigenvalues.
    proof::bound radius(const std::vector<proof::balls>& columns) const {
        const std::optional<wide_matrix> w = inverse_of_transpose(vectors_);
        if (!w) return infinity;
        proof::bound rest = 0, miss = 0;
        for (std::size_t k = 0; k < n_; ++k) {
            proof::balls residual(n_);
            for (std::size_t i = 0; i < n_; ++i) {
                for (std::size_t j = 0; j < n_; ++j)
                    residual[i] = residual[i] + columns[j][i] * ball{vectors_[k][j]};
                for (const auto& [l, factor] : images_[k])
                    residual[i] = residual[i] - ball{factor} * ball{vectors_[l][i]};
            }
            for (std::size_t i = 0; i < n_; ++i) {
                rest += product((*w)[i], residual).most();
                miss +=
                    distance(product((*w)[i], proof::box_of(vectors_[k], proof::bounds(n_))), i == k ? 1 : 0);
            }
        }
        return proof::up(miss) < 0.5 ? proof::up(2 * static_cast<double>(n_) * 2 * rest)
                                     : proof::bound(infinity);
    }

    const wide_matrix& rows_;
    std::size_t n_;
    wide_matrix vectors_;                                               ///< the columns of V
    std::vector<std::vector<std::pair<std::size_t, any_bits>>> images_; ///< those of D, without their zeros
};

} // namespace furiko::detail
