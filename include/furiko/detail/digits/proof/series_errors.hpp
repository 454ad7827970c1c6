#pragma once

#include <furiko/detail/digits/proof/residuals.hpp>

namespace furiko::detail::proof {

/// A kink whose side is not known. The series follow one of its branches, and the model may take the other.
struct open_kink {
    node_id function;
    int side; ///< of the branch that they follow
    /// Each select operation that it decides, and by what multiple of its function the branches differ.
    std::span<const std::pair<node_id, bound>> choices;
};

template <std::invocable<node_id> Visit>
void for_operands(const series_program& program, const series_node& each, const Visit& visit) {
    for (const node_id id : each.operands)
        if (id != no_node) visit(id);
    if (each.op != operation::add && each.op != operation::select) return;
    for (const node_id id : each.needs) visit(id);
    for (const auto& addend : program.rules[each.rule].addends) visit(addend.series);
}

/// Lemma 8: how far each operation's true value can be from its polynomial, for any s from 0 to 1 and any
/// state, even a complex one, that is within given distances of the state's polynomial.
class series_errors {
public:
    series_errors(const series_program& program, const residuals& misses)
        : program_(program), misses_(misses), reads_state_(program.value_of.size()),
          errors_(reads_state_.size()), of_kinks_(errors_.size()), ranges_(errors_.size()) {
        std::fill_n(reads_state_.begin(), program.size, true);
        for (const series_node& each : program.nodes)
            for_operands(program, each, [&](node_id id) {
                reads_state_[each.out] = reads_state_[each.out] || reads_state_[id];
            });
    }

    std::vector<open_kink> kinks;

    /// `of_inputs` has the distances of the components, and then those of the clocks.
    void update(const step_polynomials& step, const bounds& of_inputs) {
        step_ = &step;
        rough_ = &step.rough();
        std::fill(of_kinks_.begin(), of_kinks_.end(), 0);
        // Lemma 21. A kink's function reads only the kinks before it, so each sweep settles at least one
        // more.
        do sweep(of_inputs);
        while (widen_kinks());
    }

    const bound& operator[](node_id id) const { return errors_[id]; }

    /// Holds the true value, or its real part.
    interval<bound> range(node_id id) const { return polynomial_range(id, errors_[id]).within(ranges_[id]); }

    /// From s = a to b, the true value is within `spread` of the first term plus `change`.
    struct piece {
        bound change, spread;
    };

    /// By Taylor's theorem around the middle. The last terms go by their sizes.
    piece on_piece(node_id id, double a, double b) const {
        const int count = std::min(rough_->degree(), 24);
        const bound middle = (a + b) / 2, half = (b - a) / 2, end = b;
        bound value = 0, slope = 0, bend = 0, size = 0, rest = rough_->tail_from(id, count + 1) * end;
        for (int k = count; k > 0; --k) {
            const bound& term = rough_->term(id, k);
            value = (value + term) * middle;
            slope = slope * middle + k * term;
            if (k > 1) bend = bend * end + k * (k - 1) * abs(term);
            size = (size + abs(term)) * end;
            rest *= end;
        }
        return {value, up(abs(slope) * half + bend * half * half / 2 + rest + 0x1p-38 * size + errors_[id])};
    }

    /// The sign that the true value has there, or 0 if that is not known.
    int sign_on(node_id id, double a, double b) const {
        const auto [change, spread] = on_piece(id, a, b);
        const bound& first = (*rough_)[id].first;
        const bound value = first + change, doubt = spread + 0x1p-38 * abs(first);
        return value > doubt ? 1 : -value > doubt ? -1 : 0;
    }

private:
    void sweep(const bounds& of_inputs) {
        std::fill(errors_.begin(), errors_.end(), infinity);
        std::fill(ranges_.begin(), ranges_.end(), interval<bound>{});
        for (const node_id id : program_.constants) set(id, misses_[id]);
        // A polynomial that is an operand lacks its last term.
        for (node_id id = 0; id < of_inputs.size(); ++id) set(id, of_inputs[id] + abs(rough_->last_term(id)));
        for (const series_node& each : program_.nodes) {
            set(each.out, error_of(each) + of_kinks_[each.out]);
            if (!reads_state_[each.out] && !(2 * errors_[each.out] <= (*rough_)[each.out].tail)) narrow(each);
        }
    }

    /// Where a kink's function is on the wrong side, the other branch holds. Returns whether that adds to any
    /// error.
    bool widen_kinks() {
        bool has_grown = false;
        for (const auto& [function, side, choices] : kinks) {
            const interval<bound> values = range(function);
            const bound beyond = larger(0, side > 0 ? -values.low : values.high);
            for (const auto& [id, factor] : choices)
                if (is_bounded(of_kinks_[id]) && !(factor * beyond <= of_kinks_[id])) {
                    of_kinks_[id] = up(factor * beyond);
                    has_grown = true;
                }
        }
        return has_grown;
    }

