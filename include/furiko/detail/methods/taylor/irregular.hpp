#pragma once

#include <furiko/detail/methods/taylor/common_root.hpp>
#include <optional>
#include <span>
#include <vector>

namespace furiko::detail {

/// Takes a step across a point where the solution is fine but an operation has no series. That operation gets
/// another polynomial in place of its recurrence's, and the bounds judge the step as they do any other.
///
/// - A root or a logarithm at the edge of its domain, or a quotient at a pole, is frozen: it is a constant,
///   bounded by its range.
/// - A quotient whose numerator vanishes with its divisor gets the series that is left when the common root
///   is cancelled.
template <class Series>
class irregular_points {
public:
    using T = typename Series::number;
    using Real = typename Series::rough_number;

    /// A value within `margin` times its noise counts as zero.
    irregular_points(const series_program& program, Series& series, series_bounds<Real>& bounds,
                     const Real& margin)
        : program_(program), series_(series), bounds_(bounds), roots_(program, series, bounds),
          margin_(margin) {}

    void clear() {
        for (const forced_series<T>& each : forced_) bounds_.release(each.id);
        forced_.clear();
        points_.clear();
        cancels_ = false;
    }

    bool has_any() const { return !forced_.empty(); }

    /// Replaces the series of every operation whose irregular point may lie within the step, and returns
    /// whether there is any. The series must have their terms of order 1.
    bool replace(std::span<const T> point, const T& h, int order) {
        // What an operation's operands do is known only once those before it are settled.
        while (freeze_next()) {
            const auto has_poles = [](const irregular_point& each) { return has_pole(each.node->op); };
            if (std::any_of(points_.begin(), points_.end(), has_poles))
                refine(point, h, order);
            else
                expand(point, h, 2);
        }
        return has_any();
    }

    /// Whether some divisor is about to vanish while its numerator grows. That is a pole and no 0/0, whatever
    /// a frozen quotient may then do to the numerator. The series must have their ordinary terms of order 1.
    bool heads_for_pole() {
        using std::abs;
        bounds_.update(series_, 0);
        return std::any_of(program_.nodes.begin(), program_.nodes.end(), [&](const series_node& each) {
            if (each.op != operation::divide || !bounds_.is_live(each.out)) return false;
            const auto [a, b] = each.operands;
            const Real top = bounds_.polynomials[a].first, bottom = bounds_.polynomials[b].first;
            return abs(top) > certainty * bounds_[a].noise && series_.rough(a, 1) / top > 0.5 &&
                   series_.rough(b, 1) / bottom < -0.5;
        });
    }

    /// Calls `visit(quotient, fraction, multiplicity)` for each quotient that has a bound although its
    /// divisor may vanish before the fraction `end`, until a call returns true. Returns whether one did.
    template <class Visit>
    bool any_zero_over_zero(const T& end, const Visit& visit) const {
        return std::any_of(points_.begin(), points_.end(), [&](const irregular_point& each) {
            if (each.node->op != operation::divide || !(bounds_[each.node->out].error < infinity))
                return false;
            const auto root = roots_.root_of(each.node->operands[1], end);
            return root && visit(*each.node, root->first, root->second);
        });
    }

    /// If so, the step must have at least the order that `replace` was given.
    bool cancels() const { return cancels_; }
    Real length_to_pass() const { return roots_.length_to_pass(); }

private:
    struct irregular_point {
        const series_node* node;
        /// If so, the first term is not the operation's own value, but one that was chosen for it.
        bool is_chosen;
        /// Its own value at the edge of the domain, for where rounding has taken the operand beyond it.
        T at_edge = 0;
        /// By how much more than rounding the last sweep changed it, if its roots cancel.
        Real change = infinity;
    };

    static bool has_pole(operation op) {
        return by_rules(op, op == operation::divide, [](auto rules) { return rules.has_pole; });
    }

    bool freeze_next() {
        bounds_.update(series_, 0);
        const std::size_t known = forced_.size();
        std::vector<bool> waits(program_.value_of.size());
        for (const series_node& each : program_.nodes) {
            if (!bounds_.is_live(each.out)) continue;
            waits[each.out] = each.op == operation::select
                                  ? waits[bounds_.chosen(each)]
                                  : std::any_of(each.needs.begin(), each.needs.end(),
                                                [&](node_id id) { return waits[id]; });
            if (waits[each.out] || bounds_.is_forced(each.out)) continue;
            if (std::optional<irregular_point> found = irregular(each)) {
                // 1 and not 0, so that a state which this drives leaves the root.
                forced_.push_back({each.out, {found->is_chosen ? T(1) : T(0)}});
                bounds_.force(each.out, {.is_own_value = !found->is_chosen});
                points_.push_back(std::move(*found));
                waits[each.out] = true;
            }
        }
        return forced_.size() > known;
    }

