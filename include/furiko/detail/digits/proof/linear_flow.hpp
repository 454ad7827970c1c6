#pragma once

#include <furiko/detail/digits/proof/error_set.hpp>
#include <furiko/detail/digits/proof/jacobian.hpp>
#include <optional>

namespace furiko::detail::proof {

/// What a step does to a deviation z from its polynomial.
struct deviation {
    /// z(1) lies within `rest` of map * z(0). The matrix is stored by rows, and a box has none.
    bounds map, rest;
    /// At least |z(s)|, for any s from 0 to 1.
    bounds reach;
    /// The largest relative error of the map, which says whether the step was too long.
    double blur;
};

/// Lemma 11: bounds the solutions of z' = A(s) z + d(s), for every A that the entries enclose. It computes in
/// double, with a unit of its own for each component.
class linear_flow {
public:
    /// For |z(0)| <= start and |d| <= defect. Nothing if the step is too long.
    std::optional<deviation> follow(const std::vector<jacobian_entry>& entries, const bounds& start,
                                    const bounds& defect) {
        n_ = start.size();
        if (!choose_units(entries, start, defect)) return {};
        if (n_ > most_full) return follow_box(start, defect);
        expand();
        const std::vector<double> miss = residual();

        std::vector<double> moved(n_), forcing(n_);
        for (std::size_t i = 0; i < n_; ++i) forcing[i] = ratio(defect[i], units_[i]) + underflow;
        for (std::size_t j = 0; j < n_; ++j) {
            const double size = ratio(start[j], units_[j]);
            for (std::size_t i = 0; i < n_; ++i) {
                moved[i] += tail(0, i)[j] * size;
                forcing[i] += miss[i * n_ + j] * size;
            }
        }
        const std::optional<std::vector<double>> rest = amplified(forcing, 0, 1.0 / 64);
        if (!rest) return {};

        deviation found{
            .map = map_at(1), .rest = {}, .reach = {}, .blur = *std::max_element(miss.begin(), miss.end())};
        for (std::size_t i = 0; i < n_; ++i) {
            found.rest.push_back(up(((*rest)[i] + 0x1p-47 * moved[i]) * units_[i]));
            found.reach.push_back(up(((*rest)[i] + moved[i]) * units_[i]));
        }
        return found;
    }

    /// Makes what `follow` has last found hold at an earlier s, which is given to 50 bits.
    void cut(deviation& moved, double s) {
        if (n_ <= most_full) moved.map = map_at(s);
        for (std::size_t i = 0; i < n_; ++i)
            moved.rest[i] = n_ > most_full ? moved.reach[i] : up(moved.rest[i] + 0x1p-44 * moved.reach[i]);
    }

private:
    static constexpr std::size_t degree = taylor_model::most_terms;
    /// No entry exceeds twice this in the chosen units, so nothing overflows, and `underflow` covers the
    /// rest.
    static constexpr double largest_entry = 8, underflow = 0x1p-400;

    static double ratio(const bound& a, const bound& b) { return taylor_model{}.in_units(a / b); }

    double* term(std::size_t k, std::size_t row) { return &terms_[(k * n_ + row) * n_]; }
    /// The sums of the sizes of the terms from k on.
    double* tail(std::size_t k, std::size_t row) { return &tails_[(k * n_ + row) * n_]; }

    bounds map_at(double s) {
        bounds map;
        for (std::size_t i = 0; i < n_; ++i)
            for (std::size_t j = 0; j < n_; ++j) {
                double total = 0;
                for (std::size_t k = degree + 1; k-- > 0;) total = total * s + term(k, i)[j];
                map.push_back(total * units_[i] / units_[j]);
            }
        return map;
    }

    /// Lemma 24: without a map, |z| is at most the solution of r' = M r + d. A shift of M's diagonal keeps
    /// its damping.
    std::optional<deviation> follow_box(const bounds& start, const bounds& defect) const {
        std::vector<double> r(n_), d(n_);
        for (std::size_t i = 0; i < n_; ++i) {
            r[i] = ratio(start[i], units_[i]) + underflow;
            d[i] = ratio(defect[i], units_[i]) + underflow;
        }
        double shift = 0;
        for (const auto& [i, j, value] : entries_)
            if (i == j) shift = std::max(shift, -value.terms[0]);
        const auto grown = [&](double by) {
            std::vector<double> rates = times_m(sizes(by), r, by, 1);
            for (double& each : rates) each += underflow;
            return amplified(rates, by, 0x1p-20);
        };
        const auto forced = amplified(d, 0, 1.0 / 64), undamped = grown(0), shifted = grown(shift);
        if (!forced || !undamped || !shifted) return {};
        double growth = 0; // at most exp(shift), but for rounding
        for (int k = 64; k > 0; --k) growth = 1 + growth * shift / k;
        deviation found{.map = {}, .rest = {}, .reach = {}, .blur = 0};
        for (std::size_t i = 0; i < n_; ++i) {
            found.rest.push_back(up(((r[i] + (*shifted)[i]) / growth + (*forced)[i]) * units_[i]));
            found.reach.push_back(up((r[i] + (*undamped)[i] + (*forced)[i]) * units_[i]));
        }
        return found;
    }

