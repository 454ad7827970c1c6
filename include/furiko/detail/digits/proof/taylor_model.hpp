#pragma once

#include <array>
#include <cmath>
#include <furiko/detail/bounds/rough_polynomials.hpp>
#include <furiko/detail/digits/proof/bound.hpp>

namespace furiko::detail::proof {

/// Stands for every function of s from 0 to 1 that stays within `error` of a polynomial in double. All its
/// numbers count in units of 2^exponent. Lemma 9: the operations keep the true function inside.
struct taylor_model {
    static constexpr std::size_t most_terms = 20;

    std::array<double, most_terms> terms{};
    std::size_t count = 0; ///< the further terms are zero
    double norm = 0, error = 0;
    std::int64_t exponent = 0;

    static taylor_model constant(const bound& value, const bound& error) {
        taylor_model made = with_room_for(abs(value) + error, error + 0x1p-44 * abs(value));
        made.terms[0] = made.in_units(value);
        made.count = 1;
        return made.tidied();
    }

    /// A series of the step, whose true value is within `error` of its polynomial.
    static taylor_model of(const rough_polynomials<bound>& rough, node_id id, const bound& error) {
        const bound& norm = rough[id].norm;
        const int count = rough[id].tail == 0 ? 1 : std::min<int>(most_terms, rough.degree() + 1);
        taylor_model made = with_room_for(norm + error, error + rough.tail_from(id, count) + 0x1p-44 * norm);
        for (int k = 0; k < count; ++k) made.terms[made.count++] = made.in_units(rough.term(id, k));
        return made.tidied();
    }

    bound scaled(double x) const { return bound::scaled(x, exponent); }
    /// At least the size of the function.
    bound most() const { return up(scaled(norm + error)); }
    bool is_zero() const { return norm + error == 0; }

    /// Adds factor * a * b, where the factor is a multiple of 1/2.
    void add_product(double factor, const taylor_model& a, const taylor_model& b) {
        if (a.is_zero() || b.is_zero()) return;
        if (a.count > b.count) return add_product(factor, b, a);
        const double weight = factor * make_room(a.exponent + b.exponent);
        std::array<double, 2 * most_terms> shifted{}; // so that every loop has the same length
        std::copy(b.terms.begin(), b.terms.end(), shifted.begin() + most_terms);
        std::array<double, most_terms> total = terms;
        double dropped = 0, last_of_b = 0;
        for (std::size_t i = 0; i < a.count; ++i) {
            const double left = weight * a.terms[i];
#pragma GCC unroll 20
            for (std::size_t k = 0; k < most_terms; ++k) total[k] += left * shifted[most_terms + k - i];
            dropped += std::abs(a.terms[i]) * last_of_b;
            last_of_b += std::abs(b.terms[most_terms - 1 - i]);
        }
        const double inherited = a.norm * b.error + (b.norm + b.error) * a.error;
        const double rounding = 0x1p-47 * (norm + std::abs(weight) * a.norm * b.norm);
        error = (error + std::abs(weight) * (inherited + dropped) + rounding) * (1 + 0x1p-30);
        terms = total;
        count = std::max(count, std::min(a.count + b.count - 1, most_terms));
        tidied();
    }

    /// 1/f, for a function whose size is at least `least`. Any polynomial r errs by |1 - r f| / |f|.
    taylor_model inverse(const bound& least) const {
        taylor_model guess{.count = count == 1 ? 1 : most_terms, .exponent = -exponent};
        for (std::size_t k = 0; k < guess.count; ++k) {
            double rest = k == 0 ? 1 : 0;
            for (std::size_t j = 0; j < k; ++j) rest -= guess.terms[j] * terms[k - j];
            guess.terms[k] = rest / terms[0];
        }
        taylor_model miss = constant(1, 0);
        miss.add_product(-1, guess.tidied(), *this);
        if (!(miss.most() < 1)) return constant(0, up(1 / least));
        guess.error = guess.in_units(up(miss.most() / least));
        return guess.tidied();
    }

    double in_units(const bound& x) const {
        return x.exponent() == exponent ? x.mantissa() : x.mantissa() * two_to(x.exponent() - exponent);
    }

private:
    static double two_to(std::int64_t power) {
        return std::ldexp(1.0, static_cast<int>(std::clamp<std::int64_t>(power, -2000, 2000)));
    }

    static taylor_model with_room_for(const bound& size, const bound& error) {
        if (size == 0) return {};
        if (!is_bounded(size)) return {.error = infinity};
        taylor_model made{.exponent = size.exponent()};
        made.error = made.in_units(up(error));
        return made;
    }

    /// Takes the larger of two exponents. Returns the other's unit in the present ones.
    double make_room(std::int64_t other) {
        if (is_zero()) exponent = other;
        if (other > exponent) change_units(other);
        return other == exponent ? 1 : two_to(other - exponent);
    }

    void change_units(std::int64_t to) {
        const double factor = two_to(exponent - to);
        for (double& term : terms) term *= factor;
        norm *= factor;
        error *= factor;
        exponent = to;
    }

    /// Keeps the size between 2^-130 and 2^130, so that underflow is far below the rounding that is allowed
    /// for.
    taylor_model& tidied() {
        std::array<double, 4> sums{};
#pragma GCC unroll 20
        for (std::size_t k = 0; k < most_terms; ++k) sums[k % 4] += std::abs(terms[k]);
        norm = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        if (!(norm + error < infinity)) return *this = {.error = infinity};
        while (norm + error > 0x1p130) change_units(exponent + 256);
        while (norm + error < 0x1p-130 && !is_zero()) change_units(exponent - 256);
        return *this;
    }
};

} // namespace furiko::detail::proof
