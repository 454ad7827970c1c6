#pragma once

#include <furiko/detail/methods/runge_kutta/formula.hpp>

namespace furiko::detail {

/// Shows the errors that no step can avoid in a model that is not recorded, from its values around one point.
template <scalar T>
class rates_nearby {
public:
    rates_nearby(vector_field<T>& field, std::span<const T> x, const T& t)
        : field_(field), x_(x), t_(t), here_(field.rates_at(x, t)) {}

    /// What the rounding within the model does to a step of h. It makes a rate like exp(x) - 1 climb in
    /// stairs, whose fifth differences do not fall 32 times with half the spacing, as those of a smooth rate
    /// do. Nothing tells such stairs from jumps that are meant, so they count only up to the last bit of the
    /// largest component, or of 1.
    std::vector<T> stairs(const T& h) const {
        using std::abs;
        T largest = 0;
        for (const T& each : x_) largest = std::max<T>(largest, abs(each));
        const T most = std::min(largest, T(1)) * power_of_two<T>(1 - bits_of<T>());
        std::vector<T> wide = fifth_differences(h / 5);
        const std::vector<T> close = fifth_differences(h / 10);
        for (std::size_t i = 0; i < x_.size(); ++i) {
            const T fallen = times_sign(close[i], sign_of(wide[i])), size = abs(wide[i]);
            wide[i] = 8 * fallen <= size && size <= 128 * fallen ? T(0) : std::min<T>(abs(h) * size, most);
        }
        return wide;
    }

    /// By how much more each rate changes in a brief time ahead than it could if it were smooth.
    std::vector<T> jumps(const T& brief) const {
        using std::abs;
        std::vector<T> ahead = along_motion(brief);
        const std::vector<T> behind = along_motion(-brief);
        for (std::size_t i = 0; i < x_.size(); ++i)
            ahead[i] = abs(ahead[i] - here_[i]) - 16 * abs(behind[i] - here_[i]);
        return ahead;
    }

private:
    std::vector<T> along_motion(const T& time) const {
        std::vector<T> moved(x_.size());
        for (std::size_t i = 0; i < x_.size(); ++i) moved[i] = x_[i] + time * here_[i];
        return field_.rates_at(moved, t_ + time);
    }

    std::vector<T> fifth_differences(const T& spacing) const {
        std::vector<T> sums = here_;
        int weight = 1;
        for (int k = 1; k <= 5; ++k) {
            weight = -weight * (6 - k) / k;
            const std::vector<T> there = along_motion(static_cast<T>(k) * spacing);
            for (std::size_t i = 0; i < x_.size(); ++i) sums[i] += static_cast<T>(weight) * there[i];
        }
        return sums;
    }

    vector_field<T>& field_;
    std::span<const T> x_;
    T t_;
    std::vector<T> here_;
};

} // namespace furiko::detail
