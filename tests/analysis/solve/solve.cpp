#include "support/catch.hpp"

#include <furiko/analysis/solve.hpp>
#include <furiko/bin_bits.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/models/lorenz.hpp>
#include <numbers>

namespace solve_test {

using namespace furiko;
using namespace furiko::literals;
using doubles = std::vector<double>;

solve_result<doubles> solved(const std::string& text, const exact& until) {
    const ode_system system = parse_ode(text);
    return solve(system, system.start<double>(), {.until = until});
}

const auto butterfly = [](const auto& s, const auto& /*t*/) {
    return std::array{10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 * s[2] / 3};
};

TEST_CASE("solve adds the bits that chaos takes, and proves the result") {
    int samples = 0;
    const auto run = solve(butterfly, std::array{1.0, 1.0, 1.0}, {.until = 50, .every = 1},
                           [&](const auto&, double t, const auto& error) {
                               CHECK(t == samples++);
                               CHECK(std::max({error[0], error[1], error[2]}) < 1e-8);
                           });
    CHECK(samples == 51);
    CHECK(run.proved);
    CHECK(run.remark.empty());
    CHECK_THAT(run.state[0], WithinAbs(-6.961760511, 1e-9)); // from heyoka at 256 bits
}

TEST_CASE("a run past the budget is finished, and says from when it is not true") {
    double last_true = 0;
    const auto run = solve(butterfly, std::array{1.0, 1.0, 1.0}, {.until = 20'000, .every = 1},
                           [&](const auto& x, double t, const auto& error) {
                               if (std::isfinite(error[0])) last_true = t;
                               if (t == 50 && std::isfinite(error[0]))
                                   CHECK(std::abs(x[0] + 6.961760511) < 10 * error[0] + 1e-9);
                           });
    REQUIRE(run);
    REQUIRE((run.missed_at && run.lost_at));
    CHECK(*run.missed_at <= *run.lost_at);
    CHECK_THAT(last_true, WithinAbs(*run.lost_at, 1));
    CHECK(std::isinf(run.error[0]));
    CHECK(std::abs(run.state[0]) < 25);
    CHECK_THAT(run.remark, ContainsSubstring("integrate_to_digits"));
}

TEST_CASE("a rounded double in a chaotic model is no true digit") {
    const auto model = [](const auto& s, const auto& /*t*/) {
        return std::array{10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8.0 / 3 * s[2]};
    };
    const auto run = solve(model, std::array{1.0, 1.0, 1.0}, {.until = 100});
    CHECK(std::isinf(run.error[0]));
    CHECK_THAT(run.remark, ContainsSubstring("_exact"));
    // In regular motion it costs a last place or two.
    const auto decay = solve([](const auto& x, const auto& /*t*/) { return std::array{-0.1 * x[0]}; },
                             std::array{0.3}, {.until = 10});
    CHECK(decay.proved);
    CHECK(std::abs(decay.state[0] - 0.3L * std::exp(-1.0L)) < decay.error[0]);
}

TEST_CASE("solve notices what two plain runs would share") {
    CHECK_THAT(solved("x'=heav(t-1)*(sqrt(1+1e-50*t)-1)*1e50", 2).state[0], WithinAbs(0.75, 1e-10));
    CHECK_THAT(solved("x'=abs(t-1)*(sqrt(1+1e-50)-1)*1e50", 2).state[0], WithinAbs(0.5, 1e-10));
    CHECK_THAT(solved("y'=(t-40)*y*heav(t+1); init y=1", 80).state[0], WithinAbs(1, 1e-10));
    CHECK(solved("n'=0; x'=v; v'=-x; init v=1; global 1 x-1+1e-15 {n=n+1}", 63).state[0] == 10);
    CHECK(solved("n'=0; x'=v; v'=-x; init v=1; global 1 x-1+1e-40 {n=n+1}", 7).state[0] == 1);
    const auto touch = solved("n'=0; x'=v; v'=-x; init v=1; global 1 x-1 {n=n+1}", 630);
    CHECK(touch.state[0] <= touch.error[0]);
    const auto sign = solved("x'=sign(sin(pi))", 1);
    CHECK(std::abs(sign.state[0]) <= sign.error[0]);
    // The chaos between the switches decides on which side the motion comes to rest. The side is heyoka's.
    const auto peak = solved(
        "r=10+18*heav(t-1)*heav(140-t); x'=10*(y-x); y'=x*(r-z)-y; z'=x*y-8*z/3; init x=1, y=1, z=1", 340);
    CHECK_THAT(peak.state[0], WithinAbs(std::sqrt(24.0), 1e-9));
    CHECK(peak.error[0] < 1e-8);
}

TEST_CASE("solve notices a trajectory that rounding has put on an equilibrium") {
    CHECK_THAT(solved("z'=-20*(z-1)*sin(t); init z=2", 63).state[0],
               WithinAbs(1 + std::exp(20 * (std::cos(63.0) - 1)), 1e-10));
    CHECK_THAT(solved("x'=(t-20)*(x-0.1)*2; init x=1.1", 40).state[0], WithinAbs(1.1, 1e-10));
    // A run in double goes astray here, and reaches 1e158.
    CHECK_THAT(solved("x'=(t-20)*(x-sin(t))*2+cos(t); init x=1", 40).state[0],
               WithinAbs(1 + std::sin(40.0), 1e-10));
    // The return to 2 would take a billion bits, and radau's steps damp the growth.
    CHECK(solved("x'=1e9*(t-1)*(x-1); init x=2", 2).lost_at);
    const auto stable = solved("x'=1-x^2", 1e30_exact);
    CHECK(stable.state[0] == 1);
    CHECK(!stable.missed_at);
}

TEST_CASE("the errors of solve cover resets and the jumps of columns") {
    CHECK_THAT(solved("x'=0; global 1 t-1 {x=(sqrt(1+x*1e-40)-1)*1e40}; init x=3", 2).state[0],
               WithinAbs(1.5, 1e-10));
    CHECK_THAT(solved("x'=0; global 1 t-1 {x=1+x*1e-40}; global 1 t-2 {x=(x-1)*1e40}; init x=2", 3).state[0],
               WithinAbs(2, 1e-10));
    const auto beyond = [](const auto& x, const auto& /*t*/) {
        using T = std::decay_t<decltype(x[0])>;
        return std::vector<T>{select(10 * x[0] > 3, T(1), T(0))};
    };
    for (const char* text : {"x'=0.1", "x'=-0.1; init x=0.6"}) {
        const ode_system ramp = parse_ode(text);
        CHECK(solve(ramp, ramp.start<double>(), {.times = {3}, .columns = beyond},
                    [](const doubles& x, double, const doubles& error) { CHECK(x[1] <= error[1]); }));
    }
}

TEST_CASE("solve turns to radau where the system is stiff, and only there") {
    // The values are those of the test set for initial value problems of the University of Bari.
    const auto reactions =
        solved("slow=a/25-1e4*b*c; fast=3e7*b^2; a'=-slow; b'=slow-fast; c'=fast; init a=1", 100'000'000'000);
    CHECK_THAT(reactions.state[0], WithinRel(0.2083340149701255e-7, 1e-9));
    CHECK(!reactions.missed_at);
    const auto oregonator = solved(
        "a'=77.27*(b+a*(1-8.375e-6*a-b)); b'=(c-(1+a)*b)/77.27; c'=0.161*(a-c); init a=1, b=2, c=3", 360);
    CHECK_THAT(oregonator.state[1], WithinRel(0.1228178521549917e4, 1e-10));
    CHECK(!oregonator.missed_at);

    const auto late = solved("y'=1e9*heav(t-3000)*(cos(t)-y)-sin(t); init y=1", 3010);
    CHECK_THAT(late.state[0], WithinAbs(std::cos(3010.0), 1e-10));
    CHECK_THAT(late.execution.reason, ContainsSubstring("radau"));
    CHECK_THAT(solved("x'=v; v'=1e6-x; init x=1000001", 100'000).execution.reason,
               !ContainsSubstring("radau"));
}

TEST_CASE("solve calls a model that cannot be recorded") {
    const auto spring = [](const doubles& x, double /*t*/) {
        return doubles{x[1], x[0] < 0 ? -4 * x[0] : -x[0]};
    };
    const event<doubles> turn{.when = [](const doubles& x, double) { return x[1]; }};
    const auto run = solve(spring, doubles{1, 0}, {.until = 3 * std::numbers::pi + 1, .events = {turn}});
    CHECK(!run.proved);
    CHECK(run.events.size() == 4);
    CHECK(std::abs(run.state[0] - std::cos(1.0)) < 10 * run.error[0]);
    CHECK(run.error[0] < 1e-9);

    const auto stiff = [](const doubles& y, double t) {
        return doubles{1e9 * (std::cos(t) - y[0]) - std::sin(t)};
    };
    CHECK_THAT(solve(stiff, doubles{2}, {.until = 10}).state[0], WithinAbs(std::cos(10.0), 1e-10));
    const auto chaos = solve(untraced(butterfly), std::array{1.0, 1.0, 1.0}, {.until = 100});
    CHECK(std::isinf(chaos.error[0]));
    CHECK_THAT(chaos.remark, ContainsSubstring("untraced"));
}

TEST_CASE("solve carries out events, and ends where they or a failure say") {
    const ode_system ball = parse_ode("y'=v; v'=-2; global -1 y {v=-v/2}; init y=1");
    const event<doubles> top{.direction = crossing::down, .stop = true, .rate_of = 0};
    doubles times;
    const auto run = solve(ball, ball.start<double>(), {.until = 9, .every = 1, .events = {top}},
                           [&](const doubles&, double t) { times.push_back(t); });
    CHECK(run.outcome == outcome::stopped);
    CHECK(times == doubles{0, 1, 1.5});
    CHECK(run.events.size() == 2);
    CHECK_THAT(run.state[0], WithinAbs(0.25, 1e-15));
    CHECK(run.error[0] < 1e-15);

    const auto pole = solved("x'=-1/x; init x=1", 1);
    CHECK(!pole);
    CHECK_THAT(pole.time, WithinAbs(0.5, 1e-12));
    const auto end = solved("x'=x^2; init x=1", 1);
    CHECK((!end || std::isinf(end.error[0])));
    const auto overflow = solved("x'=x; init x=1", 1000);
    CHECK(overflow.outcome == outcome::not_finite);
    CHECK_THAT(std::log(overflow.state[0]), WithinRel(overflow.time, 1e-12));
}

TEST_CASE("a wide run heeds a single call to cancel, and ends on its trajectory") {
    const precision_scope scope(2000);
    const ode_system circle = parse_ode("x'=v; v'=-x*(x*x+v*v); init x=1");
    for (const int last : {1, 2, 5}) {
        int calls = 0;
        const auto run = solve(circle, circle.start<any_bits>(),
                               {.until = 1000, .cancelled = [&] { return ++calls == last; }});
        CHECK((run.outcome == outcome::cancelled && calls == last));
        CHECK(abs(run.state[0] - cos(run.time)) < ldexp(any_bits(1), -1950));
    }
}

TEST_CASE("a stop that a decay only approaches never fires") {
    const event<doubles> cooled{.when = [](const auto& x, const auto& /*t*/) { return x[0] - 20; },
                                .stop = true};
    const auto run = solve(parse_ode("x'=(20-x)/2"), doubles{90}, {.until = 400, .events = {cooled}});
    CHECK((run.outcome == outcome::finished && run.state[0] == 20 && !run.missed_at));
}

TEST_CASE("solve has the options of a run") {
    const ode_system growth = parse_ode("x'=x; init x=1");
    doubles seen;
    const auto square = [](const auto& x, const auto& /*t*/) { return std::vector{x[0] * x[0]}; };
    const auto back = solve(growth, doubles{1}, {.from = 2, .times = {1, 0}, .columns = square},
                            [&](const doubles& x, double) { seen.push_back(x[1]); });
    CHECK(back.state.size() == 1);
    REQUIRE(seen.size() == 2);
    CHECK_THAT(seen[1], WithinRel(std::exp(-4.0), 1e-15));

    const std::array start{1.0, 1.0, 1.0};
    CHECK(solve(butterfly, start, {.until = 1000, .max_steps = 100}).outcome == outcome::step_limit);
    CHECK(solve(butterfly, start, {.until = 1e9, .cancelled = [] { return true; }}).outcome ==
          outcome::cancelled);
    CHECK(solve(butterfly, start, {.until = 0}).state == start);
    CHECK_THROWS_AS(solve(butterfly, start, {.until = 1, .tolerance = 2}), std::invalid_argument);
    const event<doubles> kick{.when = [](const auto& x, const auto&) { return x[0]; },
                              .change = [](doubles&, double) {}};
    CHECK_THROWS_WITH(solve(growth, doubles{1}, {.until = 1, .events = {kick}}), ContainsSubstring(".reset"));
}

TEST_CASE("a tolerance lowers the aim only where that saves work") {
    const ode_system pendulum = parse_ode("x'=v; v'=-sin(x); init x=3");
    const auto brief = solve(pendulum, pendulum.start<double>(), {.until = 100, .tolerance = 1e-3});
    CHECK(brief.error[0] < 1e-14);
    const auto lengthy = solve(pendulum, pendulum.start<double>(), {.until = 20'000, .tolerance = 1e-3});
    CHECK(lengthy.execution.bits == 53);
    CHECK(!lengthy.missed_at);
    CHECK(lengthy.error[0] < 3e-3);
}

TEST_CASE("solve aims at the digits of the scalar") {
    using real = bin_bits<256>;
    const auto run =
        solve([](const auto& x, const auto& /*t*/) { return x; }, std::array<real, 1>{1}, {.until = 1});
    CHECK(run.proved);
    CHECK(run.error[0] < 1e-75);
    CHECK(abs(run.state[0] - exp(real(1))) < 1e-75);
}

} // namespace solve_test
