#pragma once

#include <optional>
#include <string>

namespace furiko::detail::proof {

/// Why a proof ends early, or is not tried. Checkpoints hold these numbers, so new ones go last.
enum class obstacle {
    none,
    leaves_domain = 3,
    unknown_sign,
    no_series,
    too_wide,
    too_many_steps,
    too_many_bits = 9,
    run_fails,
    not_asked,
    was_checked,
    rounded_numbers,
    at_surface, ///< no end, but the point is just before a crossing
    slides,
    coincides,
    ambiguous_time,
    bad_reset,
    may_jump,
    too_large,
};

/// The gaps in the numbers are obstacles of earlier releases.
inline obstacle obstacle_numbered(int number) {
    const bool is_known =
        number == 0 || (number >= 3 && number != 8 && number <= static_cast<int>(obstacle::too_large));
    return is_known ? static_cast<obstacle>(number) : obstacle::was_checked;
}

/// An obstacle, and the watched function at fault if there is one.
struct hindrance {
    obstacle why = obstacle::none;
    std::optional<std::size_t> function{};
};

/// Whether neither shorter steps nor more bits could help.
constexpr bool is_final(obstacle why) {
    using enum obstacle;
    return why != none && why != unknown_sign && why != no_series && why != too_wide && why != run_fails &&
           why != at_surface && why != coincides && why != ambiguous_time;
}

/// `function` names the one at fault.
inline std::string to_string(obstacle why, const std::string& function = "a function of the model") {
    switch (why) {
    case obstacle::none: break;
    case obstacle::leaves_domain: return function + " passes through zero, where the model is not defined";
    case obstacle::unknown_sign:
    case obstacle::at_surface:
        return function + " is too near zero for its sign to be known, and does not clearly cross";
    case obstacle::no_series: return "the solution reaches a point where the model has no Taylor series";
    case obstacle::too_wide: return "the enclosure has grown too wide";
    case obstacle::too_many_steps: return "a proof would take far more steps than the run itself";
    case obstacle::too_many_bits: return "a proof would pass the limit of precision";
    case obstacle::run_fails:
        return "its steps shrink to nothing, or its values leave the range of the scalar";
    case obstacle::not_asked: return "none was asked for";
    case obstacle::was_checked: return "the checkpoint is of a run that had none";
    case obstacle::rounded_numbers: return "the rounded numbers leave its radius too large";
    case obstacle::slides: return function + " is driven back to zero from both sides";
    case obstacle::coincides:
        return function + " vanishes too near another crossing for their order to be known";
    case obstacle::ambiguous_time:
        return function + " vanishes too near a sample or the end to tell which comes first";
    case obstacle::bad_reset: return "the reset at the root of " + function + " is undefined, or at a jump";
    case obstacle::may_jump:
        return function +
               " vanishes, and the form of the model does not show that its energy is continuous there";
    case obstacle::too_large: return "the derivatives of the model would take more than the limit of 2 GB";
    }
    return "";
}

} // namespace furiko::detail::proof
