#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <furiko/detail/numbers/big_int.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/numbers/precision.hpp>
#include <limits>
#include <utility>

namespace furiko {
namespace detail {

/// Past 2^max_exponent a number is not finite, and below its reciprocal it is zero.
inline constexpr std::int64_t max_exponent = std::int64_t{1} << 30;

struct any_bits_access;

} // namespace detail

/// A binary floating-point number whose precision is chosen at run time, with `precision_scope`.
/// + - * / and sqrt round to nearest. There is no infinity: whatever is not finite is NaN.
class any_bits {
public:
    any_bits() = default;

    template <std::integral Integer>
    any_bits(Integer value) : magnitude_(abs(detail::big_int(value))), negative_(std::cmp_less(+value, 0)) {}

    template <std::floating_point Float>
    [[gnu::noinline]] any_bits(Float value) : negative_(value < 0), nan_(!std::isfinite(value)) {
        int exponent = 0;
        if constexpr (std::same_as<Float, double>)
            if (std::isnormal(value)) { // the usual case, which every sample of a run in double takes
                const auto bits = std::bit_cast<std::uint64_t>(value);
                magnitude_ = bits << 11U | std::uint64_t{1} << 63U;
                exponent_ = static_cast<std::int64_t>(bits >> 52U & 2047U) - 1086;
                return;
            }
        Float rest = nan_ ? 0 : std::frexp(std::abs(value), &exponent);
        std::array<std::uint64_t, 4> parts{};
        std::size_t count = 0;
        // In halves of a word, since clang's conversion to a full unsigned one springs a host's FE_INVALID
        // trap.
        for (exponent_ = exponent; rest != 0 || count % 2 != 0; exponent_ -= 32) {
            rest *= static_cast<Float>(0x1p32);
            const auto part = static_cast<std::int64_t>(rest);
            parts.at(count++) = static_cast<std::uint64_t>(part);
            rest -= static_cast<Float>(part);
        }
        magnitude_ = detail::big_int::from_digits({parts.data(), count}, 32);
    }

    template <std::floating_point Float>
    [[gnu::noinline]] explicit operator Float() const {
        using limits = std::numeric_limits<Float>;
        if (nan_) return limits::quiet_NaN();
        if constexpr (std::same_as<Float, double>)
            if (const std::uint64_t word = magnitude_.bits_from(0);
                bit_length(magnitude_) == 64 && word % 2048 == 0 &&
                std::abs(exponent_) < 900) // it was a double
                return std::bit_cast<double>(std::uint64_t{negative_} << 63U |
                                             static_cast<std::uint64_t>(exponent_ + 1086) << 52U |
                                             word << 1U >> 12U);
        // Subnormal numbers have fewer bits.
        const any_bits nearest =
            rounded_at(std::max<std::int64_t>(top(), limits::min_exponent) - limits::digits);
        const std::uint64_t high = nearest.magnitude_.bits_from(64), low = nearest.magnitude_.bits_from(0);
        const Float size = static_cast<Float>(high) * static_cast<Float>(0x1p64) + static_cast<Float>(low);
        return std::ldexp(nearest.negative_ ? -size : size, static_cast<int>(nearest.exponent_));
    }

    /// Rounds towards zero. The value must fit.
    template <std::integral Integer>
    explicit operator Integer() const {
        return static_cast<Integer>(whole_part());
    }

    friend any_bits operator+(const any_bits& x) { return x; }
    friend any_bits operator-(any_bits x) {
        x.negative_ = !x.negative_ && !x.is_zero();
        return x;
    }
    friend any_bits operator+(const any_bits& a, const any_bits& b) { return sum(a, b, b.negative_); }
    friend any_bits operator-(const any_bits& a, const any_bits& b) { return sum(a, b, !b.negative_); }
    friend any_bits operator*(const any_bits& a, const any_bits& b) { return product(a, b); }
    friend any_bits operator/(const any_bits& a, const any_bits& b) { return quotient(a, b); }
    any_bits& operator+=(const any_bits& other) { return *this = *this + other; }
    any_bits& operator-=(const any_bits& other) { return *this = *this - other; }
    any_bits& operator*=(const any_bits& other) { return *this = *this * other; }
    any_bits& operator/=(const any_bits& other) { return *this = *this / other; }

    friend std::partial_ordering operator<=>(const any_bits& a, const any_bits& b) { return compare(a, b); }
    friend bool operator==(const any_bits& a, const any_bits& b) { return std::is_eq(a <=> b); }

