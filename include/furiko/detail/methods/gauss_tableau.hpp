#pragma once

#include <array>
#include <furiko/numbers/scalar.hpp>
#include <vector>

namespace furiko::detail {

/// The c, a and d of `gauss_tableau`, right to at least `bits`.
std::array<std::vector<any_bits>, 3> gauss_coefficients(std::size_t stages, int bits);

/// The c and a of Radau IIA, and the weights with which the moves z_j give the slope of their polynomial at
/// 0.
std::array<std::vector<any_bits>, 3> radau_coefficients(std::size_t stages, int bits);

/// Collocation at the Gauss points c_i: z_i = h sum_j a_ij f(x + z_j, t + c_j h), and the step is
/// sum_j d_j z_j. That equals h sum_j b_j f_j, but does not magnify rounding errors in a stiff model.
template <scalar T>
struct gauss_tableau {
    std::vector<T> c, a, d;

    explicit gauss_tableau(std::size_t stages) {
        const auto [nodes, matrix, ends] = gauss_coefficients(stages, scalar_traits<T>::stored_bits());
        for (const any_bits& value : nodes) c.push_back(narrow<T>(value));
        for (const any_bits& value : matrix) a.push_back(narrow<T>(value));
        for (const any_bits& value : ends) d.push_back(narrow<T>(value));
    }
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/methods/gauss_tableau.ipp>
#endif
