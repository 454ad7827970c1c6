#pragma once

#include <furiko/detail/engine/plain_series.hpp>
#include <furiko/detail/methods/runge_kutta/formula.hpp>
#include <furiko/detail/methods/taylor/expansion.hpp>

namespace furiko::detail {

/// Bounds what the stages of a Runge-Kutta step may have missed. The model is expanded along the step's own
/// polynomials, with the rules of docs/bounds.md. Those polynomials hold no mode that has died away, so
/// stiffness does not shorten the steps that pass.
template <scalar T>
class path_bound : taylor_expansion<plain_series<T>> {
    using base = taylor_expansion<plain_series<T>>;
    using base::bounds_, base::point_, base::program_, base::series_, base::settings_;
    using typename base::Real;

public:
    path_bound(const series_program& program, const taylor_settings& settings, const elapsed_time<T>& time)
        : base(program, settings, time), typical_(program, bounds_) {}

    /// Whether the rates and the first `watched` functions are polynomials all along the step, to within what
    /// is allowed. The degree may be a few times that of the step: what a higher one adds is too small to
    /// matter unless the terms before it are so large that the step's own estimate fails.
    bool passes(const step_start<T>& start, const T& h, const step_formula<T>& step, std::size_t size,
                std::size_t watched, const error_scale<T>& allowed) {
        const std::vector<std::vector<T>> path = step.polynomials(size);
        this->move_to(start);
        series_.evaluate(point_);
        series_.begin(h);
        const int last = std::min(4 * (step.degree + 1), settings_.max_order);
        for (int order = 1; order <= last; series_.extend_others(order++)) {
            series_.extend_state(order);
            for (node_id i = 0; i < size; ++i)
                series_.set(i, order, order <= step.degree ? path[i][static_cast<std::size_t>(order)] : T(0));
            if (order != last && order != 2 * (step.degree + 1)) continue;
            bounds_.update(series_, order);
            if (!bounds_.guards().empty()) continue;
            typical_.find_typical();
            if (rates_pass(start, h, step, size, allowed) && watched_pass(watched, allowed)) return true;
        }
        return false;
    }

private:
    /// No shorter step could do better than the rounding.
    bool is_within(node_id id, const Real& allowed) const {
        return bounds_[id].error <= allowed + certainty * typical_[id] && bounds_[id].error < infinity;
    }

    bool rates_pass(const step_start<T>& start, const T& h, const step_formula<T>& step, std::size_t size,
                    const error_scale<T>& allowed) const {
        using std::abs;
        for (std::size_t i = 0; i < size; ++i)
            if (!is_within(program_.rates[i],
                           roughly<Real>(allowed(i, start.state[i], step.finish[i])) / abs(roughly<Real>(h))))
                return false;
        return true;
    }

    bool watched_pass(std::size_t count, const error_scale<T>& allowed) const {
        for (std::size_t i = 0; i < count; ++i) {
            const node_id id = program_.watched[i];
            if (this->certain_sign(i) == 0 && !bounds_.has_no_value(id) &&
                !is_within(id, roughly<Real>(allowed.relative()) * bounds_.polynomials[id].norm))
                return false;
        }
        return true;
    }

    point_noise<Real> typical_;
};

} // namespace furiko::detail
