#pragma once

#include <furiko/detail/analysis/state_range.hpp>
#include <numbers>

namespace furiko::detail {

/// Distances between states, each component in a unit of its own.
struct state_metric {
    using state = std::vector<double>;

    const std::vector<component_role>* roles = nullptr;
    state units{};

    /// It is smooth also where an angle passes through a half turn.
    double squared(const state& a, const state& b) const {
        double total = 0;
        for (std::size_t i = 0; i < units.size(); ++i) {
            if ((*roles)[i] == component_role::passive || a[i] == b[i]) continue;
            const double gap =
                ((*roles)[i] == component_role::angle ? std::sin((a[i] - b[i]) / 2) : a[i] - b[i]) / units[i];
            total += gap * gap;
        }
        return total;
    }
    double operator()(const state& a, const state& b) const { return std::sqrt(squared(a, b)); }
};

/// What the returns of a run to a section say of its motion. They are those of one window of time.
class recurrence {
public:
    using state = state_metric::state;

    state_metric metric;

    /// `range` is that of the window, and `sizes` are the largest that the components have had. The units are
    /// the extents, but what is far smaller than a component or than its fellows may be rounding.
    recurrence(std::vector<state> returns, const state_range& range, const state& sizes,
               const std::vector<component_role>& roles)
        : metric{&roles}, returns_(std::move(returns)) {
        double largest = 0;
        for (std::size_t i = 0; i < roles.size(); ++i)
            if (roles[i] != component_role::passive)
                largest = std::max(largest, roles[i] == component_role::angle ? 1 : sizes[i]);
        for (std::size_t i = 0; i < roles.size(); ++i) {
            const bool is_angle = roles[i] == component_role::angle;
            const double size = is_angle ? 1 : sizes[i] + largest / 1000;
            metric.units.push_back(std::min(range.extent(i), is_angle ? 1 : HUGE_VAL) + size / 1000);
            if (roles[i] != component_role::passive && range.extent(i) > settled * size) is_at_rest_ = false;
        }
    }

    bool is_at_rest() const { return is_at_rest_; }
    const std::vector<state>& returns() const { return returns_; }

    /// The returns in one period, if they have stopped changing all through the window, and else 0.
    std::size_t loops() const {
        const std::size_t count = returns_.size();
        const auto gap = [&](std::size_t back) {
            return metric(returns_[count - 1], returns_[count - 1 - back]);
        };
        for (std::size_t k = 1; 3 * k < count; ++k) {
            if (!(gap(k) <= same_place && gap((count - 1) / k * k) <= settled)) continue;
            // Before a period doubling, what is left of a transient alternates.
            for (std::size_t least = 1;; ++least)
                if (k % least == 0 && gap(least) <= same_place) return least;
        }
        return 0;
    }

    /// Whether both halves of the window show the same motion, and that is not periodic. Smoothly weighted
    /// means along a quasiperiodic orbit converge very quickly (Das and Yorke, 2018), so they have to agree
    /// closely. The distance to the nearest return tells of a slow spiral into a periodic orbit.
    bool is_quasiperiodic() const {
        const std::size_t lag = nearest_lag();
        if (lag == 0 || !keeps_its_place()) return false;
        const std::size_t half = (returns_.size() - lag) / 2;
        const double first = mean_square(0, half, lag), second = mean_square(half, half, lag);
        return second > same_place * same_place && std::abs(first / second - 1) < 1e-3;
    }

    /// Whether no component drifts, and the motion has not become periodic by the end.
    bool may_be_chaotic() const {
        const std::size_t lag = nearest_lag(), count = returns_.size();
        return lag != 0 && keeps_its_place() &&
               mean_square(count - lag - 8, 8, lag) > same_place * same_place;
    }

    /// In the units of the metric: changes over a whole window, and from one period to the next.
    static constexpr double settled = 1e-8, same_place = 1e-5;

private:
    /// That of the nearest return, or 0 if there are too few.
    std::size_t nearest_lag() const {
        if (returns_.size() < 30) return 0;
        std::size_t best = 0;
        double least = HUGE_VAL;
        for (std::size_t lag = 1; lag <= std::min<std::size_t>(returns_.size() / 4, 64); ++lag)
            if (const double own = mean_square(0, returns_.size() - lag, lag); own < least)
                std::tie(best, least) = std::pair(lag, own);
        return best;
    }

    double mean_square(std::size_t first, std::size_t count, std::size_t lag) const {
        double total = 0, weights = 0;
        for (std::size_t k = 0; k < count; ++k) {
            const double weight = weight_of(k, count);
            total += weight * metric.squared(returns_[first + k], returns_[first + k + lag]);
            weights += weight;
        }
        return total / weights;
    }
    static double weight_of(std::size_t k, std::size_t count) {
        const double s = (static_cast<double>(k) + 0.5) / static_cast<double>(count);
        return std::exp(-1 / (s * (1 - s)));
    }

    /// Whether the first and the last third of the returns overlap well, in every component that moves.
    bool keeps_its_place() const {
        const std::size_t n = metric.units.size(), third = returns_.size() / 3;
        state_range early(n), late(n);
        for (std::size_t k = 0; k < third; ++k) {
            early.note(std::span(returns_[k]));
            late.note(std::span(returns_[returns_.size() - 1 - k]));
        }
        for (std::size_t i = 0; i < n; ++i) {
            const double shared = std::min(early.high[i], late.high[i]) - std::max(early.low[i], late.low[i]);
            if ((*metric.roles)[i] == component_role::plain &&
                3 * shared + settled * metric.units[i] < std::max(early.extent(i), late.extent(i)))
                return false;
        }
        return true;
    }

    std::vector<state> returns_;
    bool is_at_rest_ = true;
};

} // namespace furiko::detail
