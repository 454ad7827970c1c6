#pragma once

#include <furiko/detail/digits/proof/polynomials.hpp>
#include <furiko/detail/engine/lane_series.hpp>

namespace furiko::detail::proof {

/// Those of one lane of `lane_series`, in a step over a part of the radius by which they are scaled. No
/// coefficient of the lane may have overflowed.
class lane_polynomials final : public step_polynomials {
public:
    lane_polynomials(const series_program& program, lane_series& series)
        : program_(program), series_(series), rough_(program, series.order(), 0x1p30) {}

    /// The part is at most 1/4.
    void choose(std::size_t lane, double part) {
        lane_ = lane;
        part_ = part;
        powers_.assign(1, 1);
        per_term_ = per_pair_ = 0;
        for (int k = 1; k <= order(); ++k) {
            powers_.push_back(powers_.back() * part);
            // Lemma 6. Order k is summed in these units, and each product errs by at most digits + 3 of them.
            const int digits = series_.digits_at(k);
            const bound error =
                (digits + 3) * powers_.back() * power_of_two(-std::int64_t{limbs::digit_bits} * digits);
            per_term_ += error;
            per_pair_ += (k + 1) * error;
        }
        rough_.measure(*this, order());
    }

    bound rough(node_id id, int k) const {
        return powers_[static_cast<std::size_t>(k)].times(series_.stored(id, k, lane_));
    }

    int order() const override { return series_.order(); }
    const rough_polynomials<bound>& rough() const override { return rough_; }
    any_bits term(node_id id, int k) const override {
        any_bits value = series_.coefficient(id, k, lane_);
        for (int i = 0; i < k; ++i) value = times_part(value);
        return value;
    }
    any_bits length() const override { return times_part(first_term(program_.step)); }
    bool takes_first(const series_rule& /*rule*/) const override { return false; } // lanes have no choices

    bound tail(node_id id) const override {
        bound total = 0;
        for (int k = 1; k < order(); ++k) total += abs(rough(id, k));
        return total;
    }

    /// The division by the order is one more product.
    bound rounding(const series_rule& rule) const override {
        return static_cast<double>(rule.products.size()) * per_pair_ +
               static_cast<double>(rule.scaled.size() + rule.addends.size() + 1) * per_term_;
    }

    /// The kernel sums the series by Horner's rule, at a point that fixed point holds exactly.
    std::vector<ball> state_at(const ball& s) const override {
        const std::int64_t unit = -std::int64_t{limbs::digit_bits} * series_.digits_at(0);
        const any_bits point =
            wide::rounded_at(times_part(std::clamp(s.middle, any_bits(0), any_bits(1))), unit);
        series_.set_fraction(lane_, point);
        series_.sum_series();
        const bound off = s.radius + power_of_two(unit) / part_;
        std::vector<ball> state;
        for (node_id i = 0; i < program_.size; ++i) {
            state.push_back(ball{first_term(i)} + ball{point} * ball{series_.quotient(i, lane_)});
            state[i].radius = up(state[i].radius + 2 * per_term_ + 2 * order() * norm(i) * off);
        }
        return state;
    }

private:
    any_bits times_part(const any_bits& x) const {
        const bits_scope exactly(static_cast<int>(bit_length(wide::magnitude(x))) + 64);
        return x * part_;
    }

    const series_program& program_;
    lane_series& series_;
    rough_polynomials<bound> rough_;
    std::size_t lane_ = 0;
    double part_ = 0;
    bounds powers_;
    /// The error of one product in each order, summed over the orders, and that of a whole Cauchy product.
    bound per_term_, per_pair_;
};

} // namespace furiko::detail::proof
