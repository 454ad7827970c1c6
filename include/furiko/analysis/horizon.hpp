#pragma once

#include <furiko/detail/planning/lane_paths.hpp>
#include <furiko/detail/planning/tool_calls.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>

namespace furiko {

/// The options of `find_horizon`. Only `until` is required.
template <class State>
struct horizon_options {
    using time_type = exact_for<detail::value_t<State>>;

    time_type from = 0;
    std::optional<time_type> until{};
    /// The time between samples; without it there are 200 intervals.
    std::optional<time_type> every{};
    /// Errors are measured against this, so 1 counts decimals. Without it, against the largest component so
    /// far.
    std::optional<exact_for<double>> scale{};
    /// That of the run under test.
    furiko::path path = furiko::path::automatic;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
    std::optional<std::uint64_t> max_steps{};

    static void for_fields(auto& x, auto use) {
        use(x.from, x.until, x.every, x.scale, x.path, x.progress, x.cancelled, x.max_steps);
    }
};

/// How many digits are right at one time. A count that has fallen below 1 stays at 0 afterwards.
template <class T>
struct horizon_sample {
    T time;
    double digits;
    double step_digits;     ///< if there were no rounding
    double rounding_digits; ///< if the method had no error of its own

    static void for_fields(auto& x, auto use) { use(x.time, x.digits, x.step_digits, x.rounding_digits); }
};

/// It converts to true if the samples reach the end.
template <class T>
struct [[nodiscard("a run may end early: check its outcome")]] horizon_result {
    /// The first sample's time at which not one digit is right, if there is one.
    std::optional<T> horizon;
    furiko::outcome outcome;
    std::vector<horizon_sample<T>> samples;
    int reference_bits;
    /// Whether the reference was shown to be much better than the run. If not, the counts may be too low.
    bool confirmed;
    /// That of the run under test.
    furiko::execution execution{};

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<horizon_sample<T>> value() const { return detail::checked_value(*this, samples); }
    static void for_fields(auto& x, auto use) {
        use(x.horizon, x.outcome, x.samples, x.reference_bits, x.confirmed, x.execution);
    }
};

namespace core {

using horizon_options = furiko::horizon_options<state>;
using horizon_result = furiko::horizon_result<real>;

horizon_result find_horizon(const model& f, const method& how, const start& first,
                            const horizon_options& options);

} // namespace core

namespace detail {

/// The same method for a run with more bits: a step given as a double is taken as it stands.
template <fixed_step_method Method>
struct with_exact_step : Method {
    exact dt;
    explicit with_exact_step(const Method& method) : Method(method), dt(exact(method.dt)) {}
};

} // namespace detail

/// How many digits a method gets right in the start's scalar as time goes on, and when none are left. It is
/// compared with itself at more bits, and with Taylor's method at two higher precisions.
template <class Model, method Method, start_state Start>

horizon_result<detail::scalar_t<Start>> find_horizon(const Model& model, const Method& method,
                                                     const Start& start,
                                                     const horizon_options<detail::state_t<Start>>& options) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_t<Start>;
    using T = scalar_t<Start>;
    model_parts parts = parts_of<State, recording_need::if_it_can>(model);
    parts.plain_taylor = plain_taylor_in<T>;
    core::method how = run_in_core<State, false, true>(model, method).how;
    // The runs with more bits take the model in any_bits.
    if constexpr (fixed_step_method<Method> && recordable<Model, State>)
        how.plan = [&model, own = how.plan, wide = with_exact_step(method),
                    bits = bits_of<T>()](const run_request& asked) {
            return asked.line.bits == bits
                       ? own(asked)
                       : fixed_in_core<rebind_t<State, any_bits>, false, true>(model, wide).plan(asked);
        };
    return converted_to<horizon_result<T>>(core::find_horizon(
        core::model(std::move(parts)), how, in_core(start), converted_to<core::horizon_options>(options)));
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/horizon.ipp>
#endif
