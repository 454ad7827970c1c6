#pragma once

#include <functional>
#include <furiko/detail/numbers/float_mode.hpp>
#include <furiko/numbers/real.hpp>

namespace furiko::detail {

/// The caller's `.progress` and `.cancelled`. They run in the caller's precision and rounding mode.
class controls {
public:
    controls() = default;
    template <class Options>
    explicit controls(const Options& options) : progress_(options.progress), cancelled_(options.cancelled) {}

    bool is_watched() const { return progress_ || cancelled_; }

    controls without_progress() const {
        controls quiet = *this;
        quiet.progress_ = nullptr;
        return quiet;
    }

    void show(double fraction) const {
        const bits_scope scope(caller_bits_);
        const host_float_mode mode;
        if (progress_) progress_(fraction);
    }
    bool cancels() const {
        const bits_scope scope(caller_bits_);
        const host_float_mode mode;
        return cancelled_ && cancelled_();
    }

private:
    std::function<void(double)> progress_;
    std::function<bool()> cancelled_;
    int caller_bits_ = working_bits();
};

/// Thrown where the caller cancels a run within a segment, whose work is then dropped.
struct segment_given_up {};

/// Gives a point to a function of the caller, as it is found.
template <class Receiver, class Point>
void in_callers_mode(const core::precision& scalar, const Receiver& found, const Point& point) {
    const bits_scope scope(scalar.working_bits);
    const host_float_mode mode;
    found(point);
}

} // namespace furiko::detail
