#pragma once

#include <furiko/detail/events/tangent_jumps.hpp>
#include <furiko/detail/loop/variational.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/limits.hpp>
#include <furiko/detail/time/elapsed.hpp>

namespace furiko::detail {

/// See `tangent_rules::surfaces`. None of its outputs depends on the tangents, so those are left at zero.
inline tape surfaces_of(const series_program& program, std::size_t size) {
    return record([&](recording& session) {
        const expressions moving = session.inputs(size + program.clocks());
        expressions inputs = moving;
        inputs.insert(inputs.begin() + static_cast<std::ptrdiff_t>(size), program.size - size, expression());
        while (inputs.size() < program.values.inputs) inputs.push_back(session.input());
        const expressions values = replay(program.values, inputs);

        expressions outputs;
        for (std::size_t i = 0; i < program.rates.size(); ++i)
            if (i < size || i >= program.size) outputs.push_back(values[program.value_of[program.rates[i]]]);
        for (const node_id surface : program.watched) {
            const expression& height = values[program.value_of[surface]];
            outputs.push_back(height);
            for (const expression& slope : gradient(height, moving)) outputs.push_back(slope);
        }
        return outputs;
    });
}

FURIKO_INLINE variational_system::variational_system(const ode_system& system, std::size_t tangents)
    : size_(system.size() + system.parameters().size()), tangents_(tangents),
      events_(system.recorded().events), remarks_(system.recorded().remarks()) {
    require(size_ * tangents <= 1'000'000,
            "the tangent vectors have more than the limit of a million components");
    std::vector<std::optional<tape>> resets;
    for (const recorded_event& each : events_) {
        require(!each.change, "derivatives cannot pass through an event's .change, which is not recorded: "
                              "give it as .reset, a generic lambda");
        resets.push_back(
            each.reset ? std::optional(with_tangent(whole_reset(each, system.size()), each.reset->inputs))
                       : std::nullopt);
    }
    program_ = series_of({with_exact_divisors(system.recorded().rates), events_}, tangents);
    if (tangents > 0 && !program_->watched.empty())
        rules_ = std::make_shared<const tangent_rules>(
            tangent_rules{size_, tangents, program_, surfaces_of(*program_, size_), std::move(resets)});
}

FURIKO_INLINE std::vector<any_bits> variational_system::with_unit_tangents(std::vector<any_bits> x) const {
    x.resize(size_ * (tangents_ + 1));
    for (std::size_t j = 0; j < tangents_; ++j) x[place(j, j)] = 1;
    return x;
}

FURIKO_INLINE runner_factory variational_system::runners(const timeline& line,
                                                         const tangent_method& method) const {
    const adaptive_job steps{.line = line,
                             .events = events_,
                             .keeps_solution = method.keeps_solution,
                             .caller_bits = line.bits,
                             .tangents = rules_,
                             .tangents_follow_stop = method.follows_stop,
                             .own_components = size_};
    return method.runners({program_, method.limits, steps, method.lanes});
}

FURIKO_INLINE member variational_system::run(const run_job& job, const tangent_method& method,
                                             std::vector<any_bits> start, observer_list& observers,
                                             execution* how) const {
    std::vector<member> one{{std::move(start), precise_time(job.line.from, job.line.bits)}};
    execution done = run_members(
        job,
        {runners(job.line, method), how != nullptr ? remarks_.added_to(*how, job.line.bits) : execution()},
        one, observers);
    if (how != nullptr) *how = std::move(done);
    one[0].ending = one[0].ending.value_or(outcome::cancelled);
    return std::move(one[0]);
}

} // namespace furiko::detail
