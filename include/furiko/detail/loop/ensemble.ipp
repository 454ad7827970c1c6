#pragma once

#include <furiko/detail/loop/ensemble_observers.hpp>
#include <furiko/detail/loop/run_model.hpp>
#include <furiko/detail/loop/thread_pool.hpp>
#include <furiko/run/ensemble.hpp>

namespace furiko {
namespace detail {

/// About 100 samples, each on a step and at least 10 steps apart, so that they cost little.
inline exact default_sampling(const core::method& method, const run_job& job) {
    const exact span = job.line.span();
    if (!method.dt()) return span == 0 ? exact(1) : span / 100;
    const exact dt = checked_step(*method.dt(), job.scalar);
    return dt * std::max(exact(10), fraction::make(fraction::truncated(span / dt / 100)));
}

} // namespace detail

FURIKO_INLINE core::ensemble_result
core::integrate_ensemble(const model& f, const method& how, const starts& members, const run_options& options,
                         const std::vector<ensemble_observer>& observers) {
    using namespace detail;
    const precision& scalar = members.precision();
    const core_scope scope(scalar);
    run_job job = job_of(options, scalar, run_bits(options, scalar));
    const timeline line = job.line;
    members.check(line.bits);
    const any_bits from = run_value(line.from, scalar, line.bits);
    std::vector<member> all;
    all.reserve(members.size());
    for (std::size_t i = 0; i < members.size(); ++i)
        check_member(i, [&] {
            all.push_back(member_at(members[i], from, line.bits));
            require_length(all[i].state.size(), all[0].state.size(), "the start");
        });
    if (!job.every && job.times.empty()) job.every = default_sampling(how, job);
    take_samples(job, 1);
    job.cluster = options.cluster;
    job.loop = run_resumable;
    const threads_scope threads(job.threads);
    thread_pool team(std::min(thread_count(job.threads), all.size()), scalar);
    job.team = &team;

    // The samples that the observers hold make room for the result.
    auto seeing = std::make_unique<ensemble_observers>(observers, scalar, all.size(), all[0].state.size());
    auto [done, keep] = run_model({f.parts(), how, scalar, line, options, all, true}, job, *seeing);
    auto spread = std::move(seeing->spread);
    seeing.reset();
    return ensemble_result_of(std::move(all), line, scalar, std::move(spread), std::move(done), keep);
}

} // namespace furiko
