#pragma once

#include <furiko/detail/analysis/matrices.hpp>
#include <furiko/detail/analysis/state_range.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/loop/variational.hpp>
#include <map>

namespace furiko::detail {

/// The run at one point of a survey or a sweep.
struct survey_run {
    wide_vector start;
    std::vector<exact> parameters;
};

/// A model that is recorded once for many runs, with the parameters in which they differ. No thread calls the
/// caller's model.
class survey_problem {
public:
    core::precision shown, scalar;
    ode_system system;
    exact from;
    std::uint64_t max_steps;
    std::vector<component_role> roles;

    survey_problem(const core::model& f, const core::start& first, const std::vector<core::event>& events,
                   const std::vector<std::string>& varied, exact begin,
                   const std::optional<std::uint64_t>& most_steps)
        : shown(first.precision()), scalar(std::max(checked_bits(shown.bits()), 53)),
          system(system_for_run(f.parts(), first.size(), events, scalar,
                                "a survey needs a model that can be recorded", varied)
                     .with_events_unlisted()),
          from(std::move(begin)), max_steps(most_steps.value_or(UINT64_MAX)),
          roles(roles_of(system.recorded(), first.held())),
          frequencies_(frequency_tape(what_must_repeat(system.recorded()), first.size())) {}

    std::size_t size() const { return system.size(); }
    std::size_t parameters() const { return system.parameters().size(); }

    tangent_method method() const {
        return {.runners =
                    scalar.is_double() ? taylor_runners<plain_series<double>> : taylor_runners<limb_series>,
                .lanes = &limbs::chosen_kernel()};
    }
    /// For a system whose last components are the parameters.
    wide_vector with_parameters(const survey_run& run) const {
        wide_vector state = run.start;
        for (const exact& each : run.parameters) state.push_back(scalar.rounded(each));
        return state;
    }

    /// The period of the drive at these parameters. An amplitude that happens to be zero does not change it.
    const std::optional<exact>& drive_at(std::vector<exact> values) {
        for (std::size_t k = 0; k < values.size(); ++k)
            if (!frequencies_.reads_inputs(size() + 1 + k, 1)) values[k] = abs(scattered(k, 0));
        const auto [place, is_new] = drives_.try_emplace(values);
        if (!is_new || !system.depends_on_time()) return place->second;
        return place->second =
                   period_of_drive(with_constants(what_must_repeat(system.recorded()), size() + 1, values),
                                   size(), scalar.bits());
    }

    /// About the time of one step, which is the median for some runs. It is a power of two.
    exact usual_step(const std::vector<survey_run>& runs, std::size_t tangents) const {
        constexpr int steps = 128;
        const variational_system pilot(system, tangents);
        std::vector<std::int64_t> sizes;
        for (const survey_run& each : runs) {
            const bits_scope scope(53);
            observer_list none;
            const member end =
                pilot.run({.line = {from, from + 1'000'000'000'000'000, 53}, .max_steps = steps},
                          {.runners = taylor_runners<plain_series<double>>},
                          pilot.with_unit_tangents(with_parameters(each)), none);
            // A run that is at rest from its start shows no time scale.
            if (end.ending != outcome::finished && end.time > from)
                sizes.push_back(wide::top((end.time - from) / steps));
        }
        std::sort(sizes.begin(), sizes.end());
        return sizes.empty() ? 1 : exact(ldexp(any_bits(1), sizes[sizes.size() / 2] - 1));
    }

    execution how() const {
        return system.recorded().remarks().added_to(
            {path::engine, limbs::chosen_kernel().name, scalar.bits(),
             scalar.is_double() ? "taylor, with one run in each SIMD lane" : "taylor, on limbs"},
            scalar.bits());
    }

private:
    tape frequencies_;
    std::map<std::vector<exact>, std::optional<exact>> drives_;
};

} // namespace furiko::detail
