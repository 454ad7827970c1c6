#pragma once

#include <furiko/detail/digits/proof/ball_functions.hpp>
#include <furiko/detail/digits/proof/primitives.hpp>
#include <furiko/detail/numbers/rounded.hpp>

// Lemma 17: the formulas that stand before and after a run, for its start and for further columns, as balls.
namespace furiko::detail::proof {

/// What is rational in exact constants is worked out exactly, so that it can be zero, or equal to another.
/// Domains and rounded constants are kept.
inline tape simplified(const tape& written) {
    const keeping_rounded keeping;
    return record([&](recording& session) {
        session.builder().keeps = {.keeps_domains = true};
        return replay(written, session.inputs(written.inputs));
    });
}

/// A tape that `evaluate` takes.
inline tape for_balls(const tape& written) { return simplified(in_primitives(written)); }

/// At least this bound. Fractions hold no sizes as small as the floor of a bound, so they get one of their
/// own.
inline exact exact_above(const bound& x) {
    return exact(static_cast<any_bits>(up(x + power_of_two(-range_exponent))));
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

inline exact_ball as_exact(const ball& value) {
    if (value.most() == 0) return {};
    if (!(value.most() < power_of_two(range_exponent))) return {0, unknown_radius()};
    if (size_of(value.middle) < power_of_two(-range_exponent)) return {0, exact_above(value.most())};
    // The last place keeps the fraction short where the radius is next to nothing.
    return {exact(value.middle),
            exact_above(value.radius + size_of(value.middle) * power_of_two(-working_bits()))};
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
                        : as_exact(value));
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
