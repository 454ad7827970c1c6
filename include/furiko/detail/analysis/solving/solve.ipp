#pragma once

#include <furiko/detail/analysis/solving/ladder.hpp>
#include <furiko/detail/core/linkage.hpp>

namespace furiko::detail {

FURIKO_INLINE solve_answer find_solution(const solve_problem& problem, observer_list& observers) {
    // NOLINTNEXTLINE(misc-redundant-expression): the check misreads a rewritten <=>
    require(!problem.tolerance || (*problem.tolerance > 0 && *problem.tolerance < 1),
            "the tolerance must lie between 0 and 1");
    solve_answer answer = solving::ladder(problem, observers).climb();
    if (answer.end.ending != outcome::cancelled) problem.run.caller.show(1);
    observers.note_endings({answer.end});
    if (answer.lost_at) observers.note_loss(answer.lost_at->as<double>());
    observers.finish(answer.end.ending == outcome::cancelled);
    return answer;
}

} // namespace furiko::detail
