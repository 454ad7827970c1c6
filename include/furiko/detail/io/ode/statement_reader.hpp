#pragma once

#include <furiko/detail/io/ode/formula_reader.hpp>
#include <furiko/detail/io/ode/options.hpp>
#include <furiko/detail/io/ode/tables.hpp>
#include <utility>

namespace furiko::detail::ode {

/// Adds what one statement says to the definitions.
class statement_reader {
public:
    statement_reader(const statement& line, definitions& all, bool is_of_array)
        : text_(line), all_(all), is_of_array_(is_of_array) {}

    /// Returns false at `done`.
    bool read() {
        place_ = text_.place();
        if (text_.take("@")) {
            option_reader(text_, all_.defaults).read();
        } else if (text_.take("!")) {
            define_by_formula(name(), role::derived);
        } else if (cursor ahead = text_; ahead.take("0") && ahead.take("=")) {
            throw missing_feature(place_, "algebraic equations");
        } else if (cursor after = text_; !after.take_number().empty() && after.at_end()) {
            throw missing_feature(place_, "files in XPPAUT's old style, which begin with a number,");
        } else {
            const std::string_view first = text_.take_name();
            if (first.empty() && passes_over("")) return true;
            if (first.empty()) text_.fail_expecting("a name or a keyword");
            if (!read_definition(first)) return read_command(lowered(first));
        }
        return true;
    }

private:
    bool read_definition(std::string_view first) {
        if (text_.take("'")) {
            read_derivative(std::string(first));
        } else if (text_.take("/")) {
            if (first.size() < 2 || lowered(first[0]) != 'd' || !begins_name(first[1]) ||
                lowered(name()) != "dt")
                throw mistake(place_, "an equation begins as x'= or dx/dt= does");
            define_by_formula(first.substr(1), role::component);
        } else if (text_.rest().starts_with('=')) {
            define_by_formula(first, role::fixed);
        } else if (text_.rest().starts_with('(') && text_.rest().find('=') != std::string_view::npos) {
            read_with_brackets(first);
        } else {
            return false;
        }
        return true;
    }

    /// After its first prime. An equation of higher order has a component for each lower derivative, named as
    /// x' is.
    void read_derivative(std::string lower) {
        if (all_.source.is_file && text_.rest().starts_with('\''))
            throw mistake(place_, "XPPAUT has no second derivative: write two equations, x'=v and v'=...");
        if (cursor ahead = text_;
            !all_.source.is_file && ahead.rest().find('(') == ahead.rest().find_first_not_of("' ")) {
            for (lower += '\''; text_.take("'");) lower += '\'';
            return read_with_brackets(lower);
        }
        for (; text_.take("'"); lower += '\'') {
            if (lower.size() > 1000) text_.fail("an equation has a limit of 1000 primes");
            all_.define(lower, role::component, place_).body = {
                {term::kind::name, place_, all_.symbol_named(lower + '\'')}};
        }
        define_by_formula(lower, role::component);
    }

    void define_by_formula(std::string_view defined, role is,
                           const std::vector<std::string>& arguments = {}) {
        symbol& made = all_.define(defined, is, place_);
        made.arguments = arguments.size();
        made.body = whole_formula(arguments);
    }

    formula whole_formula(const std::vector<std::string>& arguments = {}) {
        text_.expect("=");
        formula found = formula_reader::read(text_, all_, arguments);
        if (text_.rest().starts_with(')')) text_.fail("this bracket ) was never opened");
        if (text_.rest().starts_with(','))
            text_.fail("a formula cannot go on after a comma; is it a decimal comma?");
        if (!text_.at_end()) text_.fail_expecting("an operator");
        return found;
    }

    /// x(0) = ..., or f(a, b) = ...
    void read_with_brackets(std::string_view first) {
        text_.expect("(");
        if (text_.take("0")) {
            text_.expect(")");
            return read_start(first);
        }
        std::vector<std::string> arguments;
        do {
            const position here = text_.place();
            arguments.push_back(lowered(name()));
            if (std::count(arguments.begin(), arguments.end(), arguments.back()) > 1)
                throw mistake(here, "two arguments have the same name");
            if (arguments.size() > 100) throw mistake(here, "a function has a limit of 100 arguments");
        } while (text_.take(","));
        if (arguments.back() == "t" && text_.take("+"))
            throw missing_feature(place_, "maps (difference equations)");
        text_.expect(")");
        define_by_formula(first, role::function, arguments);
    }

