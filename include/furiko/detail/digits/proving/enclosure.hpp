#pragma once

#include <furiko/analysis/enclose.hpp>
#include <furiko/detail/loop/run_members.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// A request for an enclosure. The parameters that have a radius follow the components of the start.
struct enclosure_problem {
    run_job run;
    /// The model as it was written. It takes the state, the time and those parameters.
    tape rates;
    /// The start, and the box that the caller has put around it.
    start_balls start;
    std::vector<exact> radii;
    /// The caller's scalar holds values below 2^this.
    std::int64_t range;
    /// The functions of the model's events, with the inputs of `rates`. The proof ends at the first root.
    std::vector<tape> events{};
    /// They take the state and the time.
    std::optional<tape> columns{};
};

struct enclosure_answer {
    exact time;
    std::vector<any_bits> centre, radii;
    outcome ending;
    std::uint64_t steps;
    execution how;
};

enclosure_answer find_enclosure(enclosure_problem problem, observer_list& observers);

} // namespace furiko::detail