    std::optional<irregular_point> irregular(const series_node& each) const {
        using std::abs;
        const rough_polynomials<Real>& rough = bounds_.polynomials;
        const auto [a, b] = each.operands;
        if (a == no_node || each.op == operation::zero_times) return {};
        const bool has_value = rough[each.out].is_finite;
        // An operand has overflowed, and its terms are of no use. The result may still have a value, or
        // certainly underflow.
        if (!rough[a].is_finite || (b != no_node && !rough[b].is_finite)) {
            const bool underflows =
                (each.op == operation::exp || (each.op == operation::divide && rough[a].is_finite)) &&
                bounds_.range(each.out).most() <= bounds_.rounding().least_signed;
            return has_value || underflows ? std::optional(irregular_point{&each, false}) : std::nullopt;
        }

        const node_id edge = each.op == operation::divide ? b : each.op == operation::cbrt ? a : each.guard;
        if (edge == no_node) return {};
        const Real distance = rough[edge].first, noise = bounds_[edge].noise;
        if (!(abs(distance) <= abs(series_.rough(edge, 1)) + margin_ * noise)) return {};
        if (each.guard != no_node && distance < -margin_ * noise && !has_value)
            return {}; // undefined, and not by rounding
        if (has_pole(each.op))
            return irregular_point{&each, !(has_value && abs(distance) > certainty * noise)};
        if (each.op != operation::asin && each.op != operation::acos) return irregular_point{&each, false};
        return irregular_point{&each, false, function_value(each.op, T(rough[a].first < 0 ? -1 : 1), T(0))};
    }

    void expand(std::span<const T> point, const T& h, int order) {
        if (!values_) values_.emplace(program_.values);
        values_->run(point, [&](node_id id, T& value) {
            for (std::size_t i = 0; i < forced_.size(); ++i) {
                if (program_.values.outputs[program_.value_of[forced_[i].id]] != id) continue;
                T& first = forced_[i].terms[0];
                if (!points_[i].is_chosen) first = is_finite(value) ? value : points_[i].at_edge;
                value = first;
            }
        });
        series_.start_from(*values_, forced_);
        series_.begin(h);
        for (int k = 1; k < order; ++k) {
            series_.extend_state(k);
            series_.extend_others(k);
        }
        series_.extend_state(order);
    }

    /// Looks at the operands of the poles along the whole step. They depend on the result through the state,
    /// so this is Picard's iteration. Each sweep gains at least one order.
    void refine(std::span<const T> point, const T& h, int order) {
        for (int sweep = 0;; ++sweep) {
            expand(point, h, order);
            bounds_.update(series_, order);
            std::vector<forced_series<T>> next = forced_;
            bool goes_on = cancels_ = false;
            for (std::size_t i = 0; i < points_.size(); ++i) {
                irregular_point& each = points_[i];
                if (!has_pole(each.node->op)) continue;
                const Real before = std::exchange(each.change, cancel(*each.node, next[i].terms));
                if (each.change < infinity) {
                    each.is_chosen = cancels_ = true;
                    goes_on =
                        goes_on || sweep == 0 || (each.change > 0 && (sweep < 4 || each.change < before));
                    continue;
                }
                bounds_.force(each.node->out, {.is_own_value = !each.is_chosen});
                if (each.is_chosen) next[i].terms = {value_at_end(*each.node, order)};
                goes_on = goes_on || (each.is_chosen && sweep == 0);
            }
            if (!goes_on || sweep > order) return;
            forced_ = std::move(next);
        }
    }

    /// At a pole the first value means nothing. That at the end of the step is on the right side of it.
    T value_at_end(const series_node& each, int order) const {
        const T a = series_.at_end(each.operands[0], order - 1);
        const T b = each.op == operation::divide ? series_.at_end(each.operands[1], order - 1) : T(1);
        if (b == 0) return 0;
        const T value = each.op == operation::divide ? T(a / b) : function_value(each.op, a, a);
        return is_finite(value) ? value : T(0);
    }

    /// Improves the polynomial of a quotient whose roots cancel, and bounds the present one. Returns by how
    /// much more than rounding it changed, or infinity if the roots do not cancel.
    Real cancel(const series_node& each, std::vector<T>& terms) {
        using std::abs;
        if (each.op != operation::divide) return infinity;
        auto found = roots_.cancel(each);
        if (!found) return infinity;
        Real change = 0;
        terms.resize(std::max(terms.size(), found->terms.size()));
        found->terms.resize(terms.size());
        for (std::size_t k = 0; k < terms.size(); ++k)
            change += abs(roughly<Real>(T(found->terms[k] - terms[k])));
        change = std::max(change - found->bound.noise, Real(0));
        bounds_.force(each.out, {.known = {found->bound.error + 2 * change, found->bound.noise}});
        terms = std::move(found->terms);
        return change;
    }

    const series_program& program_;
    Series& series_;
    series_bounds<Real>& bounds_;
    common_roots<Series> roots_;
    Real margin_;
    std::optional<tape_evaluator<T>> values_;
    std::vector<forced_series<T>> forced_;
    std::vector<irregular_point> points_; ///< one for each forced series
    bool cancels_ = false;
};

} // namespace furiko::detail
