#pragma once

#include <furiko/detail/io/ode/mistake.hpp>
#include <furiko/numbers/parse.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace furiko::detail::ode {

/// One definition in plain characters, without comments or line ends.
struct statement {
    std::string text;
    std::vector<position> places; ///< where each character stood

    void append(std::string_view letters, position place) {
        text += letters;
        places.resize(text.size(), place);
    }
};

// Unlike those of <cctype>, these ignore the locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char lowered(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool begins_name(char c) {
    return (lowered(c) >= 'a' && lowered(c) <= 'z') || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}
constexpr bool continues_name(char c) { return begins_name(c) || is_digit(c) || c == '.'; }

inline std::string lowered(std::string_view text) {
    std::string letters(text);
    for (char& letter : letters) letter = lowered(letter);
    return letters;
}

/// Reads a statement from left to right, and passes over the spaces between its words.
class cursor {
public:
    explicit cursor(const statement& source) : source_(&source) {}

    std::string_view rest() {
        while (at_ < source_->text.size() && source_->text[at_] == ' ') ++at_;
        return std::string_view(source_->text).substr(at_);
    }
    bool at_end() { return rest().empty(); }
    position place() { return at_end() ? source_->places.back() + 1 : source_->places[at_]; }

    bool take(std::string_view symbol) {
        return rest().starts_with(symbol) && !take_next(symbol.size()).empty();
    }
    std::string_view take_until(char stop) {
        return trimmed(take_next(std::min(rest().find(stop), rest().size())));
    }

    /// Empty if none comes next.
    std::string_view take_name() {
        const std::string_view text = rest();
        if (text.empty() || !begins_name(text[0])) return {};
        return take_next(run_end(text, 0, continues_name));
    }

    /// With the primes that follow it at once, as in x' and the counter i' of a sum.
    std::string_view take_primed_name() {
        const std::string_view text = rest();
        if (text.empty() || !begins_name(text[0])) return {};
        return take_next(
            run_end(text, run_end(text, 0, continues_name), [](char letter) { return letter == '\''; }));
    }

    /// The characters of a number without a sign, such as 1.5e-3. Empty if none comes next.
    std::string_view take_number() {
        const std::string_view text = rest();
        std::size_t end = run_end(text, 0, is_digit);
        if (text.substr(end).starts_with('.')) end = run_end(text, end + 1, is_digit);
        if (end == 0 || text.substr(0, end) == ".") return {};
        if (end + 1 < text.size() && lowered(text[end]) == 'e') {
            const std::size_t digits = end + (text[end + 1] == '-' || text[end + 1] == '+' ? 2 : 1);
            const std::size_t last = run_end(text, digits, is_digit);
            // An exact number takes longer to build the larger its exponent is.
            if (last - std::min(text.find_first_not_of('0', digits), last) > 4)
                fail("the exponent of a number has a limit of 9999");
            if (last > digits) end = last;
        }
        return take_next(end);
    }

    [[noreturn]] void fail(const std::string& cause) { throw mistake(place(), cause); }
    [[noreturn]] void fail_expecting(const std::string& wanted) {
        fail("expected " + wanted +
             (at_end() ? " at the end" : " before " + in_quotes(rest().substr(0, 20))));
    }
    void expect(std::string_view symbol) {
        if (!take(symbol)) fail_expecting(in_quotes(symbol));
    }

private:
    static std::size_t run_end(std::string_view text, std::size_t first, bool (*belongs)(char)) {
        while (first < text.size() && belongs(text[first])) ++first;
        return first;
    }
    std::string_view take_next(std::size_t count) {
        const std::string_view taken = rest().substr(0, count);
        at_ += taken.size();
        return taken;
    }

    const statement* source_;
    std::size_t at_ = 0;
};

inline exact number_from(std::string_view digits, position place) {
    try {
        return parse_exact(digits);
    } catch (const std::invalid_argument& error) {
        throw mistake(place, error.what());
    }
}

/// A number with its sign, if nothing but a comma or the next name follows it.
inline std::optional<exact> take_plain_number(cursor& text) {
    cursor ahead = text;
    const int sign = !ahead.take("+") && ahead.take("-") ? -1 : 1;
    const position here = ahead.place();
    const std::size_t length = ahead.rest().size();
    const std::string_view digits = ahead.take_number();
    if (digits.empty() && ahead.at_end()) ahead.fail_expecting("a number");
    const bool is_followed_by_space = length > digits.size() + ahead.rest().size();
    const char next = ahead.at_end() ? ',' : ahead.rest()[0];
    if (digits.empty() || (next != ',' && !(is_followed_by_space && begins_name(next)))) return {};
    text = ahead;
    return sign * number_from(digits, here);
}

[[noreturn]] inline void refuse_formula(cursor& text) {
    text.take("-");
    text.take_number();
    text.fail("only a plain number can stand here. A formula is ambiguous, since XPPAUT reads 1/3 as 1 and a "
              "name as 0: write !a=1/3 for a constant, and x[1..1](0)=a or global 0 t {x=a} for a start");
}

inline exact plain_number(cursor& text) {
    std::optional<exact> found = take_plain_number(text);
    if (!found) refuse_formula(text);
    return std::move(*found);
}

} // namespace furiko::detail::ode
