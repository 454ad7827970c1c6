#pragma once

#include <array>
#include <furiko/detail/bounds/interval.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// Gives coefficient k of a series to a few digits. A value that is not finite comes as NaN or infinity.
template <class Source, class Real>
concept rough_source = requires(const Source& source, node_id id, int k) {
    { source.rough(id, k) } -> std::same_as<Real>;
};

/// The range of a sum of products, where range(id) is that of a series.
template <bound_number Real, std::invocable<node_id> Range>
interval<Real> range_of_sum(const series_rule& rule, const Range& range) {
    interval<Real> total{0, 0};
    for (const auto* terms : {&rule.products, &rule.scaled})
        for (const auto& [a, b, negative] : *terms) {
            const interval<Real> product = a == b ? range(a).squared() : range(a) * range(b);
            total = total + (negative ? -product : product);
        }
    for (const auto* terms : {&rule.addends, &rule.offsets})
        for (const auto& [series, weight] : *terms)
            total = total + range(series) * interval<Real>{Real(weight), Real(weight)};
    return total;
}

/// The polynomials of one step, in s from 0 to 1, to the few digits that bounds need. All are cut at one
/// degree. The state's have one more term, which is kept apart.
template <bound_number Real>
class rough_polynomials {
public:
    /// The norm of a polynomial is the sum of its coefficients' sizes, and the tail is the same without the
    /// first.
    struct summary {
        Real first = 0, tail = 0, norm = 0;
        bool is_finite = true;
    };

    /// A value beyond `largest` counts as an overflow, so that steps do not creep up to the real one.
    rough_polynomials(const series_program& program, int max_order, const Real& largest)
        : program_(program), stride_(static_cast<std::size_t>(max_order) + 2), largest_(largest),
          summaries_(program.value_of.size()), terms_(stride_ * summaries_.size()), sums_(terms_.size()),
          moves_(summaries_.size()) {
        for (node_id id = 0; id < program.rates.size(); ++id) varying_.push_back(id);
        for (const series_node& each : program.nodes) varying_.push_back(each.out);
    }

    /// `order` is that of the state. With 0 there are only the values at the start.
    template <rough_source<Real> Source>
    void measure(const Source& source, int order) {
        degree_ = std::max(order - 1, 0);
        std::fill(moves_.begin(), moves_.end(), std::nullopt);
        for (const node_id id : program_.constants) summarise(source, id, 0);
        // Two at a time, so that their sums do not wait for each other.
        for (std::size_t i = 0; i < varying_.size(); i += 2)
            measure(source, varying_[i], varying_[std::min(i + 1, varying_.size() - 1)]);
        for (node_id id = 0; id < program_.rates.size(); ++id)
            terms_[at(id, degree_ + 1)] = order == 0 ? Real(0) : source.rough(id, order);
    }

    Real value(node_id id, const Real& s) const {
        Real total = 0;
        for (int k = degree_; k >= 0; --k) total = total * s + term(id, k);
        return total;
    }

    int degree() const { return degree_; }
    const summary& operator[](node_id id) const { return summaries_[id]; }
    const Real& term(node_id id, int k) const { return terms_[at(id, k)]; }
    /// The sum of the sizes of the terms from k >= 1 on.
    Real tail_from(node_id id, int k) const { return k <= degree_ ? sums_[at(id, k)] : Real(0); }
    /// The state's term beyond the degree.
    const Real& last_term(node_id id) const { return term(id, degree_ + 1); }

    Real middle(node_id id) const {
        Real total = term(id, 0), power = 1;
        for (int k = 1; is_significant(id, k, power); ++k) total += term(id, k) * (power *= 0.5);
        return total;
    }

    struct outline {
        Real middle, end, slope_at_end;
    };
    outline outline_of(node_id id) const {
        outline found{term(id, 0), term(id, 0), 0};
        Real power = 1;
        for (int k = 1; is_significant(id, k, 1); ++k) {
            found.middle += term(id, k) * (power *= 0.5);
            found.end += term(id, k);
            found.slope_at_end += k * term(id, k);
        }
        return found;
    }

    /// Each term moves the value only its own way.
    interval<Real> range(node_id id, const Real& error) const {
        if (!moves_[id]) {
            std::array<Real, 2> sums{};
            for (int k = 1; k <= degree_; ++k) sums[term(id, k) < 0 ? 0 : 1] += term(id, k);
            moves_[id] = sums;
        }
        const auto& [fall, rise] = *moves_[id];
        const summary& p = summaries_[id];
        if (!(p.norm + error < infinity)) return {};
        return interval<Real>::around(p.first + (fall - error) * (1 + 0x1p-40),
                                      p.first + (rise + error) * (1 + 0x1p-40));
    }

    /// The norm of the terms of a * b beyond the degree.
    Real dropped(node_id a, node_id b) const {
        using std::abs;
        const Real* left = &terms_[at(a, 0)];
        const Real* right = &sums_[at(b, degree_ + 1)];
        Real total = 0;
        for (int k = 1; k <= degree_; ++k) total += abs(left[k]) * right[-k];
        return total;
    }

    /// The same for the integral of u' * g.
    Real dropped_in_integral(node_id u, node_id g) const {
        using std::abs;
        const Real* left = &terms_[at(u, 0)];
        const Real* right = &sums_[at(g, degree_ + 1)];
        Real total = 0;
        for (int k = 1; k <= degree_; ++k) total += k * abs(left[k]) * right[-k];
        return total / (degree_ + 1);
    }

private:
    std::size_t at(node_id id, int k) const { return id * stride_ + static_cast<std::size_t>(k); }

    template <class Source>
    void measure(const Source& source, node_id a, node_id b) {
        using std::abs;
        Real *const terms_a = &terms_[at(a, 0)], *const sums_a = &sums_[at(a, 0)];
        Real *const terms_b = &terms_[at(b, 0)], *const sums_b = &sums_[at(b, 0)];
        Real tail_a = 0, tail_b = 0;
        for (int k = degree_; k > 0; --k) {
            const Real term_a = source.rough(a, k), term_b = source.rough(b, k);
            terms_a[k] = term_a;
            terms_b[k] = term_b;
            sums_a[k] = tail_a += abs(term_a);
            sums_b[k] = tail_b += abs(term_b);
        }
        summarise(source, a, tail_a);
        summarise(source, b, tail_b);
    }

    /// Whether the terms from k on, times this weight, could show in a sum with a few digits.
    bool is_significant(node_id id, int k, const Real& weight) const {
        return k <= degree_ && sums_[at(id, k)] * weight > summaries_[id].tail * 0x1p-16;
    }

    template <class Source>
    void summarise(const Source& source, node_id id, const Real& tail) {
        using std::abs;
        const Real value = source.rough(id, 0);
        const bool is_finite = abs(value) <= largest_;
        const Real first = terms_[at(id, 0)] = is_finite ? value : Real(0);
        summaries_[id] = {first, tail, abs(first) + tail, is_finite};
    }

    const series_program& program_;
    std::size_t stride_;
    Real largest_;
    int degree_ = 0;
    std::vector<summary> summaries_;
    std::vector<Real> terms_;
    std::vector<Real> sums_; ///< of the sizes of the terms from k on
    mutable std::vector<std::optional<std::array<Real, 2>>>
        moves_; ///< the sums of the negative terms and of the others
    std::vector<node_id> varying_;
};

} // namespace furiko::detail
