#pragma once

#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/loop/fixed_runner.hpp>
#include <furiko/detail/loop/lane_batch.hpp>
#include <furiko/detail/planning/lane_paths.hpp>
#include <furiko/detail/planning/member_inputs.hpp>

namespace furiko::detail {

FURIKO_INLINE tape record_step(const run_request& asked, const time_grid& steps, const step_form& step) {
    const std::vector<std::string> free = asked.varied();
    const fidelity kept = fidelity::of(asked.scalar);
    if (!free.empty())
        if (tape rates = asked.model.record({asked.size(), free, kept}); !rates.failure.empty()) return rates;
    return record([&](recording& session) {
        const expressions x = session.inputs(asked.size());
        const expression t =
            steps.line().from + session.input() * (steps.line().direction() * steps.spacing());
        const expression h = session.input();
        session.builder().remarks() = {}; // the times are no part of the model
        session.builder().keeps = kept;
        return step(x, t, h, with_inputs(asked.model.parameters, free, session.inputs(free.size())));
    });
}

template <class Machine>
plan plan_lanes(const tape& step, const time_grid& steps, std::vector<member>& members) {
    constexpr bool on_limbs = std::same_as<Machine, limb_machine>;
    const int bits = steps.line().bits;
    const limbs::kernel& kernel = limbs::chosen_kernel();
    // The inputs are rounded as the machine rounds a constant.
    const int input_bits = on_limbs ? limbs::digit_bits * (limbs::digits_for(bits) + 1) : bits;
    const auto program =
        std::make_shared<const lane_program>(with_member_inputs(step, members, input_bits), on_limbs);
    return {
        [=, &kernel] { return std::make_unique<fixed_runner<lane_batch<Machine>>>(steps, *program, kernel); },
        step.remarks.added_to(
            {path::engine, kernel.name, bits, "the step was recorded, and runs in SIMD lanes"}, bits),
        steps.spacing()};
}

} // namespace furiko::detail
