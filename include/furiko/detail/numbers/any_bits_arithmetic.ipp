#pragma once

#include <furiko/numbers/any_bits_arithmetic.hpp>

namespace furiko {

namespace detail {

/// The square root, rounded down: Newton's method from the root of the leading half.
inline big_int integer_sqrt(const big_int& square) {
    const std::int64_t length = bit_length(square);
    if (length <= 50)
        return static_cast<std::uint64_t>(std::sqrt(static_cast<double>(static_cast<std::uint64_t>(square))));
    const std::int64_t dropped = length / 4 - 1;
    big_int root = shifted(integer_sqrt(shifted(square, -2 * dropped)) + 1, dropped);
    root = shifted(root + square / root, -1);
    while (root * root > square) root -= 1;
    return root;
}

} // namespace detail

FURIKO_INLINE detail::big_int any_bits::whole_part() const {
    const detail::big_int size = detail::shifted(magnitude_, exponent_);
    return negative_ ? -size : size;
}

FURIKO_INLINE any_bits any_bits::product(const any_bits& a, const any_bits& b) {
    if (a.nan_ || b.nan_) return nan();
    return any_bits(a.negative_ != b.negative_, a.magnitude_ * b.magnitude_, a.exponent_ + b.exponent_)
        .rounded();
}

FURIKO_INLINE any_bits any_bits::quotient(const any_bits& a, const any_bits& b) {
    if (a.nan_ || b.nan_ || b.is_zero()) return nan();
    return unrounded_quotient(a, b, detail::working_bits()).rounded();
}

FURIKO_INLINE std::partial_ordering any_bits::compare(const any_bits& a, const any_bits& b) {
    if (a.nan_ || b.nan_) return std::partial_ordering::unordered;
    if (a.sign() != b.sign() || a.is_zero()) return a.sign() <=> b.sign();
    return a.sign() * compare_sizes(a, b) <=> 0;
}

FURIKO_INLINE any_bits any_bits::square_root(const any_bits& x) {
    if (x.nan_ || x.negative_) return nan();
    std::int64_t extra = std::max<std::int64_t>(0, 2 * detail::working_bits() + 4 - x.length());
    extra += (x.exponent_ - extra) & 1;
    const detail::big_int square = detail::shifted(x.magnitude_, extra);
    const detail::big_int root = detail::integer_sqrt(square);
    return with_sticky_bit(false, root, root * root != square, (x.exponent_ - extra) / 2).rounded();
}

FURIKO_INLINE any_bits any_bits::in_range() && {
    if (top() > detail::max_exponent) return nan();
    return top() < -detail::max_exponent ? any_bits() : std::move(*this);
}

FURIKO_INLINE void any_bits::round_at(std::int64_t unit) {
    if (unit <= exponent_ || is_zero()) return;
    const std::int64_t dropped = std::min(unit - exponent_, length() + 1);
    const std::uint64_t last =
        magnitude_.bits_from(dropped - 1); // the half, and then the last bit that stays
    const bool up = (last & 1U) != 0 && ((last & 2U) != 0 || trailing_zeros(magnitude_) < dropped - 1);
    magnitude_.shift_right(static_cast<std::uint64_t>(dropped));
    if (up) magnitude_ += 1;
    exponent_ = is_zero() ? 0 : unit;
    negative_ = negative_ && !is_zero();
}

FURIKO_INLINE any_bits any_bits::rounded_at(std::int64_t unit) const {
    any_bits copy = *this;
    copy.round_at(unit);
    return copy;
}

FURIKO_INLINE any_bits any_bits::rounded(int bits) && {
    round_at(top() - bits);
    return std::move(*this).in_range();
}

FURIKO_INLINE any_bits any_bits::with_sticky_bit(bool negative, const detail::big_int& magnitude,
                                                 bool inexact, std::int64_t exponent) {
    return {negative, detail::shifted(magnitude, 1) + (inexact ? 1 : 0), exponent - 1};
}

FURIKO_INLINE any_bits any_bits::unrounded_quotient(const any_bits& a, const any_bits& b, int bits) {
    const std::int64_t extra = std::max<std::int64_t>(0, bits + 2 + b.length() - a.length());
    const auto [quotient, remainder] =
        detail::big_int::divided(detail::shifted(a.magnitude_, extra), b.magnitude_);
    return with_sticky_bit(a.negative_ != b.negative_, quotient, !remainder.is_zero(),
                           a.exponent_ - b.exponent_ - extra);
}

FURIKO_INLINE any_bits any_bits::remainder_towards_zero(const any_bits& a, const any_bits& b) {
    if (a.nan_ || b.nan_ || b.is_zero()) return nan();
    if (a.is_zero() || compare_sizes(a, b) < 0) return a;
    const std::int64_t unit = std::min(a.exponent_, b.exponent_);
    return {a.negative_, a.in_units_of(unit) % b.in_units_of(unit), unit};
}

FURIKO_INLINE detail::big_int any_bits::in_units_of(std::int64_t unit) const {
    return detail::shifted(magnitude_, exponent_ - unit);
}

FURIKO_INLINE int any_bits::compare_sizes(const any_bits& a, const any_bits& b) {
    if (a.top() != b.top()) return a.top() < b.top() ? -1 : 1;
    using detail::big_int;
    if (a.exponent_ == b.exponent_) return big_int::compare(a.magnitude_, b.magnitude_);
    return a.exponent_ < b.exponent_ ? big_int::compare(a.magnitude_, b.in_units_of(a.exponent_))
                                     : big_int::compare(a.in_units_of(b.exponent_), b.magnitude_);
}

FURIKO_INLINE any_bits any_bits::sum(const any_bits& a, const any_bits& b, bool b_negative) {
    if (a.nan_ || b.nan_) return nan();
    if (b.is_zero()) return any_bits(a).rounded();
    if (a.is_zero()) return any_bits(b_negative, b.magnitude_, b.exponent_).rounded();
    return a.top() >= b.top() ? ordered_sum(a, a.negative_, b, b_negative)
                              : ordered_sum(b, b_negative, a, a.negative_);
}

FURIKO_INLINE any_bits any_bits::ordered_sum(const any_bits& large, bool large_negative,
                                             const any_bits& lesser, bool small_negative) {
    // A term far below the last bit affects the rounding only by its sign. A single bit stands in for it,
    // which avoids a shift as long as the gap between the exponents.
    const std::int64_t negligible = std::min(large.exponent_, large.top() - detail::working_bits()) - 4;
    if (lesser.top() < negligible)
        return ordered_sum(large, large_negative, {false, 1, negligible}, small_negative);
    const std::int64_t unit = std::min(large.exponent_, lesser.exponent_);
    detail::big_int total = large.in_units_of(unit);
    const auto add = [&](const detail::big_int& part) {
        large_negative == small_negative ? total += part : total -= part;
    };
    lesser.exponent_ == unit ? add(lesser.magnitude_) : add(lesser.in_units_of(unit));
    const bool flipped = total.sign() < 0;
    if (flipped) total.negate();
    return any_bits(large_negative != flipped, std::move(total), unit).rounded();
}

namespace detail {

FURIKO_INLINE any_bits any_bits_access::make(bool negative, big_int magnitude, std::int64_t exponent) {
    return any_bits(negative, std::move(magnitude), exponent).in_range();
}

FURIKO_INLINE any_bits any_bits_access::make(const big_int& integer) {
    return make(integer.sign() < 0, abs(integer), 0);
}

} // namespace detail

} // namespace furiko
