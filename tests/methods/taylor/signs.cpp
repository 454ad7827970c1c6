// Events and switches whose functions come near zero in every way.

#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/detail/loop/observers.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>

#include "methods/taylor/hard_problems.hpp"
#include "support/recordings.hpp"

namespace {

template <class Run>
void check_events(const Run& run, const std::vector<truth>& times) {
    REQUIRE(run.events.size() == times.size());
    for (std::size_t i = 0; i < times.size(); ++i)
        CHECK(relative_decimals(run.events[i].time, times[i], times[i]) >
              full_decimals<decltype(run.time)>());
}

} // namespace

TEMPLATE_TEST_CASE("a function that starts flat is watched like any other", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    const truth g = 9.81_exact, fall = sqrt(2 / g);
    const auto dropped =
        solve<TestType>(SYSTEM(x[1], 9.81_exact), {0, 0},
                        {.until = 1, .events = {{.when = SURFACE(x[0] * x[0] - 1), .stop = true}}});
    check_ending(dropped, furiko::outcome::stopped, fall, full_decimals<TestType>());
    check_result(
        solve<TestType>(SYSTEM(x[1], furiko::select(x[0] * x[0] < 1, 9.81_exact, 0)), {0, 0}, {.until = 2}),
        1 + g * fall * (2 - fall));
    // The first step is 1e20 times as long as the way to this root.
    check_events(solve<TestType>(SYSTEM(x[1], -2), {1e-40_exact, 0},
                                 {.until = 1, .events = {{.when = SURFACE(x[0]), .stop = true}}}),
                 {truth("1e-20")});
}

TEMPLATE_TEST_CASE("only certain signs make an event", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    const auto events_of = [](const ode_system& system, const std::vector<exact>& start, int until,
                              expression (*when)(const expressions&, const expression&)) {
        auto run = solve<TestType>(system, start, {.until = until, .events = {{.when = when}}});
        CHECK(run);
        return run;
    };
    for (const int until : {40, 400})
        check_events(events_of(SYSTEM(1 - x[0]), {0}, until, SURFACE(x[0] - 1)), {});
    check_events(events_of(SYSTEM(-1000 * x[0]), {1}, 2, SURFACE(x[0])), {});
    check_events(events_of(SYSTEM(x[1], -x[0]), {0, 1}, 100, SURFACE(x[0] - 1)), {});
    check_events(events_of(SYSTEM(x[1], 2), {1, -2}, 3, SURFACE(x[0])), {});

    const ode_system clock =
        system_of(1, [](const expressions&, const expression&) { return expressions(1, 1); });
    const truth root = 1.2_exact;
    check_events(events_of(clock, {0}, 3, SURFACE(abs(x[0] - 1.2_exact))), {});
    check_events(events_of(clock, {0}, 3, SURFACE((x[0] - 1.2_exact) * abs(x[0] - 1.2_exact))), {root});
    check_events(events_of(clock, {0}, 3, SURFACE(pow(x[0] - 1.2_exact, 3))), {root});
    check_events(events_of(clock, {0}, 3, SURFACE((x[0] - 1.2_exact) * (x[0] - 1.2000000001_exact))),
                 {root, 1.2000000001_exact});
    check_events(events_of(clock, {0}, 3, SURFACE(sqrt(x[0] - 1) - 1)), {2});
    check_events(events_of(clock, {0}, 1'000'000, SURFACE(2 * exp(-pow(x[0] - 5000, 2)) - 1)),
                 {5000 - sqrt(log(truth(2))), 5000 + sqrt(log(truth(2)))});
    // A damped wave keeps its roots, however small it gets.
    CHECK(events_of(SYSTEM(x[1], -2 * x[0] - 2 * x[1]), {1, -1}, 100, SURFACE(x[0])).events.size() == 32);
}

