#pragma once

#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>

namespace furiko::detail {

/// Whether the steps of an explicit method are, where this member is, as short as a mode that has long
/// decayed, while the solution itself hardly changes in one. `rates` takes the state, the time and the
/// member's inputs.
inline bool is_held_back_by_stiffness(const tape& rates, const member& m) {
    if (m.steps < 1000) return false; // such a run was quick anyway
    const bits_scope scope(64);
    const std::size_t n = m.state.size();
    tape_evaluator<any_bits> with_change(with_tangent(rates, n));
    std::vector<any_bits> inputs = m.state;
    inputs.push_back(m.time);
    inputs.insert(inputs.end(), m.inputs.begin(), m.inputs.end());
    for (std::size_t i = 0; i < n; ++i) inputs.emplace_back(1 + i * 37 % 61);
    const std::span<any_bits> v = std::span(inputs).last(n);

    // The power method turns v into the fastest mode. If that decays, the Jacobian reverses it each time.
    for (int round = 0; round < 12; ++round) {
        with_change.run(inputs);
        any_bits state = 0, speed = 0, length = 0, image = 0, along = 0;
        for (std::size_t i = 0; i < n; ++i) {
            const any_bits& turned = with_change.output(n + i);
            state += m.state[i] * m.state[i];
            speed += with_change.output(i) * with_change.output(i);
            length += v[i] * v[i];
            image += turned * turned;
            along += v[i] * turned;
        }
        if (!(100 * m.next_step * sqrt(speed) < sqrt(state))) return false;
        if (round >= 8 && !(-2 * along > sqrt(length * image) && -along * m.next_step > length)) return false;
        for (std::size_t i = 0; i < n; ++i) v[i] = with_change.output(n + i) / sqrt(image);
    }
    return true;
}

} // namespace furiko::detail
