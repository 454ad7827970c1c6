#pragma once

#include <array>
#include <charconv>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/numbers/real.hpp>
#include <ostream>
#include <string>

namespace furiko {
namespace detail {

std::string rounded_text(const any_bits& value, int digits);
/// Text that gives the same number back in this precision.
std::string shortest_text(const any_bits& value, const core::precision& held);

/// libc++ prints a long double as if it were a double.
#ifdef _LIBCPP_VERSION
template <class T>
concept has_to_chars = at_most_double<T>;
#else
template <class T>
concept has_to_chars = hardware_float<T>;
#endif

inline int decimal_digits(int bits) { return static_cast<int>(std::int64_t{bits} * 30'103 / 100'000); }
inline int binary_digits(int digits) {
    return static_cast<int>(std::int64_t{digits} * 332'193 / 100'000) + 1;
}

} // namespace detail

/// x rounded to a number of significant digits, in any locale.
template <scalar T>
std::string to_string(const T& x, int digits) {
    return detail::rounded_text(detail::widen(x), digits);
}

/// Text from which `parse<T>` gives the same number back, in any locale.
template <scalar T>
std::string to_string(const T& x) {
    if constexpr (detail::has_to_chars<T>) {
        std::array<char, 64> text{};
        return {text.data(), std::to_chars(text.data(), text.data() + text.size(), x == 0 ? 0 : x).ptr};
    } else {
        return detail::shortest_text(detail::widen(x), core::precision::of<T>());
    }
}

/// These two print a number of the core, the first with the digits of its own precision.
std::string to_string(const core::real& x);
std::string to_string(const core::real& x, int digits);

/// A decimal where one is exact, else a fraction such as 8/3.
std::string to_string(const exact& x);

/// Such as "3 minutes".
std::string duration_text(double seconds);

enum class round_to { below, above };

/// A bound on x with this many significant digits.
std::string to_string(const exact& x, int digits, round_to side);

template <scalar T>
std::string to_string(const T& x, int digits, round_to side) {
    return to_string(exact(x), digits, side);
}

inline std::ostream& operator<<(std::ostream& out, const exact& x) { return out << to_string(x); }

/// Prints as many significant digits as the stream's precision says.
template <std::same_as<any_bits> T>
std::ostream& operator<<(std::ostream& out, const T& x) {
    return out << to_string(x, static_cast<int>(std::clamp<std::streamsize>(out.precision(), 1, max_bits)));
}

namespace core {

using furiko::to_string;
inline std::ostream& operator<<(std::ostream& out, const real& x) { return out << to_string(x); }

} // namespace core
} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/numbers/print.ipp>
#endif
