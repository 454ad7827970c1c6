#pragma once

#include <furiko/detail/analysis/equilibria/branch_points.hpp>

namespace furiko::detail {

/// Follows each fold and each Hopf point in a second parameter, unless an earlier curve has come back to it.
/// `range` is that of the first parameter.
inline void follow_curves(const equilibrium_problem& given, const branch_task& range, const exact& until,
                          std::vector<critical_point> starts, diagram_record& record,
                          const std::function<void(core::equilibrium_point)>& take) {
    const bits_scope scope(given.bits());
    const std::size_t n = given.size;
    equilibrium_points points(given);
    for (auto start = starts.begin(); start != starts.end() && !record.is_cancelled(); ++start) {
        const bool is_hopf = start->frequency.has_value();
        branch_task task = points.task(until, range.max_points);
        if (is_hopf)
            task.walls.push_back(
                {2, 0, -1, "the frequency has fallen to zero, as at a Bogdanov-Takens point"});
        root first{critical_unknowns(start->point, start->jacobian, start->frequency)};
        first.unknowns.push_back(task.first.as<any_bits>());

        root_curve curve(
            first.unknowns.size(),
            [&](const expressions& unknowns) { return critical_equations(given.rates, is_hopf, unknowns); },
            false);
        wide_vector sizes = start->sizes;
        sizes.resize(2 * n, 1);
        if (is_hopf) sizes.push_back(first.unknowns[2 * n]);
        sizes.push_back(abs(range.until - range.first).as<any_bits>() / 16);
        curve.sizes = component_sizes(sizes, 0);

        wide_vector last;
        const int number = record.branches;
        const auto report = [&](orbit_kind /*kind*/, root at, const wide_vector* direction,
                                const root_curve& own,
                                root_corrector& newton) -> std::optional<refined_point> {
            std::vector<exact> held;
            // The end of a curve of Hopf points has been located, and would move.
            const bool is_end = is_hopf && at.unknowns[2 * n] == 0;
            if (is_end && given.written) held.emplace_back(at.unknowns.back());
            if (!is_end && !points.refine(own, newton, at, direction, held)) return {};
            last = is_end ? with_zeros(newton, at, points.locating_bits() - 8, true).unknowns : at.unknowns;
            last.erase(last.begin() + static_cast<std::ptrdiff_t>(n), last.end() - 2);
            return refined_point{last, [&, held, is_end] {
                                     core::equilibrium_point made =
                                         points
                                             .bifurcation(is_hopf ? equilibrium_kind::hopf
                                                                  : equilibrium_kind::fold,
                                                          last, held, is_end)
                                             .first;
                                     made.branch = number;
                                     take(std::move(made));
                                 }};
        };
        root_corrector newton(curve);
        if (const auto refined = report(orbit_kind::orbit, first, nullptr, curve, newton))
            refined->give_to_caller();
        diagram<root_curve> along(task, record, report, 0);
        record.add(along.follow_within_walls(curve, first));

        const auto is_reached = [&](critical_point other) {
            other.point.push_back(first.unknowns.back());
            return !last.empty() && other.frequency.has_value() == is_hopf &&
                   is_same_place(last, other.point);
        };
        starts.erase(std::remove_if(start + 1, starts.end(), is_reached), starts.end());
    }
}

} // namespace furiko::detail
