#pragma once

#include <furiko/detail/loop/job.hpp>

namespace furiko::detail {

/// Runs the members in one precision, and leaves them where they ended.
execution run_members(const run_job& job, plan&& chosen, std::vector<member>& members,
                      observer_list& observers);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED

#include <furiko/detail/loop/run_members.ipp>
#endif
