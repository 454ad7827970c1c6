#pragma once

#include <furiko/detail/methods/gauss_tableau.hpp>
#include <furiko/detail/methods/implicit/linearisation.hpp>
#include <furiko/detail/methods/implicit/stage_matrix.hpp>
#include <furiko/detail/methods/runge_kutta/formula.hpp>

namespace furiko::detail {

/// Collocation at the Radau points c_i, the last of which is 1. The moves z_i = x(t + c_i h) - x(t) solve
///
///     z_i = h sum_j a_ij f(x + z_j, t + c_j h).
///
/// Newton's method starts from zero at every step, so that no step depends on the one before it.
template <scalar T>
class radau_formula final : public step_formula<T> {
    using typename step_formula<T>::relation;
    using typename step_formula<T>::verdict;

public:
    /// If the Jacobian could not be recorded, it comes from finite differences.
    radau_formula(vector_field<T>& field, const std::shared_ptr<const sparse_jacobian>& recorded,
                  std::size_t size, std::size_t stages)
        : radau_formula(field, recorded, size, radau_coefficients(stages, bits_of<T>())) {}

    verdict attempt(std::span<const T> x, const T& t, const T& h, const T& end, relation to_last,
                    const error_scale<T>& allowed) override {
        const T undefined = narrow<T>(wide::nan());
        if (to_last != relation::same_start) linearise(x, t);
        for (T& each : z_) each = 0;
        std::copy(x_.begin(), x_.end(), this->finish.begin());
        is_factored_ = all_in_range(first_rates_) && factor(h);
        if (!is_factored_) return {undefined, !all_in_range(first_rates_)};

        const int most_rounds = 12 + bits_of<T>() / 3;
        T before = 0;
        for (int round = 1; round <= most_rounds; ++round) {
            const T change = improve(t, h, end, allowed);
            if (!in_range(change)) return {undefined};
            // The first rounds may only just have reached components that start at zero.
            const bool stalls = round > 3 && 4 * change > 3 * before;
            before = change;
            if (newton_margin * change > 1) {
                if (stalls) break;
                continue;
            }
            // The step's end is about as much better than the estimate as that is better than the tolerance.
            const T error = estimated_error(h, allowed);
            if (stalls || newton_margin * change <= error * error || change <= rounding_level(allowed)) {
                const T within = error <= 1 ? error_within(t, h, allowed) : error;
                return {within <= error ? error : within, true, 2 * round > most_rounds ? 0.0 : 3.0};
            }
        }
        return {undefined, false};
    }

    std::vector<T> polynomial(std::size_t k) const override {
        std::vector<T> nodes{0}, moves{0};
        nodes.insert(nodes.end(), c_.begin(), c_.end());
        moves.insert(moves.end(), &z_[k * s_], &z_[k * s_] + s_);
        std::vector<T> terms = interpolated(nodes, std::move(moves));
        terms[0] = x_[k];
        return terms;
    }

    void damp(std::vector<T>& change) override {
        if (is_factored_) filter_.solve(change);
    }

private:
    /// Newton's error has the same sign from step to step, so it must be well below the tolerance.
    static constexpr int newton_margin = 64;

    /// The field as `linearisation` takes a model.
    struct field_model {
        std::vector<T> operator()(const std::vector<T>& x, const T& t) const { return field.rates_at(x, t); }
        std::span<const T> controls() const { return field.constants; }

        vector_field<T>& field;
    };

    radau_formula(vector_field<T>& field, const std::shared_ptr<const sparse_jacobian>& recorded,
                  std::size_t size, const std::array<std::vector<any_bits>, 3>& coefficients)
        : model_{field}, slopes_(recorded), n_(size), s_(coefficients[0].size()),
          c_(cast_state<std::vector<T>>(coefficients[0])), a_(cast_state<std::vector<T>>(coefficients[1])),
          start_slope_(cast_state<std::vector<T>>(coefficients[2])), x_(n_), y_(n_), first_rates_(n_),
          estimate_(n_), z_(n_ * s_), change_(n_ * s_), gamma_(1 / static_cast<T>(s_ + 1)),
          jacobian_(n_, *recorded), newton_(a_, s_, n_), filter_({gamma_}, 1, n_) {
        this->degree = static_cast<int>(s_);
        weigh_middle();
    }

    void linearise(std::span<const T> x, const T& t) {
        std::copy_n(x.begin(), n_, x_.begin());
        model_.field.rates(x_, t, first_rates_);
        jacobian_.clear();
        slopes_.for_each_slope(
            model_, x_, t, [&](std::size_t k, std::size_t l, const T& value) { jacobian_.add(k, l, value); });
        jacobian_.end_jacobian();
    }

    /// A linear model keeps its matrices for as long as its step keeps its length.
    bool factor(const T& h) {
        if (is_factored_ && h == factored_h_ && jacobian_.values == factored_values_ &&
            jacobian_.order() == factored_order_)
            return true;
        factored_h_ = h;
        factored_values_ = jacobian_.values;
        factored_order_ = jacobian_.order();
        if (factored_order_->is_full()) weigh_components(h);
        return newton_.setup(jacobian_, h, weights_) && filter_.setup(jacobian_, h, weights_);
    }

    /// A small component must not be solved for from the row of a large one, whose rounding would swamp it.
    /// The weights are the inverse sizes of the rows' terms (Skeel's scaling), and keep a distance from the
    /// end of the range.
    void weigh_components(const T& h) {
        using std::abs;
        const auto size = [&](std::size_t k) -> T {
            T own = abs(x_[k] != 0 ? x_[k] : T(h * first_rates_[k]));
            if constexpr (hardware_float<T>) return std::max(own, std::numeric_limits<T>::min());
            return own;
        };
        for (std::size_t k = 0; k < n_; ++k) weights_[k] = size(k);
        for (std::size_t e = 0; e < jacobian_.entries.size(); ++e)
            weights_[jacobian_.entries[e].first] +=
                abs(h * jacobian_.values[e]) * size(jacobian_.entries[e].second);
        T least = 0;
        for (const T& each : weights_)
            if (least == 0 || (each > 0 && each < least)) least = each;
        for (T& each : weights_) each = each > least ? std::max<T>(least / each, least_weight_) : T(1);
    }

