#pragma once

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

namespace furiko {

/// While it lives, Ctrl-C and SIGTERM ask a run to stop instead of ending the process: pass
/// `.cancelled = std::ref(signals)`. Another Ctrl-C, a second or more later, ends the process at once.
class stop_signals {
public:
    [[nodiscard]] stop_signals() {
        if (alive_++ == 0) asked_at_ = 0;
        struct sigaction action {};
        action.sa_handler = note;
        action.sa_flags = SA_RESTART;
        sigemptyset(&action.sa_mask);
        sigaction(SIGINT, &action, &earlier_interrupt_);
        sigaction(SIGTERM, &action, &earlier_terminate_);
    }
    stop_signals(const stop_signals&) = delete;
    stop_signals& operator=(const stop_signals&) = delete;
    ~stop_signals() {
        sigaction(SIGINT, &earlier_interrupt_, nullptr);
        sigaction(SIGTERM, &earlier_terminate_, nullptr);
        --alive_;
    }

    /// Whether one of the signals has come.
    bool operator()() const { return asked_at_ != 0; }

private:
    static void note(int number) {
        timespec clock{};
        clock_gettime(CLOCK_MONOTONIC, &clock);
        const std::int64_t now = 1 + std::int64_t{clock.tv_sec} * 1000 + clock.tv_nsec / 1'000'000;
        // Wrappers such as timeout deliver one signal twice, which must not cost the checkpoint.
        std::int64_t first = 0;
        if (asked_at_.compare_exchange_strong(first, now) || number != SIGINT || now - first < 1000) return;
        std::signal(SIGINT, SIG_DFL);
        std::raise(SIGINT);
    }

    static inline std::atomic<std::int64_t> asked_at_ = 0; // in milliseconds
    static inline std::atomic<int> alive_ = 0;
    struct sigaction earlier_interrupt_ {};
    struct sigaction earlier_terminate_ {};
};

} // namespace furiko
