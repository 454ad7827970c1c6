#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <furiko/basics/state.hpp>
#include <span>
#include <utility>
#include <vector>

// Small dense systems. Element (i, j) of an n by n matrix is at [i * n + j].
namespace furiko::detail {

/// Replaces b by the solution of a x = b, by LDL^T. Only the upper triangle of a is read, and it is
/// overwritten. A positive definite matrix needs no pivoting, so nothing branches and the tape can record it.
/// A matrix with only `Band` diagonals above the main one has element (i, j) at [i * Band + j].
template <std::size_t Band = std::dynamic_extent, class Matrix, state_vector Vector>
void solve_positive_definite(Matrix& a, Vector& b) {
    const std::size_t n = size_of(b);
    const std::size_t row = Band == std::dynamic_extent ? n : Band;
    const auto row_end = [&](std::size_t i) { return std::min(n, i + row + 1); };
    for (std::size_t i = 0; i < n; ++i) {
        a[i * row + i] = 1 / a[i * row + i]; // the only division of this row
        for (std::size_t j = i + 1; j < row_end(i); ++j) {
            const value_t<Vector> factor = a[i * row + j] * a[i * row + i];
            for (std::size_t k = j; k < row_end(i); ++k) a[j * row + k] -= factor * a[i * row + k];
            at(b, j) -= factor * at(b, i);
            a[i * row + j] = factor;
        }
    }
    for (std::size_t i = n; i-- > 0;) {
        at(b, i) *= a[i * row + i];
        for (std::size_t j = row_end(i) - 1; j > i; --j) at(b, i) -= a[i * row + j] * at(b, j);
    }
}

/// A square matrix and its LU decomposition with row pivoting. Fill it, `factor` it, then `solve` as often as
/// needed. Only the constructor allocates. An `expression` cannot be compared while it is recorded, so a
/// matrix of those uses `eliminate` and `substitute_back`, with a choice of pivots of its own.
template <number T>
class lu_matrix {
public:
    explicit lu_matrix(std::size_t n) : n_(n), elements_(n * n), pivots_(n) {}

    std::size_t size() const { return n_; }
    T& operator()(std::size_t i, std::size_t j) { return elements_[i * n_ + j]; }
    const T& operator()(std::size_t i, std::size_t j) const { return elements_[i * n_ + j]; }

    void set_identity() {
        for (T& each : elements_) each = 0;
        for (std::size_t i = 0; i < n_; ++i) (*this)(i, i) = 1;
    }

    /// False if the matrix is singular or not finite. Zeros are skipped, which makes a banded one cheap.
    /// Rows of different units need `weights` for the choice of pivots, which are exchanged with them.
    [[nodiscard]] bool factor(std::span<T> weights = {}) {
        using std::abs, std::swap;
        lu_matrix& a = *this;
        const auto choose_largest = [&](std::size_t k) {
            std::size_t& pivot = pivots_[k] = k;
            const auto size = [&](std::size_t i) {
                return weights.empty() ? T(abs(a(i, k))) : T(abs(a(i, k)) * weights[i]);
            };
            T largest = size(k);
            for (std::size_t i = k + 1; i < n_; ++i)
                if (T own = size(i); own > largest) {
                    largest = std::move(own);
                    pivot = i;
                }
            if (!weights.empty()) swap(weights[k], weights[pivot]);
            if (a(pivot, k) == 0 || !in_range(a(pivot, k))) return false;
            if (pivot != k)
                for (std::size_t j = 0; j < n_; ++j) swap(a(k, j), a(pivot, j));
            return true;
        };
        return eliminate(false, choose_largest, [](std::size_t, std::size_t) {});
    }

    /// Of the matrix that has been factored.
    T determinant() const {
        T product = 1;
        for (std::size_t i = 0; i < n_; ++i) product *= pivots_[i] == i ? (*this)(i, i) : -(*this)(i, i);
        return product;
    }

    /// Replaces b by the solution of a x = b.
    template <class Vector>
    void solve(Vector& b) const {
        using std::swap;
        const lu_matrix& a = *this;
        for (std::size_t i = 0; i < n_; ++i) {
            if (pivots_[i] != i) swap(at(b, i), at(b, pivots_[i]));
            for (std::size_t j = 0; j < i; ++j) at(b, i) -= a(i, j) * at(b, j);
        }
        substitute_back(b);
    }

    /// Gaussian elimination, which leaves the multipliers below the diagonal. choose_pivot(k) may exchange
    /// rows before column k is cleared, and returns false to give up. subtracted(i, k) is called once row i
    /// has lost its multiple of row k. Of a symmetric matrix without exchanges, only the upper triangle is
    /// computed.
    template <class ChoosePivot, class Subtracted>
    bool eliminate(bool symmetric, const ChoosePivot& choose_pivot, const Subtracted& subtracted) {
        lu_matrix& a = *this;
        for (std::size_t k = 0; k < n_; ++k) {
            if (!choose_pivot(k)) return false;
            for (std::size_t i = k + 1; i < n_; ++i) {
                if (symmetric) a(i, k) = a(k, i);
                if (is_zero(a(i, k))) continue;
                const T multiplier = a(i, k) /= a(k, k);
                for (std::size_t j = symmetric ? i : k + 1; j < n_; ++j)
                    if (needs_term(a(k, j))) a(i, j) -= multiplier * a(k, j);
                subtracted(i, k);
            }
        }
        return true;
    }

    /// Replaces b by the solution of u x = b, where u is the upper triangle.
    template <class Vector>
    void substitute_back(Vector& b) const {
        const lu_matrix& a = *this;
        for (std::size_t i = n_; i-- > 0;) {
            for (std::size_t j = i + 1; j < n_; ++j)
                if (needs_term(a(i, j))) at(b, i) -= a(i, j) * at(b, j);
            at(b, i) /= a(i, i);
        }
    }

    /// For an expression: whether it is the constant zero.
    static bool is_zero(const T& x) {
        if constexpr (scalar<T>)
            return x == 0;
        else
            return x.constant_value() != nullptr && *x.constant_value() == 0;
    }

private:
    /// A product with zero would stay on a tape for good. A scalar multiplies about as fast as it tests.
    static bool needs_term(const T& factor) { return scalar<T> || !is_zero(factor); }

    std::size_t n_;
    std::vector<T> elements_;
    std::vector<std::size_t> pivots_;
};

} // namespace furiko::detail
