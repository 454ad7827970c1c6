#pragma once

#include <algorithm>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// Taylor coefficients in the caller's scalar.
template <scalar T>
class plain_series {
public:
    using number = T;
    static constexpr bool on_engine = false;

    plain_series(const series_program& program, int /*bits*/, int max_order)
        : program_(program), values_(program.values), stride_(static_cast<std::size_t>(max_order) + 1) {
        require_series_fit(static_cast<double>(program.value_of.size() * stride_) *
                           (bits_of<T>() / 8.0 + 32));
        coefficients_.resize(program.value_of.size() * stride_);
    }

    /// Computes the value of every series at one point: the state, the time and the switches' flags.
    void evaluate(std::span<const T> point) { values_.run(point); }
    const T& value(node_id id) const { return values_.output(program_.value_of[id]); }

    /// Starts the series at the point last evaluated. A value that is not finite belongs to a branch that is
    /// not taken, or is the slope of a root at zero; if it matters, the step's defect shows it.
    void begin(const T& h) {
        std::fill(coefficients_.begin(), coefficients_.end(), T(0));
        for (node_id id = 0; id < program_.value_of.size(); ++id)
            if (program_.value_of[id] != no_node && size_in_bits(value(id)) != size_of_infinity)
                row(id)[0] = value(id);
        row(program_.time())[1] = row(program_.step)[0] = h;
    }

    void extend_state(int order) {
        const T factor = row(program_.step)[0] / whole(order);
        for (node_id i = 0; i < program_.size; ++i)
            row(i)[order] = factor * row(program_.rates[i])[order - 1];
    }

    void extend_others(int order) {
        for (const series_rule& rule : program_.rules) row(rule.out)[order] = apply(rule, order);
    }

    const T& coefficient(node_id id, int order) const { return row(id)[order]; }
    bit_size size(node_id id, int order) const { return size_in_bits(coefficient(id, order)); }

    /// The polynomial and its derivative at the end of the step.
    std::pair<T, T> at_end(node_id id, int order) const {
        T total = 0;
        T slope = 0;
        for (int k = order; k > 0; --k) slope += total += coefficient(id, k);
        return {total + coefficient(id, 0), slope};
    }

private:
    /// Software floats multiply and divide faster by an int.
    static std::conditional_t<hardware_float<T>, T, int> whole(int n) {
        return static_cast<decltype(whole(n))>(n);
    }

    T* row(node_id id) { return &coefficients_[id * stride_]; }
    const T* row(node_id id) const { return &coefficients_[id * stride_]; }

    T apply(const series_rule& rule, int k) const {
        if (rule.condition != no_node)
            return row(rule.addends[row(rule.condition)[0] != 0 ? 0 : 1].series)[k];
        T total = 0;
        for (const auto& [a, b, negative] : rule.products) {
            const T product = cauchy_product(row(a), row(b), k);
            negative ? total -= product : total += product;
        }
        for (const auto& [a, b, negative] : rule.scaled)
            negative ? total -= row(a)[k] * row(b)[0] : total += row(a)[k] * row(b)[0];
        for (const auto& [series, weight] : rule.addends) total += whole(weight) * row(series)[k];
        if (rule.scale == series_rule::scaling::none) return total;
        return rule.scale == series_rule::scaling::times_order ? T(total * whole(k)) : T(total / whole(k));
    }

    /// From both ends at once, so that two sums advance side by side.
    static T cauchy_product(const T* a, const T* b, int k) {
        T rising = k % 2 == 0 ? T(a[k / 2] * b[k / 2]) : T(0);
        T falling = 0;
        for (int j = (k - 1) / 2; j >= 0; --j) {
            rising += a[j] * b[k - j];
            falling += a[k - j] * b[j];
        }
        return rising + falling;
    }

    const series_program& program_;
    tape_evaluator<T> values_;
    std::size_t stride_;
    std::vector<T> coefficients_;
};

} // namespace furiko::detail
