#pragma once

// The title and the caption of a picture.

#include "job.hpp"

#include <furiko/core/print.hpp>

#include <map>
#include <string>

namespace simulate {

/// Cuts between the characters of UTF-8.
inline std::string shortened(const std::string& text, std::size_t most) {
    if (text.size() <= most) return text;
    while (most > 0 && (static_cast<unsigned char>(text[most]) & 0xC0U) == 0x80U) --most;
    return text.substr(0, most) + "...";
}

inline std::string brief(const furiko::exact& number) {
    const std::string text = to_string(number);
    return text.size() <= 24 ? text : "about " + furiko::to_string(number.as<furiko::any_bits>(), 12);
}

/// "a = 1, b = 2", for the first 20.
inline std::string assignments(std::size_t count, const auto& name, const auto& value) {
    std::string text;
    for (std::size_t i = 0; i < count && i < 20; ++i)
        text.append(i == 0 ? "" : ", ").append(shortened(name(i), 40)).append(" = ") += brief(value(i));
    return count <= 20 ? text : text + " and " + std::to_string(count - 20) + " more";
}

inline std::string model_name(const job& asked) {
    static const std::map<std::string, std::string> built_in{{"triple", "Triple pendulum"},
                                                             {"chain", "Chain of rigid rods"},
                                                             {"springs", "Chain with springs for hinges"},
                                                             {"cart", "Pendulum on a cart"},
                                                             {"free_pendulum", "Pendulum on a free cart"},
                                                             {"lorenz", "Lorenz system"},
                                                             {"rossler", "Rössler system"},
                                                             {"henon_heiles", "Hénon–Heiles system"},
                                                             {"arenstorf", "Restricted three-body problem"},
                                                             {"n_body", "Bodies under gravity"}};
    if (const auto found = built_in.find(asked.model.name); found != built_in.end()) return found->second;
    return shortened(asked.equations.empty() ? asked.model.title() : asked.equations, 60);
}

inline std::string method_name(const method_flags& method) {
    static const std::map<std::string, std::string> names{
        {"euler", "Euler's method"},     {"heun", "Heun's method"},   {"rk4", "RK4"},
        {"verlet", "Verlet's method"},   {"taylor", "Taylor series"}, {"dopri5", "Dormand–Prince 5(4)"},
        {"newmark", "Newmark's method"}, {"gauss", "Gauss–Legendre"}, {"radau", "Radau IIA"}};
    const auto found = names.find(method.kind);
    return found == names.end() ? method.kind : found->second;
}

inline std::string method_in_full(const job& asked) {
    const method_flags& method = asked.method;
    if (method.is_chosen_by_run()) return "With the methods and the bits that the run needs";
    std::string text = method_name(method);
    if (method.kind == "verlet") text += " of order " + std::to_string(method.order);
    if (method.kind == "newmark")
        text += " (beta = " + brief(method.beta) + ", gamma = " + brief(method.gamma) + ")";
    if (method.stages > 0) text += " of " + std::to_string(method.stages) + " stages";
    if (!method.is_adaptive()) text += " with a step of " + brief(asked.step());
    if (method.tolerance) text += " with a tolerance of " + brief(*method.tolerance);
    return method.project ? text + ", projected after each step" : text;
}

inline std::string precision(const job& asked) {
    if (asked.decimals > 0) return "aiming at " + std::to_string(asked.decimals) + " right decimals";
    const std::string bits =
        asked.model.bits == 53 ? "in double precision" : "at " + std::to_string(asked.model.bits) + " bits";
    if (asked.method.is_chosen_by_run()) return "for results " + bits;
    if (asked.enclose) return bits + ", with proved bounds";
    return asked.model.bits == 53 || asked.backend == "lanes" ? bits : bits + " (" + asked.backend + ")";
}

inline std::string title(const job& asked) {
    return model_name(asked) + (asked.method.is_chosen_by_run() ? "" : ", by " + method_name(asked.method));
}

inline std::string caption(const job& asked, const examples::problem& problem) {
    std::string text = method_in_full(asked) + ", " + precision(asked) + ", for t from " +
                       brief(asked.t_start) + " to " + brief(*asked.t_end) + '.';
    const auto& parameters = problem.parameters();
    const auto name = [&](std::size_t i) { return parameters.name(i); };
    const auto value = [&](std::size_t i) { return parameters.exact_value(i); };
    if (parameters.size() > 0) text += " Parameters: " + assignments(parameters.size(), name, value) + '.';
    if (!problem.values.empty() && !problem.is_rigid_start) {
        const auto component = [&](std::size_t i) { return problem.names[i]; };
        const auto start = [&](std::size_t i) { return problem.values[i]; };
        text += " Start: " + assignments(problem.names.size(), component, start) + '.';
    }
    if (problem.from_text() != nullptr) {
        text += " The dot's position is (";
        for (std::size_t i = 0; i < problem.names.size() && i < 3; ++i)
            text.append(i == 0 ? "" : ", ") += shortened(problem.names[i], 40);
        text += ").";
    }
    return asked.equations.empty() ? text : text + "\nEquations: " + shortened(asked.equations, 4000);
}

} // namespace simulate
