#pragma once

#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/limbs/fixed_series.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// Applies the recurrences with each product of two coefficients in a lane.
class limb_rules {
public:
    limb_rules(const series_program& program, const limbs::kernel& kernel, int bits, int max_order)
        : program_(program), kernel_(kernel), shape_(bits, max_order, kernel.width),
          columns_(static_cast<std::size_t>(shape_.rows) + 2) {
        std::vector<bool> mirrored(program.value_of.size());
        mirrored[program.step] = true;
        for (const series_rule& rule : program.rules)
            for (const auto* terms : {&rule.products, &rule.scaled})
                for (const signed_product& term : *terms) mirrored[term.b] = true;
        require_series_fit(16.0 * static_cast<double>(mirrored.size() * shape_.doubles()));
        for (const bool is_mirrored : mirrored) series_.emplace_back(shape_, is_mirrored);
    }

    const limbs::fixed_point& format() const { return shape_; }
    limbs::fixed_series& operator[](node_id id) { return series_[id]; }
    const limbs::fixed_series& operator[](node_id id) const { return series_[id]; }

    void clear() {
        for (limbs::fixed_series& each : series_) each.clear();
    }

    void extend_state(int order) {
        for (const series_rule& rule : program_.integrals) apply(rule, order - 1, order);
    }

    /// A series whose term comes from elsewhere gets it from `takes_forced_term`, which then returns true.
    template <std::predicate<node_id> Forced>
    void extend_others(int order, const Forced& takes_forced_term) {
        for (const series_rule& rule : program_.rules)
            if (!takes_forced_term(rule.out)) apply(rule, order, order);
    }

private:
    /// Sums the rule's terms of order k without rounding, and carries once.
    void apply(const series_rule& rule, int k, int order) {
        const auto peak = [&](node_id id) { return series_[id].peak(); };
        const bit_size largest = rule.largest_term(peak);
        if (largest == size_of_zero) return;
        products_.clear();
        for (const auto* terms : {&rule.products, &rule.scaled})
            for (const auto& [a, b, negative] : *terms)
                if (peak(a) != size_of_zero && peak(b) != size_of_zero)
                    products_.push_back({series_[a].view(), series_[b].mirror(), negative});

        const std::int64_t unit = shape_.unit_below(largest);
        std::span columns(columns_);
        std::int64_t first = std::ssize(columns);
        if (!products_.empty()) first = kernel_.convolve(columns, unit, products_, k, shape_.stride);
        const int factor = rule.scale == series_rule::scaling::times_order ? order : 1;
        for (const auto& addend : rule.taken_addends(peak))
            series_[addend.series].add_to(columns, first, unit, k, addend.weight * factor);
        if (first == std::ssize(columns)) return;

        columns = columns.subspan(static_cast<std::size_t>(std::max<std::int64_t>(first - 1, 0)));
        if (first > 0) columns[0] = 0; // takes the carry
        if (rule.scale == series_rule::scaling::over_order) limbs::divide(columns, order);
        limbs::carry(columns);
        series_[rule.out].set(order, columns, unit);
    }

    const series_program& program_;
    const limbs::kernel& kernel_;
    limbs::fixed_series::shape shape_;
    std::vector<limbs::fixed_series> series_;
    std::vector<std::int64_t> columns_;
    std::vector<limbs::cauchy_product> products_;
};

} // namespace furiko::detail
