#pragma once

#include <furiko/detail/methods/implicit/linearisation.hpp>

namespace furiko::detail::solving {

/// A long step of radau damps any disturbance that is below its tolerance, even one that should grow, as at
/// an unstable equilibrium. This finds the true factor, exp(h J).
template <scalar T>
class hidden_growth {
public:
    /// For more components the exponential would cost far more than the step.
    static constexpr std::size_t most_components = 16;

    explicit hidden_growth(const tape& rates) : rates_(rates), slopes_(rates), n_(rates.outputs.size()) {}

    /// What a step of length h that ends at (x, t) adds to these relative changes of the components.
    std::vector<double> added_to(const std::vector<double>& changes, std::span<const T> x, const T& t,
                                 const T& h) {
        const auto model = [&](std::vector<T> point, const T& time) {
            point.push_back(time);
            rates_.run(point);
            point.pop_back();
            for (std::size_t i = 0; i < n_; ++i) point[i] = rates_.output(i);
            return point;
        };
        std::vector<double> matrix(n_ * n_), added(n_);
        slopes_.for_each_slope(
            model, {x.begin(), x.end()}, t, [&](std::size_t i, std::size_t j, const T& slope) {
                if (changes[i] != 0 && changes[j] != 0)
                    matrix[i * n_ + j] += narrow<double>(widen(T(h * slope * (x[j] / x[i]))));
            });
        matrix = exp_less_one(std::move(matrix));
        for (std::size_t k = 0; k < matrix.size(); ++k) added[k / n_] += matrix[k] * changes[k % n_];
        return added;
    }

private:
    /// By squaring 1 + A / 2^k. With 2^k above the square of A's size, not even a fast rotation gains from
    /// that approximation. Past 2^48 rounding would make up growth, but shorter steps have come before.
    std::vector<double> exp_less_one(std::vector<double> e) const {
        double size = 1;
        for (const double each : e) size += std::abs(each);
        if (!(size < 0x1p48)) return std::vector<double>(e.size());
        const int squarings = 2 * std::ilogb(size) + 4;
        for (double& each : e) each = std::ldexp(each, -squarings);
        std::vector<double> next(e.size());
        for (int round = 0; round < squarings; ++round) {
            for (std::size_t k = 0; k < e.size(); ++k) next[k] = 2 * e[k];
            for (std::size_t k = 0; k < e.size(); ++k)
                for (std::size_t j = 0; e[k] != 0 && j < n_; ++j)
                    next[k - k % n_ + j] += e[k] * e[k % n_ * n_ + j];
            e.swap(next);
        }
        return e;
    }

    tape_evaluator<T> rates_;
    linearisation<std::vector<T>> slopes_;
    std::size_t n_;
};

} // namespace furiko::detail::solving
