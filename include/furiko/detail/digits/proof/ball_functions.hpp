#pragma once

#include <array>
#include <furiko/detail/digits/proof/ball.hpp>
#include <furiko/detail/numbers/rounded.hpp>
#include <furiko/detail/tape/tape.hpp>
#include <span>

// Lemma 3: the functions of balls. exp, sin, cos, log and atan rest on one series.
namespace furiko::detail::proof {

/// The series of exp(|x| / 2^halvings), summed in whole units of 2^-places.
struct exponential_series {
    std::int64_t halvings, places;
    /// The terms x^k / k!, added up by the remainder of k over 4.
    std::array<big_int, 4> parts{};
    /// The errors of all parts together, in units.
    std::int64_t error = 8;

    explicit exponential_series(const any_bits& x) {
        const auto reduction = static_cast<std::int64_t>(4 + std::sqrt(working_bits() / 4));
        halvings = std::max<std::int64_t>(wide::top(x) + reduction, 0);
        // The sine of a small angle needs further places to have as many digits.
        places = working_bits() + halvings + 24 + std::clamp<std::int64_t>(-wide::top(x), 0, working_bits());
        const std::int64_t shift = wide::exponent(x) - halvings + places;
        const big_int reduced = shifted(wide::magnitude(x), shift);
        big_int term = shifted(1, places), next;
        for (unsigned k = 1; !term.is_zero(); ++k, error += 4) {
            parts[(k - 1) % 4] += term;
            next.set_product(term, reduced, static_cast<std::uint64_t>(places));
            next.divide_by(k);
            std::swap(term, next);
        }
    }

