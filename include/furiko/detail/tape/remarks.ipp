#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/remarks.hpp>
#include <vector>

namespace furiko::detail {

/// The shortest decimal that rounds to x, if it has at most this many digits and differs from x.
template <std::floating_point Float>
std::string typed_decimal(Float x, const exact& value, int most_digits) {
    std::array<char, 32> buffer{};
    const auto written = [&](auto... format) {
        char* const first = buffer.data();
        return std::string(first, std::to_chars(first, first + buffer.size(), x, format...).ptr);
    };
    const std::string text = written(std::chars_format::scientific);
    const std::size_t mark = text.find('e');
    std::int64_t whole = 0;
    int digits = 0;
    for (const char letter : text.substr(0, mark)) {
        if (letter == '-' || letter == '.') continue;
        whole = 10 * whole + (letter - '0');
        ++digits;
    }
    if (digits > most_digits) return {};
    const int exponent = std::stoi(text.substr(mark + 1)) + 1 - digits;
    const exact power =
        fraction::make(whole_power(big_int(10), static_cast<std::uint64_t>(std::abs(exponent))));
    return abs(value) == (exponent < 0 ? whole / power : whole * power) ? "" : written();
}

/// As for 8.0 / 3.0.
inline std::string typed_fraction(double x, const exact& value) {
    for (int below = 3; below <= 100 && std::abs(x) < 1e6; ++below)
        if (const auto above = std::llround(x * below); static_cast<double>(above) / below == x)
            return exact(above) / below == value ? "" : std::to_string(above) + '/' + std::to_string(below);
    return {};
}

FURIKO_INLINE std::string short_list(std::string text, const std::vector<std::string>& items,
                                     const char* ending) {
    constexpr std::size_t most = 3;
    if (items.empty()) return {};
    for (std::size_t i = 0; i < std::min(items.size(), most); ++i)
        text.append(i == 0 ? "" : " and ").append(items[i]);
    if (items.size() > most) text += " and " + std::to_string(items.size() - most) + " more";
    return text + ending;
}

/// The few digits or the small denominator are what show that a number was typed and then rounded. About one
/// random double in ten thousand passes for such a number.
FURIKO_INLINE void model_remarks::note_constant(const exact& value, bool is_float) {
    const big_int& denominator = fraction::denominator(value);
    if (value == 0 || trailing_zeros(denominator) + 1 != bit_length(denominator)) return;
    const auto nearest = value.as<double>();
    if (!std::isfinite(nearest) || exact(nearest) != value) return;
    if (std::string text = is_float ? typed_decimal(static_cast<float>(nearest), value, 6)
                                    : typed_decimal(nearest, value, 12);
        !text.empty())
        rounded_.emplace(is_float ? 24 : 53, (is_float ? "the float " : "the double ") + text);
    else if (text = typed_fraction(nearest, value); !text.empty())
        rounded_.emplace(53, "the double nearest to " + text);
}

FURIKO_INLINE execution model_remarks::added_to(execution how, int run_bits) const {
    std::vector<std::string> numbers, rates;
    for (const auto& [bits, quoted] : rounded_)
        if (bits < run_bits) numbers.push_back(quoted);
    for (const std::size_t rate : unwritten_) rates.push_back("rate " + std::to_string(rate));
    warn(how, warning_kind::rounded_number,
         short_list("the model holds ", numbers,
                    ", rounded before the run and taken as it stands (an _exact literal is not rounded)"));
    warn(how, warning_kind::unwritten_rate,
         short_list("the model did not write ", rates, " at the start, and an unwritten rate is zero"));
    return how;
}

} // namespace furiko::detail
