#pragma once

#include <functional>
#include <furiko/numbers/exact.hpp>
#include <string>
#include <vector>

// A double such as 0.1 is not what its user meant, but a rounding of that. So is any other value of a scalar
// that is no short binary fraction.
namespace furiko::detail {

/// A real number that lies within `radius` of `centre`.
struct exact_ball {
    exact centre, radius{};
};

/// A ball for each component of a start. A formula is evaluated to at least the given bits.
using start_balls = std::function<std::vector<exact_ball>(int bits)>;

/// The radius of a formula for which no bound was found.
inline exact unknown_radius() { return exact(ldexp(any_bits(1), range_exponent)); }

/// The precision to which a value of a scalar with `type_bits` has been rounded, or 0 if it is meant as it
/// stands. It goes by the value too, since a double may have been put into a wider scalar.
int rounded_bits(const exact& value, int type_bits);

/// Four units in the last of these bits, which leaves room for a short formula such as 2 * M_PI / 3.
exact rounding_radius(const exact& value, int bits);

/// The ball for a value of a scalar with `type_bits`. With 0 for those, the value was exact.
inline exact_ball as_meant(const exact& value, int type_bits) {
    return {value, rounding_radius(value, rounded_bits(value, type_bits))};
}

/// A number that the ball may stand for: the centre, moved by half of the radius to all of it. The part and
/// its sign are irregular, so that several moves do not cancel, but equal numbers stay equal.
exact moved_within(const exact_ball& number);

/// Such as "the double 0.1".
std::string quoted_rounded(const exact& value, int bits);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/rounded.ipp>
#endif