    /// XPPAUT computes a formula only for the start of a whole array.
    void read_start(std::string_view target) {
        if (is_of_array_ || !all_.source.is_file)
            return all_.starts.push_back(
                {{all_.symbol_named(target), place_, whole_formula()}, is_of_array_ && all_.source.is_file});
        text_.expect("=");
        add_start(target, place_, {as_term(plain_number(text_), place_)});
        if (!text_.at_end()) refuse_formula(text_);
    }

    term as_term(exact given, position place) {
        all_.numbers.push_back(std::move(given));
        return {term::kind::number, place, all_.numbers.size() - 1};
    }
    void add_start(std::string_view target, position place, formula given) {
        all_.starts.push_back({{all_.symbol_named(target), place, std::move(given)}, false});
    }

    /// XPPAUT knows a keyword by its first letter or two, and ignores any other line. We skip a line only if
    /// its keyword is an abbreviation, since it might otherwise be a mistyped equation.
    bool read_command(const std::string& word) {
        const auto abbreviates = [&](std::string_view whole, std::size_t least) {
            if (!word.starts_with(whole.substr(0, least))) return false;
            std::size_t matched = 0;
            for (const char letter : whole)
                if (matched < word.size() && word[matched] == letter) ++matched;
            return matched == word.size();
        };
        if (abbreviates("done", 1) && (word == "done" || text_.at_end())) return false;
        if (abbreviates("boundary", 1) || abbreviates("set", 2) || abbreviates("only", 2)) return true;
        if (abbreviates("options", 2)) return true; // XPPAUT takes nothing but its fonts from such a file
        if (abbreviates("table", 1) || abbreviates("tabular", 1)) {
            read_table();
            return true;
        }
        if (word == "end" && text_.at_end()) return true;
        for (const auto& [keyword, feature] : {std::pair{"wiener", "noise and random numbers (wiener)"},
                                               {"markov", "Markov variables"},
                                               {"volterra", "integral equations"},
                                               {"solve", "algebraic equations"},
                                               {"weiner", "noise and random numbers (wiener)"},
                                               {"special", "special arrays"},
                                               {"export", "calls of a library (export)"},

                                               {"group", "groups"}})
            if (abbreviates(keyword, keyword[0] == 'w' || keyword[0] == 'v' ? 1 : 2))
                throw missing_feature(place_, feature);

        const bool has_values = text_.rest().find('=') != std::string_view::npos;
        if (word.starts_with("au") && has_values)
            read_column();
        else if (abbreviates("globals", 1))
            read_trigger();
        else if (abbreviates("parameters", 1) || (word[0] == 'p' && has_values))
            read_list(role::parameter);
        else if (abbreviates("numbers", 1) || (word[0] == 'n' && has_values))
            read_list(role::number);
        else if (abbreviates("initial", 1) || (word[0] == 'i' && has_values))
            read_list(role::component);
        else if (!passes_over(word))
            throw mistake(place_, in_quotes(word) +
                                      " is no keyword, and no = or ' follows it; a comment begins with #");
        return true;
    }

    /// XPPAUT ignores a line of prose, unless its first letter is that of a keyword.
    bool passes_over(const std::string& word) {
        const std::string_view rest = text_.rest();
        if (!all_.source.is_file || rest.find_first_of("='(") != std::string_view::npos ||
            word.find_first_of("dginptvw") == 0 || (word.empty() && rest.find_first_of("+-*/^)") == 0))
            return false;
        if (all_.notes.size() < 20)
            all_.notes.push_back("the line that begins with " +
                                 in_quotes(word.empty() ? rest.substr(0, 1) : word) +
                                 " says nothing, and is passed over as in XPPAUT");
        return true;
    }

    /// a=1, b=2 c. A name without a value is zero.
    void read_list(role is) {
        while (text_.take(",") || !text_.at_end()) {
            if (text_.at_end() || text_.rest().starts_with(',')) continue;
            const position here = text_.place();
            if (is_digit(text_.rest()[0]))
                text_.fail("expected a name; write a decimal point for a decimal comma");
            const std::string_view listed = all_.source.is_file ? name() : text_.take_primed_name();
            if (listed.empty()) text_.fail_expecting("a name");
            std::optional<exact> given = !text_.take("=")        ? exact(0)
                                         : is == role::component ? take_plain_number(text_)
                                                                 : take_constant(listed);
            if (!given && all_.source.is_file) refuse_formula(text_);
            formula source = given ? formula() : formula_reader::read(text_, all_);
            if (is == role::component) {
                add_start(listed, here, given ? formula{as_term(*given, here)} : source);
                continue;
            }
            if (!given) given = rational_value(source);
            symbol& made = all_.define(listed, given ? is : role::derived, here);
            if (given)
                made.given = std::move(*given);
            else
                made.body = std::move(source);
        }
    }

