#pragma once

#include <functional>
#include <furiko/detail/loop/job.hpp>
#include <furiko/detail/planning/system_for_run.hpp>
#include <furiko/run/columns.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko::detail {

/// The method for an ordinary stretch of a run, which is Taylor's or else dopri5, and that for a stiff one.
enum class method_kind { ordinary, stiff };

/// A call of `solve`.
struct solve_problem {
    /// Its timeline has the bits of the caller's scalar.
    run_job run;
    start_balls start;
    std::size_t size;
    /// The model and its events as they were written, if they can be recorded.
    std::optional<ode_system> system{};
    /// Otherwise the reason, and a way to run them in the caller's scalar at some tolerance.
    std::string why_called{};
    std::function<plan(method_kind, const step_limits&)> plan_called{};

    /// For each event, whether the result lists it. The passes list them all.
    std::vector<bool> is_listed{};
    /// Whether some event changes the state or stops the run.
    bool has_acting_events = false;
    column_function columns{};
    std::optional<tape> written_columns{};
    /// The caller's tolerance and aim, as the bits that are to be right.
    std::optional<int> fewest_bits{}, aimed_bits{};
    /// Errors count against at least this size.
    double least_size = 0;
    std::optional<exact> max_step{};
    bool samples_steps = false, keeps_solution = false;

    const timeline& line() const { return run.line; }
};

struct solve_answer {
    member end;
    std::vector<any_bits> errors;
    bool is_proved;
    std::optional<exact> missed_at, lost_at;
    std::string remark;
    execution how;
    solution_keeper keep{};
};

} // namespace furiko::detail
