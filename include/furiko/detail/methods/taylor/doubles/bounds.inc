// The bounds of `series_bounds` and `point_noise`, for a step that stays well away from every point without a
// series. Near one, an error here is infinite or NaN, and so is that of all that depends on it.

class lane_bounds {
public:
    FURIKO_ALWAYS_INLINE explicit lane_bounds(double_lanes_work& work)
        : work_(work), rounding_(work.rounding), memory_(work.memory.data()), stride_(work.layout.stride),
          degree_(work.order - 1) {}

    FURIKO_ALWAYS_INLINE pack* terms(node_id id) const { return rows(id) + lane_layout::facts; }
    FURIKO_ALWAYS_INLINE pack& first(node_id id) const { return *terms(id); }
    FURIKO_ALWAYS_INLINE pack& tail(node_id id) const { return rows(id)[lane_layout::tail]; }
    FURIKO_ALWAYS_INLINE pack& norm(node_id id) const { return rows(id)[lane_layout::norm]; }
    FURIKO_ALWAYS_INLINE pack& dropped(node_id id) const { return rows(id)[lane_layout::dropped]; }
    FURIKO_ALWAYS_INLINE pack& error(node_id id) const { return rows(id)[lane_layout::error]; }
    FURIKO_ALWAYS_INLINE pack& noise(node_id id) const { return rows(id)[lane_layout::noise]; }
    FURIKO_ALWAYS_INLINE pack& least_noise(node_id id) const { return rows(id)[lane_layout::least_noise]; }
    FURIKO_ALWAYS_INLINE pack& sign(node_id id) const { return rows(id)[lane_layout::sign]; }
    FURIKO_ALWAYS_INLINE pack& finish(node_id id) const { return rows(id)[lane_layout::finish]; }

    FURIKO_ALWAYS_INLINE const rounding_model<double>& rounding() const { return rounding_; }
    FURIKO_ALWAYS_INLINE pack integrated(pack size) const { return size * (1.0 / (degree_ + 2)); }

    FURIKO_ALWAYS_INLINE void propagate() const {
        const series_program& program = work_.program;
        for (const node_id id : program.constants) {
            norm(id) = abs(first(id));
            complete(id, {0, 0, 0});
        }
        for (node_id id = 0; id < program.rates.size(); ++id) measure(id);
        for (const series_node& each : program.nodes) {
            measure(each.out);
            dropped(each.out) = dropped_by(each);
        }
        for (node_id id = 0; id < program.rates.size(); ++id) {
            const pack inherited =
                id < program.size ? pack(0) : row_at(work_.clock_noise.data())[id - program.size];
            complete(id, {abs(terms(id)[degree_ + 1]), inherited, inherited});
        }
        for (const series_node& each : program.nodes) {
            if (each.op == operation::select)
                choose(each);
            else
                complete(each.out, estimate_of(each));
        }
    }

    /// The least size of a polynomial in the step. It is negative if the polynomial may reach zero.
    FURIKO_ALWAYS_INLINE pack least(node_id id) const {
        const pack* c = terms(id);
        pack sum = 0;
        for (int k = degree_; k > 0; --k) sum += c[k];
        // Only the terms of the other sign can bring it nearer. The last factor covers this rounding.
        const pack along = where(c[0] < 0, -sum, sum);
        return abs(c[0]) - 0.5 * (tail(id) * (1 + 0x1p-40) - along);
    }

    /// The norm of the terms beyond the degree in a * b, or else in the integral of a' * b.
    template <bool OfIntegral = false>
    FURIKO_ALWAYS_INLINE pack dropped_in(node_id a, node_id b) const {
        const pack *left = terms(a), *right = terms(b) + degree_ + 1;
        // Term k of a meets the last k of b. Two at a time, so that the sums do not wait for each other.
        pack odd = 0, even = 0, last = 0;
#pragma GCC unroll 16
        for (int k = 1; k < double_lanes_work::highest_order; k += 2) {
            if (k > degree_) break;
            const pack one = abs(right[-k]);
            odd = multiply_add(abs(OfIntegral ? k * left[k] : left[k]), last + one, odd);
            if (k == degree_) break;
            last += one + abs(right[-k - 1]);
            even = multiply_add(abs(OfIntegral ? (k + 1) * left[k + 1] : left[k + 1]), last, even);
        }
        return OfIntegral ? (odd + even) * work_.inverses.back() : odd + even;
    }

private:
    struct lane_estimate {
        pack error, noise, least_noise = 0;
    };

    FURIKO_ALWAYS_INLINE pack* rows(node_id id) const { return row_at(memory_ + id * stride_); }

    FURIKO_ALWAYS_INLINE void measure(node_id id) const {
        const pack* c = terms(id);
        pack odd = 0, even = 0;
        int k = degree_;
#pragma GCC unroll 4
        for (; k > 1; k -= 2) {
            odd += abs(c[k]);
            even += abs(c[k - 1]);
        }
        tail(id) = k == 1 ? odd + even + abs(c[1]) : odd + even;
        norm(id) = tail(id) + abs(c[0]);
    }

    /// Adds the rounding of the series itself.
    FURIKO_ALWAYS_INLINE void complete(node_id id, const lane_estimate& found) const {
        error(id) = where(norm(id) <= rounding_.largest, found.error, infinity);
        noise(id) = found.noise + rounding_.unit * norm(id) + rounding_.underflow;
        least_noise(id) =
            min(found.least_noise + rounding_.unit * abs(first(id)) + rounding_.underflow, noise(id));
    }

