#pragma once

#include <furiko/detail/bounds/function_bounds.hpp>
#include <optional>
#include <span>
#include <vector>

namespace furiko::detail {

/// A series that must keep this sign for the bounds to hold: a radicand or a divisor that comes near zero.
struct guard {
    node_id series;
    int side;
};

/// Bounds every series of a step: how far the true function, along the state's polynomial, can be from the
/// series' polynomial, anywhere in the step. docs/bounds.md derives the rules.
template <bound_number Real>
class series_bounds {
public:
    using bound = series_bound<Real>;

    series_bounds(const series_program& program, int max_order, const rounding_model<Real>& rounding)
        : polynomials(program, max_order, rounding.largest), program_(program), rounding_(rounding),
          bounds_(program.value_of.size()), forced_(bounds_.size()), live_(bounds_.size()),
          clock_noise_(program.clocks()) {}

    rough_polynomials<Real> polynomials;

    template <rough_source<Real> Source>
    void update(const Source& source, int order) {
        polynomials.measure(source, order);
        if (program_.has_choices || !knows_live_) find_live();
        propagate();
    }

    const bound& operator[](node_id id) const { return bounds_[id]; }
    const rounding_model<Real>& rounding() const { return rounding_; }

    // What rules.inc reads.
    const Real& first(node_id id) const { return polynomials[id].first; }
    const Real& tail(node_id id) const { return polynomials[id].tail; }
    const Real& norm(node_id id) const { return polynomials[id].norm; }
    const Real& error(node_id id) const { return bounds_[id].error; }
    const Real& noise(node_id id) const { return bounds_[id].noise; }
    Real dropped_in(node_id a, node_id b) const { return polynomials.dropped(a, b); }
    Real integrated(const Real& size) const { return size / (polynomials.degree() + 2); }
    /// Whether a rate or a watched function depends on it, with the present choices.
    bool is_live(node_id id) const { return live_[id] != 0; }
    std::span<const guard> guards() const { return guards_; }
    /// Whether some polynomial is so poor that its function has a range instead.
    bool has_ranges() const { return has_ranges_; }
    /// Whether some bound comes from a range or a cancelled root. Such a bound does not shrink like the last
    /// terms.
    bool uses_ranges() const { return uses_ranges_; }

    /// The branch that a `select` takes.
    node_id chosen(const series_node& each) const {
        const series_rule& rule = program_.rules[each.rule];
        return rule.addends[polynomials[rule.condition].first != 0 ? 0 : 1].series;
    }

    interval<Real> range(node_id id) const {
        const bound& b = bounds_[id];
        if (b.has_range) return b.range;
        // The state and the clocks are what they are. Their noise counts in what is computed from them.
        return polynomials.range(id, id < program_.rates.size() ? b.error : b.error + b.noise);
    }

    /// The sign that a series has all along the step, or 0 if it may come within `margin` times its noise of
    /// zero.
    int certain_sign(node_id id, const Real& margin) const {
        const bound& b = bounds_[id];
        const auto& p = polynomials[id];
        const Real doubt = (b.has_range ? Real(0) : margin * b.noise) + rounding_.least_signed;
        if (p.norm - 2.001 * p.tail > b.error + doubt) return p.first > 0 ? 1 : -1;
        const interval<Real> values = range(id);
        return values.low > doubt ? 1 : values.high < -doubt ? -1 : 0;
    }

    /// Whether it rests on a divisor that is zero all along the step. No shorter step would give it a value.
    bool has_no_value(node_id id) const { return !(bounds_[id].error < infinity) && divides_by_zero_; }

    /// What the time's own rounding adds to a clock.
    void set_clock_noise(std::size_t clock, const Real& noise) { clock_noise_[clock] = noise; }
    const Real& clock_noise(std::size_t clock) const { return clock_noise_[clock]; }

    /// A series whose polynomial does not come from its recurrence.
    struct forced_bound {
        /// If this is not given, the series is bounded by its range.
        estimate<Real> known{infinity, infinity};
        /// Whether it starts at the operation's own value, and so stays near if the operands do.
        bool is_own_value = false;
    };
    void force(node_id id, const forced_bound& how) { forced_[id] = how; }
    void release(node_id id) { forced_[id].reset(); }
    bool is_forced(node_id id) const { return forced_[id].has_value(); }
    bool has_forced() const {
        return std::any_of(forced_.begin(), forced_.end(), [](const auto& each) { return each.has_value(); });
    }
    bool is_cancelled(node_id id) const { return is_forced(id) && forced_[id]->known.error < infinity; }

