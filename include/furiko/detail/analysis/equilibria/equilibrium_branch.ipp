#pragma once

#include <furiko/detail/analysis/equilibria/curves.hpp>
#include <furiko/detail/analysis/equilibria/cycles.hpp>
#include <furiko/detail/analysis/equilibria/search.hpp>

namespace furiko {
namespace detail {

/// The branches of equilibria of one diagram.
class equilibrium_branches {
public:
    using receiver = std::function<void(core::equilibrium_point)>;

    /// Its folds and Hopf points.
    std::vector<critical_point> critical;
    branch_task range;

    equilibrium_branches(const equilibrium_problem& given, const core::equilibrium_branch_options& asked,
                         diagram_record& record, receiver take)
        : given_(given), points_(given), record_(record), take_(std::move(take)), is_angle_(given.angles()) {
        range = points_.task(*asked.until, asked.max_points);
        equilibrium_finder finder(given, range.first);
        root first;
        if (std::optional<core::equilibrium_result> failure = finder.from_start(first)) {
            record.add({failure->outcome, failure->reason});
            take_({std::move(*failure), equilibrium_kind::equilibrium, {range.first, given.scalar}});
            return;
        }
        if (const auto refined = report(orbit_kind::orbit, first, nullptr, finder.curve, finder.newton))
            refined->give_to_caller();
        else
            give(points_.ordinary(first, {as_printed(first.unknowns.back(), given.scalar)}));
        if (range.first == range.until) return;
        if (!finder.described(first).second) {
            record.add({outcome::not_converged,
                        "the equilibrium is one of a continuum, so it has no single branch: "
                        "if a quantity is conserved, use it to leave out one equation"});
            return;
        }
        diagram<root_curve> all(
            range, record,
            [this](auto kind, const root& at, auto* direction, const root_curve& curve,
                   root_corrector& newton) { return report(kind, at, direction, curve, newton); },
            asked.switches);
        record.add(all.follow(finder.curve, first));
        all.follow_crossing_branches();
        range = all.task();
    }

private:
    void give(core::equilibrium_point point) const {
        point.branch = std::max(record_.branches - 1, 0);
        if (point) take_(std::move(point));
    }

    std::optional<refined_point> report(orbit_kind kind, root at, const wide_vector* direction,
                                        const root_curve& curve, root_corrector& newton) {
        if (kind == orbit_kind::orbit) {
            std::vector<exact> held;
            if (!points_.refine(curve, newton, at, direction, held)) return {};
            return refined_point{{}, [=, this] { give(points_.ordinary(at, held)); }};
        }
        at = with_zeros(newton, std::move(at), points_.locating_bits() - 8, true);
        const equilibrium_kind own = kind == orbit_kind::fold    ? equilibrium_kind::fold
                                     : kind == orbit_kind::torus ? equilibrium_kind::hopf
                                                                 : equilibrium_kind::branch;
        wide_vector place = at.unknowns;
        for (std::size_t i = 0; i < given_.size; ++i)
            if (is_angle_[i]) place.push_back(cos(std::exchange(place[i], sin(place[i]))));
        return refined_point{std::move(place), [=, this, sizes = curve.sizes.as_seen()] {
                                 auto [point, start] = points_.bifurcation(own, at.unknowns, {});
                                 give(std::move(point));
                                 start.sizes = sizes;
                                 if (own != equilibrium_kind::branch) critical.push_back(std::move(start));
                             }};
    }

    const equilibrium_problem& given_;
    equilibrium_points points_;
    diagram_record& record_;
    receiver take_;
    std::vector<bool> is_angle_;
};

} // namespace detail

FURIKO_INLINE core::equilibrium_branch_result
core::follow_equilibrium(const model& f, const start& guess, const equilibrium_options& options,
                         const equilibrium_branch_options& branch,
                         const std::function<void(const equilibrium_point&)>& found,
                         const std::function<void(const branch_point&)>& found_cycle) {
    using namespace detail;
    const precision& scalar = guess.precision();
    const core_scope scope(scalar);
    check_branch(branch, scalar);
    require(branch.curve.empty() != branch.curve_until.has_value(),
            "a curve needs both .curve and .curve_until");
    require(branch.curve != branch.parameter,
            "a curve needs a second parameter, and not the one that is followed");
    const equilibrium_problem problem(f, guess, options, {branch.parameter});
    std::optional<equilibrium_problem> in_two;
    if (branch.curve_until) {
        in_two.emplace(f, guess, options, std::vector{branch.parameter, branch.curve});
        require(*branch.curve_until != in_two->system.parameters().exact_value(1),
                "the curve ends at the value at which it begins");
    }
    std::optional<orbit_problem> of_cycles;
    if (branch.cycles) {
        require(problem.size == guess.size(),
                "an event sets a parameter of this model, so its cycles cannot be followed");
        of_cycles = pose_orbit(f, guess,
                               orbit_options{.cancelled = options.cancelled, .max_steps = options.max_steps},
                               {branch.parameter});
        of_cycles->caller = problem.caller;
    }

    equilibrium_branch_result all{};
    const auto into = [&](auto& list, const auto& receive) {
        return [&](auto point) {
            list.push_back(std::move(point));
            if (receive && list.back()) in_callers_mode(scalar, receive, list.back());
        };
    };
    diagram_record record;
    const equilibrium_branches branches(problem, branch, record, into(all.points, found));
    if (in_two)
        follow_curves(*in_two, branches.range, *branch.curve_until, branches.critical, record,
                      into(all.curves, found));
    if (of_cycles)
        follow_cycles(*of_cycles, scalar, branches.range, branch.switches, branches.critical, record,
                      into(all.cycles, found_cycle));
    std::tie(all.outcome, all.reason) = std::tie(record.ending, record.reason);
    all.execution = record.added_to(problem.how(""));
    if (all) problem.caller.show(1);
    return all;
}

} // namespace furiko
