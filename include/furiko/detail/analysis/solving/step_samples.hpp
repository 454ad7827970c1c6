#pragma once

#include <furiko/detail/analysis/solving/pass.hpp>

namespace furiko::detail::solving {

/// Samples where the steps of a survey end, since those crowd where the motion is quick. A polynomial such as
/// a free fall takes a single step, so long ones are divided, until a plot of the samples shows a curve.
inline sample_times samples_at_steps(const timeline& line, const estimated_pass& survey) {
    constexpr double fewest = 64;
    const auto length =
        (survey.trajectory().ending == outcome::stopped ? survey.now.reached : line.span()).as<double>();
    const auto from = line.from.as<double>(), until = line.until.as<double>();
    std::vector<exact> times{line.from};
    double last = from, begin = 0;
    const auto add = [&](double distance) {
        const double time = from + line.direction() * distance;
        if (is_before(last, time, line.direction()) && is_before(time, until, line.direction()))
            times.emplace_back(last = time);
    };
    const auto divide_until = [&](double end) {
        const int parts = static_cast<int>(std::ceil(fewest * ((end - begin) / length)));
        for (int k = 1; k < parts; ++k) add(begin + (end - begin) * k / parts);
        begin = end;
    };
    if (length > 0 && in_range(length)) {
        // The last step ends at the end, or at an event whose time another pass may find slightly earlier.
        for (std::size_t i = 0; i + 1 < survey.step_ends.size(); ++i) {
            divide_until(survey.step_ends[i]);
            add(begin);
        }
        divide_until(length);
    }
    if (line.span() > 0) times.push_back(line.until);
    return sample_times(std::move(times));
}

} // namespace furiko::detail::solving
