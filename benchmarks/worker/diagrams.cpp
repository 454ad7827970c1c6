#include "runs.hpp"

#include <furiko/analysis/equilibrium_branch.hpp>
#include <furiko/analysis/sensitivity.hpp>
#include <furiko/analysis/survey.hpp>
#include <furiko/io/ode_text.hpp>

namespace bench {

reply neuron_study(const request& asked) {
    const furiko::ode_system neuron = furiko::read_ode(asked["file"]),
                             firing = with_parameter(neuron, "i", 10);
    const std::vector<double> guess{-20, 0.444, 0.33, 0.459};
    const furiko::exact period = furiko::parse("14.64");
    if (asked["task"] == "tangents")
        return timed([&] { return integrate_sensitivity(firing, guess, {.until = period}); });
    if (asked["task"] == "orbit")
        return timed([&] { return find_periodic_orbit(firing, guess, {.period = period}); });

    const stopwatch watch;
    const auto found = follow_equilibrium(neuron, neuron.start<double>(), {},
                                          {.parameter = "i", .until = 200, .cycles = true});
    reply answer = watch.read();
    std::vector<double> folds;
    for (const auto& each : found.cycles)
        if (found && each.kind == furiko::orbit_kind::fold) folds.push_back(each.parameter);
    answer["state"] = state_text(folds);
    return answer;
}

reply gyre_survey(const request& asked) {
    const furiko::ode_system gyre = furiko::read_ode(asked["file"]);
    const auto rows = static_cast<std::size_t>(asked.integer("rows"));
    const stopwatch watch;
    const auto found = survey(gyre, gyre.start<double>(),
                              {.axes = {{.component = 0, .from = 0, .to = 2, .count = 2 * rows},
                                        {.component = 1, .from = 0, .to = 1, .count = rows}},
                               .measure = furiko::survey_measure::ftle,
                               .until = furiko::parse(asked["until"]),
                               .threads = 1});
    reply answer = watch.read();
    std::vector<double> column;
    for (std::size_t j = 0; j < rows; ++j) column.push_back(found.points.at(rows * rows + j).value.value());
    answer["state"] = state_text(column);
    return answer;
}

} // namespace bench
