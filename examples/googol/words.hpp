#pragma once

// What the page and the summary say.

#include "job.hpp"

#include <furiko/numbers/print.hpp>

#include <sstream>
#include <string>

namespace googol {

/// Members that are this far apart in an angle or a rate begin to show as several.
inline constexpr double log10_visible = -1;

inline std::string angles(const job& asked) {
    std::string text;
    for (const furiko::exact& angle : asked.theta) text.append(text.empty() ? "" : ", ") += to_string(angle);
    return text;
}

inline std::string title(const job& asked) {
    if (asked.members == 1) return "One triple pendulum";
    return std::to_string(asked.members) + " triple pendulums, " + to_string(asked.offset) + " apart";
}

inline std::string method(const job& asked) {
    return asked.method == "rk4" ? "RK4 with a step of " + to_string(asked.dt) : "Taylor series";
}

inline std::string caveat(const job& asked, bool is_proved) {
    if (asked.method == "rk4")
        return "These curves are not the true trajectories: chaos magnifies RK4's own error as it does the "
               "offset. For the true ones use --method taylor --digits 20.";
    if (asked.digits == 0)
        return "These are the true trajectories until rounding errors, which grow as the spread does, become "
               "visible. Use --digits N to have the precision chosen and the result proved.";
    if (is_proved)
        return "These are the true trajectories: every member is proved to be right to " +
               std::to_string(asked.digits) + " decimals, at every sample and at the end.";
    return "These are the true trajectories: a second run with more bits confirmed the last states to at "
           "least " +
           std::to_string(asked.digits) + " decimals, which is a check and no proof.";
}

inline std::string caption(const job& asked, bool is_proved) {
    return "Released at rest from the angles " + angles(asked) +
           (asked.members == 1 ? "" : ", each with " + to_string(asked.offset) + " more in the first") +
           ". " + method(asked) +
           (asked.digits == 0 ? ", at " + std::to_string(asked.bits) + " bits. " : ". ") +
           caveat(asked, is_proved);
}

inline std::string engine(const job& asked, const furiko::execution& how) {
    std::string text = asked.backend == "lanes" && asked.bits == 53 ? "double" : asked.backend;
    text +=
        how.path == furiko::path::engine ? " on the SIMD engine (" + how.kernel + ")" : " on the plain path";
    text += ", " + std::to_string(how.bits) + " bits";
    return asked.cluster.size == 1 ? text : text + ", " + std::to_string(asked.cluster.size) + " processes";
}

inline std::string summary(const job& asked, const findings& found) {
    std::ostringstream text;
    text << title(asked) << ": " << method(asked) << ", to t = " << asked.t_end << '\n';
    text << "Engine:        " << engine(asked, found.execution) << '\n';
    if (found.digits > 0)
        text << "Digits:        " << found.digits << " decimals confirmed at the end; "
             << found.execution.reason << '\n';
    if (found.radius)
        text << "Proof:         all " << asked.members << " members are within "
             << furiko::to_string(*found.radius, 2, furiko::round_to::above)
             << " of the truth at every sample; proof.csv has their radii at the end\n";
    if (asked.members > 1) {
        text << "Burst:         ";
        if (found.visible_at)
            text << "visibly different from t = " << *found.visible_at << ", when the spread passed 0.1\n";
        else
            text << "not yet visibly different; the spread is " << furiko::to_string(found.last_spread, 2)
                 << " at the end\n";
        text << "Growth rate:   ";
        if (found.growth_rate)
            text << furiko::to_string(*found.growth_rate, 3) << " per unit of time, fitted to ln(spread)\n";
        else
            text << "none, as the spread has not clearly grown exponentially\n";
    }
    text << "Energy drift:  " << furiko::to_string(found.energy_drift, 2) << " at worst, of an energy of "
         << found.energy << '\n';
    text << "Files:         " << (asked.out / "index.html").string()
         << " (open it in a browser), and final.csv and spread.csv beside it\n";
    return text.str() + caveat(asked, found.radius.has_value()) + '\n';
}

} // namespace googol
