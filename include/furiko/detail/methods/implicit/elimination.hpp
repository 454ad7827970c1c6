#pragma once

#include <cstdint>
#include <furiko/detail/numbers/linkage.hpp>
#include <utility>
#include <vector>

namespace furiko::detail {

/// The rows and columns of the entries of a matrix that may not be zero. One may be listed twice.
using sparsity = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

/// An order of Gaussian elimination along the diagonal that keeps most zeros of a matrix, and the entries
/// that it fills in. Each pivot is the one that changes the fewest entries, which is Markowitz's rule. So a
/// band is found in whatever order its equations come.
class elimination {
public:
    /// Its entries lie from `first` up to `end` among the `columns`, in the order of their own pivots.
    struct row {
        std::uint32_t index, first, diagonal, end;
    };

    /// In the order of the pivots. There are none where they would not save three quarters of the work, since
    /// exchanging rows is then worth more.
    std::vector<row> rows;
    std::vector<std::uint32_t> columns;
    /// For each index of the matrix, its place among the rows.
    std::vector<std::uint32_t> places;

    elimination(std::size_t n, const sparsity& entries);

    bool is_full() const { return rows.empty(); }
    /// That it takes to factor the matrix.
    double products() const { return products_; }
    static double products_in_full(std::size_t n) {
        const auto size = static_cast<double>(n);
        return size * (size * size / 3 + size);
    }
    /// Of an entry among the columns.
    std::size_t place_of(std::size_t row_index, std::size_t column) const;

private:
    double products_ = 0;
};

/// Splits the indices into groups in which no two share an entry, by giving each the first group that has
/// room.
std::vector<std::vector<std::size_t>> independent_groups(std::size_t n, const sparsity& entries);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/methods/implicit/elimination.ipp>
#endif