    const bound& norm(node_id id) const { return (*rough_)[id].norm; }

    void set(node_id id, const bound& error) {
        errors_[id] = (*rough_)[id].is_finite && is_bounded(error) ? up(error) : bound(infinity);
    }

    interval<bound> polynomial_range(node_id id, const bound& error) const {
        return rough_->range(id, up(error + 0x1p-30 * norm(id)));
    }

    bound error_of(const series_node& each) const {
        const node_id y = each.out, u = each.operands[0];
        if (each.op == operation::add || each.op == operation::select)
            return of_sum(program_.rules[each.rule]);
        if (each.op == operation::divide) {
            const node_id b = each.operands[1];
            return (misses_[y] + errors_[u] + norm(y) * errors_[b]) / range(b).least();
        }
        if (each.op == operation::sqrt) {
            const bound least = polynomial_range(y, 0).low, miss = up(misses_[y] + errors_[u]);
            if (!(least > 0 && miss < down(least * least))) return infinity;
            return miss / (2 * least - miss / least);
        }
        return of_function(each);
    }

    bound of_sum(const series_rule& rule) const {
        bound total = misses_[rule.out];
        for (const auto* terms : {&rule.products, &rule.scaled})
            for (const auto& [a, b, negative] : *terms)
                total += norm(a) * errors_[b] + (norm(b) + errors_[b]) * errors_[a];
        for (const auto& terms : {taken_addends(*step_, rule), std::span(rule.offsets)})
            for (const auto& [id, weight] : terms) total += std::abs(weight) * errors_[id];
        return total;
    }

    /// y = F(u) errs along u's polynomial, and then by what u's own error does to F.
    bound of_function(const series_node& each) const {
        const node_id y = each.out, u = each.operands[0], slope = each.slopes[0];
        if (!is_bounded(misses_[y])) return infinity;
        const bound path = up((*rough_)[u].tail), off = errors_[u];
        if (each.op == operation::exp) {
            const bound along = misses_[y] * exp_bound(path);
            return along + (norm(y) + along) * expm1_bound(off);
        }
        if (each.op == operation::sin || each.op == operation::cos)
            return misses_[y] + (misses_[y] + misses_[slope]) * path + expm1_bound(off);

        if (each.op == operation::erf) // within 1/2 of the real axis, these bound its first two derivatives
            return off < 0.5 ? misses_[y] + path * (errors_[slope] + 3 * off) + 1.5 * off : bound(infinity);

        // The least distance of u from the points where F is singular.
        const interval<bound> values = polynomial_range(u, off);
        const bool is_log = each.op == operation::log;
        const bound clear = is_log ? values.low : std::max(values.least(), down(1) - off);
        if (!(clear > 0)) return infinity;
        const bound steepest = is_log ? 1 / clear : 1 / (clear * clear);
        const bound curvature = (is_log ? 1 : 2) * steepest / clear;
        return misses_[y] + path * (errors_[slope] + curvature * off) + steepest * off;
    }

    /// A function of the time alone may be far from any polynomial, as on the flank of a pulse. Interval
    /// arithmetic then bounds it.
    void narrow(const series_node& each) {
        const node_id y = each.out;
        const interval<bound> values = ranges_[y] = range_from_operands(each);
        const auto& polynomial = (*rough_)[y];
        const bound error = larger(values.high - polynomial.first, polynomial.first - values.low) +
                            polynomial.tail + 0x1p-30 * norm(y);
        if (error < errors_[y]) set(y, error);
    }

    interval<bound> range_from_operands(const series_node& each) const {
        const auto [a, b] = each.operands;
        switch (each.op) {
        case operation::add:
            return range_of_sum<bound>(program_.rules[each.rule], [this](node_id id) { return range(id); });
        case operation::divide:
            return range(b).least() > 0 ? range(a) * range(b).reciprocal() : interval<bound>{};
        case operation::exp: return {exp_range(range(a).low).low, exp_range(range(a).high).high};
        default: return {};
        }
    }

    /// log2(e) lies between 1.4426 and 1.4427.
    static interval<bound> exp_range(const bound& x) {
        if (x < 0) return exp_range(-x).reciprocal();
        const double capped = x < 1e9 ? from_rough<double>(x) : 1e9;
        return {power_of_two(static_cast<std::int64_t>(1.4426 * capped)), up(exp_bound(x))};
    }

    const series_program& program_;
    const residuals& misses_;
    std::vector<bool> reads_state_;
    const step_polynomials* step_ = nullptr;
    const rough_polynomials<bound>* rough_ = nullptr;
    bounds errors_, of_kinks_;
    std::vector<interval<bound>> ranges_;
};

} // namespace furiko::detail::proof
