#pragma once

#include <furiko/detail/digits/proof/jacobian.hpp>
#include <optional>

namespace furiko::detail::proof {

/// What a step does to a deviation z from its polynomial.
struct deviation {
    /// z(1) lies within `rest` of map * z(0). The matrix is stored by rows.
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
        const std::optional<std::vector<double>> rest = amplified(forcing);
        if (!rest) return {};

        deviation found{
            .map = {}, .rest = {}, .reach = {}, .blur = *std::max_element(miss.begin(), miss.end())};
        for (std::size_t i = 0; i < n_; ++i) {
            found.rest.push_back(up(((*rest)[i] + 0x1p-47 * moved[i]) * units_[i]));
            found.reach.push_back(up(((*rest)[i] + moved[i]) * units_[i]));
            for (std::size_t j = 0; j < n_; ++j) {
                double total = 0;
                for (std::size_t k = degree + 1; k-- > 0;) total += term(k, i)[j];
                found.map.push_back(total * units_[i] / units_[j]);
            }
        }
        return found;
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
                miss[i * n_ + j] += dropped + (value.error + 0x1p-45 * value.norm) * tail(0, l)[j];
            }
        return miss;
    }

    /// At least the value at s = 1 of u' = M u + g with u(0) = 0, where M bounds the entries. That is the sum
    /// of M^k g / (k + 1)!.
    std::optional<std::vector<double>> amplified(const std::vector<double>& g) const {
        std::vector<double> sizes;
        for (const auto& [i, j, value] : entries_) {
            // A negative diagonal only damps.
            const double first = i == j ? value.terms[0] : std::abs(value.terms[0]);
            sizes.push_back(std::max(first + value.norm * (1 + 0x1p-30) - std::abs(value.terms[0]), 0.0) +
                            value.error);
        }
        const auto times_m = [&](const std::vector<double>& x, double divisor) {
            std::vector<double> product(n_);
            for (std::size_t e = 0; e < entries_.size(); ++e)
                product[entries_[e].row] += sizes[e] * x[entries_[e].column] / divisor;
            return product;
        };
        const auto largest_ratio = [&](const std::vector<double>& a, const std::vector<double>& b) {
            double found = 0;
            for (std::size_t i = 0; i < n_; ++i) found = std::max(found, a[i] / b[i]);
            return found;
        };
        std::vector<double> total = g, last = g;
        for (int k = 1; k < 200 && *std::max_element(total.begin(), total.end()) < 0x1p200; ++k) {
            last = times_m(last, k + 1);
            for (std::size_t i = 0; i < n_; ++i) total[i] += last[i];
            // If last <= total / 64 and M total <= (k + 2) total / 2, the further terms add at most total
            // / 64.
            if (largest_ratio(last, total) > 1.0 / 65 || largest_ratio(times_m(total, k + 2), total) > 0.49)
                continue;
            for (double& each : total) each *= 1 + 1.0 / 64;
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
