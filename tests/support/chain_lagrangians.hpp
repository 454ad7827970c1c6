#pragma once

#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <vector>

// The Lagrangian of furiko::rigid_chain, in the two ways a student would write it. The parameters are the
// chain's own: the lengths, the masses and g.
namespace chain_lagrangians {

/// L = 1/2 sum of a_ij cos(th_i - th_j) th_i' th_j' + sum of b_i cos th_i
inline constexpr auto by_coefficients = [](const auto& theta, const auto& omega, const auto& t,
                                           const auto& p) {
    const std::size_t n = theta.size();
    auto total = 0 * t, below = 0 * t;
    for (std::size_t j = n; j-- > 0;) {
        const auto &length = p[j], &mass = p[n + j];
        total += (mass / 3 + below) * length * length * omega[j] * omega[j] / 2;
        for (std::size_t i = 0; i < j; ++i)
            total += (mass / 2 + below) * p[i] * length * cos(theta[i] - theta[j]) * omega[i] * omega[j];
        total += p[2 * n] * (mass / 2 + below) * length * cos(theta[j]);
        below += mass;
    }
    return total;
};

/// For each rod, the motion of its centre, its turning about the centre, and its height.
inline constexpr auto by_centres = [](const auto& theta, const auto& omega, const auto& t, const auto& p) {
    const std::size_t n = theta.size();
    auto total = 0 * t, depth = 0 * t, vx = 0 * t, vy = 0 * t; // of the rod's upper end
    for (std::size_t i = 0; i < n; ++i) {
        const auto &length = p[i], &mass = p[n + i];
        const auto dvx = length * cos(theta[i]) * omega[i], dvy = -length * sin(theta[i]) * omega[i];
        total += mass * (pow(vx + dvx / 2, 2) + pow(vy + dvy / 2, 2)) / 2;
        total += mass * length * length / 12 * omega[i] * omega[i] / 2;
        total += mass * p[2 * n] * (depth + length / 2 * cos(theta[i]));
        vx += dvx;
        vy += dvy;
        depth += length * cos(theta[i]);
    }
    return total;
};

/// The same chain from each of the two Lagrangians.
template <class T, std::size_t N>
std::vector<furiko::lagrangian_model<T, N>> both(const furiko::rigid_chain<T, N>& chain) {
    const furiko::mechanics_options<T, N> options{.coordinates = chain.rods(),
                                                  .parameters = chain.parameters()};
    return {furiko::from_lagrangian<T, N>(by_coefficients, options),
            furiko::from_lagrangian<T, N>(by_centres, options)};
}

} // namespace chain_lagrangians
