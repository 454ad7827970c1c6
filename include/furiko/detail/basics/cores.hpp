#pragma once

#include <algorithm>
#include <furiko/detail/basics/threads.hpp>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace furiko::detail {

/// The number of threads to use when the caller asks for this many: 0 is every core that the process may use.
inline std::size_t thread_count(int asked) {
    if (checked_threads(asked) > 0) return static_cast<std::size_t>(asked);
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

} // namespace furiko::detail
