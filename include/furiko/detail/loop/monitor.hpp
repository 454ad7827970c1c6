#pragma once

#include <furiko/detail/loop/controls.hpp>
#include <furiko/detail/loop/stopwatch.hpp>

namespace furiko::detail {

/// For work that consists of many runs: calls the caller's `progress` and `cancelled` a few times a second.
class monitor {
public:
    explicit monitor(controls caller) : caller_(std::move(caller)) {}
    template <class Options>
    explicit monitor(const Options& options) : monitor(controls(options)) {}

    /// False if the work is to end. fraction() says how much is done.
    template <std::invocable Fraction>
    bool goes_on(const Fraction& fraction) {
        if (!caller_.is_watched() || clock_.seconds() < next_call_) return true;
        next_call_ = clock_.seconds() + 0.1;
        caller_.show(fraction());
        return !caller_.cancels();
    }

    void finish() const { caller_.show(1); }

private:
    controls caller_;
    stopwatch clock_;
    double next_call_ = 0;
};

} // namespace furiko::detail
