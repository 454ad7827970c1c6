#pragma once

#include <algorithm>
#include <furiko/detail/methods/step_limits.hpp>
#include <optional>
#include <string>

namespace furiko::detail {

/// The checked options of `dopri5` or `radau`.
struct tolerances {
    exact relative;
    std::optional<exact> absolute, max_step;
    int bits; ///< the relative tolerance is about 2^-bits

    /// The default is `usual`, unless that asks for more than four fifths of the run's bits.
    tolerances(const step_limits& method, int run_bits, const exact& usual)
        : relative(method.tolerance ? *method.tolerance
                                    : std::max(usual, exact(ldexp(any_bits(1), -run_bits * 4 / 5)))),
          absolute(method.absolute), max_step(method.max_step) {
        require(relative > 0 && relative < 1, "the tolerance must lie between 0 and 1");
        require(!absolute || *absolute >= 0, "the absolute tolerance must not be negative");
        require(!max_step || *max_step > 0, "max_step must be positive");
        bits = static_cast<int>(1 - wide::top(relative.as<any_bits>()));
        // An estimate of the error is itself rounded.
        require(bits + 3 <= run_bits, "the tolerance needs " + std::to_string(bits + 3) +
                                          " bits, but the run has " + std::to_string(run_bits));
    }
};

} // namespace furiko::detail
