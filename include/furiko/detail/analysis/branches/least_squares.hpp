#pragma once

#include <furiko/detail/analysis/matrices.hpp>

namespace furiko::detail {

/// A linear equation: its factors for the unknowns that it reads, and the value that their sum should have.
struct equation {
    std::vector<std::pair<std::size_t, any_bits>> slopes{};
    any_bits wanted{};
};

/// The x for which |A x - b|^2 + |damping x|^2 is least. Givens's rotations turn one equation after another
/// into a triangular matrix. They skip zeros, so a chain of equations costs in proportion to its length.
template <scalar T>
wide_vector least_squares_in(const std::vector<equation>& all, std::size_t m, const any_bits& damping) {
    any_bits scale = 0; // b may be too small for T
    for (const equation& each : all) scale = fmax(scale, abs(each.wanted));
    if (scale == 0) return wide_vector(m);

    std::vector<std::vector<T>> triangle(m);
    for (std::size_t j = 0; j < m; ++j) {
        triangle[j].resize(m + 1 - j);
        triangle[j][0] = narrow<T>(damping);
    }
    std::vector<T> row(m + 1);
    for (const auto& [slopes, wanted] : all) {
        for (const auto& [j, slope] : slopes) row[j] += narrow<T>(slope);
        row[m] = narrow<T>(wanted / scale);
        for (std::size_t j = 0; j < m; ++j) {
            if (row[j] == 0) continue;
            const rotation<T> by(triangle[j][0], row[j]);
            for (std::size_t k = j; k <= m; ++k)
                if (row[k] != 0 || triangle[j][k - j] != 0) by.turn(triangle[j][k - j], row[k]);
            row[j] = 0;
        }
    }
    for (std::size_t j = m; j-- > 0;) {
        row[j] = triangle[j].back();
        for (std::size_t k = j + 1; k < m; ++k)
            if (triangle[j][k - j] != 0) row[j] -= triangle[j][k - j] * row[k];
        row[j] /= triangle[j][0];
    }
    wide_vector x(m);
    for (std::size_t j = 0; j < m; ++j) x[j] = scale * widen(row[j]);
    return x;
}

/// At 53 bits it computes in double. The damping must be positive.
inline wide_vector least_squares(const std::vector<equation>& all, std::size_t m, const any_bits& damping) {
    return working_bits() == 53 ? least_squares_in<double>(all, m, damping)
                                : least_squares_in<any_bits>(all, m, damping);
}

} // namespace furiko::detail