    /// Ranges cannot bound a 0/0 that has no series, such as x / sqrt(x^2). If this is set, such a quotient
    /// is taken to stay within twice its size at the ends. That is no proof, so it is for steps of a few last
    /// bits.
    bool trusts_zero_over_zero = false;

private:
    void find_live() {
        std::fill(live_.begin(), live_.end(), 0);
        for (const auto* roots : {&program_.rates, &program_.watched})
            for (const node_id id : *roots) live_[id] = 1;
        for (std::size_t left = program_.nodes.size(); left > 0;) {
            const series_node& each = program_.nodes[--left];
            if (!is_live(each.out)) continue;
            if (each.op == operation::select)
                live_[chosen(each)] = 1;
            else
                for (const node_id id : each.needs) live_[id] = 1;
        }
        knows_live_ = true;
    }

    void propagate() {
        using std::abs;
        guards_.clear();
        has_ranges_ = uses_ranges_ = divides_by_zero_ = false;
        for (const node_id id : program_.constants) finish(id, {});
        for (node_id id = 0; id < program_.rates.size(); ++id)
            finish(id, {abs(polynomials.last_term(id)),
                        id < program_.size ? Real(0) : clock_noise_[id - program_.size]});
        for (const series_node& each : program_.nodes) {
            if (!is_live(each.out)) continue;
            if (each.op == operation::select)
                bounds_[each.out] = bounds_[chosen(each)];
            else if (each.op == operation::zero_times ||
                     (each.op == operation::pow && each.slopes[0] == no_node))
                finish(each.out, {});
            else if (each.op == operation::add)
                bound_sum(each);
            else if (each.op == operation::divide)
                bound_quotient(each);
            else
                bound_function(each);
        }
    }

    /// Adds the rounding of the series itself.
    bound& finish(node_id id, const estimate<Real>& found) {
        const auto& p = polynomials[id];
        bound& b = bounds_[id];
        b.error = found.error;
        b.noise = found.noise + rounding_.unit * p.norm + rounding_.underflow;
        if (p.norm > 0) b.noise += rounding_.fixed_point;
        b.has_range = false;
        if (!p.is_finite || !(b.error + b.noise < infinity)) b = {{infinity, infinity}};
        return b;
    }

    /// A bound from a range is at least the polynomial's tail, so it cannot improve on an error well below
    /// that.
    bool is_poor(node_id id) const {
        return !(2 * bounds_[id].error <= polynomials[id].tail && bounds_[id].error < infinity);
    }

    bool is_zero(node_id id) const { return polynomials[id].norm + bounds_[id].error == 0; }
    bool is_chosen(node_id id) const { return is_forced(id) && !forced_[id]->is_own_value; }

    /// The most that the true function moves from its first value.
    Real movement(node_id id) const { return polynomials[id].tail + bounds_[id].error; }

    /// Bounds a series by its range, or by how far it can move, wherever that is the smaller.
    void narrow(node_id id, const interval<Real>& values, const estimate<Real>& moved = {infinity}) {
        const auto& p = polynomials[id];
        bound& b = bounds_[id];
        const auto consider = [&](const Real& error, const Real& noise) {
            if (!p.is_finite || !(p.tail + error + noise < b.error + b.noise)) return;
            finish(id, {p.tail + error, noise});
            uses_ranges_ = true;
        };
        if (!is_chosen(id)) consider(moved.error, moved.noise);
        consider(std::max(values.high - p.first, p.first - values.low), 0);
        if (!is_poor(id) && !is_forced(id)) return;
        b.range = values.within(range(id));
        has_ranges_ = b.has_range = true;
    }

    void bound_sum(const series_node& each) {
        const series_rule& rule = program_.rules[each.rule];
        estimate<Real> total;

        for (const signed_product& term : rule.products) {
            bound_rules::add_product(total, *this, term.a, term.b);
            total.error += polynomials.dropped(term.a, term.b);
        }
        for (const signed_product& term : rule.scaled) bound_rules::add_product(total, *this, term.a, term.b);
        const auto add_multiple = [&](const series_rule::addend& term) {
            const Real factor = std::abs(term.weight);
            total.error += factor * bounds_[term.series].error;
            total.noise += factor * bounds_[term.series].noise;
        };
        for (const series_rule::addend& term : rule.addends) add_multiple(term);
        for (const series_rule::addend& term : rule.offsets) add_multiple(term);
        finish(each.out, total);
        if (is_poor(each.out))
            narrow(each.out, range_of_sum<Real>(rule, [this](node_id id) { return range(id); }));
    }

    /// The range of a divisor. One that may reach zero is taken on the side on which it sets out, and
    /// guarded.
    interval<Real> divisor_range(node_id id) {
        using std::abs;
        const auto& p = polynomials[id];
        const bound& b = bounds_[id];
        // One that is lost in its rounding counts as zero, or steps too short to move the state would go on.
        const bool is_clear = b.has_range || p.norm > certainty * b.noise;
        if (const Real spread = p.tail + b.error + b.noise; is_clear && 2 * spread < abs(p.first))
            return {p.first - spread, p.first + spread};
        const interval<Real> values = range(id);
        if (is_clear && values.least() > 0) return values;
        const Real lead = abs(p.first) > certainty * b.noise ? p.first : polynomials.outline_of(id).end;
        if (lead == 0) return values.low >= 0 || values.high <= 0 ? values : interval<Real>{};
        if (!b.has_range || (values.low < 0 && values.high > 0)) guards_.push_back({id, lead > 0 ? 1 : -1});
        return lead > 0 ? interval<Real>{0, values.high} : interval<Real>{values.low, 0};
    }

