#pragma once

#include <furiko/detail/digits/proof/ball.hpp>
#include <furiko/mpfr.hpp>

#include "methods/taylor/taylor_support.hpp"
#include "support/random_numbers.hpp"

/// True values are computed by MPFR, with far more bits than any enclosure has.
using fine = furiko::mpfr_bits<2600>;
using fines = std::vector<fine>;

template <furiko::scalar T>
fine in_fine(const T& x) {
    return furiko::scalar_cast<fine>(x);
}
inline fine in_fine(const furiko::detail::proof::bound& x) {
    return furiko::detail::proof::is_bounded(x) ? in_fine(static_cast<any_bits>(x)) : fine(1e300) * 1e300;
}
inline fine in_fine(const exact& x) { return x.as<fine>(); }

/// From -1 to 1, and often at an end.
inline double signed_fraction(random_numbers& random) {
    return random.between(0, 1) == 0 ? static_cast<double>(2 * random.between(0, 1) - 1)
                                     : static_cast<double>(random.between(-1024, 1024)) / 1024;
}

#define CHECK_WITHIN(middle, radius, truth)                                                                  \
    CHECK(static_cast<double>(abs(in_fine(middle) - (truth)) / (in_fine(radius) + ldexp(fine(1), -2500))) <= \
          1)
