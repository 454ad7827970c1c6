#pragma once

#include <furiko/analysis/equilibrium.hpp>
#include <furiko/detail/analysis/equilibria/search.hpp>

namespace furiko::core {

FURIKO_INLINE equilibrium_result find_equilibrium(const model& f, const start& guess,
                                                  const equilibrium_options& options) {
    using namespace detail;
    const core_scope scope(guess.precision());
    const equilibrium_problem problem(f, guess, options);
    equilibrium_finder finder(problem);
    root found;
    if (std::optional<equilibrium_result> failure = finder.from_start(found)) return std::move(*failure);
    equilibrium_answer answer = finder.described(found).first;
    answer.prove({});
    problem.caller.show(1);
    return std::move(answer.result);
}

FURIKO_INLINE equilibrium_search_result search_equilibria(const model& f, const start& first,
                                                          const equilibrium_options& options) {
    using namespace detail;
    const core_scope scope(first.precision());
    const equilibrium_problem problem(f, first, options);
    return equilibrium_finder(problem).search();
}

} // namespace furiko::core
