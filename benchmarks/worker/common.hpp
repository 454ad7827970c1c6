#pragma once

#include "jobs.hpp"
#include "models.hpp"

#include <furiko/basics/model.hpp>
#include <furiko/numbers/print.hpp>

namespace bench {

template <class T, std::size_t N>
furiko::exact_state<std::array<T, N>> in_scalar(const std::array<furiko::exact, N>& values) {
    return furiko::exact_state<std::array<T, N>>(std::vector(values.begin(), values.end()));
}

/// Calls run(model, start) on the model that the request names.
template <class T>
reply with_model(const request& asked, const auto& run) {
    reply answer;
    for_each_model<T>([&](const std::string& name, const auto& model, const auto& start) {
        if (name == asked["model"]) answer = run(model, in_scalar<T>(start));
    });
    if (answer.empty()) asked.refuse("model");
    return answer;
}

template <class State>
std::string state_text(const State& x) {
    std::string text;
    for (const auto& value : x) text.append(text.empty() ? "" : ",") += furiko::to_string(value);
    return text;
}

} // namespace bench