    /// A component's unit is its own error, or what the others pass on to it.
    bool choose_units(const std::vector<jacobian_entry>& entries, const bounds& start, const bounds& defect) {
        units_.clear();
        for (std::size_t i = 0; i < n_; ++i) units_.push_back(start[i] + defect[i] + negligible());
        if (!is_bounded(largest(units_))) return false;
        bool is_settled = false;
        for (std::size_t round = 0; !is_settled; ++round) {
            if (round > n_ + 1) return false;
            is_settled = true;
            for (const auto& [i, j, value] : entries) {
                const bound passed = value.most() * units_[j] / largest_entry;
                if (!is_bounded(passed)) return false;
                if (passed <= 2 * units_[i]) continue;
                units_[i] = passed;
                is_settled = false;
            }
        }
        entries_ = entries;
        for (auto& [i, j, value] : entries_) {
            const double factor = value.is_zero() ? 0 : ratio(value.scaled(1) * units_[j], units_[i]);
            for (double& each : value.terms) each *= factor;
            value.norm *= factor;
            value.error *= factor;
        }
        return true;
    }

    /// The series of the matrix F with F' = A F and F(0) = 1.
    void expand() {
        terms_.assign((degree + 1) * n_ * n_, 0);
        for (std::size_t i = 0; i < n_; ++i) term(0, i)[i] = 1;
        for (std::size_t k = 1; k <= degree; ++k) {
            for (const auto& [i, l, value] : entries_) {
                const std::size_t count = std::min(k, value.count);
                for (std::size_t j = 0; j < n_; j += 2)
                    add_two(term(k, i), value.terms, count, term(k - 1, l), j);
            }
            std::for_each(term(k, 0), term(k, 0) + n_ * n_,
                          [&](double& each) { each /= static_cast<double>(k); });
        }
        tails_.assign(terms_.size() + n_ * n_, 0);
        for (std::size_t at = terms_.size(); at-- > 0;)
            tails_[at] = tails_[at + n_ * n_] + std::abs(terms_[at]);
    }

    /// Two columns of a Cauchy product at a time, so that their sums do not wait for each other.
    void add_two(double* out, const std::array<double, degree>& a, std::size_t count, const double* last,
                 std::size_t j) const {
        const std::size_t next = std::min(j + 1, n_ - 1);
        double first = 0, second = 0;
        for (std::size_t m = 0; m < count; ++m) {
            const double* row = last - m * n_ * n_;
            first += a[m] * row[j];
            second += a[m] * row[next];
        }
        out[j] += first;
        if (next != j) out[next] += second;
    }

    /// At least |A F - F'|, element by element.
    std::vector<double> residual() {
        std::vector<double> miss(n_ * n_);
        for (const auto& [i, l, value] : entries_)
            for (std::size_t j = 0; j < n_; ++j) {
                double dropped = 0;
                for (std::size_t m = 0; m < value.count; ++m)
                    dropped += std::abs(value.terms[m]) * tail(degree - m, l)[j];
                miss[i * n_ + j] += dropped + (value.error + 0x1p-44 * value.norm) * tail(0, l)[j];
            }
        return miss;
    }

    /// The entries of M + shift, where M bounds those of A, and on the diagonal their real parts. None is
    /// negative.
    std::vector<double> sizes(double shift) const {
        std::vector<double> all;
        for (const auto& [i, j, value] : entries_) {
            const double first = i == j ? value.terms[0] + shift * (1 + 0x1p-30) : std::abs(value.terms[0]);
            all.push_back(std::max(first + value.norm * (1 + 0x1p-30) - std::abs(value.terms[0]), 0.0) +
                          value.error);
        }
        return all;
    }

    /// A row without an entry on the diagonal has the shift there.
    std::vector<double> times_m(const std::vector<double>& m, const std::vector<double>& x, double shift,
                                double divisor) const {
        std::vector<double> product(n_), diagonal(n_, shift);
        for (std::size_t e = 0; e < entries_.size(); ++e) {
            const auto& [i, j, value] = entries_[e];
            if (i == j)
                diagonal[i] = m[e];
            else
                product[i] += m[e] * x[j];
        }
        for (std::size_t i = 0; i < n_; ++i) product[i] = (product[i] + diagonal[i] * x[i]) / divisor;
        return product;
    }

    /// At least the value at s = 1 of u' = (M + shift) u + g with u(0) = 0, and too large by about the part
    /// `slack`. That is the sum of (M + shift)^k g / (k + 1)!.
    std::optional<std::vector<double>> amplified(const std::vector<double>& g, double shift,
                                                 double slack) const {
        const std::vector<double> m = sizes(shift);
        const auto largest_ratio = [&](const std::vector<double>& a, const std::vector<double>& b) {
            double found = 0;
            for (std::size_t i = 0; i < n_; ++i) found = std::max(found, a[i] / b[i]);
            return found;
        };
        std::vector<double> total = g, last = g;
        for (int k = 1; k < 200 && *std::max_element(total.begin(), total.end()) < 0x1p200; ++k) {
            last = times_m(m, last, shift, k + 1);
            for (std::size_t i = 0; i < n_; ++i) total[i] += last[i];
            // If last <= slack total and M total <= (k + 2) total / 2, the further terms add at most slack
            // total.
            if (largest_ratio(last, total) > 0.98 * slack ||
                largest_ratio(times_m(m, total, shift, k + 2), total) > 0.49)
                continue;
            for (double& each : total) each *= 1 + slack;
            return total;
        }
        return {};
    }

    std::size_t n_ = 0;
    bounds units_;
    std::vector<jacobian_entry> entries_;
    std::vector<double> terms_, tails_;
};

} // namespace furiko::detail::proof
