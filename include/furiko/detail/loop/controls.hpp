#pragma once

#include <functional>
#include <furiko/detail/numbers/float_mode.hpp>
#include <furiko/numbers/precision.hpp>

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

} // namespace furiko::detail
