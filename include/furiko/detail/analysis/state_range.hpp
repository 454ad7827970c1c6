#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/detail/analysis/orbits/periodicity.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// The least and the largest value of each component at the ends of some steps.
struct state_range {
    std::vector<double> low, high;

    explicit state_range(std::size_t size = 0) : low(size, HUGE_VAL), high(size, -HUGE_VAL) {}

    template <class T>
    void note(std::span<T> x) {
        for (std::size_t i = 0; i < low.size(); ++i) {
            const auto value = static_cast<double>(x[i]);
            low[i] = std::min(low[i], value);
            high[i] = std::max(high[i], value);
        }
    }
    double extent(std::size_t i) const { return high[i] - low[i]; }
    double size(std::size_t i) const { return std::max(std::abs(low[i]), std::abs(high[i])); }
};

/// How a component counts in telling whether a run has settled.
enum class component_role {
    plain,
    angle,  ///< whole turns do not count
    passive ///< nothing reads it, as a counter or a cyclic coordinate, so it may grow for ever
};

/// Judged near the state x, and at values of the parameters that have no pattern.
inline std::vector<component_role> roles_of(const recorded_system& system, const std::vector<any_bits>& x) {
    const std::size_t n = system.size();
    std::vector<bool> is_read(n);
    const auto note_inputs = [&](const tape& function, std::span<const node_id> outputs, std::size_t except) {
        const std::vector<bool> needed = function.needed_by(outputs);
        for (node_id id = 0; id < needed.size(); ++id)
            if (const node& each = function.nodes[id];
                needed[id] && each.op == operation::input && each.args[0] < n && each.args[0] != except)
                is_read[each.args[0]] = true;
    };
    note_inputs(system.rates, system.rates.outputs, n);
    for (const recorded_event& each : system.events) {
        note_inputs(each.when, each.when.outputs, n);
        if (each.change) is_read.assign(n, true);
        for (std::size_t k = 0; k < each.changed.size(); ++k)
            note_inputs(*each.reset, {&each.reset->outputs[k], 1}, each.changed[k]);
    }
    if (std::count(is_read.begin(), is_read.end(), true) == 0) is_read.assign(n, true);

    const std::vector<bool> is_angle = angles_of(system, x);
    return generate_state<std::vector<component_role>>(n, [&](std::size_t i) {
        return !is_read[i]   ? component_role::passive
               : is_angle[i] ? component_role::angle
                             : component_role::plain;
    });
}

} // namespace furiko::detail
