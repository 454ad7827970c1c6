#pragma once

#include <array>
#include <furiko/detail/io/ode/statement.hpp>
#include <optional>
#include <utility>

namespace furiko::detail::ode {

/// Cuts a text into statements. It reads no further than it is asked to, since anything may follow `done`.
class line_reader {
public:
    explicit line_reader(std::string_view text) : text_(text), rest_(text) {}

    std::optional<statement> next() {
        while (!rest_.empty())
            if (statement found = read_statement(); !found.text.empty()) return found;
        return {};
    }

private:
    /// What editors and word processors put in place of plain characters.
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 22> typeset{{
        {"\t", " "},
        {"\f", " "},
        {"\v", " "},
        {"\x1A", " "},
        {"\xC2\xA0", " "},
        {"\xE2\x80\x89", " "},
        {"\xE2\x80\xAF", " "},
        {"\xE3\x80\x80", " "},
        {"\xEF\xBB\xBF", " "},
        {"\xE2\x80\x8B", ""},
        {"\xE2\x88\x92", "-"},
        {"\xE2\x80\x93", "-"},
        {"\xE2\x80\x91", "-"},
        {"\xE2\x80\x99", "'"},
        {"\xE2\x80\x98", "'"},
        {"\xE2\x80\xB2", "'"},
        {"\xE2\x80\x9C", "\""},
        {"\xE2\x80\x9D", "\""},
        {"\xC3\x97", "*"},
        {"\xC2\xB7", "*"},
        {"\xC3\xB7", "/"},
        {"\xE2\x80\xA6", ".."},
    }};

    position place() const { return static_cast<position>(text_.size() - rest_.size()); }
    std::string_view rest_of_line() const { return rest_.substr(0, rest_.find_first_of("\r\n")); }
    std::string_view take(std::size_t count) {
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }
    void skip_line() {
        take(rest_of_line().size());
        if (!rest_.empty()) take(rest_.starts_with("\r\n") ? 2 : 1);
    }

    statement read_statement() {
        statement found;
        for (int braces = 0; !rest_.empty();) {
            const char next = rest_[0];
            if (next == ';' && braces == 0) {
                take(1);
                break;
            }
            if (next == '\r' || next == '\n') {
                skip_line();
                break;
            }
            if (next == '#') {
                skip_comment(found.text.empty());
                break;
            }
            if (next == '\\' && only_blanks_follow(rest_.find_first_not_of('\\'))) {
                skip_line();
                continue;
            }
            const position here = place();
            const std::string_view letter = take_character();
            if (found.text.empty() && letter == " ") continue;
            if (found.text.empty() && is_rule(letter)) {
                skip_line();
                break;
            }
            if (found.text.empty() && letter == "\"") {
                skip_remark();
                break;
            }
            found.append(letter, here);
            // XPPAUT ignores a line that begins with %, unless it opens or closes a block.
            if (found.text == "%" && !opens_block()) {
                if (!rest_.starts_with(';')) skip_comment(false);
                break;
            }
            braces += letter == "{" ? 1 : letter == "}" ? -1 : 0;
            // What follows "done" on its line may be in any encoding.
            if (found.text.size() == 5 && lowered(found.text) == "done " && !defines_name()) break;
        }
        return found;
    }

    /// In plain form, or a letter of the Latin, Greek or Cyrillic alphabets in UTF-8.
    std::string_view take_character() {
        const auto byte = static_cast<unsigned char>(rest_[0]);
        if (byte >= ' ' && byte < 0x7F) return take(1);
        for (const auto& [special, plain] : typeset)
            if (rest_.starts_with(special)) {
                take(special.size());
                return plain;
            }
        if (byte >= 0xC3 && byte <= 0xD3 && rest_.size() > 1 && continues_character(rest_[1])) return take(2);
        if (rest_.starts_with("\xC2\xB5")) return take(2); // the micro sign
        throw mistake(place(), "this character may stand only in a comment; is the text in UTF-8?");
    }

    char next_after_blanks(std::size_t first) const {
        const std::size_t at = rest_.find_first_not_of(" \t", first);
        return at == std::string_view::npos ? '\n' : rest_[at];
    }
    static bool is_among(char letter, std::string_view all) {
        return all.find(letter) != std::string_view::npos;
    }
    /// A line such as ----- or === Currents ===, which XPPAUT passes over.
    bool is_rule(std::string_view first) const {
        return first.size() == 1 && is_among(first[0], "-=*") &&
               (rest_.starts_with(first) || only_blanks_follow(0));
    }
    bool only_blanks_follow(std::size_t first) const { return is_among(next_after_blanks(first), "\r\n#"); }
    bool defines_name() const { return is_among(next_after_blanks(0), "='("); }
    bool opens_block() const {
        const std::string_view range = rest_.substr(0, rest_.find_first_of("]\r\n"));
        return next_after_blanks(0) == '[' && range.find("..") != std::string_view::npos;
    }

    void skip_comment(bool fills_line) {
        const std::string_view comment = trimmed(rest_of_line());
        const position here = place();
        if (const std::string word = lowered(comment.substr(0, 9));
            fills_line && (word == "#include " || word == "#include\t"))
            throw missing_feature(here, "files that #include others");
        skip_line();
        if (comment.ends_with('\\') && !is_among(next_after_blanks(0), "\r\n#%"))
            throw mistake(here,
                          "this is ambiguous, since XPPAUT takes the line after a comment's \\ as part of "
                          "the comment: remove the \\ or begin that line with #");
    }

    /// A line that XPPAUT shows in a window.
    void skip_remark() {
        for (bool goes_on = true; goes_on; skip_line()) goes_on = trimmed(rest_of_line()).ends_with('\\');
    }

    std::string_view text_, rest_;
};

} // namespace furiko::detail::ode
