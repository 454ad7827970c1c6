#pragma once

#include <furiko/basics/method.hpp>
#include <string>

namespace furiko {

/// Euler's method, of order 1.
template <detail::step_size Step>
struct euler {
    Step dt;

    static constexpr bool is_explicit = true;
    static std::string name() { return "euler"; }

    template <class Model, state_vector State, number T>
    static State step(const Model& f, const State& x, const T& t, const T& h) {
        return detail::moved(x, h, detail::rates(f, x, t));
    }
};

template <class Step>
euler(Step) -> euler<Step>;

} // namespace furiko
