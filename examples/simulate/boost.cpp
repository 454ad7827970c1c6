#include "run.hpp"

#include <furiko/mpfr.hpp>

namespace mp = boost::multiprecision;

void simulate::in_cpp_bin_float(const job& asked) { run<furiko::bin_bits<512>>(asked); }

void simulate::in_gmp(const job& asked) {
    using real = mp::number<mp::gmp_float<0>, mp::et_off>;
    real::default_precision(asked.digits());
    run<real>(asked);
}

void simulate::in_mpfr(const job& asked) {
    using real = mp::number<mp::mpfr_float_backend<0>, mp::et_off>;
    real::default_precision(asked.digits());
    run<real>(asked);
}
