#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/numbers/scalar.hpp>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

// Decompositions of small dense matrices, at any precision.
namespace furiko::detail {

using wide_matrix = std::vector<std::vector<any_bits>>;

template <scalar T>
T dot(std::span<const T> a, std::span<const T> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), T(0));
}

/// Replaces the k vectors of n components in `vectors` by Q of their QR decomposition, and returns R, with
/// element (i, j) at [i * k + j]. A second pass of Gram-Schmidt removes what rounding left in the first.
template <scalar T>
std::vector<T> orthonormalise(std::span<T> vectors, std::size_t n) {
    using std::sqrt;
    const std::size_t k = vectors.size() / n;
    std::vector<T> r(k * k);
    for (std::size_t j = 0; j < k; ++j) {
        const std::span<T> v = vectors.subspan(j * n, n);
        for (int pass = 0; pass < 2; ++pass)
            for (std::size_t i = 0; i < j; ++i) {
                const std::span<const T> q = vectors.subspan(i * n, n);
                const T along = dot<T>(q, v);
                r[i * k + j] += along;
                for (std::size_t c = 0; c < n; ++c) v[c] -= along * q[c];
            }
        const T& length = r[j * k + j] = sqrt(dot<T>(v, v));
        for (T& component : v) component /= length;
    }
    return r;
}

/// The plane rotation that turns (a, b) on to the first axis.
struct rotation {
    any_bits cosine, sine;

    rotation(const any_bits& a, const any_bits& b) {
        const any_bits length = sqrt(a * a + b * b);
        cosine = a / length;
        sine = b / length;
    }
    void turn(any_bits& a, any_bits& b) const {
        any_bits first = cosine * a + sine * b;
        b = cosine * b - sine * a;
        a = std::move(first);
    }
};

/// Largest first. Jacobi's method turns pairs of rows until all are orthogonal, which keeps the digits of
/// small values even if the rows differ vastly in size.
inline std::vector<any_bits> singular_values(wide_matrix rows) {
    const auto product = [&](std::size_t i, std::size_t j) { return dot<any_bits>(rows[i], rows[j]); };
    bool turned = true;
    for (int sweep = 0; turned && sweep < 100; ++sweep) {
        turned = false;
        for (std::size_t i = 0; i < rows.size(); ++i)
            for (std::size_t j = i + 1; j < rows.size(); ++j) {
                const any_bits ii = product(i, i), jj = product(j, j), ij = product(i, j);
                if (ij * ij <= ldexp(ii * jj, 16 - 2 * working_bits())) continue;
                const any_bits half = (ii - jj) / 2;
                const rotation by(abs(half) + sqrt(half * half + ij * ij), half < 0 ? -ij : ij);
                for (std::size_t c = 0; c < rows[i].size(); ++c) by.turn(rows[i][c], rows[j][c]);
                turned = true;
            }
    }
    std::vector<any_bits> values;
    for (std::size_t i = 0; i < rows.size(); ++i) values.push_back(sqrt(product(i, i)));
    std::sort(values.rbegin(), values.rend());
    return values;
}

struct eigenvalue {
    any_bits real, imag;
};

/// Francis's double-shift QR algorithm. It stays in real arithmetic, so real eigenvalues come out real and
/// the others in conjugate pairs.
class eigenvalue_finder {
public:
    /// Largest in modulus first; nothing if the iteration does not converge.
    static std::optional<std::vector<eigenvalue>> of(wide_matrix matrix) {
        return eigenvalue_finder(std::move(matrix)).solve();
    }

private:
    explicit eigenvalue_finder(wide_matrix matrix) : a_(std::move(matrix)), end_(a_.size()) {}

    std::optional<std::vector<eigenvalue>> solve() {
        any_bits negligible = 0;
        for (const auto& row : a_)
            for (const any_bits& each : row)
                negligible = fmax(negligible, ldexp(abs(each), 2 - working_bits()));
        make_hessenberg();
        std::vector<eigenvalue> found;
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
        std::stable_sort(found.begin(), found.end(), [](const eigenvalue& x, const eigenvalue& y) {
            return x.real * x.real + x.imag * x.imag > y.real * y.real + y.imag * y.imag;
        });
        return found;
    }

    /// A similarity transformation of the active block.
    void turn(std::size_t i, std::size_t j, const rotation& by) {
        for (std::size_t k = first_; k < end_; ++k) by.turn(a_[i][k], a_[j][k]);
        for (std::size_t k = first_; k < end_; ++k) by.turn(a_[k][i], a_[k][j]);
    }

    void make_hessenberg() {
        for (std::size_t j = first_; j < end_; ++j)
            for (std::size_t i = j + 2; i < end_; ++i) {
                if (a_[i][j] == 0) continue;
                turn(j + 1, i, rotation(a_[j + 1][j], a_[i][j]));
                a_[i][j] = 0;
            }
    }

    /// The shifts are the eigenvalues of the last 2 by 2 block. Other ones now and then break a cycle.
    void sweep(bool exceptional) {
        const std::size_t f = first_, l = end_ - 1;
        any_bits sum = a_[l - 1][l - 1] + a_[l][l];
        any_bits product = a_[l - 1][l - 1] * a_[l][l] - a_[l - 1][l] * a_[l][l - 1];
        if (exceptional) {
            const any_bits shift = a_[l][l] + (3 * abs(a_[l][l - 1]) + 2 * abs(a_[l - 1][l - 2])) / 4;
            sum = 2 * shift;
            product = shift * shift;
        }
        // The first column of A^2 - sum A + product.
        const any_bits x = a_[f][f] * (a_[f][f] - sum) + a_[f][f + 1] * a_[f + 1][f] + product;
        any_bits y = a_[f + 1][f] * (a_[f][f] + a_[f + 1][f + 1] - sum);
        any_bits z = a_[f + 1][f] * a_[f + 2][f + 1];
        const rotation lower(y, z);
        lower.turn(y, z);
        turn(f + 1, f + 2, lower);
        turn(f, f + 1, rotation(x, y));
        make_hessenberg();
    }

    void split_off(std::vector<eigenvalue>& found) {
        const std::size_t f = first_, l = std::exchange(end_, first_) - 1;
        if (f == l) return found.push_back({a_[f][f], 0});
        const any_bits mean = (a_[f][f] + a_[l][l]) / 2, half = (a_[f][f] - a_[l][l]) / 2;
        const any_bits discriminant = half * half + a_[f][l] * a_[l][f];
        const any_bits root = sqrt(abs(discriminant));
        if (discriminant < 0)
            found.insert(found.end(), {{mean, root}, {mean, -root}});
        else
            found.insert(found.end(), {{mean + root, 0}, {mean - root, 0}});
    }

    wide_matrix a_;
    std::size_t first_ = 0, end_; ///< the rows and columns of the active block
};

} // namespace furiko::detail
