#pragma once

#include "support/catch.hpp"

#include <furiko/basics/state.hpp>
#include <furiko/numbers/parse.hpp>
#include <vector>

namespace chaos {

using furiko::any_bits;
using doubles = std::vector<double>;
using wides = std::vector<any_bits>;

/// The correct decimals of a value.
inline double decimals(const any_bits& value, const any_bits& right) {
    return -furiko::detail::log10_size(any_bits(value - right));
}

/// x' = rate * x
inline auto exponential(const furiko::exact& rate) {
    return [rate](const auto& x, const auto& /*t*/) { return std::array{rate * x[0]}; };
}

inline constexpr auto oscillator = [](const auto& x, const auto& /*t*/) { return std::array{x[1], -x[0]}; };
inline constexpr auto blow_up = [](const auto& x, const auto& /*t*/) { return std::array{x[0] * x[0]}; };
inline constexpr auto branching = [](const auto& x, const auto& /*t*/) {
    if (x[0] < 0) return std::array{x[0]};
    return std::array{-x[0]};
};

} // namespace chaos
