#pragma once

#include <furiko/detail/engine/plain_series.hpp>
#include <furiko/detail/loop/double_taylor_runner.hpp>
#include <furiko/detail/methods/taylor/step.hpp>
#include <furiko/detail/planning/taylor_paths.hpp>

namespace furiko::detail {

template <class Series>
runner_factory taylor_runners(taylor_job job) {
    /// Each runner keeps this alive.
    struct shared_job : taylor_job {
        taylor_settings settings;
    };
    taylor_settings settings(job.method, job.run.line.bits, Series::on_engine);
    settings.floor_bits = job.floor_bits.value_or(settings.floor_bits);
    job.run.tolerance_bits = settings.tolerance_bits;
    job.run.has_guard_bits = Series::on_engine;
    return [shared = std::make_shared<const shared_job>(shared_job{std::move(job), settings})] {
        const bits_scope scope(shared->run.working_bits());
        const std::shared_ptr<const adaptive_job> run(shared, &shared->run);
        if constexpr (std::same_as<Series, plain_series<double>>)
            return std::make_unique<double_taylor_runner<taylor_step<Series>>>(
                run, *shared->program, shared->settings, shared->lanes);
        else
            return std::make_unique<adaptive_runner<taylor_step<Series>>>(run, *shared->program,
                                                                          shared->settings);
    };
}

} // namespace furiko::detail
