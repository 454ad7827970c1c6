#pragma once

#include <cfenv>
#include <cstdint>
#include <utility>

// The host program may have set another rounding mode, traps, or flushing of small numbers to zero.
namespace furiko::detail {

#if defined(__x86_64__) && defined(__GNUC__)

inline constexpr unsigned sse_status_bits = 0x3f, sse_default_control = 0x1f80;

/// long double is computed by the x87 unit, which has a mode of its own.
inline bool has_default_float_mode() {
    std::uint16_t x87 = 0;
    asm volatile("fnstcw %0" : "=m"(x87));
    return (__builtin_ia32_stmxcsr() & ~sse_status_bits) == sse_default_control && (x87 & 0xf3fU) == 0x33fU;
}

inline void set_default_float_mode() {
    std::fesetenv(FE_DFL_ENV);
    __builtin_ia32_ldmxcsr(sse_default_control); // which MinGW's fesetenv leaves out
}

#else

/// Here that is not cheap to find out.
inline bool has_default_float_mode() { return false; }
inline void set_default_float_mode() { std::fesetenv(FE_DFL_ENV); }

#endif

/// While it lives, this thread rounds to nearest, underflows gradually and does not trap. The flags that it
/// raises meanwhile, but for that of an inexact result, end with it.
class default_float_mode {
public:
    default_float_mode() {
        if (has_default_float_mode()) return;
        std::fegetenv(&host_);
        set_default_float_mode();
        innermost() = this;
    }
    default_float_mode(const default_float_mode&) = delete;
    default_float_mode& operator=(const default_float_mode&) = delete;
    ~default_float_mode() {
        if (std::exchange(innermost(), outer_) == this)
            std::fesetenv(&host_);
        else if (const int raised = std::fetestexcept(serious_flags) & ~flags_; raised != 0)
            std::feclearexcept(raised);
    }

private:
    friend class host_float_mode;

    /// The last of these on this thread that has changed the mode.
    static default_float_mode*& innermost() {
        thread_local default_float_mode* last = nullptr;
        return last;
    }

    static constexpr int serious_flags = FE_ALL_EXCEPT & ~FE_INEXACT;

    default_float_mode* outer_ = innermost();
    int flags_ = std::fetestexcept(serious_flags);
    std::fenv_t host_{};
};

/// While it lives, the host's mode is back, for an observer or another function of the caller's. Whatever
/// that function sets ends with it.
class host_float_mode {
public:
    host_float_mode() {
        if (ours_ != nullptr) std::fesetenv(&ours_->host_);
    }
    host_float_mode(const host_float_mode&) = delete;
    host_float_mode& operator=(const host_float_mode&) = delete;
    ~host_float_mode() {
        if (!has_default_float_mode()) set_default_float_mode();
        default_float_mode::innermost() = ours_;
    }

private:
    default_float_mode* ours_ = std::exchange(default_float_mode::innermost(), nullptr);
};

} // namespace furiko::detail
