#pragma once

#include <mpfr.h>

#include <cmath>
#include <furiko/mpfr.hpp>
#include <limits>
#include <string>

/// An MPFR number, for results that are correctly rounded.
class oracle {
public:
    using unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    using binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

    /// Exactly x. It goes through text, so that no conversion under test takes part.
    explicit oracle(const furiko::any_bits& x) : oracle(precision_of(x)) {
        using furiko::detail::wide;
        if (isnan(x)) return;
        std::string text = x < 0 ? "-0" : "0";
        for (std::int64_t bit = precision_of(x); bit-- > 0;)
            text += wide::magnitude(x).bits_from(bit) % 2 == 0 ? '0' : '1';
        text += 'p' + std::to_string(wide::exponent(x));
        mpfr_set_str(value_, text.c_str(), 2, MPFR_RNDN);
    }
    oracle(unary function, const furiko::any_bits& x, long bits) : oracle(bits) {
        function(value_, oracle(x).value_, MPFR_RNDN);
    }
    oracle(binary function, const furiko::any_bits& x, const furiko::any_bits& y, long bits) : oracle(bits) {
        function(value_, oracle(x).value_, oracle(y).value_, MPFR_RNDN);
    }
    oracle(const oracle&) = delete;
    oracle& operator=(const oracle&) = delete;
    ~oracle() { mpfr_clear(value_); }

    /// -log2 of the relative error of x: infinite if it is exact, or if both are not finite.
    double correct_bits(const furiko::any_bits& x) const {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        if (mpfr_number_p(value_) == 0 || isnan(x))
            return isnan(x) == (mpfr_number_p(value_) == 0) ? infinity : 0;
        oracle error(long{64});
        mpfr_sub(error.value_, oracle(x).value_, value_, MPFR_RNDN);
        if (mpfr_zero_p(error.value_) != 0) return infinity;
        mpfr_div(error.value_, error.value_, value_, MPFR_RNDN);
        mpfr_abs(error.value_, error.value_, MPFR_RNDN);
        mpfr_log2(error.value_, error.value_, MPFR_RNDN);
        return -mpfr_get_d(error.value_, MPFR_RNDN);
    }

private:
    explicit oracle(long bits) { mpfr_init2(value_, bits); }
    static long precision_of(const furiko::any_bits& x) {
        return furiko::detail::bit_length(furiko::detail::wide::magnitude(x)) + 2;
    }

    mpfr_t value_;
};
