#pragma once

#include <furiko/detail/loop/timeline.hpp>
#include <furiko/detail/planning/plan.hpp>
#include <furiko/run/result.hpp>

// From the members at the end of a run to its result.
namespace furiko::detail {

/// A number of this precision that is at least the bound, and above zero.
inline core::real radius_in(const any_bits& bound, const core::precision& shown) {
    // Far from the ends of the range, the margin covers both roundings.
    if (shown.is_double())
        if (const auto nearest = static_cast<double>(bound); nearest > 0x1p-900 && nearest < 0x1p900)
            return core::real(nearest * (1 + 0x1p-30));
    const bits_scope scope(64);
    const any_bits least = ldexp(any_bits(1), shown.is_hardware() ? 2 - shown.range : -range_exponent / 2);
    const any_bits wanted = (bound + least) * (1 + ldexp(any_bits(1), 2 - std::min(shown.bits(), 32)));
    return isnan(bound) || in_range(shown.rounded(wanted)) ? core::real(wanted, shown) : core::real(HUGE_VAL);
}

/// The radii around a centre, once that has been rounded.
inline core::state radii_around(std::span<const any_bits> centre, std::span<const any_bits> radii,
                                const core::precision& shown) {
    const bits_scope scope(64);
    return generate_state<core::state>(centre.size(), [&](std::size_t i) {
        if (isnan(centre[i])) return radius_in(radii[i], shown);
        const any_bits nearest = shown.rounded(centre[i]);
        return radius_in(nearest == centre[i] ? radii[i] : radii[i] + abs(nearest - centre[i]), shown);
    });
}

/// The first `size` components of a state.
inline core::state state_of(const std::vector<any_bits>& x, std::size_t size, const core::precision& shown) {
    return reals(std::span(x).first(std::min(size, x.size())), shown);
}

inline core::event_hit hit_of(const event_record& each, std::size_t size, const core::precision& shown) {
    core::event_hit hit{each.index,
                        {each.time, shown},
                        state_of(each.state, size, shown),
                        static_cast<crossing>(each.direction)};
    if (each.radii.empty()) return hit;
    hit.time_radius = radii_around({&each.time, 1}, {&each.radii.back(), 1}, shown)[0];
    hit.radius = radii_around(std::span(each.state).first(hit.state.size()), each.radii, shown);
    return hit;
}

inline std::vector<core::event_hit> hits_of(const std::vector<event_record>& events, std::size_t size,
                                            const core::precision& shown) {
    return generate_state<std::vector<core::event_hit>>(
        events.size(), [&](std::size_t i) { return hit_of(events[i], size, shown); });
}

inline core::trajectory trajectory_of(member&& m, const core::precision& shown,
                                      const solution_keeper& keep = {}) {
    core::trajectory made{{m.time, shown},
                          reals(m.state, shown),
                          m.ending.value_or(outcome::cancelled),
                          m.steps,
                          hits_of(m.events, m.state.size(), shown),
                          {}};
    if (keep) made.solution = dense_solution<core::state>(keep(std::move(m)));
    return made;
}

inline core::ensemble_result ensemble_result_of(std::vector<member> members, const timeline& line,
                                                const core::precision& shown,
                                                std::vector<spread_sample<core::real>> spread, execution how,
                                                const solution_keeper& keep = {}) {
    core::ensemble_result all{{line.from, shown}, first_failure(members), {}, {},
                              std::move(spread),  std::move(how)};
    all.members.reserve(members.size());
    for (member& m : members) {
        const auto& one = all.members.emplace_back(trajectory_of(std::move(m), shown, keep));
        if (is_before(all.time, one.time, line.direction())) all.time = one.time;
        if (one.outcome == outcome::cancelled)
            all.outcome = outcome::cancelled;
        else if (!one)
            all.failed.push_back(all.members.size() - 1);
    }
    return all;
}

} // namespace furiko::detail