    /// The number that `units` stands for, if their error has been doubled this often.
    ball value(const big_int& units, std::int64_t doublings) const {
        return {ldexp(wide::make(units), -places),
                static_cast<double>(error) * power_of_two(doublings - places)};
    }
};

inline ball exp(const ball& x) {
    if (!(x.most() < 1e9)) return x.middle < 0 && x.least() > 4e8 ? ball{0, negligible()} : ball::unknown();
    if (x.middle < -4e8 && x.radius < 1) return {0, negligible()};
    const exponential_series series(x.middle);
    const auto& [zeroth, first, second, third] = series.parts;
    const big_int even = zeroth + second, odd = first + third;
    ball power = series.value(x.middle < 0 ? even - odd : even + odd, 0);
    const bits_scope scope(static_cast<int>(series.places));
    // Each squaring at most doubles the relative error, and adds one rounding.
    const bound relative = 4 * (power.radius + power_of_two(-series.places)) * power_of_two(series.halvings);
    for (std::int64_t i = 0; i < series.halvings; ++i) power.middle *= power.middle;
    const bound size = (magnitude(power.middle) + negligible()) * (1 + 2 * relative);
    return {power.middle, up(size * (relative + expm1_bound(x.radius)) + negligible())};
}

struct sine_and_cosine {
    ball sine, cosine;
};

/// Squares cos + i sin once for each halving.
inline sine_and_cosine sin_cos(const ball& x) {
    if (!(size_of(x.middle) < power_of_two(max_bits))) return {ball::unknown(), ball::unknown()};
    if (const bound size = x.most(); size < power_of_two(-working_bits()))
        return {{x.middle, up(x.radius + size * size * size)}, {1, up(size * size)}};
    const exponential_series series(x.middle);
    const auto& [zeroth, first, second, third] = series.parts;
    big_int cosine = zeroth - second, sine = first - third, mixed, sum, difference;
    const auto places = static_cast<std::uint64_t>(series.places);
    for (std::int64_t i = 0; i < series.halvings; ++i) {
        mixed.set_product(sine, cosine, places - 1);
        (sum = cosine) += sine;
        (difference = cosine) -= sine;
        cosine.set_product(difference, sum, places);
        std::swap(sine, mixed);
    }
    sine_and_cosine both{series.value(x.middle < 0 ? -sine : sine, series.halvings + 2),
                         series.value(cosine, series.halvings + 2)};
    both.sine.radius = both.cosine.radius = up(both.sine.radius + x.radius);
    return both;
}

/// At least |y - log x|, whatever y is: |log q| <= 2 |q - 1| for q = e^y / x near 1.
inline bound log_error(const any_bits& y, const ball& x) {
    const bound miss = distance(exp(ball{y}) / x, 1);
    return miss < 0.5 ? 2 * miss : bound(infinity);
}

/// At least |y - atan x|, whatever y is. The quotient is the tangent of that difference.
inline bound atan_error(const any_bits& y, const ball& x) {
    const auto [sine, cosine] = sin_cos(ball{y});
    const ball divisor = cosine + x * sine;
    return abs(y) < 2 && divisor.is_positive() ? ((sine - x * cosine) / divisor).most() : bound(infinity);
}

inline ball log(const ball& x) {
    const any_bits y = furiko::log(x.middle);
    return {y, log_error(y, x)};
}

inline ball atan(const ball& x) {
    const any_bits y = furiko::atan(x.middle);
    return {y, atan_error(y, x)};
}

/// 2 pi
inline ball whole_turn() { return ball{8} * atan(ball{1}); }

/// Its slope is below 1.13 exp(-x^2), and 1 - erf x below exp(-x^2).
inline ball erf(const ball& x) {
    if (!is_bounded(x.most())) return ball::unknown();
    const ball least{static_cast<any_bits>(std::clamp<bound>(x.least(), 0, working_bits()))};
    const bound tail = exp(-(least * least)).most();
    if (tail < power_of_two(-working_bits())) return {wide::sign(x.middle), power_of_two(-working_bits())};
    if (!(x.radius < 1)) return {0, 1};
    const bits_scope scope(working_bits() + 32);
    const ball centre{x.middle}, square = centre * centre;
    ball term = centre, total = centre;
    // Once each term is at most half of the one before, the rest is at most the last.
    for (int k = 1; term.most() > total.most() * power_of_two(16 - working_bits()) + 0x1p40 * negligible() ||
                    4 * square.most() > 2 * k;
         ++k) {
        term = term * square * ball{2} / ball{2 * k + 1};
        total = total + term;
    }
    total.radius = up(total.radius + term.most());
    ball found = total * exp(-square) / sqrt(atan(ball{1}));
    found.radius = up(found.radius + 1.13 * tail * x.radius);
    return found;
}

/// floor(a / b), if that is the same all over the balls.
inline ball whole_quotient(const ball& a, const ball& b) {
    if (!b.is_positive() || !(a.most() < b.least() * power_of_two(working_bits() - 2)))
        return ball::unknown();
    const ball ratio = a / b, whole{floor(ratio.middle)};
    return (ratio - whole).is_positive() && (whole + ball{1} - ratio).is_positive() ? whole : ball::unknown();
}

/// Its index is a whole number.
inline ball entry_of(const table& listed, const ball& index) {
    if (!(index.radius < 0.25) || isnan(index.middle)) return ball::unknown();
    return ball::of(listed.values[listed.place_of(static_cast<double>(index.middle))]);
}

/// A condition is 1 or 0.
inline bool is_certain(const ball& condition) { return condition.radius < 0.25 && !isnan(condition.middle); }
inline bool holds(const ball& condition) { return 2 * condition.middle > 1; }

inline ball is_less(const ball& a, const ball& b) {
    const bool is_known =
        (b - a).least() > 0 || (a.radius == 0 && b.radius == 0 && is_bounded(a.most() + b.most()));
    return is_known ? ball{a.middle < b.middle ? 1 : 0} : ball::unknown();
}

/// A choice that is in doubt has a value if its branches meet there, as those of abs do.
inline ball either(const ball& a, const ball& b) {
    const bound apart = distance(b, a.middle);
    return apart <= 16 * (a.radius + b.radius) ? ball{a.middle, larger(a.radius, apart)} : ball::unknown();
}

/// The condition of a choice that may go either way, at any time.
inline ball undecided() { return {0.5, 0.5}; }

inline ball result_of(operation op, const ball& a, const ball& b, const ball& c) {
    switch (op) {
    case operation::add: return a + b;
    case operation::subtract: return a - b;
    case operation::multiply: return a * b;
    case operation::divide: return a / b;
    case operation::negate: return -a;
    case operation::sqrt: return sqrt(a);
    case operation::exp: return exp(a);
    case operation::log: return log(a);
    case operation::sin: return sin_cos(a).sine;
    case operation::cos: return sin_cos(a).cosine;
    case operation::atan: return atan(a);
    case operation::erf: return erf(a);
    case operation::quotient: return whole_quotient(a, b);
    case operation::remainder: return a - whole_quotient(a, b) * b;
    case operation::less: return is_less(a, b);
    case operation::select:
        if (is_certain(a)) return holds(a) ? b : c;
        return is_bounded(a.radius) ? hull(b, c) : either(b, c);
    case operation::zero_times: return is_bounded(a.most()) ? ball{} : a;
    default: return ball::unknown();
    }
}

/// A proof covers all that a rounded constant may stand for. Only the choice of its steps leaves that out.
enum class rounded_constants { covered, as_they_stand };

/// The value of every node of a tape of these functions.
inline std::vector<ball> evaluate_nodes(const tape& function, std::span<const ball> inputs,
                                        rounded_constants taken = rounded_constants::covered) {
    std::vector<ball> values(function.size());
    for (node_id id = 0; id < function.size(); ++id) {
        const auto& [op, args] = function.nodes[id];
        if (const exact* value = function.constant_at(id)) {
            const int bits = taken == rounded_constants::covered ? function.rounded_bits_at(id) : 0;
            values[id] = ball::around({*value, rounding_radius(*value, bits)});
        } else if (op == operation::input) {
            values[id] = inputs[args[0]];
        } else if (op == operation::entry) {
            values[id] = entry_of(*function.table_at(args[1]), values[args[0]]);
        } else {
            values[id] = result_of(op, values[args[0]], values[arity(op) > 1 ? args[1] : 0],
                                   values[arity(op) > 2 ? args[2] : 0]);
        }
        if (!is_bounded(values[id].most())) values[id] = ball::unknown();
    }
    return values;
}

inline std::vector<ball> evaluate(const tape& function, std::span<const ball> inputs,
                                  rounded_constants taken = rounded_constants::covered) {
    const std::vector<ball> values = evaluate_nodes(function, inputs, taken);
    std::vector<ball> outputs;
    for (const node_id id : function.outputs) outputs.push_back(values[id]);
    return outputs;
}

} // namespace furiko::detail::proof