    FURIKO_ALWAYS_INLINE pack dropped_by(const series_node& each) const {
        pack total = 0;
        if (each.op == operation::add) {
            for (const signed_product& term : work_.program.rules[each.rule].products)
                total += dropped_in(term.a, term.b);
        } else if (each.op == operation::divide || each.op == operation::sqrt) {
            total = dropped_in(each.out, each.op == operation::sqrt ? each.out : each.operands[1]);
        } else {
            for (std::size_t i = 0; i < 2; ++i)
                if (each.slopes[i] != no_node) total += dropped_in<true>(each.operands[i], each.slopes[i]);
        }
        return total;
    }

    /// The least size of a function, or 0 unless it keeps well clear of zero. Nearer steps are left to
    /// `taylor_step`, which may do better by crossing the root.
    FURIKO_ALWAYS_INLINE pack clearance(node_id id) const {
        const pack found = least(id) - error(id) - certainty * noise(id) - rounding_.least_signed;
        return where(abs(first(id)) < 4 * found, found, 0);
    }

    FURIKO_ALWAYS_INLINE void choose(const series_node& each) const {
        const series_rule& rule = work_.program.rules[each.rule];
        const lane_flags is_off = is_zero(first(rule.condition));
        const node_id on = rule.addends[0].series, off = rule.addends[1].series;
        error(each.out) = where(is_off, error(off), error(on));
        noise(each.out) = where(is_off, noise(off), noise(on));
        least_noise(each.out) = where(is_off, least_noise(off), least_noise(on));
    }

    FURIKO_ALWAYS_INLINE lane_estimate estimate_of(const series_node& each) const {
        if (each.op == operation::add) return of_sum(each);
        if (each.op == operation::divide) return of_quotient(each);
        // These are constant, but only for as long as their operand is defined.
        if (each.op == operation::zero_times || (each.op == operation::pow && each.slopes[0] == no_node))
            return {0 * error(each.operands[0]), 0, 0};
        lane_estimate found = each.op == operation::sqrt     ? of_root(each)
                              : has_algebraic_slope(each.op) ? of_integral(each)
                                                             : of_feedback(each);
        // The function's value shows that the step starts within its domain, so it only has to stay there.
        if (each.guard != no_node) found.error = where(0 < clearance(each.guard), found.error, infinity);
        return found;
    }

    FURIKO_ALWAYS_INLINE void add_term(lane_estimate& total, node_id a, node_id b) const {
        add_product(total, *this, a, b);
        total.least_noise += abs(first(a)) * least_noise(b) + abs(first(b)) * least_noise(a);
    }

    FURIKO_ALWAYS_INLINE void add_multiple(lane_estimate& total, const series_rule::addend& term) const {
        const pack factor = std::abs(term.weight);
        total.error += factor * error(term.series);
        total.noise += factor * noise(term.series);
        total.least_noise += factor * least_noise(term.series);
    }

    FURIKO_ALWAYS_INLINE lane_estimate of_sum(const series_node& each) const {
        const series_rule& rule = work_.program.rules[each.rule];
        lane_estimate total{dropped(each.out), 0, 0};
        for (const signed_product& term : rule.products) add_term(total, term.a, term.b);
        for (const signed_product& term : rule.scaled) add_term(total, term.a, term.b);
        for (const series_rule::addend& term : rule.addends) add_multiple(total, term);
        for (const series_rule::addend& term : rule.offsets) add_multiple(total, term);
        return total;
    }

    FURIKO_ALWAYS_INLINE lane_estimate of_quotient(const series_node& each) const {
        const node_id a = each.operands[0], d = each.operands[1], q = each.out;
        auto found = quotient_estimate<lane_estimate>(*this, each, dropped(q), 1 / clearance(d));
        found.least_noise = (least_noise(a) + abs(first(q)) * least_noise(d)) / abs(first(d));
        return found;
    }

    FURIKO_ALWAYS_INLINE lane_estimate of_root(const series_node& each) const {
        auto found = root_estimate<lane_estimate>(*this, each, dropped(each.out), max(least(each.out), 0));
        found.least_noise = least_noise(each.operands[0]) / (2 * first(each.out));
        return found;
    }

    FURIKO_ALWAYS_INLINE lane_estimate of_integral(const series_node& each) const {
        lane_estimate total{dropped(each.out), 0, 0};
        for (std::size_t i = 0; i < 2; ++i) {
            const node_id u = each.operands[i], g = each.slopes[i];
            if (g == no_node) continue;
            add_integral(total, *this, u, g, pack(0));
            total.least_noise += abs(first(g)) * least_noise(u);
        }
        return total;
    }

    FURIKO_ALWAYS_INLINE lane_estimate of_feedback(const series_node& each) const {
        const node_id u = each.operands[0], g = each.slopes[0], y = each.out;
        const pack inverse = is_power(each.op)
                                 ? where(abs(first(g)) < rounding_.least_signed, infinity, 1 / clearance(u))
                                 : pack(0);
        auto found = feedback_estimate<lane_estimate>(
            *this, each, has_partner(each.op) ? dropped(y) + dropped(g) : dropped(y), inverse);
        found.least_noise = abs(first(g)) * least_noise(u);
        return found;
    }

    double_lanes_work& work_;
    const rounding_model<double>& rounding_;
    double* memory_;
    std::size_t stride_;
    int degree_;
};
