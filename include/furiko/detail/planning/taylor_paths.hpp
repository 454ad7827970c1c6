#pragma once

#include <furiko/detail/loop/adaptive_job.hpp>
#include <furiko/detail/planning/plan.hpp>
#include <furiko/detail/tape/model_recording.hpp>

// The ways to run Taylor's method. They depend on the arithmetic alone, so furiko::compiled has them all.
namespace furiko::detail {

namespace limbs {
struct kernel;
}
struct series_program;
class limb_series;
template <scalar T>
class plain_series;

/// What the threads of one Taylor run share.
struct taylor_job {
    std::shared_ptr<const series_program> program;
    step_limits method;
    adaptive_job run;
    /// If set, members in double share the SIMD lanes of this kernel.
    const limbs::kernel* lanes = nullptr;
    /// In place of that of `taylor_settings`.
    std::optional<int> floor_bits{};
};

template <class Series>
runner_factory taylor_runners(taylor_job job);

core::method taylor_method(const step_limits& limits);

template <class T>
concept boost_bin_float = requires {
    T::backend_type::bit_count;
};

/// The arithmetic of Taylor's plain path. `any_bits` rounds just as cpp_bin_float does, and takes its place.
template <scalar T>
using plain_number =
    std::conditional_t<boost_bin_float<T>, any_bits, typename scalar_traits<T>::without_expression_templates>;

template <scalar T>
runner_maker plain_taylor_in(const core::precision& /*scalar*/) {
    return taylor_runners<plain_series<plain_number<T>>>;
}

/// Tangent vectors in a software float always run on the engine.
template <scalar T>
runner_maker plain_taylor_for_tangents([[maybe_unused]] const core::precision& scalar) {
    if constexpr (hardware_float<T>)
        return plain_taylor_in<T>(scalar);
    else
        return nullptr;
}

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
#include <furiko/detail/planning/taylor_paths.ipp>
#endif
