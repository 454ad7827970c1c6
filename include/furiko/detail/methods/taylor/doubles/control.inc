// The conditions of `step_control`, at a fixed order. Every term of a bound has at least that degree in the
// length of the step. So a step is tried a little too long, and the part of it that meets the tolerance is
// accepted, with no second expansion.

class lane_control : lane_bounds {
public:
    FURIKO_ALWAYS_INLINE explicit lane_control(double_lanes_work& work)
        : lane_bounds(work), work_(work), step_(row_at(work.step.data())),
          length_(abs(step_[double_lanes_work::length])) {}

    FURIKO_ALWAYS_INLINE void judge() const {
        propagate();
        for (const node_id id : work_.program.watched) find_sign(id);
        // The first terms show well enough what sizes to aim at, and all terms then decide.
        const pack reach = reachable_fraction(measure_up_to(1, 8).truncation);
        // With few bits, its square is exact.
        const pack fraction = min((reach - 0x1p-9 + 0x1p44) - 0x1p44, 1);
        const excess found = measure_up_to(fraction, work_.order);

        const pack shrinkage = power(fraction, work_.order);
        const pack spare = step_control<double>::rounding_bits - about_log2(found.rounding);
        const pack worst = max(found.truncation * shrinkage - 1, -spare) + found.undefined;
        step_[double_lanes_work::fraction] = where(worst <= 0, fraction, 0);
        step_[double_lanes_work::shrinkage] = shrinkage;
        // The bits that cancel grow in proportion to the step.
        const pack rounding_allows = max(1 + (spare - 1) / max(about_log2(found.growth), 0.25), 0.5);
        step_[double_lanes_work::next_length] = min(overshoot * reach, rounding_allows);
    }

private:
    /// A step may be this much longer than the last one, and still use all that its bound allows.
    static constexpr double overshoot = 1.1;

    /// The largest ratios of what is found to what is allowed.
    struct excess {
        pack truncation, rounding;
        pack growth;    ///< of the rounding, over that of a short step
        pack undefined; ///< zero, or NaN if some ratio is not finite
    };

    FURIKO_ALWAYS_INLINE void find_sign(node_id id) const {
        const pack doubt = error(id) + (work_.margin + 1) * noise(id) + work_.rounding.least_signed;
        sign(id) = where(doubt < least(id), where(first(id) < 0, -1, 1), 0);
    }

    /// Compares the errors of the whole step with what a fraction of it is allowed.
    FURIKO_ALWAYS_INLINE excess measure_up_to(pack fraction, int degree) const {
        excess worst{0, 0, 0, 0};
        const pack span = fraction * length_;
        // The bound grows like s^order, so its integral is that many times smaller; half of that is used.
        const pack weight = span * (2 * work_.inverses.back());
        for (node_id i = 0; i < work_.program.size; ++i) {
            const node_id rate = work_.program.rates[i];
            note(worst, i, size_of(i, degree, fraction), weight * error(rate),
                 work_.rounding.unit * norm(i) + span * noise(rate), span * least_noise(rate), 1);
        }
        // A function that may change its sign has to be as accurate as the state.
        for (const node_id id : work_.program.watched) {
            const lane_flags counts = is_zero(sign(id));
            note(worst, id, size_of(id, degree - 1, fraction), where(counts, error(id), 0),
                 where(counts, noise(id), 0), least_noise(id), certainty);
        }
        return worst;
    }

    FURIKO_ALWAYS_INLINE void note(excess& worst, node_id id, pack size, pack truncation, pack rounding,
                                   pack inherent, double slack) const {
        // The rounding that is inherent at the start may fade during the step, as it does in a decay.
        const pack unavoidable =
            inherent * min(1, size / abs(first(id))) + certainty * work_.rounding.underflow;
        const pack allowed = work_.tolerance * size + slack * unavoidable;
        worst.truncation = max(worst.truncation, truncation / allowed);
        worst.rounding = max(worst.rounding, rounding / allowed);
        worst.growth = max(worst.growth, rounding / (work_.rounding.unit * size + unavoidable));
        worst.undefined += 0 * (truncation + rounding + allowed);
    }

    /// Sums a series at a fraction of the step. Unlike its norm, its size is small where the terms cancel.
    FURIKO_ALWAYS_INLINE pack size_of(node_id id, int degree, pack s) const {
        // Horner's rule in s^2 for the odd and the even terms after the first, and for their derivatives.
        const pack* c = terms(id);
        const pack square = s * s;
        pack odd = degree % 2 == 0 ? pack(0) : c[degree], even = 0, odd_slope = 0, even_slope = 0;
#pragma GCC unroll 4
        for (int k = degree - degree % 2; k > 0; k -= 2) {
            odd_slope = multiply_add(odd_slope, square, odd);
            even_slope = multiply_add(even_slope, square, even);
            odd = multiply_add(odd, square, c[k - 1]);
            even = multiply_add(even, square, c[k]);
        }
        finish(id) = multiply_add(s, multiply_add(s, even, odd), c[0]);
        const pack slope = s * (odd + 2 * s * (even + s * (odd_slope + s * even_slope)));
        return abs(finish(id)) + abs(slope);
    }

    /// Where the excess would fall to a little below 1, which leaves room for the sizes to change. It lies
    /// between 1/16 and 16.
    FURIKO_ALWAYS_INLINE pack reachable_fraction(pack truncation) const {
        const pack x = (about_log2(truncation) + 0.75) * (std::numbers::ln2 * work_.inverses.back());
        return power(1 - 0.25 * max(min(x, 2), -4), 4); // a little below exp(-x)
    }

    double_lanes_work& work_;
    pack* step_;
    pack length_;
};

inline void try_step(double_lanes_work& work) {
    expand(work);
    lane_control(work).judge();
}