TEMPLATE_TEST_CASE("bounces pile up alike on every floor", "", double, any_bits) {
    using state = std::vector<TestType>;
    const furiko::precision_scope scope(128);
    const truth g = 9.8_exact, speed = sqrt(1 + 2 * g), landing = (1 + speed) / g;
    for (const int floor : {0, -1, 1000})
        for (const furiko::crossing direction : {furiko::crossing::down, furiko::crossing::both}) {
            const auto drop = [&](const exact& restitution) {
                const furiko::event<state> bounce{
                    .when = [&](const expressions& x, const expression&) { return x[0] - floor; },
                    .direction = direction,
                    .change = [&](state& x, const TestType&) { x[1] *= -restitution; }};
                return solve<TestType>(SYSTEM(x[1], -9.8_exact), {floor + 1, 1},
                                       {.until = 2, .events = {bounce}});
            };
            INFO("floor " << floor);
            const auto lively = drop(0.5_exact);
            check_ending(lively, furiko::outcome::singular, landing + 2 * speed / g, 12);
            CHECK(decimals_of(lively.state[0], floor) > 12);
            const auto dead = drop(0);
            check_ending(dead, furiko::outcome::singular, landing, full_decimals<TestType>() - 2);
            CHECK(dead.events.size() == 1);
        }
}

TEMPLATE_TEST_CASE("a tie fires each event once, and a jump across a surface fires none", "", double,
                   any_bits) {
    using state = std::vector<TestType>;
    const furiko::precision_scope scope(128);
    const furiko::event<state> jump{.when = SURFACE(x[0] - 1.1_exact),
                                    .change = [](state& x, const TestType&) { x[0] = 2; }};
    const auto run = solve<TestType>(
        SYSTEM(1 + 0 * t), {0},
        {.until = 3,
         .events = {{.when = SURFACE(x[0] * x[0] - 1.21_exact)}, jump, {.when = SURFACE(x[0] - 1.5)}}});
    check_result(run, 3.9_exact);
    check_events(run, {1.1_exact, 1.1_exact});
    CHECK((run.events[0].index == 0 && run.events[1].index == 1 && run.events[0].time == run.events[1].time));

    // A second event on the floor sees each landing, and no rise.
    const furiko::event<state> bounce{.when = SURFACE(x[0]),
                                      .change = [](state& x, const TestType&) { x[1] = -x[1]; }};
    check_events(solve<TestType>(SYSTEM(x[1], -2), {1, 0},
                                 {.until = 4, .events = {bounce, {.when = SURFACE(3 * x[0])}}}),
                 {1, 1, 3, 3});
}

TEMPLATE_TEST_CASE("an empty change changes nothing", "", double, any_bits) {
    using state = std::vector<TestType>;
    const furiko::precision_scope scope(128);
    const furiko::event<state> nothing{.when = SURFACE(x[0]), .change = [](state&, const TestType&) {}};
    const auto run = solve<TestType>(SYSTEM(x[1], -x[0]), {1, 0},
                                     {.from = 1'700'000'000, .until = 1'700'000'010, .events = {nothing}});
    check_result(run, cos(truth(10)), -0.3);
    CHECK(run.events.size() == 3);
}

TEST_CASE("a change keeps the bits that the caller's scalar cannot show") {
    using state = std::array<double, 3>;
    const furiko::event<state> nothing{.when = [](const auto&, const auto& t) { return t - 1; },
                                       .change = [](state&, double) {}};
    const auto run = integrate(furiko::lorenz<double>(), furiko::taylor{}, state{1, 1, 1},
                               {.until = 80, .bits = 200, .events = {nothing}});
    CHECK_THAT(run.state[0], WithinAbs(2.06459, 1e-5));
    CHECK(run.state ==
          integrate(furiko::lorenz<double>(), furiko::taylor{}, state{1, 1, 1}, {.until = 80, .bits = 256})
              .state);
}

TEMPLATE_TEST_CASE("going on from a stop at a time that was rounded does not stop again", "", double,
                   any_bits) {
    const furiko::precision_scope scope(128);
    TestType t = 1000;
    for (int i = 0; i < 20; ++i) {
        const auto run =
            solve<TestType>(SYSTEM(x[0]), {0},
                            {.from = t, .until = 2000, .events = {{.when = SURFACE(sin(t)), .stop = true}}});
        CHECK(decimals_of(run.time, exact(truth((319 + i) * true_pi()))) > full_decimals<TestType>() - 3);
        t = run.time;
    }
}

TEMPLATE_TEST_CASE("an event at the very end is found, unless it only sinks there", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    for (int tenths = 1; tenths < 30; ++tenths) {
        const exact end = exact(tenths) / 10;
        const auto when = [&](const expressions&, const expression& t) { return t - end; };
        CHECK(solve<TestType>(SYSTEM(x[0]), {0}, {.until = end, .events = {{.when = when, .stop = true}}})
                  .outcome == furiko::outcome::stopped);
    }
}

