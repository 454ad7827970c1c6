#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <furiko/detail/numbers/fused.hpp>
#include <furiko/numbers/scalar.hpp>
#include <limits>
#include <tuple>

namespace furiko::detail {

/// A double with an exponent of its own. A bound needs few digits, but the whole range of a wide scalar.
/// Its value is mantissa * 2^(256 block), with the mantissa between 2^-128 and 2^128 in size.
class rough_float {
public:
    rough_float() = default;
    rough_float(double value) : rough_float(value, 0) {}

    /// value * 2^exponent
    static rough_float scaled(double value, std::int64_t exponent) {
        const std::int64_t block = (exponent + block_bits / 2) >> 8;
        const auto biased_rest = static_cast<std::uint64_t>(exponent - block * block_bits + 1023);
        return {value * std::bit_cast<double>(biased_rest << 52U), block};
    }

    explicit rough_float(const any_bits& x)
        : rough_float(scaled(static_cast<double>(ldexp(x, -wide::top(x))), wide::top(x))) {}
    explicit operator any_bits() const { return ldexp(any_bits(mantissa_), block_bits * block_); }

    friend rough_float operator-(rough_float x) {
        x.mantissa_ = -x.mantissa_;
        return x;
    }
    friend rough_float abs(rough_float x) {
        x.mantissa_ = std::abs(x.mantissa_);
        return x;
    }
    [[gnu::always_inline]] friend rough_float operator+(const rough_float& a, const rough_float& b) {
        if (a.block_ == b.block_) return {a.mantissa_ + b.mantissa_, a.block_};
        return a.block_ > b.block_ ? a.plus_smaller(b) : b.plus_smaller(a);
    }
    friend rough_float operator-(const rough_float& a, const rough_float& b) { return a + -b; }
    [[gnu::always_inline]] friend rough_float operator*(const rough_float& a, const rough_float& b) {
        return {a.mantissa_ * b.mantissa_, a.block_ + b.block_};
    }
    friend rough_float operator/(const rough_float& a, const rough_float& b) {
        return {a.mantissa_ / b.mantissa_, a.block_ - b.block_};
    }
    [[gnu::always_inline]] rough_float& operator+=(const rough_float& other) { return *this = *this + other; }
    /// For a factor that is zero or between 2^-800 and 2^800 in size, and so need not be normalised.
    [[gnu::always_inline]] rough_float times(double factor) const { return {mantissa_ * factor, block_}; }
    rough_float& operator*=(const rough_float& other) { return *this = *this * other; }

    friend rough_float sqrt(const rough_float& x) {
        return {std::sqrt(x.mantissa_) * ((x.block_ & 1) != 0 ? 0x1p128 : 1), x.block_ >> 1};
    }

    friend std::partial_ordering operator<=>(const rough_float& a, const rough_float& b) {
        if (a.block_ == b.block_) return a.mantissa_ <=> b.mantissa_;
        return a.block_ > b.block_ ? a.mantissa_ <=> 0.0 : 0.0 <=> b.mantissa_;
    }
    friend bool operator==(const rough_float& a, const rough_float& b) { return std::is_eq(a <=> b); }

    double mantissa() const { return mantissa_; }
    std::int64_t exponent() const { return block_bits * block_; }

private:
    static constexpr std::int64_t block_bits = 256;
    /// The block of infinity and NaN. Zero has its negative, so that sums need no special case.
    static constexpr std::int64_t last_block = std::int64_t{1} << 40;

    [[gnu::always_inline]] rough_float(double mantissa, std::int64_t block)
        : mantissa_(mantissa), block_(block) {
        const std::uint64_t biased_exponent = std::bit_cast<std::uint64_t>(mantissa) << 1U >> 53U;
        if (biased_exponent - (1023 - 128) >= block_bits) [[unlikely]]
            std::tie(mantissa_, block_) = normalised(mantissa, block);
    }

    rough_float plus_smaller(const rough_float& lesser) const {
        return block_ - lesser.block_ > 1 ? *this
                                          : rough_float(mantissa_ + lesser.mantissa_ * 0x1p-256, block_);
    }

    [[gnu::noinline]] static std::pair<double, std::int64_t> normalised(double mantissa, std::int64_t block) {
        if (mantissa == 0 || !std::isfinite(mantissa))
            return {mantissa, mantissa == 0 ? -last_block : last_block};
        for (; std::abs(mantissa) < 0x1p-128; --block) mantissa *= 0x1p256;
        for (; std::abs(mantissa) >= 0x1p128; ++block) mantissa *= 0x1p-256;
        return {mantissa, block};
    }

    double mantissa_ = 0;
    std::int64_t block_ = -last_block;
};

/// What bounds are computed in.
template <class Real>
concept bound_number = std::same_as<Real, double> || std::same_as<Real, rough_float>;

/// A plain double has the range for the bounds of a run in T only if T has no more.
template <scalar T>
using bound_number_for = std::conditional_t<at_most_double<T>, double, rough_float>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <bound_number Real, scalar T>
Real roughly(const T& x) {
    if constexpr (std::same_as<Real, double>)
        return scalar_cast<double>(x);
    else
        return rough_float(widen(x));
}

template <scalar T, bound_number Real>
T from_rough(const Real& x) {
    if constexpr (std::same_as<Real, double>)
        return scalar_cast<T>(x);
    else
        return narrow<T>(static_cast<any_bits>(x));
}

template <bound_number Real>
Real two_to_the(std::int64_t exponent) {
    if constexpr (std::same_as<Real, double>)
        return power_of_two<double>(exponent);
    else
        return rough_float::scaled(1, exponent);
}

/// log2 x to within 0.09, without a library function whose last bit could vary.
inline double about_log2(double x) {
    if (x == 0 || !(x < infinity)) return x == 0 ? -infinity : infinity;
    if (x < 0x1p-1022) return about_log2(x * 0x1p64) - 64;
    // The bits of a double, read as a whole number, are its logarithm with a linear piece for each binade.
    const auto bits = std::bit_cast<std::int64_t>(x) - std::bit_cast<std::int64_t>(1.0);
    return static_cast<double>(bits >> 32) * 0x1p-20;
}
inline double about_log2(const rough_float& x) {
    if (x == 0 || !(x < infinity)) return x == 0 ? -infinity : infinity;
    return static_cast<double>(x.exponent()) + about_log2(x.mantissa());
}

/// The inverse of about_log2, between -1000 and 1000.
inline double about_exp2(double doublings) {
    const auto bits = static_cast<std::int64_t>(doublings * 0x1p20) << 32;
    return std::bit_cast<double>(bits + std::bit_cast<std::int64_t>(1.0));
}

/// About 2^doublings, with ten bits, which are the same on every machine.
template <scalar T>
T about_power_of_two(double doublings) {
    const double whole = std::floor(doublings);
    const double part = doublings - whole;
    return static_cast<T>(
               static_cast<int>(1024 * fused_multiply_add(part, fused_multiply_add(part, 0.34, 0.66), 1.0))) *
           power_of_two<T>(static_cast<std::int64_t>(whole) - 10);
}

/// At least e^x, for x >= 0.
template <bound_number Real>
Real exp_bound(const Real& x) {
    if (x < 1) return 1 + x * (1 + x);
    if (!(x < 1e9)) return infinity;
    return two_to_the<Real>(static_cast<std::int64_t>(1.4427 * from_rough<double>(x)) + 1);
}

} // namespace furiko::detail
