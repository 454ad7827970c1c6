#pragma once

#include <furiko/detail/bounds/point_noise.hpp>
#include <furiko/detail/methods/taylor/floor.hpp>
#include <furiko/detail/methods/taylor/settings.hpp>

namespace furiko::detail {

struct step_verdict {
    bool accepted = false;
    /// The next attempt, or the next step, should be 2^doublings times as long.
    double doublings = -infinity;
    /// By how many bits the truncation error misses what is allowed.
    double missing_bits = infinity;
    bool is_bounded = false;
};

/// Accepts a step, and sizes the next, by its bounds alone. Every kind of arithmetic uses this one control.
///
/// With the state's polynomial p, the defect |p' - h f(p)| is at most h times the error of the rate's series.
/// Each component's defect must be below the tolerance times its size, plus what rounding does to its rate
/// anyway. The rounding of the series themselves, which grows with a long step, has a like limit.
template <bound_number Real>
class step_control {
public:
    step_control(const series_program& program, const taylor_settings& settings,
                 const series_bounds<Real>& bounds)
        : program_(program), settings_(settings), bounds_(bounds), typical_(program, bounds),
          floor_(program, bounds, settings.tolerance_bits, settings.floor_bits),
          tolerance_(two_to_the<Real>(-settings.tolerance_bits)) {}

    step_verdict judge(const step_attempt<Real>& step) {
        floor_.forget();
        // Most steps pass with room to spare without the allowance for rounding, which takes time to find.
        const excess strict = measure(step, [](node_id) { return Real(0); });
        if (!strict.is_bounded) return {};
        if (strict.truncation <= 1 && 4 * strict.rounding <= (1 << rounding_bits))
            return verdict(strict, step.order);
        typical_.find_typical();
        return verdict(measure(step, [&](node_id id) { return typical_[id]; }), step.order);
    }

    /// How many times its noise a function must be for a certain sign. The state is only as good as the
    /// run's precision, or as the tolerance, of which a step's true error is a small part.
    Real margin() const {
        return std::max(certainty * two_to_the<Real>(-settings_.bits), tolerance_ / 4) /
               bounds_.rounding().unit;
    }

    /// The uncertainty that a function would have in a short step at the fraction s.
    Real uncertainty_at(node_id id, const Real& s) {
        typical_.find_at(s);
        return margin() * typical_[id];
    }

    bool stays_zero(node_id i) { return floor_.stays_zero(i); }

    /// The rounding of a step's series may be 2^this times what is allowed for its truncation. Its estimate
    /// adds the sizes of errors that mostly cancel.
    static constexpr int rounding_bits = 5;

private:
    /// The largest ratios of what is found to what is allowed.
    struct excess {
        Real truncation = 0, rounding = 0;
        Real growth = 0; ///< of the rounding, over that of a short step
        bool is_bounded = true;

        void note(const Real& error, const Real& allowed, const Real& noise, const Real& least_noise) {
            is_bounded = is_bounded && error + noise < infinity;
            truncation = std::max(truncation, error / allowed);
            rounding = std::max(rounding, noise / allowed);
            growth = std::max(growth, noise / least_noise);
        }
    };

    template <std::invocable<node_id> Noise>
    excess measure(const step_attempt<Real>& step, const Noise& noise_of) {
        const Real& unit = bounds_.rounding().unit;
        excess worst;
        // A range includes the noise, and has to let the state move by more than its last bit. Any other
        // bound grows like s^order, so its integral is that many times smaller; half of that is used.
        const Real slack = bounds_.uses_ranges() ? certainty : 1;
        const Real weight = bounds_.uses_ranges() ? step.length : step.length * (2.0 / step.order);
        for (node_id i = 0; i < program_.size; ++i) {
            const node_id rate = program_.rates[i];
            const Real size = size_of(i);
            const Real unavoidable = step.length * noise_of(rate) + floor_.of(i, step);
            Real allowed = tolerance_ * size + slack * unavoidable;
            if (step.is_unresolved) allowed += step.length * shift_in_time(i);
            worst.note(weight * bounds_[rate].error, allowed,
                       unit * bounds_.polynomials[i].norm + step.length * bounds_[rate].noise,
                       unit * size + unavoidable);
        }

        // A function that may change its sign has to be as accurate as the state. At a point with no series
        // it cannot be, and the step has to be too short for the place of its root to matter.
        if (step.is_unresolved && bounds_.has_forced()) return worst;
        const auto require_resolved = [&](node_id id) {
            const Real size = size_of(id);
            const Real unavoidable = noise_of(id) + floor_.of(id, step);
            worst.note(bounds_[id].error, tolerance_ * size + certainty * unavoidable, bounds_[id].noise,
                       unit * size + unavoidable);
        };
        for (const node_id id : program_.watched)
            if (bounds_.certain_sign(id, margin()) == 0 && !bounds_.has_no_value(id) &&
                !floor_.is_leaving_zero(id, step))
                require_resolved(id);
        for (const guard& each : bounds_.guards()) require_resolved(each.series);
        return worst;
    }

    /// Unlike the norm, this is small where the terms cancel, as in a long step of a decay.
    Real size_of(node_id id) const {
        using std::abs;
        const auto& p = bounds_.polynomials[id];
        if (2 * p.tail < abs(p.first)) return abs(p.first);
        const auto [middle, value, slope] = bounds_.polynomials.outline_of(id);
        const Real size = std::max(abs(middle), abs(value) + abs(slope));
        return size < infinity ? size : Real(0);
    }

    /// A component that leaves zero late in a run, or falls to zero at a point with no series, meets no
    /// relative tolerance. Within a step that time cannot resolve, it may err as if by a shift in time. This
    /// is the rate of that error.
    Real shift_in_time(node_id i) const {
        using std::abs;
        const node_id rate = program_.rates[i];
        if (bounds_.polynomials[i].first == 0) return 2 * bounds_.range(rate).most();
        return bounds_.guards().empty() ? Real(0) : 2 * abs(bounds_.polynomials[rate].first);
    }

    /// The terms fall by about as many bits from each order to the next, and by one more if the step is
    /// halved. In a long series the bits that cancel grow in proportion to the step.
    step_verdict verdict(const excess& worst, int order) const {
        const double bits = settings_.tolerance_bits;
        const double missing = about_log2(worst.truncation);
        const double spare = rounding_bits - about_log2(worst.rounding);
        const double grown = std::max(about_log2(worst.growth), 0.25);
        // The order rises until the terms are small, so a bound far below the tolerance would only raise it
        // further.
        const double counted = order < settings_.max_order ? std::max(missing, -3.0) : missing;
        double doublings = std::min((bits - counted) / order - bits / settings_.order, 4.0);
        if (spare < 16 * grown && (spare < 0 || 2 * order > settings_.order))
            doublings = std::min(doublings, about_log2(std::max(1 + (spare - 1) / grown, 0.5)));
        return {missing <= 0 && spare >= 0, doublings, missing, true};
    }

    const series_program& program_;
    const taylor_settings& settings_;
    const series_bounds<Real>& bounds_;
    point_noise<Real> typical_;
    error_floor<Real> floor_;
    Real tolerance_;
};

} // namespace furiko::detail
