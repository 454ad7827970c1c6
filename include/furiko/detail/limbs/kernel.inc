// One kernel. Each part builds on those before it.
#include <furiko/detail/limbs/product.inc>
//
#include <furiko/detail/limbs/floating.inc>
//
#include <furiko/detail/limbs/cauchy.inc>
#include <furiko/detail/limbs/doubles.inc>
#include <furiko/detail/limbs/fixed_sum.inc>
#include <furiko/detail/limbs/newton.inc>
#include <furiko/detail/limbs/trig.inc>

inline constexpr kernel functions{name,        width,   sum,      tidy,      reciprocal,
                                  square_root, sin_cos, convolve, sum_fixed, run_doubles};
