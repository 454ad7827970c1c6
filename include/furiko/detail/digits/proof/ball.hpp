#pragma once

#include <furiko/detail/digits/proof/bound.hpp>
#include <furiko/detail/numbers/rounded.hpp>

namespace furiko::detail::proof {

/// At least |x|.
inline bound size_above(const exact& x) {
    const bits_scope scope(64);
    return up(abs(bound(x.as<any_bits>())));
}

/// A real number that lies within `radius` of `middle`. Lemma 2: the operations keep it there, because
/// `any_bits` rounds each of them correctly to the working precision.
struct ball {
    any_bits middle{};
    bound radius = 0;

    static ball unknown() { return {0, infinity}; }

    /// The result of one rounded operation, whose operands' radii amount to `inherited`.
    static ball rounded(any_bits value, const bound& inherited) {
        const bound own = size_of(value) * power_of_two(-working_bits()) + negligible();
        return {std::move(value), up(inherited + own)};
    }
    static ball of(const exact& value) {
        if (value == 0) return {};
        return rounded(value.as<any_bits>(), 0);
    }

    /// Rounding the centre takes up only half of the radius that `of` gives it.
    static ball around(const exact_ball& number) {
        ball made = of(number.centre);
        if (number.radius != 0)
            made.radius = larger(made.radius, up(made.radius / 2 + size_above(number.radius)));
        return made;
    }

    /// At least the number's size.
    bound most() const { return up(size_of(middle) + radius); }
    /// At most its size. This is not positive if it may be zero.
    bound least() const { return isnan(middle) ? bound(0) : down(size_of(middle) / 2) - up(radius); }
    bool is_positive() const { return least() > 0 && middle > 0; }

    friend ball operator-(const ball& a) { return {-a.middle, a.radius}; }
    friend ball operator+(const ball& a, const ball& b) {
        return rounded(a.middle + b.middle, a.radius + b.radius);
    }
    friend ball operator-(const ball& a, const ball& b) {
        return rounded(a.middle - b.middle, a.radius + b.radius);
    }
    friend ball operator*(const ball& a, const ball& b) {
        return rounded(a.middle * b.middle,
                       size_of(a.middle) * b.radius + (size_of(b.middle) + b.radius) * a.radius);
    }
    friend ball operator/(const ball& a, const ball& b) {
        if (!(b.least() > 0)) return unknown();
        any_bits quotient = a.middle / b.middle;
        const bound inherited = (a.radius + (2 * size_of(quotient) + negligible()) * b.radius) / b.least();
        return rounded(std::move(quotient), inherited);
    }
    friend ball sqrt(const ball& a) {
        if (a.most() == 0) return {};
        if (!a.is_positive()) return unknown();
        return rounded(sqrt(a.middle), a.radius / sqrt(a.least()));
    }
};

/// At least |a - b|.
inline bound distance(const ball& a, const any_bits& b) { return (a - ball{b}).most(); }

} // namespace furiko::detail::proof
