#pragma once

#include <algorithm>
#include <cstdint>
#include <furiko/detail/numbers/errors.hpp>
#include <furiko/detail/numbers/text.hpp>
#include <string>
#include <string_view>

// What can be wrong with the text of a model, and where.
namespace furiko::detail::ode {

inline constexpr std::size_t max_text = 64'000'000;  ///< bytes, also once the arrays are written out
inline constexpr std::int64_t max_array = 1'000'000; ///< also of a table or a sum
inline constexpr std::size_t max_nesting = 200;
inline constexpr std::size_t max_operations = 10'000'000;

/// Counts the bytes from the beginning of the text.
using position = std::uint32_t;

struct mistake : std::invalid_argument {
    mistake(position where, const std::string& cause) : std::invalid_argument(cause), place(where) {}

    position place;
};

/// No correction of the text can help with this one.
struct missing_feature : mistake {
    missing_feature(position where, const std::string& feature)
        : mistake(where, feature + " are not supported") {}
};

constexpr bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// Such as: line 3, column 7: unknown name "z", in: x' = y+z
inline std::string described(const mistake& found, std::string_view text) {
    const std::string_view before = text.substr(0, found.place);
    std::size_t line = 1;
    for (std::size_t i = 0; i < before.size(); ++i)
        if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n"))) ++line;
    const std::size_t first = before.find_last_of("\r\n") + 1;
    const std::size_t end = std::min(text.find_first_of("\r\n", before.size()), text.size());
    const auto column = 1 + std::count_if(before.begin() + first, before.end(),
                                          [](char byte) { return !continues_character(byte); });

    constexpr std::size_t shown = 120; // bytes on each side of the place
    const std::size_t from = before.size() - std::min(shown, before.size() - first);
    const std::size_t to = std::min(end, before.size() + shown);
    std::string quoted(trimmed(text.substr(from, to - from)));
    for (char& letter : quoted)
        if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
    return "line " + std::to_string(line) + ", column " + std::to_string(column) + ": " + found.what() +
           ", in: " + (from > first ? "..." : "") + quoted + (to < end ? "..." : "");
}

} // namespace furiko::detail::ode
