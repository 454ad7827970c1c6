#pragma once

#include <furiko/detail/digits/proof/polynomials.hpp>
#include <furiko/detail/engine/limb_series.hpp>
#include <furiko/detail/numbers/horner.hpp>

namespace furiko::detail::proof {

/// Those of `limb_series`.
class limb_polynomials final : public step_polynomials {
public:
    limb_polynomials(const series_program& program, const limb_series& series,
                     const rough_polynomials<bound>& rough, int order)
        : program_(program), series_(series), rough_(rough), order_(order) {}

    int order() const override { return order_; }
    const rough_polynomials<bound>& rough() const override { return rough_; }
    any_bits term(node_id id, int k) const override { return series_.coefficient(id, k); }
    any_bits length() const override { return first_term(program_.step); }
    bound tail(node_id id) const override { return order_ * at_most(series_.peak(id)); }
    bool takes_first(const series_rule& rule) const override {
        return series_.peak(rule.condition) != size_of_zero;
    }

    /// The sum of all terms is exact. Horner's rule rounds twice for each term, or errs by less.
    std::vector<ball> state_at(const ball& s) const override {
        const any_bits inside = std::clamp(s.middle, any_bits(0), any_bits(1));
        std::vector<ball> state(program_.size);
        for (node_id i = 0; i < state.size(); ++i) {
            if (inside == 1) {
                state[i] = {series_.at_end(i, order_), up(order_ * norm(i) * s.radius)};
                continue;
            }
            std::vector<any_bits> terms;
            for (int k = 0; k <= order_; ++k) terms.push_back(series_.coefficient(i, k));
            state[i].middle = horner(terms, inside);
            state[i].radius =
                up((order_ + 1) * norm(i) * (s.radius + 4 * power_of_two(-working_bits())) + negligible());
        }
        return state;
    }

    /// Lemma 6. A rule is summed in units that lie `bits` below its largest term or product. Each product of
    /// two coefficients errs by at most rows + 3 units, an addend by 2, and the quotient and its storing
    /// by 2.
    bound rounding(const series_rule& rule) const override {
        const double terms = order_, of_product = series_.format().rows + 3;
        double units = 2 * terms;
        bit_size largest = series_.peak(rule.out);
        const auto count = [&](const std::vector<signed_product>& products, double pairs) {
            for (const auto& [a, b, negative] : products) {
                largest = std::max(largest, series_.peak(a) + series_.peak(b));
                units += pairs * of_product;
            }
        };
        count(rule.products, terms * (terms + 1) / 2);
        count(rule.scaled, terms);
        const double factor = rule.scale == series_rule::scaling::times_order ? terms : 1;
        for (const auto& [series, weight] : taken_addends(*this, rule)) {
            largest = std::max(largest, series_.peak(series));
            units += 2 * terms * factor * std::abs(weight);
        }
        return units * at_most(largest - series_.format().bits);
    }

private:
    static bound at_most(bit_size size) { return size < size_of_zero / 2 ? bound(0) : power_of_two(size); }

    const series_program& program_;
    const limb_series& series_;
    const rough_polynomials<bound>& rough_;
    int order_;
};

} // namespace furiko::detail::proof
