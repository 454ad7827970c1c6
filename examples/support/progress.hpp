#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <utility>

namespace examples {

/// A bar with the time left, on standard error. On a terminal it appears once the work has lasted a moment,
/// and is wiped at the end. A log gets a line every ten minutes. Call it from one thread; pass it on with
/// std::ref.
class progress_bar {
public:
    explicit progress_bar(std::string label = "") : label_(std::move(label)) {}
    progress_bar(const progress_bar&) = delete;
    progress_bar& operator=(const progress_bar&) = delete;
    ~progress_bar() { clear(); }

    void operator()(double fraction) {
        if (!(fraction < 1)) return clear();
        fraction = std::max(fraction, 0.0);
        const clock::time_point now = clock::now();
        // A resumed run starts part of the way along, and a second pass starts again.
        if (fraction < first_fraction_) {
            first_fraction_ = fraction;
            start_ = drawn_ = now;
        }
        if (now - drawn_ < std::chrono::milliseconds(on_terminal_ ? 200 : 600'000) ||
            fraction == first_fraction_)
            return;
        drawn_ = now;

        const double elapsed = std::chrono::duration<double>(now - start_).count();
        const std::string left = duration(elapsed * (1 - fraction) / (fraction - first_fraction_));
        std::string bar(static_cast<std::size_t>(fraction * width), '#');
        bar.resize(width, '.');
        std::fprintf(stderr, on_terminal_ ? "\r%s%s[%s] %2d%%  %s left\033[K" : "%s%s[%s] %2d%%  %s left\n",
                     label_.c_str(), label_.empty() ? "" : " ", bar.c_str(), static_cast<int>(100 * fraction),
                     left.c_str());
        visible_ = on_terminal_;
    }

    /// Wipes the bar, so that other text can be printed.
    void clear() {
        if (std::exchange(visible_, false)) std::fputs("\r\033[K", stderr);
    }

private:
    using clock = std::chrono::steady_clock;
    static constexpr int width = 30;

    static std::string duration(double seconds) {
        const auto s = static_cast<long>(std::min(seconds, 1e9)) + 1;
        if (s < 60) return std::to_string(s) + " s";
        if (s < 3600) return std::to_string(s / 60) + " min " + std::to_string(s % 60) + " s";
        return std::to_string(s / 3600) + " h " + std::to_string(s / 60 % 60) + " min";
    }

    std::string label_;
    bool on_terminal_ = isatty(STDERR_FILENO) != 0;
    bool visible_ = false;
    double first_fraction_ = 1;
    clock::time_point start_, drawn_;
};

} // namespace examples
