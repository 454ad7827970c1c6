#pragma once

#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>
#include <map>

// A removable 0/0 at which a model stays. No series passes through it, so it needs its limit as a formula.
namespace furiko::detail {

/// The same function with expm1(u) and sin(u/2) for 1 - exp(u) and 1 - cos(u), where those are factors of a
/// quotient. It then keeps its digits as it nears a 0/0.
inline tape with_exact_divisors(const tape& function) {
    const std::vector<bool> varies = function.dependent_on(function.inputs);
    std::vector<bool> is_factor(function.size());
    std::map<node_id, node> from_one; // the function that is taken from 1
    for (node_id id = function.size(); id-- > 0;) {
        const auto& [op, args] = function.nodes[id];
        const bool passes_on = is_factor[id] && (op == operation::multiply || op == operation::negate ||
                                                 op == operation::divide);
        if (passes_on || (op == operation::divide && varies[args[1]]))
            for (const node_id operand : function.nodes[id].operands()) is_factor[operand] = true;
        if (!is_factor[id] || !varies[id] || op != operation::subtract) continue;
        const exact* first = function.constant_at(args[0]);
        const node& second = function.nodes[args[1]];
        if (first != nullptr && *first == 1 && (second.op == operation::exp || second.op == operation::cos))
            from_one[id] = second;
    }
    if (from_one.empty()) return function;
    return record([&](recording& session) {
        return replay(function, session.inputs(function.inputs),
                      [&](node_id id, const std::array<expression, 3>& args) -> std::optional<expression> {
                          if (!from_one.contains(id)) return {};
                          const expression u = expression::from_node(
                              current_builder()->recorded().nodes[args[1].id()].args[0]);
                          return from_one[id].op == operation::exp ? -expm1(u) : 2 * pow(sin(u / 2), 2);
                      });
    });
}

/// A tape in the present recording, with the derivatives of its nodes along two directions that have no
/// pattern.
class varied_nodes {
public:
    expressions nodes;

    /// The variables are the inputs from number `first` on, and with `has_steps` also whatever only jumps.
    varied_nodes(const tape& function, const expressions& inputs, std::size_t first, bool has_steps)
        : nodes(replay_nodes(function, inputs)),
          variables_(inputs.begin() + static_cast<std::ptrdiff_t>(first), inputs.end()) {
        const std::vector<bool> varies = function.dependent_on(function.inputs);
        for (node_id id = 0; has_steps && id < function.size(); ++id) {
            const auto& [op, args] = function.nodes[id];
            const bool is_step = op == operation::quotient || op == operation::entry ||
                                 (op == operation::select && !varies[args[1]] && !varies[args[2]]);
            if (is_step && varies[id]) variables_.push_back(nodes[id]);
        }
        sizes_ = variables_;
    }

    /// A run knows its time to far more bits than its state, so the errors of that variable count from this
    /// size and not from its own.
    void mark_time(std::size_t variable, const expression& size = 0) { sizes_[variable] = size; }

    expressions derivatives(expressions values, std::size_t variant, int order) const {
        while (order-- > 0) values = tangent(values, variables_, direction(variant));
        return values;
    }

    /// For each value a function that is positive where it is further from zero than errors of 2^-bits in the
    /// variables explain.
    expressions excesses(const expressions& values, int bits) const {
        expressions found;
        for (const expression& each : values) found.push_back(each * each);
        for (const std::size_t variant : {0U, 1U}) {
            expressions errors = direction(variant);
            for (std::size_t i = 0; i < errors.size(); ++i)
                errors[i] *= sizes_[i] * exact(ldexp(any_bits(1), 8 - bits));
            const expressions changes = tangent(values, variables_, errors);
            for (std::size_t k = 0; k < found.size(); ++k) found[k] -= changes[k] * changes[k];
        }
        return found;
    }

private:
    expressions direction(std::size_t variant) const {
        return generate_state<expressions>(variables_.size(),
                                           [&](std::size_t i) { return scattered(i, variant); });
    }

