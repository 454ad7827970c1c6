#pragma once

#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <furiko/detail/tape/recording.hpp>
#include <vector>

namespace furiko::detail {

/// Splits a tape whose last inputs are the parameters that the members carry. What is a rational function of
/// those alone is computed exactly for each member, and rounded once to become its `inputs`, just as a
/// constant would be. Returns the rest of the tape, which takes those inputs in place of the parameters.
tape with_member_inputs(const tape& function, std::vector<member>& members, int bits);

/// The same for the rates and the events of a system, which then all take the same inputs.
void give_member_inputs(recorded_system& system, std::vector<member>& members, int bits);

/// The system whose state has its parameters as further components, which stay constant.
recorded_system with_parameters_as_components(recorded_system system);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/planning/member_inputs.ipp>
#endif
