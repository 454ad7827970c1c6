#pragma once

#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/recorded_system.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>
#include <furiko/numbers/pi.hpp>
#include <optional>
#include <vector>

// Whether a model repeats itself after a time, or after whole turns of its angles.
namespace furiko::detail {

/// The rates, and for each event with a reset its function and what it adds to the state. It takes what they
/// take.
inline tape what_must_repeat(const recorded_system& system) {
    return record([&](recording& session) {
        if (system.rates.is_verbatim) session.builder().keeps = fidelity::verbatim();
        const expressions inputs = session.inputs(system.rates.inputs);
        expressions outputs = replay(system.rates, inputs);
        for (const recorded_event& each : system.events) {
            if (!each.reset) continue;
            outputs.push_back(replay(each.when, inputs)[0]);
            const expressions landed = after_reset(each, inputs, inputs);
            for (std::size_t i = 0; i < system.size(); ++i) outputs.push_back(landed[i] - inputs[i]);
        }
        return outputs;
    });
}

/// A few probes may all miss a brief pulse, but they do not miss the function that switches it on. That may
/// change its sign, as the argument of abs does.
inline tape with_switch_functions(const tape& function) {
    return record([&](recording& session) {
        expressions squares;
        expressions outputs = replay(function, session.inputs(function.inputs),
                                     [&](node_id id, const std::array<expression, 3>& args) {
                                         if (is_comparison(function.nodes[id].op))
                                             squares.push_back(pow(args[1] - args[0], 2));
                                         return std::optional<expression>();
                                     });
        outputs.insert(outputs.end(), squares.begin(), squares.end());
        return outputs;
    });
}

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
        for (std::size_t i = 0; i < here.size(); ++i)
            if (!(abs(there[i] - here[i]) <= abs(after[i] - there[i]) + abs(there[i] - before[i]) +
                                                 ldexp(abs(here[i]), -period_bits - 16)))
                return false;
    }
    return was_defined;
}

/// Whether a periodic function depends on this input.
inline bool has_wave_of(const tape& function, std::size_t input) {
    const std::vector<bool> reads = function.dependent_on(input + 1, input);
    for (node_id id = 0; id < function.size(); ++id)
        if (const operation op = function.nodes[id].op;
            reads[id] && (op == operation::sin || op == operation::cos || op == operation::tan ||
                          op == operation::remainder))
            return true;
    return false;
}

/// Which components a system reads only as angles, judged near the state x and at parameters that have no
/// pattern.
inline std::vector<bool> angles_of(const recorded_system& system, std::vector<any_bits> x) {
    // Where a rate is zero, its rounding would count as a difference.
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += abs(scattered(i, 1)) / 64;
    const auto values = generate_state<std::vector<exact>>(
        system.parameters(), [](std::size_t k) { return abs(scattered(k, 0)); });
    const tape function =
        with_switch_functions(with_constants(what_must_repeat(system), x.size() + 1, values));
    std::vector<bool> is_angle;
    for (std::size_t i = 0; i < x.size(); ++i) {
        std::vector<int> one_turn(x.size());
        one_turn[i] = 1;
        is_angle.push_back(has_wave_of(function, i) && repeats(function, x, 0, 0, one_turn, 53));
    }
    return is_angle;
}

/// The frequencies w of all sin(w t + ...), cos(w t + ...) and remainders of the time. Like the function, it
/// takes a state of this size, the time and any parameters, but it has only those that depend on the
/// parameters alone.
inline tape frequency_tape(const tape& function, std::size_t n) {
    const std::vector<bool> reads_time = function.dependent_on(n + 1, n);
    const tape slopes = record([&](recording& session) {
        const expressions inputs = session.inputs(function.inputs);
        expressions angles;
        replay(function, inputs, [&](node_id id, const std::array<expression, 3>& args) {
            const operation op = function.nodes[id].op;
            if (reads_time[id] && (op == operation::sin || op == operation::cos)) angles.push_back(args[0]);
            if (reads_time[id] && op == operation::remainder)
                angles.push_back(2 * pi<expression>() * args[0] / args[1]);
            return std::optional<expression>();
        });
        const expression unit = 1;
        return tangent(angles, {&inputs[n], 1}, {&unit, 1});
    });
    const std::vector<bool> varies = slopes.dependent_on(n + 1);
    std::vector<node_id> steady = slopes.outputs;
    std::erase_if(steady, [&](node_id id) { return varies[id]; });
    return slopes.computing(steady);
}

/// Their sizes, for a function without parameters. Zeros are left out.
inline std::vector<any_bits> frequencies_of(const tape& function, std::size_t n) {
    std::vector<any_bits> found = outputs_at(frequency_tape(function, n), std::vector<any_bits>(n + 1));
    std::erase(found, 0);
    for (any_bits& each : found) each = abs(each);
    return found;
}

/// See `drive_period`. It takes what must repeat, without parameters.
inline std::optional<exact> period_of_drive(const tape& repeating, std::size_t n, int bits) {
    const bits_scope scope(bits + 32);
    const std::vector<any_bits> frequencies = frequencies_of(repeating, n);
    if (frequencies.empty()) return {};
    const any_bits slowest = 2 * pi<any_bits>() / *std::min_element(frequencies.begin(), frequencies.end());
    const std::vector<any_bits> anywhere(n, any_bits(1) / 3);
    const tape probed = with_switch_functions(repeating);
    // Half of it will do for cos(t)^2, and two frequencies may need several to come into step again.
    for (int halves = 1; halves <= 64; halves += halves == 1 ? 1 : 2)
        if (const any_bits period = slowest * halves / 2;
            repeats(probed, anywhere, 0, period, std::vector<int>(anywhere.size()), bits))
            return exact(period);
    return {};
}

/// From the first parameter of a system to a frequency of its drive, and to the derivative of that. If the
/// parameter changes no frequency, they are 1 and 0.
inline tape pace_of(const recorded_system& system) {
    const std::size_t n = system.size();
    const tape frequencies = frequency_tape(what_must_repeat(system), n);
    return record([&](recording& session) {
        expressions inputs(n + 1);
        const expression parameter = session.input();
        inputs.resize(frequencies.inputs, parameter);
        const expressions values = replay(frequencies, inputs);
        const std::vector<bool> varies = frequencies.dependent_on(frequencies.inputs);
        for (std::size_t k = 0; k < values.size(); ++k)
            if (varies[frequencies.outputs[k]])
                return expressions{values[k], gradient(values[k], {&parameter, 1})[0]};
        return expressions{1, 0};
    });
}

} // namespace furiko::detail