    friend any_bits sqrt(const any_bits& x) { return square_root(x); }
    friend any_bits abs(any_bits x) {
        x.negative_ = false;
        return x;
    }
    friend any_bits ldexp(any_bits x, std::int64_t places) {
        x.exponent_ += places;
        return std::move(x).in_range();
    }
    friend any_bits frexp(const any_bits& x, int* exponent) {
        *exponent = static_cast<int>(x.top());
        return ldexp(x, -x.top());
    }
    friend any_bits nearbyint(const any_bits& x) { return x.rounded_at(0); }
    friend any_bits trunc(const any_bits& x) {
        if (x.nan_ || x.exponent_ >= 0) return x;
        return {x.negative_, detail::shifted(x.magnitude_, x.exponent_), 0};
    }
    friend any_bits floor(const any_bits& x) { return trunc(x) > x ? trunc(x) - 1 : trunc(x); }
    friend any_bits ceil(const any_bits& x) { return -floor(-x); }
    friend any_bits round(const any_bits& x) { return trunc(ldexp(x, 1)) - trunc(x); }
    friend any_bits fabs(const any_bits& x) { return abs(x); }
    friend any_bits fmin(const any_bits& a, const any_bits& b) { return b < a || a.nan_ ? b : a; }
    friend any_bits fmax(const any_bits& a, const any_bits& b) { return a < b || a.nan_ ? b : a; }
    friend any_bits fmod(const any_bits& a, const any_bits& b) { return remainder_towards_zero(a, b); }
    friend any_bits copysign(const any_bits& a, const any_bits& b) { return b.negative_ ? -abs(a) : abs(a); }
    friend bool isnan(const any_bits& x) { return x.nan_; }
    friend bool isfinite(const any_bits& x) { return !x.nan_; }

private:
    friend struct detail::any_bits_access;

    any_bits(bool negative, detail::big_int magnitude, std::int64_t exponent)
        : magnitude_(std::move(magnitude)), exponent_(is_zero() ? 0 : exponent),
          negative_(negative && !is_zero()) {}

    static any_bits nan() { return std::numeric_limits<double>::quiet_NaN(); }
    bool is_zero() const { return magnitude_.is_zero(); }
    int sign() const { return negative_ ? -1 : magnitude_.sign(); }
    std::int64_t length() const { return detail::bit_length(magnitude_); }
    std::int64_t top() const { return is_zero() ? 0 : exponent_ + length(); }

    detail::big_int whole_part() const;

    static any_bits product(const any_bits& a, const any_bits& b);
    static any_bits quotient(const any_bits& a, const any_bits& b);
    static std::partial_ordering compare(const any_bits& a, const any_bits& b);
    static any_bits square_root(const any_bits& x);

    any_bits in_range() &&;

    /// Rounds to a multiple of 2^unit, ties to even.
    void round_at(std::int64_t unit);
    any_bits rounded_at(std::int64_t unit) const;
    any_bits rounded(int bits = detail::working_bits()) &&;

    /// Appends a bit that is set if the magnitude was cut short. Without it, a later rounding could mistake
    /// a value just above a tie for the tie itself.
    static any_bits with_sticky_bit(bool negative, const detail::big_int& magnitude, bool inexact,
                                    std::int64_t exponent);

    static any_bits unrounded_quotient(const any_bits& a, const any_bits& b, int bits);

    static any_bits remainder_towards_zero(const any_bits& a, const any_bits& b);

    detail::big_int in_units_of(std::int64_t unit) const;

    static int compare_sizes(const any_bits& a, const any_bits& b);

    static any_bits sum(const any_bits& a, const any_bits& b, bool b_negative);

    static any_bits ordered_sum(const any_bits& large, bool large_negative, const any_bits& lesser,
                                bool small_negative);

    detail::big_int magnitude_;
    std::int64_t exponent_ = 0;
    bool negative_ = false;
    bool nan_ = false;
};

namespace detail {

/// The parts of an `any_bits`, whose value is ±magnitude * 2^exponent. It holds any binary scalar exactly.
struct any_bits_access {
    static any_bits make(bool negative, big_int magnitude, std::int64_t exponent);
    static any_bits make(const big_int& integer);
    static any_bits nan() { return any_bits::nan(); }
    static const big_int& magnitude(const any_bits& x) { return x.magnitude_; }
    static std::int64_t exponent(const any_bits& x) { return x.exponent_; }
    static int sign(const any_bits& x) { return x.sign(); }
    /// |x| lies in [2^(top - 1), 2^top).
    static std::int64_t top(const any_bits& x) { return x.top(); }
    static any_bits rounded(any_bits x, int bits) { return std::move(x).rounded(bits); }
    static any_bits rounded_at(const any_bits& x, std::int64_t unit) { return x.rounded_at(unit); }
    /// a / b with enough bits that rounding it to `bits` bits, or fewer, gives the correctly rounded
    /// quotient.
    static any_bits quotient(const any_bits& a, const any_bits& b, int bits) {
        return any_bits::unrounded_quotient(a, b, bits);
    }
};
using wide = any_bits_access;

} // namespace detail
} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/any_bits_arithmetic.ipp>
#endif
