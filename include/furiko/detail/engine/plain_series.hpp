#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <span>
#include <utility>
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
    using rough_number = bound_number_for<T>;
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

    /// Computes the value of every series at one point: the state, the clocks and the switches' flags.
    void evaluate(std::span<const T> point) {
        values_.run(point);
        start_from(values_, {});
    }

    /// Takes values that were computed elsewhere, and polynomials that replace some of the recurrences.
    void start_from(const tape_evaluator<T>& values, std::span<const forced_series<T>> forced) {
        source_ = &values;
        forced_ = forced;
    }

    const T& value(node_id id) const { return source_->output(program_.value_of[id]); }

    /// Starts the series at those values. One that is not finite counts as zero; the bounds know of it.
    void begin(const T& h) {
        T* first = row(0);
        for (node_id id = 0; id < program_.value_of.size(); ++id)
            if (program_.value_of[id] != no_node) first[id] = is_finite(value(id)) ? value(id) : T(0);
        first[program_.step] = h;
        for (const auto& [place, series, negative] : weighted_)
            terms_[place].weight = negative ? T(-first[series]) : first[series];
        for (const auto& [place, rule] : choices_)
            terms_[place].series = rule->addends[first[rule->condition] != 0 ? 0 : 1].series;
    }

    void extend_state(int order) {
        const T factor = row(0)[program_.step] * inverse(order);
        const T* before = row(order - 1);
        T* now = row(order);
        for (node_id i = 0; i < program_.rates.size(); ++i) now[i] = factor * before[program_.rates[i]];
    }

    /// For a state that follows a given path and not its rates.
    void set(node_id id, int order, const T& coefficient) { row(order)[id] = coefficient; }

    void extend_others(int order) {
        const auto k = static_cast<std::size_t>(order);
        if (forced_.empty()) return apply_rules(order, [](node_id, T&) {});
        apply_rules(order, [&](node_id id, T& coefficient) {
            for (const forced_series<T>& each : forced_)
                if (each.id == id) coefficient = k < each.terms.size() ? each.terms[k] : T(0);
        });
    }

    const T& coefficient(node_id id, int order) const {
        return coefficients_[static_cast<std::size_t>(order) * stride_ + id];
    }
    bit_size size(node_id id, int order) const { return size_in_bits(coefficient(id, order)); }
    rough_number rough(node_id id, int order) const {
        return roughly<rough_number>(order == 0 ? value(id) : coefficient(id, order));
    }

    /// The polynomial at the end of the step.
    T at_end(node_id id, int order) const {
        T total = 0;
        for (int k = order; k >= 0; --k) total += coefficient(id, k);
        return total;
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
    struct bundle : std::array<T, group> {
        bundle& operator+=(const bundle& other) {
            for (std::size_t i = 0; i < group; ++i) (*this)[i] += other[i];
            return *this;
        }
        friend bundle operator*(bundle a, const bundle& b) {
            for (std::size_t i = 0; i < group; ++i) a[i] *= b[i];
            return a;
        }
    };
    struct alignas(sizeof(bundle) == 16 ? 16 : alignof(bundle)) factor_group {
        bundle a{}, b{};
    };

    T* row(int order) { return &coefficients_[static_cast<std::size_t>(order) * stride_]; }
    const T& inverse(int order) const { return inverses_[static_cast<std::size_t>(order) - 1]; }

    /// The inner sums follow the series in a row. Coefficients that are not known yet count as zero.
    void add_rule(const series_rule& rule, const std::vector<bool>& known) {
        const std::size_t before = terms_.size();
        const auto add_weighted = [&](node_id series, node_id weight, bool negative) {
            if (!known[series] || program_.value_of[weight] == no_node) return;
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
        if (terms_.size() == before) return; // its terms stay zero
        rules_.push_back({rule.out, static_cast<node_id>(terms_.size() - before), rule.scale});
    }

    template <class Amend>
    [[gnu::noinline]] void apply_rules(int order, const Amend& amend) {
        T* now = row(order);
        take_inner_sums(static_cast<std::size_t>(order), row(order - 1), now + program_.value_of.size());
        const std::array<T, 3> scales{1, static_cast<T>(order), inverse(order)};
        const term* next = terms_.data();
        for (const linear_rule& rule : rules_) {
            const term* const end = next + rule.terms;
            T total = next->weight * now[next->series];
            while (++next != end) total += next->weight * now[next->series];
            if (rule.scale != series_rule::scaling::none)
                total *= scales[static_cast<std::size_t>(rule.scale)];
            amend(rule.out, total);
            now[rule.out] = std::move(total);
        }
    }

    [[gnu::noinline]] void take_inner_sums(std::size_t k, const T* latest, T* sums) {
        const std::size_t groups = products_.size() / group;
        std::size_t g = 0;
        if constexpr (hardware_float<T>)
            for (; g + 3 <= groups; g += 3) sum_groups(g, k, latest, sums, std::make_index_sequence<3>());
        for (; g < groups; ++g) sum_groups(g, k, latest, sums, std::make_index_sequence<1>());
    }

    /// Several groups in one loop, each from both ends, so that many sums advance side by side.
    template <std::size_t... Next>
    void sum_groups(std::size_t first, std::size_t k, const T* latest, T* sums,
                    std::index_sequence<Next...>) {
        const std::array<factor_group*, sizeof...(Next)> factors{&factors_[(first + Next) * orders_]...};
        const auto load = [&](std::size_t g) {
            factor_group newest;
            for (std::size_t i = 0; i < group; ++i) {
                newest.a[i] = latest[products_[(first + g) * group + i].a];
                newest.b[i] = latest[products_[(first + g) * group + i].b];
            }
            factors[g][k - 1] = std::move(newest);
        };
        (load(Next), ...);
        std::array<bundle, sizeof...(Next)> rising{}, falling{};
        if (k % 2 == 0) ((rising[Next] += factors[Next][k / 2].a * factors[Next][k / 2].b), ...);
        for (std::size_t j = (k - 1) / 2; j > 0; --j) {
            ((rising[Next] += factors[Next][j].a * factors[Next][k - j].b), ...);
            ((falling[Next] += factors[Next][k - j].a * factors[Next][j].b), ...);
        }
        const auto store = [&](std::size_t g, const bundle& total) {
            for (std::size_t i = 0; i < group; ++i) sums[(first + g) * group + i] = total[i];
        };
        (store(Next, rising[Next] += falling[Next]), ...);
    }

    const series_program& program_;
    tape_evaluator<T> values_;
    const tape_evaluator<T>* source_ = nullptr;
    std::span<const forced_series<T>> forced_;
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
