#pragma once

#include <furiko/detail/analysis/digits/find.hpp>
#include <furiko/detail/analysis/digits/stages.hpp>
#include <furiko/detail/analysis/digits/waiting_samples.hpp>
#include <furiko/detail/core/linkage.hpp>
#include <furiko/detail/limbs/dispatch.hpp>

namespace furiko::detail {

inline std::vector<setting> settings_of(const digits_problem& problem, bool can_rewind) {
    std::vector<member> starts;
    for (std::size_t i = 0; i < problem.count; ++i) {
        const bits_scope scope(problem.line().bits + limbs::digit_bits);
        starts.push_back({copy_state<std::vector<any_bits>>(problem.start_at(i)), {}});
    }
    std::vector<setting> settings{
        {"method = taylor to digits"},
        {"digits = " + std::to_string(problem.digits)},
        {problem.falling_precision ? "falling_precision = 1" : "falling_precision = 0"},
        {problem.interpolate ? "interpolate = 1" : "interpolate = 0"},
        {can_rewind ? "observers rewind = 1" : "observers rewind = 0"}};
    if (!problem.prove) settings.push_back({"prove = 0"});
    if (problem.columns) settings.push_back({"columns = hash " + std::to_string(problem.columns->hash())});
    for (const std::string& each : problem.run.settings) settings.push_back({each});
    add_problem(settings, problem.run.model, starts, problem.line(), problem.run.every, false);
    return settings;
}

inline void find_inexact_numbers(digits_problem& problem) {
    problem.rounded.add(problem.written);
    if (problem.columns) problem.rounded.add(*problem.columns);
    // A line is known by its ends.
    for (std::size_t i = 0; i<problem.count; i += problem.line_bits> 0 ? problem.count - 1 : 1) {
        const std::vector<exact_ball> start = problem.balls_at(i, 64);
        if (std::all_of(start.begin(), start.end(), [](const exact_ball& x) { return x.radius == 0; }))
            continue;
        proof::require_bounded(start);
        problem.has_exact_start = false;
        problem.rounded.add([&](int bits) { return problem.balls_at(i, bits); });
    }
}

FURIKO_INLINE digits_answer find_digits(digits_problem problem, observer_list& observers, bool can_rewind) {
    require(problem.digits >= 1, "ask for at least one decimal with .digits");
    require(problem.digits <= decimal_digits(max_bits),
            "no more than " + std::to_string(decimal_digits(max_bits)) + " decimals can be asked for");
    require_scalar_holds(problem.digits, 0, problem.line().bits);
    for (const recorded_event& each : problem.events())
        require(!each.change,
                "an event's .change computes in the start's scalar, so it cannot be repeated with more bits: "
                "give it as .reset, a generic lambda");
    problem.written.connect_events();
    find_inexact_numbers(problem);
    const std::string kernel = limbs::chosen_kernel().name;

    const run_job& job = problem.run;
    const std::size_t threads = std::min(thread_count(job.threads), problem.count);
    executor everyone(job.cluster, threads, job.setup), local({}, threads, job.setup);
    checkpointer checkpoints(job.checkpoint, [&] { return settings_of(problem, can_rewind); });
    waiting_samples held;
    const bool is_held = !can_rewind && waiting_samples::suit(problem);
    observer_list& seeing = is_held ? held : observers;
    digits_stages search(problem, everyone, local, seeing,
                         is_held || everyone.gather(can_rewind ? "1" : "", true)[0] == "1");
    run_loop(search, everyone, seeing, job.caller, checkpoints);
    digits_answer answer = search.take_answer();
    if (is_held) held.hand_to(observers, answer.members);
    model_remarks remarks = problem.system.recorded().remarks();
    remarks.forget_rounded();
    answer.how = {path::engine, kernel, answer.how.bits,
                  answer.how.reason + remarks.text(max_bits) + problem.rounded.remark()};
    return answer;
}

} // namespace furiko::detail
