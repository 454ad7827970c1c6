#pragma once

#include <furiko/detail/core/rounded.hpp>
#include <furiko/detail/proof/ball_functions.hpp>
#include <furiko/detail/proof/primitives.hpp>

// Lemma 17: the formulas that stand before and after a run, for its start and for further columns, as balls.
namespace furiko::detail::proof {

/// A tape that `evaluate` takes. What is rational in exact constants is worked out exactly, so that it can
/// be zero, or equal to another.
inline tape for_balls(const tape& function) {
    const keeping_rounded keeping;
    return record([&](recording& session) {
        session.builder().keeps = {.keeps_domains = true};
        return replay(in_primitives(function), session.inputs(function.inputs));
    });
}

/// Which nodes certainly have no value, given the balls of all. This only saves attempts with more bits.
inline std::vector<bool> undefined_nodes(const tape& function, const std::vector<ball>& values) {
    std::vector<bool> is_undefined(function.size());
    for (node_id id = 0; id < function.size(); ++id) {
        if (is_bounded(values[id].most())) continue;
        const auto& [op, args] = function.nodes[id];
        if (op == operation::select && is_certain(values[args[0]])) {
            is_undefined[id] = is_undefined[args[holds(values[args[0]]) ? 1 : 2]];
            continue;
        }
        const auto operands = function.nodes[id].operands();
        is_undefined[id] =
            std::any_of(operands.begin(), operands.end(), [&](node_id i) { return is_undefined[i]; });
        if (!is_partial(op)) continue;
        const ball& last = values[operands.back()];
        if (last.most() == 0 || (op != operation::divide && (-last).is_positive())) is_undefined[id] = true;
    }
    return is_undefined;
}

/// A formula may cancel, so it gets this many further bits in turn, until it has enough.
inline constexpr std::array further_bits{32, 256, 2048};

/// The ball of a start's formula, which was evaluated with `bits`. Fractions hold no sizes as small as the
/// floor of a bound, so the radius gets a floor of its own.
inline exact_ball as_exact(const ball& value, int bits) {
    if (!(value.most() < power_of_two(range_exponent))) return {0, unknown_radius()};
    const bound floor = power_of_two(-range_exponent);
    if (size_of(value.middle) < floor) return {0, exact(static_cast<any_bits>(up(value.radius + floor)))};
    const bound radius = up(value.radius + size_of(value.middle) * power_of_two(-bits));
    return {exact(value.middle), exact(static_cast<any_bits>(radius))};
}

/// The outputs of a tape without inputs.
inline start_balls balls_of_formulas(const tape& formulas) {
    return [function = for_balls(formulas)](int bits) {
        const default_float_mode mode;
        std::vector<exact_ball> found;
        for (const int further : further_bits) {
            const bits_scope scope(bits + further);
            const std::vector<ball> values = evaluate(function, {});
            bool is_enough = true;
            found.clear();
            for (const ball& value : values) {
                const node_id id = function.outputs[found.size()];
                const exact* known = function.constant_at(id);
                found.push_back(
                    known != nullptr
                        ? exact_ball{*known, rounding_radius(*known, function.rounded_bits_at(id))}
                        : as_exact(value, bits + further));
                is_enough =
                    is_enough && (known != nullptr || value.radius <= value.least() * power_of_two(-bits));
            }
            if (is_enough) break;
        }
        return found;
    };
}

inline void require_bounded(const std::vector<exact_ball>& start) {
    for (std::size_t i = 0; i < start.size(); ++i)
        if (start[i].radius > 1 && start[i].radius >= unknown_radius())
            refuse("component " + std::to_string(i) +
                   " of the start cannot be bounded: its formula lies on a jump, a pole or the edge of its "
                   "domain, as far as any precision can tell");
}

} // namespace furiko::detail::proof
