// Arithmetic, numbers as text, and the methods' coefficients.
#include <furiko/detail/core/any_bits.ipp>
#include <furiko/detail/core/any_bits_arithmetic.ipp>
#include <furiko/detail/core/constants.ipp>
#include <furiko/detail/core/exact.ipp>
#include <furiko/detail/core/parse.ipp>
#include <furiko/detail/core/print.ipp>
#include <furiko/detail/core/rounded.ipp>
#include <furiko/detail/methods/composition.ipp>
#include <furiko/detail/methods/gauss_tableau.ipp>
