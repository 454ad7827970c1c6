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
    /// stairs, which show in a fifth difference over a small part of the step. Where they are so coarse that
    /// the rate is flat there, or all noise, nothing tells them from jumps that are meant. Only an error far
    /// below that of the largest component is then let pass.
    std::vector<T> noise(const T& h, const T& tolerance) const {
        using std::abs;
        std::vector<T> difference = here_, there;
        int weight = 1;
        for (int k = 1; k <= 5; ++k) {
            weight = -weight * (6 - k) / k;
            there = along_motion(static_cast<T>(k) * h / 1024);
            for (std::size_t i = 0; i < x_.size(); ++i) difference[i] += static_cast<T>(weight) * there[i];
        }
        T largest = 0;
        for (const T& each : x_) largest = std::max<T>(largest, abs(each));
        for (std::size_t i = 0; i < x_.size(); ++i) {
            const bool is_fine = there[i] != here_[i] && 1024 * abs(difference[i]) < abs(here_[i]);
            difference[i] =
                is_fine ? T(abs(h * difference[i])) : T(tolerance * std::min(largest, T(1)) / 1'000'000);
        }
        return difference;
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

    vector_field<T>& field_;
    std::span<const T> x_;
    T t_;
    std::vector<T> here_;
};

} // namespace furiko::detail
