#include "methods/taylor/taylor_support.hpp"

#include <furiko/methods/taylor.hpp>

using furiko::crossing;

namespace {

expression height(const expressions& x, const expression& /*t*/) { return x[0]; }

template <class Run>
void check_times(const Run& run, const std::vector<exact>& times, double decimals) {
    REQUIRE(run.events.size() == times.size());
    for (std::size_t i = 0; i < times.size(); ++i)
        CHECK(decimals_of(run.events[i].time, times[i]) > decimals);
}

const ode_system cubic = SYSTEM(3 * t * t + 12 * t - 4);
const ode_system steady = SYSTEM(1); // in a template, clang 14 would take the 1 for a length
const ode_system falling = SYSTEM(x[1], -2);

} // namespace

TEMPLATE_TEST_CASE("every root is found, also several in one step", "", double, any_bits) {
    const double full = full_decimals<TestType>();
    const auto run = solve<TestType>(cubic, {-120}, {.from = -8, .until = 4, .events = {{.when = height}}});
    check_times(run, {-6, -2, 2}, full);
    CHECK(run.steps < 4);
    CHECK((run.events[0].direction == crossing::up && run.events[1].direction == crossing::down));
    CHECK(decimals_of(run.events[2].state[0], exact(0)) > full - 1);

    check_times(
        solve<TestType>(cubic, {-120},
                        {.from = -8, .until = 2, .events = {{.when = height, .direction = crossing::up}}}),
        {-6, 2}, full);
    check_times(
        solve<TestType>(cubic, {120},
                        {.from = 4, .until = -8, .events = {{.when = height, .direction = crossing::up}}}),
        {2, -6}, full);
}

TEST_CASE("a root is found where the terms of a long step cancel far beyond a double's digits") {
    const furiko::precision_scope scope(400);
    const auto below = [](const expressions& x, const expression& /*t*/) { return x[0] - 1 - 1e-10_exact; };
    const auto run = solve<any_bits>(SYSTEM(1 - x[0]), {2}, {.until = 200, .events = {{.when = below}}});
    check_times(run, {exact(10 * log(any_bits(10)))}, 100);
    CHECK(run.steps < 20);
}

TEMPLATE_TEST_CASE("roots that are close, multiple or on the border of a step count once", "", double,
                   any_bits) {
    const auto roots_of = [](expression (*when)(const expressions&, const expression&)) {
        return integrate(steady, furiko::taylor{.max_step = 0.5}, std::vector<TestType>{0},
                         {.until = 3, .events = {{.when = when}}});
    };
    check_times(roots_of([](const expressions& x, const expression&) { return (x[0] - 1) * (x[0] - 2.5); }),
                {1, 2.5_exact}, 14);
    check_times(roots_of([](const expressions&, const expression& t) {
                    return (t - 1.2_exact) * (t - 1.200001_exact);
                }),
                {1.2_exact, 1.200001_exact}, 9);
    check_times(roots_of([](const expressions&, const expression& t) { return pow(t - 1.2_exact, 3); }),
                {1.2_exact}, 4);
    check_times(roots_of([](const expressions&, const expression& t) { return pow(t - 1.2_exact, 2); }), {},
                0);
    // The start is on the surface, which is no crossing. The function varies much faster than the state.
    CHECK(roots_of([](const expressions&, const expression& t) { return sin(100 * t); }).events.size() == 95);
}

TEMPLATE_TEST_CASE("going on after a stopping event does not report it again", "", double, any_bits) {
    using state = std::vector<TestType>;
    const furiko::precision_scope scope(150);
    const auto above = [](const expressions& x, const expression&) { return x[0] * x[0] * x[0] - 0.3_exact; };
    for (const furiko::event<state>& stop :
         {furiko::event<state>{.when = height, .stop = true}, {.when = above, .stop = true}}) {
        state x{1, 0};
        TestType t = 0;
        for (int i = 0; i < 40; ++i) {
            const auto run = integrate(SYSTEM(x[1], -x[0]), furiko::taylor{}, x,
                                       {.from = t, .until = 1000, .events = {stop}});
            REQUIRE((run && run.outcome == furiko::outcome::stopped && run.events.size() == 1));
            REQUIRE((run.time - t > 0.5 && run.time - t < 5));
            CHECK(run.events[0].time == run.time);
            x = run.state;
            t = run.time;
        }
    }
}

TEMPLATE_TEST_CASE("an event may change the state", "", double, any_bits) {
    using state = std::vector<TestType>;
    const furiko::precision_scope scope(100);
    const furiko::event<state> bounce{.when = height,
                                      .change = [](state& x, const TestType&) { x[1] *= -0.5_exact; }};
    const auto three = solve<TestType>(falling, {1, 0}, {.until = 2.6_exact, .events = {bounce}});
    check_times(three, {1, 2, 2.5_exact}, full_decimals<TestType>());
    CHECK(three.events[1].state[1] < 0);

    // The bounces pile up at t = 3, and the ball must not fall through the floor there.
    const auto endless = solve<TestType>(falling, {1, 0}, {.until = 5, .events = {bounce}});
    CHECK(endless.outcome == furiko::outcome::singular);
    CHECK((decimals_of(endless.time, 3) > 12 && endless.state[0] > -1e-20));

    const furiko::event<state> reset{
        .when = [](const expressions& x, const expression&) { return x[0] - 0.3_exact; },
        .change = [](state& x, const TestType&) { x[0] = 0; }};
    const furiko::event<state> halfway{
        .when = [](const expressions& x, const expression&) { return x[0] - 0.1_exact; }};
    check_times(solve<TestType>(steady, {0}, {.until = 0.75_exact, .events = {reset, halfway}}),
                {0.1_exact, 0.3_exact, 0.4_exact, 0.6_exact, 0.7_exact}, full_decimals<TestType>());
}

TEST_CASE("observers see a stopped run's end, and each member of an ensemble stops by itself") {
    using state = std::vector<double>;
    std::vector<double> times;
    const auto run = integrate(falling, furiko::taylor{}, state{1, 0},
                               {.until = 5, .every = 0.75, .events = {{.when = height, .stop = true}}},
                               [&](const state&, double t) { times.push_back(t); });
    CHECK(times == std::vector<double>{0, 0.75, run.time});
    const auto all =
        integrate_ensemble(falling, furiko::taylor{}, std::vector<state>{{4, 0}, {100, 0}, {9, 0}},
                           {.until = 5, .events = {{.when = height, .stop = true}}});
    CHECK(all);
    CHECK_THAT(all.members[2].time, WithinAbs(3, 1e-15));
    CHECK(all.members[1].outcome == furiko::outcome::finished);
}
