#pragma once

#include <furiko/detail/checkpoints/checkpointer.hpp>
#include <furiko/detail/digits/posing.hpp>
#include <furiko/detail/digits/stages.hpp>
#include <furiko/detail/digits/waiting_samples.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/loop/ensemble_observers.hpp>
#include <furiko/detail/loop/thread_pool.hpp>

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
    add_own_settings(settings, problem.run);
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

inline digits_answer find_digits(digits_problem problem, observer_list& observers) {
    const bool can_rewind = observers.can_rewind();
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
    const threads_scope threads(job.threads);
    thread_pool team(std::min(thread_count(job.threads), problem.count), job.scalar);
    executor everyone(job.cluster, &team), local({}, &team);
    checkpointer checkpoints(job.checkpoint, [&] { return settings_of(problem, can_rewind); });
    waiting_samples held;
    const bool is_held = !can_rewind && waiting_samples::suit(problem);
    observer_list& seeing = is_held ? held : observers;
    digits_stages search(problem, everyone, local, seeing,
                         is_held || everyone.gather(can_rewind ? "1" : "", true)[0] == "1");
    run_loop(search, everyone, seeing, job.caller, checkpoints.attach(search, everyone));
    digits_answer answer = search.take_answer();
    if (is_held) held.hand_to(observers, answer.members);
    model_remarks remarks = problem.system.recorded().remarks();
    remarks.forget_rounded();
    answer.how.path = path::engine;
    if (const auto failed = std::find_if(answer.members.begin(), answer.members.end(), has_failed);
        failed != answer.members.end())
        answer.how.cause = failed->cause;
    answer.how.kernel = kernel;
    answer.how = remarks.added_to(answer.how, max_bits);
    problem.rounded.add_to(answer.how);
    return answer;
}

inline std::optional<core::real> radius_of(const digits_answer& answer, const core::precision& shown) {
    if (!answer.is_proved) return {};
    return radius_in(
        std::max(answer.sample_radius, *std::max_element(answer.radii.begin(), answer.radii.end())), shown);
}

} // namespace furiko::detail

namespace furiko::core {

FURIKO_INLINE digits_result integrate_to_digits(const model& f, const start& first,
                                                const digits_options& options,
                                                const std::vector<observer>& observers) {
    using namespace detail;
    const precision& scalar = first.precision();
    const core_scope scope(scalar);
    require(options.parameters.empty(),
            "only the members of an ensemble can differ in .parameters: use with_parameter");
    require(options.cluster.size == 1, "only an ensemble can be shared by a .cluster");
    const starts one({first});
    digits_problem problem = pose_problem(f.parts(), one, options);
    problem.is_single = true;
    if (observers.empty())
        problem.run.every.reset();
    else
        take_samples(problem.run, 1);

    bounded_observers all(observers, scalar, problem.line().direction());
    all.shows_early_end = true;
    all.keeps_to_times = !options.times.empty();
    digits_answer answer = find_digits(std::move(problem), all);
    return {{trajectory_of(std::move(answer.members[0]), scalar), answer.how},
            answer.digits,
            answer.is_proved,
            radius_of(answer, scalar)};
}

FURIKO_INLINE ensemble_digits_result
integrate_ensemble_to_digits(const model& f, const starts& members, const digits_options& options,
                             const std::vector<ensemble_observer>& observers) {
    using namespace detail;
    const precision& scalar = members.precision();
    const core_scope scope(scalar);
    members.check(scalar.bits());
    const std::size_t size = members[0].size();
    for (std::size_t i = 1; !members.line && i < members.size(); ++i)
        check_member(i, [&] { require_length(members[i].size(), size, "the start"); });
    require(!options.columns, "only a single run can have .columns");

    digits_problem problem = pose_problem(f.parts(), members, options);
    if (!options.parameters.empty()) vary_parameters(problem, f.parts(), options);
    take_samples(problem.run, 100);
    problem.run.cluster = options.cluster;

    ensemble_observers all(observers, scalar, problem.count, size);
    digits_answer answer = find_digits(problem, all);
    for (member& m : answer.members) m.state.resize(size);
    state radii;
    for (const any_bits& each : answer.radii) radii.push_back(radius_in(each, scalar));
    return {ensemble_result_of(std::move(answer.members), problem.line(), scalar, std::move(all.spread),
                               answer.how),
            answer.digits, answer.is_proved, radius_of(answer, scalar), std::move(radii)};
}

} // namespace furiko::core
