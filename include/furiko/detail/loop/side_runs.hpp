#pragma once

#include <atomic>
#include <furiko/detail/loop/controls.hpp>
#include <future>
#include <vector>

namespace furiko::detail {

/// Runs on threads of their own, beside one on the caller's. Only that thread may ask the caller whether to
/// cancel, so these are cancelled when it leaves them.
class side_runs {
public:
    side_runs() = default;
    side_runs(const side_runs&) = delete;
    side_runs& operator=(const side_runs&) = delete;
    ~side_runs() { is_left_ = true; }

    void start(std::function<void(const controls&)> run) {
        runs_.push_back(std::async(std::launch::async, [this, run = std::move(run), bits = working_bits()] {
            const default_float_mode mode;
            const bits_scope scope(bits);
            const struct {
                std::function<void(double)> progress;
                std::function<bool()> cancelled;
            } options{{}, [this] { return is_left_.load(); }};
            run(controls(options));
        }));
    }

    /// Returns false if the caller cancels first. Throws what a run has thrown.
    bool wait(const controls& caller) {
        for (std::future<void>& each : runs_) {
            while (each.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready)
                if (caller.cancels()) return false;
            each.get();
        }
        return true;
    }

private:
    std::atomic<bool> is_left_ = false;
    std::vector<std::future<void>> runs_; ///< each waits for its thread when it is destroyed
};

} // namespace furiko::detail
