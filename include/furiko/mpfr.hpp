#pragma once

// Opt-in: MPFR's floats as scalars. Link with -lmpfr -lgmp.

#include <boost/multiprecision/mpfr.hpp>
#include <furiko/gmp.hpp>
#include <utility>

namespace furiko {

/// MPFR's float with at least this many bits, without expression templates.
template <unsigned Bits>
using mpfr_bits =
    boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<Bits * 30'103 / 100'000 + 1>,
                                  boost::multiprecision::et_off>;

namespace detail {

template <unsigned Digits, boost::multiprecision::mpfr_allocation_type Allocation,
          boost::multiprecision::expression_template_option Templates>
struct scalar_traits<
    boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<Digits, Allocation>, Templates>>
    : boost_scalar_traits<boost::multiprecision::mpfr_float_backend<Digits, Allocation>, Templates> {
    using number =
        boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<Digits, Allocation>,
                                      Templates>;

    static int bits() { return static_cast<int>(mpfr_get_prec(number(0).backend().data())); }
    static number infinity() { return std::numeric_limits<number>::infinity(); }
    static void thread_cleanup() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }

    static std::pair<number, number> sin_cos(const number& angle) {
        std::pair<number, number> both{0, 0};
        mpfr_sin_cos(both.first.backend().data(), both.second.backend().data(), angle.backend().data(),
                     MPFR_RNDN);
        return both;
    }

    static any_bits widen(const number& x) {
        if (mpfr_number_p(x.backend().data()) == 0) return wide::nan();
        boost::multiprecision::mpz_int whole;
        auto* integer = whole.backend().data();
        const mpfr_exp_t exponent = mpfr_get_z_2exp(integer, x.backend().data());
        return wide::make(whole < 0, from_gmp_limbs(mpz_limbs_read(integer), mpz_size(integer)), exponent);
    }

    static number narrow(const any_bits& x) {
        number result = 0;
        const boost::multiprecision::mpz_int whole = to_mpz(wide::magnitude(x)) * wide::sign(x);
        if (isnan(x))
            mpfr_set_nan(result.backend().data());
        else
            mpfr_set_z_2exp(result.backend().data(), whole.backend().data(), wide::exponent(x), MPFR_RNDN);
        return result;
    }
};

} // namespace detail
} // namespace furiko
