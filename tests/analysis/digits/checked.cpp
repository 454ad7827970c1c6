#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/io/ode_text.hpp>
#include <numbers>

#include "methods/taylor/taylor_support.hpp"

namespace digits_checked {

using doubles = std::vector<double>;

/// A further component rests on a jump, so that there is no proof.
template <class... Observers>
auto run(const std::string& text, const furiko::digits_options<double>& options, Observers&&... observers) {
    const ode_system system = furiko::parse_ode(text + "; rest'=-sign(rest)");
    return integrate_to_digits(system, system.start<double>(), options, observers...);
}

TEST_CASE("errors that shrink again count with their peak") {
    const std::string lorenz =
        "r=10+18*heav(t-1)*heav(140-t); x'=10*(y-x); y'=x*(r-z)-y; z'=x*y-8*z/3; init x=1, y=1, z=1";
    const auto found = run(lorenz, {.until = 340, .digits = 6});
    CHECK_THAT(found.state[0], WithinAbs(std::sqrt(24), 1e-6));
    double at_peak = 0;
    CHECK(run(lorenz, {.until = 340, .digits = 6, .times = {140}},
              [&](const doubles& x, double) { at_peak = x[0]; }));
    CHECK_THAT(at_peak, WithinAbs(-4.046990758, 1e-6));
}

TEST_CASE("growth at a reset counts from the step before it") {
    const auto found = run("x'=0; global 1 t-1.1 {x=1+x*1e-40}; global 1 t-2.1 {x=(x-1)*1e40}; init x=2",
                           {.until = 3, .digits = 10});
    CHECK_THAT(found.state[0], WithinAbs(2, 1e-10));
}

TEST_CASE("a check compares every sample") {
    // A cheap run stays on top of the hill, so no growth is foreseen. Every pass ends at the bottom.
    const std::string hill =
        "x'=heav(160-t)*(x-1)*(2-x)-heav(t-160)*10*x; init x=1.0000000000000000000000000000000000000001";
    doubles seen;
    const auto found =
        run(hill, {.until = 200, .digits = 10, .times = {92}}, [&](const doubles& x, double) { seen = x; });
    CHECK((found && !found.proved));
    CHECK_THAT(seen.at(0), WithinAbs(1 + 1 / (1 + 1e40 * std::exp(-92)), 1e-10));
}

TEST_CASE("samples that fall on resets do not keep a check from ending") {
    for (const bool is_listed : {true, false}) {
        std::size_t samples = 0;
        const auto found = integrate_to_digits(
            SYSTEM(exact(1) / 3), doubles{0},
            {.until = 100,
             .every = 1,
             .digits = 10,
             .events = {{.when = [](const auto& x, const auto& /*t*/) { return x[0] - 1; },
                         .record = is_listed,
                         .reset = [](auto& x, const auto& /*t*/) { x[0] = 0; }}}},
            [&](const doubles& /*x*/, double /*t*/) { ++samples; });
        CHECK((found && samples == 101 && found.events.size() == (is_listed ? 33 : 0) &&
               found.execution.bits < 400));
        CHECK_THAT(found.state[0], WithinAbs(1.0 / 3, 1e-10));
    }
}

TEST_CASE("a check sees a cancellation behind a switch") {
    CHECK_THAT(run("x'=heav(t-1)*(sqrt(1+1e-50*t)-1)*1e50", {.until = 2, .digits = 10}).state[0],
               WithinAbs(0.75, 1e-10));
    CHECK_THAT(run("x'=heav(t-1)*(y-1)*1e200; y'=1e-200; init y=1", {.until = 2, .digits = 10}).state[0],
               WithinAbs(1.5, 1e-10));
    CHECK_THAT(run("x'=heav(t-1)*sign(sin(pi)+1e-300)", {.until = 2, .digits = 10}).state[0],
               WithinAbs(1, 1e-10));
}

TEST_CASE("a check bounds each step's own error, and counts the steps that have no bound") {
    // The cheap run passes over so brief a cancellation, and both passes would round it away alike.
    const auto brief = run("x'=heav(1e-60-(t-1)^2)*(sqrt(1+1e-120*t)-1)*1e150", {.until = 2, .digits = 10});
    CHECK_THAT(brief.state[0], WithinAbs(1, 1e-10));
    CHECK_THAT(brief.execution.reason, ContainsSubstring("each step's own error is bounded;"));
    CHECK_THAT(run("x'=sqrt(t)", {.until = 1, .digits = 10}).execution.reason,
               ContainsSubstring("is bounded, except in"));
}

TEST_CASE("the sign of a rounding error is refused, and that of a true zero is not") {
    for (const char* text : {"x'=sign(sin(pi))", "x'=heav(t-1)*sign(sin(pi)*(1+x))",
                             "y[1..1]'=0; x'=sign(sin(y1)); y[1..1](0)=pi"})
        CHECK_THROWS_WITH(run(text, {.until = 2, .digits = 10}).digits,
                          ContainsSubstring("only by their rounding"));
    const auto resting = run("y'=0; x'=sign(exp(y)-1)+heav(t-1)", {.until = 2, .digits = 10});
    CHECK_THAT(resting.state[1], WithinAbs(1, 1e-10));
}

TEST_CASE("a request for digits ends where there is no proof, with few bits and steps") {
    const auto ended = [](const std::string& text, int until) {
        double most = 0;
        auto found =
            run(text, {.until = until, .digits = 10, .cost = [&](double seconds) { most = seconds; }});
        INFO(text << ": " << found.execution.reason);
        CHECK((most < 1 && found.execution.bits < 300));
        return found;
    };
    constexpr double pi = std::numbers::pi;
    CHECK_THAT(ended("x'=t^0.8", 1).state[0], WithinAbs(1 / 1.8, 1e-10));
    CHECK_THAT(ended("x'=atan2(sin(t),cos(t))", 4).state[0],
               WithinAbs((4 - 2 * pi) * (4 - 2 * pi) / 2, 1e-10));
    const auto fall = ended("x'=v; v'=-x/abs(x)^3; init x=1", 3);
    CHECK((fall.outcome == furiko::outcome::singular && std::abs(fall.time - pi / std::sqrt(8)) < 1e-10));
    for (const char* text : {"p'=0; i'=0; x'=1+i*sin(t/p)", "p'=-p; i'=0; x'=1+i*sin(t*log(p))"})
        CHECK(ended(text, 1).outcome == furiko::outcome::not_finite);
}

TEST_CASE("the cost of digits is told before the long work") {
    double told = 0;
    // The estimate alone would take a hundred million steps.
    const auto found = run("x'=v; v'=-x; init x=1", {.until = 1e8_exact,
                                                     .digits = 10,
                                                     .cancelled = [&] { return told > 0; },
                                                     .cost = [&](double seconds) { told = seconds; }});
    CHECK((found.outcome == furiko::outcome::cancelled && told > 1000));
}

} // namespace digits_checked
