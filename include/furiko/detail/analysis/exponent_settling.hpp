#pragma once

#include <furiko/detail/analysis/state_range.hpp>

namespace furiko::detail {

/// How far the logarithm of a growth has strayed from a steady rate, at the ends of the steps of a round.
/// Divided by the length of the round, it bounds what the phase of a regular orbit does to its exponent. For
/// chaos it comes to about two standard errors. With the rate of the round before, it also covers an exponent
/// that falls like 1/t.
struct growth_range {
    double rate = 0, low = 0, high = 0;

    void note(double elapsed, double logarithm) {
        low = std::min(low, logarithm - rate * elapsed);
        high = std::max(high, logarithm - rate * elapsed);
    }
};

/// Judges the Lyapunov exponents of a run that goes on in rounds, each as long as all before it. The last
/// round is the measurement, and the others are its transient.
class exponent_settling {
public:
    struct round {
        std::vector<double> exponents;
        std::vector<growth_range> strays;
        state_range range;
        double length, steps;
    };

    /// Fewer would take a transient for the attractor too often.
    static constexpr int fewest_rounds = 5;

    std::vector<double> uncertainties;
    bool is_settled = false;

    /// It aims at this share of each exponent.
    explicit exponent_settling(double accuracy) : accuracy_(accuracy) {}

    void add(round now, const std::vector<component_role>& roles) {
        for (std::size_t i = 0; i < roles.size(); ++i)
            if (roles[i] == component_role::plain) widest_ = std::max(widest_, now.range.extent(i));
        // A motion that still grows at some rate leaves an exponent of that size in doubt.
        const double change =
            before_ ? std::max(change_of_range(now.range, roles), growth_of_seeds(now.range, roles, false))
                    : 1;
        is_settled = change < 0.25 && growth_of_seeds(now.range, roles, true) < 1e-3;
        uncertainties.clear();
        for (std::size_t k = 0; k < now.exponents.size(); ++k) {
            const double own = uncertainties.emplace_back(
                std::max(now.strays[k].high - now.strays[k].low, change) / now.length);
            // An exponent near zero is compared with the pace of the model, which its steps show.
            is_settled = is_settled &&
                         own <= accuracy_ * std::max(std::abs(now.exponents[k]), now.steps / now.length / 50);
        }
        before_ = std::move(now.range);
    }

private:
    /// As a share of the extents. A motion that has died down to a millionth no longer counts.
    double change_of_range(const state_range& now, const std::vector<component_role>& roles) const {
        const state_range& before = *before_;
        double most = 0;
        for (std::size_t i = 0; i < roles.size(); ++i) {
            const double moved =
                std::max(std::abs(now.low[i] - before.low[i]), std::abs(now.high[i] - before.high[i]));
            if (roles[i] == component_role::plain && moved > 0)
                most = std::max(most, moved / (std::max(now.extent(i), before.extent(i)) + 1e-6 * widest_ +
                                               1e-12 * now.size(i)));
        }
        return most;
    }

    /// The logarithm of the most by which a component has grown, however small it is. It may be leaving an
    /// unstable equilibrium. Rounding stays far below the other components, and does not grow steadily.
    double growth_of_seeds(const state_range& now, const std::vector<component_role>& roles,
                           bool steady_ones) const {
        double most = 0;
        for (std::size_t i = 0; i < roles.size(); ++i) {
            const bool is_steady = now.low[i] > before_->high[i] || now.high[i] < before_->low[i];
            if (roles[i] == component_role::plain && before_->size(i) > 0 &&
                (steady_ones ? is_steady : now.size(i) > 1e-13 * widest_))
                most = std::max(most, std::log(now.size(i) / before_->size(i)));
        }
        return most;
    }

    double accuracy_, widest_ = 0;
    std::optional<state_range> before_;
};

} // namespace furiko::detail
