#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/detail/digits/segments.hpp>

// How many bits a proved pass gets beyond the estimate. That decides what a proof costs, and not whether it
// is true.
namespace furiko::detail {

/// The growth that is still to come is uncertain by about its root. So most of these bits fall away during a
/// pass.
inline std::int64_t growth_doubt(const precision_estimate& estimate) {
    return static_cast<int>(std::sqrt(static_cast<double>(estimate.growth)));
}

/// The estimate lets rounding errors add up at random, whereas a proof takes the worst case. And the most
/// sensitive member must be covered, since a second pass would cost far more than some spare bits.
inline std::int64_t usual_extra_bits(const precision_estimate& estimate, const digits_problem& problem) {
    return 4 + size_in_bits(static_cast<double>(1 + estimate.steps)) / 2 +
           size_in_bits(static_cast<double>(problem.count)) + (growth_doubt(estimate) + 3) / 4;
}

/// Whether errors grow by more than the rounding of a double leaves room for.
inline bool outgrows_rounding(const segment_plan& plan, const digits_problem& problem) {
    return !problem.rounded.is_empty() && plan.estimate.reaches_end && plan.estimate.growth > 53;
}

/// A run that outgrows its rounded numbers will probably be refused. Passes with fewer bits than the estimate
/// show that as well, and much sooner.
inline segment_plan first_proof_plan(const precision_estimate& estimate, const digits_problem& problem) {
    segment_plan plan{estimate, usual_extra_bits(estimate, problem), 3 * growth_doubt(estimate) / 4};
    if (outgrows_rounding(plan, problem))
        plan.extra_bits = std::min(plan.extra_bits, 128 - estimate.bits[0] - plan.ramp_bits);
    return plan;
}

/// A plan that began below the estimate does not leap past it.
inline void add_bits(segment_plan& plan, const digits_problem& problem, std::int64_t bits) {
    const std::int64_t most = plan.extra_bits < 0 ? usual_extra_bits(plan.estimate, problem) : 2 * max_bits;
    plan.extra_bits = std::min(plan.extra_bits + bits, most);
}

/// After a pass with these bits has failed: whether twice as many cost no more than 16 ordinary passes, or a
/// few tenths of a second. The attempts at the step that fails cost about as much as 200 steps.
inline bool can_afford_doubling(const segment_plan& plan, int bits, std::uint64_t steps_taken) {
    const auto cost = [](std::uint64_t steps, std::int64_t precision) {
        const double size = static_cast<double>(precision) / 128;
        return static_cast<double>(steps) * size * size * std::sqrt(size);
    };
    return cost(2 * steps_taken + 200, 2 * std::int64_t{bits}) <=
           10'000 + 16 * cost(plan.estimate.steps, plan.estimate.bits[0]);
}

} // namespace furiko::detail
