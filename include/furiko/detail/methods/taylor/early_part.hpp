#pragma once

#include <furiko/detail/bounds/rough_polynomials.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <memory>

namespace furiko::detail {

/// Series in fixed point err by a part of their largest term. Where a component grows greatly within a step,
/// its early samples would lose as many bits. So they are read off the series of a shorter step from the same
/// start.
template <class Series>
class early_part {
public:
    using Real = typename Series::rough_number;

    early_part(const series_program& program, int bits, int max_order)
        : program_(program), bits_(bits), max_order_(max_order) {}

    /// For a new step.
    void forget() { reach_ = 0; }

    /// The state at a fraction of the step that has these polynomials, unless they give it well enough.
    std::optional<std::vector<any_bits>> state_at(const any_bits& fraction,
                                                  const rough_polynomials<Real>& whole,
                                                  std::span<const any_bits> point, const any_bits& h) {
        const Real s(fraction);
        if (!(s > 0) || serves(whole, s, 1)) return {};
        if (fraction > reach_) {
            // As far as still serves this sample, so that the next ones can share it.
            Real ratio = 256;
            while (ratio > 1.001 && !(s * ratio < 1 && serves(whole, s, s * ratio))) ratio = sqrt(ratio);
            reach_ = ratio > 1.001 ? static_cast<any_bits>(s * ratio) : fraction;
            expand(point, h * reach_, whole.degree() + 1);
        }
        return values_at(polynomials_, any_bits(fraction / reach_));
    }

private:
    /// The guard bits of a series make up for this much.
    static constexpr double harmless_growth = 256;

    /// Whether no component's terms are much larger at the end than at s. Terms that are far below the
    /// largest may have been lost, and so tell nothing.
    bool serves(const rough_polynomials<Real>& whole, const Real& s, const Real& end) const {
        for (node_id i = 0; i < program_.size; ++i) {
            if (whole[i].norm <= harmless_growth * abs(whole[i].first)) continue;
            const Real early = size_at(whole, i, s);
            if (size_at(whole, i, end) > harmless_growth * early ||
                early < whole[i].norm * two_to_the<Real>(-bits_))
                return false;
        }
        return true;
    }

    static Real size_at(const rough_polynomials<Real>& whole, node_id i, const Real& s) {
        Real total = 0;
        for (int k = whole.degree(); k >= 0; --k) total = total * s + abs(whole.term(i, k));
        return total;
    }

    void expand(std::span<const any_bits> point, const any_bits& h, int order) {
        if (!series_) series_ = std::make_unique<Series>(program_, bits_, max_order_);
        series_->evaluate(point);
        series_->begin(h);
        for (int k = 1; k < order; ++k) {
            series_->extend_state(k);
            series_->extend_others(k);
        }
        series_->extend_state(order);
        polynomials_.assign(program_.size, {});
        for (node_id i = 0; i < program_.size; ++i)
            for (int k = 0; k <= order; ++k) polynomials_[i].push_back(series_->coefficient(i, k));
    }

    const series_program& program_;
    int bits_, max_order_;
    std::unique_ptr<Series> series_;
    any_bits reach_ = 0; ///< the fraction that the polynomials cover
    std::vector<std::vector<any_bits>> polynomials_;
};

} // namespace furiko::detail
