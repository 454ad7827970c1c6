#pragma once

#include <furiko/detail/digits/proof/ball_functions.hpp>
#include <furiko/detail/digits/proof/polynomials.hpp>

namespace furiko::detail::proof {

/// The true values of a model's clocks a t + b, as functions of the distance from the start of a run.
class true_clocks {
public:
    /// `bits` is the precision of distances.
    true_clocks(const series_program& program, const exact& from, int direction, int bits,
                rounded_constants taken)
        : program_(program), bits_(bits + 32) {
        const clock_program& clocks = program.clock;
        if (clocks.is_angle.empty()) return;
        bits_ += clocks.cancelling_bits(from);
        const bits_scope scope(bits_);
        const std::vector<ball> both = evaluate(clocks.function, std::array{ball::of(from)}, taken);
        for (std::size_t i = 0; i < program.clocks(); ++i) {
            first_.push_back(both[i]);
            rates_.push_back(ball{direction} * both[program.clocks() + i]);
        }
        periods_ = evaluate(clocks.periods, {}, taken);
        std::optional<ball> turn;
        for (std::size_t i = 0; i < program.clocks(); ++i)
            if (clocks.is_angle[i]) periods_[i] = turn ? *turn : turn.emplace(whole_turn());
    }

    /// How far clock i is from its polynomial in a step between two distances. Both are straight lines, but
    /// for the polynomial's higher terms, and the clock may have lost whole periods.
    bound error(const step_polynomials& step, std::size_t i, const ball& begin, const ball& end) const {
        const bits_scope scope(bits_);
        const auto id = static_cast<node_id>(program_.size + i);
        ball at_begin = first_[i] + rates_[i] * begin - ball{step.first_term(id)};
        if (const ball& period = periods_[i]; period.is_positive())
            at_begin = at_begin - ball{nearbyint(at_begin.middle / period.middle)} * period;
        const bound of_slope = distance(rates_[i] * (end - begin), step.term(id, 1));
        return at_begin.most() + of_slope + step.rough().tail_from(id, 2);
    }

private:
    const series_program& program_;
    int bits_;
    std::vector<ball> first_, rates_, periods_;
};

} // namespace furiko::detail::proof
