#pragma once

#include <charconv>
#include <furiko/detail/io/ode/statement.hpp>
#include <optional>

// Arrays are a shorthand: x[1..3]' = x[j-1] stands for three statements, about x1, x2 and x3.
namespace furiko::detail::ode {

struct index_range {
    std::int64_t first, last;
};

/// Few enough digits that the product of two cannot overflow.
inline std::optional<std::int64_t> whole_number(std::string_view text) {
    text = trimmed(text);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || text.size() > 9) return {};
    return value;
}

/// Calls use(text between the brackets, where they open) for each pair, and keep(i) for each other character.
template <class Use, class Keep>
void for_each_index(const statement& line, const Use& use, const Keep& keep) {
    for (std::size_t i = 0; i < line.text.size(); ++i) {
        if (line.text[i] != '[') {
            keep(i);
            continue;
        }
        const std::size_t close = line.text.find(']', i);
        if (close == std::string::npos) throw mistake(line.places[i], "this bracket [ is never closed");
        use(std::string_view(line.text).substr(i + 1, close - i - 1), i);
        i = close;
    }
}

inline std::optional<index_range> range_of(const statement& line) {
    std::optional<index_range> range;
    const auto read = [&](std::string_view index, std::size_t open) {
        const std::size_t dots = index.find("..");
        if (dots == std::string_view::npos) return;
        const position place = line.places[open];
        if (range) throw mistake(place, "a line can have only one range: write [j] for its index");
        const auto first = whole_number(index.substr(0, dots)),
                   last =
                       whole_number(index.substr(std::min(index.find_first_not_of('.', dots), index.size())));
        if (!first || !last)
            throw mistake(place,
                          "a range takes two whole numbers such as [1..10], and an array has a limit of a "
                          "million entries");
        if (std::abs(*last - *first) >= max_array)
            throw mistake(place, "an array has a limit of a million entries");
        range = {*first, *last};
    };
    for_each_index(line, read, [](std::size_t) {});
    return range;
}

inline std::int64_t index_value(std::string_view index, std::optional<std::int64_t> j, position place) {
    if (const auto number = whole_number(index)) return *number;
    if (!j) throw mistake(place, "an index such as [j] needs a range, as in x[1..10], or a % block");
    index = trimmed(index);
    if (index.find("..") != std::string_view::npos) return *j;
    if (!index.empty() && lowered(index[0]) == 'j') {
        const std::string_view rest = trimmed(index.substr(1));
        if (rest.empty()) return *j;
        if (const auto other = whole_number(rest.substr(1)); other && *other >= 0) {
            if (rest[0] == '+') return *j + *other;
            if (rest[0] == '-') return *j - *other;
            if (rest[0] == '*') return *j * *other;
        }
    }
    throw mistake(place, "an index has one of the forms [3], [j], [j+3], [j-3] and [j*3]");
}

/// The statement with a number in place of each index.
inline statement written_out(const statement& line, std::optional<std::int64_t> j) {
    statement plain;
    const auto put = [&](std::string_view index, std::size_t open) {
        const position place = line.places[open];
        const std::int64_t value = index_value(index, j, place);
        // XPPAUT would read x-1 for x[-1], and -(2^2) for [-2]^2.
        const std::string_view after = trimmed(std::string_view(line.text).substr(open + index.size() + 2));
        const bool ends_name = !plain.text.empty() && continues_name(plain.text.back());
        if (value < 0 && (ends_name || after.starts_with('^') || after.starts_with("**")))
            throw mistake(place, "this index becomes " + std::to_string(value) +
                                     (ends_name ? ", which no name can end in"
                                                : ", so its power is ambiguous: put it in round brackets"));
        plain.append(std::to_string(value), place);
    };
    for_each_index(line, put, [&](std::size_t i) { plain.append({&line.text[i], 1}, line.places[i]); });
    return plain;
}

} // namespace furiko::detail::ode
