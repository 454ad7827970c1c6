#pragma once

#include <furiko/detail/basics/cores.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/limbs/kernel.hpp>
#include <furiko/detail/limbs/residues/cauchy_sums.hpp>

namespace furiko::detail {

/// Applies the recurrences at thousands of bits, with the Cauchy products in residues. It offers what
/// `limb_rules` does.
///
/// The products of rules that do not wait for each other form a stage. They share the passes over the tables,
/// and the threads meet once for all of them.
class residue_rules {
public:
    residue_rules(const series_program& program, const limbs::kernel& kernel, int bits, int max_order)
        : program_(program), rules_(program.rules), short_products_(program.value_of.size()),
          kernel_(kernel.residues), format_(bits + further_bits),
          series_(program.value_of.size(), limbs::packed_series(format_)), columns_(most_columns()),
          digits_(most_columns()),
          room_(static_cast<std::size_t>(2 * most_columns() + 6 * limbs::group_size)) {
        take_short_factors();
        const std::vector<std::size_t> stage_of = find_stages();
        plan_products(stage_of, max_order);
    }
    residue_rules(const residue_rules&) = delete; // the products point to the series
    residue_rules& operator=(const residue_rules&) = delete;

    const limbs::fixed_point& format() const { return format_; }
    limbs::packed_series& operator[](node_id id) { return series_[id]; }
    const limbs::packed_series& operator[](node_id id) const { return series_[id]; }

    void clear() {
        for (limbs::packed_series& each : series_) each.clear();
        if (sums_) sums_->begin(thread_count(threads_scope::asked()));
    }

    void extend_state(int order) {
        for (const series_rule& rule : program_.integrals) apply(rule, order - 1, order, {});
    }

    template <std::predicate<node_id> Forced>
    void extend_others(int order, const Forced& takes_forced_term) {
        for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
            std::span<const sum> sums = stage == 0 ? std::span<const sum>() : sums_->at(order, stage);
            for (const std::size_t i : stages_[stage]) {
                std::size_t own = 0;
                while (own < sums.size() && sums[own].owner == i) ++own;
                if (!takes_forced_term(program_.rules[i].out))
                    apply(program_.rules[i], order, order, sums.first(own));
                sums = sums.subspan(own);
            }
        }
    }

private:
    using sum = limbs::cauchy_sums::result;

    /// Its factor a is a polynomial of low degree, such as the time.
    struct short_product {
        signed_product term;
        int degree;
    };

    /// The bound of a rule's rounding grows with the square of the order, which is high here.
    static constexpr int further_bits = 16;

    std::ptrdiff_t most_columns() const { return format_.rows + 6; }

    /// A few products of digits cost less than the way to the residues and back.
    void take_short_factors() {
        constexpr int highest_degree = 8, products_that_fit = 23; // in a column, at the highest precision
        const std::vector<int> degrees = program_.degrees(highest_degree + 1);
        for (series_rule& rule : rules_) {
            int room = products_that_fit - static_cast<int>(rule.scaled.size());
            std::erase_if(rule.products, [&](signed_product term) {
                if (degrees[term.b] < degrees[term.a]) std::swap(term.a, term.b);
                const int degree = degrees[term.a];
                if (degree > highest_degree || degree >= room) return false;
                room -= degree + 1;
                short_products_[rule.out].push_back({term, degree});
                return true;
            });
        }
    }

    /// A rule comes no earlier than what it reads, and a stage later than its factors. A series whose rule is
    /// later still counts as zero, and the slope of an integral meets only a zero at this order.
    std::vector<std::size_t> find_stages() {
        std::vector<std::size_t> stage_of(series_.size());
        stages_.resize(1);
        for (std::size_t i = 0; i < program_.rules.size(); ++i) {
            const series_rule& rule = rules_[i];
            const bool is_integral = rule.scale == series_rule::scaling::over_order;
            std::size_t stage = 0;
            for (const auto& [a, b, negative] : rule.products)
                stage = std::max({stage, stage_of[a] + 1, is_integral ? 0 : stage_of[b] + 1});
            for (const auto& [term, degree] : short_products_[rule.out])
                stage = std::max({stage, stage_of[term.a], stage_of[term.b]});
            for (const signed_product& term : rule.scaled) stage = std::max(stage, stage_of[term.a]);
            for (const auto& addend : rule.addends) stage = std::max(stage, stage_of[addend.series]);
            stages_.resize(std::max(stages_.size(), stage + 1));
            stages_[stage_of[rule.out] = stage].push_back(i);
        }
        return stage_of;
    }

