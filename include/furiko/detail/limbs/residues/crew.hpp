#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <furiko/detail/numbers/float_mode.hpp>
#include <mutex>
#include <thread>

namespace furiko::detail::limbs {

/// Threads for tasks of a few microseconds, which is too short for waking one. So they spin between tasks,
/// and sleep only after a long wait. The caller does part 0, and any part that its thread has not begun in
/// time.
class crew {
public:
    /// The task must not throw.
    crew(std::size_t parts, std::function<void(std::size_t part)> task) : task_(std::move(task)) {
        while (size() < parts) helpers_.emplace_back(task_, size());
    }

    std::size_t size() const { return helpers_.size() + 1; }

    void run() {
        for (helper& each : helpers_) each.post();
        task_(0);
        for (helper& each : helpers_) each.try_part();
        for (const helper& each : helpers_) each.wait();
    }

private:
    class alignas(64) helper {
    public:
        helper(const std::function<void(std::size_t)>& task, std::size_t part)
            : task_(task), part_(part), thread_([this] { serve(); }) {}
        helper(const helper&) = delete;
        helper& operator=(const helper&) = delete;
        ~helper() {
            state_ = ending;
            wake();
            thread_.join();
        }

        /// A thread that is just falling asleep may miss this task, but not the next.
        void post() {
            state_.store(posted, std::memory_order_release);
            if (is_asleep_.load(std::memory_order_relaxed)) wake();
        }
        bool try_part() {
            if (state expected = posted; state_.load(std::memory_order_relaxed) != posted ||
                                         !state_.compare_exchange_strong(expected, taken))
                return false;
            task_(part_);
            state_.store(idle, std::memory_order_release);
            return true;
        }
        void wait() const {
            for (std::uint64_t round = 0; state_.load(std::memory_order_acquire) != idle; ++round)
                relax(round);
        }

    private:
        enum state { idle, posted, taken, ending };

        /// After some microseconds, another thread may need the core more.
        static constexpr std::uint64_t spins = 1 << 16, yields = 1 << 12;
        static void relax(std::uint64_t round) {
            if (round >= spins) std::this_thread::yield();
        }

        void wake() {
            const std::lock_guard lock(mutex_);
            is_asleep_ = false;
            woken_.notify_one();
        }

        void serve() {
            const default_float_mode mode;
            for (std::uint64_t round = 0; state_ != ending; relax(round++)) {
                if (try_part()) round = 0;
                if (round < spins + yields) continue;
                std::unique_lock lock(mutex_);
                is_asleep_ = true;
                woken_.wait(lock, [&] { return !is_asleep_ || state_ == ending; });
                round = 0;
            }
        }

        std::atomic<state> state_ = idle;
        const std::function<void(std::size_t)>& task_;
        std::size_t part_;
        alignas(64) std::atomic<bool> is_asleep_ = false;
        std::mutex mutex_;
        std::condition_variable woken_;
        std::thread thread_;
    };

    std::function<void(std::size_t)> task_;
    std::deque<helper> helpers_;
};

} // namespace furiko::detail::limbs
