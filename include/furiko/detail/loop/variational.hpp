#pragma once

#include <furiko/detail/loop/run_members.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/planning/taylor_paths.hpp>
#include <memory>
#include <vector>

namespace furiko::detail {

/// How a variational system is run.
struct tangent_method {
    step_limits limits{};
    runner_maker runners = nullptr;
    bool follows_stop = false; ///< see `adaptive_job::tangents_follow_stop`
    bool keeps_solution = false;
    const limbs::kernel* lanes = nullptr; ///< see `taylor_job`
};

/// x' = f(x, t) together with v' = (df/dx) v for some tangent vectors v. Its state is x, then each v in turn.
/// The system's parameters count as further components of x, which stay constant.
class variational_system {
public:
    variational_system(const ode_system& system, std::size_t tangents);

    /// Where component i of tangent j is in the state.
    std::size_t place(std::size_t i, std::size_t j) const { return (j + 1) * size_ + i; }

    /// x with the unit vectors, which the flow turns into the columns of dx(t)/dx(0).
    std::vector<any_bits> with_unit_tangents(std::vector<any_bits> x) const;

    runner_factory runners(const timeline& line, const tangent_method& method) const;

    /// Runs it from a start, and returns where it ended. The warnings are added to `how`.
    member run(const run_job& job, const tangent_method& method, std::vector<any_bits> start,
               observer_list& observers, execution* how = nullptr) const;

private:
    std::size_t size_, tangents_;
    std::vector<recorded_event> events_;
    std::shared_ptr<const series_program> program_;
    std::shared_ptr<const tangent_rules> rules_;
    model_remarks remarks_;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/loop/variational.ipp>
#endif
