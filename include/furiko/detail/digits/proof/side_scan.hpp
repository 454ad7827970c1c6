#pragma once

#include <furiko/detail/digits/proof/departure.hpp>
#include <furiko/detail/digits/proof/series_errors.hpp>

namespace furiko::detail::proof {

/// Lemma 18: how far into a step the events' functions and the switches keep their sides. The errors must
/// hold for every solution that follows the step's branch.
class side_scan {
public:
    /// The step begins at `time`, and has the signed length h.
    side_scan(const branches& model, const step_polynomials& step, const series_errors& errors,
              const side_list& sides, ball time, ball h)
        : model_(model), program_(*model.posed().program), step_(step), errors_(errors), sides_(sides),
          time_(std::move(time)), h_(std::move(h)) {}

    /// The fraction up to which function i keeps its side. If it may start on its surface, it must leave by
    /// its derivative of this order. A step that `was_shortened` for it must find it well clear of its
    /// errors, or leaving.
    double kept_until(std::size_t i, int order, bool was_shortened) const {
        const node_id id = program_.watched[i];
        double s = 0;
        // The pieces below are doubles, so they cannot begin as near to the surface as a crossing may end.
        const bound clearance = sides_[i] * step_.rough()[id].first;
        const bool is_clear = clearance > 1.5 * errors_[id] &&
                              !(clearance < 0x1p-900 * step_.rough()[id].norm && leaves(i, order, 0x1p-768));
        if (!is_clear)
            for (s = 1.0 / 8; s > 0 && !leaves(i, order, s);) s *= s;
        const double left = s;
        if (was_shortened && !is_clear && left == 0) return 0;
        for (double width = 1.0 / 8; s < 1 && width > 0x1p-30 * s + 0x1p-1000;) {
            const double next = std::min(s + width, 1.0);
            const bool is_kept = errors_.sign_on(id, s, next) == sides_[i];
            if (is_kept) s = next;
            width *= is_kept ? 2 : 0.25;
        }
        if (is_clear || s == 1) return s;
        // Steps that crept up to where its errors begin would never end, nor would those that a wide set
        // cannot leave in.
        if (left == 0) return 0;
        return s == 1.0 / 8 && leaves(i, order, 1) ? 1 : s;
    }

    /// A fraction just so far before the root of function i near s that every solution should still be on its
    /// side. This is only a proposal.
    any_bits just_before_root(std::size_t i, double s) const {
        const node_id id = program_.watched[i];
        std::vector<any_bits> terms(static_cast<std::size_t>(step_.order()));
        for (std::size_t k = 0; k < terms.size(); ++k) terms[k] = step_.term(id, static_cast<int>(k));
        while (terms.size() > 1 && terms.back() == 0) terms.pop_back();
        const auto margin = static_cast<any_bits>(4 * errors_[id] * sides_[i]);
        const int all_bits = working_bits();
        any_bits root = s;
        // Newton's method doubles the right bits in each round, and late terms count for few of them.
        for (int round = 0, bits = 64; round < 64; ++round) {
            const bits_scope scope(bits);
            any_bits value = 0, slope = 0;
            const bound unseen = step_.rough()[id].norm * power_of_two(-bits - 16);
            for (std::size_t k = terms.size(); k-- > 0;) {
                if (k > 1 && step_.rough().tail_from(id, static_cast<int>(k)) < unseen) continue;
                slope = slope * root + value;
                value = value * root + terms[k];
            }
            const any_bits change = (value - margin) / slope;
            root -= change;
            if (!(root > 0 && root < 2)) return root > 1 ? 1 : s;
            if (!(abs(change) <= ldexp(root, 4 - bits / 2))) continue;
            if (bits == all_bits) return root * (1 - ldexp(any_bits(1), 12 - bits));
            bits = std::min(2 * bits, all_bits);
        }
        return s;
    }

    /// Whether these functions only rise or only fall from s = a to b. Each then keeps its side if it has it
    /// at both ends.
    bool are_monotonic(const std::vector<std::size_t>& which, double a, double b) const {
        const bits_scope scope(bits_for(b));
        const place around = place_of(a, b);
        const balls slopes = model_.slopes(around, sides_, model_.rates(around, sides_));
        // Lemma 28: a value at the end says nothing unless its stairs count from the step's own whole
        // numbers.
        const balls heights = model_.posed().has_stairs() ? model_.heights(around, sides_) : balls();
        return std::all_of(which.begin(), which.end(), [&](std::size_t i) {
            return slopes[i].sign() != 0 && (heights.empty() || is_bounded(heights[i].most()));
        });
    }

private:
    /// Rounding need not be much finer than the state's change.
    int bits_for(double s) const {
        const auto change = static_cast<int>(std::min(-about_log2(h_.most() * s), 1e6));
        return std::min(96 + 2 * std::max(change, 0), working_bits());
    }

    place place_of(double a, double b) const {
        place found{{}, time_ + h_ * hull(ball{a}, ball{b})};
        for (node_id i = 0; i < program_.size; ++i) {
            const auto [change, spread] = errors_.on_piece(i, a, b);
            found.state.push_back(ball{step_.first_term(i)} + ball{static_cast<any_bits>(change), spread});
        }
        return found;
    }

    bool leaves(std::size_t i, int order, double s) const {
        if (order <= 1 && sides_[i] * step_.rough().term(program_.watched[i], 1) < 0)
            return false; // saves the balls
        const bits_scope scope(bits_for(s));
        const place around = place_of(0, s);
        if (order <= 1)
            return model_.slopes(around, sides_, model_.rates(around, sides_))[i].sign() == sides_[i];
        const ball derivative = evaluate(lie_derivatives(model_.posed(), sides_, {i}, order),
                                         model_.with_flags(around.inputs(), sides_))[0];
        return derivative.sign() * (order % 2 == 1 ? model_.direction() : 1) == sides_[i];
    }

    const branches& model_;
    const series_program& program_;
    const step_polynomials& step_;
    const series_errors& errors_;
    const side_list& sides_;
    ball time_, h_;
};

} // namespace furiko::detail::proof