    void bound_quotient(const series_node& each) {
        using std::abs;
        if (is_cancelled(each.out)) {
            finish(each.out, forced_[each.out]->known);
            uses_ranges_ = true;
            return;
        }
        const auto [top, bottom] = each.operands;

        divides_by_zero_ = divides_by_zero_ || is_zero(bottom);
        const interval<Real> divisor = divisor_range(bottom);
        const Real inverse = 1 / divisor.least();
        const auto found = bound_rules::quotient_estimate<estimate<Real>>(
            *this, each, dropped_in(each.out, bottom), inverse);
        finish(each.out, {is_forced(each.out) ? Real(infinity) : found.error, found.noise});
        if (!is_poor(each.out)) return;
        const Real moved = (movement(top) + abs(first(each.out)) * movement(bottom)) * inverse;
        narrow(each.out, range_of_quotient(each, divisor), {moved, found.noise});
    }

    interval<Real> range_of_quotient(const series_node& each, const interval<Real>& divisor) const {
        using std::abs;
        const auto [top, bottom] = each.operands;
        if (is_zero(bottom)) return {}; // even 0/0 has no value
        const interval<Real> numerator = range(top);
        const bool may_vanish = numerator.least() <= certainty * bounds_[top].noise;
        if (!trusts_zero_over_zero || divisor.least() > 0 || !may_vanish)
            return numerator * divisor.reciprocal();
        const Real size =
            2 * std::max(abs(polynomials[each.out].first), numerator.most() / range(bottom).most());
        return numerator.most() + range(bottom).most() < infinity ? interval<Real>{-size, size}
                                                                  : interval<Real>{};
    }

    void bound_function(const series_node& each) {
        // A power with a whole exponent has a value on both sides, and needs only to stay on its own.
        if (each.op == operation::pow && polynomials[each.operands[0]].first < 0 &&
            polynomials[each.out].first != 0) {
            if (certain_sign(each.operands[0], certainty) == 0) guards_.push_back({each.operands[0], -1});
        } else if (each.guard != no_node && certain_sign(each.guard, certainty) <= 0 &&
                   !(bounds_[each.guard].has_range && bounds_[each.guard].range.low >= 0)) {
            guards_.push_back({each.guard, 1});
        }
        const node_id u = each.operands[0];
        // At the edge of its domain a function's noise is large, but that of a constant disturbs no step.
        const bool is_at_edge = each.op == operation::atan2
                                    ? is_zero(u) && is_zero(each.operands[1])
                                    : movement(u) == 0 && each.guard != no_node && is_zero(each.guard);
        if (is_at_edge && polynomials[each.out].tail == 0 && !is_chosen(each.out)) {
            finish(each.out, {});
            return;
        }
        const bound& y = finish(each.out, is_forced(each.out) ? estimate<Real>{infinity}
                                                              : by_recurrence<Real>(each, *this));
        // A first value's rounding error may grow too, as where tanh is flat.
        if (!is_poor(each.out) && (y.noise <= polynomials[each.out].tail || movement(u) == 0)) return;
        if (each.op == operation::atan2) return narrow_angle(each);
        const Real exponent = each.op == operation::pow ? polynomials[each.operands[1]].first : Real(0);
        const interval<Real> from = range(u), values = range_of(each.op, from, exponent);
        const auto change = [&](const Real& x) { return change_of(each.op, from, values, exponent, x); };
        narrow(each.out, values, {change(movement(u)), change(bounds_[u].noise)});
    }

    /// An angle changes by no more than the point's movement over its distance from the origin.
    void narrow_angle(const series_node& each) {
        const auto [y, x] = each.operands;
        const Real inverse = 1 / std::max(range(y).least(), range(x).least());
        narrow(each.out, {-4, 4},
               {(movement(y) + movement(x)) * inverse, (bounds_[y].noise + bounds_[x].noise) * inverse});
    }

    const series_program& program_;
    rounding_model<Real> rounding_;
    std::vector<bound> bounds_;
    std::vector<std::optional<forced_bound>> forced_;
    std::vector<char> live_;
    std::vector<Real> clock_noise_;
    std::vector<guard> guards_;
    bool knows_live_ = false;
    bool divides_by_zero_ = false, has_ranges_ = false, uses_ranges_ = false;
};

} // namespace furiko::detail
