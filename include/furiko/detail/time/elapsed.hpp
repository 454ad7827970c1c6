#pragma once

#include <furiko/detail/time/double_double.hpp>
#include <furiko/numbers/exact.hpp>
#include <optional>

namespace furiko::detail {

/// A time with twice the bits of a run, before the point and after it.
inline any_bits precise_time(const exact& time, int bits) {
    if (const auto parts = fraction::in_doubles(time);
        parts && bit_length(fraction::denominator(time)) == 1 + trailing_zeros(fraction::denominator(time)))
        return (*parts)[0] / (*parts)[1];
    const bits_scope scope(2 * bits + 32 + static_cast<int>(bit_length(abs(fraction::truncated(time)))));
    return time.as<any_bits>();
}

/// Counts the time of a run in T as the distance from its start, in twice the run's length. So neither a late
/// start nor a long span costs a step any digits.
template <scalar T>
class elapsed_time {
public:
    using distance = std::conditional_t<std::same_as<T, double>, double_double, any_bits>;

    elapsed_time(const exact& from, const exact& until, int bits)
        : from_(from), direction_(until < from ? -1 : 1), bits_(std::max(2 * bits + 32, 96)),
          origin_(precise_time(from, bits)), end_(precise_time(until, bits)), span_(to(until)),
          // A feature that is briefer than this is past what the state could show of it.
          finest_(power_of_two<T>(-std::clamp(2 * bits - 8, 64, bits + 64))),
          last_bits_(power_of_two<T>(std::min(10 - bits, -43))) {
        require(in_range(rounded(span_)), "the length of a run must lie within the range of the scalar type");
    }

    const exact& from() const { return from_; }
    int direction() const { return direction_; }
    /// Of the arithmetic on distances.
    int bits() const { return std::same_as<T, double> ? 102 : bits_; }
    const distance& span() const { return span_; }

    distance to(const exact& time) const {
        if constexpr (std::same_as<T, double>)
            if (const auto parts = fraction::in_doubles(from_ == 0 ? time : time - from_))
                return double_double::quotient(std::abs((*parts)[0]), (*parts)[1]);
        const bits_scope scope(bits_);
        return distance(abs(time - from_).template as<any_bits>());
    }

    /// A member holds the time itself, exactly. These two convert.
    distance to(const any_bits& time) const {
        // A span may be too short to tell the two ends apart.
        return time == end_ && time != origin_ ? span_ : distance(abs(exact_sum(time, -origin_)));
    }
    any_bits time_at(const distance& elapsed) const {
        if (elapsed == span_) return end_;
        const auto length = static_cast<any_bits>(elapsed);
        return exact_sum(origin_, direction_ < 0 ? -length : length);
    }

    /// The same in double, without the detour.
    double rounded_time_at(const double_double& elapsed) const {
        if (static_cast<double>(near_origin_) == 0 && direction_ > 0) return static_cast<double>(elapsed);
        return static_cast<double>(direction_ < 0 ? near_origin_ - elapsed : near_origin_ + elapsed);
    }

    /// Never past the end.
    distance after(const distance& elapsed, const T& length) const {
        const bits_scope scope(bits_);
        if constexpr (std::same_as<T, double>)
            return std::min(elapsed + length, span_);
        else
            return std::min(elapsed + widen(length), span_);
    }
    T between(const distance& earlier, const distance& later) const {
        return rounded([&] {
            const bits_scope scope(bits_);
            return later - earlier;
        }());
    }

    /// What is left of the run, if a step of this length reaches its end.
    std::optional<T> remaining_if_within(const distance& elapsed, const T& length) const {
        // Most steps end so far from it that the leading parts decide.
        if constexpr (std::same_as<T, double>)
            if (rounded(elapsed) + length < rounded(span_) * (1 - 0x1p-50)) return {};
        const T remaining = between(elapsed, span_);
        return remaining <= length ? std::optional(remaining) : std::nullopt;
    }

    /// The shortest step that counts as an advance.
    T resolution(const distance& elapsed) const { return rounded(elapsed) * finest_; }

    /// A step that the scalar hardly tells from none. No run gets far by such steps.
    T last_bits(const distance& elapsed) const { return rounded(elapsed) * last_bits_; }

    static T rounded(const distance& x) {
        if constexpr (std::same_as<T, double>)
            return static_cast<double>(x);
        else
            return narrow<T>(x);
    }

private:
    exact from_;
    int direction_;
    int bits_;
    any_bits origin_, end_;
    double_double near_origin_{origin_};
    distance span_;
    T finest_, last_bits_;
};

} // namespace furiko::detail
