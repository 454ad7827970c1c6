#pragma once

#include <cmath>
#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/recording.hpp>
#include <utility>
#include <vector>

namespace furiko::detail {

/// Records a choice between rows i and j, which puts the larger element of column i on the diagonal.
inline void exchange_if_larger(lu_matrix<expression>& a, expressions& b, std::size_t i, std::size_t j) {
    using matrix = lu_matrix<expression>;
    if (matrix::is_zero(a(j, i))) return;
    // The 3 keeps elements of equal size from changing places at every rounding error.
    const expression_condition larger =
        matrix::is_zero(a(i, i)) ? expression_condition(1) : 3 * (a(i, i) * a(i, i)) < a(j, i) * a(j, i);
    const auto exchange = [&](expression& upper, expression& lower) {
        const expression kept = upper;
        upper = larger.choose(lower, kept);
        lower = larger.choose(kept, lower);
    };
    for (std::size_t k = i; k < a.size(); ++k) exchange(a(i, k), a(j, k));
    exchange(b[i], b[j]);
}

/// Records the solution of a x = b in b, and returns the eliminated matrix. The matrix is symmetric, with
/// element (i, j) at [i * n + j]. A definite one needs no exchanges of rows. Any other, such as a metric of
/// space-time, can have a zero on its diagonal without being singular, so exchanges are recorded as selects.
inline lu_matrix<expression> eliminate(const expressions& matrix, expressions& b, bool definite) {
    const std::size_t n = b.size();
    lu_matrix<expression> a(n);
    for (std::size_t i = 0; i < n * n; ++i) a(i / n, i % n) = matrix[i];
    const auto choose_pivot = [&](std::size_t k) {
        for (std::size_t i = k + 1; i < n && !definite; ++i) exchange_if_larger(a, b, k, i);
        return true;
    };
    a.eliminate(definite, choose_pivot, [&](std::size_t i, std::size_t k) { b[i] -= a(i, k) * b[k]; });
    a.substitute_back(b);
    return a;
}

/// The pivots of the elimination, and then a number that is finite where the matrix is.
inline expressions pivots_of(const expressions& matrix, std::size_t n, bool definite) {
    expressions unused(n);
    const lu_matrix<expression> eliminated = eliminate(matrix, unused, definite);
    expressions outputs(n + 1);
    for (std::size_t i = 0; i < n; ++i) outputs[i] = eliminated(i, i);
    for (const expression& element : matrix)
        if (element.id() != tape_builder::zero) outputs[n] += element;
    return outputs;
}

enum class matrix_kind { undefined, singular, definite, indefinite };

/// Judges a matrix by the tape of `pivots_of`. A pivot counts as zero if it is all rounding error, which
/// shows when the precision changes. Unlike a tolerance, that does not depend on the units.
class matrix_inspector {
public:
    explicit matrix_inspector(tape pivots) : pivots_(std::move(pivots)), rough_(pivots_), fine_(pivots_) {}

    matrix_kind at(const std::vector<any_bits>& point, int bits) {
        // Hardware floats settle nearly every case, which matters to a large ensemble.
        const matrix_kind quick = judge(outputs(rough_, point), outputs(fine_, point));
        if (quick == matrix_kind::definite || quick == matrix_kind::indefinite) return quick;
        return judge(outputs_at(bits, point), outputs_at(2 * bits, point));
    }

private:
    template <class T>
    static std::vector<T> outputs(tape_evaluator<T>& evaluator, const std::vector<any_bits>& point) {
        evaluator.run(
            generate_state<std::vector<T>>(point.size(), [&](std::size_t i) { return narrow<T>(point[i]); }));
        return generate_state<std::vector<T>>(evaluator.outputs(),
                                              [&](std::size_t i) { return evaluator.output(i); });
    }

    std::vector<any_bits> outputs_at(int bits, const std::vector<any_bits>& point) const {
        const bits_scope scope(bits);
        tape_evaluator<any_bits> evaluator(pivots_);
        return outputs(evaluator, point);
    }

    template <class Rough, class Fine>
    static matrix_kind judge(const std::vector<Rough>& rough, const std::vector<Fine>& fine) {
        using std::abs;
        if (!in_range(fine.back())) return matrix_kind::undefined;
        bool same_sign = true;
        for (std::size_t i = 0; i + 1 < fine.size(); ++i) {
            if (!(4 * abs(rough[i] - fine[i]) < abs(fine[i]))) return matrix_kind::singular;
            same_sign &= (fine[i] > 0) == (fine[0] > 0);
        }
        return same_sign ? matrix_kind::definite : matrix_kind::indefinite;
    }

    tape pivots_;
    tape_evaluator<float> rough_;
    tape_evaluator<double> fine_;
};

} // namespace furiko::detail
