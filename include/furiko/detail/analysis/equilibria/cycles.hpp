#pragma once

#include <furiko/detail/analysis/equilibria/branch_points.hpp>
#include <furiko/detail/analysis/orbits/continuation.hpp>

namespace furiko::detail {

/// The equilibrium as an orbit of no size, and the direction in which the cycles grow from it.
inline std::pair<shot, wide_vector> cycle_at(const critical_point& hopf) {
    constexpr int segments = 5;
    const std::size_t n = hopf.jacobian.size();
    const complex_vector mode = mode_of(hopf.jacobian, *hopf.frequency);
    shot rest{{}, std::vector<int>(n)};
    wide_vector direction;
    for (int k = 0; k < segments; ++k) {
        const any_bits angle = 2 * pi<any_bits>() * k / segments;
        const wide_vector change = mode.times({cos(angle), sin(angle)}).real;
        rest.unknowns.insert(rest.unknowns.end(), hopf.point.begin(), hopf.point.end() - 1);
        rest.unknowns.push_back(2 * pi<any_bits>() / *hopf.frequency / segments);
        direction.insert(direction.end(), change.begin(), change.end());
        direction.emplace_back(0);
    }
    rest.unknowns.push_back(hopf.point.back());
    direction.emplace_back(0);
    return {std::move(rest), std::move(direction)};
}

/// Follows the orbits that are born at each Hopf point, unless an earlier branch of them has ended there.
inline void follow_cycles(const orbit_problem& given, const core::precision& shown, const branch_task& range,
                          int switches, std::vector<critical_point> points, diagram_record& record,
                          const orbit_reporter::receiver& take) {
    const bits_scope scope(128);
    std::erase_if(points, [](const critical_point& each) { return each.frequency.value_or(0) == 0; });
    std::optional<core::branch_point> last;
    const orbit_reporter reporter(given, shown, record,
                                  [&](core::branch_point point) { take(*(last = std::move(point))); });
    branch_task task = orbit_task(given, range.first, range.until, range.max_points);
    task.walls = range.walls;
    diagram<orbit_curve> cycles(task, record, reporter, switches);

    // How far a cycle is from a Hopf point, in all that is known of it.
    const auto distance = [&](const core::branch_point& cycle, const critical_point& hopf) {
        any_bits most =
            fmax(abs((cycle.parameter.as<any_bits>() - hopf.point.back()) / (range.until - range.first)),
                 abs(cycle.period.as<any_bits>() * *hopf.frequency / (2 * pi<any_bits>()) - 1));
        const component_sizes sizes(hopf.sizes, 1.0 / 128);
        for (std::size_t i = 0; i < hopf.sizes.size(); ++i)
            most = fmax(most, abs(cycle.state[i].as<any_bits>() - hopf.point[i]) / sizes[i]);
        return most;
    };
    for (auto hopf = points.begin(); hopf != points.end() && !record.is_cancelled(); ++hopf) {
        orbit_curve curve(given);
        const auto [rest, direction] = cycle_at(*hopf);
        curve.expect(hopf->sizes, rest.period());
        last.reset();
        const branch_end end = cycles.leave(std::move(curve), rest, direction);
        const auto reached = !last || end.how != outcome::finished || end.remark.empty()
                                 ? points.end()
                                 : std::min_element(hopf + 1, points.end(), [&](auto& a, auto& b) {
                                       return distance(*last, a) < distance(*last, b);
                                   });
        if (reached != points.end() && distance(*last, *reached) < 0.01)
            points.erase(reached);
        else
            record.add(end);
    }
    cycles.follow_crossing_branches();
}

} // namespace furiko::detail
