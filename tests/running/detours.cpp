#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/solve.hpp>

#include "running/adaptive_support.hpp"

#include <random>

namespace adaptive_test {

using namespace furiko::literals;

/// The first component, by each method and by the default run.
void check_end(const std::string& text, double until, double expected) {
    INFO(text);
    with_each_method([&](const auto& method) {
        const auto run = run_text(text, method, until);
        CHECK(run);
        CHECK_THAT(run.state[0], WithinAbs(expected, 1e-9 * (1 + std::abs(expected))));
    });
    const ode_system system = parse_ode(text);
    const auto solved = solve(system, system.start<double>(), {.until = until});
    CHECK(solved);
    CHECK_THAT(solved.state[0], WithinAbs(expected, 1e-12 * (1 + std::abs(expected))));
}

void check_cause(const std::string& text, double until, const std::string& cause) {
    INFO(text);
    with_each_method([&](const auto& method) {
        const auto run = run_text(text, method, until);
        CHECK(run.outcome == outcome::singular);
        CHECK_THAT(run.execution.cause, ContainsSubstring(cause));
    });
}

TEST_CASE("a solution slides along a switch, and leaves it again") {
    check_end("x'=v; v'=-x-0.3*sign(v); init x=1", 20, -0.2);
    // It sticks until t = 3, and then v = (t - 3)^2 / 20.
    check_end("x'=v; v'=0.1*t-0.3*sign(v)", 5, 8.0 / 60);
    // It reaches the moving surface at once, and follows it.
    check_end("x'=-2*sign(x-sin(t)); init x=0.5", 4, std::sin(4.0));
    // On x = 0 the switch is on for a third of the time.
    check_end("y'=heav(x); x'=1-3*heav(x); init x=2", 4, 2);
    check_end("x'=2.5-flr(x)", 9, 3);
    check_end("x'=-sign(sin(x))+sin(t)/2; init x=0.1", 3, 0);
}

TEST_CASE("a block with dry friction stops where its half swings say") {
    std::mt19937 random(25);
    for (int round = 0; round < 12; ++round) {
        const auto friction = static_cast<int>(3 + random() % 20), start = static_cast<int>(random() % 200);
        int end = 2 * start + 1; // never on the edge of sticking
        while (std::abs(end) > 2 * friction) end = (end > 0 ? 4 : -4) * friction - end;
        check_end("x'=v; v'=-x-" + std::to_string(2 * friction) +
                      "/100*sign(v); init x=" + std::to_string(2 * start + 1) + "/100",
                  120, end / 100.0);
    }
}

TEST_CASE("a motion that Filippov's rule does not settle is named") {
    check_cause("x'=-sign(x)*(1-t); init x=0.1", 2, "not unique");
    check_cause("x'=sign(x)", 1, "not unique");
    check_cause("x'=-sign(x); y'=-sign(y); init x=1, y=2", 3, "two switches at once");
}

TEST_CASE("a run leaves a regular singular start") {
    check_end("p'=q; q'=-p-q/t; init p=1", 10, -0.24593576445134833520);
    check_end("y'=q; q'=-q/t-(1-1/t^2)*y; init q=0.5", 10, 0.04347274616886143667);
    check_end("p'=q; q'=-p^5-2*q/t; init p=1", 3, 0.5); // Lane and Emden's, for the index 5
    const ode_system shifted = parse_ode("p'=q; q'=-p-q/(t-0.3); init p=1");
    CHECK_THAT(solve(shifted, shifted.start<double>(), {.from = 0.3_exact, .until = 10.3_exact}).state[0],
               WithinAbs(-0.24593576445134833520, 1e-13));
    check_cause("x'=2*x/t", 1, "not unique");
    with_each_method([](const auto& method) { CHECK(!run_text("p'=q; q'=-p-q/t; init q=1", method, 1)); });
}

TEST_CASE("a solution rests at a 0/0, and dies out under a root") {
    check_end("m'=v/(1-exp(-v)); v'=0", 1, 1);
    check_end("par v=-40; m'=0.1*(v+40)/(1-exp(-(v+40)/10))", 1, 1);
    check_end("y'=(1-cos(x))/x^2; x'=0", 2, 1);
    check_end("w'=s; s'=-s^0.6; init s=1", 6, 5.0 / 7);
    check_end("a'=-sqrt(a-b); b'=sqrt(a-b); init a=1", 3, 0.5);
    with_each_method([](const auto& method) {
        CHECK(run_text("s'=-s^0.6; init s=1", method, 6).state[0] == 0);
        CHECK(!run_text("z'=x/y; x'=0; y'=0", method, 1)); // its limit depends on the side
    });
}

TEST_CASE("a late time does not blur a switch or a 0/0") {
    const auto late = [](const char* text, int span) {
        const ode_system system = parse_ode(text);
        return integrate(system, taylor{}, system.start<double>(),
                         {.from = 1e15_exact, .until = 1e15_exact + span})
            .value()[0];
    };
    // The surface jumps away from the sliding solution, which follows it at its own speed.
    CHECK_THAT(late("s=t-1e15; x'=-sign(x-s/10-heav(s-2)*5); init x=0.5", 3), WithinAbs(1.2, 1e-13));
    CHECK_THAT(late("s=t-1e15-100; x'=sin(s)/s", 200), WithinAbs(3.1244509337781126, 1e-13)); // 2 Si(100)
}

TEST_CASE("digits are checked through detours") {
    const precision_scope scope(128);
    const auto check = [](const char* text, int until, const exact& expected) {
        INFO(text);
        const ode_system system = parse_ode(text);
        const auto run =
            integrate_to_digits(system, system.start<any_bits>(), {.until = until, .digits = 20});
        CHECK((run && abs(run.state[0] - expected) < 1e-20_exact));
    };
    check("p'=q; q'=-p-q/t; init p=1", 10, -0.245935764451348335197760862_exact);
    check("x'=v; v'=-x-0.3*sign(v); init x=1", 20, -0.2_exact);
    check("a'=-sqrt(a-b); b'=sqrt(a-b); init a=1", 3, 0.5_exact);
}

TEST_CASE("a run that is saved after every step takes the same detours") {
    with_each_method([](const auto& method) {
        for (const char* text : {"x'=v; v'=sin(t)-0.8*sign(v)", "w'=s; s'=heav(t-4)-s^0.6; init s=1"}) {
            INFO(text);
            const detail::member whole = last_member(text, method, 8),
                                 paused = last_member(text, method, 8, true);
            CHECK((whole.ending == outcome::finished && paused.steps == whole.steps &&
                   paused.state == whole.state));
        }
    });
}

TEST_CASE("members of an ensemble stick at times of their own") {
    const ode_system block = parse_ode("par f=0.3; x'=v; v'=-x-f*sign(v)");
    const auto all = integrate_ensemble(block, taylor{}, std::vector<doubles>(3, {1, 0}),
                                        {.until = 20, .parameters = {{"f", {0.3_exact, 0.45_exact, 2}}}});
    REQUIRE(all);
    CHECK_THAT(all.members[0].state[0], WithinAbs(-0.2, 1e-14));
    CHECK_THAT(all.members[1].state[0], WithinAbs(-0.1, 1e-14));
    CHECK(all.members[2].state[0] == 1);
}

TEST_CASE("a decay goes on beside a rate that an overflow makes zero") {
    const ode_system system =
        parse_ode("s'=200*(20/((1+exp(-2000*(t-1)))*(1+exp(2000*(t-1.5))))-s); r'=s; init s=0");
    const auto run = integrate(system, taylor{}, system.start<double>(), {.until = 8, .max_steps = 20'000});
    CHECK(run);
    CHECK_THAT(run.state[1], WithinRel(10, 1e-12));
}

} // namespace adaptive_test
