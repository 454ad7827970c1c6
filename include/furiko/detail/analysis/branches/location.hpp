#pragma once

#include <functional>
#include <furiko/detail/analysis/branches/corrector.hpp>

namespace furiko::detail {

/// Finds the point between two others of a branch at which a test vanishes. At a branch point the corrector
/// would fail, or change over to the other branch. So it only ever computes a point on either side of its
/// estimate, and the last estimate lies on the chord of two that are very near.
template <solution_curve Curve>
class zero_finder {
public:
    using point = typename Curve::point;
    using test_function = std::function<any_bits(const point&)>;

    /// `is_singular` says that the zero is a branch point, near which a point loses bits.
    zero_finder(corrector<Curve>& newton, test_function test, point one, point other, bool is_singular)
        : newton_(newton), test_(std::move(test)), is_singular_(is_singular),
          across_(newton.normalised(one, newton.chord(one, other))), ends_{std::move(one), std::move(other)},
          values_{test_(ends_[0]), test_(ends_[1])} {}

    /// Brings the two points as near as the working precision allows.
    outcome narrow_down() {
        const double finest =
            std::ldexp(1.0, -std::min(working_bits(), 160) * (is_singular_ ? 28 : 37) / 100);
        for (bool has_missed = false; width() > finest;) {
            const double width_before = width();
            // False position errs by about the square of the width.
            const double reach = std::clamp(std::pow(width_before, 0.7), finest / width_before / 3, 0.34);
            const auto centre = static_cast<double>(estimate());
            const std::vector<double> parts =
                has_missed ? std::vector{0.5} : std::vector{centre - reach, centre + reach};
            const point from = ends_[0];
            const wide_vector way = newton_.chord(from, ends_[1]);
            for (const double part : parts) {
                if (!(part > 0 && part < 1)) continue;
                point next = newton_.moved(from, way, part);
                if (const outcome ending = newton_.converge(next, 12, &across_); ending != outcome::finished)
                    return ending;
                const any_bits value = test_(next);
                const std::size_t side = (value < 0) == (values_[0] < 0) ? 0 : 1;
                ends_[side] = std::move(next);
                values_[side] = value;
                if (side == 1) break;
            }
            if (has_missed && !(width() < 0.9 * width_before)) return outcome::not_converged;
            has_missed = !has_missed && width() > 0.7 * width_before;
        }
        return outcome::finished;
    }

    /// Goes on until the estimate has these bits. This is Newton's method with central differences, and each
    /// round takes only the precision that it needs.
    outcome sharpen(int bits) {
        const int last_level = bits / 2 + 1;
        any_bits spread = width();
        for (int round = 0; round < 20 + bits; ++round) {
            const int level = std::min(static_cast<int>(-wide::top(spread)) * 3 / 2, last_level);
            bits_ = std::max(level * (is_singular_ ? 3 : 2) + 24, bits_);
            const bits_scope scope(bits_);
            const wide_vector along = newton_.normalised(ends_[0], newton_.chord(ends_[0], ends_[1]));
            const wide_vector centre = estimated_unknowns();
            spread = ldexp(any_bits(1), -level);
            for (const std::size_t side : {0U, 1U}) {
                ends_[side].unknowns = plus_multiple(centre, side == 0 ? -spread : spread, along);
                if (const outcome ending = newton_.refine(ends_[side], bits_, &across_);
                    ending != outcome::finished)
                    return ending;
                values_[side] = test_(ends_[side]);
            }
            const any_bits correction = abs(2 * estimate() - 1) * spread;
            if (level == last_level && correction <= spread) return outcome::finished;
            if (!(correction < ldexp(any_bits(1), -10))) break; // the test has jumped, as at a corner
            spread = fmax(spread, correction);
        }
        return outcome::not_converged;
    }

    point found() const {
        const bits_scope scope(bits_);
        return newton_.moved(ends_[0], newton_.chord(ends_[0], ends_[1]), estimate());
    }

private:
    double width() const {
        return static_cast<double>(newton_.norm(ends_[0], newton_.chord(ends_[0], ends_[1])));
    }
    /// As a part of the chord.
    any_bits estimate() const { return values_[0] / (values_[0] - values_[1]); }
    wide_vector estimated_unknowns() const {
        return plus_multiple(ends_[0].unknowns, estimate(), newton_.chord(ends_[0], ends_[1]));
    }

    corrector<Curve>& newton_;
    test_function test_;
    bool is_singular_;
    int bits_ = working_bits();
    wide_vector across_;
    std::array<point, 2> ends_;
    std::array<any_bits, 2> values_;
};

} // namespace furiko::detail
