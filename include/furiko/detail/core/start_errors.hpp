#pragma once

#include <algorithm>
#include <furiko/detail/core/rounded.hpp>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

// The errors of a start are balls that hold what was meant less the values that it has. They are the same for
// all members of an ensemble around that start. An empty function stands for no error.
namespace furiko::detail {

/// Errors that no precision lessens.
inline start_balls fixed_errors(std::vector<exact_ball> errors) {
    if (std::all_of(errors.begin(), errors.end(), [](const exact_ball& each) { return each.radius == 0; }))
        return {};
    return [shared = std::make_shared<const std::vector<exact_ball>>(std::move(errors))](int /*bits*/) {
        return *shared;
    };
}

/// The errors of values that approximate these balls.
inline start_balls errors_against(start_balls meant, std::vector<exact> values) {
    const auto errors = [meant = std::move(meant), values = std::move(values)](int bits) {
        std::vector<exact_ball> found = meant(bits);
        for (std::size_t i = 0; i < found.size(); ++i) found[i].centre -= values[i];
        return found;
    };
    return [shared = std::make_shared<const start_balls>(errors)](int bits) { return (*shared)(bits); };
}

inline std::vector<exact_ball> with_errors(const std::vector<exact>& values, const start_balls& errors,
                                           int bits) {
    std::vector<exact_ball> balls = errors ? errors(bits) : std::vector<exact_ball>();
    balls.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        balls[i].centre = balls[i].centre == 0 ? values[i] : values[i] + balls[i].centre;
    return balls;
}

inline std::vector<exact> centres_of(const std::vector<exact_ball>& balls) {
    std::vector<exact> centres;
    centres.reserve(balls.size());
    for (const exact_ball& each : balls) centres.push_back(each.centre);
    return centres;
}

template <class T>
exact_ball rounding_error(const exact_for<T>& given) {
    return {0, as_meant(given, given.type_bits()).radius};
}

} // namespace furiko::detail
