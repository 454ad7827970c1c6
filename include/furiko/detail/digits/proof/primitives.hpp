#pragma once

#include <furiko/detail/tape/recording.hpp>
#include <optional>

// Lemma 4: every function of the tape in terms of sqrt, exp, log, sin, cos, atan and erf. Where a formula has
// no divisor that is zero, and only positive radicands and arguments of logarithms, the function is defined
// and has that value.
namespace furiko::detail::proof {

/// A power in exp and log has no value at zero, so `ranges.hpp` takes it as it is.
enum class powers { expanded, kept };

inline expression power_formula(const expression& base, const expression& exponent, powers taken) {
    const exact* known = exponent.constant_value();
    if (known == nullptr || fraction::denominator(*known) > 2 || abs(*known) > std::int64_t{1} << 60)
        return taken == powers::kept ? expression::apply(operation::pow, base, exponent)
                                     : exp(exponent * log(base));
    if (*known == 0) return 1 + 0 * base; // the base must still be defined
    return half_whole_power(base, *known);
}

/// In half angles, from the positive axis or near the branch cut from the negative one. The border between
/// the two lies at 120 degrees, where a start seldom does.
inline expression angle_formula(const expression& y, const expression& x) {
    const expression length = sqrt(x * x + y * y), half_turn = 4 * atan(expression(1));
    const expression_condition is_left = length + 2 * x < 0;
    const expression turn = expression::if_less(is_left.choose(y, 1), 0, -half_turn, half_turn);
    return 2 * atan(y / is_left.choose(x - length, x + length)) + is_left.choose(turn, 0);
}

inline std::optional<expression> formula(operation op, const expression& a, const expression& b,
                                         powers taken) {
    if (op == operation::cbrt && taken == powers::kept) {
        const expression root = power_formula(abs(a), exact(1) / 3, taken);
        return expression::if_less(a, 0, -root, root);
    }
    switch (op) {
    case operation::pow: return power_formula(a, b, taken);
    case operation::atan2: return angle_formula(a, b);
    case operation::hypot_scale: return 1;
    case operation::earlier: return a;
    // A proof shows that these operands are defined.
    case operation::less_or_nan: return a.id() == b.id() ? 0 * a : expression::apply(operation::less, a, b);
    case operation::zero_times: return 0 * a;
    default: return by_rules(op, std::optional<expression>(), [&](auto rules) { return rules.formula(a); });
    }
}

inline bool is_root(operation op, const expression& exponent) {
    const exact* known = exponent.constant_value();
    return op == operation::sqrt || op == operation::cbrt ||
           (op == operation::pow && known != nullptr && *known > 0);
}

/// At some exact operands a function has a value where its formula has none. The library writes pi as
/// acos(-1), and a parameter may put a root at zero.
inline std::optional<expression> value_at_edge(operation op, const expression& a, const expression& b) {
    const exact *first = a.constant_value(), *second = b.constant_value();
    if (first == nullptr) return {};
    const bool is_half_turn = (op == operation::acos && *first == -1) ||
                              (op == operation::atan2 && *first == 0 && second != nullptr && *second < 0);
    if (is_half_turn) return 4 * atan(expression(1));
    if (is_root(op, b) && *first == 0) return a;
    return {};
}

/// The root of max(x, 0) has a series while that is zero, if the root is taken of x alone.
inline std::optional<expression> root_of_choice(operation op, const expression& a, const expression& b,
                                                powers taken) {
    const node choice = current_builder()->recorded().nodes[a.id()];
    const exact* power = op == operation::pow ? b.constant_value() : nullptr;
    if (choice.op != operation::select || !is_root(op, b) ||
        (power != nullptr && fraction::denominator(*power) == 1))
        return {};
    for (const std::size_t side : {1U, 2U}) {
        const exact* value = expression::from_node(choice.args[side]).constant_value();
        if (value == nullptr || *value != 0) continue;
        const expression root = *formula(op, expression::from_node(choice.args[3 - side]), b, taken);
        return expression_condition(expression::from_node(choice.args[0]))
            .choose(side == 1 ? 0 : root, side == 1 ? root : 0);
    }
    return {};
}

/// The same function in these terms, with nothing simplified.
inline tape in_primitives(const tape& function, powers taken = powers::expanded) {
    return record([&](recording& session) {
        session.builder().keeps = fidelity::verbatim();
        return replay(function, session.inputs(function.inputs),
                      [&](node_id id, const std::array<expression, 3>& args) {
                          const operation op = function.nodes[id].op;
                          std::optional<expression> known = value_at_edge(op, args[0], args[1]);
                          if (!known) known = root_of_choice(op, args[0], args[1], taken);
                          return known ? known : formula(op, args[0], args[1], taken);
                      });
    });
}

} // namespace furiko::detail::proof
