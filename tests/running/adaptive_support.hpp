#pragma once

#include "support/catch.hpp"

#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/loop/observers.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/ensemble.hpp>

namespace adaptive_test {

using namespace furiko;
using doubles = std::vector<double>;

template <class Check>
void with_each_method(const Check& check) {
    const auto named = [&](const auto& method) {
        INFO(method.name());
        check(method);
    };
    named(taylor{});
    named(dopri5{});
    named(radau{});
}

template <class Method>
result<doubles> run_text(const std::string& text, const Method& method, double until) {
    const ode_system system = parse_ode(text);
    return integrate(system, method, system.start<double>(), {.until = until});
}

/// The member itself at the end of a run, which is saved and loaded after every step if it `pauses`.
template <class Method>
detail::member last_member(const std::string& text, const Method& method, int until, bool pauses = false) {
    using namespace detail;
    const ode_system system = parse_ode(text);
    std::vector<member> one{{widen_state(system.start<double>()), 0}};
    const auto [model, how] = run_in_core<doubles, false, false>(system, method);
    const plan chosen = how.plan({model.parts(), how, 53, {0, until, 53}, {}, one});
    observer_list nobody;
    while (!one[0].ending) {
        chosen.make_runner()->advance(one, 0, {until, {}, 0, {}, pauses}, nobody);
        if (pauses) decode(encode(one[0]), one[0]);
    }
    return one[0];
}

} // namespace adaptive_test
