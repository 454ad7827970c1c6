#pragma once

#include <furiko/analysis/grid_map.hpp>
#include <furiko/analysis/kinds.hpp>
#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/run/result.hpp>

namespace furiko {

enum class survey_measure {
    lyapunov, ///< the largest Lyapunov exponent
    ftle,     ///< the largest finite-time exponent, from `from` until `until`
    period,   ///< the period of what the run settles to
    basin,    ///< the same, and a number for each attractor
};

/// The options of `survey`. It needs one or two axes.
template <class State>
struct survey_options {
    using time_type = exact_for<detail::value_t<State>>;

    std::vector<grid_axis<detail::value_t<State>>> axes{};
    survey_measure measure = survey_measure::lyapunov;
    time_type from = 0;
    /// Without it, each run goes on until it has settled, up to a limit. A finite-time exponent needs it.
    std::optional<time_type> until{};
    /// How much of each run's beginning is left out, at least.
    std::optional<time_type> transient{};
    /// For periods and basins: the component whose maxima are compared. By default it is the first that is no
    /// angle.
    std::optional<std::size_t> component{};
    /// For periods and basins of a model that depends on time. By default it is the `drive_period` at each
    /// point.
    std::optional<time_type> drive_period{};
    /// 0 is every core that the process may use.
    int threads = 0;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::vector<event<State>> events{};
    /// Of the run at each point.
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.axes, x.measure, x.from, x.until, x.transient, x.component, x.drive_period, x.threads,
            x.progress, x.cancelled, x.events, x.max_steps);
    }
};

template <class State>
struct survey_point {
    /// Its value on each axis.
    std::vector<detail::value_t<State>> position;
    /// How its run has ended. One that blows up has no value.
    furiko::outcome outcome;
    bool is_settled = false;
    /// The exponent, or the period.
    std::optional<detail::value_t<State>> value{};
    /// Of a Lyapunov exponent.
    double uncertainty = 0;

    // Only for periods and basins.
    attractor_kind attractor = attractor_kind::none;
    /// The maxima, or the periods of the drive, in one period.
    int loops = 0;
    /// The number of the attractor, in the order in which they are met.
    std::optional<int> basin{};
    /// Where the run has ended.
    std::optional<State> state{};

    static void for_fields(auto& x, auto use) {
        use(x.position, x.outcome, x.is_settled, x.value, x.uncertainty, x.attractor, x.loops, x.basin,
            x.state);
    }
};

/// It converts to true unless the survey was cancelled, or a run has reached `max_steps`.
template <class State>
struct [[nodiscard("a survey may end early: check the outcome")]] survey_result {
    /// The last axis runs fastest. It is empty if they were given to a function.
    std::vector<survey_point<State>> points;
    /// How many runs have not settled, and how many have failed.
    std::size_t unsettled, failed;
    furiko::outcome outcome;
    furiko::execution execution;

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<survey_point<State>> value() const { return detail::checked_value(*this, points); }
    static void for_fields(auto& x, auto use) {
        use(x.points, x.unsettled, x.failed, x.outcome, x.execution);
    }
};

namespace core {

using survey_options = furiko::survey_options<state>;
using survey_point = furiko::survey_point<state>;
using survey_result = furiko::survey_result<state>;

/// If the start depends on a parameter that is varied, `start_of` gives it for the model at each point.
survey_result survey(const model& f, const start& first, const survey_options& options,
                     const std::function<void(const survey_point&)>& found = {},
                     const std::function<start(const model&)>& start_of = {});

} // namespace core

/// Measures something at every point of a grid of starts or parameters, in SIMD lanes and on all cores.
/// `found` gets the points in their order as they become known, and the result then does not keep them.
template <class Model, class Start>
survey_result<detail::state_for<Start>>
survey(const Model& model, const Start& start, const survey_options<detail::state_for<Start>>& options,
       const detail::receiver<survey_point<detail::state_for<Start>>>& found = {}) {
    return detail::call_core<survey_result<detail::state_for<Start>>, core::survey_options>(
        model, start, options, [&](const auto&... given) {
            return core::survey(given..., detail::receiver_in_core<core::survey_point>(found));
        });
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/surveys/survey.ipp>
#endif
