#pragma once

// Opt-in: GMP's floats as scalars. Link with -lgmp.

#include <boost/multiprecision/gmp.hpp>
#include <furiko/detail/numbers/boost_bridge.hpp>
#include <iterator>
#include <stdexcept>
#include <vector>

#ifdef FURIKO_COMPILED
// The compiled library cannot know these scalars, so Taylor's method in them is built with the program.
#include <furiko/detail/planning/taylor_runners.hpp>

#endif

namespace furiko {

/// GMP's float with at least this many bits, without expression templates.
template <unsigned Bits>
using gmp_bits = boost::multiprecision::number<boost::multiprecision::gmp_float<Bits * 30'103 / 100'000 + 1>,
                                               boost::multiprecision::et_off>;

namespace detail {

inline boost::multiprecision::mpz_int to_mpz(const big_int& magnitude) {
    const std::span<const big_int::word> words = magnitude.words();
    boost::multiprecision::mpz_int result;
    mpz_import(result.backend().data(), words.size(), -1, sizeof(big_int::word), 0, 0, words.data());
    return result;
}

inline big_int from_gmp_limbs(const mp_limb_t* least_significant, std::size_t count) {
    std::vector<std::uint64_t> digits(count);
    std::reverse_copy(least_significant, least_significant + count, digits.begin());
    return big_int::from_digits(digits, GMP_NUMB_BITS);
}

template <unsigned Digits, boost::multiprecision::expression_template_option Templates>
struct scalar_traits<boost::multiprecision::number<boost::multiprecision::gmp_float<Digits>, Templates>>
    : boost_scalar_traits<boost::multiprecision::gmp_float<Digits>, Templates> {
    using number = boost::multiprecision::number<boost::multiprecision::gmp_float<Digits>, Templates>;
    static constexpr bool has_nan = false;

    // GMP rounds the precision up to whole limbs; the digits that were asked for are what counts.
    static int bits() {
        std::uint64_t digits = Digits;
        if constexpr (Digits == 0) digits = number().precision();
        return static_cast<int>(digits * 332'193 / 100'000);
    }
    static int stored_bits() { return (number().backend().data()->_mp_prec + 1) * GMP_NUMB_BITS; }

    static any_bits widen(const number& x) {
        const auto& parts = *x.backend().data();
        const int size = std::abs(parts._mp_size);
        return wide::make(parts._mp_size < 0, from_gmp_limbs(parts._mp_d, static_cast<std::size_t>(size)),
                          (parts._mp_exp - size) * GMP_NUMB_BITS);
    }

    /// Fills every limb that an mpf can hold, so that each value that GMP computes comes back whole.
    static number narrow(const any_bits& x) {
        if (isnan(x)) throw std::overflow_error("GMP has no NaN or infinity");
        number result;
        auto* parts = result.backend().data();
        const std::int64_t top = wide::top(x);
        const std::int64_t limbs_above_point = top / GMP_NUMB_BITS + (top % GMP_NUMB_BITS > 0 ? 1 : 0);
        const std::int64_t last_limb = limbs_above_point - parts->_mp_prec - 1;
        const any_bits nearest = wide::rounded_at(x, last_limb * GMP_NUMB_BITS);
        if (wide::sign(nearest) == 0) return result;
        const big_int whole =
            shifted(wide::magnitude(nearest), wide::exponent(nearest) - last_limb * GMP_NUMB_BITS);
        mpf_set_z(parts, to_mpz(whole).backend().data());
        parts->_mp_exp += last_limb;
        parts->_mp_size *= wide::sign(nearest);
        return result;
    }
};

} // namespace detail
} // namespace furiko
