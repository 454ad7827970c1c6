#pragma once

#include <algorithm>
#include <array>
#include <furiko/detail/io/ode/definitions.hpp>
#include <span>

namespace furiko::detail::ode {

/// Reads a formula by the precedence of mathematics. XPPAUT has only three levels, and works through each
/// from the left:
///
///     + - |          * / & and the minus sign          ^ < > <= >= == !=
///
/// Where the two would group a formula of a file differently, it is refused.
class formula_reader {
public:
    /// The arguments are those of the function that is being defined, in small letters.
    static formula read(cursor& text, definitions& all, std::span<const std::string> arguments = {}) {
        formula_reader reader(text, all, arguments);
        reader.read_from(loosest);
        return std::move(reader.terms_);
    }

private:
    // How tightly an operator binds in mathematics, and in XPPAUT.
    enum precedence { loosest, conjunction, comparison, sum, product, power };
    enum xppaut_level { like_sum, like_product, like_power, whole };

    struct infix {
        std::string_view symbol;
        precedence usual;
        xppaut_level in_xppaut;
    };
    // clang-format off
    static constexpr std::array<infix, 14> operators{{
        {"**", power, like_power}, {"^", power, like_power},
        {"*", product, like_product}, {"/", product, like_product}, {"+", sum, like_sum}, {"-", sum, like_sum},
        {"<=", comparison, like_power}, {">=", comparison, like_power}, {"==", comparison, like_power},
        {"!=", comparison, like_power}, {"<", comparison, like_power}, {">", comparison, like_power},
        {"&", conjunction, like_product}, {"|", loosest, like_sum},
    }};
    // clang-format on

    formula_reader(cursor& text, definitions& all, std::span<const std::string> arguments)
        : text_(text), all_(all), arguments_(arguments) {}

    /// Reads as far as the operators bind at least this tightly, and returns the level of the last one.
    /// XPPAUT refuses a sign after an operator, so there a sign cannot be misread.
    xppaut_level read_from(int least, bool follows_operator = false) {
        if (++depth_ > max_nesting) text_.fail("a formula has a limit of 200 levels of nesting");
        xppaut_level left = read_signed(follows_operator);
        formula compared; // the last operand of a comparison just before
        for (const infix* next = coming(); next != nullptr && next->usual >= least; next = coming()) {
            const position place = text_.place();
            text_.take(next->symbol);
            const bool is_chain = next->usual == comparison && !compared.empty();
            if (is_chain) terms_.insert(terms_.end(), compared.begin(), compared.end());
            const auto first = std::ssize(terms_);
            const xppaut_level right = read_from(next->usual == power ? power : next->usual + 1, true);
            if (all_.source.is_file && (left < next->in_xppaut || right <= next->in_xppaut || is_chain))
                throw mistake(place, "this " + std::string(next->symbol) +
                                         " is ambiguous, since XPPAUT reads " + surprise(*next, is_chain) +
                                         ": put brackets around its operands");
            if (next->usual == comparison) compared.assign(terms_.begin() + first, terms_.end());
            if (terms_.size() > max_operations) text_.fail("a formula has a limit of 10 million operations");
            add_operation(next->usual == power ? "^" : next->symbol, place);
            if (is_chain) add_operation("&", place);
            left = next->in_xppaut;
        }
        --depth_;
        return left;
    }

    static std::string surprise(const infix& which, bool is_chain) {
        if (is_chain) return "a<b<c as (a<b)<c";
        if (which.usual == power) return "a^b^c as (a^b)^c";
        if (which.usual == comparison) return "a-b<c as a-(b<c), and -a<c as -(a<c)";
        return "& and not like *, and | like +";
    }

    const infix* coming() {
        const std::string_view rest = text_.rest();
        for (const infix& each : operators)
            if (rest.starts_with(each.symbol)) return &each;
        return nullptr;
    }

