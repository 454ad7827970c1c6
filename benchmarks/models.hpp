#pragma once

#include <furiko/models/free_pendulum.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/numbers/parse.hpp>

namespace bench {

template <class... Values>
std::array<furiko::exact, sizeof...(Values)> start(const Values&... values) {
    return {furiko::exact(values)...};
}

/// The models that `benchmarks/run --model NAME` knows. To measure your own, add a line such as
///
///     add("duffing", [](const auto& x, const auto& /*t*/) {
///         return std::array{x[1], x[0] - x[0] * x[0] * x[0]};
///     }, start(1.5_exact, 0));
template <class T>
void for_each_model(const auto& add) {
    using namespace furiko::literals;
    add("triple", furiko::triple_pendulum<T>(), start(1.6_exact, 1.6_exact, 1.6_exact, 0, 0, 0));
    add("free_pendulum", furiko::free_pendulum<T>({.f0 = 10}),
        start(0, 0, 0, 0.6_exact, 0, -0.8_exact, 0, 0, 0, 0, 0, 0));
    add("lorenz", furiko::lorenz<T>(), start(-15.8_exact, -17.48_exact, 35.64_exact));
}

} // namespace bench
