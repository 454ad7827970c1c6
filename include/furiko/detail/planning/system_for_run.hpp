#pragma once

#include <furiko/detail/checkpoints/identity.hpp>
#include <furiko/detail/tape/model_recording.hpp>
#include <furiko/run/events.hpp>
#include <furiko/system/ode_system.hpp>

// A model and its events, as a run records them.
namespace furiko::detail {

/// The caller's events, and then the model's own.
std::vector<recorded_event> record_events(const model_parts& model, const std::vector<core::event>& events,
                                          const core::precision& scalar, const recording_request& asked);

/// The rates and the events. Each of their tapes may have failed.
recorded_system record_with_events(const model_parts& model, const std::vector<core::event>& events,
                                   const core::precision& scalar, const recording_request& asked);

/// The system's parameters are those named in `free`, and the others have become constants. `need` begins the
/// message if something cannot be recorded.
ode_system system_for_run(const model_parts& model, std::size_t size, const std::vector<core::event>& events,
                          const core::precision& scalar, const std::string& need,
                          const std::vector<std::string>& free = {});

/// Some tools need to know of the resets, also of those that the caller does not want listed.
inline ode_system with_resets_listed(const ode_system& system) {
    recorded_system changed = system.recorded();
    for (recorded_event& each : changed.events) each.record = each.record || each.changes_state();
    return {std::move(changed), system.parameters(), system.names()};
}

/// Where an angle passes through a whole turn.
template <class State>
event<State> whole_turns_of(std::size_t i) {
    event<State> turn;
    turn.when.recorded = [i](const expressions& x, const expression& /*t*/) { return sin(x[i] / 2); };
    return turn;
}

/// For a run that only ever records its model. It refers to the model and the events.
model_identity recorded_identity(const model_parts& model, std::size_t size,
                                 const std::vector<core::event>& events, const core::precision& scalar);

/// The tape from which `series_of` compiles them. It takes x, the parameters and the tangents, and last the
/// time.
tape series_input(const recorded_system& system, std::size_t tangents = 0);

struct series_program;

/// The series of x and the parameters, then those of each tangent vector, with the events as watched
/// functions.
std::shared_ptr<const series_program> series_of(const recorded_system& system, std::size_t tangents = 0);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/planning/system_for_run.ipp>
#endif
