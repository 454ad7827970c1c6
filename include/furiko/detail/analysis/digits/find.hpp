#pragma once

#include <furiko/detail/analysis/digits/answer.hpp>
#include <furiko/detail/analysis/digits/problem.hpp>
#include <vector>

namespace furiko::detail {

/// `can_rewind` says that the observers can be taken back to their start, to see another pass.
digits_answer find_digits(digits_problem problem, observer_list& observers, bool can_rewind);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/digits/find.ipp>
#endif
