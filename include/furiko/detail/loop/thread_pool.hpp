#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <furiko/detail/basics/cores.hpp>
#include <furiko/detail/loop/executor.hpp>
#include <furiko/detail/numbers/float_mode.hpp>
#include <furiko/numbers/real.hpp>
#include <mutex>
#include <thread>
#include <vector>

namespace furiko::detail {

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
        threads_per_task_ = static_cast<int>(std::max<std::size_t>(
            thread_count(threads_scope::asked()) / std::clamp<std::size_t>(count, 1, size()), 1));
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
        const threads_scope share(threads_per_task_);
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
    int threads_per_task_ = 1; ///< more where there are fewer tasks than threads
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
