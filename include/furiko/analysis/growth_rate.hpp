#pragma once

#include <cmath>
#include <furiko/detail/numbers/float_mode.hpp>
#include <furiko/run/result.hpp>
#include <numbers>
#include <optional>
#include <vector>

namespace furiko {

/// Between the times `from` and `until` the spread grew like exp(rate * elapsed time).
struct growth_fit {
    double rate;
    double from, until;
};

namespace detail {

/// A least-squares line, updated point by point as in Welford's method, which cancels no large sums.
class line_fit {
public:
    void add(double x, double y) {
        const double dx = x - mean_x_;
        const double dy = y - mean_y_;
        count_ += 1;
        mean_x_ += dx / count_;
        mean_y_ += dy / count_;
        xx_ += dx * (x - mean_x_);
        xy_ += dx * (y - mean_y_);
        yy_ += dy * (y - mean_y_);
    }
    double slope() const { return xx_ > 0 ? xy_ / xx_ : 0; }
    /// The sum of squared distances from the line, and from the mean.
    double misfit() const { return yy_ - slope() * xy_; }
    double scatter() const { return yy_; }

private:
    double count_ = 0, mean_x_ = 0, mean_y_ = 0, xx_ = 0, xy_ = 0, yy_ = 0;
};

/// How many points belong to the slope, if a slope followed by a plateau is to fit best.
inline std::size_t points_before_plateau(const std::vector<double>& x, const std::vector<double>& y) {
    std::vector<double> plateau_misfit(x.size() + 1);
    line_fit plateau;
    for (std::size_t i = x.size(); i-- > 0;) {
        plateau.add(x[i], y[i]);
        plateau_misfit[i] = plateau.scatter();
    }
    line_fit slope;
    std::size_t best = 0;
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < x.size(); ++i) {
        slope.add(x[i], y[i]);
        if (i + 2 == x.size()) continue; // any one point would pass for a plateau
        if (const double misfit = slope.misfit() + plateau_misfit[i + 1]; misfit <= least) {
            least = misfit;
            best = i + 1;
        }
    }
    return best;
}

} // namespace detail

/// Fits an exponential to an ensemble's `spread`, from its lowest point until it saturates. There is no fit
/// unless it grows tenfold over at least three samples, and faster than the drift of regular motion.
template <scalar T>
std::optional<growth_fit> fit_growth_rate(const std::vector<spread_sample<T>>& spread) {
    const detail::default_float_mode mode;
    std::vector<double> times, elapsed, height;
    for (const auto& [time, log10_spread] : spread) {
        if (!std::isfinite(log10_spread)) continue;
        times.push_back(scalar_cast<double>(time));
        elapsed.push_back(std::abs(scalar_cast<double>(T(time - spread[0].time))));
        height.push_back(log10_spread);
    }
    const std::size_t end = detail::points_before_plateau(elapsed, height);
    std::size_t first = 0;
    for (std::size_t i = 0; i < end; ++i)
        if (height[i] <= height[first]) first = i;
    if (end < first + 3) return std::nullopt;

    detail::line_fit exponential, power;
    const double mean_gap = elapsed.back() / static_cast<double>(elapsed.size());
    for (std::size_t i = first; i < end; ++i) {
        exponential.add(elapsed[i], height[i]);
        power.add(std::log10(elapsed[i] + mean_gap / 4), height[i]);
    }
    const bool grows_tenfold = exponential.slope() * (elapsed[end - 1] - elapsed[first]) >= 1;
    // Regular orbits part like t, or like t^2 under a steady force.
    const bool only_drifts = power.misfit() < exponential.misfit() && power.slope() < 2.5;
    if (!grows_tenfold || only_drifts) return std::nullopt;
    return growth_fit{exponential.slope() * std::numbers::ln10, times[first], times[end - 1]};
}

} // namespace furiko
