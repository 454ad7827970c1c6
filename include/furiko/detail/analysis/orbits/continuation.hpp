#pragma once

#include <furiko/analysis/orbit_branch.hpp>
#include <furiko/detail/analysis/branches/diagram.hpp>
#include <furiko/detail/analysis/orbits/calls.hpp>
#include <furiko/detail/analysis/orbits/refine.hpp>

namespace furiko::detail {

/// The range of a branch of orbits. Its steps are in double.
inline branch_task orbit_task(const orbit_problem& given, const exact& first, const exact& until,
                              int max_points) {
    return {given.system.parameters().name(0),
            first,
            until,
            walls_around(first, until),
            max_points,
            53,
            given.scalar_bits + 8,
            given.caller};
}

/// Refines the points of a diagram of orbits, and gives them to the caller.
class orbit_reporter {
public:
    using receiver = std::function<void(core::branch_point)>;

    orbit_reporter(const orbit_problem& given, const core::precision& shown, const diagram_record& record,
                   receiver take)
        : given_(given), shown_(shown), record_(record), take_(std::move(take)) {}

    void give(orbit_kind kind, const orbit_answer& orbit) const {
        take_({orbit_result_of(given_, orbit, shown_),
               kind,
               {orbit.parameter, shown_},
               std::max(record_.branches - 1, 0)});
    }

    /// A proof is for the value of the parameter that the caller gets to see. Holding that may fail right
    /// beside a fold.
    orbit_answer refined(const orbit_curve& curve, orbit_corrector& newton, shot at,
                         const wide_vector* direction) const {
        if (!given_.written) return polished_answer(curve, newton, std::move(at), 0, direction);
        const exact parameter = as_printed(at.parameter(), shown_);
        const bits_scope scope(2 * given_.bits());
        at.unknowns.back() = parameter.as<any_bits>();
        return polished_answer(curve, newton, std::move(at), parameter);
    }

    std::optional<refined_point> operator()(orbit_kind kind, const shot& at, const wide_vector* direction,
                                            const orbit_curve& curve, orbit_corrector& newton) const {
        const orbit_answer orbit = kind == orbit_kind::orbit ? refined(curve, newton, at, direction)
                                                             : answer_for(curve, newton, at, true);
        if (orbit.ending != outcome::finished) return {};
        // These do not depend on where the orbit begins, unless an angle turns.
        wide_vector place{orbit.parameter, orbit.period};
        for (std::size_t i = 0; i < at.size(); ++i)
            place.insert(place.end(), {at.turns[i] != 0 ? at.turns[i] : orbit.least[i],
                                       at.turns[i] != 0 ? 0 : orbit.largest[i]});
        return refined_point{std::move(place), [=, this] { give(kind, orbit); }};
    }

private:
    const orbit_problem& given_;
    core::precision shown_;
    const diagram_record& record_;
    receiver take_;
};

} // namespace furiko::detail