    expressions variables_, sizes_;
};

/// For each node that gets its limit, the order of the derivatives that give it.
using limit_orders = std::map<node_id, int>;

/// The numerator and the divisor of each, in turn.
inline expressions parts_of_quotients(const tape& function, const expressions& nodes,
                                      const limit_orders& quotients) {
    expressions parts;
    for (const auto& [id, order] : quotients)
        for (const node_id operand : function.nodes[id].operands()) parts.push_back(nodes[operand]);
    return parts;
}

/// By l'Hopital's rule. At a simple root a further term makes it hold to second order beside the root too.
inline std::map<node_id, expression> limits_of(const tape& function, const varied_nodes& varied,
                                               const limit_orders& quotients) {
    std::vector<expressions> parts{parts_of_quotients(function, varied.nodes, quotients)};
    std::map<node_id, expression> found;
    for (const auto& [id, order] : quotients) {
        while (std::ssize(parts) <= std::max(order, 2))
            parts.push_back(varied.derivatives(parts.back(), 0, 1));
        const std::size_t top = 2 * found.size(), bottom = top + 1;
        const expressions& own = parts[static_cast<std::size_t>(order)];
        expression& limit = found[id] = own[top] / own[bottom];
        if (order == 1)
            limit -= parts[0][bottom] * (parts[2][top] - limit * parts[2][bottom]) /
                     (2 * own[bottom] * own[bottom]);
    }
    return found;
}

inline constexpr int highest_limit_order = 4;

/// Those of the `quotients` that are a removable 0/0 at a point which has so many right bits. The working
/// precision must be far higher. The limit has to be the same along both directions, and the two roots the
/// same too. In a run, the last input is the time.
inline limit_orders removable_at(const tape& function, limit_orders quotients,
                                 const std::vector<any_bits>& point, int bits, std::size_t first_variable,
                                 bool is_in_run) {
    const auto values_of = [&](const auto& formulas) {
        const tape made = record([&](recording& session) {
            varied_nodes varied(function, session.inputs(function.inputs), first_variable, is_in_run);
            if (is_in_run) varied.mark_time(function.inputs - 1);
            return formulas(varied, parts_of_quotients(function, varied.nodes, quotients));
        });
        return outputs_at(made, point);
    };
    const auto keep_if = [&](const auto& holds) {
        std::size_t k = 0;
        for (auto each = quotients.begin(); each != quotients.end(); k += 2)
            each = holds(each->first, k) ? std::next(each) : quotients.erase(each);
    };
    const auto agree = [&](const any_bits& a, const any_bits& b) {
        return abs(a - b) <= ldexp(abs(a), -bits / 2);
    };

    const std::vector<any_bits> excess = values_of(
        [&](const varied_nodes& varied, const expressions& parts) { return varied.excesses(parts, bits); });
    keep_if([&](node_id /*id*/, std::size_t k) { return excess[k] <= 0 && excess[k + 1] <= 0; });
    limit_orders found;
    for (int order = 1; order <= highest_limit_order && !quotients.empty(); ++order) {
        const auto derivatives = [&](std::size_t variant, int times) {
            return values_of([&](const varied_nodes& varied, const expressions& parts) {
                return varied.derivatives(parts, variant, times);
            });
        };
        const std::vector<any_bits> own = derivatives(0, 0), first = derivatives(0, order),
                                    second = derivatives(1, order);
        keep_if([&](node_id id, std::size_t k) {
            const any_bits limit = first[k] / first[k + 1];
            if (agree(limit, second[k] / second[k + 1]) && agree(own[k], limit * own[k + 1]))
                found[id] = order;
            return first[k] == 0 && first[k + 1] == 0 && second[k] == 0 && second[k + 1] == 0;
        });
    }
    return found;
}

/// The rational formula through which alone a node varies, as the u of 1 - exp(u) is, or else the node
/// itself. A run works it out exactly.
inline node_id rational_core(const tape& function, node_id id, const std::vector<bool>& varies) {
    std::vector<bool> is_exact(id + 1);
    for (node_id k = 0; k <= id; ++k) {
        const auto operands = function.nodes[k].operands();
        is_exact[k] = operands.empty() || (is_rational(function.nodes[k].op) &&
                                           std::all_of(operands.begin(), operands.end(),
                                                       [&](node_id each) -> bool { return is_exact[each]; }));
    }
    const auto is_varying = [&](node_id each) -> bool { return varies[each]; };
    node_id core = id;
    while (!is_exact[core]) {
        const auto operands = function.nodes[core].operands();
        if (std::count_if(operands.begin(), operands.end(), is_varying) != 1) return id;
        core = *std::find_if(operands.begin(), operands.end(), is_varying);
    }
    return core;
}

/// For a tape as it was written, whose last inputs are parameters with these values. A quotient that they
/// make 0/0 for all states gets its limit wherever its divisor is zero. Nothing if there is none.
inline std::optional<tape> with_limits_in_parameters(const tape& function, const std::vector<exact>& values) {
    const std::size_t first = function.inputs - values.size();
    if (!function.failure.empty()) return {};
    const std::vector<bool> reads_state = function.dependent_on(first),
                            varies = function.dependent_on(function.inputs);
    std::vector<bool> is_guarded(function.size());
    for (const node& each : function.nodes)
        if (each.op == operation::select) is_guarded[each.args[1]] = is_guarded[each.args[2]] = true;
    std::vector<node_id> candidates, divisors;
    for (node_id id = 0; id < function.size(); ++id) {
        const auto& [op, args] = function.nodes[id];
        if (op != operation::divide || is_guarded[id] || reads_state[args[1]] || !varies[args[1]]) continue;
        candidates.push_back(id);
        divisors.push_back(args[1]);
    }
    if (candidates.empty()) return {};

    const bits_scope scope(256);
    std::vector<any_bits> point;
    for (std::size_t i = 0; i < function.inputs; ++i)
        point.push_back((i < first ? abs(scattered(i, 2)) : values[i - first]).as<any_bits>());
    const std::vector<any_bits> at_point = outputs_at(function.computing(divisors), point);
    limit_orders quotients;
    for (std::size_t k = 0; k < candidates.size(); ++k)
        if (at_point[k] == 0) quotients[candidates[k]] = 0;
    if (!quotients.empty()) quotients = removable_at(function, quotients, point, 128, first, false);
    if (quotients.empty()) return {};
    return record([&](recording& session) {
        session.builder().keeps = fidelity::verbatim();
        const expressions inputs = session.inputs(function.inputs);
        const varied_nodes varied(function, inputs, first, false);
        const std::map<node_id, expression> limits = limits_of(function, varied, quotients);
        return replay(function, inputs,
                      [&](node_id id, const std::array<expression, 3>& args) -> std::optional<expression> {
                          if (!limits.contains(id)) return {};
                          const node_id core = rational_core(function, function.nodes[id].args[1], varies);
                          const expression_condition is_at_root =
                              (outputs_at(function.computing({&core, 1}), point)[0] == 0 ? varied.nodes[core]
                                                                                         : args[1]) == 0;
                          // Elsewhere the numerator's roots are no switches.
                          return select(is_at_root.choose(args[0], 1) == 0, limits.at(id), args[0] / args[1]);
                      });
    });
}

} // namespace furiko::detail
