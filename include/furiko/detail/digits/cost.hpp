#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/detail/digits/proof/error_set.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/limbs/format.hpp>
#include <furiko/numbers/print.hpp>

// What a step costs, in seconds of a typical core. The work is counted and not timed, so that a choice which
// rests on it is the same on every machine. The formulas are fitted to models of 2 to 50 components at 53 to
// 16 384 bits, and are good to a factor of about two.
namespace furiko::detail {

/// At 53 bits in double, and otherwise on the engine.
inline double taylor_step_seconds(const series_program& program, int bits) {
    double products = 0;
    for (const series_rule& rule : program.rules) products += static_cast<double>(rule.products.size());
    const auto series = static_cast<double>(program.value_of.size());
    if (bits == 53) return 1e-6 * (0.13 * series + 0.03 * products);
    const double size = std::max(bits, 112) / 128.0;
    // For as much time as a step on limbs would cover, which is less.
    if (bits >= limbs::residue_bits)
        return 1e-6 * size * size * (0.3 * series + products * (6 + 0.22 * size));
    return 1e-6 *
           (series * (3.5 + 2.7 * size * size) + 0.9 * products * size * size * size * std::sqrt(size));
}

/// A proof adds bits to the solver's step, and multiplies matrices.
inline double proved_step_seconds(const series_program& program, int bits) {
    const auto n = static_cast<double>(program.size), series = static_cast<double>(program.value_of.size());
    return taylor_step_seconds(program, bits + 16) +
           1e-6 * (4.5 * series +
                   (program.size > proof::most_full ? 0 : std::min(0.02 * n, 0.5 + 0.006 * n) * n * n));
}

/// How many times longer an operation takes in a software float than in double.
inline double slowness_of(int bits) { return bits <= 64 ? 1 : 200 + bits * (bits / 256.0); }

/// For a model of so many operations.
inline double dopri5_step_seconds(std::size_t operations, int bits) {
    return 1e-6 * (0.1 + 0.03 * static_cast<double>(operations)) * slowness_of(bits);
}

/// Its Jacobian takes so many operations to compute, and so many products of blocks to factor.
inline double radau_step_seconds(double products, std::size_t of_jacobian, std::size_t operations,
                                 std::size_t stages, int bits) {
    const auto s = static_cast<double>(stages);
    const double evaluated = 20 * s * static_cast<double>(operations) + static_cast<double>(of_jacobian);
    return 1e-6 * (4 + products * s * s * (0.006 + 0.0003 * s) + 0.002 * evaluated) * slowness_of(bits);
}

/// Finding the root of an event or a switch.
inline double crossing_seconds(int bits) {
    return 1e-6 * (bits <= 64 ? 12 : 5 * bits * (1 + bits * (bits / 1e6)));
}

/// Reading a state of this size off a step's polynomials.
inline double sample_seconds(std::size_t size, int bits) {
    return 1e-6 * (3 + static_cast<double>(size) * bits * (bits <= 64 ? 0.002 : 0.00015 * slowness_of(bits)));
}

} // namespace furiko::detail
