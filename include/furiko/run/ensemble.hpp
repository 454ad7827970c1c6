#pragma once

#include <furiko/detail/planning/lane_paths.hpp>
#include <furiko/run/integrate.hpp>
#include <furiko/run/starts.hpp>

namespace furiko {
namespace core {

ensemble_result integrate_ensemble(const model& f, const method& how, const starts& members,
                                   const run_options& options,
                                   const std::vector<ensemble_observer>& observers = {});

} // namespace core

/// Integrates a model from many starts, on all cores. Each observer is called with (all members' states, t),
/// in order and on the calling thread. A member that fails keeps its last good state, and the others go on.
/// The results do not depend on the threads, the kernel or a member's neighbours.
template <class Model, method Method, start_list Starts,
          detail::ensemble_observer<detail::member_state_t<Starts>>... Observers>
ensemble_result<detail::member_state_t<Starts>>
integrate_ensemble(Model&& model, const Method& method, const Starts& starts,
                   const run_options<detail::member_state_t<Starts>>& options, Observers&&... observers) {
    using namespace detail;
    const default_float_mode mode;
    using State = member_state_t<Starts>;
    const auto& f = usable_model<State, recording_need_of<Method, State, true>>(model);
    const auto [system, how] = run_in_core<State, true, true>(f, method);
    return converted_to<ensemble_result<State>>(core::integrate_ensemble(
        system, how, starts_in_core(starts), converted_to<core::run_options>(options),
        ensemble_in_core<State>(observers...)));
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/checkpoints/resumable_schedule.ipp>
#include <furiko/detail/loop/ensemble.ipp>
#endif
