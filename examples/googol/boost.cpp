#include "run.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/mpfr.hpp>

namespace {

/// Boost counts a precision that is chosen at run time in decimal digits.
template <class Backend>
googol::findings run_with(const googol::job& asked) {
    using real = boost::multiprecision::number<Backend, boost::multiprecision::et_off>;
    real::default_precision(static_cast<unsigned>(furiko::detail::decimal_digits(asked.bits) + 1));
    return googol::run<real>(asked);
}

} // namespace

googol::findings googol::in_cpp_bin_float(const job& asked) { return run<furiko::bin_bits<512>>(asked); }

googol::findings googol::in_gmp(const job& asked) {
    return run_with<boost::multiprecision::gmp_float<0>>(asked);
}

googol::findings googol::in_mpfr(const job& asked) {
    return run_with<boost::multiprecision::mpfr_float_backend<0>>(asked);
}
