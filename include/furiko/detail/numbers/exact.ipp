#pragma once

#include <furiko/numbers/exact.hpp>

namespace furiko {

FURIKO_INLINE exact::exact(const exact& other) = default;
FURIKO_INLINE exact::exact(exact&& other) noexcept = default;
FURIKO_INLINE exact& exact::operator=(const exact& other) = default;
FURIKO_INLINE exact& exact::operator=(exact&& other) noexcept = default;
FURIKO_INLINE exact::~exact() = default;

FURIKO_INLINE void exact::assign(const any_bits& x) {
    using detail::wide;
    detail::require(isfinite(x), "a number must be finite, not NaN or infinite");
    detail::require(std::abs(wide::top(x)) <= 2 * std::int64_t{detail::range_exponent},
                    "an exact number must lie between 1e-200000 and 1e200000 in size");
    if (wide::sign(x) == 0) return;
    const std::int64_t zeros = trailing_zeros(wide::magnitude(x));
    const std::int64_t exponent = wide::exponent(x) + zeros;
    numerator_ = detail::shifted(wide::magnitude(x), std::max<std::int64_t>(exponent, 0) - zeros);
    numerator_ *= wide::sign(x);
    denominator_ = detail::shifted(1, std::max<std::int64_t>(-exponent, 0));
}

FURIKO_INLINE any_bits exact::unrounded(int bits) const {
    using detail::wide;
    if (denominator_ == 1) return wide::make(numerator_);
    return wide::quotient(wide::make(numerator_), wide::make(denominator_), bits);
}

FURIKO_INLINE exact exact::sum(const exact& a, const exact& b) {
    if (b.numerator_.is_zero()) return a;
    return {a.numerator_ * b.denominator_ + b.numerator_ * a.denominator_, a.denominator_ * b.denominator_};
}

FURIKO_INLINE exact exact::product(const exact& a, const exact& b) {
    return {a.numerator_ * b.numerator_, a.denominator_ * b.denominator_};
}

FURIKO_INLINE exact exact::quotient(const exact& a, const exact& b) {
    return {a.numerator_ * b.denominator_, a.denominator_ * b.numerator_};
}

FURIKO_INLINE bool exact::equal(const exact& a, const exact& b) {
    return a.numerator_ == b.numerator_ && a.denominator_ == b.denominator_;
}

FURIKO_INLINE std::strong_ordering exact::compare(const exact& a, const exact& b) {
    return a.numerator_ * b.denominator_ <=> b.numerator_ * a.denominator_;
}

FURIKO_INLINE exact::exact(detail::big_int numerator, detail::big_int denominator)
    : numerator_(std::move(numerator)), denominator_(std::move(denominator)) {
    detail::require(!denominator_.is_zero(), "an exact number was divided by zero");
    if (denominator_ == 1) return;
    // That of a time which has been a double is a power of two.
    if (const std::int64_t twos = bit_length(denominator_) - 1;
        denominator_.sign() > 0 && trailing_zeros(denominator_) == twos) {
        const std::int64_t shared = numerator_.is_zero() ? twos : std::min(twos, trailing_zeros(numerator_));
        numerator_ = detail::shifted(numerator_, -shared);
        denominator_ = detail::shifted(denominator_, -shared);
        return;
    }
    const detail::big_int common = gcd(numerator_, denominator_) * denominator_.sign();
    numerator_ /= common;
    denominator_ /= common;
}

namespace detail {

FURIKO_INLINE std::optional<std::array<double, 2>> fraction::in_doubles(const exact& x) {
    const std::int64_t length = bit_length(x.denominator_);
    const std::int64_t twos = trailing_zeros(x.denominator_);
    if (bit_length(x.numerator_) > 53 || length - twos > 53 || length > 800) return {};
    const auto odd = static_cast<double>(static_cast<std::int64_t>(x.denominator_.bits_from(twos)));
    return std::array{static_cast<double>(static_cast<std::int64_t>(x.numerator_)),
                      odd * std::bit_cast<double>(static_cast<std::uint64_t>(1023 + twos) << 52U)};
}

FURIKO_INLINE big_int fraction::truncated(const exact& x) { return x.numerator_ / x.denominator_; }

} // namespace detail

} // namespace furiko
