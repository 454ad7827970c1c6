#pragma once

#include <functional>
#include <furiko/detail/detours/detour_runner.hpp>
#include <furiko/detail/digits/problem.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/limbs/format.hpp>
#include <memory>
#include <vector>

// What the parts of the search for digits share.
namespace furiko::detail {

/// Leaving zero as t^0.8 does takes two steps for each bit of the floor. Digits need no deep one: it falls
/// with the tolerance, so the next pass shows it if it matters.
inline runner_factory runners_for_digits(taylor_job job) {
    job.floor_bits = 64;
    return taylor_runners<limb_series>(std::move(job));
}

/// `job` has the series and the events of the system. `see_detour` gets the steps of other equations.
inline runner_factory limb_runners(taylor_job job, const recorded_system& system,
                                   const std::function<void(const taken_step&)>& see_detour = {}) {
    const timeline line = job.run.line;
    const auto runners_for = [line, see_detour](const recorded_system& equations) {
        return runners_for_digits(
            {series_of(equations), {}, {.line = line, .events = equations.events, .see_step = see_detour}});
    };
    return with_detours(runners_for_digits(std::move(job)),
                        {system, line, line.bits, false, false, runners_for, see_detour});
}

inline member start_of(const digits_problem& problem, const exact& position, int bits) {
    const bits_scope scope(bits + limbs::digit_bits);
    return {copy_state<std::vector<any_bits>>(centres_of(problem.balls_at(position, working_bits()))),
            problem.line().from.as<any_bits>()};
}

/// Whether it has a result that can be confirmed.
inline bool has_answer(const member& m) { return m.ending && ended_as_asked(*m.ending); }

/// The size in bits of the largest value.
inline bit_size largest_size(std::span<const any_bits> values) {
    bit_size largest = size_of_zero;
    for (const any_bits& value : values) largest = std::max(largest, size_in_bits(value));
    return largest;
}

/// The size in bits of the largest difference.
inline bit_size difference_size(std::span<const any_bits> a, std::span<const any_bits> b) {
    bit_size largest = size_of_zero;
    for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, size_in_bits(a[i] - b[i]));
    return largest;
}

/// Hands each sample to a function.
class calling_sink final : public sample_sink {
public:
    using function =
        std::function<void(std::size_t, std::size_t, const any_bits&, std::span<const any_bits>)>;
    explicit calling_sink(function call) : call_(std::move(call)) {}

    void put(std::size_t index, std::size_t slot, const any_bits& time,
             std::span<const any_bits> x) override {
        call_(index, slot, time, x);
    }
    void put(std::size_t index, std::size_t slot, double time, std::span<const double> x) override {
        call_(index, slot, time, widen_state(x));
    }

private:
    function call_;
};

} // namespace furiko::detail
