#pragma once

#include <furiko/detail/planning/fixed_plan.hpp>

namespace furiko::detail {

[[gnu::cold]] FURIKO_INLINE plan plan_fixed(const run_request& asked, const fixed_paths& paths) {
    const core::run_options& options = asked.options;
    require(options.events.empty() && !asked.model.has_events && !options.keep_solution,
            "events and a kept solution need an adaptive method: taylor, dopri5 or radau");
    const time_grid steps(asked.line, checked_step(*asked.method.dt(), asked.scalar), "steps");
    const bool is_wide = !asked.scalar.is_hardware(),
               in_double_lanes = asked.is_ensemble && asked.scalar.is_double();

    model_identity identity{&asked.model, asked.size(), asked.scalar.bits(), paths.rates_at};
    std::string reason =
        asked.why_plain(in_double_lanes || (asked.is_ensemble && is_wide && asked.scalar.bits() > 53),
                        asked.is_ensemble ? "the engine is for double and for wider software floats"
                                          : "a single run with a fixed step computes in the caller's scalar");
    if (reason.empty()) {
        if (!is_wide && !in_double_lanes) {
            reason = "with a fixed step it takes a software float such as any_bits, or an ensemble in double";
        } else if (!paths.in_lanes) {
            reason = asked.method.is_explicit() ? "the program does not include it: include furiko/furiko.hpp"
                                                : "the method is implicit";
        } else if (plan chosen = paths.in_lanes(asked, steps); chosen.make_runner) {
            chosen.identity = std::move(identity);
            return chosen;
        } else {
            reason = chosen.how.reason;
        }
        require(reason.empty() || (options.path == path::automatic && asked.line.bits == asked.scalar.bits()),
                "the engine cannot run this: " + reason);
    }
    return {.make_runner = paths.plain(asked, steps),
            .how = {path::plain, "", asked.line.bits, reason},
            .step = steps.spacing(),
            .identity = std::move(identity)};
}

} // namespace furiko::detail
