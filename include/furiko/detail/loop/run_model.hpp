#pragma once

#include <furiko/detail/loop/run_members.hpp>
#include <furiko/detail/planning/starts.hpp>

// What a single run and an ensemble have in common.
namespace furiko::detail {

inline int run_bits(const core::run_options& options, const core::precision& scalar) {
    require(options.bits == 0 || options.bits == scalar.bits() || options.path != path::plain,
            "the plain path computes in the scalar's precision: leave out .bits");
    return options.bits == 0 ? scalar.bits() : checked_bits(options.bits);
}

/// Leaves the members where they ended.
inline std::pair<execution, solution_keeper> run_model(const run_request& asked, run_job& job,
                                                       observer_list& observers) {
    const core::run_options& options = asked.options;
    require(!options.keep_solution || (!options.checkpoint && options.cluster.size == 1),
            "a kept solution goes with neither a checkpoint nor a cluster");
    give_parameters(asked.members, asked.model, options.parameters);
    if (asked.model.check_starts) asked.model.check_starts(asked.members, job.line.bits);
    job.settings.insert(job.settings.begin(), "method = " + asked.method.name());
    for (const std::string& name : asked.varied()) job.settings.push_back("varied = " + name);
    plan chosen = asked.method.plan(asked);
    job.model = std::move(chosen.identity);
    solution_keeper keep = std::move(chosen.keep);
    return {run_members(job, std::move(chosen), asked.members, observers), std::move(keep)};
}

} // namespace furiko::detail
