#pragma once

#include <furiko/core/exact.hpp>
#include <furiko/core/print.hpp>
#include <optional>
#include <string>

namespace furiko {

/// The adaptive Taylor method: the true trajectory of any model that can be recorded, to the tolerance.
struct taylor {
    /// The error of a step, relative to each component's own size. By default the precision of the run.
    std::optional<exact_for<double>> tolerance{};
    /// The longest step. No result depends on it, but for rounding.
    std::optional<exact_for<double>> max_step{};

    std::string name() const {
        return "taylor" + (tolerance ? ", tolerance " + furiko::to_string(*tolerance) : "") +
               (max_step ? ", max_step " + furiko::to_string(*max_step) : "");
    }
};

namespace detail {

/// For the times and sums of a Taylor run on the engine, so that they lose none of its guard bits.
constexpr int with_guard_bits(int bits) { return bits + 16; }

struct taylor_settings {
    int bits;           ///< of the arithmetic
    int tolerance_bits; ///< the tolerance is 2^-tolerance_bits
    int order;          ///< the step is chosen so that about this many terms reach the tolerance
    int max_order;
    int rounding_bits; ///< an operation's relative error is 2^-rounding_bits
    std::optional<exact> max_step;
    /// A component that leaves zero may err by 2^-this tolerances, which a double can still hold.
    int floor_bits = 950;

    taylor_settings(const taylor& method, int run_bits, bool on_engine)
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
        order = order_for(tolerance_bits);
        max_order = order * 3 / 2 + 8;
    }

    /// A step costs order^2, and its length grows as tolerance^(1/order): Jorba and Zou (2005) find the best
    /// order at 0.35 times the bits. The work that is linear in the order adds a few.
    static constexpr int order_for(int bits) { return bits * 38 / 100 + 6; }
};

} // namespace detail
} // namespace furiko
