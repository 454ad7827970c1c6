#pragma once

#include <algorithm>
#include <utility>
#include <vector>

namespace furiko::detail {

/// The rows and columns of the entries of a matrix that are not zero.
using sparsity = std::vector<std::pair<std::size_t, std::size_t>>;

/// An order of Gaussian elimination along the diagonal that keeps most zeros of a matrix. Each pivot is the
/// one that changes the fewest entries, which is Markowitz's rule.
class elimination {
public:
    /// The columns that are left in its row, and the rows in its column.
    struct pivot {
        std::size_t index;
        std::vector<std::size_t> right{}, below{};
    };

    elimination(std::size_t n, const sparsity& entries) : n_(n), is_set_(n * n), in_row_(n), in_column_(n) {
        for (const auto& [row, column] : entries) set(row, column);
        std::vector<std::size_t> left(n);
        for (std::size_t k = 0; k < n; ++k) left[k] = k;
        const std::size_t full = n * n * n / 3;
        while (!left.empty() && 4 * work_ <= full) take_pivot(left);
        if (4 * work_ <= full) return;
        pivots_.clear();
        work_ = full;
    }

    /// Empty where this would not save three quarters of the work. Exchanging rows is then worth more.
    const std::vector<pivot>& pivots() const { return pivots_; }
    /// The size of a full matrix that takes as many products.
    std::size_t equivalent_size() const {
        std::size_t size = 1;
        while (size * size * size / 3 < work_) ++size;
        return size;
    }

private:
    void set(std::size_t row, std::size_t column) {
        if (row == column || is_set_[row * n_ + column]) return;
        is_set_[row * n_ + column] = true;
        ++in_row_[row];
        ++in_column_[column];
    }

    void take_pivot(std::vector<std::size_t>& left) {
        const auto cost = [&](std::size_t k) { return (in_row_[k] + 1) * (in_column_[k] + 1); };
        const auto best = std::min_element(left.begin(), left.end(),
                                           [&](std::size_t a, std::size_t b) { return cost(a) < cost(b); });
        pivot& next = pivots_.emplace_back(pivot{*best});
        work_ += cost(next.index);
        left.erase(best);
        for (const std::size_t k : left) {
            if (is_set_[next.index * n_ + k]) next.right.push_back(k);
            if (is_set_[k * n_ + next.index]) next.below.push_back(k);
        }
        for (const std::size_t column : next.right) --in_column_[column];
        for (const std::size_t row : next.below) {
            --in_row_[row];
            for (const std::size_t column : next.right) set(row, column);
        }
    }

    std::size_t n_, work_ = 0;
    std::vector<bool> is_set_;
    std::vector<std::size_t> in_row_, in_column_;
    std::vector<pivot> pivots_;
};

} // namespace furiko::detail
