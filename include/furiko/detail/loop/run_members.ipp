#pragma once

#include <furiko/detail/loop/clocked_schedule.hpp>
#include <furiko/detail/loop/run_members.hpp>
#include <furiko/detail/numbers/linkage.hpp>

namespace furiko::detail {

FURIKO_INLINE execution run_members(const run_job& job, plan chosen, std::vector<member>& members,
                                    observer_list& observers) {
    executor workers(job.cluster, std::min(thread_count(job.threads), members.size()), job.scalar);
    if (const std::string remark = workers.use(chosen.make_runner).remark(); !remark.empty())
        chosen.how.reason += "; " + remark;

    if (job.loop != nullptr) {
        job.loop(job, chosen, members, workers, observers);
    } else {
        clocked_schedule segments(job, chosen.step, members, workers, observers);
        run_loop(segments, workers, observers, job.caller);
    }
    for (const std::size_t rate : workers.unwritten_rates()) chosen.remarks.note_unwritten(rate);
    chosen.remarks.add_to(chosen.how, job.line.bits);
    const auto fewer_steps = [](const member& a, const member& b) { return a.steps < b.steps; };
    chosen.how.is_stiff =
        chosen.is_stiff && chosen.is_stiff(*std::max_element(members.begin(), members.end(), fewer_steps));
    if (chosen.how.is_stiff)
        warn(chosen.how, warning_kind::stiffness,
             "stiffness holds the steps back, so the method radau would be quicker");
    const auto doubted = std::find_if(members.begin(), members.end(),
                                      [](const member& m) { return !isnan(m.doubtful_event); });
    if (doubted != members.end())
        warn(chosen.how, warning_kind::doubtful_event,
             "near t = " + to_string(doubted->doubtful_event, 6) +
                 " the function of an event comes within the run's error of zero, so its crossings are in "
                 "doubt");
    const auto failed = std::find_if(members.begin(), members.end(), has_failed);
    if (chosen.why_ended && failed != members.end()) chosen.how.cause = chosen.why_ended(*failed);
    if (!chosen.how.cause.empty()) chosen.how.reason += "; " + chosen.how.cause;
    return chosen.how;
}

} // namespace furiko::detail
