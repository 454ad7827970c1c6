#pragma once

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <furiko/core/precision.hpp>
#include <limits>
#include <utility>

namespace furiko {
namespace detail {

using big_int =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

/// Past 2^max_exponent a number is not finite, and below its reciprocal it is zero.
inline constexpr std::int64_t max_exponent = std::int64_t{1} << 30;

inline std::int64_t bit_length(const big_int& magnitude) {
    return magnitude.is_zero() ? 0 : static_cast<std::int64_t>(msb(magnitude)) + 1;
}

/// magnitude * 2^places, rounded down.
inline big_int shifted(const big_int& magnitude, std::int64_t places) {
    return places >= 0 ? magnitude << static_cast<unsigned>(places)
                       : magnitude >> static_cast<unsigned>(-places);
}

/// The square root, rounded down: Newton's method from the root of the leading half.
inline big_int integer_sqrt(const big_int& square) {
    const std::int64_t length = bit_length(square);
    if (length <= 50) return static_cast<std::uint64_t>(std::sqrt(square.convert_to<double>()));
    const std::int64_t dropped = length / 4 - 1;
    big_int root = shifted(integer_sqrt(shifted(square, -2 * dropped)) + 1, dropped);
    root = (root + square / root) >> 1U;
    while (root * root > square) --root;
    return root;
}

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
    any_bits(Float value) : negative_(value < 0), nan_(!std::isfinite(value)) {
        int exponent = 0;
        Float rest = nan_ ? 0 : std::frexp(std::abs(value), &exponent);
        for (exponent_ = exponent; rest != 0; exponent_ -= 64) {
            rest *= static_cast<Float>(0x1p64);
            const auto word = static_cast<std::uint64_t>(rest);
            magnitude_ = (magnitude_ << 64U) + word;
            rest -= static_cast<Float>(word);
        }
    }

    template <std::floating_point Float>
    explicit operator Float() const {
        using limits = std::numeric_limits<Float>;
        if (nan_) return limits::quiet_NaN();
        // Subnormal numbers have fewer bits.
        const any_bits near =
            rounded_at(std::max<std::int64_t>(top(), limits::min_exponent) - limits::digits);
        const auto low = static_cast<std::uint64_t>(near.magnitude_ & ~std::uint64_t{0});
        const auto high = static_cast<std::uint64_t>(near.magnitude_ >> 64U);
        const Float size = static_cast<Float>(high) * static_cast<Float>(0x1p64) + static_cast<Float>(low);
        return std::ldexp(near.negative_ ? -size : size, static_cast<int>(near.exponent_));
    }

    /// Rounds towards zero. The value must fit.
    template <std::integral Integer>
    explicit operator Integer() const {
        const detail::big_int size = detail::shifted(magnitude_, exponent_);
        return static_cast<Integer>(negative_ ? -size : size);
    }

    friend any_bits operator+(const any_bits& x) { return x; }
    friend any_bits operator-(any_bits x) {
        x.negative_ = !x.negative_ && !x.is_zero();
        return x;
    }
    friend any_bits operator+(const any_bits& a, const any_bits& b) { return sum(a, b, b.negative_); }
    friend any_bits operator-(const any_bits& a, const any_bits& b) { return sum(a, b, !b.negative_); }
    friend any_bits operator*(const any_bits& a, const any_bits& b) {
        if (a.nan_ || b.nan_) return nan();
        return any_bits(a.negative_ != b.negative_, a.magnitude_ * b.magnitude_, a.exponent_ + b.exponent_)
            .rounded();
    }
    friend any_bits operator/(const any_bits& a, const any_bits& b) {
        if (a.nan_ || b.nan_ || b.is_zero()) return nan();
        return unrounded_quotient(a, b, detail::working_bits()).rounded();
    }
    any_bits& operator+=(const any_bits& other) { return *this = *this + other; }
    any_bits& operator-=(const any_bits& other) { return *this = *this - other; }
    any_bits& operator*=(const any_bits& other) { return *this = *this * other; }
    any_bits& operator/=(const any_bits& other) { return *this = *this / other; }

    friend std::partial_ordering operator<=>(const any_bits& a, const any_bits& b) {
        if (a.nan_ || b.nan_) return std::partial_ordering::unordered;
        if (a.sign() != b.sign() || a.is_zero()) return a.sign() <=> b.sign();
        return a.sign() * compare_sizes(a, b) <=> 0;
    }
    friend bool operator==(const any_bits& a, const any_bits& b) { return std::is_eq(a <=> b); }

    friend any_bits sqrt(const any_bits& x) {
        if (x.nan_ || x.negative_) return nan();
        std::int64_t extra = std::max<std::int64_t>(0, 2 * detail::working_bits() + 4 - x.length());
        extra += (x.exponent_ - extra) & 1;
        const detail::big_int square = detail::shifted(x.magnitude_, extra);
        const detail::big_int root = detail::integer_sqrt(square);
        return with_sticky_bit(false, root, root * root != square, (x.exponent_ - extra) / 2).rounded();
    }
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

    any_bits in_range() && {
        if (top() > detail::max_exponent) return nan();
        return top() < -detail::max_exponent ? any_bits() : std::move(*this);
    }

