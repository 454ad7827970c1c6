#pragma once

#include <functional>
#include <furiko/numbers/exact.hpp>
#include <vector>

// The numbers of the core. They carry their precision, where the typed calls have it in a type.
namespace furiko::core {

/// The precision of a run's results.
class precision {
public:
    /// 53 bits are double, and any other number is a software float like `any_bits`.
    precision(int bits = 53);

    /// That of a scalar, as it is now.
    template <scalar T>
    static precision of() {
        using traits = detail::scalar_traits<T>;
        precision made(traits::bits(), traits::stored_bits(), detail::working_bits());
        made.thread_setup = traits::thread_setup;
        made.thread_cleanup = traits::thread_cleanup;
        made.has_nan = traits::has_nan;
        if constexpr (detail::hardware_float<T>) made.range = std::numeric_limits<T>::max_exponent;
        if constexpr (detail::hardware_float<T> || !traits::has_nan)
            made.round_ = [](const any_bits& x) { return traits::widen(traits::narrow(x)); };
        return made;
    }

    int bits() const { return bits_; }
    bool is_double() const { return is_hardware() && bits_ == 53; }

    // The rest is for the library.
    bool is_hardware() const { return range != detail::range_exponent; }
    int stored_bits() const { return stored_bits_; }
    /// To the nearest number. One that is out of range becomes NaN or zero.
    any_bits rounded(const any_bits& x) const;
    any_bits rounded(const exact& x) const;

    int working_bits; ///< of `any_bits` in the caller's model, events and observers
    std::int64_t range = detail::range_exponent; ///< its values are below 2^this
    bool has_nan = true;
    std::function<void()> (*thread_setup)() = detail::scalar_traits<any_bits>::thread_setup;
    void (*thread_cleanup)() = detail::scalar_traits<any_bits>::thread_cleanup;

private:
    precision(int bits, int stored_bits, int working)
        : working_bits(working), bits_(bits), stored_bits_(stored_bits) {}

    int bits_, stored_bits_;
    any_bits (*round_)(const any_bits&) = nullptr; ///< if that is not simply to so many bits
};

/// A number with the bits that it has. Nothing that is read from it depends on a `precision_scope`.
class real {
public:
    real() = default;
    /// Rounds once.
    real(const any_bits& x, const precision& wanted);
    real(const exact& x, const precision& wanted);

    template <scalar T>
    explicit real(const T& x) : is_double_(detail::at_most_double<T>), bits_(bits_of<T>()) {
        if constexpr (detail::at_most_double<T>)
            narrow_ = x;
        else
            wide_ = detail::widen(x);
    }

    int bits() const { return bits_; }

    /// The nearest T, and as `any_bits` the value itself. Where T has no infinity, that is past 1e100000.
    template <scalar T>
    T as() const {
        if constexpr (detail::hardware_float<T>)
            return is_double_ ? static_cast<T>(narrow_) : static_cast<T>(wide_);
        else if constexpr (std::same_as<T, any_bits>)
            return widened();
        else if constexpr (requires { detail::scalar_traits<T>::infinity(); })
            return std::isinf(narrow_) ? detail::scalar_traits<T>::infinity() : detail::narrow<T>(widened());
        else
            return detail::narrow<T>(widened());
    }
    explicit operator double() const { return as<double>(); }
    /// Throws std::invalid_argument unless it is finite.
    exact exact_value() const;

    friend bool isfinite(const real& x) {
        return x.is_double_ ? std::isfinite(x.narrow_) : detail::in_range(x.wide_);
    }
    friend std::partial_ordering operator<=>(const real& a, const real& b) {
        return a.is_double_ && b.is_double_ ? a.narrow_ <=> b.narrow_ : a.widened() <=> b.widened();
    }
    friend bool operator==(const real& a, const real& b) { return std::is_eq(a <=> b); }

    // For the library, which fills the same sample again and again.
    bool is_double() const { return is_double_; }
    void assign(const any_bits& x, const precision& wanted);
    void assign(double x, const precision& wanted) {
        if (!wanted.is_double()) return assign(any_bits(x), wanted);
        narrow_ = x;
        is_double_ = true;
        bits_ = 53;
    }

private:
    any_bits widened() const;

    any_bits wide_;
    double narrow_ = 0;
    bool is_double_ = true;
    int bits_ = 53;
};

using state = std::vector<real>;

} // namespace furiko::core

namespace furiko::detail {

core::state reals(std::span<const any_bits> values, const core::precision& wanted);

/// While it lives, a call of the core computes as its precision says, whatever the caller's thread has set.
struct core_scope {
    explicit core_scope(const core::precision& wanted) : bits(wanted.working_bits) {}
    default_float_mode mode;
    bits_scope bits;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/real.ipp>
#endif
