#pragma once

#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/timeline.hpp>
#include <furiko/detail/methods/step_limits.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <furiko/numbers/print.hpp>
#include <memory>
#include <vector>

namespace furiko::detail {

struct tangent_rules;

/// From one distance to another, with the state at both and half way.
struct taken_step {
    any_bits from, until;
    std::vector<any_bits> first, middle, last;
};

/// What an adaptive run does with the steps of its method.
struct adaptive_job {
    timeline line;
    std::vector<recorded_event> events{};
    bool keeps_solution = false;
    /// The precision in which the caller sees states, and may start again from one.
    int caller_bits = max_bits;
    /// Set if tangent vectors follow the model's components in the state.
    std::shared_ptr<const tangent_rules> tangents{};
    /// At a stop the tangents are then those of the state at the event, whose time shifts too.
    bool tangents_follow_stop = false;
    /// The precision of a step's state.
    int tolerance_bits = line.bits;
    /// The engine computes with more bits than the run has.
    bool has_guard_bits = false;
    /// The components after these are tangents, which a tool may rescale at will.
    std::size_t own_components = SIZE_MAX;

    /// In `any_bits` it gets each step, before any reset.
    std::function<void(const taken_step&)> see_step{};

    /// Of `any_bits` during the run.
    int working_bits() const { return has_guard_bits ? with_guard_bits(line.bits) : line.bits; }

    /// A step's sum may have more bits than the arithmetic, and a pause must not round it.
    template <scalar T>
    T taken(const any_bits& x) const {
        if constexpr (std::same_as<T, any_bits>)
            if (has_guard_bits) return x;
        return narrow<T>(x);
    }
};

inline void warn_of_doubts(const std::vector<member>& members, execution& how) {
    const auto doubted = std::find_if(members.begin(), members.end(),
                                      [](const member& m) { return !isnan(m.doubtful_event); });
    if (doubted != members.end())
        warn(how, warning_kind::doubtful_event,
             "near t = " + to_string(doubted->doubtful_event, 6) +
                 " the function of an event comes within the run's error of zero, so its crossings are in "
                 "doubt");
}

} // namespace furiko::detail
