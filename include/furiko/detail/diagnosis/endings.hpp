#pragma once

#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/tape/recorded_system.hpp>

namespace furiko::detail {

/// Makes the `why_ended` of a plan. Call it after `give_member_inputs`, while the system still has its
/// events.
[[gnu::cold]] std::function<std::string(const member&)> explain_endings(recorded_system system);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/diagnosis/endings.ipp>
#endif
