#include "support/catch.hpp"
#include "support/scratch_folder.hpp"
#include "support/stepping.hpp"

#include <furiko/io/checkpoint.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/run/ensemble.hpp>
#include <numbers>

namespace runge_kutta_test {

using namespace furiko;
using doubles = std::vector<double>;

/// Neither this nor the events below can be recorded.
doubles falling(const doubles& x, double /*t*/) { return {x[1], -2}; }

const auto robertson = [](const auto& x, const auto& /*t*/) {
    const auto slow = x[0] / 25 - 10'000 * x[1] * x[2], fast = 30'000'000 * x[1] * x[1];
    return std::array{-slow, slow - fast, fast};
};

const ode_system& van_der_pol() {
    static const ode_system system = parse_ode("x'=v; v'=1000*(1-x^2)*v-x; init x=2");
    return system;
}

template <class Check>
void with_both(const Check& check) {
    check(dopri5{.tolerance = 1e-12});
    check(radau{.tolerance = 1e-12});
}

TEST_CASE("radau solves Robertson's reactions, with exact derivatives or without") {
    const auto check = [](const auto& model, const char* derivatives) {
        const auto run = integrate(model, radau{}, std::array{1.0, 0.0, 0.0}, {.until = 1e11});
        REQUIRE(run);
        CHECK_THAT(run.execution.reason, ContainsSubstring(derivatives));
        // From SciPy's Radau at 1e-10.
        CHECK_THAT(run.state[0], WithinRel(2.08334015e-8, 1e-8));
        CHECK_THAT(run.state[1], WithinRel(8.33336077e-14, 1e-8));
        CHECK_THAT(run.state[2], WithinAbs(0.99999997916651, 1e-13));
        CHECK(run.steps < 2000);
    };
    check(robertson, "exact");
    check(untraced(robertson), "finite differences");
}

TEST_CASE("radau solves Van der Pol's equation, also at 256 bits") {
    // Both values are from heyoka.
    const auto far = integrate(van_der_pol(), radau{}, doubles{2, 0}, {.until = 2000});
    CHECK_THAT(far.state[0], WithinAbs(1.70616773, 1e-8));
    const precision_scope scope(256);
    const auto fine = integrate(van_der_pol(), radau{}, van_der_pol().start<any_bits>(), {.until = 1});
    CHECK(stepping::off(fine.state[0], "1.999333370506308757295746253134477644003301042939625913925697") <
          1e-55);
}

TEST_CASE("Taylor says when stiffness holds it back") {
    const auto stiff = integrate(van_der_pol(), taylor{}, doubles{2, 0}, {.until = 2000, .max_steps = 2000});
    CHECK(stiff.outcome == outcome::step_limit);
    CHECK(stiff.execution.is_stiff);
    CHECK_THAT(stiff.execution.reason, ContainsSubstring("radau"));
    for (const char* text :
         {"x'=y; y'=1e6-x; init x=1000001", "x'=10*(y-x); y'=x*(28-z)-y; z'=x*y-8*z/3; init x=1"}) {
        const ode_system calm = parse_ode(text);
        CHECK(!integrate(calm, taylor{}, calm.start<double>(), {.until = 1e6, .max_steps = 2000})
                   .execution.is_stiff);
    }
}

TEST_CASE("the error follows the tolerance, at the samples too") {
    const auto spring = [](const doubles& x, doubles& rates, double) { rates = {x[1], -x[0]}; };
    for (const double size : {1.0, 1e-200, 1e200})
        for (const double tolerance : {1e-5, 1e-12}) {
            const auto check = [&](const auto& method) {
                double worst = 0;
                const auto run = integrate(spring, method, doubles{size, 0},
                                           {.until = -10, .every = 0.01, .keep_solution = true},
                                           [&](const doubles& x, double t) {
                                               worst = std::max(worst, std::abs(x[0] / size - std::cos(t)));
                                           });
                INFO(method.name() << " from " << size);
                CHECK(worst < 10 * tolerance);
                CHECK_THAT(run.solution(-3.3)[0] / size, WithinAbs(std::cos(3.3), 10 * tolerance));
            };
            check(dopri5{tolerance});
            check(radau{tolerance});
        }
}

TEST_CASE("radau's samples of a stiff component are as good as the ends of its steps") {
    const ode_system slaved = parse_ode("y'=1e6*(cos(t)-y)-sin(t); init y=1");
    double worst = 0;
    CHECK(
        integrate(slaved, radau{}, doubles{1}, {.until = 90, .every = 0.25}, [&](const doubles& y, double t) {
            worst = std::max(worst, std::abs(y[0] - std::cos(t)));
        }));
    CHECK(worst < 2e-12);
}

TEST_CASE("radau keeps a large component's rounding out of a small one that drives it") {
    const auto run = integrate(parse_ode("a'=-a; b'=1e6*a-b/2"), radau{}, doubles{1, 0},
                               {.until = 300, .max_steps = 3000});
    REQUIRE(run);
    CHECK_THAT(run.state[0], WithinRel(std::exp(-300.0), 1e-10));
    CHECK_THAT(run.state[1], WithinRel(2e6 * std::exp(-150.0), 1e-10));
}

TEST_CASE("an event may be any function") {
    with_both([](const auto& method) {
        // The ball lands at t = 1, 2 and 2.5, and is at its tops at t = 1.5 and 2.25.
        const event<doubles> bounce{.when = [](const doubles& x, double) { return std::cbrt(x[0] + 1) - 1; },
                                    .direction = crossing::down,
                                    .change = [](doubles& x, double) { x[1] /= -2; }};
        const event<doubles> top{.direction = crossing::down, .rate_of = 0};
        const event<doubles> clock{.when = [](const auto&, double t) { return t < 2.55 ? -1.0 : 1.0; },
                                   .stop = true};
        const auto run =
            integrate(falling, method, doubles{1, 0}, {.until = 3, .events = {bounce, top, clock}});
        CHECK(run.outcome == outcome::stopped);
        const doubles times{1, 1.5, 2, 2.25, 2.5, 2.55};
        REQUIRE(run.events.size() == times.size());
        for (std::size_t i = 0; i < times.size(); ++i)
            CHECK_THAT(run.events[i].time, WithinAbs(times[i], 1e-10));

        // Its steps are far longer than this function's period.
        const event<doubles> fast{
            .when = untraced([](const auto&, const auto& t) { return std::sin(50 * t + 1); })};
        CHECK(integrate(falling, method, doubles{1, 0}, {.until = 10, .events = {fast}}).events.size() ==
              159);

        const ode_system approach = parse_ode("x'=1-x; global 1 x-1 {x=0}");
        CHECK(integrate(approach, method, doubles{0}, {.until = 200}).events.empty());
    });
    const event<doubles> plain{.when = [](const doubles& x, double) { return x[0]; }};
    CHECK_THROWS_WITH(integrate(van_der_pol(), taylor{}, doubles{2, 0}, {.until = 1, .events = {plain}}),
                      ContainsSubstring("dopri5"));
}

TEST_CASE("no step passes over a switch of a recorded model") {
    with_both([](const auto& method) {
        const ode_system pulse = parse_ode("x'=1000*heav(t-500)*heav(500.001-t)");
        CHECK_THAT(integrate(pulse, method, doubles{0}, {.until = 1000}).state[0], WithinAbs(1, 1e-9));
        // This is on for 2 acos(0.99) in each period.
        const ode_system grazing = parse_ode("x'=heav(sin(t)-0.99)");
        CHECK_THAT(integrate(grazing, method, doubles{0}, {.until = 100}).state[0],
                   WithinAbs(32 * std::acos(0.99), 1e-9));
        const ode_system contact = parse_ode("x'=v; v'=max(-x,0)^1.5"); // the value is that of Taylor's tests
        CHECK_THAT(integrate(contact, method, doubles{1, -1}, {.until = 6}).state[0],
                   WithinAbs(1.78193454028, 1e-9));
    });
}

TEST_CASE("a switch may be at a multiple root, be lost in rounding, or lead to a steep branch") {
    const auto check = [](const char* text, double from, double until, double expected) {
        INFO(text);
        const ode_system system = parse_ode(text);
        const auto with = [&](const auto& method) {
            const auto run = integrate(system, method, system.start<double>(),
                                       {.from = from, .until = until, .max_steps = 1000});
            CHECK(run);
            CHECK_THAT(run.state[0], WithinAbs(expected, 1e-5));
        };
        with_both(with);
        with(dopri5{.tolerance = 1e-6});
    };
    check("x'=abs(t^3); init x=1", -1, 2, 5.25);
    check("x'=heav(t^3); init x=1", -0.7, 1.3, 2.3);
    check("x'=heav(asinh(u)*u*u); u'=1; init x=1, u=2", 2, -1, -1);
    check("x'=heav(0.001^2-(u-3)^2); u'=1; init x=1", 0, 7, 1.002);
    check("x'=abs(t^2-log(1+t^2)); init x=1", 0, 2, 23.0 / 3 - 2 * std::log(5.0) - 2 * std::atan(2.0));
    check("x'=max(0, 1-(sin(t-3)/1e-5)^2)/1e-5; init x=1", 0, 5, 7.0 / 3);
}

TEST_CASE("a late start costs a recorded model no digits, and any other only those of the time") {
    const auto driven = [](const auto& /*x*/, const auto& t) {
        using std::cos;
        return std::array{cos(t)};
    };
    with_both([&](const auto& method) {
        const auto error = [&](const auto& model, double from) {
            const auto run = integrate(model, method, std::array{0.0},
                                       {.from = from, .until = from + 10, .max_steps = 2000});
            CHECK(run);
            return std::abs(run.state[0] - (std::sin(from + 10) - std::sin(from)));
        };
        for (const double from : {0.0, 1e9, 1e14}) CHECK(error(driven, from) < 1e-11);
        CHECK(error(untraced(driven), 1e9) < 1e-6);
    });
}

TEST_CASE("a generic lambda hides no pulse, and a run says when its model might") {
    const auto pulse = [](const auto& x, const auto& /*t*/) {
        using std::exp;
        const auto u = (x[1] - 4.49) * 1000;
        return std::tuple{1000 * exp(-u * u), 1};
    };
    with_both([&](const auto& method) {
        const auto run = integrate(pulse, method, std::array{1.0, 0.0}, {.until = 20});
        CHECK_THAT(run.state[0], WithinAbs(1 + std::sqrt(std::numbers::pi), 1e-9));
        CHECK_THAT(run.execution.reason, !ContainsSubstring("pulse"));
        CHECK_THAT(integrate(untraced(pulse), method, std::array{1.0, 0.0}, {.until = 20}).execution.reason,
                   ContainsSubstring("pulse"));
    });
}

TEST_CASE("each component is controlled by its own size, as far as rounding lets it, recorded or not") {
    const auto check = [](const char* text, double until, double expected, double error) {
        INFO(text);
        const ode_system system = parse_ode(text);
        const auto plain = [&](const doubles& x, double t) -> doubles { return system(x, t); };
        with_both([&](const auto& method) {
            const run_options<doubles> options{.until = until, .max_steps = 100'000};
            for (const auto& run : {integrate(system, method, system.start<double>(), options),
                                    integrate(untraced(plain), method, system.start<double>(), options)}) {
                CHECK(run);
                CHECK_THAT(run.state[0], WithinAbs(expected, error));
            }
        });
    };
    check("x'=m*x; m'=1; init x=1, m=-12", 24, 1, 1e-9);
    check("x'=1000*x*(1-x); a'=0; init a=1, x=1e-20", 10, 1, 1e-9);
    check("x'=100*x*sin(100*t); a'=0; init a=1, x=1e-30", 1, 1e-30 * std::exp(1 - std::cos(100.0)), 1e-39);
    check("x'=-x; init x=1", 2000, 0, 0);
    // From zero, like a high power, a root, and after a jump.
    check("x'=t^10", 1, 1.0 / 11, 1e-10);
    check("x'=sqrt(t)", 1, 2.0 / 3, 1e-10);
    check("x'=heav(u); u'=1; init u=-1", 3, 2, 1e-10);
    // These rates end as nothing but rounding.
    check("v'=1-x-v; x'=v", 200, 0, 1e-13);
    check("x'=v; v'=1-exp(x)-v; a'=0; init x=1, a=1", 200, 0, 1e-13);
    check("z'=x-z; x'=sin(u)^2+cos(u)^2-1; u'=1", 50, 0, 1e-13);
}

TEST_CASE("a sharp tent of nested switches is not taken for sliding") {
    for (const char* text :
         {"x'=1e6*max(0,1-abs(1e6*(t-2.428))); init x=1", "x'=1e12*max(0,1-abs(1e12*(t-3.22))); init x=1"})
        with_both([&](const auto& method) {
            const ode_system tent = parse_ode(text);
            const auto run = integrate(tent, method, tent.start<double>(), {.until = 8});
            CHECK(run);
            CHECK_THAT(run.state[0], WithinAbs(2, 1e-9));
        });
}

TEST_CASE("radau keeps its pace where a stiff component underflows") {
    const ode_system chain = parse_ode("x'=-x; y'=x-1e12*y; init x=1");
    const auto run = integrate(chain, radau{}, chain.start<double>(), {.until = 1000, .max_steps = 20'000});
    CHECK(run);
    CHECK(run.state == doubles{0, 0});
}

TEST_CASE("radau takes PLATE from rest in few steps") {
    // The plate of Hairer and Wanner's stiff test set has 8 by 5 points, with a car on rows 2 and 4.
    const auto plate = [](const std::vector<expression>& y, const expression& t) {
        const auto u = [&](int i, int j) {
            return i < 1 || i > 8 || j < 1 || j > 5 ? expression(0)
                                                    : y[static_cast<std::size_t>(8 * j + i - 9)];
        };
        std::vector<expression> rates(y.begin() + 40, y.end());
        for (int j = 1; j <= 5; ++j)
            for (int i = 1; i <= 8; ++i) {
                const expression bend =
                    (20 - (i % 7 == 1 ? 1 : 0) - (j % 4 == 1 ? 1 : 0)) * u(i, j) -
                    8 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) +
                    2 * (u(i - 1, j - 1) + u(i - 1, j + 1) + u(i + 1, j - 1) + u(i + 1, j + 1)) +
                    u(i - 2, j) + u(i + 2, j) + u(i, j - 2) + u(i, j + 2);
                const expression front = t - exact(2 * i) / 9 - 2, back = front - 3;
                const expression load =
                    j % 2 == 0 ? 200 * (exp(-5 * front * front) + exp(-5 * back * back)) : 0;
                rates.push_back(load - 1000 * y[rates.size()] - exact(100 * 6561) / 16 * bend);
            }
        return rates;
    };
    std::vector<std::string> names(80);
    for (std::size_t i = 0; i < 80; ++i) names[i] = 'y' + std::to_string(i);
    const ode_system system(plate, names);
    const auto run = integrate(system, radau{}, doubles(80), {.until = 7, .max_steps = 500});
    CHECK(run);
    const auto series = integrate(system, taylor{}, doubles(80), {.until = 7});
    for (std::size_t i = 0; i < 80; ++i) CHECK_THAT(run.state[i], WithinRel(series.state[i], 1e-10));
}

TEST_CASE("a pause changes no bit where the guard and Taylor's method step in") {
    const ode_system system =
        parse_ode("v'=2-v/(1-exp(-v))+exp(-(1000*(t-2))^2); w'=sqrt(t)*abs(v); z'=-300*z; init v=-1, z=1");
    with_both([&](const auto& method) {
        const support::scratch_folder folder;
        const auto whole = integrate(system, method, system.start<double>(), {.until = 3});
        run_options<doubles> options{
            .until = 3, .cancelled = [] { return true; }, .checkpoint = checkpoint_file(folder / "run")};
        auto run = integrate(system, method, system.start<double>(), options);
        for (int pauses = 0; run.outcome == outcome::cancelled; ++pauses) {
            if (pauses == 8) options.cancelled = nullptr;
            run = integrate(system, method, system.start<double>(), options);
        }
        CHECK(run.state == whole.state);
    });
}

TEST_CASE("a run that cannot go on says so") {
    with_both([](const auto& method) {
        const auto blow_up = integrate(parse_ode("x'=x^2"), method, doubles{1}, {.until = 2});
        CHECK(!blow_up);
        CHECK_THAT(blow_up.time, WithinAbs(1, 1e-9));
        CHECK(!integrate(parse_ode("x'=sin(t-1)/(t-1-1e-17)"), method, doubles{0}, {.until = 2}));
        CHECK(integrate(parse_ode("x'=sqrt(x)"), method, doubles{-1}, {.until = 2}).outcome ==
              outcome::not_finite);
    });
    const doubles start{1, 0};
    CHECK_THROWS_AS(integrate(falling, dopri5{1e-17}, start, {.until = 1}), std::invalid_argument);
    CHECK_THROWS_AS(integrate(falling, dopri5{.absolute = -1}, start, {.until = 1}), std::invalid_argument);
    CHECK_THROWS_AS(integrate(falling, radau{.stages = 40}, start, {.until = 1}), std::invalid_argument);
    CHECK_THROWS_AS(integrate(falling, radau{}, start, {.until = 1, .bits = 128}), std::invalid_argument);
}

TEST_CASE("a member's result is that of a single run, and a pause changes no bit") {
    with_both([](const auto& method) {
        using state = std::array<double, 3>;
        const furiko::lorenz<double> model;
        const std::vector<state> starts(3, state{1, 1, 1});
        const auto all =
            integrate_ensemble(model, method, starts, {.until = 3, .parameters = {{"rho", {20, 28, 35}}}});
        const auto alone = integrate(model, method, starts[1], {.until = 3});
        CHECK(all.members[1].state == alone.state);
        CHECK(all.members[2].state != alone.state);

        const support::scratch_folder folder;
        run_options<state> options{
            .until = 3, .cancelled = [] { return true; }, .checkpoint = checkpoint_file(folder / "run")};
        CHECK(integrate(model, method, starts[0], options).outcome == outcome::cancelled);
        options.cancelled = nullptr;
        CHECK(integrate(model, method, starts[0], options).state == alone.state);
        CHECK_THROWS(integrate(model, dopri5{1e-5}, starts[0], options));
    });
}

} // namespace runge_kutta_test
