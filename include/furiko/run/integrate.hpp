#pragma once

#include <furiko/detail/planning/call_checks.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/pi.hpp>
#include <furiko/run/result.hpp>

namespace furiko {
namespace core {

result integrate(const model& f, const method& how, const start& first, const run_options& options,
                 const std::vector<observer>& observers = {});

} // namespace core

/// Integrates a model from a start. Each observer is called with (state, t) at the start, at every sample and
/// at the end, or else only at the options' `times`. A wrong argument throws std::invalid_argument before any
/// work; a run that cannot go on returns its last good state and says why.
template <class Model, method Method, class Start, detail::observer_from<Start>... Observers,
          bool HasEngine = detail::has_engine<detail::state_for<Start>>>
result<detail::state_for<Start>> integrate(Model&& model, const Method& method, const Start& start,
                                           const run_options<detail::state_for<Start>>& options,
                                           Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = state_for<Start>;
    const auto& f = usable_model<Start, recording_need_of<Method, Start, false, HasEngine>>(model);
    const auto [system, how] = run_in_core<State, false, HasEngine>(f, method);
    std::vector<core::observer> all;
    if constexpr (start_state<Start>) all = single_in_core<State>(observers...);
    return converted_to<result<State>>(
        core::integrate(system, how, usable_start(start), converted_to<core::run_options>(options), all));
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/loop/integrate.ipp>
#endif
