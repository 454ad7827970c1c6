#pragma once

#include <furiko/detail/detours/detour_runner.hpp>
#include <furiko/detail/diagnosis/endings.hpp>
#include <furiko/detail/diagnosis/stiffness.hpp>
#include <furiko/detail/engine/limb_series.hpp>
#include <furiko/detail/loop/kept_steps.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/planning/member_inputs.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/detail/planning/taylor_runners.hpp>
#include <furiko/detail/tape/limits.hpp>

namespace furiko::detail {

inline plan plan_taylor(const run_request& asked) {
    const core::precision& scalar = asked.scalar;
    const std::string why_plain = asked.why_plain(!scalar.is_hardware() && scalar.bits() > 53,
                                                  "the engine is for software floats wider than double");
    const bool on_engine = why_plain.empty();
    const bool in_double_lanes =
        asked.is_ensemble && scalar.is_double() && asked.options.path == path::automatic;
    const runner_maker runners = on_engine ? taylor_runners<limb_series> : asked.model.plain_taylor(scalar);
    const int bits = asked.line.bits;

    recorded_system system = system_for_run(asked.model, asked.size(), asked.options.events, scalar,
                                            "taylor must record the model", asked.varied())
                                 .recorded();
    const model_remarks remarks = system.remarks();
    give_member_inputs(system, asked.members, on_engine ? bits + limbs::digit_bits : bits);
    system.rates = with_exact_divisors(system.rates);
    auto why_ended = explain_endings(system);

    const adaptive_job run{asked.line, {}, asked.options.keep_solution, scalar.bits()};
    const limbs::kernel* kernel = on_engine || in_double_lanes ? &limbs::chosen_kernel() : nullptr;
    const std::string where = on_engine ? "on limbs" : "in SIMD lanes, with one member in each";
    const execution how = kernel != nullptr ? execution{path::engine, kernel->name, bits,
                                                        "the model was recorded, and its series run " + where}
                                            : execution{path::plain, "", bits, why_plain};
    const auto runners_for = [runners, limits = *asked.method.taylor, run,
                              kernel](const recorded_system& equations) {
        taylor_job job{series_of(equations), limits, run, kernel};
        job.run.events = equations.events;
        return runners(std::move(job));
    };
    const int tolerance_bits = taylor_settings(*asked.method.taylor, bits, on_engine).tolerance_bits;
    return {
        with_detours(runners_for(system),
                     {system, asked.line, tolerance_bits, scalar.is_double() && !on_engine,
                      run.keeps_solution, runners_for}),
        remarks.added_to(how, bits),
        {},
        [rates = std::move(system.rates)](const member& m) { return is_held_back_by_stiffness(rates, m); },
        std::move(why_ended),
        recorded_identity(asked.model, asked.size(), asked.options.events, scalar),
        keeper_for(asked)};
}

FURIKO_INLINE core::method taylor_method(const step_limits& limits) {
    core::method made("taylor" + limits.text(), plan_taylor);
    made.taylor = limits;
    return made;
}

} // namespace furiko::detail
