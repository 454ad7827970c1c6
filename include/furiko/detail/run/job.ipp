#pragma once

#include <furiko/detail/core/linkage.hpp>
#include <furiko/detail/run/clocked_schedule.hpp>
#include <furiko/detail/run/job.hpp>

namespace furiko::detail {

FURIKO_INLINE void take_times(run_job& job, std::vector<exact> times) {
    require(!job.every, "give .every or .times, but not both");
    const int direction = job.line.direction();
    checksum all;
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (direction * (times[i] - job.line.from) < 0 || direction * (job.line.until - times[i]) < 0)
            refuse("the sample at t = " + to_string(times[i]) + " lies outside the run");
        if (i > 0 && direction * (times[i] - times[i - 1]) <= 0)
            refuse("the times of the samples must be in the order of the run, but " + to_string(times[i]) +
                   " follows " + to_string(times[i - 1]));
        if (job.checkpoint) all.add(to_string(times[i]));
    }
    job.settings.push_back("times = " + all.text());
    job.times = std::move(times);
}

FURIKO_INLINE execution run_members(const run_job& job, plan chosen, std::vector<member>& members,
                                    observer_list& observers) {
    executor workers(job.cluster, std::min(thread_count(job.threads), members.size()), job.setup);
    if (const std::string remark = workers.use(chosen.make_runner).remark(); !remark.empty())
        chosen.how.reason += "; " + remark;

    checkpointer checkpoints(job.checkpoint, [&] {
        std::vector<setting> settings;
        for (const std::string& each : job.settings) settings.push_back({each});
        if (job.max_steps) settings.push_back({"max_steps = " + std::to_string(*job.max_steps)});
        settings.push_back({"dt = " + (chosen.step ? to_string(*chosen.step) : "adaptive")});
        settings.push_back({chosen.how.path == path::engine ? "path = engine" : "path = plain"});
        add_problem(settings, job.model, members, job.line, job.every, true);
        return settings;
    });
    clocked_schedule segments(job.line, job.samples, chosen.step, members, workers, observers, job.caller,
                              checkpoints);
    segments.max_steps = job.max_steps.value_or(UINT64_MAX);
    run_loop(segments, workers, observers, job.caller, checkpoints);

    for (const std::size_t rate : workers.unwritten_rates()) chosen.remarks.note_unwritten(rate);
    chosen.how.reason += chosen.remarks.text(job.line.bits);
    const auto fewer_steps = [](const member& a, const member& b) { return a.steps < b.steps; };
    chosen.how.is_stiff =
        chosen.is_stiff && chosen.is_stiff(*std::max_element(members.begin(), members.end(), fewer_steps));
    if (chosen.how.is_stiff)
        chosen.how.reason += "; stiffness holds the steps back, so the method radau would be quicker";
    const auto doubted = std::find_if(members.begin(), members.end(),
                                      [](const member& m) { return !isnan(m.doubtful_event); });
    if (doubted != members.end())
        chosen.how.reason +=
            "; near t = " + to_string(doubted->doubtful_event, 6) +
            " the function of an event comes within the run's error of zero, so its crossings are in doubt";
    const auto failed = std::find_if(members.begin(), members.end(), has_failed);
    if (chosen.why_ended && failed != members.end()) chosen.how.cause = chosen.why_ended(*failed);
    if (!chosen.how.cause.empty()) chosen.how.reason += "; " + chosen.how.cause;
    return chosen.how;
}

} // namespace furiko::detail
