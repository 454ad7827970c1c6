#pragma once

#include <furiko/detail/digits/proof/ball_functions.hpp>
#include <furiko/detail/digits/proof/polynomials.hpp>

namespace furiko::detail::proof {

/// Lemma 7: by how much each polynomial of a step misses the equation that defines it, for any s from 0 to 1.
/// Three things add up: the error of its first term, the rounding of the others, and the terms of products
/// that lie beyond the degree. Infinity means that nothing is known.
class residuals {
public:
    explicit residuals(const series_program& program)
        : program_(program), rule_of_(program.value_of.size()), node_of_(rule_of_.size()),
          first_(rule_of_.size()), constants_(rule_of_.size()), standing_(rule_of_.size()),
          found_(rule_of_.size()), waves_(rule_of_.size()) {
        for (const series_rule& rule : program.rules) rule_of_[rule.out] = &rule;
        for (const series_node& each : program.nodes) node_of_[each.out] = &each;
        std::vector<node_id> wanted;
        for (const node_id id : program.constants)
            wanted.push_back(program.values.outputs[program.value_of[id]]);
        constants_tape_ = program.values.computing(wanted);
    }

    /// Says which switches are on, and computes the constants in the working precision. Those of stairs need
    /// balls that hold the state and the clocks at the start of the step.
    void set_flags(const std::vector<bool>& flags, balls inputs = {}) {
        inputs.resize(program_.rates.size(), ball::unknown());
        for (const bool flag : flags) inputs.push_back({flag ? 1 : 0});
        const balls values = evaluate(constants_tape_, inputs);
        const balls standing = constants_tape_.has_rounded_constants()
                                   ? evaluate(constants_tape_, inputs, rounded_constants::as_they_stand)
                                   : values;
        for (std::size_t i = 0; i < values.size(); ++i) {
            constants_[program_.constants[i]] = values[i];
            standing_[program_.constants[i]] = standing[i];
        }
    }

    void update(const step_polynomials& step) {
        step_ = &step;
        for (node_id id = 0; id < first_.size(); ++id)
            if (program_.value_of[id] != no_node) first_[id].middle = step.first_term(id);
        take_constants(rounded_constants::covered);
        std::fill(waves_.begin(), waves_.end(), std::nullopt);
        for (const series_node& each : program_.nodes) found_[each.out] = up(of(each));
    }

    /// No other residual depends on how the rounded constants are taken.
    void take_constants(rounded_constants taken) {
        const std::vector<ball>& values = taken == rounded_constants::covered ? constants_ : standing_;
        for (const node_id id : program_.constants) found_[id] = distance(values[id], first_[id].middle);
    }

    const bound& operator[](node_id id) const { return found_[id]; }
    const any_bits& first_term(node_id id) const { return first_[id].middle; }

private:
    bound of(const series_node& each) {
        const series_rule& rule = program_.rules[each.rule];
        switch (each.op) {
        case operation::add: return of_sum(rule);
        case operation::select: return follows_condition(rule) ? of_sum(rule) : bound(infinity);
        case operation::divide:
        case operation::sqrt: return of_solution(each, rule);
        default: return first_error(each) + of_integral(each, rule);
        }
    }

    bool follows_condition(const series_rule& rule) const {
        const ball& condition = constants_[rule.condition];
        return node_of_[rule.condition] == nullptr && is_certain(condition) &&
               holds(condition) == step_->takes_first(rule);
    }

    /// y - (the sum of products and multiples)
    bound of_sum(const series_rule& rule) const {
        ball start = -first_[rule.out];
        for (const auto* terms : {&rule.products, &rule.scaled})
            for (const auto& [a, b, negative] : *terms)
                start = negative ? start - first_[a] * first_[b] : start + first_[a] * first_[b];
        for (const auto& terms : {taken_addends(*step_, rule), std::span(rule.offsets)})
            for (const auto& [id, weight] : terms)
                start = weight == 1    ? start + first_[id]
                        : weight == -1 ? start - first_[id]
                                       : start + ball{weight} * first_[id];
        bound dropped = 0;
        for (const auto& [a, b, negative] : rule.products) dropped += step_->rough().dropped(a, b);
        return start.most() + step_->rounding(rule) + dropped;
    }

    /// y b - a for a quotient, and y y - a for a root. Each term of y is that of a series `rest`, times the
    /// rounded inverse of the pivot b(0) or 2 y(0).
    bound of_solution(const series_node& each, const series_rule& rule) const {
        const node_id y = each.out, a = each.operands[0],
                      b = each.op == operation::sqrt ? y : each.operands[1];
        const auto& [rest, inverse, negative] = rule.scaled[0];
        const ball pivot = each.op == operation::sqrt ? first_[y] + first_[y] : first_[b];
        const bound start = distance(first_[y] * first_[b], first_[a].middle);
        const bound of_inverse = distance(pivot * first_[inverse], 1) * step_->tail(rest);
        const bound rounding = step_->rounding(*rule_of_[rest]) + pivot.most() * step_->rounding(rule);
        return start + of_inverse + rounding + step_->rough().dropped(y, b);
    }

    /// y(s) - y(0) - (the integral of u' g), where ±g is the slope's series.
    bound of_integral(const series_node& each, const series_rule& rule) const {
        if (rule.products.size() != 1 || !has_expected_slope(each)) return infinity;
        const auto& [derivative, slope, negative] = rule.products[0];
        const bound rounding =
            step_->rounding(rule) + step_->rounding(*rule_of_[derivative]) * step_->rough()[slope].norm;
        return rounding + step_->rough().dropped_in_integral(each.operands[0], slope);
    }

    /// The rules for exp, sin and cos need to know which series their slope is.
    bool has_expected_slope(const series_node& each) const {
        const series_node* slope = node_of_[each.slopes[0]];
        const bool is_negative = program_.rules[each.rule].products[0].negative;
        if (has_algebraic_slope(each.op)) return true;
        if (slope == nullptr || slope->operands[0] != each.operands[0]) return false;
        if (each.op == operation::cos) return slope->op == operation::sin && is_negative;
        return slope->op == (each.op == operation::sin ? operation::cos : operation::exp) && !is_negative;
    }

    /// y(0) - F(u(0))
    bound first_error(const series_node& each) {
        const ball& u = first_[each.operands[0]];
        const any_bits& y = first_[each.out].middle;
        switch (each.op) {
        case operation::exp: return distance(exp(u), y);
        case operation::erf: return distance(erf(u), y);
        case operation::log: return log_error(y, u);
        case operation::atan: return atan_error(y, u);
        case operation::sin:
        case operation::cos: {
            std::optional<sine_and_cosine>& both = waves_[each.operands[0]];
            if (!both) both = sin_cos(u);
            return distance(each.op == operation::sin ? both->sine : both->cosine, y);
        }
        default: return infinity;
        }
    }

    const series_program& program_;
    std::vector<const series_rule*> rule_of_;
    std::vector<const series_node*> node_of_;
    tape constants_tape_;
    const step_polynomials* step_ = nullptr;
    std::vector<ball> first_, constants_, standing_;
    bounds found_;
    std::vector<std::optional<sine_and_cosine>> waves_; ///< by the angle's series
};

} // namespace furiko::detail::proof
