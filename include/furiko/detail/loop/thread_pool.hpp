#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <furiko/detail/loop/executor.hpp>
#include <furiko/detail/numbers/float_mode.hpp>
#include <furiko/numbers/real.hpp>
#include <mutex>
#include <thread>
#include <vector>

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

/// Threads that wait between jobs, so that their caches of constants last. The caller is worker 0.
class thread_pool final : public task_team {
public:
    /// Each thread computes in this precision as the calling one does.
    thread_pool(std::size_t workers, const core::precision& scalar) {
        try {
            for (std::size_t worker = 1; worker < workers; ++worker)
                threads_.emplace_back(
                    [this, worker, scalar, setup = scalar.thread_setup(), bits = working_bits()] {
                        const default_float_mode mode;
                        if (setup) setup();
                        working_bits() = bits;
                        serve(worker);
                        scalar.thread_cleanup();
                    });
        } catch (...) {
            end_threads();
            throw;
        }
    }
    thread_pool(const thread_pool&) = delete;
    thread_pool& operator=(const thread_pool&) = delete;
    ~thread_pool() override { end_threads(); }

    std::size_t size() const override { return threads_.size() + 1; }

    /// After an exception no further task starts, and it is thrown here once all workers are idle.
    void for_each(std::size_t count, std::size_t rounds, const task& job) override {
        std::unique_lock lock(mutex_);
        task_ = &job;
        count_ = count;
        total_ = count * rounds;
        rounds_done_ = std::vector<std::atomic<std::size_t>>(rounds > 1 ? count : 0);
        has_failed_ = false;
        next_ = 0;
        busy_ = threads_.size();
        ++generation_;
        changed_.notify_all();
        lock.unlock();
        work(0);
        lock.lock();
        changed_.wait(lock, [&] { return busy_ == 0; });
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

private:
    /// The libc++ of many Macs has no std::jthread.
    void end_threads() {
        {
            const std::lock_guard lock(mutex_);
            is_ending_ = true;
        }
        changed_.notify_all();
        for (std::thread& each : threads_) each.join();
    }

    void serve(std::size_t worker) {
        std::unique_lock lock(mutex_);
        for (std::size_t seen = 0;; ++seen) {
            changed_.wait(lock, [&] { return generation_ != seen || is_ending_; });
            if (is_ending_) return;
            lock.unlock();
            work(worker);
            lock.lock();
            if (--busy_ == 0) changed_.notify_all();
        }
    }

    void work(std::size_t worker) {
        try {
            for (std::size_t number = next_++; number < total_; number = next_++) {
                const std::size_t index = number % count_, round = number / count_;
                while (round > 0 && rounds_done_[index] < round && !has_failed_) std::this_thread::yield();
                if (has_failed_) return;
                (*task_)(index, round, worker);
                if (!rounds_done_.empty()) ++rounds_done_[index];
            }
        } catch (...) {
            has_failed_ = true;
            const std::lock_guard lock(mutex_);
            if (!error_) error_ = std::current_exception();
        }
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    const task* task_ = nullptr;
    std::size_t count_ = 0, total_ = 0;
    std::vector<std::atomic<std::size_t>> rounds_done_;
    std::atomic<bool> has_failed_ = false;
    std::atomic<std::size_t> next_ = 0;
    std::size_t busy_ = 0;
    std::size_t generation_ = 0;
    std::exception_ptr error_;
    bool is_ending_ = false;
    std::vector<std::thread> threads_;
};

} // namespace furiko::detail
