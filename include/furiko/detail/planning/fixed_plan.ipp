#pragma once

#include <furiko/detail/planning/fixed_plan.hpp>

namespace furiko::detail {

FURIKO_INLINE plan plan_fixed(const run_request& asked, const fixed_paths& paths) {
    const core::run_options& options = asked.options;
    require(options.events.empty() && !asked.model.has_events && !options.keep_solution,
            "events and a kept solution need an adaptive method: taylor, dopri5 or radau");
    const time_grid steps(asked.line, checked_step(*asked.method.dt(), asked.scalar), "steps");
    const bool is_wide = !asked.scalar.is_hardware(),
               in_double_lanes = asked.is_ensemble && asked.scalar.is_double();

    plan chosen;
    std::string reason =
        asked.why_plain(in_double_lanes || (asked.is_ensemble && is_wide && asked.scalar.bits() > 53),
                        asked.is_ensemble ? "the engine is for double and for wider software floats"
                                          : "a single run with a fixed step computes in the caller's scalar");
    if (reason.empty()) {
        if (!is_wide && !in_double_lanes) {
            reason = "with a fixed step it takes a software float such as any_bits, or an ensemble in double";
        } else if (!paths.record_step) {
            reason = asked.method.is_explicit() ? "the program does not include it: include furiko/furiko.hpp"
                                                : "the method is implicit";
        } else {
            const tape step = paths.record_step(asked, steps);
            reason = step.failure;
            if (reason.empty()) chosen = paths.in_lanes(step, steps, asked);
        }
        require(reason.empty() || (options.path == path::automatic && asked.line.bits == asked.scalar.bits()),
                "the engine cannot run this: " + reason);
    }
    if (!reason.empty())
        chosen = {paths.plain(asked, steps), {path::plain, "", asked.line.bits, reason}, steps.spacing()};
    chosen.identity = {&asked.model, asked.size(), asked.scalar.bits(), paths.rates_at};
    return chosen;
}

} // namespace furiko::detail
