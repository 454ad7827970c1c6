#pragma once

#include <furiko/basics/state.hpp>
#include <furiko/detail/methods/implicit/elimination.hpp>
#include <memory>
#include <type_traits>

namespace furiko::detail {

/// Calls use(s), with a constant for the stages that radau usually has in double, so that the compiler
/// unrolls its loops.
template <class T, class Use>
auto with_known_stages(std::size_t s, const Use& use) {
    if constexpr (std::same_as<T, double>) {
        if (s == 3) return use(std::integral_constant<std::size_t, 3>());
        if (s == 4) return use(std::integral_constant<std::size_t, 4>());
        if (s == 8) return use(std::integral_constant<std::size_t, 8>());
    }
    return use(s);
}

/// A sparse matrix of s by s blocks, and its LU decomposition. Rows are exchanged only within a block. If
/// that loses digits, Newton's method converges more slowly or not at all, but its solution is the same.
template <scalar T>
class block_factors {
public:
    block_factors(std::shared_ptr<const elimination> order, std::size_t s)
        : order_(std::move(order)), s_(s), blocks_(order_->columns.size() * s * s),
          places_(order_->rows.size()), scratch_(s), pivots_(s) {}

    /// Column after column.
    T* block(std::size_t place) { return &blocks_[place * s_ * s_]; }

    void set_identity() {
        std::fill(blocks_.begin(), blocks_.end(), T(0));
        for (const elimination::row& row : order_->rows)
            for (std::size_t i = 0; i < s_; ++i) block(row.diagonal)[i * s_ + i] = 1;
    }

    /// Row by row. It leaves L with the inverses of its diagonal blocks, and U with ones there. False if one
    /// is singular.
    bool factor() {
        return with_known_stages<T>(s_, [this](auto s) {
            const std::vector<std::uint32_t>& columns = order_->columns;
            for (const elimination::row& row : order_->rows) {
                for (std::uint32_t e = row.first; e < row.end; ++e) places_[columns[e]] = e;
                for (std::uint32_t e = row.first; e < row.diagonal; ++e) {
                    const elimination::row& above = order_->rows[order_->places[columns[e]]];
                    for (std::uint32_t u = above.diagonal + 1; u < above.end; ++u)
                        for (std::size_t j = 0; j < s; ++j)
                            subtract(block(places_[columns[u]]) + j * s, block(e), block(u) + j * s, s);
                }
                if (!invert(block(row.diagonal), s)) return false;
                for (std::uint32_t e = row.diagonal + 1; e < row.end; ++e)
                    for (std::size_t j = 0; j < s; ++j) multiply(block(e) + j * s, block(row.diagonal), s);
            }
            return true;
        });
    }

    /// Replaces b by the solution.
    void solve(std::vector<T>& b) {
        with_known_stages<T>(s_, [&](auto s) {
            const std::vector<std::uint32_t>& columns = order_->columns;
            for (const elimination::row& row : order_->rows) {
                for (std::uint32_t e = row.first; e < row.diagonal; ++e)
                    subtract(&b[row.index * s], block(e), &b[columns[e] * s], s);
                multiply(&b[row.index * s], block(row.diagonal), s);
            }
            for (std::size_t k = order_->rows.size(); k-- > 0;) {
                const elimination::row& row = order_->rows[k];
                for (std::uint32_t e = row.diagonal + 1; e < row.end; ++e)
                    subtract(&b[row.index * s], block(e), &b[columns[e] * s], s);
            }
        });
    }

private:
    /// Room for a column, which the compiler keeps in registers if it knows the size.
    template <class Size>
    auto room(Size /*s*/) {
        if constexpr (std::integral<Size>)
            return scratch_.data();
        else
            return std::array<T, Size::value>();
    }

    template <class Size>
    [[gnu::always_inline]] auto product(const T* factor, const T* column, Size size) {
        const std::size_t s = size;
        auto total = room(size);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < s; ++i) total[i] = factor[i] * column[0];
#pragma GCC unroll 8
        for (std::size_t j = 1; j < s; ++j)
#pragma GCC unroll 8
            for (std::size_t i = 0; i < s; ++i) total[i] += factor[j * s + i] * column[j];
        return total;
    }
    /// Subtracts a block times a column.
    template <class Size>
    [[gnu::always_inline]] void subtract(T* from, const T* factor, const T* column, Size size) {
        const std::size_t s = size;
        const auto total = product(factor, column, size);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < s; ++i) from[i] -= total[i];
    }
    template <class Size>
    [[gnu::always_inline]] void multiply(T* column, const T* factor, Size size) {
        const std::size_t s = size;
        const auto total = product(factor, column, size);
#pragma GCC unroll 8
        for (std::size_t i = 0; i < s; ++i) column[i] = total[i];
    }

    /// By the method of Gauss and Jordan, in place, with exchanges of columns.
    template <class Size>
    bool invert(T* a, Size size) {
        using std::abs, std::swap;
        const std::size_t s = size;
        for (std::size_t k = 0; k < s; ++k) {
            std::size_t& pivot = pivots_[k] = k;
            for (std::size_t j = k + 1; j < s; ++j)
                if (abs(a[j * s + k]) > abs(a[pivot * s + k])) pivot = j;
            if (pivot != k) std::swap_ranges(a + k * s, a + (k + 1) * s, a + pivot * s);
            if (a[k * s + k] == 0 || !in_range(a[k * s + k])) return false;
            const T inverse = 1 / std::exchange(a[k * s + k], T(1));
            for (std::size_t i = 0; i < s; ++i) a[k * s + i] *= inverse;
            for (std::size_t j = 0; j < s; ++j) {
                if (j == k) continue;
                const T multiple = std::exchange(a[j * s + k], T(0));
#pragma GCC unroll 8
                for (std::size_t i = 0; i < s; ++i) a[j * s + i] -= multiple * a[k * s + i];
            }
        }
        for (std::size_t k = s; k-- > 0;)
            for (std::size_t j = 0; pivots_[k] != k && j < s; ++j) swap(a[j * s + k], a[j * s + pivots_[k]]);
        return true;
    }

    std::shared_ptr<const elimination> order_;
    std::size_t s_;
    std::vector<T> blocks_;
    std::vector<std::uint32_t> places_; ///< of the present row's columns
    std::vector<T> scratch_;
    std::vector<std::size_t> pivots_;
};

} // namespace furiko::detail
