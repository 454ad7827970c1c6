#pragma once

#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/numbers/pi.hpp>
#include <optional>
#include <vector>

// Whether a model repeats itself after a time, or after whole turns of its angles.
namespace furiko::detail {

/// Compares the rates at some points near x and t with those that lie a period and some turns further on. The
/// period need only be right to its `period_bits`. `rates` takes the state and the time.
inline bool repeats(const tape& rates, const std::vector<any_bits>& x, const exact& from,
                    const any_bits& period, const std::vector<int>& turns, int period_bits) {
    const bits_scope scope(period_bits + 96);

    const std::size_t n = turns.size();
    bool was_defined = false;
    for (int probe = 0; probe < 16; ++probe) {
        const auto rates_at = [&](int periods, int slack) {
            std::vector<any_bits> point;
            for (std::size_t i = 0; i < n; ++i)
                point.push_back(x[i] + (x[i] == 0 ? 1 : x[i]) * probe / (101 + i) +
                                2 * pi<any_bits>() * (periods * turns[i]));
            point.push_back(from.as<any_bits>() + period * (2 * probe + 1) / 33 + period * periods +
                            ldexp(period * slack, 2 - period_bits));
            return outputs_at(rates, point);
        };
        const auto here = rates_at(0, 0), before = rates_at(1, -1), there = rates_at(1, 0),
                   after = rates_at(1, 1);
        if (!all_in_range(here)) continue;
        was_defined = true;
        for (std::size_t i = 0; i < n; ++i)
            if (!(abs(there[i] - here[i]) <= abs(after[i] - there[i]) + abs(there[i] - before[i]) +
                                                 ldexp(abs(here[i]), -period_bits - 16)))
                return false;
    }
    return was_defined;
}

/// The frequencies w of all sin(w t + ...) and cos(w t + ...) of a tape, where they are constants.
inline std::vector<any_bits> frequencies_of(const tape& rates) {
    const std::size_t n = rates.outputs.size();
    const std::vector<bool> reads_time = rates.dependent_on(n + 1, n);
    const tape slopes = record([&](recording& session) {
        const expressions inputs = session.inputs(rates.inputs);
        expressions angles;
        replay(rates, inputs, [&](node_id id, const std::array<expression, 3>& args) {
            const operation op = rates.nodes[id].op;
            if (reads_time[id] && (op == operation::sin || op == operation::cos)) angles.push_back(args[0]);
            return std::optional<expression>();
        });
        const expression unit = 1;
        return tangent(angles, {&inputs[n], 1}, {&unit, 1});
    });
    const std::vector<bool> varies = slopes.dependent_on(slopes.inputs);
    const tape_evaluator<any_bits> constants(slopes);
    std::vector<any_bits> found;
    for (std::size_t i = 0; i < slopes.outputs.size(); ++i)
        if (!varies[slopes.outputs[i]] && constants.output(i) != 0) found.push_back(abs(constants.output(i)));
    return found;
}

} // namespace furiko::detail
