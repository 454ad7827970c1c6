#pragma once

#include <furiko/numbers/any_bits_arithmetic.hpp>

namespace furiko::detail {

/// pi and ln 2, to the working precision.
any_bits wide_pi();
any_bits wide_ln2();

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/constants.ipp>
#endif
