#pragma once

#include <furiko/detail/digits/proof/error_set.hpp>
#include <furiko/detail/digits/proof/problem.hpp>
#include <optional>

namespace furiko::detail::proof {

/// An event that has fired, with the state before its reset.
struct proved_hit {
    std::size_t event;
    int direction;
    balls state;
};

/// A very short step that needs no series: across a surface, or past a point that has none.
struct passage {
    any_bits length;
    /// At its end. After a stop they are those of the event.
    std::vector<any_bits> centre;
    error_set errors;
    side_list sides;
    /// They hold the state all along, before the crossing and after it.
    balls before, after;

    std::size_t surface = 0;
    ball time{}; ///< of the crossing
    std::optional<exact> exact_time{};
    std::vector<proved_hit> hits{};
    bool resets = false, stops = false;
    /// Its length is all that was left of the run, exactly.
    bool is_last = false;
};

/// The set that a passage starts from.
struct passage_start {
    const std::vector<any_bits>& centre;
    const error_set& errors;
    const side_list& sides;
};

} // namespace furiko::detail::proof