    void plan_products(const std::vector<std::size_t>& stage_of, int max_order) {
        std::vector<std::map<node_id, std::size_t>> numbers(stages_.size()); // of each stage's factors
        for (const series_rule& rule : rules_)
            for (const signed_product& term : rule.products)
                for (const node_id id : {term.a, term.b}) numbers[stage_of[id]][id];
        std::vector<limbs::residue_factor> factors;
        std::vector<std::size_t> stage_ends;
        for (auto& stage : numbers) {
            for (auto& [id, number] : stage) {
                number = factors.size();
                factors.push_back({&series_[id]});
            }
            stage_ends.push_back(factors.size());
        }
        // At the usual order, 2/3 of the highest, a coefficient has half the digits and 3/4 of the primes.
        require_series_fit(8.0 * max_order * format_.rows *
                           static_cast<double>(series_.size() + 6 * factors.size()) / 3);

        std::vector<limbs::cauchy_sums::product> products;
        for (std::size_t i = 0; i < program_.rules.size(); ++i)
            for (const auto& [a, b, negative] : rules_[i].products)
                products.push_back({numbers[stage_of[a]][a], numbers[stage_of[b]][b], negative, i,
                                    stage_of[program_.rules[i].out]});
        if (!products.empty())
            sums_.emplace(kernel_, format_, max_order, std::move(factors), std::move(stage_ends),
                          std::move(products));
    }

    /// Sums the rule's terms of order k with one digit more than it keeps.
    void apply(const series_rule& rule, int k, int order, std::span<const sum> sums) {
        const auto peak = [&](node_id id) { return series_[id].peak(); };
        const bit_size largest = rule.largest_term(peak);
        if (largest == size_of_zero) return;
        const std::int64_t unit = format_.unit_below(largest);

        terms_.clear();
        weights_.clear();
        weights_.reserve(rule.addends.size());
        std::int64_t top = unit - 1;
        const auto add = [&](const limbs::packed_number& a, const limbs::packed_number& b, bool negative) {
            if (a.count == 0 || b.count == 0 || a.unit + a.count + b.unit + b.count < unit) return;
            // Field by field: a copy of the whole would wait for the stores that have just made it.
            limbs::packed_product& term = terms_.emplace_back();
            std::tie(term.a.digits, term.a.count, term.a.unit) = std::tie(a.digits, a.count, a.unit);
            std::tie(term.b.digits, term.b.count, term.b.unit) = std::tie(b.digits, b.count, b.unit);
            term.negative = negative;
            top = std::max(top, a.unit + a.count + b.unit + b.count);
        };
        static constexpr double one = 1;
        for (const sum& each : sums) add({&one, 1}, each.value.trimmed(), false);
        for (const auto& [a, b, negative] : rule.scaled) add(series_[b][0], series_[a][k], negative);
        for (const auto& [term, degree] : short_products_[rule.out])
            for (int j = 0; j <= std::min(degree, k); ++j)
                add(series_[term.a][j], series_[term.b][k - j], term.negative);
        const int factor = rule.scale == series_rule::scaling::times_order ? order : 1;
        for (const auto& [id, weight] : rule.taken_addends(peak))
            add({&weights_.emplace_back(weight * factor), 1}, series_[id][k], false);
        if (terms_.empty()) return;

        const auto count = static_cast<std::ptrdiff_t>(top + 1 - (unit - 1));
        kernel_.sum_products(columns_.columns(), count, unit - 1, terms_);
        const limbs::packed_number total = digits_.carry(kernel_, columns_.columns(), count, unit - 1);
        if (rule.scale == series_rule::scaling::over_order && order > 1) {
            if (divisor_.value != order) divisor_ = limbs::small_divisor(order);
            kernel_.divide(digits_.digits(), count, divisor_, room_.data());
        }
        series_[rule.out].set(order, total.from_unit(unit));
    }

    const series_program& program_;
    std::vector<series_rule> rules_;                         ///< with only those products that go to residues
    std::vector<std::vector<short_product>> short_products_; ///< the others, by the series that they add to
    const limbs::residue_kernel& kernel_;
    limbs::fixed_point format_;
    std::vector<limbs::packed_series> series_;
    std::vector<std::vector<std::size_t>>
        stages_; ///< the numbers of the rules; the first stage has no products
    std::optional<limbs::cauchy_sums> sums_;

    std::vector<limbs::packed_product> terms_;
    std::vector<double> weights_;
    limbs::column_room columns_;
    limbs::digit_room digits_;
    limbs::aligned_doubles room_;
    limbs::small_divisor divisor_{2};
};

} // namespace furiko::detail
