#pragma once

#include <cmath>
#include <cstdint>
#include <furiko/numbers/scalar.hpp>

namespace furiko::detail {

/// Random numbers that are the same on every machine, which the distributions of <random> are not. Each
/// stream is a SplitMix64 generator (Steele, Lea and Flood, 2014).
class deviates {
public:
    deviates(std::uint64_t seed, std::uint64_t stream) : state_(mixed(mixed(seed) + stream)) {}

    /// Between -1 and 1, and never 0.
    double uniform() {
        state_ += 0x9e3779b97f4a7c15U;
        const auto odd = static_cast<std::int64_t>(mixed(state_) >> 11U | 1U) - (std::int64_t{1} << 52);
        return std::ldexp(static_cast<double>(odd), -52);
    }

    /// Kinderman and Monahan's ratio of uniform deviates (1977). Its value takes only a product and a
    /// quotient.
    double gaussian() {
        for (;;) {
            const double u = std::abs(uniform());
            const double x = 0.875 * uniform() / u; // any factor above sqrt(2 / e) will do
            const double excess = x * x + 4 * std::log(u);
            if (std::abs(excess) > 1e-9 ? excess < 0 : is_accepted(x, u)) return x;
        }
    }

private:
    static std::uint64_t mixed(std::uint64_t word) {
        word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9U;
        word = (word ^ word >> 27U) * 0x94d049bb133111ebU;
        return word ^ word >> 31U;
    }

    /// Where the last bits of the machine's logarithm could decide, ours does.
    static bool is_accepted(const any_bits& x, const any_bits& u) {
        const bits_scope scope(128);
        return x * x + 4 * log(u) < 0;
    }

    std::uint64_t state_;
};

} // namespace furiko::detail
