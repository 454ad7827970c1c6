#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <furiko/core/exact.hpp>
#include <ostream>
#include <string>

namespace furiko {
namespace detail {

/// digits * 10^exponent
struct decimal {
    big_int digits;
    std::int64_t exponent;
};

inline any_bits times_power_of_ten(const any_bits& x, std::int64_t exponent) {
    const any_bits power = pow(any_bits(10), std::abs(exponent));
    return exponent >= 0 ? x * power : x / power;
}

/// |x| to `count` significant digits. The working precision must exceed that many.
inline decimal to_decimal(const any_bits& x, int count) {
    const big_int limit = whole_power(big_int(10), static_cast<std::uint64_t>(count));
    for (auto exponent = static_cast<std::int64_t>(std::floor(log10_size(x) - 1e-5)) + 1 - count;;
         ++exponent) {
        const any_bits whole = nearbyint(times_power_of_ten(abs(x), -exponent));
        big_int digits = shifted(wide::magnitude(whole), wide::exponent(whole));
        if (digits < limit) return {std::move(digits), exponent};
    }
}

/// Positional where that is short, else scientific, and without trailing zeros.
inline std::string layout(bool negative, const decimal& number) {
    std::string text = number.digits.str();
    const std::int64_t point = static_cast<std::int64_t>(text.size()) + number.exponent;
    text.erase(text.find_last_not_of('0') + 1);
    if (point < -4 || point > 21) {
        if (text.size() > 1) text.insert(1, 1, '.');
        text.append("e").append(std::to_string(point - 1));
    } else if (point <= 0) {
        text = std::string("0.").append(static_cast<std::size_t>(-point), '0').append(text);
    } else if (const auto whole = static_cast<std::size_t>(point); whole < text.size()) {
        text.insert(whole, 1, '.');
    } else {
        text.resize(whole, '0');
    }
    return negative ? '-' + text : text;
}

inline int decimal_digits(int bits) { return static_cast<int>(std::int64_t{bits} * 30'103 / 100'000); }
inline int binary_digits(int digits) {
    return static_cast<int>(std::int64_t{digits} * 332'193 / 100'000) + 1;
}

} // namespace detail

/// x rounded to a number of significant digits, in any locale.
template <scalar T>
std::string to_string(const T& x, int digits) {
    detail::require(digits >= 1 && digits <= max_bits, "the number of digits must be from 1 to 16384");
    const any_bits value = detail::widen(x);
    if (isnan(value)) return "nan";
    if (value == 0) return "0";
    const detail::bits_scope enough(detail::binary_digits(digits) + 64);
    return detail::layout(value < 0, detail::to_decimal(value, digits));
}

/// Text from which `parse<T>` gives the same number back, in any locale.
template <scalar T>
std::string to_string(const T& x) {
    if constexpr (detail::hardware_float<T>) {
        std::array<char, 64> text{};
        return {text.data(), std::to_chars(text.data(), text.data() + text.size(), x == 0 ? 0 : x).ptr};
    } else {
        const int bits = detail::scalar_traits<T>::stored_bits();
        const any_bits value = detail::widen(x);
        if (isnan(value) || value == 0) return furiko::to_string(x, 1);
        // A number that was typed, such as 0.1, needs no more digits than it came with.
        const int few = detail::decimal_digits(bits_of<T>()) - 1;
        const auto [digits, read_back] = [&] {
            const detail::bits_scope enough(bits + 64);
            const detail::decimal shorter = detail::to_decimal(value, few);
            return std::pair{
                shorter, detail::times_power_of_ten(detail::wide::make(shorter.digits), shorter.exponent)};
        }();
        if (detail::widen(detail::narrow<T>(read_back)) == abs(value))
            return detail::layout(value < 0, digits);
        return furiko::to_string(x, detail::decimal_digits(bits) + 2);
    }
}

/// A decimal where one is exact, else a fraction such as 8/3.
inline std::string to_string(const exact& x) {
    using detail::fraction;
    if (x == 0) return "0";
    const std::int64_t places = detail::bit_length(fraction::denominator(x));
    const detail::big_int scaled =
        fraction::numerator(x) * detail::whole_power(detail::big_int(10), static_cast<std::uint64_t>(places));
    if (scaled % fraction::denominator(x) == 0)
        return detail::layout(x < 0, {abs(scaled) / fraction::denominator(x), -places});
    return fraction::numerator(x).str() + '/' + fraction::denominator(x).str();
}

inline std::ostream& operator<<(std::ostream& out, const exact& x) { return out << to_string(x); }

/// Prints as many significant digits as the stream's precision says.
template <std::same_as<any_bits> T>
std::ostream& operator<<(std::ostream& out, const T& x) {
    return out << to_string(x, static_cast<int>(std::clamp<std::streamsize>(out.precision(), 1, max_bits)));
}

} // namespace furiko
