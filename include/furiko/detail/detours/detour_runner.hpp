#pragma once

#include <furiko/detail/loop/adaptive_job.hpp>

// Where a model's own equations give no step but its solution goes on, a member takes a detour: it follows
// other equations, by the same method, until an event of those ends it.
namespace furiko::detail {

struct detour_job {
    /// Its parameters are the members' inputs.
    recorded_system system;
    timeline line;
    /// Those of a step's state.
    int tolerance_bits;
    bool is_in_double, keeps_solution;
    /// For a system with the same state and inputs, and with further events.
    std::function<runner_factory(const recorded_system&)> runners_for;
    /// It is told of the step from a singular start, which no runner takes.
    std::function<void(const taken_step&)> see_step{};
};

/// Runners of an adaptive method that also slide along switches, rest at a 0/0 or a root, and leave singular
/// starts.
runner_factory with_detours(runner_factory ordinary, detour_job job);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/detours/detour_runner.ipp>
#endif
