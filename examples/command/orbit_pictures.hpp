#pragma once

#include "branch_rows.hpp"

namespace command {

inline core::real largest_multiplier(const core::orbit_result& orbit) {
    const auto& [real, imag] = orbit.multipliers[0];
    if (real.bits() == 53) return core::real(std::hypot(real.as<double>(), imag.as<double>()));
    const furiko::precision_scope scope(real.bits());
    return core::real(hypot(real.as<furiko::any_bits>(), imag.as<furiko::any_bits>()));
}

struct orbit_sample {
    double time;
    std::vector<double> x;
};

/// One period, in the orbit's own precision, since an unstable one would not close in double.
inline std::vector<orbit_sample> one_period(const core::model& system, const furiko::exact& from,
                                            const core::orbit_result& orbit) {
    const furiko::exact until = from + orbit.period.exact_value();
    const auto steps =
        core::integrate(system, furiko::taylor{}, core::start::from_state(orbit.state, orbit.period.bits()),
                        {.from = from, .until = until, .keep_solution = true});
    std::vector<orbit_sample> samples;
    const std::uint64_t count = std::clamp<std::uint64_t>(16 * steps.steps, 200, 20'000);
    for (std::uint64_t k = 0; steps && k <= count; ++k) {
        const furiko::exact t = from + (until - from) * k / count;
        samples.push_back({t.as<double>(), in_double(steps.solution(t))});
    }
    return samples;
}

/// A panel for each orbit, with the first component across.
inline void draw_orbits(const core::model& system, const std::vector<std::string>& names,
                        const furiko::exact& from, const std::vector<core::branch_point>& orbits,
                        const std::string& title, const std::filesystem::path& path) {
    const std::size_t n = names.size(), up = n <= 3 ? n - 1 : n / 2;
    const int count = std::min(static_cast<int>(orbits.size()), 36);
    const int columns = static_cast<int>(std::ceil(std::sqrt(count))), rows = (count + columns - 1) / columns;
    const int side = std::max(800 / columns, 300);
    plot figure(columns * side, rows * side * 9 / 10 + 40);
    const std::string shown = std::cmp_less(count, orbits.size()) ? "The shortest periodic orbits of "
                              : count == 1                        ? "A periodic orbit of "
                                                                  : "Periodic orbits of ";
    std::string script =
        "unset key; set tics font ',10'; set offsets graph 0.05, graph 0.05, graph 0.05, graph 0.05\n"
        "set multiplot layout " +
        std::to_string(rows) + ',' + std::to_string(columns) + " title " +
        plot::quote(shown + title + ": " + names[up] + " against " + (n == 1 ? "t" : names[0])) +
        " noenhanced font ',17'\n";
    for (int i = 0; i < count; ++i) {
        const auto& orbit = orbits[static_cast<std::size_t>(i)];
        const std::string block = "orbit" + std::to_string(i);
        figure.add(block, n == 1 ? from.as<double>() : static_cast<double>(orbit.state[0]), orbit.state[up]);
        for (const auto& [t, x] : one_period(system, from, orbit))
            figure.add(block, n == 1 ? t : x[0], x[up]);
        script += "set title 'period " + furiko::to_string(orbit.period, 7) + "' font ',12'\n";
        script += "plot $" + block + " with lines linewidth 1.3, ";
        script += '$' + block + " every ::0::0 with points linetype 2 pointtype 7\n";
    }
    figure.save(path, script + "unset multiplot");
    std::cerr << "wrote " << path.string() << '\n';
}

} // namespace command
