#include <furiko/analysis/digits.hpp>

#include "methods/taylor/taylor_support.hpp"

namespace digits_events {

using state = std::vector<any_bits>;

const furiko::event<state> at_floor{.when = [](const auto& x, const auto&) { return x[0]; },
                                    .direction = furiko::crossing::down,
                                    .reset = [](auto& x, const auto&) { x[1] = -2 * x[1] / 3; }};

TEST_CASE("the time of a stop has its decimals confirmed") {
    const furiko::precision_scope scope(200);
    // A pendulum's quarter period is pi / 2 over the arithmetic-geometric mean of 1 and cos(amplitude / 2).
    any_bits a = 1, b = cos(any_bits(3) / 2);
    for (int i = 0; i < 12; ++i) std::tie(a, b) = std::pair((a + b) / 2, sqrt(a * b));
    const auto run = integrate_to_digits(
        SYSTEM(x[1], -sin(x[0])), state{3, 0},
        {.until = 1e9_exact, .digits = 30, .events = {{.when = at_floor.when, .stop = true}}});
    REQUIRE((run.outcome == furiko::outcome::stopped && run.digits >= 30));
    CHECK(decimals_of(run.time, exact(furiko::pi<any_bits>() / (2 * a))) >= run.digits);
}

TEST_CASE("a slow crossing gets the bits that its time needs") {
    const furiko::precision_scope scope(200);
    // x = 1 - e^-t is within 1e-40 of 1 at t = 40 ln 10.
    const auto run = integrate_to_digits(
        SYSTEM(1 - x[0]), state{0},
        {.until = 200,
         .digits = 30,
         .events = {
             {.when = [](const auto& x, const auto&) { return x[0] - (1 - 1e-40_exact); }, .stop = true}}});
    REQUIRE((run.outcome == furiko::outcome::stopped && run.digits >= 30));
    CHECK(decimals_of(run.time, exact(40 * log(any_bits(10)))) >= run.digits);
}

TEST_CASE("every member's bounces are confirmed, also one where the precision changes") {
    const furiko::precision_scope scope(200);
    const auto line = furiko::offset_ensemble(state{1, 0}, {.count = 8, .offset = 1e-20_exact});
    // So many samples cut the run into four segments, and the first member bounces where the first ends.
    const auto run = integrate_ensemble_to_digits(
        SYSTEM(x[1], -2), line, {.until = 4, .every = 0.00125_exact, .digits = 35, .events = {at_floor}});
    REQUIRE((run && run.digits >= 35));
    for (std::size_t i = 0; i < line.size(); ++i) {
        REQUIRE(run.members[i].events.size() == 4);
        exact flight(sqrt((1 + i * 1e-20_exact).as<any_bits>())), time = flight;
        for (const auto& hit : run.members[i].events) {
            CHECK(decimals_of(hit.time, time) >= run.digits);
            time += 2 * (flight *= exact(2) / 3);
        }
    }
}

TEST_CASE("digits refuse a change in the caller's scalar") {
    const furiko::precision_scope scope(100);
    furiko::digits_options<any_bits> options{.until = 2, .digits = 20, .events = {at_floor}};
    const state start{1, 0};
    CHECK(decimals_of(integrate_to_digits(SYSTEM(x[1], -2), start, options).state[0], exact(1) / 3) >= 20);
    options.events[0].reset = nullptr;
    options.events[0].change = [](state& x, const any_bits&) { x[1] = -x[1]; };
    CHECK_THROWS_WITH(integrate_to_digits(SYSTEM(x[1], -2), start, options),
                      ContainsSubstring("give it as .reset"));
}

} // namespace digits_events
