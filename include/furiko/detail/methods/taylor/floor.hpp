#pragma once

#include <furiko/detail/bounds/series_bounds.hpp>

namespace furiko::detail {

template <bound_number Real>
struct step_attempt {
    Real length;
    int order;
    /// Too short to count as an advance in time.
    bool is_unresolved = false;
    /// The run's own measure of time: one unit, or what is left of the run if that is less.
    Real horizon = 0;
};

/// The error that is negligible whatever a series' size. One that grows from zero like t^1000, sqrt(t) or the
/// flank of a pulse never meets a relative tolerance, so it needs this to leave zero.
template <bound_number Real>
class error_floor {
public:
    error_floor(const series_program& program, const series_bounds<Real>& bounds, int tolerance_bits,
                int floor_bits)
        : program_(program), bounds_(bounds), tolerance_bits_(tolerance_bits), floor_bits_(floor_bits),
          tolerance_(two_to_the<Real>(-tolerance_bits)) {}

    /// A first step may err by 2^-floor_bits tolerances, if it is so brief that the
    /// error is below the tolerance from 2^-64 of the horizon on. An error that comes from last terms grows
    /// with the order's power of the time, and one that comes from ranges at least in proportion.
    Real of(node_id id, const step_attempt<Real>& step) {
        const Real underflow = certainty * bounds_.rounding().underflow;
        if (bounds_.polynomials[id].first != 0) return underflow;
        return underflow +
               (is_leaving_zero(id, step) ? tolerance_ * two_to_the<Real>(-floor_bits_) : threshold());
    }

    bool is_leaving_zero(node_id id, const step_attempt<Real>& step) const {
        const int power = bounds_.uses_ranges() ? 1 : step.order;
        return bounds_.polynomials[id].first == 0 &&
               step.length <= step.horizon * two_to_the<Real>(-64 - tolerance_bits_ / power);
    }

    /// Following the flank of a pulse takes a step for every few bits that it rises. So a component stays at
    /// zero until it passes a threshold, and all that comes after is right.
    bool stays_zero(node_id id) {
        return bounds_.polynomials[id].first == 0 && bounds_.polynomials[id].norm < threshold();
    }

    /// Call it when the bounds have changed.
    void forget() { threshold_ = -1; }

private:
    /// The tolerance times 2^-16384, which no hardware float can hold, and times the square of the smallest
    /// number in the problem, so that small units do not bring a solution down to it.
    const Real& threshold() {
        using std::abs;
        if (threshold_ >= 0) return threshold_;
        Real least = 1;
        const auto note = [&](node_id id) {
            if (const Real size = abs(bounds_.polynomials[id].first); size > 0) least = std::min(least, size);
        };
        for (const node_id id : program_.constants) note(id);
        for (node_id id = 0; id < program_.size; ++id) note(id);
        return threshold_ = tolerance_ * std::max(least * least * two_to_the<Real>(-16384),
                                                  two_to_the<Real>(-range_exponent));
    }

    const series_program& program_;
    const series_bounds<Real>& bounds_;
    int tolerance_bits_, floor_bits_;
    Real tolerance_;
    Real threshold_ = -1;
};

} // namespace furiko::detail
