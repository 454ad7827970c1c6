#pragma once

#include <furiko/detail/limbs/format.hpp>
#include <furiko/detail/methods/step_limits.hpp>

namespace furiko::detail {

struct taylor_settings {
    int bits;           ///< of the arithmetic
    int tolerance_bits; ///< the tolerance is 2^-tolerance_bits
    int order;          ///< the step is chosen so that about this many terms reach the tolerance
    int max_order;
    int rounding_bits; ///< an operation's relative error is 2^-rounding_bits
    std::optional<exact> max_step;
    /// A component that leaves zero may err by 2^-this tolerances, which a double can still hold.
    int floor_bits = 950;

    taylor_settings(const step_limits& method, int run_bits, bool on_engine)
        : bits(run_bits), tolerance_bits(run_bits + (on_engine ? 2 : 0)),
          rounding_bits(run_bits + (on_engine ? 8 : 0)), max_step(method.max_step) {
        require(!max_step || *max_step > 0, "max_step must be positive");
        if (method.tolerance) {
            const exact& tolerance = *method.tolerance;
            require(tolerance > exact(0) && tolerance < exact(1), "the tolerance must lie between 0 and 1");
            const std::int64_t asked = 1 - wide::top(tolerance.as<any_bits>());
            require(asked <= run_bits + 1, "the tolerance needs " + std::to_string(asked) +
                                               " bits, but the run has " + std::to_string(run_bits));
            tolerance_bits = std::max(static_cast<int>(asked), 8);
        }
        // In residues a step's cost grows only like the order, so a higher one pays.
        order = on_engine && tolerance_bits >= limbs::residue_bits ? tolerance_bits / 2
                                                                   : order_for(tolerance_bits);
        max_order = order * 3 / 2 + 8;
    }

    /// A step costs order^2, and its length grows as tolerance^(1/order): Jorba and Zou (2005) find the best
    /// order at 0.35 times the bits. The work that is linear in the order adds a few.
    static constexpr int order_for(int bits) { return bits * 38 / 100 + 6; }
};

} // namespace furiko::detail
