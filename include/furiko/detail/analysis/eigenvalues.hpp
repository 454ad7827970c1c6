#pragma once

#include <furiko/analysis/eigenvalue.hpp>
#include <furiko/basics/state.hpp>
#include <furiko/detail/analysis/matrices.hpp>

namespace furiko::detail {

using wide_eigenvalue = eigenvalue<any_bits>;

/// Francis's double-shift QR algorithm. It stays in real arithmetic, so real eigenvalues come out real and
/// the others in conjugate pairs.
template <scalar T>
class eigenvalue_finder {
public:
    explicit eigenvalue_finder(const wide_matrix& matrix) : end_(matrix.size()) {
        for (const wide_vector& row : matrix) a_.push_back(cast_state<std::vector<T>>(row));
    }

    std::optional<std::vector<wide_eigenvalue>> solve() {
        using std::abs, std::ldexp;
        if (!std::all_of(a_.begin(), a_.end(), [](const auto& row) { return all_in_range(row); })) return {};
        balance();
        T negligible = 0;
        for (const auto& row : a_)
            for (const T& each : row)
                negligible = std::max<T>(negligible, ldexp(abs(each), 2 - working_bits()));
        make_hessenberg();
        std::vector<wide_eigenvalue> found;
        for (int tries = 1; end_ > 0; ++tries) {
            for (first_ = end_ - 1; first_ > 0 && abs(a_[first_][first_ - 1]) > negligible;) --first_;
            if (first_ > 0) a_[first_][first_ - 1] = 0;
            if (end_ - first_ <= 2) {
                split_off(found);
                tries = 0;
            } else if (tries > 100 + 4 * working_bits()) { // a repeated eigenvalue converges only linearly
                return std::nullopt;
            } else {
                sweep(tries % 10 == 0);
            }
        }
        return found;
    }

private:
    /// Parlett and Reinsch: components of very different sizes would cost the eigenvalues their digits.
    void balance() {
        using std::abs, std::ldexp;
        for (bool has_scaled = true; std::exchange(has_scaled, false);)
            for (std::size_t i = 0; i < end_; ++i) {
                T row = 0, column = 0;
                for (std::size_t j = 0; j < end_; ++j) {
                    if (j == i) continue;
                    row += abs(a_[i][j]);
                    column += abs(a_[j][i]);
                }
                // A triangular matrix could be scaled for ever.
                if (row == 0 || column == 0 || row + column < ldexp(abs(a_[i][i]), -4)) continue;
                const auto shift = static_cast<int>((top_bit(row) - top_bit(column)) / 2);
                if (!(2 * (ldexp(row, -shift) + ldexp(column, shift)) < row + column)) continue;
                for (std::size_t j = 0; j < end_; ++j) {
                    a_[i][j] = ldexp(a_[i][j], -shift);
                    a_[j][i] = ldexp(a_[j][i], shift);
                }
                has_scaled = true;
            }
    }

    /// A similarity transformation of the active block.
    void turn(std::size_t i, std::size_t j, const rotation<T>& by) {
        for (std::size_t k = first_; k < end_; ++k) by.turn(a_[i][k], a_[j][k]);
        for (std::size_t k = first_; k < end_; ++k) by.turn(a_[k][i], a_[k][j]);
    }

    void make_hessenberg() {
        for (std::size_t j = first_; j < end_; ++j)
            for (std::size_t i = j + 2; i < end_; ++i) {
                if (a_[i][j] == 0) continue;
                turn(j + 1, i, rotation<T>(a_[j + 1][j], a_[i][j]));
                a_[i][j] = 0;
            }
    }

    /// The shifts are the eigenvalues of the last 2 by 2 block. Other ones now and then break a cycle.
    void sweep(bool exceptional) {
        using std::abs;
        const std::size_t f = first_, l = end_ - 1;
        T sum = a_[l - 1][l - 1] + a_[l][l];
        T product = a_[l - 1][l - 1] * a_[l][l] - a_[l - 1][l] * a_[l][l - 1];
        if (exceptional) {
            const T shift = a_[l][l] + (3 * abs(a_[l][l - 1]) + 2 * abs(a_[l - 1][l - 2])) / 4;
            sum = 2 * shift;
            product = shift * shift;
        }
        // The first column of A^2 - sum A + product.
        const T x = a_[f][f] * (a_[f][f] - sum) + a_[f][f + 1] * a_[f + 1][f] + product;
        T y = a_[f + 1][f] * (a_[f][f] + a_[f + 1][f + 1] - sum);
        T z = a_[f + 1][f] * a_[f + 2][f + 1];
        const rotation<T> lower(y, z);
        lower.turn(y, z);
        turn(f + 1, f + 2, lower);
        turn(f, f + 1, rotation<T>(x, y));
        make_hessenberg();
    }

    void split_off(std::vector<wide_eigenvalue>& found) {
        using std::abs, std::sqrt;
        const std::size_t f = first_, l = std::exchange(end_, first_) - 1;
        if (f == l) return found.push_back({a_[f][f], 0});
        const T mean = (a_[f][f] + a_[l][l]) / 2, half = (a_[f][f] - a_[l][l]) / 2;
        const T discriminant = half * half + a_[f][l] * a_[l][f];
        const T root = sqrt(abs(discriminant));
        if (discriminant < 0)
            found.insert(found.end(), {{mean, root}, {mean, -root}});
        else
            found.insert(found.end(), {{mean + root, 0}, {mean - root, 0}});
    }

    std::vector<std::vector<T>> a_;
    std::size_t first_ = 0, end_; ///< the rows and columns of the active block
};

/// In no order, and nothing if the iteration does not converge. At 53 bits it computes in double.
inline std::optional<std::vector<wide_eigenvalue>> eigenvalues_of(const wide_matrix& matrix) {
    return working_bits() == 53 ? eigenvalue_finder<double>(matrix).solve()
                                : eigenvalue_finder<any_bits>(matrix).solve();
}

} // namespace furiko::detail
