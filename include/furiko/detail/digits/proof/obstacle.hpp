#pragma once

#include <string>

namespace furiko::detail::proof {

/// Why a proof ends early, or is not tried. Checkpoints hold these numbers, so new ones go last.
enum class obstacle {
    none,
    switch_changes,
    event_happens,
    leaves_domain,
    unknown_sign,
    no_series,
    too_wide,
    too_many_steps,
    too_many_components,
    too_many_bits,
    run_fails,
    not_asked,
    was_checked,
    rounded_numbers,
};

inline obstacle obstacle_numbered(double number) {
    const bool is_known = number >= 0 && number <= static_cast<int>(obstacle::rounded_numbers);
    return is_known ? static_cast<obstacle>(static_cast<int>(number)) : obstacle::was_checked;
}

/// Whether neither shorter steps nor more bits could help.
constexpr bool is_final(obstacle why) {
    return why != obstacle::none && why != obstacle::unknown_sign && why != obstacle::no_series &&
           why != obstacle::too_wide && why != obstacle::run_fails;
}

/// One step costs the cube of this, and a set of components fits one word.
inline constexpr std::size_t most_components = 64;

inline std::string to_string(obstacle why) {
    switch (why) {
    case obstacle::none: break;
    case obstacle::switch_changes:
        return "a switch of the model (select, abs, min or max) changes its choice";
    case obstacle::event_happens: return "the function of an event changes its sign";
    case obstacle::leaves_domain:
        return "a divisor passes through zero, or an operand leaves its function's domain";
    case obstacle::unknown_sign:
        return "a switch, an event's function, a divisor or a radicand is too near zero for its sign to be "
               "known";
    case obstacle::no_series: return "the solution reaches a point where the model has no Taylor series";
    case obstacle::too_wide: return "the enclosure has grown too wide";
    case obstacle::too_many_steps: return "a proof would take far more steps than the run itself";
    case obstacle::too_many_components:
        return "the state has more than the limit of " + std::to_string(most_components) +
               " components for a proof";
    case obstacle::too_many_bits: return "a proof would pass the limit of precision";
    case obstacle::run_fails:
        return "its steps shrink to nothing, or its values leave the range of the scalar";
    case obstacle::not_asked: return "none was asked for";
    case obstacle::was_checked: return "the checkpoint is of a run that began without one";
    case obstacle::rounded_numbers: return "the rounded numbers leave its radius too large";
    }
    return "";
}

} // namespace furiko::detail::proof
