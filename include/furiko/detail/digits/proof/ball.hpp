#pragma once

#include <furiko/basics/state.hpp>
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
    bound most() const { return up(magnitude(middle) + radius); }
    /// At most its size. This is not positive if it may be zero.
    bound least() const { return isnan(middle) ? bound(0) : down(magnitude(middle)) - up(radius); }
    bool is_positive() const { return sign() > 0; }
    /// 0 if it is not known.
    int sign() const { return least() > 0 ? wide::sign(middle) : 0; }

    friend ball operator-(const ball& a) { return {-a.middle, a.radius}; }
    friend ball operator+(const ball& a, const ball& b) {
        return rounded(a.middle + b.middle, a.radius + b.radius);
    }
    friend ball operator-(const ball& a, const ball& b) {
        return rounded(a.middle - b.middle, a.radius + b.radius);
    }
    friend ball operator*(const ball& a, const ball& b) {
        return rounded(a.middle * b.middle,
                       magnitude(a.middle) * b.radius + (magnitude(b.middle) + b.radius) * a.radius);
    }
    friend ball operator/(const ball& a, const ball& b) {
        if (!(b.least() > 0)) return unknown();
        const bound inherited = (a.radius + magnitude(a.middle) / magnitude(b.middle) * b.radius) / b.least();
        return rounded(a.middle / b.middle, inherited);
    }
    friend ball sqrt(const ball& a) {
        if (a.most() == 0) return {};
        if (!a.is_positive()) return unknown();
        return rounded(sqrt(a.middle), a.radius / sqrt(a.least()));
    }
};

/// At least |a - b|.
inline bound distance(const ball& a, const any_bits& b) { return (a - ball{b}).most(); }

/// Holds both, and all between them.
inline ball hull(const ball& a, const ball& b) {
    if (isnan(a.middle) || isnan(b.middle)) return isnan(a.middle) ? a : b;
    if (!is_bounded(a.most() + b.most())) return ball::unknown();
    const auto first = static_cast<any_bits>(a.radius), second = static_cast<any_bits>(b.radius);
    const any_bits middle = ldexp(
        std::min(a.middle - first, b.middle - second) + std::max(a.middle + first, b.middle + second), -1);
    return {middle, larger(distance(a, middle), distance(b, middle))};
}

using balls = std::vector<ball>;

inline balls hull(balls a, const balls& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] = hull(a[i], b[i]);
    return a;
}

inline balls box_of(const std::vector<any_bits>& centre, const bounds& radii) {
    return generate_state<balls>(centre.size(), [&](std::size_t i) { return ball{centre[i], radii[i]}; });
}

} // namespace furiko::detail::proof
