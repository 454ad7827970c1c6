#pragma once

#include <furiko/basics/method.hpp>
#include <string>

namespace furiko {

/// Heun's method, of order 2: Euler's step, corrected with the rate at its end.
template <detail::step_size Step>
struct heun {
    Step dt;

    static constexpr bool is_explicit = true;
    static std::string name() { return "heun"; }

    template <class Model, state_vector State, number T>
    static State step(const Model& f, const State& x, const T& t, const T& h) {
        using detail::moved, detail::rates;
        const State k1 = rates(f, x, t);
        const State k2 = rates(f, moved(x, h, k1), t + h);
        return moved(x, h / 2, moved(k1, 1, k2));
    }
};

template <class Step>
heun(Step) -> heun<Step>;

} // namespace furiko
