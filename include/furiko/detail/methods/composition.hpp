#pragma once

#include <furiko/numbers/any_bits.hpp>
#include <vector>

// Steps of w_1 h, w_2 h, ..., w_2 h, w_1 h with a symmetric method of order 2 make one of a higher order, if
// the weights solve its order conditions. Beyond order 4 they have no closed form, so they are solved for.
namespace furiko::detail {

/// The 1, 3, 7 or 15 weights for order 2, 4, 6 or 8, right to at least `bits`.
const std::vector<any_bits>& composition_weights(int order, int bits);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/methods/composition.ipp>
#endif
