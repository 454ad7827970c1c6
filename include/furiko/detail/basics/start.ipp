#pragma once

#include <algorithm>
#include <furiko/basics/start.hpp>
#include <memory>

namespace furiko {
namespace detail {

FURIKO_INLINE start_balls rounding_errors(std::vector<exact_ball> meant) {
    if (std::all_of(meant.begin(), meant.end(), [](const exact_ball& each) { return each.radius == 0; }))
        return {};
    for (exact_ball& each : meant) each.centre = 0;
    return [shared = std::make_shared<const std::vector<exact_ball>>(std::move(meant))](int /*bits*/) {
        return *shared;
    };
}

FURIKO_INLINE start_balls errors_against(start_balls meant, std::vector<exact> values) {
    const auto errors = [meant = std::move(meant), values = std::move(values)](int bits) {
        std::vector<exact_ball> found = meant(bits);
        for (std::size_t i = 0; i < found.size(); ++i) found[i].centre -= values[i];
        return found;
    };
    return [shared = std::make_shared<const start_balls>(errors)](int bits) { return (*shared)(bits); };
}

FURIKO_INLINE std::vector<exact_ball> with_errors(const std::vector<exact>& values, const start_balls& errors,
                                                  int bits) {
    std::vector<exact_ball> balls = errors ? errors(bits) : std::vector<exact_ball>();
    balls.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        balls[i].centre = balls[i].centre == 0 ? values[i] : values[i] + balls[i].centre;
    return balls;
}

FURIKO_INLINE std::vector<exact> centres_of(const std::vector<exact_ball>& balls) {
    return generate_state<std::vector<exact>>(balls.size(), [&](std::size_t i) { return balls[i].centre; });
}

} // namespace detail

namespace core {

FURIKO_INLINE start::start(const std::vector<exact_for<real>>& values, const core::precision& wanted)
    : start(std::vector<exact>(values.begin(), values.end()), {}, wanted) {
    errors_ = detail::rounding_errors(detail::generate_state<std::vector<detail::exact_ball>>(
        size(), [&](std::size_t i) { return detail::as_meant(values[i], values[i].type_bits()); }));
}

FURIKO_INLINE start start::from_state(const state& values, const core::precision& wanted) {
    const auto held = [&](std::size_t i) { return wanted.rounded(values[i].as<any_bits>()); };
    return start(wanted, detail::generate_state<std::vector<any_bits>>(values.size(), held));
}

FURIKO_INLINE start::start(std::vector<exact> values, detail::start_balls errors,
                           const core::precision& wanted)
    : precision_(wanted), values_(std::move(values)), errors_(std::move(errors)) {
    const detail::default_float_mode mode;
    for (const exact& each : values_) held_.push_back(wanted.rounded(each));
    check();
}

FURIKO_INLINE start::start(const core::precision& wanted, std::vector<any_bits> held)
    : precision_(wanted), held_(std::move(held)) {
    check();
}

FURIKO_INLINE void start::remember(const std::vector<exact>& values, const detail::start_balls& errors) {
    const detail::default_float_mode mode;
    values_ = values;
    values_.resize(size());
    errors_ = errors;
    std::vector<std::pair<std::size_t, exact_for<real>>> changes;
    for (std::size_t i = 0; i < size(); ++i)
        if (i >= values.size() || precision_.rounded(values_[i]) != held_[i])
            changes.emplace_back(i, exact_for<real>(exact(held_[i]), precision_.bits()));
    change(changes);
}

FURIKO_INLINE start::start(const start& other) = default;
FURIKO_INLINE start& start::operator=(const start& other) = default;
FURIKO_INLINE start::~start() = default;

FURIKO_INLINE void start::check() const {
    detail::require(size() > 0, "the start has no components");
    detail::require(size() <= detail::max_state_size,
                    "the start has more than the limit of 10 million components");
    for (std::size_t i = 0; i < size(); ++i)
        if (!detail::in_range(held_[i]))
            detail::refuse("component " + std::to_string(i) +
                           " of the start is not finite, or is past 1e100000");
}

FURIKO_INLINE void start::change(const std::vector<std::pair<std::size_t, exact_for<real>>>& changes) {
    if (changes.empty()) return;
    for (const auto& [i, value] : changes) values_.at(i) = value;
    errors_ = [changes, given = errors_, count = size()](int bits) {
        std::vector<detail::exact_ball> errors = given ? given(bits) : std::vector<detail::exact_ball>();
        errors.resize(count);
        for (const auto& [i, value] : changes)
            errors[i] = {0, detail::as_meant(value, value.type_bits()).radius};
        return errors;
    };
}

FURIKO_INLINE start start::with(const std::vector<std::pair<std::size_t, exact_for<real>>>& changes) const {
    start other(exact_values(), errors(), precision_);
    for (const auto& each : changes)
        detail::require(each.first < size(), "the start has no component " + std::to_string(each.first));
    other.change(changes);
    return {other.values_, other.errors_, precision_};
}

FURIKO_INLINE std::vector<exact> start::exact_values() const {
    return values_.empty() ? detail::copy_state<std::vector<exact>>(held_) : values_;
}

FURIKO_INLINE const std::vector<any_bits>& start::held_without_underflow() const {
    for (std::size_t i = 0; i < values_.size(); ++i)
        if (held_[i] == 0 && values_[i] != 0)
            detail::refuse("component " + std::to_string(i) +
                           " of the start is below the range of the scalar type");
    return held_;
}

FURIKO_INLINE detail::start_balls start::errors() const {
    if (!values_.empty()) return errors_;
    return detail::rounding_errors(detail::generate_state<std::vector<detail::exact_ball>>(
        size(), [&](std::size_t i) { return detail::as_meant(exact(held_[i]), precision_.bits()); }));
}

FURIKO_INLINE detail::start_balls start::balls() const {
    return [values = exact_values(), errors = errors()](int bits) {
        return detail::with_errors(values, errors, bits);
    };
}

} // namespace core
} // namespace furiko
