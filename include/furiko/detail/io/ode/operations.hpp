#pragma once

#include <furiko/numbers/pi.hpp>
#include <furiko/system/expression.hpp>
#include <map>
#include <optional>
#include <string_view>

// The operators and functions of a formula.
namespace furiko::detail::ode {

/// A comparison counts as 1 or 0. It is also kept as it is, so that `if` need not compare that with 0 again.
struct value {
    value() = default;
    value(const expression& x) : number(x) {}
    value(const expression_condition& holds) : number(holds.choose(1, 0)), truth(holds) {}

    expression_condition is_true() const { return truth ? *truth : number != 0; }

    expression number;
    std::optional<expression_condition> truth;
};

struct built_in {
    std::size_t arity;
    value (*apply)(const value* operands);
    /// A model may use the name for something else.
    bool yields_name = false;
};

inline const std::map<std::string_view, built_in>& built_ins() {
#define FURIKO_OPERATION(arity, ...)                                                                         \
    arity, []([[maybe_unused]] const value* x) -> value { return __VA_ARGS__; }
#define FURIKO_INFIX(symbol)                                                                                 \
    {                                                                                                        \
#symbol, { FURIKO_OPERATION(2, x[0].number symbol x[1].number) }                                     \
    }
#define FURIKO_OF_ONE(function, ...)                                                                         \
    {                                                                                                        \
#function, { FURIKO_OPERATION(1, function(x[0].number)), __VA_ARGS__ }                               \
    }
#define FURIKO_OF_TWO(function, ...)                                                                         \
    {                                                                                                        \
#function, { FURIKO_OPERATION(2, function(x[0].number, x[1].number)), __VA_ARGS__ }                  \
    }
#define FURIKO_FURTHER(function) FURIKO_OF_ONE(function, true),
    // clang-format off
    static const std::map<std::string_view, built_in> all{
        FURIKO_INFIX(+), FURIKO_INFIX(-), FURIKO_INFIX(*), FURIKO_INFIX(/), FURIKO_INFIX(<), FURIKO_INFIX(>),
        FURIKO_INFIX(<=), FURIKO_INFIX(>=), FURIKO_INFIX(==), FURIKO_INFIX(!=),
        FURIKO_OF_ONE(sin), FURIKO_OF_ONE(cos), FURIKO_OF_ONE(tan), FURIKO_OF_ONE(asin), FURIKO_OF_ONE(acos),
        FURIKO_OF_ONE(atan), FURIKO_OF_ONE(sinh), FURIKO_OF_ONE(cosh), FURIKO_OF_ONE(tanh), FURIKO_OF_ONE(exp),
        FURIKO_OF_ONE(log), FURIKO_OF_ONE(log10), FURIKO_OF_ONE(sqrt), FURIKO_OF_ONE(abs),
        FURIKO_OF_TWO(atan2), FURIKO_OF_TWO(min), FURIKO_OF_TWO(max),
        FURIKO_OF_ONE(exp2, true), FURIKO_OF_ONE(log2, true), FURIKO_OF_ONE(floor, true), FURIKO_OF_ONE(ceil, true),
        FURIKO_OF_TWO(hypot, true), FURIKO_OF_TWO(pow, true),
        {"^", {FURIKO_OPERATION(2, pow(x[0].number, x[1].number))}},
        {"&", {FURIKO_OPERATION(2, x[0].is_true() && x[1].is_true())}},
        {"|", {FURIKO_OPERATION(2, x[0].is_true() || x[1].is_true())}},
        {"minus sign", {FURIKO_OPERATION(1, -x[0].number)}},
        {"not", {FURIKO_OPERATION(1, !x[0].is_true())}},
        {"if", {FURIKO_OPERATION(3, x[0].is_true().choose(x[1].number, x[2].number))}},
        {"ln", {FURIKO_OPERATION(1, log(x[0].number))}},
        {"heav", {FURIKO_OPERATION(1, !(x[0].number < 0))}},
        {"sign", {FURIKO_OPERATION(1, select(x[0].number < 0, -1, select(x[0].number > 0, 1, 0)))}},
        {"mod", {FURIKO_OPERATION(2, expression::modulo(x[0].number, x[1].number)), true}},
        {"flr", {FURIKO_OPERATION(1, floor(x[0].number)), true}},
        {"pi", {FURIKO_OPERATION(0, pi<expression>())}},
        // Where XPPAUT has one of these, the entry above counts.
        FURIKO_COMPUTED_FUNCTIONS(FURIKO_FURTHER)
    };
    // clang-format on
#undef FURIKO_FURTHER
#undef FURIKO_OF_TWO
#undef FURIKO_OF_ONE
#undef FURIKO_INFIX
#undef FURIKO_OPERATION
    return all;
}

inline const built_in* find_built_in(std::string_view name) {
    const auto found = built_ins().find(name);
    return found == built_ins().end() ? nullptr : &found->second;
}

/// The feature that one of XPPAUT's other functions stands for; empty for any other name.
inline std::string feature_behind(const std::string& name) {
    const auto is_among = [&](std::string_view list) {
        return list.find(' ' + name + ' ') != std::string_view::npos;
    };
    if (is_among(" delay del_shft ")) return "delays (" + name + ")";
    if (is_among(" ran normal poisson ")) return "noise and random numbers (" + name + ")";
    if (is_among(" erfc lgamma besselj bessely besseli ishift set hom_bcs "))
        return "formulas with the function " + name;
    return {};
}

} // namespace furiko::detail::ode
