#pragma once

#include <furiko/detail/analysis/solving/forecast.hpp>

// What the result says about a run.
namespace furiko::detail::solving {

inline std::string rough_text(double x) { return furiko::to_string(x, 2); }

inline std::string methods_text(const prepared_problem& problem, const pass_state& pass) {
    const std::string ordinary = problem.system ? "taylor" : "dopri5";
    if (pass.methods.ordinary_steps == 0 && pass.methods.has_been_stiff()) return "radau";
    return pass.methods.has_been_stiff() ? ordinary + ", and radau where that is quicker" : ordinary;
}

/// Why the aim was missed, and what would help.
inline std::string remedy(const prepared_problem& problem, const forecast& costs, const pass_state& pass,
                          const aim& wanted, bool bits_help) {
    if (!problem.system) return "it cannot be given more bits, because " + problem.why_called;
    if (pass.is_lost_by_doubt)
        return "the function of an event comes too near zero to tell whether it crosses";
    rounded_numbers rounded;
    rounded.add(problem.system->recorded());
    rounded.add(problem.start);
    if (!rounded.is_empty() && (pass.lost_at || !bits_help)) return rounded.text();
    if (!bits_help) return "more bits did not help";
    const double bits = costs.bits_for(wanted, {0, pass.at.gain, 0}, pass.last_error);
    const std::string need = "integrate_to_digits would need about " + rough_text(bits) + " bits";
    if (bits > max_bits) return need + ", which is past its limit";
    return need + " and " + duration_text(costs.proved_seconds(level::wide(static_cast<int>(bits))));
}

inline std::string missed_text(const aim& wanted, const exact& missed_at,
                               const std::optional<exact>& lost_at) {
    const bits_scope scope(64);
    const auto from = [](const exact& time) {
        return "from t = " + furiko::to_string(time.as<any_bits>(), 6) + " on";
    };
    const std::string digits = std::to_string(decimal_digits(wanted.bits + 1));
    if (lost_at && missed_at == *lost_at) return from(*lost_at) + " no digit is left";
    return from(missed_at) + " fewer than " + digits + " digits are sure" +
           (lost_at ? ", and " + from(*lost_at) + " none" : "");
}

} // namespace furiko::detail::solving
