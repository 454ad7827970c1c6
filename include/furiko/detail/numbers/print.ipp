#pragma once

#include <furiko/numbers/print.hpp>
#include <vector>

namespace furiko {

namespace detail {

/// digits * 10^exponent
struct decimal {
    big_int digits;
    std::int64_t exponent;
};

inline std::string whole_text(big_int number) {
    if (number < 0) return '-' + whole_text(-number);
    constexpr std::uint64_t group = 1'000'000'000'000'000'000;
    std::vector<std::uint64_t> groups;
    while (number >= group) {
        auto [above, rest] = big_int::divided(number, group);
        groups.push_back(static_cast<std::uint64_t>(rest));
        number = std::move(above);
    }
    std::string text = std::to_string(static_cast<std::uint64_t>(number));
    for (; !groups.empty(); groups.pop_back()) text += std::to_string(group + groups.back()).substr(1);
    return text;
}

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
    std::string text = whole_text(number.digits);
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

FURIKO_INLINE std::string rounded_text(const any_bits& value, int digits) {
    require(digits >= 1 && digits <= max_bits, "the number of digits must be from 1 to 65536");
    if (isnan(value)) return "nan";
    if (value == 0) return "0";
    const bits_scope enough(binary_digits(digits) + 64);
    return layout(value < 0, to_decimal(value, digits));
}

FURIKO_INLINE std::string shortest_text(const any_bits& value, const core::precision& held) {
    if (isnan(value) || value == 0) return rounded_text(value, 1);
    // A number that was typed, such as 0.1, needs no more digits than it came with.
    const bits_scope enough(held.stored_bits() + 64);
    const decimal shorter = to_decimal(value, decimal_digits(held.bits()) - 1);
    if (held.rounded(times_power_of_ten(wide::make(shorter.digits), shorter.exponent)) == abs(value))
        return layout(value < 0, shorter);
    return rounded_text(value, decimal_digits(held.stored_bits()) + 2);
}

} // namespace detail

FURIKO_INLINE std::string to_string(const core::real& x) {
    return x.is_double() ? to_string(x.as<double>()) : detail::shortest_text(x.as<any_bits>(), x.bits());
}

FURIKO_INLINE std::string to_string(const core::real& x, int digits) {
    return x.is_double() && !isfinite(x) ? to_string(x) : to_string(x.as<any_bits>(), digits);
}

FURIKO_INLINE std::string duration_text(double seconds) {
    std::pair<double, const char*> unit{1, " seconds"};
    for (const auto& larger :
         {std::pair{60.0, " minutes"}, {3600.0, " hours"}, {86'400.0, " days"}, {3.156e7, " years"}})
        if (seconds >= 2 * larger.first) unit = larger;
    return furiko::to_string(seconds / unit.first, 2) + unit.second;
}

FURIKO_INLINE std::string to_string(const exact& x) {
    using detail::fraction;
    if (x == 0) return "0";
    const std::int64_t places = detail::bit_length(fraction::denominator(x));
    const detail::big_int scaled =
        fraction::numerator(x) * detail::whole_power(detail::big_int(10), static_cast<std::uint64_t>(places));
    if (scaled % fraction::denominator(x) == 0)
        return detail::layout(x < 0, {abs(scaled) / fraction::denominator(x), -places});
    return detail::whole_text(fraction::numerator(x)) + '/' + detail::whole_text(fraction::denominator(x));
}

FURIKO_INLINE std::string to_string(const exact& x, int digits, round_to side) {
    using namespace detail;
    require(digits >= 1 && digits <= max_bits, "the number of digits must be from 1 to 65536");
    if (x == 0) return "0";
    const bits_scope enough(binary_digits(digits) + 64);
    const bool outward = (side == round_to::above) == (x > 0);
    const big_int limit = whole_power(big_int(10), static_cast<std::uint64_t>(digits));
    // Rounding to nearest may have carried into a further digit, so the search starts one place lower.
    for (std::int64_t exponent = to_decimal(x.as<any_bits>(), digits).exponent - 1;; ++exponent) {
        const exact power =
            fraction::make(whole_power(big_int(10), static_cast<std::uint64_t>(std::abs(exponent))));
        const exact scaled = exponent < 0 ? abs(x) * power : abs(x) / power;
        const big_int whole =
            fraction::truncated(scaled) + (outward && fraction::denominator(scaled) != 1 ? 1 : 0);
        if (whole < limit) return layout(x < 0, {whole, exponent});
    }
}

} // namespace furiko
