#pragma once

#include <deque>
#include <filesystem>
#include <furiko/detail/io/ode/operations.hpp>
#include <furiko/detail/io/ode/statement.hpp>
#include <furiko/system/ode_defaults.hpp>
#include <string>
#include <unordered_map>
#include <vector>

// What the text of a model says, before its names are looked up.
namespace furiko::detail::ode {

/// One step of a formula in postfix order, which takes its operands from a stack and leaves its result there.
struct term {
    /// The terms that a `sum` adds up follow it. A `shift` is the symbol so many places after its own.
    enum class kind : std::uint8_t { number, argument, name, call, operation, sum, shift };

    kind what;
    position place;
    std::size_t index = 0; ///< of the number, the argument or the symbol; for a sum, how many terms it has
    std::size_t operands = 0;
    const built_in* operation = nullptr;

    bool has_symbol() const { return what == kind::name || what == kind::call || what == kind::shift; }
};

using formula = std::vector<term>;

enum class role : std::uint8_t {
    unknown,
    time,
    counter,
    component,
    parameter,
    number,
    derived,
    fixed,
    function
};

/// A function that is given at `count` evenly spaced points, by a file or else by the body of its symbol.
struct sampled {
    enum class joining : std::uint8_t { linear, steps, cubic };

    std::size_t count;
    exact low, high;
    joining between = joining::linear;
    std::shared_ptr<const table> values{};
};

/// Where a text comes from.
struct origin {
    /// XPPAUT would read it too, so what it reads in a surprising way is ambiguous.
    bool is_file = false;
    /// Of its tables.
    std::filesystem::path folder{};
};

struct symbol {
    std::string spelling;
    role is = role::unknown;
    position place = 0; ///< of its definition
    formula body{};     ///< for a component, its rate
    std::size_t arguments = 0;
    exact given{}; ///< for a parameter or a number
    std::optional<position> first_call{};
    std::optional<sampled> points{}; ///< for a function that is a table
};

struct assignment {
    std::size_t target;
    position place;
    formula source;
};

struct column {
    std::string name;
    position place;
    formula source;
};

struct start_value : assignment {
    bool is_of_array; ///< written as x[1..3](0) = ...
};

/// A `global` statement.
struct trigger {
    position place;
    int sign;
    formula condition;
    std::vector<assignment> changes{};
    bool stops = false;
};

class definitions {
public:
    static constexpr std::size_t time = 0, counter = 1;

    explicit definitions(origin from) : source(std::move(from)) {
        symbols[symbol_named("t")].is = role::time;
        symbols[symbol_named("i'")].is = role::counter;
    }

    origin source;

    std::deque<symbol> symbols;
    std::deque<exact> numbers;
    // These hold symbols, in the order of the text. The constants are the parameters and the numbers.
    std::vector<std::size_t> components, parameters, constants, quantities;
    /// The symbols in the bounds of sums and in shifts.
    std::vector<std::size_t> in_indices;
    std::vector<std::string> notes;
    std::size_t table_bytes = 0;
    std::vector<start_value> starts;
    std::vector<column> columns;
    std::vector<trigger> triggers;
    ode_defaults defaults;

    /// Letter case does not matter.
    std::size_t symbol_named(std::string_view name) {
        const auto [entry, is_new] = symbol_indices_.try_emplace(lowered(name), symbols.size());
        if (is_new) symbols.push_back({std::string(name)});
        return entry->second;
    }

    term number_term(std::string_view digits, position place) {
        const auto [entry, is_new] = number_indices_.try_emplace(std::string(digits), numbers.size());
        if (is_new) numbers.push_back(number_from(digits, place));
        return {term::kind::number, place, entry->second};
    }

    symbol& define(std::string_view name, role is, position place) {
        const std::size_t index = symbol_named(name);
        symbol& defined = symbols[index];
        const built_in* known = find_built_in(lowered(name));
        if (index == time || (known != nullptr && !known->yields_name))
            throw mistake(place, "the name " + in_quotes(name) + " is reserved, and cannot be defined");
        if (defined.is != role::unknown && defined.is != role::counter)
            throw mistake(place, in_quotes(name) + " is defined twice" +
                                     (name == defined.spelling ? "" : ", since letter case does not matter"));
        defined = {std::string(name), is, place};
        if (is == role::component) components.push_back(index);
        if (is == role::parameter) parameters.push_back(index);
        if (is == role::parameter || is == role::number) constants.push_back(index);
        if (is == role::derived || is == role::fixed || is == role::function) quantities.push_back(index);
        return defined;
    }

private:
    std::unordered_map<std::string, std::size_t> symbol_indices_, number_indices_;
};

} // namespace furiko::detail::ode