    /// One round of Newton's method. Returns its largest change, in units of the allowed error.
    T improve(const T& t, const T& h, const T& end, const error_scale<T>& allowed) {
        using std::abs;
        for (std::size_t u = 0; u < z_.size(); ++u) change_[u] = -z_[u];
        for (std::size_t j = 0; j < s_; ++j) {
            for (std::size_t k = 0; k < n_; ++k) y_[k] = x_[k] + z_[k * s_ + j];
            model_.field.rates(y_, j + 1 == s_ ? end : T(t + c_[j] * h), estimate_);
            for (std::size_t k = 0; k < n_; ++k) {
                const T move = h * estimate_[k];
                for (std::size_t i = 0; i < s_; ++i) change_[k * s_ + i] += a_[i * s_ + j] * move;
            }
        }
        newton_.solve(change_);
        if (!all_in_range(change_)) return narrow<T>(wide::nan());
        T largest = 0;
        for (std::size_t k = 0; k < n_; ++k) {
            T own = 0;
            for (std::size_t u = k * s_; u < (k + 1) * s_; ++u) {
                z_[u] += change_[u];
                own = std::max<T>(own, abs(change_[u]));
            }
            this->finish[k] = x_[k] + z_[(k + 1) * s_ - 1];
            // No further round could remove the noise of the rates.
            own = std::max<T>(own - allowed.from_rounding[k], T(0));
            largest = std::max(largest, allowed.share(own, k, x_[k], this->finish[k]));
        }
        return largest;
    }

    /// The change that rounding alone makes, in units of the allowed error.
    T rounding_level(const error_scale<T>& allowed) const {
        T largest = 0;
        for (std::size_t k = 0; k < n_; ++k)
            largest = std::max(largest, allowed.share(this->finish[k], k, x_[k], this->finish[k]));
        return largest * last_bits_;
    }

    /// The polynomial's value and slope at a fraction of the step that is no collocation point, as weights of
    /// the moves. Each is a polynomial of Lagrange's basis.
    void weigh_middle() {
        middle_ = s_ == 1 ? T(c_[0] / 2) : T((c_[s_ / 2 - 1] + c_[s_ / 2]) / 2);
        for (std::size_t j = 0; j < s_; ++j) {
            T value = middle_ / c_[j], slope = 1 / middle_;
            for (std::size_t i = 0; i < s_; ++i) {
                if (i == j) continue;
                value *= (middle_ - c_[i]) / (c_[j] - c_[i]);
                slope += 1 / (middle_ - c_[i]);
            }
            middle_value_.push_back(value);
            middle_slope_.push_back(value * slope);
        }
    }

    /// By how much the polynomial misses the equation at a point where it has these rates and these weights
    /// for its slope. Stiff components would swell that, so it is filtered by 1 / (1 - gamma h J), as in
    /// Hairer and Wanner's RADAU5.
    T filtered_defect(const std::vector<T>& rates, const std::vector<T>& slope, const T& h,
                      const error_scale<T>& allowed) {
        for (std::size_t k = 0; k < n_; ++k) {
            T defect = h * rates[k];
            for (std::size_t j = 0; j < s_; ++j) defect -= slope[j] * z_[k * s_ + j];
            estimate_[k] = gamma_ * defect;
        }
        filter_.solve(estimate_);
        if (!all_in_range(estimate_) || !all_in_range(this->finish)) return narrow<T>(wide::nan());
        T largest = 0;
        for (std::size_t k = 0; k < n_; ++k)
            largest = std::max(largest, allowed.share(estimate_[k], k, x_[k], this->finish[k]));
        return largest;
    }

    /// At the start. This is the size of the error all along the step; at its end the error is far smaller.
    T estimated_error(const T& h, const error_scale<T>& allowed) {
        return filtered_defect(first_rates_, start_slope_, h, allowed);
    }

    /// A stiff component is right at the start and at every collocation point however long the step is, so
    /// only a point between those shows the error that its samples have.
    T error_within(const T& t, const T& h, const error_scale<T>& allowed) {
        for (std::size_t k = 0; k < n_; ++k) {
            T move = 0;
            for (std::size_t j = 0; j < s_; ++j) move += middle_value_[j] * z_[k * s_ + j];
            y_[k] = x_[k] + move;
        }
        model_.field.rates(y_, t + middle_ * h, estimate_);
        return filtered_defect(estimate_, middle_slope_, h, allowed);
    }

    field_model model_;
    linearisation<std::vector<T>> slopes_;
    std::size_t n_, s_;
    std::vector<T> c_, a_, start_slope_;
    std::vector<T> x_, y_, first_rates_, estimate_, z_, change_;
    T gamma_, last_bits_ = power_of_two<T>(2 - bits_of<T>());
    T middle_ = 0;
    std::vector<T> middle_value_, middle_slope_;
    std::vector<T> weights_ = std::vector<T>(n_);
    T least_weight_ = power_of_two<T>(-2 * bits_of<T>());
    stage_slopes<T> jacobian_;

    stage_matrix<T> newton_, filter_;

    bool is_factored_ = false;
    T factored_h_ = 0;
    std::vector<T> factored_values_;
    std::shared_ptr<const elimination> factored_order_;
};

} // namespace furiko::detail
