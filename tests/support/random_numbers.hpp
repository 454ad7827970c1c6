#pragma once

#include <cstdint>
#include <furiko/numbers/any_bits.hpp>
#include <random>

/// Seeded numbers of many bits. Half have long runs of equal bits, which make carries ripple and ties happen.
class random_numbers {
public:
    explicit random_numbers(std::uint64_t seed) : generator_(seed) {}

    /// From low to high, the same with every standard library.
    std::int64_t between(std::int64_t low, std::int64_t high) {
        return low + static_cast<std::int64_t>(generator_() % static_cast<std::uint64_t>(high - low + 1));
    }

    /// A number of that many bits, of either sign, in size between 2^(top - 1) and 2^top.
    furiko::any_bits next(int bits, std::int64_t top) {
        using furiko::detail::big_int;
        const std::int64_t longest_run = between(0, 1) == 0 ? 2 : 120;
        big_int magnitude = 0;
        bool ones = true;
        for (std::int64_t left = bits; left > 0; ones = !ones) {
            const std::int64_t run = std::min(left, between(1, longest_run));
            magnitude = ones ? shifted(magnitude + 1, run) - 1 : shifted(magnitude, run);
            left -= run;
        }
        return furiko::detail::wide::make(between(0, 1) == 0, magnitude, top - bits);
    }

private:
    std::mt19937_64 generator_;
};
