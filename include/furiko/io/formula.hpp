#pragma once

#include <furiko/basics/parameters.hpp>
#include <furiko/numbers/real.hpp>
#include <string_view>

// Numbers as people type them, such as 8/3 or 2*pi/w.
namespace furiko::core {

/// The value of a number, or of a formula in these parameters. It is exact if it is rational. Otherwise it
/// has at most this many bits and counts as rounded, so that errors and proofs cover the number that was
/// meant.
exact_for<real> evaluate(std::string_view formula, int bits = 1024,
                         const parameter_set<any_bits>& parameters = {});

/// The same for each of a list with commas.
std::vector<exact_for<real>> evaluate_list(std::string_view formulas, int bits = 1024);

/// The names and the texts of their values in a list such as "a=1, b=2,3". It is empty if the text is.
std::vector<std::pair<std::string, std::string>> assignments(std::string_view list);

} // namespace furiko::core

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/formula.ipp>
#endif
