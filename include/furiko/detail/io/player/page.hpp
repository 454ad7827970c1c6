#pragma once

#include <furiko/basics/outcome.hpp>
#include <furiko/detail/numbers/linkage.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace furiko::detail {

/// The whole web page, with its styles, its scripts and the film. `names` are those of the components.
std::string player_page(std::string_view title, std::string_view caption, outcome ending,
                        std::optional<double> lost_at, const std::vector<std::string>& names,
                        std::string_view film_json);

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/io/player/page.ipp>
#endif
