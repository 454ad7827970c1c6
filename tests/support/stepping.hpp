#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>
#include <furiko/run/simulation.hpp>
#include <stdexcept>
#include <string_view>

namespace stepping {

/// The state after `duration`, from t = 0.
template <class Model, class Method, class Start>
auto after(const Model& model, const Method& method, const Start& start, const furiko::exact& duration) {
    furiko::simulation run(model, method, start);
    if (const furiko::outcome how = run.advance(duration); how != furiko::outcome::finished)
        throw std::runtime_error(to_string(how));
    return run.state();
}

/// Calls watch(state, t) at the start and after each of `count` intervals.
template <class Model, class Method, class Start, class Watch>
void sample(const Model& model, const Method& method, const Start& start, double interval, int count,
            const Watch& watch) {
    furiko::simulation run(model, method, start);
    for (int i = 0; i <= count; ++i) {
        watch(run.state(), run.time());
        if (const furiko::outcome how = run.advance(interval); how != furiko::outcome::finished)
            throw std::runtime_error(to_string(how));
    }
}

template <class Model, class Method, class Start>
double largest_energy_error(const Model& model, const Method& method, const Start& start, double interval,
                            int count) {
    double largest = 0;
    sample(model, method, start, interval, count, [&](const auto& x, double) {
        largest = std::max(largest, std::abs(model.energy(x) - model.energy(start)));
    });
    return largest;
}

/// The largest difference between two states.
template <class A, class B>
double gap(const A& a, const B& b) {
    furiko::detail::require_length(a.size(), b.size(), "the state");
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const auto difference =
            static_cast<double>(abs(furiko::detail::widen(a[i]) - furiko::detail::widen(b[i])));
        if (!(difference <= largest)) largest = std::isnan(difference) ? HUGE_VAL : difference;
    }
    return largest;
}

template <furiko::scalar T>
double off(const T& value, std::string_view expected) {
    return gap(std::array{value}, std::array{furiko::parse<furiko::any_bits>(expected)});
}

} // namespace stepping
