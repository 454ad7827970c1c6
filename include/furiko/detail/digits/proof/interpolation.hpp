#pragma once

#include <furiko/detail/digits/proof/ball.hpp>
#include <span>

namespace furiko::detail::proof {

/// Lemma 14: Lagrange's polynomial through values at some positions.
class interpolation {
public:
    explicit interpolation(const std::vector<exact>& positions) {
        for (const exact& each : positions) nodes_.push_back(ball::of(each));
        for (std::size_t j = 0; j < nodes_.size(); ++j) {
            exact product = 1;
            for (std::size_t l = 0; l < nodes_.size(); ++l)
                if (l != j) product *= positions[j] - positions[l];
            factors_.push_back(ball::of(1 / product));
        }
    }

    /// What the value at each node counts for at a position.
    std::vector<ball> weights(const exact& position) const {
        const ball x = ball::of(position);
        std::vector<ball> found = factors_;
        ball before{1}, after{1};
        for (std::size_t j = 0, l = nodes_.size() - 1; j < nodes_.size(); ++j, --l) {
            found[j] = found[j] * before;
            found[l] = found[l] * after;
            before = before * (x - nodes_[j]);
            after = after * (x - nodes_[l]);
        }
        return found;
    }

    /// At least the size of each weight.
    static bounds sizes_of(const std::vector<ball>& weights) {
        bounds sizes;
        for (const ball& each : weights) sizes.push_back(up(abs(bound(each.middle)) + each.radius));
        return sizes;
    }

    /// values[j] is the state at node j.
    static std::vector<any_bits> blend(const std::vector<ball>& weights,
                                       std::span<const std::vector<any_bits>> values) {
        std::vector<any_bits> total(values[0].size());
        for (std::size_t j = 0; j < weights.size(); ++j)
            for (std::size_t i = 0; i < total.size(); ++i) total[i] += weights[j].middle * values[j][i];
        return total;
    }

    /// At least the rounding error of `blend`, for values of at most this size.
    static bound blend_error(const std::vector<ball>& weights, const bound& size) {
        const bound unit = 4.0 * static_cast<double>(weights.size()) * power_of_two(-working_bits());
        bound total = 0;
        for (const ball& each : weights) total += each.radius + unit * size_of(each.middle);
        return up(total * size + negligible());
    }

private:
    std::vector<ball> nodes_, factors_;
};

} // namespace furiko::detail::proof