    /// Rounds to a multiple of 2^unit, ties to even.
    void round_at(std::int64_t unit) {
        if (unit <= exponent_ || is_zero()) return;
        const auto dropped = static_cast<unsigned>(std::min(unit - exponent_, length() + 1));
        const bool up = bit_test(magnitude_, dropped - 1) &&
                        (bit_test(magnitude_, dropped) || lsb(magnitude_) < dropped - 1);
        magnitude_ >>= dropped;
        if (up) ++magnitude_;
        exponent_ = is_zero() ? 0 : unit;
        negative_ = negative_ && !is_zero();
    }
    any_bits rounded_at(std::int64_t unit) const {
        any_bits copy = *this;
        copy.round_at(unit);
        return copy;
    }
    any_bits rounded(int bits = detail::working_bits()) && {
        round_at(top() - bits);
        return std::move(*this).in_range();
    }

    /// A last bit that says "and a little more" makes the rounding that follows correct.
    static any_bits with_sticky_bit(bool negative, const detail::big_int& magnitude, bool inexact,
                                    std::int64_t exponent) {
        return {negative, (magnitude << 1U) + (inexact ? 1 : 0), exponent - 1};
    }

    static any_bits unrounded_quotient(const any_bits& a, const any_bits& b, int bits) {
        const std::int64_t extra = std::max<std::int64_t>(0, bits + 2 + b.length() - a.length());
        detail::big_int quotient;
        detail::big_int remainder;
        divide_qr(detail::shifted(a.magnitude_, extra), b.magnitude_, quotient, remainder);
        return with_sticky_bit(a.negative_ != b.negative_, quotient, !remainder.is_zero(),
                               a.exponent_ - b.exponent_ - extra);
    }

    static any_bits remainder_towards_zero(const any_bits& a, const any_bits& b) {
        if (a.nan_ || b.nan_ || b.is_zero()) return nan();
        if (a.is_zero() || compare_sizes(a, b) < 0) return a;
        const std::int64_t unit = std::min(a.exponent_, b.exponent_);
        return {a.negative_, a.in_units_of(unit) % b.in_units_of(unit), unit};
    }

    detail::big_int in_units_of(std::int64_t unit) const {
        return detail::shifted(magnitude_, exponent_ - unit);
    }

    static int compare_sizes(const any_bits& a, const any_bits& b) {
        if (a.top() != b.top()) return a.top() < b.top() ? -1 : 1;
        if (a.exponent_ == b.exponent_) return a.magnitude_.compare(b.magnitude_);
        return a.exponent_ < b.exponent_ ? a.magnitude_.compare(b.in_units_of(a.exponent_))
                                         : a.in_units_of(b.exponent_).compare(b.magnitude_);
    }

    static any_bits sum(const any_bits& a, const any_bits& b, bool b_negative) {
        if (a.nan_ || b.nan_) return nan();
        if (b.is_zero()) return any_bits(a).rounded();
        if (a.is_zero()) return any_bits(b_negative, b.magnitude_, b.exponent_).rounded();
        return a.top() >= b.top() ? ordered_sum(a, a.negative_, b, b_negative)
                                  : ordered_sum(b, b_negative, a, a.negative_);
    }

    static any_bits ordered_sum(const any_bits& large, bool large_negative, const any_bits& small,
                                bool small_negative) {
        // Far below the last bit only the sign matters, however far apart the exponents are.
        const std::int64_t negligible = std::min(large.exponent_, large.top() - detail::working_bits()) - 4;
        if (small.top() < negligible)
            return ordered_sum(large, large_negative, {false, 1, negligible}, small_negative);
        const std::int64_t unit = std::min(large.exponent_, small.exponent_);
        detail::big_int total = large.in_units_of(unit);
        const auto add = [&](const detail::big_int& part) {
            large_negative == small_negative ? total += part : total -= part;
        };
        small.exponent_ == unit ? add(small.magnitude_) : add(small.in_units_of(unit));
        const bool flipped = total.sign() < 0;
        if (flipped) total.backend().negate();
        return any_bits(large_negative != flipped, std::move(total), unit).rounded();
    }

    detail::big_int magnitude_;
    std::int64_t exponent_ = 0;
    bool negative_ = false;
    bool nan_ = false;
};

namespace detail {

/// The parts of an `any_bits`, whose value is ±magnitude * 2^exponent. It holds any binary scalar exactly.
struct any_bits_access {
    static any_bits make(bool negative, big_int magnitude, std::int64_t exponent) {
        return any_bits(negative, std::move(magnitude), exponent).in_range();
    }
    static any_bits make(const big_int& integer) { return make(integer.sign() < 0, abs(integer), 0); }
    static any_bits nan() { return any_bits::nan(); }
    static const big_int& magnitude(const any_bits& x) { return x.magnitude_; }
    static std::int64_t exponent(const any_bits& x) { return x.exponent_; }
    static int sign(const any_bits& x) { return x.sign(); }
    /// |x| lies in [2^(top - 1), 2^top).
    static std::int64_t top(const any_bits& x) { return x.top(); }
    static any_bits rounded(any_bits x, int bits) { return std::move(x).rounded(bits); }
    static any_bits rounded_at(const any_bits& x, std::int64_t unit) { return x.rounded_at(unit); }
    /// Good for one correct rounding to at most `bits` bits.
    static any_bits quotient(const any_bits& a, const any_bits& b, int bits) {
        return any_bits::unrounded_quotient(a, b, bits);
    }
};
using wide = any_bits_access;

} // namespace detail
} // namespace furiko
