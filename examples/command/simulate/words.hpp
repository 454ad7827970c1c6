#pragma once

#include "job.hpp"

// The title and the caption of a picture.
namespace command::simulation {

/// Cuts between the characters of UTF-8.
inline std::string shortened(const std::string& text, std::size_t most) {
    if (text.size() <= most) return text;
    while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xC0U) == 0x80U) --most;
    return text.substr(0, most) + "...";
}

/// "a = 1, b = 2", for the first 20.
inline std::string assignments(std::size_t count, const auto& name, const auto& value) {
    std::string text;
    for (std::size_t i = 0; i < count && i < 20; ++i)
        text.append(i == 0 ? "" : ", ").append(shortened(name(i), 40)).append(" = ") += brief(value(i));
    return count <= 20 ? text : text + " and " + std::to_string(count - 20) + " more";
}

inline std::string method_name(const request& asked) {
    return asked.method ? asked.method->title : "Taylor series";
}

inline std::string method_in_full(const request& asked) {
    const core::method_settings& given = asked.settings;
    if (!asked.method && !asked.wants_proof()) return "With the methods and the bits that the run needs";
    std::string text = method_name(asked);
    if (given.order) text += " of order " + std::to_string(*given.order);
    if (given.beta) text += ", beta = " + brief(*given.beta) + ',';
    if (given.gamma) text += ", gamma = " + brief(*given.gamma) + ',';
    if (given.stages) text += " of " + std::to_string(*given.stages) + " stages";
    if (given.dt) text += " with a step of " + brief(*given.dt);
    if (given.tolerance) text += " with a tolerance of " + brief(*given.tolerance);
    return given.project ? text + ", projected after each step" : text;
}

inline std::string precision(const request& asked) {
    if (asked.flags.digits > 0) return "aiming at " + std::to_string(asked.flags.digits) + " right decimals";
    const std::string bits =
        asked.flags.bits == 53 ? "in double precision" : "at " + std::to_string(asked.flags.bits) + " bits";
    return asked.enclose ? bits + ", with proved bounds" : asked.method ? bits : "for results " + bits;
}

inline std::string title(const request& asked) {
    const model_flags& flags = asked.flags;
    const std::string model = flags.built_in
                                  ? std::string(flags.built_in->title)
                                  : shortened(flags.equations.empty() ? flags.title() : flags.equations, 60);
    return asked.method || asked.wants_proof() ? model + ", by " + method_name(asked) : model;
}

inline std::string caption(const request& asked, const core::model& model, const core::start& start) {
    std::string text = method_in_full(asked) + ", " + precision(asked) + ", for t from " +
                       brief(asked.t_start) + " to " + brief(*asked.t_end) + '.';
    const auto& parameters = model.parameters();
    const auto name = [&](std::size_t i) { return parameters.name(i); };
    const auto value = [&](std::size_t i) { return parameters.exact_value(i); };
    if (parameters.size() > 0) text += " Parameters: " + assignments(parameters.size(), name, value) + '.';

    const std::vector<std::string>& names = model.names();
    const std::vector<furiko::exact> values = start.exact_values();
    text +=
        " Start: " +
        assignments(
            names.size(), [&](std::size_t i) { return names[i]; }, [&](std::size_t i) { return values[i]; }) +
        '.';
    return asked.flags.equations.empty() ? text
                                         : text + "\nEquations: " + shortened(asked.flags.equations, 4000);
}

} // namespace command::simulation
