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

using wide_vector = std::vector<any_bits>;
using wide_matrix = std::vector<wide_vector>;

template <scalar T>
T dot(std::span<const T> a, std::span<const T> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), T(0));
}

inline any_bits length_of(std::span<const any_bits> x) { return sqrt(dot<any_bits>(x, x)); }

/// x + multiple * change. What does not change keeps all its bits.
inline wide_vector plus_multiple(wide_vector x, const any_bits& multiple, const wide_vector& change) {
    for (std::size_t j = 0; j < x.size(); ++j)
        if (change[j] != 0) x[j] += multiple * change[j];
    return x;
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

/// Replaces an upper triangular matrix by r times it. Both are laid out as `orthonormalise` gives R.
template <scalar T>
void multiply_triangles(const std::vector<T>& r, std::vector<T>& product, std::size_t n) {
    for (std::size_t i = 0; i < n; ++i)
        for (std::size_t j = i; j < n; ++j) {
            product[i * n + j] *= r[i * n + i];
            for (std::size_t k = i + 1; k <= j; ++k) product[i * n + j] += r[i * n + k] * product[k * n + j];
        }
}

/// The plane rotation that turns (a, b) on to the first axis.
template <scalar T>
struct rotation {
    T cosine, sine;

    rotation(const T& a, const T& b) {
        T length;
        if constexpr (hardware_float<T>)
            length = std::hypot(a, b);
        else
            length = sqrt(a * a + b * b);
        cosine = a / length;
        sine = b / length;
    }
    void turn(T& a, T& b) const {
        T first = cosine * a + sine * b;
        b = cosine * b - sine * a;
        a = std::move(first);
    }
};

/// Largest first. Jacobi's method turns pairs of rows until all are orthogonal, which keeps the digits of
/// small values even if the rows differ vastly in size.
template <scalar T>
std::vector<T> singular_values(std::vector<std::vector<T>> rows) {
    using std::abs, std::ldexp, std::sqrt;
    const auto product = [&](std::size_t i, std::size_t j) { return dot<T>(rows[i], rows[j]); };
    bool turned = true;
    for (int sweep = 0; turned && sweep < 100; ++sweep) {
        turned = false;
        for (std::size_t i = 0; i < rows.size(); ++i)
            for (std::size_t j = i + 1; j < rows.size(); ++j) {
                const T ii = product(i, i), jj = product(j, j), ij = product(i, j);
                if (ij * ij <= ldexp(ii * jj, 16 - 2 * bits_of<T>())) continue;
                const T half = (ii - jj) / 2;
                const rotation<T> by(abs(half) + sqrt(half * half + ij * ij), half < 0 ? -ij : ij);
                for (std::size_t c = 0; c < rows[i].size(); ++c) by.turn(rows[i][c], rows[j][c]);
                turned = true;
            }
    }
    std::vector<T> values;
    for (std::size_t i = 0; i < rows.size(); ++i) values.push_back(sqrt(product(i, i)));
    std::sort(values.rbegin(), values.rend());
    return values;
}

} // namespace furiko::detail
