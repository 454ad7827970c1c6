#pragma once

#include <furiko/numbers/real.hpp>

namespace furiko {
namespace core {

FURIKO_INLINE precision::precision(int bits) : precision(detail::checked_bits(bits), bits, bits) {
    const detail::bits_scope usual(512);
    if (bits == 53) *this = of<double>();
}

FURIKO_INLINE any_bits precision::rounded(const any_bits& x) const {
    return round_ != nullptr ? round_(x) : detail::wide::rounded(x, stored_bits_);
}

FURIKO_INLINE any_bits precision::rounded(const exact& x) const {
    return rounded(detail::fraction::unrounded(x, stored_bits_));
}

FURIKO_INLINE real::real(const any_bits& x, const precision& wanted) { assign(x, wanted); }

FURIKO_INLINE real::real(const exact& x, const precision& wanted)
    : real(detail::fraction::unrounded(x, wanted.stored_bits()), wanted) {}

FURIKO_INLINE void real::assign(const any_bits& x, const precision& wanted) {
    bits_ = wanted.bits();
    is_double_ = wanted.is_hardware() && bits_ <= 53;
    narrow_ = !is_double_ ? 0 : bits_ == 53 ? static_cast<double>(x) : static_cast<float>(x);
    if (!is_double_) wide_ = wanted.rounded(x);
}

FURIKO_INLINE exact real::exact_value() const { return exact(is_double_ ? any_bits(narrow_) : wide_); }

FURIKO_INLINE any_bits real::widened() const {
    if (std::isinf(narrow_)) return ldexp(any_bits(narrow_ < 0 ? -1 : 1), detail::range_exponent + 1);
    return is_double_ ? any_bits(narrow_) : wide_;
}

} // namespace core

FURIKO_INLINE core::state detail::reals(std::span<const any_bits> values, const core::precision& wanted) {
    core::state made(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) made[i].assign(values[i], wanted);
    return made;
}

} // namespace furiko
