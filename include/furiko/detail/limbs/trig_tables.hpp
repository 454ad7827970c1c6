#pragma once

#include <furiko/detail/limbs/carrying.hpp>
#include <furiko/detail/limbs/format.hpp>
#include <furiko/numbers/any_bits.hpp>
#include <vector>

namespace furiko::detail::limbs {

/// What the kernels need for sin and cos at one precision. An angle is a coarse part of the circle, plus a
/// fine part, plus a rest that a short series takes. Each number is in fixed point, with a first digit whose
/// worth, 2^unit, is chosen so that it is nearly full.
struct trig_tables {
    static constexpr int quadrant_bits = 11;
    static constexpr int fine_bits = 10;

    static constexpr int direction_unit = -47; ///< of sines and cosines
    static constexpr int rest_unit = -67;
    static constexpr int square_unit = -86;

    /// One step of Horner's rule in the square of the rest. Late terms need few digits.
    struct series_term {
        int digits;
        carrying how;                       ///< adds the coefficient's first digit
        std::vector<std::uint64_t> columns; ///< the rest of it, with the biases
    };

    std::vector<double> quadrant; ///< the sines from 0 to a right angle, both included
    std::vector<double> fine;     ///< for each entry the digits of the sine, then of the cosine
    std::vector<double> spacing;  ///< the fine table's step, with the unit -48 and one more digit
    double entries_per_radian;
    std::vector<series_term> sine, cosine; ///< sin(r)/r and cos(r), the highest power first

    explicit trig_tables(int digits) {
        const bits_scope scope(digit_bits * digits + 64);
        const any_bits step = ldexp(wide_pi(), -1 - quadrant_bits - fine_bits);
        const auto octant = directions(ldexp(step, fine_bits), (1 << quadrant_bits) / 2 + 1);
        for (const auto& each : octant) append(quadrant, each.first, direction_unit, digits);
        for (std::size_t i = octant.size() - 1; i-- > 0;)
            append(quadrant, octant[i].second, direction_unit, digits);
        for (const auto& each : directions(step, 1 << fine_bits)) {
            append(fine, each.first, direction_unit, digits);
            append(fine, each.second, direction_unit, digits);
        }
        quadrant.push_back(0); // digits are read in pairs
        fine.push_back(0);
        append(spacing, step, -digit_bits, digits + 1);
        entries_per_radian = static_cast<double>(1 / step);
        // A result has no zero as its first digit in a register, and the sine is yet to be multiplied by r.
        const int bits =
            digit_bits * (digits - 1) + 20 + static_cast<int>(std::bit_width(static_cast<unsigned>(digits)));
        sine = series(1, bits - square_bits / 2);
        cosine = series(0, bits);
    }

private:
    static constexpr int square_bits = 42; ///< the rest's square is below 2^-42

    static void append(std::vector<double>& table, const any_bits& x, int unit, int digits) {
        std::vector<std::int64_t> parts(static_cast<std::size_t>(digits));
        to_digits(x, unit - digit_bits * (digits - 1), parts);
        for (const std::int64_t part : parts) table.push_back(static_cast<double>(part));
    }

    /// The sines and cosines of 0, step, 2 step, ...
    static std::vector<std::pair<any_bits, any_bits>> directions(const any_bits& step, std::size_t count) {
        const auto [step_sine, step_cosine] = wide_sin_cos(step);
        std::vector<std::pair<any_bits, any_bits>> made{{0, 1}};
        while (made.size() < count) {
            const auto& [sine, cosine] = made.back();
            made.emplace_back(sine * step_cosine + cosine * step_sine,
                              cosine * step_cosine - sine * step_sine);
        }
        return made;
    }

    /// The coefficients (-1)^k / (2k + first)!, for a sum that is good to 2^-bits. The unit of Horner's total
    /// follows their size, as far as a split of 48 allows.
    static std::vector<series_term> series(int first, int bits) {
        std::vector<series_term> terms;
        any_bits coefficient = 1;
        int unit = direction_unit;
        for (int k = 0; square_bits * k - wide::top(coefficient) < bits; ++k) {
            const any_bits next = coefficient / (-(2 * k + first + 1) * (2 * k + first + 2));
            const int next_unit =
                std::max(static_cast<int>(wide::top(next)) - digit_bits, unit - square_unit - 2 * digit_bits);
            const int first_column = square_unit + next_unit + digit_bits;
            const int digits =
                std::max(0, (bits - square_bits * k + first_column + digit_bits - 1) / digit_bits);
            const any_bits whole = nearbyint(ldexp(coefficient, -unit));
            std::vector<std::int64_t> columns(static_cast<std::size_t>(digits) + 1);
            to_digits(coefficient - ldexp(whole, unit), first_column - digit_bits * digits, columns);
            series_term term{digits, carrying(unit - first_column, static_cast<double>(whole)), {}};
            for (const std::int64_t column : columns)
                term.columns.push_back(static_cast<std::uint64_t>(column) + term.how.column_bias -
                                       product_bias);
            terms.insert(terms.begin(), std::move(term));
            coefficient = next;
            unit = next_unit;
        }
        return terms;
    }
};

} // namespace furiko::detail::limbs
