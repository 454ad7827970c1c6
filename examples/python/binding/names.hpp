#pragma once

// In Python the value of an enumeration is its name.

#include "numbers.hpp"

#include <furiko/run/cloud.hpp>

namespace binding {

/// In the order of their values.
using names = std::vector<std::string_view>;

inline names names_of(furiko::outcome /*any*/) {
    return {"finished", "stopped",     "cancelled", "not_finite", "not_converged",
            "singular", "unconfirmed", "unproved",  "step_limit", "underflow"};
}

inline names names_of(furiko::warning_kind /*any*/) {
    return {"rounded_number", "unwritten_rate", "unrecorded",     "stiffness",  "doubtful_event",
            "missed_aim",     "no_proof",       "far_from_guess", "branch_end", "not_settled"};
}

inline names names_of(furiko::path /*any*/) { return {"automatic", "plain", "engine"}; }
inline names names_of(furiko::survey_measure /*any*/) { return {"lyapunov", "ftle", "period", "basin"}; }
inline names names_of(furiko::cloud_shape /*any*/) { return {"gaussian", "uniform"}; }
inline names names_of(furiko::crossing /*any*/) { return {"down", "both", "up"}; }

template <class Enumeration>
inline constexpr std::ptrdiff_t first_value = std::same_as<Enumeration, furiko::crossing> ? -1 : 0;

} // namespace binding
