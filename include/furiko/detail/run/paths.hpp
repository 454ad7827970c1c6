#pragma once

#include <furiko/detail/run/adaptive_job.hpp>
#include <furiko/detail/run/member.hpp>
#include <memory>
#include <optional>

// The ways to run a recorded model. They depend on the arithmetic alone, so furiko::compiled has them all.
namespace furiko::detail {

namespace limbs {
struct kernel;
}
struct series_program;
class limb_series;
class limb_machine;
class double_machine;
template <scalar T>
class plain_series;

/// Which path a run takes, and what its threads run.
struct plan {
    runner_factory make_runner;
    execution how;
    std::optional<exact> step{};
    model_remarks remarks{};
    /// Looks at a member where it has ended.
    std::function<bool(const member&)> is_stiff{};
    /// What made a member fail, in the terms of the model, or "". `explain_endings` makes it.
    std::function<std::string(const member&)> why_ended{};
};

/// Fixed steps in the lanes of a machine. `step` comes from `record_step`, and the members get their inputs.
template <class Machine>
plan plan_lanes(const tape& step, const time_grid& steps, std::vector<member>& members);

/// What the threads of one Taylor run share.
struct taylor_job {
    std::shared_ptr<const series_program> program;
    taylor method;
    adaptive_job run;
    /// If set, members in double share the SIMD lanes of this kernel.
    const limbs::kernel* lanes = nullptr;
    /// In place of that of `taylor_settings`.
    std::optional<int> floor_bits{};
};

template <class Series>
runner_factory taylor_runners(taylor_job job);

using runner_maker = runner_factory (*)(taylor_job);

/// A Taylor run of a system whose parameters are those that the members carry. The members get their inputs.
plan plan_taylor(recorded_system system, const taylor& method, adaptive_job run, std::vector<member>& members,
                 runner_maker runners, const std::string& why_plain, bool in_double_lanes = false);

/// The series of x and the parameters, then those of each tangent vector, with the events as watched
/// functions.
std::shared_ptr<const series_program> series_of(const recorded_system& system, std::size_t tangents = 0);

template <class T>
concept boost_bin_float = requires {
    T::backend_type::bit_count;
};

/// The arithmetic of Taylor's plain path. `any_bits` rounds just as cpp_bin_float does, and takes its place.
template <scalar T>
using plain_number =
    std::conditional_t<boost_bin_float<T>, any_bits, typename scalar_traits<T>::without_expression_templates>;

} // namespace furiko::detail

#ifdef FURIKO_COMPILED
namespace furiko::detail {
extern template runner_factory taylor_runners<limb_series>(taylor_job);
extern template runner_factory taylor_runners<plain_series<any_bits>>(taylor_job);
extern template runner_factory taylor_runners<plain_series<float>>(taylor_job);
extern template runner_factory taylor_runners<plain_series<double>>(taylor_job);
extern template runner_factory taylor_runners<plain_series<long double>>(taylor_job);
} // namespace furiko::detail
#else
#include <furiko/detail/run/lane_paths.ipp>
#include <furiko/detail/run/taylor_paths.ipp>
#endif