    std::optional<exact> take_constant(std::string_view named) {
        cursor ahead = text_;
        const int sign = !ahead.take("+") && ahead.take("-") ? -1 : 1;
        if (const std::string word = lowered(ahead.take_name()); word != "inf" && word != "infinity")
            return take_plain_number(text_);
        text_ = ahead;
        all_.notes.push_back("the infinite value of " + in_quotes(named) + " is taken as 1e300");
        return sign * parse_exact("1e300");
    }

    /// Of a formula of numbers such as 1/3, which can be a parameter. Any other is a derived constant.
    std::optional<exact> rational_value(const formula& terms) const {
        recording session;
        std::vector<value> stack;
        for (const term& each : terms) {
            if (each.what != term::kind::number && each.what != term::kind::operation) return {};
            const value result = each.operation != nullptr
                                     ? each.operation->apply(stack.data() + stack.size() - each.operands)
                                     : value(expression(all_.numbers[each.index]));
            stack.resize(stack.size() - each.operands);
            stack.push_back(result);
        }
        const exact* known = stack.back().number.constant_value();
        return known != nullptr ? std::optional(*known) : std::nullopt;
    }

    /// table NAME FILE, or table NAME % COUNT LOW HIGH FORMULA, whose argument is t.
    void read_table() {
        symbol& made = all_.define(name(), role::function, place_);
        made.arguments = 1;
        const position here = text_.place();
        if (!text_.take("%")) {
            const std::string_view file = text_.take("\"") ? text_.take_until('"') : text_.take_until(' ');
            if (file.empty()) text_.fail_expecting("the name of a file, or %");
            made.points = table_from_file(all_, std::string(file), here);
            return;
        }
        const auto number = [&] {
            const position place = text_.place();
            return number_from(text_.take_until(' '), place);
        };
        const exact count = number();
        if (count < 2 || count > max_array || fraction::denominator(count) != 1)
            throw mistake(here, "a table has from 2 to a million values");
        const sampled points{static_cast<std::size_t>(fraction::numerator(count)), number(), number()};
        if (points.high <= points.low)
            throw mistake(here, "the last argument of a table must be above the first");
        made.body = formula_reader::read(text_, all_, std::array<std::string, 1>{"t"});
        if (!text_.at_end()) text_.fail_expecting("an operator");
        made.points = points;
    }

    /// The name of a column is free text, such as P.E. or log(x).
    void read_column() {
        const position here = text_.place();
        const std::string_view heading = text_.take_until('=');
        if (heading.empty()) text_.fail_expecting("the name of a column");
        all_.columns.push_back({std::string(heading), here, whole_formula()});
    }

    /// global SIGN CONDITION {x=...; y=...}
    void read_trigger() {
        const position sign_place = text_.place();
        const int sign = text_.take("-") ? -1 : 1;
        text_.take("+");
        const std::string_view digit = text_.take_number();
        if (digit != "0" && digit != "1")
            throw mistake(sign_place, "the sign after global must be 1, -1 or 0");
        const bool is_in_braces = text_.take("{");
        trigger made{place_, digit == "0" ? 0 : sign, formula_reader::read(text_, all_)};
        if (is_in_braces) text_.expect("}");
        text_.expect("{");
        do {
            if (!text_.rest().starts_with('}')) read_change(made);
        } while (text_.take(";"));
        text_.expect("}");
        if (!text_.at_end()) text_.fail_expecting("the end of the line");
        all_.triggers.push_back(std::move(made));
    }

    void read_change(trigger& changed) {
        const position here = text_.place();
        const std::string target = lowered(name());
        text_.expect("=");
        formula source = formula_reader::read(text_, all_);
        if (target == "arret") { // XPPAUT's way to stop
            if (source.size() != 1 || source[0].what != term::kind::number)
                throw missing_feature(here, "stops that depend on a formula (arret)");
            changed.stops = all_.numbers[source[0].index] > 0;
        } else if (target != "out_put" && target != "no_interp") { // these concern its output and its solvers
            changed.changes.push_back({all_.symbol_named(target), here, std::move(source)});
        }
    }

    std::string_view name() {
        const std::string_view found = text_.take_name();
        if (found.empty()) text_.fail_expecting("a name");
        return found;
    }

    cursor text_;
    definitions& all_;
    bool is_of_array_;
    position place_ = 0;
};

} // namespace furiko::detail::ode
