#pragma once

#include <functional>
#include <furiko/detail/mechanics/derived_model.hpp>
#include <memory>
#include <vector>

namespace furiko::detail {

struct lagrange_equations : derived_equations {
    tape pivots;  ///< of the mass matrix, for a `matrix_inspector`
    tape momenta; ///< (q, p) from (q, v)
    /// L is quadratic in v, so that p gives v in closed form.
    bool quadratic = true;
    /// If quadratic, (q, v) from (q, p). Otherwise, from (q, v) and p as further inputs, what v's momenta
    /// lack of p, and then Newton's correction to v.
    tape velocities;
    /// (q', p'): from (q, p) if quadratic, and otherwise from (q, v).
    tape canonical;
};

/// From the tape of `record_system`. The parameters' values serve only to examine the mass matrix, and to
/// look for jumps.
std::shared_ptr<const lagrange_equations>
derive_lagrange_equations(const tape& system, const parameter_set<expression>& parameters);

/// Throws if the mass matrix is singular for one of `count` members. start_of(i) is the state of a member,
/// then its time, and `pivots` is a function of those.
void check_mass_matrix(tape pivots, int bits, std::size_t count,
                       const std::function<std::vector<any_bits>(std::size_t)>& start_of);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/mechanics/euler_lagrange.ipp>
#endif
