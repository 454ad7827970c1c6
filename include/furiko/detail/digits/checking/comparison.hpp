#pragma once

#include <algorithm>
#include <furiko/detail/digits/common.hpp>
#include <vector>

// What a check compares.
namespace furiko::detail {

/// The numbers that are to be confirmed beside the samples: the last state, the time of a stop, and each
/// listed event.
inline std::vector<any_bits> answer_of(const member& m) {
    std::vector<any_bits> all = m.state;
    if (m.ending == outcome::stopped) all.push_back(m.time);
    for (const event_record& each : m.events) {
        all.push_back(each.time);
        all.insert(all.end(), each.state.begin(), each.state.end());
    }
    return all;
}

/// The size in bits of the largest difference. Members that failed in both passes do not count.
inline bit_size answers_apart(const member& a, const member& b) {
    if (!has_answer(a) && !has_answer(b)) return size_of_zero;
    const auto is_same = [](const event_record& x, const event_record& y) {
        return x.index == y.index && x.direction == y.direction;
    };
    if (a.ending != b.ending ||
        !std::equal(a.events.begin(), a.events.end(), b.events.begin(), b.events.end(), is_same))
        return size_of_infinity;
    return difference_size(answer_of(a), answer_of(b));
}

/// The problem whose passes list every jump of the state, which the fingerprints need to know.
inline digits_problem listing_resets(digits_problem problem, recorded_system system) {
    for (recorded_event& each : system.events) each.record = each.record || each.changes_state();
    std::vector<std::string> names = system.names;
    if (names.size() != system.size()) names.clear(); // varied parameters have none
    problem.system = ode_system(std::move(system), {}, std::move(names));
    return problem;
}

/// The problem with another number in place of each rounded one, which the user may just as well have meant.
inline digits_problem with_rounded_moved(const digits_problem& problem) {
    digits_problem moved = listing_resets(problem, with_rounded_moved(problem.written));
    if (problem.columns) moved.columns = with_rounded_moved(*problem.columns);
    moved.balls_at = [meant = problem.balls_at](const exact& position, int bits) {
        std::vector<exact_ball> start = meant(position, bits);
        for (exact_ball& each : start) each.centre = moved_within(each);
        return start;
    };
    return moved;
}

} // namespace furiko::detail
