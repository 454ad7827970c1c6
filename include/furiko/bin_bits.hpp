#pragma once

#include <boost/multiprecision/cpp_bin_float.hpp>
#include <furiko/detail/numbers/boost_bridge.hpp>

namespace furiko {

/// Boost's header-only binary float with this many bits, without expression templates.
template <unsigned Bits>
using bin_bits = boost::multiprecision::number<
    boost::multiprecision::cpp_bin_float<Bits, boost::multiprecision::digit_base_2>,
    boost::multiprecision::et_off>;

namespace detail {

template <unsigned Digits, boost::multiprecision::backends::digit_base_type Base, class Allocator,
          class Exponent, Exponent Lowest, Exponent Highest,
          boost::multiprecision::expression_template_option Templates>
struct scalar_traits<boost::multiprecision::number<
    boost::multiprecision::cpp_bin_float<Digits, Base, Allocator, Exponent, Lowest, Highest>, Templates>>
    : boost_scalar_traits<
          boost::multiprecision::cpp_bin_float<Digits, Base, Allocator, Exponent, Lowest, Highest>,
          Templates> {
    using backend = boost::multiprecision::cpp_bin_float<Digits, Base, Allocator, Exponent, Lowest, Highest>;
    using number = boost::multiprecision::number<backend, Templates>;
    static constexpr int bit_count = static_cast<int>(backend::bit_count);
    /// A short mantissa is a single limb, which may be shorter or longer than the usual one.
    using limb = std::decay_t<decltype(*std::declval<backend>().bits().limbs())>;
    static constexpr int limb_bits = 8 * sizeof(limb), part_bits = std::min(limb_bits, 64);

    static any_bits widen(const number& x) {
        const backend& parts = x.backend();
        if (parts.exponent() == backend::exponent_zero) return 0;
        if (parts.exponent() > backend::max_exponent) return wide::nan();
        std::array<std::uint64_t, (bit_count + limb_bits - 1) / limb_bits*(limb_bits / part_bits)> digits{};
        auto next = digits.rbegin();
        for (unsigned i = 0; i < parts.bits().size(); ++i)
            for (int place = 0; place < limb_bits; place += part_bits)
                *next++ = static_cast<std::uint64_t>(parts.bits().limbs()[i] >> place);
        return wide::make(parts.sign(), big_int::from_digits(digits, part_bits),
                          std::int64_t{parts.exponent()} + 1 - bit_count);
    }

    static number infinity() {
        number result;
        result.backend().exponent() = backend::exponent_infinity;
        return result;
    }

    static number narrow(const any_bits& x) {
        const any_bits nearest = wide::rounded(x, bit_count);
        const std::int64_t exponent = wide::top(nearest) - 1;
        number result;
        backend& parts = result.backend();
        if (isnan(nearest) || exponent > backend::max_exponent) {
            parts.exponent() = backend::exponent_nan;
        } else if (wide::sign(nearest) != 0 && exponent >= backend::min_exponent) {
            constexpr unsigned count = (bit_count + limb_bits - 1) / limb_bits;
            parts.bits().resize(count, count);
            std::int64_t first = bit_length(wide::magnitude(nearest)) - bit_count;
            for (unsigned i = 0; i < count; ++i) {
                limb& each = parts.bits().limbs()[i] = 0;
                for (int place = 0; place < limb_bits; place += part_bits, first += part_bits)
                    each |= static_cast<limb>(static_cast<limb>(wide::magnitude(nearest).bits_from(first))
                                              << place);
            }
            parts.exponent() = static_cast<Exponent>(exponent);
            parts.sign() = wide::sign(nearest) < 0;
        }
        return result;
    }
};

} // namespace detail
} // namespace furiko
