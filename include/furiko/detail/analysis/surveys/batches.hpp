#pragma once

#include <furiko/detail/basics/threads.hpp>
#include <furiko/detail/loop/controls.hpp>
#include <furiko/detail/loop/thread_pool.hpp>
#include <future>
#include <map>

namespace furiko::detail {

/// Measures the points of a survey in batches, on all cores. The calling thread only waits for them. So it
/// gives the results to the caller in their order as they come, and notices at once if the caller cancels.
template <class Run, class Result>
class batch_work {
public:
    using stop_flag = std::atomic<bool>;

    /// The run at a point, and a key. The runs of a batch share theirs.
    std::function<std::pair<Run, std::optional<exact>>(std::size_t)> prepare;
    /// From several threads. It may give up once the flag is set.
    std::function<std::vector<Result>(std::vector<Run>, const std::optional<exact>&, const stop_flag&)>
        measure;
    std::function<void(std::size_t, Result)> deliver;

    /// Returns false if it was cancelled. A batch has at most `largest` runs.
    bool run(std::size_t count, std::size_t largest, int threads, const core::precision& scalar,
             const controls& caller) const {
        thread_pool pool(std::min(thread_count(checked_threads(threads)), count), scalar);
        // A block holds the runs and the results of several batches for each thread.
        const std::size_t block = 16 * largest * pool.size();
        for (std::size_t first = 0; first < count; first += block)
            if (!run_block(first, std::min(block, count - first), largest, pool, [&](std::size_t done) {
                    caller.show(static_cast<double>(first + done) / static_cast<double>(count) * 0.999);
                    return !caller.cancels();
                }))
                return false;
        caller.show(1);
        return true;
    }

private:
    struct batch {
        std::optional<exact> key;
        std::vector<std::size_t> places{};
        std::vector<Run> runs{};
    };

    bool run_block(std::size_t first, std::size_t count, std::size_t largest, thread_pool& pool,
                   const std::function<bool(std::size_t)>& goes_on) const {
        // Lanes need some dozens of runs each, and threads several batches each.
        const std::size_t size = std::min(
            std::max(count / (4 * pool.size()), std::min<std::size_t>(count / pool.size() + 1, 16)), largest);
        std::vector<batch> batches;
        std::map<std::optional<exact>, std::size_t> open;
        for (std::size_t k = 0; k < count; ++k) {
            if (k % 4096 == 0 && !goes_on(0)) return false;
            auto [run, key] = prepare(first + k);
            auto [place, is_new] = open.try_emplace(key);
            if (is_new || batches[place->second].runs.size() == size) {
                place->second = batches.size();
                batches.push_back({std::move(key)});
            }
            batches[place->second].places.push_back(k);
            batches[place->second].runs.push_back(std::move(run));
        }

        std::vector<Result> results(count);
        std::vector<std::atomic<bool>> is_ready(count);
        std::atomic<std::size_t> done = 0;
        stop_flag stop = false;
        std::future<void> working = std::async(std::launch::async, [&, bits = working_bits()] {
            const default_float_mode mode;
            const bits_scope scope(bits);
            pool.for_each(batches.size(), 1,
                          [&](std::size_t number, std::size_t /*round*/, std::size_t /*worker*/) {
                              if (stop) return;
                              const threads_scope alone(1);
                              batch& own = batches[number];
                              std::vector<Result> found = measure(std::move(own.runs), own.key, stop);
                              for (std::size_t k = 0; k < found.size() && !stop; ++k, ++done) {
                                  results[own.places[k]] = std::move(found[k]);
                                  is_ready[own.places[k]] = true;
                              }
                          });
        });
        try {
            std::size_t next = 0;
            for (bool is_over = false; !is_over;) {
                is_over = working.wait_for(std::chrono::milliseconds(100)) == std::future_status::ready;
                for (; next < count && is_ready[next]; ++next)
                    deliver(first + next, std::move(results[next]));
                if (!is_over && !goes_on(done)) stop = true;
            }
        } catch (...) {
            stop = true;
            throw;
        }
        working.get();
        return !stop;
    }
};

} // namespace furiko::detail
