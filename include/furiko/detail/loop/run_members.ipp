#pragma once

#include <furiko/detail/loop/clocked_schedule.hpp>
#include <furiko/detail/loop/run_members.hpp>
#include <furiko/detail/numbers/linkage.hpp>

namespace furiko::detail {

FURIKO_INLINE execution run_members(const run_job& job, plan&& chosen, std::vector<member>& members,
                                    observer_list& observers) {
    executor workers(job.cluster, job.team);
    workers.use(chosen.make_runner);

    if (job.loop != nullptr) {
        job.loop(job, chosen, members, workers, observers);
    } else {
        clocked_schedule segments(job, chosen.step, members, workers, observers);
        run_loop(segments, workers, observers, job.caller);
    }

    const auto fewer_steps = [](const member& a, const member& b) { return a.steps < b.steps; };
    chosen.how.is_stiff =
        chosen.is_stiff && chosen.is_stiff(*std::max_element(members.begin(), members.end(), fewer_steps));
    if (chosen.how.is_stiff)
        warn(chosen.how, warning_kind::stiffness,
             "stiffness holds the steps back, so the method radau may be quicker");
    workers.report(members, chosen.how);
    const auto failed = std::find_if(members.begin(), members.end(), has_failed);
    if (chosen.why_ended && failed != members.end()) chosen.how.cause = chosen.why_ended(*failed);
    if (!chosen.how.cause.empty()) chosen.how.reason += "; " + chosen.how.cause;
    return std::move(chosen.how);
}

} // namespace furiko::detail
