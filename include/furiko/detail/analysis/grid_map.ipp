#pragma once

#include <furiko/analysis/grid_map.hpp>
#include <furiko/detail/loop/monitor.hpp>
#include <furiko/detail/loop/thread_pool.hpp>

namespace furiko::detail {

FURIKO_INLINE bool measure_points(std::size_t points, int threads, const core::precision& scalar,
                                  const std::function<void(double)>& progress,
                                  const std::function<bool()>& cancelled,
                                  const std::function<void(std::size_t)>& measure) {
    struct cancellation {};
    std::atomic<std::size_t> done = 0;
    monitor caller(grid_options<std::vector<double>>{.progress = progress, .cancelled = cancelled});
    thread_pool pool(std::min(thread_count(threads), points), scalar);
    try {
        pool.for_each(points, 1, [&](std::size_t index, std::size_t /*round*/, std::size_t worker) {
            const auto fraction = [&] { return static_cast<double>(done) / static_cast<double>(points); };
            if (worker == 0 && !caller.goes_on(fraction)) throw cancellation{};
            measure(index);
            ++done;
        });
    } catch (const cancellation&) {
        return false;
    }
    caller.finish();
    return true;
}

} // namespace furiko::detail
