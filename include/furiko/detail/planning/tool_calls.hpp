#pragma once

#include <furiko/detail/planning/call_checks.hpp>
#include <furiko/detail/tape/model_recording.hpp>

namespace furiko::detail {

/// A call with observers, which get the `.columns` after the components of each sample.
template <class Result, class CoreOptions, class State, class Error, class Start, class Options, class Call,
          class... Observers>
Result call_core_seen(model_parts parts, const Start& start, const Options& options, const Call& call,
                      Observers&... observers) {
    require(!options.columns || std::same_as<State, std::vector<value_t<State>>>,
            "the .columns follow the components of a sample, so the start must be a std::vector");
    return converted_to<Result>(call(core::model(std::move(parts)), usable_start(start),
                                     converted_to<CoreOptions>(options),
                                     single_in_core<State, Error>(observers...)));
}

/// Calls the core for a tool that only records its model: call(model, start, options). `plain_taylor` is for
/// one that may run off the engine.
template <class Result, class CoreOptions, class Model, class Start, class Options, class Call>
Result call_core(const Model& model, const Start& start, const Options& options, const Call& call,
                 runner_maker (*plain_taylor)(const core::precision&) = nullptr) {
    const default_float_mode mode;
    const auto& f = usable_model<Start>(model);
    model_parts parts = parts_of<state_for<Start>, recording_need::always>(f);
    parts.plain_taylor = plain_taylor;
    return converted_to<Result>(
        call(core::model(std::move(parts)), usable_start(start), converted_to<CoreOptions>(options)));
}

/// A function of the caller that gets points as they are found. Its type is not deduced.
template <class Point>
using receiver = std::type_identity_t<std::function<void(const Point&)>>;

template <class CorePoint, class Point>
std::function<void(const CorePoint&)> receiver_in_core(const std::function<void(const Point&)>& found) {
    if (!found) return {};
    return [&found](const CorePoint& point) { found(converted_to<Point>(point)); };
}

} // namespace furiko::detail
