#pragma once

#include <array>
#include <furiko/basics/parameters.hpp>
#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/numbers/sin_cos.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// The force (x, y) with which each rod of a rigid chain pulls on its upper hinge, in O(N).
///
/// The two ends that meet at a hinge accelerate alike. With e = (sin th, cos th), n = (cos th, -sin th),
/// A = (1 + 3 n n^T) / m, B = (1 - 3 n n^T) / m and w = (l/2) th'^2 e, that is the banded system
///
///     -B_i-1 f_i-1 + (A_i-1 + A_i) f_i - B_i f_i+1 = w_i-1 + w_i,    plus (0, g) for the first rod.
template <number T>
std::vector<T> joint_forces(const parameter_set<T>& rod_parameters, std::span<const T> state) {
    constexpr std::size_t band = 3;
    const std::size_t rods = state.size() / 2;
    std::vector<T> matrix(2 * rods * (band + 1)), f(2 * rods);
    const auto element = [&](std::size_t i, std::size_t j) -> T& { return matrix[i * band + j]; };

    f[1] = rod_parameters[2 * rods];
    for (std::size_t i = 0; i < rods; ++i) {
        const T &length = rod_parameters[i], &mass = rod_parameters[rods + i], &omega = state[rods + i];
        const auto [sine, cosine] = sin_cos(state[i]);
        const std::array<T, 2> e{sine, cosine}, n{cosine, -sine};
        const std::size_t top = 2 * i, bottom = top + 2;
        const bool last = i + 1 == rods;
        for (std::size_t r = 0; r < 2; ++r) {
            const T w = length / 2 * omega * omega * e[r];
            f[top + r] += w;
            if (!last) f[bottom + r] += w;
            for (std::size_t c = 0; c < 2; ++c) {
                const T unit = r == c ? 1 : 0;
                const T turning = 3 * n[r] * n[c];
                if (c >= r) element(top + r, top + c) += (unit + turning) / mass;
                if (c >= r && !last) element(bottom + r, bottom + c) += (unit + turning) / mass;
                if (!last) element(top + r, bottom + c) -= (unit - turning) / mass;
            }
        }
    }
    solve_positive_definite<band>(matrix, f);
    return f;
}

} // namespace furiko::detail
