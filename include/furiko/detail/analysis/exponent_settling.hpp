#pragma once

#include <furiko/detail/analysis/state_range.hpp>
#include <numeric>

namespace furiko::detail {

/// The method of batch means, from the rates of growth in equal parts of a run. Parts that are much longer
/// than the system's memory are nearly independent.
inline double standard_error(const std::vector<double>& rates) {
    if (rates.size() < 2) return HUGE_VAL;
    const auto count = static_cast<double>(rates.size());
    const double mean = std::accumulate(rates.begin(), rates.end(), 0.0) / count;
    double squares = 0;
    for (const double each : rates) squares += (each - mean) * (each - mean);
    return std::isnan(squares) ? HUGE_VAL : std::sqrt(squares / (count * (count - 1)));
}

/// Judges the Lyapunov exponents of a run that goes on in rounds, each as long as all before it. The last
/// round is the measurement, and the others are its transient.
class exponent_settling {
public:
    struct round {
        std::vector<double> exponents, standard_errors;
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
        uncertainties = now.standard_errors;
        for (std::size_t i = 0; i < roles.size(); ++i)
            if (roles[i] == component_role::plain) widest_ = std::max(widest_, now.range.extent(i));
        if (last_) {
            // An exponent that falls like 1/t is as far from its limit as from that of the round before. And
            // a motion that still grows at some rate leaves an exponent of that size in doubt.
            const double change = change_of_range(now.range, roles);
            is_settled = change < 0.25;
            for (std::size_t k = 0; k < uncertainties.size(); ++k) {
                double& own = uncertainties[k];
                own = std::max({own, std::abs(now.exponents[k] - last_->exponents[k]), change / now.length});
                // An exponent near zero is compared with the pace of the model, which its steps show.
                is_settled = is_settled && own <= accuracy_ * std::max(std::abs(now.exponents[k]),
                                                                       now.steps / now.length / 20);
            }
        }
        last_ = std::move(now);
    }

private:
    /// As a share of the extents. A motion that has died down to a millionth no longer counts.
    double change_of_range(const state_range& now, const std::vector<component_role>& roles) const {
        const state_range& before = last_->range;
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

    double accuracy_, widest_ = 0;
    std::optional<round> last_;
};

} // namespace furiko::detail
