#pragma once

#include <furiko/core/parse.hpp>
#include <furiko/core/print.hpp>

namespace examples {

/// Widens a radius around x, so that it holds around the text that is printed for x.
template <furiko::scalar T>
furiko::any_bits radius_of_text(const T& x, const T& radius) {
    const furiko::exact off = abs(furiko::parse(furiko::to_string(x)) - furiko::exact(x));
    const auto wide = furiko::scalar_cast<furiko::any_bits>(radius);
    const furiko::precision_scope enough(64);
    return (wide + off) * (1 + ldexp(furiko::any_bits(1), -50));
}

/// The text of a double is within half of its last place, which is far quicker to say than to read it back.
inline furiko::any_bits radius_of_text(double x, double radius) {
    return furiko::any_bits((radius / 2 + std::abs(x) * 0x1p-54) * (1 + 0x1p-50)) * 2;
}

inline std::string radius_text(const furiko::any_bits& radius) {
    return furiko::to_string(radius, 3, furiko::round_to::above);
}

} // namespace examples
