#pragma once

#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/detail/methods/runge_kutta/elimination.hpp>
#include <map>

namespace furiko::detail {

/// The matrix 1 - h J a of an implicit step, where J is the Jacobian and a has a row for each stage.
/// Component k of stage i is unknown number k s + i, so each entry of J makes a block of s by s.
///
/// A sparse J is eliminated block by block, with exchanges only within a block. If that loses digits,
/// Newton's method converges more slowly or the step is shortened, but the solution is the same.
template <scalar T>
class stage_matrix {
public:
    stage_matrix(std::vector<T> a, std::size_t stages, std::size_t size)
        : a_(std::move(a)), s_(stages), n_(size), column_(s_) {}

    void shape(const sparsity& entries, const elimination& order) {
        entries_ = entries;
        pivots_ = order.pivots();
        if (pivots_.empty()) {
            if (diagonal_.size() != 1) diagonal_.assign(1, lu_matrix<T>(n_ * s_));
            return;
        }
        diagonal_.assign(n_, lu_matrix<T>(s_));
        places_.assign(n_, {});
        std::size_t count = 0;
        for (const auto& [k, right, below] : pivots_) {
            places_[k][k] = count++;
            for (const std::size_t column : right) places_[k][column] = count++;
            for (const std::size_t row : below) places_[row][k] = count++;
        }
        blocks_.resize(count * s_ * s_);
    }

    /// The slopes are the entries of J, and each component has a weight. False if the matrix is singular.
    bool factor(const std::vector<T>& slopes, const T& h, const std::vector<T>& weights) {
        if (pivots_.empty()) {
            lu_matrix<T>& whole = diagonal_[0];
            whole.set_identity();
            for (std::size_t e = 0; e < slopes.size(); ++e) {
                const T scaled = h * slopes[e];
                const auto [k, l] = entries_[e];
                for (std::size_t i = 0; i < s_; ++i)
                    for (std::size_t j = 0; j < s_; ++j)
                        whole(k * s_ + i, l * s_ + j) -= a_[i * s_ + j] * scaled;
            }
            weights_.clear();
            for (const T& each : weights) weights_.insert(weights_.end(), s_, each);
            return whole.factor(weights_);
        }
        std::fill(blocks_.begin(), blocks_.end(), T(0));
        for (std::size_t e = 0; e < slopes.size(); ++e) {
            const T scaled = h * slopes[e];
            T* entry = block(entries_[e].first, entries_[e].second);
            for (std::size_t j = 0; j < s_; ++j)
                for (std::size_t i = 0; i < s_; ++i) *entry++ -= a_[i * s_ + j] * scaled;
        }
        return std::all_of(pivots_.begin(), pivots_.end(),
                           [&](const pivot& each) { return eliminate(each); });
    }

    /// Replaces b by the solution.
    void solve(std::vector<T>& b) {
        if (pivots_.empty()) return diagonal_[0].solve(b);
        for (const auto& [k, right, below] : pivots_) {
            divide(&b[k * s_], k);
            for (const std::size_t row : below) subtract(&b[row * s_], block(row, k), &b[k * s_]);
        }
        for (std::size_t place = pivots_.size(); place-- > 0;) {
            const pivot& each = pivots_[place];
            for (const std::size_t column : each.right)
                subtract(&b[each.index * s_], block(each.index, column), &b[column * s_]);
        }
    }

private:
    using pivot = elimination::pivot;

    /// Column after column.
    T* block(std::size_t row, std::size_t column) { return &blocks_[places_[row][column] * s_ * s_]; }

    /// Divides a column by block k of the diagonal.
    void divide(T* column, std::size_t k) {
        std::copy_n(column, s_, column_.begin());
        diagonal_[k].solve(column_);
        std::copy_n(column_.begin(), s_, column);
    }
    /// Subtracts a block times a column.
    void subtract(T* from, const T* factor, const T* column) const {
        for (std::size_t i = 0; i < s_; ++i) {
            T rest = from[i];
            for (std::size_t j = 0; j < s_; ++j) rest -= factor[j * s_ + i] * column[j];
            from[i] = rest;
        }
    }

    bool eliminate(const pivot& each) {
        const std::size_t k = each.index;
        const T* own = block(k, k);
        for (std::size_t j = 0; j < s_; ++j)
            for (std::size_t i = 0; i < s_; ++i) diagonal_[k](i, j) = own[j * s_ + i] + (i == j ? 1 : 0);
        if (!diagonal_[k].factor()) return false;
        for (const std::size_t column : each.right) {
            T* upper = block(k, column);
            for (std::size_t j = 0; j < s_; ++j) divide(upper + j * s_, k);
            for (const std::size_t row : each.below) {
                T *target = block(row, column), *lower = block(row, k);
                for (std::size_t j = 0; j < s_; ++j) subtract(target + j * s_, lower, upper + j * s_);
            }
        }
        return true;
    }

    std::vector<T> a_;
    std::size_t s_, n_;
    sparsity entries_;
    std::vector<pivot> pivots_;
    std::vector<lu_matrix<T>> diagonal_; ///< or the whole matrix, if there are no pivots
    std::vector<std::map<std::size_t, std::size_t>> places_;
    std::vector<T> blocks_, column_, weights_;
};

} // namespace furiko::detail
