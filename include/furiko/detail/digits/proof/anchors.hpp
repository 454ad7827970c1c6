#pragma once

#include <furiko/basics/state.hpp>
#include <furiko/numbers/exact.hpp>
#include <vector>

namespace furiko::detail {

/// While an ensemble along a line is thin, its states are a polynomial of low degree in the position. So a
/// few anchors, numbered 0..degree, give all members, and a spare after them shows whether they still do.
class anchor_line {
public:
    /// Computes in the working precision.
    anchor_line(std::size_t count, int degree) : count_(count), degree_(degree) {
        for (int j = 0; j <= degree; ++j) nodes_.push_back(position(j).as<any_bits>());
        for (const any_bits& node : nodes_) {
            any_bits product = 1;
            for (const any_bits& other : nodes_)
                if (&other != &node) product *= node - other;
            barycentric_.push_back(1 / product);
        }
    }

    int size() const { return degree_ + 2; }
    int spare() const { return degree_ + 1; }

    /// The anchors crowd towards the ends like Chebyshev's points, which keeps the interpolation tame. The
    /// spare is off centre, where no symmetry hides an error.
    static exact position(std::size_t count, int degree, int j) {
        const exact s = j > degree ? (degree / 2 + exact(2) / 5) / degree : exact(j) / degree;
        return (count - 1) * s * s * (3 - 2 * s);
    }
    exact position(int j) const { return position(count_, degree_, j); }

    /// What each anchor counts for at a position.
    std::vector<any_bits> weights(const exact& at) const {
        const auto x = at.as<any_bits>();
        std::vector<any_bits> weights(nodes_.size());
        any_bits product = 1;
        for (std::size_t j = 0; j < nodes_.size(); ++j) {
            weights[j] = barycentric_[j] * product;
            product *= x - nodes_[j];
        }
        product = 1;
        for (std::size_t j = nodes_.size(); j-- > 0;) {
            weights[j] *= product;
            product *= x - nodes_[j];
        }
        return weights;
    }

    /// state_of(j) is the state of anchor j.
    template <class StateOf>
    static std::vector<any_bits> blend(const std::vector<any_bits>& weights, const StateOf& state_of) {
        std::vector<any_bits> x(state_of(0).size());
        for (std::size_t j = 0; j < weights.size(); ++j)
            for (std::size_t i = 0; i < x.size(); ++i) x[i] += weights[j] * state_of(j)[i];
        return x;
    }

    /// The next degree to try, or 0 once anchors, which need more bits, would cost as much as the members.
    static int after(int degree, std::size_t count) {
        const int next =
            degree < 3 ? degree + 1 : (degree + 2) / 8 * 8 + 6; // with the spare, they fill the lanes
        return next <= 48 && 2 * static_cast<std::size_t>(next + 2) <= count ? next : 0;
    }

private:
    std::size_t count_;
    int degree_;
    std::vector<any_bits> nodes_;
    std::vector<any_bits> barycentric_;
};

} // namespace furiko::detail