    xppaut_level read_signed(bool follows_operator) {
        const position place = text_.place();
        if (text_.take("+")) return read_from(power, true);
        const bool negates = text_.take("-");
        if (!negates && !take_word("not")) {
            read_operand();
            return whole;
        }
        const xppaut_level inner = read_from(power, true);
        add_operation(negates ? "minus sign" : "not", place);
        return follows_operator && negates ? inner : like_product;
    }

    void read_operand() {
        const position place = text_.place();
        if (const std::string_view digits = text_.take_number(); !digits.empty())
            return terms_.push_back(all_.number_term(digits, place));
        if (text_.rest().starts_with('(')) return read_bracketed();
        if (take_word("if")) return read_choice(place);

        const std::string_view name = text_.take_primed_name();
        if (name.empty()) text_.fail_expecting("a number, a name or a bracket");
        if (lowered(name) == "shift" && text_.rest().starts_with('(') &&
            all_.symbols[all_.symbol_named(name)].is == role::unknown)
            return read_shift(place);
        const auto argument = std::find(arguments_.begin(), arguments_.end(), lowered(name));
        if (text_.rest().starts_with('('))
            read_call(name, place);
        else if (argument != arguments_.end())
            terms_.push_back(
                {term::kind::argument, place, static_cast<std::size_t>(argument - arguments_.begin())});
        else
            terms_.push_back({term::kind::name, place, all_.symbol_named(name)});
    }

    void read_call(std::string_view name, position place) {
        const std::size_t called = all_.symbol_named(name);
        if (!all_.symbols[called].first_call) all_.symbols[called].first_call = place;
        const position open = text_.place();
        text_.expect("(");
        const std::size_t first = terms_.size();
        std::size_t count = 0;
        do {
            read_from(loosest);
            ++count;
        } while (text_.take(","));
        close(open);
        if (lowered(name) == "sum" && count == 2 && take_word("of")) return read_summands(place, first);
        terms_.push_back({term::kind::call, place, called, count});
    }

    /// Its bounds are the terms from `first` on.
    void read_summands(position place, std::size_t first) {
        note_index(first);
        const std::size_t own = terms_.size();
        terms_.push_back({term::kind::sum, place, 0, 2});
        read_bracketed();
        terms_[own].index = terms_.size() - own - 1;
    }

    void read_shift(position place) {
        const position open = text_.place();
        text_.expect("(");
        const std::string_view name = text_.take_name();
        if (name.empty()) text_.fail_expecting("the name that shift counts from");
        text_.expect(",");
        const std::size_t first = terms_.size();
        read_from(loosest);
        close(open);
        note_index(first);
        terms_.push_back({term::kind::shift, place, all_.symbol_named(name), 1});
    }

    void note_index(std::size_t first) {
        for (const term& each : std::span(terms_).subspan(first))
            if (each.has_symbol()) all_.in_indices.push_back(each.index);
    }

    void read_choice(position place) {
        read_bracketed();
        for (const std::string_view word : {"then", "else"}) {
            if (!take_word(word)) text_.fail_expecting(in_quotes(word) + " of if(...)then(...)else(...)");
            read_bracketed();
        }
        add_operation("if", place);
    }

    void read_bracketed() {
        const position open = text_.place();
        text_.expect("(");
        read_from(loosest);
        close(open);
    }

    void close(position open) {
        if (text_.at_end()) throw mistake(open, "this bracket ( is never closed");
        if (!text_.take(")")) text_.fail_expecting("an operator or a closing bracket");
    }

    bool take_word(std::string_view word) {
        cursor ahead = text_;
        if (lowered(ahead.take_name()) != word) return false;
        text_ = ahead;
        return true;
    }

    void add_operation(std::string_view name, position place) {
        const built_in* operation = find_built_in(name);
        terms_.push_back({term::kind::operation, place, 0, operation->arity, operation});
    }

    cursor& text_;
    definitions& all_;
    std::span<const std::string> arguments_;
    formula terms_;
    std::size_t depth_ = 0;
};

} // namespace furiko::detail::ode
