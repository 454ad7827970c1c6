#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

// BRUSS of the test set for stiff solvers (Hairer and Wanner): the Brusselator with diffusion on a line. The
// state is u and v of each point in turn, so the Jacobian has two diagonals on each side of the main one.
namespace bench {

template <class T>
void bruss_rates(const T* x, T* rates, std::size_t points) {
    const T diffusion = T((points + 1) * (points + 1)) / 50;
    const T u_edge = 1, v_edge = 3;
    for (std::size_t i = 0; i < points; ++i) {
        const T &u = x[2 * i], &v = x[2 * i + 1], reaction = u * u * v;
        const bool is_first = i == 0, is_last = i + 1 == points;
        rates[2 * i] =
            1 + reaction - 4 * u +
            diffusion * ((is_first ? u_edge : x[2 * i - 2]) - 2 * u + (is_last ? u_edge : x[2 * i + 2]));
        rates[2 * i + 1] =
            3 * u - reaction +
            diffusion * ((is_first ? v_edge : x[2 * i - 1]) - 2 * v + (is_last ? v_edge : x[2 * i + 3]));
    }
}

inline std::vector<double> bruss_start(std::size_t points) {
    std::vector<double> x;
    for (std::size_t i = 1; i <= points; ++i)
        x.insert(x.end(),
                 {1 + std::sin(2 * M_PI * static_cast<double>(i) / static_cast<double>(points + 1)), 3});
    return x;
}

} // namespace bench
