#pragma once

#include <functional>
#include <furiko/detail/io/ode/definitions.hpp>
#include <furiko/detail/io/ode/files.hpp>

namespace furiko::detail::ode {

/// Reads the file of a table, which has one number in each line: how many values there are, the first and the
/// last argument, and then the values.
class table_reader {
public:
    static sampled read(std::string_view text) {
        table_reader reader(text);
        using enum sampled::joining;
        std::string_view first = reader.field("the number of values");
        const char mark = lowered(first[0]);
        if (mark == 'i' || mark == 's') first.remove_prefix(1);
        const exact count = reader.number(first);
        if (first.find_first_of("eE") != std::string_view::npos &&
            reader.number(first.substr(0, first.find_first_of(".eE"))) != count)
            reader.fail("this count is ambiguous, since XPPAUT would leave out its exponent");
        if (count < 2 || count > max_array || fraction::denominator(count) != 1)
            reader.fail("a table has from 2 to a million values");
        sampled made{static_cast<std::size_t>(fraction::numerator(count)),
                     reader.number(reader.field("the first argument")),
                     reader.number(reader.field("the last argument")),
                     mark == 'i'   ? steps
                     : mark == 's' ? cubic
                                   : linear};
        if (made.high <= made.low) reader.fail("the last argument must be above the first");
        std::vector<exact> values;
        while (values.size() < made.count)
            values.push_back(reader.number(reader.field("as many values as the first line says")));
        made.values = std::make_shared<const table>(std::move(values));
        return made;
    }

private:
    explicit table_reader(std::string_view text) : rest_(text) {}

    [[noreturn]] void fail(const std::string& cause) const {
        refuse("line " + std::to_string(std::max<std::size_t>(line_, 1)) + ": " + cause);
    }

    /// The first word of the next line that has one. A spreadsheet may quote it, and add empty cells.
    std::string_view field(const char* wanted) {
        constexpr std::string_view between = " \t,;\"\xC2\xA0";
        while (!rest_.empty()) {
            std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
            rest_.remove_prefix(line.size());
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
            ++line_;
            const auto next_word = [&] {
                line.remove_prefix(std::min(line.find_first_not_of(between), line.size()));
                const std::string_view word = line.substr(0, line.find_first_of(between));
                line.remove_prefix(word.size());
                return word;
            };
            const std::string_view word = next_word(), second = next_word();
            if (word.empty() || word.starts_with("sep=") || word[0] == '#' || word[0] == '\x1A') continue;
            if (!second.empty() &&
                (is_digit(second[0]) || second[0] == '-' || second[0] == '+' || second[0] == '.'))
                fail("a table has one number in each line; is this a decimal comma?");
            return word;
        }
        fail("the file ends before it has given " + std::string(wanted));
    }

    /// The message does not quote the file, which the model's author may have no right to see.
    exact number(std::string_view word) const {
        const std::size_t exponent = word.find_first_of("eE");
        if (exponent != std::string_view::npos &&
            word.size() - std::min(word.find_first_not_of("+-0", exponent + 1), word.size()) > 3)
            fail("the exponent of a table's number has a limit of 999");
        try {
            return parse_exact(word);
        } catch (const std::invalid_argument&) {
            fail("this is no number");
        }
    }

    std::string_view rest_;
    std::size_t line_ = 0;
};

/// It lies in the model's folder or below it. A name from Windows may have other slashes and another letter
/// case.
inline std::filesystem::path table_file(const std::filesystem::path& folder, std::string name) {
    std::replace(name.begin(), name.end(), '\\', '/');
    std::filesystem::path wanted = std::filesystem::path(name).lexically_normal();
    if (wanted.empty() || wanted.has_root_path() || *wanted.begin() == ".." ||
        name.find(':') != std::string::npos)
        wanted = wanted.filename();
    wanted = (folder.empty() ? "." : folder) / wanted;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(wanted, ignored)) return wanted;
    std::vector<std::filesystem::path> alike;
    for (const auto& each : std::filesystem::directory_iterator(wanted.parent_path(), ignored))
        if (lowered(each.path().filename().string()) == lowered(wanted.filename().string()) &&
            each.is_regular_file(ignored))
            alike.push_back(each.path());
    require(alike.size() == 1, "there is no such file beside the model");
    return alike[0];
}

inline sampled table_from_file(definitions& all, const std::string& name, position place) {
    try {
        const std::string bytes = contents_of(table_file(all.source.folder, name));
        require((all.table_bytes += bytes.size()) <= max_text, "the tables together pass the limit of 64 MB");
        return table_reader::read(as_text(bytes));
    } catch (const std::exception& error) {
        throw mistake(place, "the table " + in_quotes(name) + ": " + error.what());
    }
}

/// As XPPAUT has it: beyond its ends, a table goes on along its first and its last piece. `at(k)` is value
/// number k.
inline expression table_value(const sampled& points, const expression& x,
                              const std::function<expression(const expression&)>& at) {
    const exact last = points.count - 1, half = exact(1) / 2;
    const expression place = (x - points.low) * (last / (points.high - points.low));
    const expression k = floor(min(max(place, half), last - half)), s = place - k;
    const expression first = at(k), second = at(k + 1);
    expression line = first + s * (second - first);
    if (points.between == sampled::joining::linear) return line;
    if (points.between == sampled::joining::steps) return select(place > -1 && place < last, first, line);
    // Lagrange's cubic through the four nearest values.
    const expression before = at(k - 1), after = at(k + 2);
    const expression bends = (2 - s) * (before - 2 * first + second) + (1 + s) * (first - 2 * second + after);
    return select(k > 0 && k < last - 1, line + s * (s - 1) * bends / 6, line);
}

} // namespace furiko::detail::ode
