#pragma once

#include <charconv>
#include <furiko/detail/numbers/text.hpp>
#include <furiko/numbers/parse.hpp>

namespace furiko::detail {

inline constexpr std::size_t max_number_length = 20'000;
inline constexpr std::int64_t max_decimal_exponent = 100'000;

/// Replaces what pasting from a document brings along: a minus sign, a dash, special spaces, a byte order
/// mark.
inline std::string as_typed(std::string_view text) {
    std::string plain(text);
    for (const char* minus : {"\xE2\x88\x92", "\xE2\x80\x93"}) plain = replaced(plain, minus, "-");
    for (const char* space : {"\xC2\xA0", "\xE2\x80\x89", "\xE2\x80\xAF", "\xEF\xBB\xBF"})
        plain = replaced(plain, space, " ");
    return plain;
}

class number_parser {
public:
    explicit number_parser(std::string_view text) : text_(text) {}

    exact parse() const {
        if (text_.size() > max_number_length)
            refuse("is longer than the limit of " + std::to_string(max_number_length) + " characters");
        const std::string plain = as_typed(text_);
        const std::string_view whole = plain;
        if (whole.find(',') != std::string_view::npos)
            refuse("has a comma: write a decimal point for a decimal comma, and no thousands separator");
        const std::size_t slash = whole.find('/');
        if (slash == std::string_view::npos) return decimal(whole);
        const exact divisor = decimal(whole.substr(slash + 1));
        if (divisor == 0) refuse("divides by zero");
        return decimal(whole.substr(0, slash)) / divisor;
    }

    exact decimal(std::string_view text) const {
        std::string_view rest = trimmed(text);
        const int sign = take_sign(rest);
        const std::string before(take_digits(rest));
        const std::string after(take(rest, '.') ? take_digits(rest) : "");
        const std::int64_t exponent = take_exponent(rest) - static_cast<std::int64_t>(after.size());
        if (!rest.empty() || (before.empty() && after.empty())) refuse_form();
        const big_int digits = sign * value_of(before + after);
        return exponent >= 0 ? fraction::make(digits * ten_to(exponent))
                             : fraction::make(digits, ten_to(-exponent));
    }

private:
    [[noreturn]] void refuse(const std::string& cause) const {
        throw std::invalid_argument(in_quotes(text_) + " " + cause);
    }
    [[noreturn]] void refuse_form() const { refuse("is not a number such as 1.6, -2e-100 or 8/3"); }

    static bool take(std::string_view& rest, char wanted) {
        const bool found = rest.starts_with(wanted);
        if (found) rest.remove_prefix(1);
        return found;
    }
    static int take_sign(std::string_view& rest) { return !take(rest, '+') && take(rest, '-') ? -1 : 1; }
    static std::string_view take_digits(std::string_view& rest) {
        const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
        rest.remove_prefix(digits.size());
        return digits;
    }
    static big_int value_of(std::string_view digits) {
        if (std::uint64_t word = 0; digits.size() <= std::numeric_limits<std::uint64_t>::digits10) {
            std::from_chars(digits.data(), digits.data() + digits.size(), word);
            return word;
        }
        const std::string_view low = digits.substr(digits.size() / 2);
        return value_of(digits.substr(0, digits.size() / 2)) * ten_to(std::ssize(low)) + value_of(low);
    }

    static big_int ten_to(std::int64_t power) {
        return whole_power(big_int(10), static_cast<std::uint64_t>(power));
    }

    std::int64_t take_exponent(std::string_view& rest) const {
        if (!take(rest, 'e') && !take(rest, 'E')) return 0;
        const int sign = take_sign(rest);
        const std::string digits(take_digits(rest));
        if (digits.empty()) refuse_form();
        const big_int size = value_of(digits);
        if (size > max_decimal_exponent)
            refuse("has an exponent past the limit of " + std::to_string(max_decimal_exponent));
        return sign * static_cast<std::int64_t>(size);
    }

    std::string_view text_;
};

FURIKO_INLINE exact parse_exact(std::string_view text) { return number_parser(text).parse(); }
[[gnu::cold]] FURIKO_INLINE exact parse_literal(const char* text) {
    return number_parser(text).decimal(replaced(text, "'", ""));
}

} // namespace furiko::detail
