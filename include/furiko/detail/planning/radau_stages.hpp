#pragma once

#include <cmath>
#include <furiko/detail/methods/implicit/stage_matrix.hpp>
#include <furiko/detail/methods/step_limits.hpp>

namespace furiko::detail {

/// A step costs about the cube of its stages, and its length grows like tolerance^(1/stages). Without an
/// `order` the Jacobian counts as full.
inline std::size_t stages_for(const step_limits& method, int tolerance_bits, int run_bits, std::size_t size,
                              const elimination* order) {
    // Rounding errors grow by 2.5 bits a stage in the coefficients of a step's polynomial.
    const int most = std::min(run_bits / 3, 256);
    require(method.stages >= 0 && method.stages <= most,
            "radau takes from 1 to " + std::to_string(most) + " stages at this precision");
    // Up to this many, factoring the matrix costs no more than all else in a step.
    const double per_component =
        (order != nullptr ? order->products() : elimination::products_in_full(size)) /
        static_cast<double>(size);
    const int affordable =
        std::max(static_cast<int>(std::min(220 / std::sqrt(per_component), 256.0)), tolerance_bits / 12);
    const int usual = std::min(std::max(std::min(1 + tolerance_bits / 6, affordable), 3), most);
    const auto stages = static_cast<std::size_t>(method.stages == 0 ? usual : method.stages);
    require_matrix_fits(order, size, stages, run_bits);
    return stages;
}

} // namespace furiko::detail
