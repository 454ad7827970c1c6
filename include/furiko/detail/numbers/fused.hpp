#pragma once

#include <cmath>
#include <furiko/numbers/any_bits_arithmetic.hpp>

namespace furiko::detail {

/// a * b + c with a single rounding, on which the engine's exact products rest. MinGW's std::fma rounds more
/// often than that.
inline double fused_multiply_add(double a, double b, double c) {
#if defined(__MINGW32__) && defined(__x86_64__) && !defined(__FMA__)
    static const bool has_instruction = (__builtin_cpu_init(), __builtin_cpu_supports("fma") != 0);
    if (has_instruction) {
        asm("vfmadd231sd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
        return c;
    }
    if (!std::isfinite(a) || !std::isfinite(b) || !std::isfinite(c)) return a * b + c;
    const bits_scope exactly(4400); // from the largest product down to the last bit of the smallest
    return static_cast<double>(any_bits(a) * any_bits(b) + any_bits(c));
#else
    return std::fma(a, b, c);
#endif
}

} // namespace furiko::detail
