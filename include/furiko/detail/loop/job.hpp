#pragma once

#include <furiko/detail/basics/threads.hpp>
#include <furiko/detail/checkpoints/identity.hpp>
#include <furiko/detail/loop/controls.hpp>
#include <furiko/detail/loop/executor.hpp>
#include <furiko/detail/loop/observers.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko::detail {

/// What the options of a run ask for, whatever the type of its state.
struct run_job {
    timeline line;
    controls caller{};
    std::optional<exact> every{};
    sample_times samples{};

    const furiko::checkpoint* checkpoint = nullptr;
    /// For the checkpoint: the settings that are particular to this kind of run, and the model.
    std::vector<std::string> settings{};
    model_identity model{};

    furiko::cluster cluster{};
    int threads = 1;
    task_team* team = nullptr; ///< of an ensemble
    /// That of the caller.
    core::precision scalar{};

    /// The caller's list of the times of the samples.
    std::vector<exact> times{};
    std::optional<std::uint64_t> max_steps{};
    /// Set if it has a checkpoint, or may have a cluster.
    decltype(checkpoint->loop) loop = nullptr;
};

/// Checks the caller's list of times, and makes it part of the run's settings.
[[gnu::cold]] inline void take_times(run_job& job, std::vector<exact> times) {
    require(!job.every, "give .every or .times, but not both");
    const int direction = job.line.direction();

    for (std::size_t i = 0; i < times.size(); ++i) {
        if (is_before(times[i], job.line.from, direction) || is_before(job.line.until, times[i], direction))
            refuse("the sample at t = " + to_string(times[i]) + " lies outside the run");
        if (i > 0 && !is_before(times[i - 1], times[i], direction))
            refuse("the times of the samples must be in the order of the run, but " + to_string(times[i]) +
                   " follows " + to_string(times[i - 1]));
    }
    job.settings.emplace_back("times"); // a checkpoint adds their checksum
    job.times = std::move(times);
}

/// What the options of every kind of run share. It computes with `bits`, by default those of the caller's
/// scalar.
template <class Options>
run_job job_of(const Options& options, const core::precision& scalar, int bits = 0) {
    std::optional<exact> until = options.until;
    if constexpr (requires { options.times; })
        if (!until && !options.times.empty()) until = options.times.back();
    require(until.has_value(), "the run has no end: give .until");
    check_times(options.from, *until, scalar);
    run_job job{{options.from, *until, bits == 0 ? scalar.bits() : bits}, controls(options)};
    job.scalar = scalar;
    job.max_steps = options.max_steps;
    if constexpr (requires { options.every; }) job.every = options.every;
    require(!job.every || *job.every > 0,
            "the time between samples must be positive, also for a run backward");
    if constexpr (requires { options.checkpoint; })
        job.checkpoint = options.checkpoint ? &*options.checkpoint : nullptr;
    if (job.checkpoint) job.loop = job.checkpoint->loop;
    if constexpr (requires { options.threads; }) job.threads = checked_threads(options.threads);
    if constexpr (requires { options.times; })
        if (!options.times.empty()) take_times(job, {options.times.begin(), options.times.end()});

    return job;
}

/// Without `.every` or `.times`, the samples divide the run into equal parts.
inline void take_samples(run_job& run, int parts) {
    if (!run.times.empty()) {
        run.samples = sample_times(run.times);
        return;
    }
    if (!run.every) run.every = run.line.span() == 0 ? exact(1) : run.line.span() / parts;
    run.samples = sample_times(time_grid(run.line, *run.every, "samples"));
}

} // namespace furiko::detail
