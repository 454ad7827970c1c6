#pragma once

#include <furiko/detail/mechanics/derived_model.hpp>
#include <memory>

namespace furiko::detail {

/// q' = dH/dp and p' = Q - dH/dq, from the tape of `record_system`. The parameters' values serve only to look
/// for jumps.
std::shared_ptr<const derived_equations> hamilton_equations(const tape& system,
                                                            const std::vector<exact>& parameters);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/mechanics/hamilton.ipp>
#endif
