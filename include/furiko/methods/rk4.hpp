#pragma once

#include <furiko/basics/method.hpp>
#include <string>

namespace furiko {

/// The classical Runge-Kutta method, of order 4.
template <detail::step_size Step>
struct rk4 {
    Step dt;

    static constexpr bool is_explicit = true;
    static std::string name() { return "rk4"; }

    template <class Model, state_vector State, number T>
    static State step(const Model& f, const State& x, const T& t, const T& h) {
        using detail::at, detail::moved, detail::rates;
        const T half = h / 2;
        const State k1 = rates(f, x, t);
        const State k2 = rates(f, moved(x, half, k1), t + half);
        const State k3 = rates(f, moved(x, half, k2), t + half);
        const State k4 = rates(f, moved(x, h, k3), t + h);

        const T sixth = h / 6;
        State next = x;
        for (std::size_t i = 0; i < detail::size_of(x); ++i)
            at(next, i) += sixth * (at(k1, i) + 2 * (at(k2, i) + at(k3, i)) + at(k4, i));
        return next;
    }
};

template <class Step>
rk4(Step) -> rk4<Step>;

} // namespace furiko
