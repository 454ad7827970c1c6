#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <optional>

// Lemma 4: every function of the tape in terms of sqrt, exp, log, sin, cos and atan. Where a formula has no
// divisor that is zero, and only positive radicands and arguments of logarithms, the function is defined and
// has that value.
namespace furiko::detail::proof {

inline expression power_formula(const expression& base, const expression& exponent) {
    const exact* known = exponent.constant_value();
    if (known == nullptr || fraction::denominator(*known) > 2 || abs(*known) > std::int64_t{1} << 60)
        return exp(exponent * log(base));
    if (*known == 0) return 1 + 0 * base; // the base must still be defined
    return half_whole_power(base, *known);
}

inline std::optional<expression> formula(operation op, const expression& a, const expression& b) {
    switch (op) {
    case operation::pow: return power_formula(a, b);
    // In half angles it has no pole at the ends of its range.
    case operation::atan2: return 2 * atan(a / (sqrt(a * a + b * b) + b));
    case operation::hypot_scale: return 1;
    // A proof shows that these operands are defined.
    case operation::less_or_nan: return a.id() == b.id() ? 0 * a : expression::apply(operation::less, a, b);
    case operation::zero_times: return 0 * a;
    default: return by_rules(op, std::optional<expression>(), [&](auto rules) { return rules.formula(a); });
    }
}

/// At some exact operands a function has a value where its formula has none. The library writes pi as
/// acos(-1), and a parameter may put a root at zero.
inline std::optional<expression> value_at_edge(operation op, const expression& a, const expression& b) {
    const exact *first = a.constant_value(), *second = b.constant_value();
    if (first == nullptr) return {};
    const bool is_half_turn = (op == operation::acos && *first == -1) ||
                              (op == operation::atan2 && *first == 0 && second != nullptr && *second < 0);
    if (is_half_turn) return 4 * atan(expression(1));
    const bool is_root = op == operation::sqrt || op == operation::cbrt ||
                         (op == operation::pow && second != nullptr && *second > 0);
    if (is_root && *first == 0) return a;
    return {};
}

/// The same function in these terms, with nothing simplified.
inline tape in_primitives(const tape& function) {
    return record([&](recording& session) {
        session.builder().keeps = fidelity::verbatim();
        return replay(function, session.inputs(function.inputs),
                      [&](node_id id, const std::array<expression, 3>& args) {
                          const operation op = function.nodes[id].op;
                          const std::optional<expression> known = value_at_edge(op, args[0], args[1]);
                          return known ? known : formula(op, args[0], args[1]);
                      });
    });
}

} // namespace furiko::detail::proof
