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
    /// It computes with `bits`, and with `time_bits` for distances.
    step_proof(const problem& posed, const exact& from, int direction, int bits, int time_bits)
        : posed_(posed), program_(*posed.program), direction_(direction), bits_(bits), time_bits_(time_bits),
          clocks_(program_, from, direction, time_bits, rounded_constants::covered), misses_(program_),
          errors_(program_, misses_), jacobian_(program_) {
        if (posed.has_rounded_constants())
            standing_clocks_.emplace(program_, from, direction, time_bits, rounded_constants::as_they_stand);
    }

    /// `flags` says which branches the series follow. They agree with the sides, except at an open kink.
    void set_sides(const side_list& sides, const std::vector<bool>& flags) {
        sides_ = sides;
        errors_.kinks.clear();
        for (std::size_t i = program_.events; i < sides.size(); ++i)
            if (sides[i] == 0)
                errors_.kinks.push_back(
                    {program_.watched[i], flags[i - program_.events] ? 1 : -1, posed_.kinks[i].value()});
        if (flags_ == flags) return;
        flags_ = flags;
        const bits_scope scope(bits_);
        misses_.set_flags(flags);
    }
    const side_list& sides() const { return sides_; }
    bool has_open_kinks() const { return !errors_.kinks.empty(); }
    /// The divisor or radicand that has last been found too near zero.
    std::optional<std::size_t> culprit;

    /// Lemma 28: comes before `begin` if the model has stairs. `state` holds the set at the start of the
    /// step.
    void find_stairs(const step_polynomials& step, balls state, const ball& begin, const ball& end) {
        const bits_scope scope(bits_);
        for (std::size_t i = 0; i < program_.clocks(); ++i)
            state.push_back({step.first_term(static_cast<node_id>(program_.size + i)),
                             up(clocks_.error(step, i, begin, end))});
        misses_.set_flags(flags_.value(), std::move(state));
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
        errors_within(tube);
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

    /// Whether the range of an event's function or a switch shows that it keeps its side all over that tube.
    bool keeps_side(std::size_t i) const {
        const interval<bound> values = errors_.range(program_.watched[i]);
        return !posed_.is_surface(i) || sides_[i] == 0 || (sides_[i] > 0 ? values.low > 0 : values.high < 0);
    }
    bool keeps_sides() const {
        for (std::size_t i = 0; i < sides_.size(); ++i)
            if (!keeps_side(i)) return false;
        return true;
    }

    /// The errors of the series within these distances of p.
    const series_errors& errors_within(const bounds& tube) {
        bounds inputs = inputs_;
        for (std::size_t i = 0; i < tube.size(); ++i) inputs[i] += tube[i];
        errors_.update(*step_, inputs);
        return errors_;
    }

    /// For a step that ends at an earlier s.
    void cut(deviation& moved, double s) { flow_.cut(moved, s); }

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

    /// Whether every divisor and radicand keeps its sign.
    obstacle neglected_duty() {
        obstacle found = obstacle::none;
        culprit.reset();
        for (std::size_t i = posed_.events.size(); i < program_.events; ++i) {
            const bool may_be_negative = posed_.duties[i] == duty::divisor;
            const interval<bound> values = errors_.range(program_.watched[i]);
            if (values.low > 0 || (may_be_negative && values.high < 0)) continue;
            if (!culprit) culprit = i;
            found = obstacle::unknown_sign;
            // A crossing may end the step before that.
            if (posed_.has_surfaces() || !certainly_fails(program_.watched[i], may_be_negative)) continue;
            culprit = i;
            return obstacle::leaves_domain;
        }
        return found;
    }

    /// This only chooses the message, and saves further attempts.
    bool certainly_fails(node_id id, bool may_be_negative) const {
        bool is_positive = false, is_negative = false;
        for (const double s : {0.0, 0.25, 0.5, 0.75, 1.0}) {
            is_positive = is_positive || errors_.sign_on(id, s, s) > 0;
            is_negative = is_negative || errors_.sign_on(id, s, s) < 0;
        }
        return is_negative && (is_positive || !may_be_negative);
    }

    const problem& posed_;
    const series_program& program_;
    side_list sides_;
    std::optional<std::vector<bool>> flags_;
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
