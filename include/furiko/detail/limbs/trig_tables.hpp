#pragma once

#include <furiko/core/any_bits.hpp>
#include <furiko/detail/limbs/format.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace furiko::detail::limbs {

/// What the kernels need for sin and cos at one precision, in fixed point: digits with the exponent 0.
/// An angle is a coarse part of the circle, plus a fine part, plus a rest that a short series takes.
struct trig_tables {
    static constexpr int coarse_bits = 10;
    static constexpr int fine_bits = 9;

    /// One step of Horner's rule in the square of the rest. Late terms need few digits.
    struct series_term {
        int digits;
        int leading_zeros;
        std::vector<std::int64_t> columns;
    };

    std::vector<double> coarse, fine; ///< for each entry the digits of the sine, then of the cosine
    std::vector<double> spacing;      ///< the fine table's step times 2^24, with one more digit
    double entries_per_radian;
    std::vector<series_term> sine, cosine; ///< sin(r)/r and cos(r), the highest power first

    explicit trig_tables(int digits) {
        const bits_scope scope(digit_bits * digits + 64);
        const any_bits step = ldexp(wide_pi(), 1 - coarse_bits - fine_bits);
        coarse = circle(ldexp(step, fine_bits), 1 << coarse_bits, digits);
        fine = circle(step, 1 << fine_bits, digits);
        append(spacing, ldexp(step, half_digit_bits), digits + 1);
        entries_per_radian = static_cast<double>(1 / step);
        sine = series(1, digits);
        cosine = series(0, digits);
    }

    /// Shared by all threads and by the runs that are alive together. The latest is kept for the next run.
    static std::shared_ptr<const trig_tables> of(int digits) {
        static std::mutex mutex;
        static std::map<int, std::weak_ptr<const trig_tables>> alive;
        static std::shared_ptr<const trig_tables> latest;
        const std::lock_guard lock(mutex);
        auto tables = alive[digits].lock();
        if (!tables) alive[digits] = tables = std::make_shared<const trig_tables>(digits);
        return latest = tables;
    }

private:
    static void append(std::vector<double>& table, const any_bits& x, int digits) {
        std::vector<std::int64_t> parts(static_cast<std::size_t>(digits));
        to_digits(x, layout{digits, 1}.unit(0), parts);
        for (const std::int64_t part : parts) table.push_back(static_cast<double>(part));
    }

    static std::vector<double> circle(const any_bits& step, int entries, int digits) {
        const auto [step_sine, step_cosine] = wide_sin_cos(step);
        std::vector<double> table;
        any_bits sine = 0;
        any_bits cosine = 1;
        for (int i = 0; i < entries; ++i) {
            append(table, sine, digits);
            append(table, cosine, digits);
            any_bits next_sine = sine * step_cosine + cosine * step_sine;
            cosine = cosine * step_cosine - sine * step_sine;
            sine = std::move(next_sine);
        }
        return table;
    }

    /// The coefficients (-1)^k / (2k + first)!, as columns of a product, whose first has the weight 1.
    static std::vector<series_term> series(int first, int digits) {
        constexpr int square_bits = 34; // the rest's square is below 2^-34
        std::vector<series_term> terms;
        any_bits coefficient = 1;
        for (int k = 0; square_bits * k - wide::top(coefficient) < digit_bits * digits - 20; ++k) {
            series_term term{std::max(1, digits - (square_bits * k + 18) / digit_bits), 0, {}};
            term.leading_zeros = static_cast<int>((22 - wide::top(coefficient)) / digit_bits);
            term.columns.resize(static_cast<std::size_t>(term.digits) + 1);
            to_digits(coefficient, -std::int64_t{digit_bits} * term.digits, term.columns);
            for (std::int64_t& column : term.columns) column += static_cast<std::int64_t>(column_bias);
            terms.insert(terms.begin(), std::move(term));
            coefficient /= -(2 * k + first + 1) * (2 * k + first + 2);
        }
        return terms;
    }
};

} // namespace furiko::detail::limbs
