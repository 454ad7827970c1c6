#pragma once

#include <furiko/detail/analysis/moving_frame.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/loop/variational.hpp>

namespace furiko::detail {

/// A call of a tool that needs derivatives. The parameters named in `free` can be differentiated by.
class tangent_run {
public:
    run_job job;
    ode_system system;
    /// The system's parameters follow its components.
    std::vector<any_bits> start;

    template <class Options>
    tangent_run(const core::model& f, const core::start& first, const Options& options,
                const std::vector<std::string>& free = {})
        : job(job_of(options, first.precision(), checked_bits(first.precision().bits()))),
          system(system_for_run(f.parts(), first.size(), options.events, job.scalar,
                                "derivatives need a model that can be recorded", free)),
          start(first.held_without_underflow()), method_(options.method),
          runners_(job.scalar.is_hardware() ? f.parts().plain_taylor(job.scalar)
                                            : taylor_runners<limb_series>) {
        job.model = recorded_identity(f.parts(), first.size(), options.events, job.scalar);
        for (const exact& value : exact_values(system.parameters()))
            start.push_back(job.scalar.rounded(value));
    }

    const step_limits& method() const { return method_; }

    /// The start with so many tangents.
    wide_vector with_dense_frame(std::size_t tangents) const {
        const bits_scope scope(job.line.bits);
        wide_vector all = dense_frame(start.size(), tangents);
        all.insert(all.begin(), start.begin(), start.end());
        return all;
    }

    /// Another job in the same way.
    member try_out(const run_job& other, const variational_system& tangents, wide_vector from,
                   observer_list& observers) const {
        return tangents.run(other, {method_, runners_}, std::move(from), observers);
    }

    /// Gives the result the fields that all of these tools have, and returns the end with its tangents.
    template <class Result>
    member run(Result& found, const variational_system& tangents, std::vector<any_bits> from,
               observer_list& observers, bool tangents_follow_stop = false) const {
        const bool is_plain = job.scalar.is_hardware();
        found.execution = {is_plain ? path::plain : path::engine, is_plain ? "" : limbs::chosen_kernel().name,
                           job.line.bits, "taylor, with tangent vectors"};
        member end = tangents.run(job, {method_, runners_, tangents_follow_stop}, std::move(from), observers,
                                  &found.execution);
        found.time = {end.time, job.scalar};
        found.state = state_of(end.state, system.size(), job.scalar);
        found.outcome = *end.ending;
        found.events = hits_of(end.events, system.size(), job.scalar);
        return end;
    }

private:
    step_limits method_;
    runner_maker runners_;
};

} // namespace furiko::detail
