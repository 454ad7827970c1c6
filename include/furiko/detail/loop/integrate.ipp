#pragma once

#include <furiko/detail/loop/run_model.hpp>
#include <furiko/run/integrate.hpp>

namespace furiko::core {

FURIKO_INLINE result integrate(const model& f, const method& how, const start& first,
                               const run_options& options, const std::vector<observer>& observers) {
    using namespace detail;
    const precision& scalar = first.precision();
    const core_scope scope(scalar);
    require(options.cluster.size == 1, "only an ensemble can be shared by a .cluster");
    run_job job = job_of(options, scalar, run_bits(options, scalar));
    const threads_scope threads(job.threads);
    const timeline& line = job.line;
    std::vector<member> members(1);
    members[0] = member_at(first, run_value(line.from, scalar, line.bits), line.bits);

    single_observers all(observers, scalar, line.direction());
    all.keeps_to_times = !job.times.empty();
    all.wants_every_step = !all.is_empty() && !job.every && job.times.empty();
    if (job.every || !job.times.empty()) take_samples(job, 1);
    if (all.wants_every_step) job.samples = sample_times(std::vector{line.from});
    if (all.is_empty()) job.samples = {};
    auto [done, keep] = run_model({f.parts(), how, scalar, line, options, members}, job, all);
    return {trajectory_of(std::move(members[0]), scalar, keep), std::move(done)};
}

} // namespace furiko::core
