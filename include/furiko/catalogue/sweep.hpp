#pragma once

#include <furiko/run/model.hpp>
#include <furiko/run/result.hpp>

namespace furiko::core {

/// The options of `sweep`. `parameter` and `values` are required.
struct sweep_options {
    std::string parameter{};
    std::vector<exact_for<real>> values{};
    exact_for<real> from = 0;
    /// The time that each run has to settle, and for which it is then shown, by default 400 or 64 periods.
    /// Without a transient, each run takes as long as it needs, up to a limit.
    std::optional<exact_for<real>> transient{}, duration{};
    /// The one whose maxima are wanted: by default the first, and of a driven model the last.
    std::optional<std::size_t> component{};
    /// That of the drive, as a formula in the parameters such as "2*pi/w". By default it is the
    /// `drive_period`.
    std::string period{};
    int threads = 0;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    /// Of the run for each value.
    std::optional<std::uint64_t> max_steps{};
};

struct sweep_point {
    real parameter, time;
    core::state state;
    real value; ///< of the component that is watched
    bool is_settled;
};

/// It converts to true if every run has finished. If not, it has the points of those that have.
struct [[nodiscard("a run may end early: check the outcome")]] sweep_result {
    /// Empty if they were given to a function.
    std::vector<sweep_point> points;
    std::size_t component;
    /// The points are then one period apart, and otherwise they are maxima.
    bool is_driven;
    /// For so many values there are none, so the last state stands in for them.
    std::size_t without_maxima;
    furiko::outcome outcome;
    /// Its cause names the first run that failed.
    furiko::execution execution;
    /// For so many values the run has not settled.
    std::size_t unsettled = 0;

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<sweep_point> value() const { return detail::checked_value(*this, points); }
};

/// The points of a bifurcation diagram: what the model settles to, for each value of a parameter. `start_of`
/// gives the start for the model at one value. `found` gets the points as they become known.
sweep_result sweep(const model& f, const std::function<start(const model&)>& start_of,
                   const sweep_options& options, const std::function<void(const sweep_point&)>& found = {});

} // namespace furiko::core

#ifndef FURIKO_COMPILED
#include <furiko/detail/catalogue/sweep.ipp>
#endif
