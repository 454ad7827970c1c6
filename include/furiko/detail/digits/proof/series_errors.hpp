#pragma once

#include <furiko/detail/digits/proof/residuals.hpp>

namespace furiko::detail::proof {

/// For each series, a bit for each component of the state that it depends on.
inline std::vector<std::uint64_t> components_read(const series_program& program) {
    std::vector<std::uint64_t> read(program.value_of.size());
    for (node_id id = 0; id < program.size; ++id) read[id] = std::uint64_t{1} << id;
    for (const series_node& each : program.nodes) {
        for (const node_id id : each.needs) read[each.out] |= read[id];
        for (const auto& addend : program.rules[each.rule].addends) read[each.out] |= read[addend.series];
    }
    return read;
}

/// Lemma 8: how far each operation's true value can be from its polynomial, for any s from 0 to 1 and any
/// state, even a complex one, that is within given distances of the state's polynomial.
class series_errors {
public:
    series_errors(const series_program& program, const residuals& misses)
        : program_(program), misses_(misses), read_(components_read(program)), errors_(read_.size()),
          ranges_(read_.size()) {}

    /// `of_inputs` has the distances of the components, and then those of the clocks.
    void update(const step_polynomials& step, const bounds& of_inputs) {
        step_ = &step;
        rough_ = &step.rough();
        std::fill(errors_.begin(), errors_.end(), infinity);
        std::fill(ranges_.begin(), ranges_.end(), interval<bound>{});
        for (const node_id id : program_.constants) set(id, misses_[id]);
        // A polynomial that is an operand lacks its last term.
        for (node_id id = 0; id < of_inputs.size(); ++id) set(id, of_inputs[id] + abs(rough_->last_term(id)));
        for (const series_node& each : program_.nodes) {
            set(each.out, error_of(each));
            if (read_[each.out] == 0 && !(2 * errors_[each.out] <= (*rough_)[each.out].tail)) narrow(each);
        }
    }

    const bound& operator[](node_id id) const { return errors_[id]; }

    /// Holds the true value, or its real part.
    interval<bound> range(node_id id) const { return polynomial_range(id, errors_[id]).within(ranges_[id]); }

    /// The same at one s.
    interval<bound> range_at(node_id id, double s) const {
        const bound value = rough_->value(id, s), doubt = up(errors_[id] + 0x1p-30 * norm(id));
        return interval<bound>::around(value - doubt, value + doubt);
    }

private:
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
    std::vector<std::uint64_t> read_;
    const step_polynomials* step_ = nullptr;
    const rough_polynomials<bound>* rough_ = nullptr;
    bounds errors_;
    std::vector<interval<bound>> ranges_;
};

} // namespace furiko::detail::proof
