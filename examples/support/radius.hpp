#pragma once

#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>

namespace examples {

/// Widens a radius around x, so that it holds around the text that is printed for x.
inline furiko::any_bits radius_of_text(const furiko::core::real& x, const furiko::core::real& radius) {
    using furiko::any_bits;
    const furiko::precision_scope enough(64);
    // The text of a double is within half of its last place, which is far quicker to say than to read it
    // back.
    if (x.bits() == 53)
        return any_bits((radius.as<double>() / 2 + std::abs(x.as<double>()) * 0x1p-54) * (1 + 0x1p-50)) * 2;
    const furiko::exact off = abs(furiko::parse(to_string(x)) - x.exact_value());
    return (radius.as<any_bits>() + off) * (1 + ldexp(any_bits(1), -50));
}

inline std::string radius_text(const furiko::any_bits& radius) {
    return furiko::to_string(radius, 3, furiko::round_to::above);
}

} // namespace examples
