#pragma once

#include <furiko/detail/core/linkage.hpp>
#include <furiko/detail/engine/limb_series.hpp>
#include <furiko/detail/engine/series_compiler.hpp>
#include <furiko/detail/run/endings.hpp>
#include <furiko/detail/run/member_inputs.hpp>
#include <furiko/detail/run/stiffness.hpp>
#include <furiko/detail/run/taylor_runners.hpp>

namespace furiko::detail {

FURIKO_INLINE std::shared_ptr<const series_program> series_of(const recorded_system& system,
                                                              std::size_t tangents) {
    const std::size_t n = system.size(), size = n + system.parameters();
    const tape all = record([&](recording& session) {
        const expressions x = session.inputs(size);
        const expressions v = session.inputs(size * tangents);
        expressions inputs = x;
        inputs.insert(inputs.begin() + static_cast<std::ptrdiff_t>(n), session.input());
        expressions f = replay(system.rates, inputs);
        f.resize(size);
        expressions outputs = f;
        for (std::size_t j = 0; j < tangents; ++j)
            for (const expression& rate : tangent(f, x, std::span(v).subspan(j * size, size)))
                outputs.push_back(rate);
        for (const recorded_event& each : system.events) outputs.push_back(replay(each.when, inputs)[0]);
        return outputs;
    });
    require(all.failure.empty(), all.failure);
    return compile_series(all);
}

FURIKO_INLINE plan plan_taylor(recorded_system system, const taylor& method, adaptive_job run,
                               std::vector<member>& members, runner_maker runners,
                               const std::string& why_plain, bool in_double_lanes) {
    const int bits = run.line.bits;
    const bool on_engine = why_plain.empty();
    const model_remarks remarks = system.remarks();
    give_member_inputs(system, members, on_engine ? bits + limbs::digit_bits : bits);
    const auto program = series_of(system);
    auto why_ended = explain_endings(system);

    run.events = std::move(system.events);
    const limbs::kernel* kernel = on_engine || in_double_lanes ? &limbs::chosen_kernel() : nullptr;
    const std::string where = on_engine ? "on limbs" : "in SIMD lanes, with one member in each";
    return {
        runners({program, method, std::move(run), kernel}),
        kernel != nullptr ? execution{path::engine, kernel->name, bits,
                                      "the model was recorded, and its series run " + where}
                          : execution{path::plain, "", bits, why_plain},
        {},
        remarks,
        [rates = std::move(system.rates)](const member& m) { return is_held_back_by_stiffness(rates, m); },
        std::move(why_ended)};
}

} // namespace furiko::detail
