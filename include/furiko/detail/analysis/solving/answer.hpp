#pragma once

#include <furiko/detail/analysis/solving/forecast.hpp>
#include <furiko/detail/analysis/solving/proof.hpp>
#include <furiko/detail/loop/kept_steps.hpp>

// The result of a run, from its last pass.
namespace furiko::detail::solving {

inline solve_answer answer_at(const solve_problem& problem, const solved_sample& last,
                              const held_samples& samples, const execution& how) {
    solve_answer made{{last.values, precise_time(last.time, problem.line().bits)},
                      last.wide_errors(),
                      samples.are_all_proved,
                      samples.missed_at,
                      {},
                      {},
                      how};
    made.end.state.resize(problem.size);
    made.errors.resize(problem.size);
    return made;
}

inline std::string passes_text(int passes, const std::string& methods, int bits) {
    return (passes == 1 ? "one pass" : std::to_string(passes) + " passes, the last") + " at " +
           std::to_string(bits) + " bits, by " + methods;
}

inline solve_answer answer_of(const solve_problem& problem, const proved_pass& pass, held_samples& samples,
                              int passes) {
    samples.close(pass.samples_done, *pass.end);
    solve_answer made = answer_at(problem, *pass.end, samples, pass.how);
    made.end.steps = pass.steps;
    made.end.ending = pass.ending.value_or(outcome::cancelled);
    for (const event_record& each : pass.events)
        if (problem.is_listed[each.index]) made.end.events.push_back(each);
    made.how.reason =
        (made.is_proved ? "proved; " : "proved at the end, but the first samples are estimated; ") +
        passes_text(passes, "taylor", made.how.bits);
    return made;
}

inline solve_answer answer_of(const solve_problem& problem, estimated_pass pass, held_samples& samples,
                              int passes) {
    samples.close(pass.now.samples_done, pass.now.last);
    solve_answer made = answer_at(problem, pass.now.last, samples, pass.how);
    const member& end = pass.trajectory();
    made.end.steps = end.steps;
    made.end.ending = end.ending;
    pass.events.insert(pass.events.end(), end.events.begin(), end.events.end());
    for (event_record& each : pass.events)
        if (problem.is_listed[each.index]) made.end.events.push_back(std::move(each));
    if (problem.keeps_solution) {
        made.end.pieces = std::move(pass.pieces);
        made.keep = keeper_for(pass.now.at.bits, problem.run.scalar);
    }
    made.lost_at = pass.now.lost_at;
    const timeline& line = problem.line();
    if (made.lost_at &&
        (!made.missed_at || line.distance_to(*made.lost_at) < line.distance_to(*made.missed_at)))
        made.missed_at = made.lost_at;

    const method_choice& methods = pass.now.methods;
    std::string names = problem.system ? "taylor" : "dopri5";
    if (methods.has_been_stiff()) names = methods.ordinary_steps == 0 ? "radau" : names + " and radau";
    made.how.reason = "estimated; " + passes_text(passes, names, pass.now.at.bits);
    for (const std::string& more : {problem.why_called, made.how.cause})
        if (!more.empty()) made.how.reason += "; " + more;
    return made;
}

/// Why the aim was missed, or what it would take.
inline std::string remedy(const solve_problem& problem, const forecast& costs, const pass_state& pass,
                          const aim& wanted, bool bits_help) {
    if (!problem.system) return "it cannot be given more bits, because " + problem.why_called;
    if (pass.is_lost_by_doubt)
        return "the function of an event comes too near zero to tell whether it crosses";
    rounded_numbers rounded;
    rounded.add(problem.system->recorded());
    rounded.add(problem.start);
    if (!rounded.is_empty() && (pass.lost_at || !bits_help)) return rounded.text();
    if (!bits_help) return "more bits did not help";
    const double bits = costs.bits_for(wanted, {0, 0, 0}, pass.last_error);
    const std::string need = "integrate_to_digits would need about " + furiko::to_string(bits, 2) + " bits";
    if (bits > max_bits) return need + ", which is past its limit";
    return need + " and " + duration_text(costs.proved_seconds(level::wide(static_cast<int>(bits))));
}

inline std::string missed_text(const solve_answer& answer, const aim& wanted) {
    const bits_scope scope(64);
    const auto from = [](const exact& time) {
        return "from t = " + furiko::to_string(time.as<any_bits>(), 6) + " on";
    };
    if (answer.missed_at == answer.lost_at) return from(*answer.lost_at) + " no digit is left";
    return from(*answer.missed_at) + " fewer than " + std::to_string(decimal_digits(wanted.bits + 1)) +
           " digits are sure" + (answer.lost_at ? ", and " + from(*answer.lost_at) + " none" : "");
}

} // namespace furiko::detail::solving
