#pragma once

#include <furiko/detail/digits/proof/clocks.hpp>
#include <furiko/detail/digits/proof/error_set.hpp>
#include <furiko/detail/digits/proof/linear_flow.hpp>
#include <furiko/detail/digits/proof/obstacle.hpp>
#include <furiko/detail/digits/proof/problem.hpp>

namespace furiko::detail::proof {

/// The theorem: checks one step that a solver has proposed. Its polynomial p is first shifted so that it
/// starts at the centre of the present set.
class step_proof {
public:
    /// It computes with `bits`, and with `time_bits` for distances. `flags` says which switches are on.
    step_proof(const problem& posed, std::vector<bool> flags, const exact& from, int direction, int bits,
               int time_bits)
        : posed_(posed), program_(*posed.program), flags_(std::move(flags)), direction_(direction),
          bits_(bits), time_bits_(time_bits),
          clocks_(program_, from, direction, time_bits, rounded_constants::covered), misses_([&] {
              const bits_scope scope(bits);
              return residuals(program_, flags_);
          }()),
          errors_(program_, misses_), jacobian_(program_) {
        if (posed.has_rounded_constants())
            standing_clocks_.emplace(program_, from, direction, time_bits, rounded_constants::as_they_stand);
    }

    /// Takes a step between two distances from the start of the run, and bounds its defect |p' - h f(p)|.
    obstacle begin(const step_polynomials& step, const std::vector<any_bits>& centre, const ball& begin,
                   const ball& end) {
        step_ = &step;
        const bits_scope scope(bits_);
        length_ = signed_length(begin, end);
        h_ = taylor_model::constant(bound(length_.middle), length_.radius);
        misses_.update(step);
        if (standing_clocks_) {
            misses_.take_constants(rounded_constants::as_they_stand);
            own_defect_ = defect_with(*standing_clocks_, centre, begin, end);
            misses_.take_constants(rounded_constants::covered);
        }
        defect_ = defect_with(clocks_, centre, begin, end);
        if (const obstacle found = neglected_duty(); found != obstacle::none) return found;
        return is_bounded(largest(defect_)) ? obstacle::none : obstacle::no_series;
    }

    const bounds& defect() const { return defect_; }
    /// What it would be if no constant had been rounded, which is all that a shorter step can improve.
    const bounds& own_defect() const { return standing_clocks_ ? own_defect_ : defect_; }
    /// How far p was shifted.
    const bound& shift(std::size_t i) const { return inputs_[i]; }

    /// Shows that the model is defined and analytic within these distances of p, and encloses its Jacobian
    /// there.
    obstacle cover(const bounds& tube) {
        bounds inputs = inputs_;
        for (std::size_t i = 0; i < tube.size(); ++i) inputs[i] += tube[i];
        errors_.update(*step_, inputs);
        if (neglected_duty() != obstacle::none) return obstacle::unknown_sign;
        for (const node_id id : program_.rates)
            if (!is_bounded(errors_[id])) return obstacle::too_wide;
        entries_ = &jacobian_.enclose(*step_, errors_, h_);
        return obstacle::none;
    }

    /// What the step does to the solutions that start within `start` of p. This holds if its `reach` lies
    /// strictly inside the tube last covered.
    std::optional<deviation> from_polynomial(const bounds& start) {
        return flow_.follow(*entries_, start, defect_);
    }

    /// The same for the difference of two solutions, as long as both are in that tube.
    std::optional<deviation> between_solutions(const bounds& start) {
        return flow_.follow(*entries_, start, bounds(start.size()));
    }

    /// Moves a set to the end of the step, where the unshifted polynomial is at `end` and the new centre at
    /// `centre`.
    void carry(error_set& errors, const deviation& moved, const std::vector<ball>& end,
               const std::vector<any_bits>& centre) const {
        const bits_scope scope(bits_);
        bounds rest = moved.rest;
        for (node_id i = 0; i < program_.size; ++i) rest[i] += shift(i) + distance(end[i], centre[i]);
        errors.transform(moved.map, rest);
    }

private:
    bounds defect_with(const true_clocks& clocks, const std::vector<any_bits>& centre, const ball& begin,
                       const ball& end) {
        const step_polynomials& step = *step_;
        inputs_.clear();
        for (node_id i = 0; i < program_.size; ++i)
            inputs_.push_back(distance(ball{centre[i]}, misses_.first_term(i)));
        for (std::size_t i = 0; i < program_.clocks(); ++i)
            inputs_.push_back(clocks.error(step, i, begin, end));
        errors_.update(step, inputs_);

        const bound of_length = distance(length_, step.length());
        bounds found;
        for (node_id i = 0; i < program_.size; ++i) {
            const node_id rate = program_.rates[i];
            const bound rounding = step.order() * step.rounding(program_.integrals[i]);
            found.push_back(up(h_.most() * errors_[rate] + of_length * step.rough()[rate].norm + rounding));
        }
        return found;
    }

    ball signed_length(const ball& begin, const ball& end) const {
        const bits_scope scope(time_bits_);
        return direction_ < 0 ? begin - end : end - begin;
    }

    /// Whether every watched function keeps its sign. If one certainly does not, that is named.
    obstacle neglected_duty() const {
        obstacle found = obstacle::none;
        for (std::size_t i = 0; i < program_.watched.size(); ++i) {
            const node_id id = program_.watched[i];
            const duty kind = posed_.duties[i];
            const bool may_be_positive = kind != duty::choice || flags_[i - program_.events];
            const bool may_be_negative = kind == duty::choice ? !may_be_positive : kind != duty::positive;
            const interval<bound> values = errors_.range(id);
            if ((may_be_positive && values.low > 0) || (may_be_negative && values.high < 0)) continue;
            if (certainly_fails(id, may_be_positive, may_be_negative))
                return kind == duty::choice  ? obstacle::switch_changes
                       : kind == duty::event ? obstacle::event_happens
                                             : obstacle::leaves_domain;
            found = obstacle::unknown_sign;
        }
        return found;
    }

    /// This only chooses the message, and saves further attempts.
    bool certainly_fails(node_id id, bool may_be_positive, bool may_be_negative) const {
        bool is_positive = false, is_negative = false;
        for (const double s : {0.0, 0.25, 0.5, 0.75, 1.0}) {
            const interval<bound> value = errors_.range_at(id, s);
            is_positive = is_positive || value.low > 0;
            is_negative = is_negative || value.high < 0;
        }
        return (is_positive || !may_be_negative) && (is_negative || !may_be_positive) &&
               (is_positive || is_negative);
    }

    const problem& posed_;
    const series_program& program_;
    std::vector<bool> flags_;
    int direction_, bits_, time_bits_;
    true_clocks clocks_;
    std::optional<true_clocks> standing_clocks_; ///< only if there are rounded constants
    residuals misses_;
    series_errors errors_;
    jacobian jacobian_;
    linear_flow flow_;

    const step_polynomials* step_ = nullptr;
    ball length_;
    taylor_model h_;
    bounds inputs_; ///< the inputs' distances from their polynomials: the shifts, then the clocks' errors
    bounds defect_, own_defect_;
    const std::vector<jacobian_entry>* entries_ = nullptr;
};

} // namespace furiko::detail::proof
