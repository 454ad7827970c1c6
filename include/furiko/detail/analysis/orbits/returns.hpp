#pragma once

#include <furiko/analysis/orbit_search.hpp>
#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <furiko/detail/analysis/orbits/problem.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>
#include <numbers>

namespace furiko::detail {

/// Where a trajectory passes a section once in each loop. For a driven model that is once in each period of
/// the drive. Otherwise it is at the maxima of the component that oscillates most regularly, or at the event
/// that does. It only gives guesses, so it computes in double.
class loop_section {
public:
    using state = std::vector<double>;
    struct passage {
        double time;
        state x;
    };

    std::vector<passage> passages;
    outcome ending = outcome::finished;

    loop_section(const orbit_problem& given, const std::vector<exact>& start,
                 const core::orbit_search_options& search)
        : given_(given), drive_(search.drive_period), system_(with_resets_listed(given.system)),
          lowest_(given.size(), HUGE_VAL), highest_(given.size(), -HUGE_VAL) {
        const std::uint64_t settling = std::max<std::uint64_t>(search.steps / 20, 1);
        run_options<state> pilot = options(given.from, settling);
        const auto settled = integrate(system_, taylor{}, exact_state<state>(start), pilot);
        if (has_failed(settled.outcome)) return;

        // A second short run shows the size of the attractor, and how each component oscillates.
        pilot = options(exact(settled.time), settling);
        for (std::size_t i = 0; !drive_ && i < std::min<std::size_t>(given.size(), 64); ++i)
            pilot.events.push_back(maxima_of(i));
        const auto note = [&](const state& x, double /*t*/) {
            for (std::size_t i = 0; i < x.size(); ++i)
                std::tie(lowest_[i], highest_[i]) =
                    std::pair(std::min(lowest_[i], x[i]), std::max(highest_[i], x[i]));
        };
        const auto seen = integrate(system_, taylor{}, settled.state, pilot, note);
        if (has_failed(seen.outcome)) return;
        for (const event_hit<state>& hit : seen.events) note(hit.state, hit.time);
        find_angles(seen.state);
        if (!drive_) component_ = most_regular(seen.events, 0, pilot.events.size());
        if (!drive_ && !component_)
            event_ = most_regular(seen.events, pilot.events.size(), given.system.recorded().events.size());
        if (const auto angle = std::find(is_angle_.begin(), is_angle_.end(), true);
            !drive_ && !component_ && !event_ && angle != is_angle_.end())
            std::tie(component_, turns_) =
                std::pair(static_cast<std::size_t>(angle - is_angle_.begin()), true);
        if (drive_ || component_ || event_)
            passages = follow(seen.state, exact(seen.time), std::nullopt, search.steps);
    }

    /// The passages of a run, for a length of time or a number of steps.
    std::vector<passage> follow(const state& start, const exact& from, const std::optional<exact>& length,
                                std::uint64_t steps) {
        run_options<state> asked = options(from, steps);
        if (length) asked.until = from + *length;
        std::vector<passage> found;
        if (component_) asked.events = {turns_ ? whole_turns_of<state>(*component_) : maxima_of(*component_)};
        if (drive_) {
            const exact first =
                given_.from +
                *drive_ * fraction::make(fraction::truncated((from - given_.from) / *drive_) + 1);
            for (exact t = first; t <= *asked.until && asked.times.size() < steps / 4 + 64; t += *drive_)
                asked.times.emplace_back(t);
            if (!asked.times.empty()) asked.until = asked.times.back();
        } else {
            asked.times = {from};
        }
        const auto run = integrate(system_, taylor{}, start, asked, [&](const state& x, double t) {
            if (drive_) found.push_back({t, x});
        });

        for (const event_hit<state>& hit : run.events)
            if (hit.index == (component_ ? 0 : event_)) found.push_back({hit.time, hit.state});
        has_failed(run.outcome);
        return found;
    }

    /// As a part of the attractor's size, in the component where that is largest. Whole turns do not count.
    double distance(const state& a, const state& b) const {
        double largest = 0;
        for (std::size_t i = 0; i < a.size(); ++i) {
            // A component that has come to rest has no size but that of its rounding.
            const double size =
                is_angle_[i] ? turn : highest_[i] - lowest_[i] + 1e-6 * (std::abs(highest_[i]) + widest_);
            largest = std::max(largest, std::abs(b[i] - a[i] - turn * turns(a, b, i)) / size);
        }
        return largest;
    }
    int turns(const state& from, const state& to, std::size_t i) const {
        return is_angle_[i] ? static_cast<int>(std::lround((to[i] - from[i]) / turn)) : 0;
    }
    /// With its angles between -pi and pi.
    state wrapped(state x) const {
        for (std::size_t i = 0; i < x.size(); ++i)
            if (is_angle_[i]) x[i] = std::remainder(x[i], turn);
        return x;
    }
    /// The component whose maxima make the section, or for a driven model the last.
    std::size_t component() const { return component_.value_or(given_.size() - 1); }

private:
    static constexpr double turn = 2 * std::numbers::pi;

    static event<state> maxima_of(std::size_t i) { return {.direction = crossing::down, .rate_of = i}; }

    /// The steps end these runs, since nothing is known of the model's time scale.
    run_options<state> options(const exact& from, std::uint64_t steps) const {
        return {.from = from,
                .until = from + 1'000'000'000'000'000,
                .cancelled = [this] { return given_.caller.cancels(); },
                .max_steps = steps};
    }

    bool has_failed(outcome how) {
        if (how != outcome::finished && how != outcome::step_limit) ending = how;
        return ending != outcome::finished;
    }

    void find_angles(const state& x) {
        is_angle_ = angles_of(given_.system.recorded(), widen_state(x));
        for (std::size_t i = 0; i < x.size(); ++i)
            if (!is_angle_[i]) widest_ = std::max(widest_, highest_[i] - lowest_[i]);
    }

    /// That whose times between maxima scatter least. Of equals, as on a limit cycle, the one with the
    /// fewest.
    static std::optional<std::size_t> most_regular(const std::vector<event_hit<state>>& maxima,
                                                   std::size_t first, std::size_t count) {
        std::optional<std::size_t> best;
        double least = HUGE_VAL;
        for (std::size_t i = 0; i < count; ++i) {
            std::vector<double> times;
            for (const event_hit<state>& hit : maxima)
                if (hit.index == first + i) times.push_back(hit.time);
            if (times.size() < 4) continue;
            const auto gaps = static_cast<double>(times.size() - 1);
            const double mean = (times.back() - times.front()) / gaps;
            double scatter = 0;
            for (std::size_t k = 1; k < times.size(); ++k)
                scatter += std::abs(times[k] - times[k - 1] - mean) / gaps;
            if (const double irregularity = (scatter / mean + 0.01) / mean; irregularity < 0.99 * least)
                std::tie(best, least) = std::pair(i, irregularity);
        }
        return best;
    }

    const orbit_problem& given_;
    std::optional<exact> drive_;
    std::optional<std::size_t> component_, event_;
    ode_system system_; ///< with all its resets listed
    state lowest_, highest_;
    double widest_ = 0;
    bool turns_ = false; ///< the component is an angle without maxima, whose whole turns count
    std::vector<bool> is_angle_;
};

} // namespace furiko::detail
