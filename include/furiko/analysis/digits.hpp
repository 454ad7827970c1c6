#pragma once

#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/run/result.hpp>
#include <furiko/run/starts.hpp>

namespace furiko {

/// The options of `integrate_to_digits` and `integrate_ensemble_to_digits`. `until` and `digits` are
/// required. Those that `run_options` has too mean the same.
template <class T, class State = std::vector<T>>
struct digits_options {
    exact_for<T> from = 0;
    std::optional<exact_for<T>> until{};
    /// Without it a single run's observers see the start and the end, and an ensemble is sampled 100 times.
    std::optional<exact_for<T>> every{};
    /// Every component at the end is to be within 10^-digits of the truth. So is every sample, until it is
    /// rounded to the scalar.
    int digits = 0;
    /// Lowers the precision as the time that errors have left to grow shrinks.
    bool falling_precision = true;
    /// While an `ensemble_line` is thin, a proof integrates a few anchors and interpolates the members.
    bool interpolate = true;
    int threads = 0;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::optional<furiko::checkpoint> checkpoint{};
    furiko::cluster cluster{};
    /// Their times and states are confirmed too. They may have a `.reset`, but no `.change`.
    std::vector<event<State>> events{};
    /// Otherwise the result is only checked, by a second run with more bits.
    bool prove = true;
    std::vector<exact_for<T>> times{};
    /// For an ensemble.
    std::vector<member_parameter<T>> parameters{};
    /// Gets about how many seconds the run will take, before the long work, and again if that doubles.
    std::function<void(double)> cost{};
    /// For a single run from a std::vector. In each sample they follow the components, and have the digits
    /// too. One that is undefined or cannot be bounded is NaN.
    column_function columns{};
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.every, x.digits, x.falling_precision, x.interpolate, x.threads, x.progress,
            x.cancelled, x.checkpoint, x.cluster, x.events, x.prove, x.times, x.parameters, x.cost, x.columns,
            x.max_steps);
    }
};

template <class State>
struct [[nodiscard("a run may end early: check its outcome")]] digits_result : result<State> {
    /// The decimals that are right at the end.
    int digits;
    /// If not, two runs at different precisions agree on them, and `execution.reason` says why that is all.
    bool proved = false;
    /// With a proof, no component of the last state or of a sample is further than this from the truth.
    std::optional<detail::value_t<State>> radius{};

    static void for_fields(auto& x, auto use) {
        result<State>::for_fields(x, use, x.digits, x.proved, x.radius);
    }
};

template <class State>
struct [[nodiscard("a member may end early: check the outcome")]] ensemble_digits_result
    : ensemble_result<State> {
    /// The decimals that are confirmed in every member that finished.
    int digits;
    /// These two are as in `digits_result`, for all members together.
    bool proved = false;
    std::optional<detail::value_t<State>> radius{};
    /// With a proof, the radius of each member's last state.
    std::vector<detail::value_t<State>> radii{};

    static void for_fields(auto& x, auto use) {
        ensemble_result<State>::for_fields(x, use, x.digits, x.proved, x.radius, x.radii);
    }
};

namespace core {

using digits_options = furiko::digits_options<real>;
using digits_result = furiko::digits_result<state>;
using ensemble_digits_result = furiko::ensemble_digits_result<state>;

digits_result integrate_to_digits(const model& f, const start& first, const digits_options& options,
                                  const std::vector<observer>& observers = {});
ensemble_digits_result integrate_ensemble_to_digits(const model& f, const starts& members,
                                                    const digits_options& options,
                                                    const std::vector<ensemble_observer>& observers = {});

} // namespace core

/// Integrates by Taylor's method at whatever precision gives `digits` correct decimals at the end. It
/// proves them where it can, and otherwise checks them against a run with more bits. It starts from the exact
/// values of the model and the start, and allows for those that had been rounded. The start's scalar need
/// only hold the answer.
template <
    class Model, class Start,
    detail::bounded_observer<detail::state_for<Start>, std::optional<detail::state_for<Start>>>... Observers>
digits_result<detail::state_for<Start>> integrate_to_digits(
    Model&& model, const Start& start,
    const digits_options<detail::value_t<detail::state_for<Start>>, detail::state_for<Start>>& options,
    Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_for<Start>;
    const auto& f = usable_model<Start>(model);
    return call_core_seen<digits_result<State>, core::digits_options, State, std::optional<State>>(
        parts_of<State, recording_need::always>(f), start, options, core::integrate_to_digits, observers...);
}

/// `integrate_to_digits` for every member of an ensemble.
template <class Model, start_list Starts,
          detail::ensemble_observer<detail::member_state_t<Starts>>... Observers>
ensemble_digits_result<detail::member_state_t<Starts>>
integrate_ensemble_to_digits(Model&& model, const Starts& starts,
                             const digits_options<detail::value_t<detail::member_state_t<Starts>>,
                                                  detail::member_state_t<Starts>>& options,
                             Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = member_state_t<Starts>;
    const auto& f = usable_model<State>(model);
    return converted_to<ensemble_digits_result<State>>(core::integrate_ensemble_to_digits(
        core::model(parts_of<State, recording_need::always>(f)), starts_in_core(starts),
        converted_to<core::digits_options>(options), ensemble_in_core<State>(observers...)));
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/digits/digits.ipp>
#endif