TEMPLATE_TEST_CASE("a loose tolerance hides no clear crossing, and makes none of a touch", "", double,
                   any_bits) {
    const furiko::precision_scope scope(128);
    const auto count = [](const ode_system& system, int start,
                          expression (*when)(const expressions&, const expression&)) {
        return integrate(system, furiko::taylor{.tolerance = 1e-6_exact},
                         std::vector<TestType>{static_cast<TestType>(start), 0},
                         {.until = 12, .events = {{.when = when}}})
            .events.size();
    };
    CHECK(count(SYSTEM(x[1], 1000 - x[0]), 1001, SURFACE(x[0] - 999.126_exact)) == 4);
    CHECK(count(SYSTEM(x[1], -x[0]), 1, SURFACE(x[0] + 1)) == 0);
}

TEMPLATE_TEST_CASE("a loose tolerance hides no pulse that a switch makes", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    for (const exact& tolerance : {1e-3_exact, 1e-6_exact, 1e-8_exact})
        for (const exact& width : {0.1_exact, 1e-3_exact, 1e-5_exact, 1e-10_exact}) {
            INFO("tolerance " << furiko::to_string(tolerance) << ", width " << furiko::to_string(width));
            const auto check = [&](expression (*distance)(const expressions&, const expression&)) {
                const ode_system pulse = system_of(2, [&](const expressions& x, const expression& t) {
                    return expressions{max(0, 1 - pow(distance(x, t) / width, 2)) / width, 1};
                });
                const auto run = integrate(pulse, furiko::taylor{.tolerance = tolerance},
                                           std::vector<TestType>{1, 0}, {.until = 5, .max_steps = 1000});
                CHECK(run);
                CHECK(decimals_of(run.state[0], exact(7) / 3) > 2.5);
            };
            check(SURFACE(t - 3));
            check(SURFACE(sin(t - 3)));
            if (width > 10 * tolerance) check(SURFACE(x[1] - 3));
        }
}

TEST_CASE("a ball bounces at a root of any multiplicity") {
    using state = std::vector<double>;
    for (const auto when : {+SURFACE(pow(x[0], 3)), +SURFACE(x[0] * abs(x[0])), +SURFACE(cbrt(x[0]))}) {
        const auto drop = [&](double restitution, const exact& fall = 1) {
            return solve<double>(
                SYSTEM(x[1], -2), {fall * fall, 0},
                {.until = 4 * fall,
                 .events = {{.when = when, .change = [=](state& x, double) { x[1] *= -restitution; }}}});
        };
        check_events(drop(1), {1, 3});
        // Where the steps meet the floor is a matter of luck, so one height would not do.
        for (int twentieths = 16; twentieths < 24; ++twentieths)
            check_ending(drop(0.5, exact(twentieths) / 20), furiko::outcome::singular,
                         truth(3 * twentieths) / 20, 6);
        check_ending(drop(0), furiko::outcome::singular, 1, 14);
    }
}

TEST_CASE("a member that is saved and loaded after every step bounces as one that never pauses") {
    using namespace furiko::detail;
    const std::vector<furiko::event<std::vector<double>>> bounce{
        {.when = SURFACE(x[0] + 1), .change = [](std::vector<double>& x, double) { x[1] /= -2; }}};
    const timeline line{1e30_exact, 1e30_exact + 5, 53};
    const ode_system ball = system_of(SYSTEM(x[1], -2), 2, bounce);
    const auto runners = taylor_runners<plain_series<double>>(
        {series_of(ball.recorded()), {}, {line, ball.recorded().events}});
    observer_list nobody;
    member whole{{0, 0}, precise_time(line.from, 53)}, paused = whole;
    runners()->advance({&whole, 1}, 0, {line.until, {}, 0, {}}, nobody);
    while (!paused.ending) {
        runners()->advance({&paused, 1}, 0, {line.until, {}, 0, {}, true}, nobody);
        decode(encode(paused), paused);
    }
    CHECK((whole.ending == furiko::outcome::singular && decimals_of(whole.time, line.from + 3) > 14));
    CHECK(encode(paused) == encode(whole));
}
