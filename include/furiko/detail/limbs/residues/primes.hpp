#pragma once

#include <cstdint>
#include <furiko/detail/limbs/digits.hpp>
#include <vector>

namespace furiko::detail::limbs {

/// A prime just below 2^48, for making tables. Residues are balanced.
class prime {
public:
    /// The first `count` primes of the form c 2^24 + 1 below 2^48 of which 3 is no square. By Proth's theorem
    /// such a number is prime if 3^((p - 1)/2) = -1.
    static std::vector<prime> largest(std::size_t count) {
        std::vector<prime> found;
        for (std::int64_t c = (1 << 24) - 3; found.size() < count; c -= 3)
            if (const prime p((c << 24) + 1); p.power(3, p.value_ / 2) == -1) found.push_back(p);
        return found;
    }
    /// The first 5000 have more bits than this.
    static constexpr double bits = 47.98;

    std::int64_t value() const { return value_; }

    /// a b + c = first * prime + second, for a quotient below 2^50. The quotient is only estimated in double,
    /// and the remainder, which is exact, corrects it.
    std::pair<std::int64_t, std::int64_t> divided(std::int64_t a, std::int64_t b, std::int64_t c = 0) const {
        auto quotient =
            static_cast<std::int64_t>(static_cast<double>(a) * static_cast<double>(b) * reciprocal_);
        const auto wrapped = [](std::int64_t x) { return static_cast<std::uint64_t>(x); };
        auto rest =
            static_cast<std::int64_t>(wrapped(a) * wrapped(b) - wrapped(quotient) * wrapped(value_)) + c;
        for (int round = 0; round < 2; ++round) {
            const std::int64_t more = (2 * rest > value_ ? 1 : 0) - (2 * rest < -value_ ? 1 : 0);
            quotient += more;
            rest -= more * value_;
        }
        return {quotient, rest};
    }
    std::int64_t times(std::int64_t a, std::int64_t b) const { return divided(a, b).second; }
    std::int64_t power(std::int64_t base, std::int64_t exponent) const {
        std::int64_t result = 1;
        for (; exponent > 0; exponent /= 2, base = times(base, base))
            if (exponent % 2 == 1) result = times(result, base);
        return result;
    }
    std::int64_t inverse(std::int64_t x) const { return power(x, value_ - 2); }
    /// The order is a power of two.
    std::int64_t root_of_unity(std::int64_t order) const { return power(3, (value_ - 1) / order); }

private:
    explicit prime(std::int64_t value) : value_(value), reciprocal_(1 / static_cast<double>(value)) {}

    std::int64_t value_;
    double reciprocal_;
};

} // namespace furiko::detail::limbs
