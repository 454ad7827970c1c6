#pragma once

#include <furiko/detail/engine/clock_reader.hpp>
#include <furiko/detail/methods/stepper.hpp>
#include <furiko/detail/methods/taylor/control.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <vector>

namespace furiko::detail {

/// The series of a model at one point, with their bounds. This is the half of a stepper that describes a
/// step; `taylor_step` adds the half that finds one.
template <class Series>
class taylor_expansion {
public:
    using number = typename Series::number;

    const Series& series() const { return series_; }
    const series_bounds<typename Series::rough_number>& bounds() const { return bounds_; }
    int order() const { return order_; }
    const typename Series::rough_number& margin() const { return margin_; }

    std::size_t watched_count() const { return program_.watched.size(); }
    watched_traits traits(std::size_t i) const {
        return {program_.watched_reads_time[i], program_.watched_reads_switch[i]};
    }

    std::vector<watched_value<number>> read(const step_start<number>& start) {
        move_to(start);
        series_.evaluate(point_);
        series_.begin(T(time_.direction()));
        series_.extend_state(1);
        series_.extend_others(1);
        bounds_.update(series_, 0);
        const Real last_bits = certainty * two_to_the<Real>(settings_.rounding_bits - settings_.bits);
        std::vector<watched_value<T>> values;
        for (const node_id id : program_.watched)
            values.push_back(
                {first_term(id), series_.coefficient(id, 1), saturated(last_bits * bounds_[id].noise)});
        return values;
    }

    std::vector<number> rates(const step_start<number>& start) {
        move_to(start);
        series_.evaluate(point_);
        std::vector<T> values;
        for (std::size_t i = 0; i < program_.size; ++i) values.push_back(first_term(program_.rates[i]));
        return values;
    }

    /// The state's series have terms up to the order, the others one fewer.
    std::vector<number> polynomial(std::size_t series) const {
        const auto id = static_cast<node_id>(series);
        std::vector<T> terms(static_cast<std::size_t>(id < program_.size ? order_ + 1 : order_));
        terms[0] = first_term(id);
        for (std::size_t k = 1; k < terms.size(); ++k)
            if constexpr (Series::on_engine)
                terms[k] = series_.whole_coefficient(id, static_cast<int>(k));
            else
                terms[k] = series_.coefficient(id, static_cast<int>(k));
        return terms;
    }

    int certain_sign(std::size_t i) const { return bounds_.certain_sign(program_.watched[i], margin_); }
    bounded_polynomial<number> watched(std::size_t i) const { return bounded(program_.watched[i]); }

    number uncertainty_at(std::size_t i, const number& fraction) {
        return saturated(control_.uncertainty_at(program_.watched[i], roughly<Real>(fraction)));
    }

    bool has_guards() const { return !bounds_.guards().empty(); }
    std::vector<bounded_polynomial<number>> guards() const {
        std::vector<bounded_polynomial<T>> found;
        for (const auto& [id, side] : bounds_.guards())
            for (T& term : found.emplace_back(bounded(id)).terms) term = times_sign(term, side);
        return found;
    }

protected:
    using T = number;
    using Real = typename Series::rough_number;

    taylor_expansion(const series_program& program, const taylor_settings& settings,
                     const elapsed_time<T>& time)
        : program_(program), settings_(settings), time_(time), clocks_(program.clock, time),
          series_(program, settings.bits, settings.max_order),
          bounds_(program, settings.max_order, rounding_model<Real>::template of<T>(settings.rounding_bits)),
          control_(program, settings, bounds_), margin_(control_.margin()), point_(program.values.inputs) {}

    void move_to(const step_start<T>& start) {
        auto next = std::copy(start.state.begin(), start.state.end(), point_.begin());
        for (std::size_t i = 0; i < program_.clocks(); ++i) {
            *next++ = clocks_.value(i, start.elapsed);
            bounds_.set_clock_noise(i, clocks_.template noise<Real>(i, start.elapsed));
        }
        for (std::size_t i = program_.events; i < watched_count(); ++i) *next++ = start.sides[i] > 0 ? 1 : 0;
    }

    const series_program& program_;
    const taylor_settings& settings_;
    const elapsed_time<T>& time_;
    clock_reader<T> clocks_;
    Series series_;
    series_bounds<Real> bounds_;
    step_control<Real> control_;
    Real margin_;
    std::vector<T> point_; ///< the state, the clocks and the switches' flags
    int order_ = 0;

private:
    /// A series in fixed point may have lost it beside larger terms.
    T first_term(node_id id) const {
        const T value = series_.value(id);
        return is_finite(value) ? value : T(0);
    }

    T saturated(const Real& x) const {
        const rounding_model<Real>& rounding = bounds_.rounding();
        return from_rough<T>(x < rounding.largest ? x + rounding.least_signed : rounding.largest);
    }
    T uncertainty(node_id id) const { return saturated(bounds_[id].error + margin_ * bounds_[id].noise); }
    bounded_polynomial<T> bounded(node_id id) const { return {polynomial(id), uncertainty(id)}; }
};

} // namespace furiko::detail
