#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/basics/state.hpp>
#include <furiko/detail/methods/runge_kutta/tolerances.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// A wider scalar has no end to its range at which a decay would stop, so it is given one. That is well below
/// a double's, and more bits move it further down.
constexpr int least_wide_exponent(int bits) { return -1536 - 4 * bits; }

/// How large an error each component may have.
template <scalar T>
class error_scale {
public:
    error_scale(const tolerances& given, std::size_t size)
        : from_rounding(size), relative_(given.relative.as<T>()),
          absolute_(given.absolute.value_or(0).as<T>()) {
        if constexpr (hardware_float<T>) {
            // A subnormal number is rounded to the last place of the smallest normal one.
            using limits = std::numeric_limits<T>;
            least_size_ = relative_ * limits::min() + 16 * limits::denorm_min();
            absolute_ += 4 * least_size_;
        } else {
            least_size_ = relative_ * power_of_two<T>(least_wide_exponent(bits_of<T>()));
        }
    }

    /// What rounding does to each component in the present attempt, where that matters.
    std::vector<T> from_rounding;

    /// A start below that end is in very small units, and is followed wherever it goes.
    void start_at([[maybe_unused]] std::span<const T> x) {
        using std::abs;
        if constexpr (!hardware_float<T>)
            has_end_ = std::all_of(x.begin(), x.end(),
                                   [&](const T& each) { return each == 0 || abs(each) >= least_size_; });
    }

    /// For a component that goes from one value to another.
    T operator()(std::size_t i, const T& from, const T& to) const {
        using std::abs;
        T allowed = relative_ * std::max<T>(abs(from), abs(to)) + (absolute_ + from_rounding[i]);
        if constexpr (!hardware_float<T>)
            if (from == 0 && has_end_) allowed += 4 * least_size_;
        return allowed;
    }
    /// An error in units of what is allowed. Dividing by a subnormal number is slow, so zero is spared that.
    T share(const T& error, std::size_t i, const T& from, const T& to) const {
        using std::abs;
        return error == 0 ? error : T(abs(error) / (*this)(i, from, to));
    }
    const T& relative() const { return relative_; }

    /// A component that sinks below the least size becomes zero, or a decay would have to be followed for
    /// ever. It leaves zero only by passing that size.
    bool vanishes(const T& to) const {
        using std::abs;
        return abs(to) < least_size_ && to != 0 && has_end_;
    }

private:
    T relative_, absolute_, least_size_;
    bool has_end_ = true;
};

} // namespace furiko::detail
