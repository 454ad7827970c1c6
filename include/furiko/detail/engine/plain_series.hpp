#pragma once

#include <algorithm>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// Taylor coefficients in the caller's scalar. Order k of a Cauchy product is
///
///     a[0] b[k] + a[k] b[0] + (a[1] b[k - 1] + ... + a[k - 1] b[1]).
///
/// The inner sums need only lower orders, so those of all products are taken together, side by side. What
/// remains is linear, with weights that hold for the whole step.
template <scalar T>
class plain_series {
public:
    using number = T;
    static constexpr bool on_engine = false;

    plain_series(const series_program& program, int /*bits*/, int max_order)
        : program_(program), values_(program.values), orders_(static_cast<std::size_t>(max_order) + 1) {
        std::vector<bool> known(program.value_of.size(), true);
        for (const series_rule& rule : program.rules) known[rule.out] = false;
        for (const series_rule& rule : program.rules) {
            add_rule(rule, known);
            known[rule.out] = true;
        }
        while (products_.size() % group != 0) products_.push_back({program.step, program.step, false});
        stride_ = program.value_of.size() + products_.size();
        require_series_fit(static_cast<double>((stride_ + 2 * products_.size()) * orders_) *
                           (bits_of<T>() / 8.0 + 32));
        coefficients_.resize(stride_ * orders_);
        factors_.resize(products_.size() / group * orders_);
        for (int k = 1; k <= max_order; ++k) inverses_.push_back(T(1) / static_cast<T>(k));
    }

    /// Computes the value of every series at one point: the state, the time and the switches' flags.
    void evaluate(std::span<const T> point) { values_.run(point); }
    const T& value(node_id id) const { return values_.output(program_.value_of[id]); }

    /// Starts the series at the point last evaluated. A value that is not finite belongs to a branch that is
    /// not taken, or is the slope of a root at zero; if it matters, the step's defect shows it.
    void begin(const T& h) {
        T* first = row(0);
        for (node_id id = 0; id < program_.value_of.size(); ++id)
            if (program_.value_of[id] != no_node)
                first[id] = size_in_bits(value(id)) == size_of_infinity ? T(0) : value(id);
        row(1)[program_.time()] = first[program_.step] = h;
        for (const auto& [place, series, negative] : weighted_)
            terms_[place].weight = negative ? T(-first[series]) : first[series];
        for (const auto& [place, rule] : choices_)
            terms_[place].series = rule->addends[first[rule->condition] != 0 ? 0 : 1].series;
    }

    void extend_state(int order) {
        const T factor = row(0)[program_.step] * inverse(order);
        const T* before = row(order - 1);
        T* now = row(order);
        for (node_id i = 0; i < program_.size; ++i) now[i] = factor * before[program_.rates[i]];
    }

    void extend_others(int order) {
        T* now = row(order);
        take_inner_sums(static_cast<std::size_t>(order), row(order - 1), now + program_.value_of.size());
        const std::array<T, 3> scales{1, static_cast<T>(order), inverse(order)};
        const term* next = terms_.data();
        for (const linear_rule& rule : rules_) {
            T total = 0;
            for (const term* end = next + rule.terms; next != end; ++next)
                total += next->weight * now[next->series];
            if (rule.scale != series_rule::scaling::none)
                total *= scales[static_cast<std::size_t>(rule.scale)];
            now[rule.out] = std::move(total);
        }
    }

    const T& coefficient(node_id id, int order) const {
        return coefficients_[static_cast<std::size_t>(order) * stride_ + id];
    }
    bit_size size(node_id id, int order) const { return size_in_bits(coefficient(id, order)); }

    /// The polynomial and its derivative at the end of the step.
    std::pair<T, T> at_end(node_id id, int order) const {
        T total = 0;
        T slope = 0;
        for (int k = order; k > 0; --k) slope += total += coefficient(id, k);
        return {total + coefficient(id, 0), slope};
    }

private:
    /// How many inner sums advance together, which lets a compiler use SIMD for them.
    static constexpr std::size_t group = hardware_float<T> ? 2 : 1;

    struct term {
        T weight;
        node_id series;
    };
    struct linear_rule {
        node_id out, terms;
        series_rule::scaling scale;
    };
    /// A term whose weight is the value of a series.
    struct weighted_term {
        std::size_t place;
        node_id series;
        bool negative;
    };
    struct factor_group {
        std::array<T, group> a{}, b{};
    };

    T* row(int order) { return &coefficients_[static_cast<std::size_t>(order) * stride_]; }
    const T& inverse(int order) const { return inverses_[static_cast<std::size_t>(order) - 1]; }

    /// The inner sums follow the series in a row. Coefficients that are not known yet count as zero.
    void add_rule(const series_rule& rule, const std::vector<bool>& known) {
        const std::size_t before = terms_.size();
        const auto add_weighted = [&](node_id series, node_id weight, bool negative) {
            if (!known[series]) return;
            weighted_.push_back({terms_.size(), weight, negative});
            terms_.push_back({0, series});
        };
        for (const signed_product& product : rule.products) {
            terms_.push_back({static_cast<T>(product.negative ? -1 : 1),
                              static_cast<node_id>(program_.value_of.size() + products_.size())});
            products_.push_back(product);
        }
        for (const auto& [a, b, negative] : rule.products) {
            add_weighted(a, b, negative);
            add_weighted(b, a, negative);
        }
        for (const auto& [a, b, negative] : rule.scaled) add_weighted(a, b, negative);
        if (rule.condition != no_node) {
            choices_.emplace_back(terms_.size(), &rule);
            terms_.push_back({1, no_node});
        } else {
            for (const auto& [series, weight] : rule.addends)
                terms_.push_back({static_cast<T>(weight), series});
        }
        rules_.push_back({rule.out, static_cast<node_id>(terms_.size() - before), rule.scale});
    }

    /// From both ends at once, so that two sums advance side by side.
    void take_inner_sums(std::size_t k, const T* latest, T* sums) {
        for (std::size_t p = 0; p < products_.size(); p += group) {
            factor_group* factors = &factors_[p / group * orders_];
            factor_group newest;
            for (std::size_t i = 0; i < group; ++i) {
                newest.a[i] = latest[products_[p + i].a];
                newest.b[i] = latest[products_[p + i].b];
            }
            factors[k - 1] = std::move(newest);
            std::array<T, group> rising{}, falling{};
            const auto add = [&](std::array<T, group>& totals, std::size_t j) {
                for (std::size_t i = 0; i < group; ++i) totals[i] += factors[j].a[i] * factors[k - j].b[i];
            };
            if (k % 2 == 0) add(rising, k / 2);
            for (std::size_t j = (k - 1) / 2; j > 0; --j) {
                add(rising, j);
                add(falling, k - j);
            }
            for (std::size_t i = 0; i < group; ++i) sums[p + i] = rising[i] + falling[i];
        }
    }

    const series_program& program_;
    tape_evaluator<T> values_;
    std::size_t orders_;
    std::size_t stride_ = 0;
    std::vector<T> coefficients_; ///< one row for each order
    std::vector<T> inverses_;
    std::vector<signed_product> products_;
    std::vector<factor_group> factors_;
    std::vector<linear_rule> rules_;
    std::vector<term> terms_;
    std::vector<weighted_term> weighted_;
    std::vector<std::pair<std::size_t, const series_rule*>> choices_;
};

} // namespace furiko::detail
