#pragma once

#include <furiko/detail/io/ode/formula_reader.hpp>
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
            read_options();
        } else if (text_.take("!")) {
            define_by_formula(name(), role::derived);
        } else if (cursor ahead = text_; ahead.take("0") && ahead.take("=")) {
            throw missing_feature(place_, "algebraic equations");
        } else {
            const std::string_view first = text_.take_name();
            if (first.empty()) text_.fail_expecting("a name or a keyword");
            if (!read_definition(first)) return read_command(lowered(first));
        }
        return true;
    }

private:
    bool read_definition(std::string_view first) {
        if (text_.take("'")) {
            if (text_.take("'"))
                throw mistake(place_, "write a second derivative as two equations, x'=v and v'=...");
            define_by_formula(first, role::component);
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
        if (is_of_array_)
            return all_.starts.push_back({{all_.symbol_named(target), place_, whole_formula()}, true});
        text_.expect("=");
        add_start(target, place_, number());
        if (!text_.at_end()) refuse_formula();
    }

    void add_start(std::string_view target, position place, exact given) {
        all_.numbers.push_back(std::move(given));
        all_.starts.push_back(
            {{all_.symbol_named(target), place, {{term::kind::number, place, all_.numbers.size() - 1}}},
             false});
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
        if (word == "end" && text_.at_end()) return true;
        for (const auto& [keyword, feature] : {std::pair{"wiener", "noise and random numbers (wiener)"},
                                               {"markov", "Markov variables"},
                                               {"volterra", "integral equations"},
                                               {"solve", "algebraic equations"},
                                               {"table", "tables"},
                                               {"tabular", "tables"},
                                               {"special", "special arrays"},
                                               {"export", "calls of a library (export)"},
                                               {"options", "files of options"},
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
        else
            throw mistake(place_, in_quotes(word) +
                                      " is no keyword, and no = or ' follows it; a comment begins with #");
        return true;
    }

    /// a=1, b=2 c. A name without a value is zero.
    void read_list(role is) {
        while (text_.take(",") || !text_.at_end()) {
            if (text_.at_end() || text_.rest().starts_with(',')) continue;
            const position here = text_.place();
            if (is_digit(text_.rest()[0]))
                text_.fail("expected a name; write a decimal point for a decimal comma");
            const std::string_view listed = name();
            exact given = text_.take("=") ? number() : exact(0);
            if (is == role::component)
                add_start(listed, here, std::move(given));
            else
                all_.define(listed, is, here).given = std::move(given);
        }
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

    void read_options() {
        while (!text_.at_end()) {
            const position here = text_.place();
            const std::string option = lowered(text_.take_name());
            if (!text_.take("=")) {
                if (option.empty()) text_.take(text_.rest().substr(0, 1));
                continue;
            }
            ode_defaults& defaults = all_.defaults;
            if (option == "t0") {
                defaults.from = option_number();
            } else if (option == "total") {
                defaults.total = option_number();
                if (*defaults.total < 0)
                    throw mistake(here, "total is a duration: a negative dt runs backward");
            } else if (option == "dt") {
                defaults.dt = option_number();
                if (*defaults.dt == 0) throw mistake(here, "dt must not be zero");
            } else {
                const std::string_view given = text_.rest().substr(0, text_.rest().find_first_of(" ,"));
                text_.take(given);
                if (option.starts_with("tol")) note_tolerance(given);
                if (option.starts_with("meth") && !given.empty()) note_solver(lowered(given[0]), here);
            }
        }
    }

    exact option_number() {
        exact given = number();
        if (cursor ahead = text_; ahead.take(",") && !ahead.take_number().empty())
            text_.fail("write a decimal point for a decimal comma");
        return given;
    }

    /// It is only a hint, so one that makes no sense is passed over, and the run keeps its own aim.
    void note_tolerance(std::string_view given) {
        try {
            // NOLINTNEXTLINE(misc-redundant-expression): the check misreads a rewritten <=>
            if (const exact value = parse(given); value > 0 && value < 1) all_.defaults.tolerance = value;
        } catch (const std::invalid_argument&) {
            all_.defaults.tolerance.reset();
        }
    }

    /// XPPAUT knows a method by its first character.
    void note_solver(char initial, position here) {
        if (initial == 'd') throw missing_feature(here, "maps (meth=discrete)");
        const auto is_among = [&](std::string_view all) {
            return all.find(initial) != std::string_view::npos;
        };
        all_.defaults.is_stiff = is_among("cgsb2");      // cvode, gear, stiff, backeul and 2rb
        all_.defaults.is_adaptive = is_among("cgs2q58"); // also qualrk, 5dp and 83dp
    }

    std::string_view name() {
        const std::string_view found = text_.take_name();
        if (found.empty()) text_.fail_expecting("a name");
        return found;
    }

    exact number() {
        const int sign = !text_.take("+") && text_.take("-") ? -1 : 1;
        const position here = text_.place();
        const std::size_t length = text_.rest().size();
        const std::string_view digits = text_.take_number();
        if (digits.empty() && text_.at_end()) text_.fail_expecting("a number");
        const bool is_followed_by_space = length > digits.size() + text_.rest().size();
        const char next = text_.at_end() ? ',' : text_.rest()[0];
        if (digits.empty() || (next != ',' && !(is_followed_by_space && begins_name(next)))) refuse_formula();
        return sign * number_from(digits, here);
    }

    [[noreturn]] void refuse_formula() {
        text_.fail(
            "only a plain number can stand here. A formula is ambiguous, since XPPAUT reads 1/3 as 1 and a "
            "name as 0: write !a=1/3 for a constant, and x[1..1](0)=a or global 0 t {x=a} for a start");
    }

    cursor text_;
    definitions& all_;
    bool is_of_array_;
    position place_ = 0;
};

} // namespace furiko::detail::ode
