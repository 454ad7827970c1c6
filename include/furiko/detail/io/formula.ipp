#pragma once

#include <furiko/detail/numbers/text.hpp>
#include <furiko/io/formula.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/numbers/parse.hpp>

namespace furiko {
namespace detail {

/// Cuts at the commas that are not in brackets.
inline std::vector<std::string_view> list_items(std::string_view list) {
    std::vector<std::string_view> items;
    std::size_t first = 0;
    int depth = 0;
    for (std::size_t i = 0; i <= list.size(); ++i) {
        if (i == list.size() || (list[i] == ',' && depth <= 0)) {
            items.push_back(list.substr(first, i - first));
            first = i + 1;
        } else {
            depth += list[i] == '(' ? 1 : list[i] == ')' ? -1 : 0;
        }
    }
    return items;
}

/// The formula is read as the start of a text, which has those parameters that it mentions.
inline exact_ball ball_of_formula(std::string_view formula, int bits,
                                  const parameter_set<any_bits>& parameters) {
    require(formula.find_first_of(";\n\r#=") == std::string_view::npos, "it is no single formula");
    std::string text = std::string("_[0..0](0)=").append(formula).append("\n_0'=0");
    std::vector<std::size_t> used;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (formula.find(parameters.name(i)) != std::string_view::npos) {
            text += "\npar " + parameters.name(i);
            used.push_back(i);
        }
    ode_system system = parse_ode(text);
    for (const std::size_t i : used)
        system = with_parameter(system, parameters.name(i), parameters.exact_value(i));
    const bits_scope scope(bits);
    return system.start<any_bits>().in_core().balls()(bits + 8)[0];
}

} // namespace detail

namespace core {

FURIKO_INLINE exact_for<real> evaluate(std::string_view formula, int bits,
                                       const parameter_set<any_bits>& parameters) {
    using namespace detail;
    const default_float_mode mode;
    checked_bits(bits);
    exact_ball value;
    try {
        return parse(formula);
    } catch (const std::invalid_argument& as_number) {
        try {
            value = ball_of_formula(formula, bits, parameters);
        } catch (const std::invalid_argument& as_formula) {
            if (formula.find_first_not_of("0123456789.,eE+-/ ") == std::string_view::npos) throw as_number;
            // The place of the mistake is in a text that the caller has not seen.
            std::string_view cause = as_formula.what();
            if (cause.starts_with("line ")) cause.remove_prefix(cause.find(": ") + 2);
            refuse(in_quotes(formula) + " is not a number such as 1.6, nor a formula such as 2*pi: " +
                   std::string(cause.substr(0, cause.find(", in: "))));
        }
    }
    if (value.radius == 0) return value.centre;

    const any_bits centre = fraction::unrounded(value.centre, bits);
    const auto good = static_cast<int>(std::clamp<std::int64_t>(
        wide::top(centre) - wide::top(fraction::unrounded(value.radius, 8)), 0, bits));
    require(centre != 0 && good >= std::min(bits, 80),
            "the value of " + in_quotes(formula) + " is lost in rounding: if it is zero, write 0");
    // The last bit is set, since a short number would pass for an exact one. That leaves it within two last
    // places.
    const std::int64_t unit = wide::top(centre) - good;
    const big_int halves = shifted(wide::magnitude(centre), wide::exponent(centre) - unit - 1);
    return exact_for<real>(exact(wide::make(centre < 0, 2 * halves + 1, unit)), good);
}

FURIKO_INLINE std::vector<exact_for<real>> evaluate_list(std::string_view formulas, int bits) {
    std::vector<exact_for<real>> values;
    for (const std::string_view each : detail::list_items(formulas)) {
        const std::string_view item = detail::trimmed(each);
        for (std::size_t i = 2; i + 1 < item.size(); ++i)
            if ((item[i] == '-' || item[i] == '+') && item[i - 1] == ' ' && item[i + 1] != ' ' &&
                std::string_view("(,+-*/^").find(detail::trimmed(item.substr(0, i)).back()) ==
                    std::string_view::npos)
                detail::refuse(detail::in_quotes(item) +
                               " may be one number or two: write a comma, or leave out the space");
        values.push_back(evaluate(each, bits));
    }
    return values;
}

FURIKO_INLINE std::vector<std::pair<std::string, std::string>> assignments(std::string_view list) {
    using namespace detail;
    std::vector<std::pair<std::string, std::string>> all;
    if (trimmed(list).empty()) return all;
    for (const std::string_view item : list_items(list)) {
        const std::size_t equals = item.find('=');
        if (equals != std::string_view::npos)
            all.emplace_back(trimmed(item.substr(0, equals)), item.substr(equals + 1));
        else if (all.empty())
            refuse("this takes NAME=VALUE, not " + in_quotes(list));
        else
            all.back().second.append(",").append(item);
    }
    return all;
}

} // namespace core
} // namespace furiko
