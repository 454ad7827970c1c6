#include <furiko/analysis/digits.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>

#include "methods/taylor/taylor_support.hpp"
#include "support/random_numbers.hpp"

namespace {

using wide_state = std::vector<any_bits>;
using wide_start = furiko::exact_state<wide_state>;

const ode_system lorenz = SYSTEM(10 * (x[1] - x[0]), x[0] * (28 - x[2]) - x[1], x[0] * x[1] - 8 * x[2] / 3);

template <class State>
double worst_decimals(const State& x, const State& truth) {
    double worst = HUGE_VAL;
    for (std::size_t i = 0; i < x.size(); ++i) worst = std::min(worst, decimals_of(x[i], exact(truth[i])));
    return worst;
}

} // namespace

TEST_CASE("a model and a start in double gain bits from their exact values") {
    const furiko::exact_state<std::array<double, 3>> start{-15.8_exact, -17.48_exact, 35.64_exact};
    const auto run = integrate_to_digits(furiko::lorenz<double>(), start, {.until = 100, .digits = 12});
    CHECK((run && run.digits >= 12 && run.digits <= 15 && run.execution.bits > 170));
    // Hristov and colleagues.
    CHECK(decimals_of(run.state[0], "-10.5101187215062465014492439281628") >= run.digits);
}

// The truth is a run at a fixed 400 bits, which other tests hold against published values.
TEST_CASE("over a seeded sweep, the digits claimed are never more than those that are right") {
    const furiko::precision_scope scope(400);
    const std::vector<std::pair<ode_system, std::size_t>> systems{
        {lorenz, 3},
        {SYSTEM(x[1], 1.2_exact * cos(2 * t / 3) - x[1] / 2 - sin(x[0])), 2},
        {SYSTEM(x[2], x[3], -x[0] * x[1] * x[1], -x[1] * x[0] * x[0]), 4},
        {SYSTEM(x[1], 4 * x[0]), 2},
        {SYSTEM(x[0] * (1 - x[0] * x[0]), -x[1] * abs(x[0])), 2}};
    random_numbers random(8);
    for (std::size_t i = 0; i < 30; ++i) {
        const auto& [system, size] = systems[i % systems.size()];
        std::vector<exact> values;
        while (values.size() < size) values.push_back(exact(random.between(-1500, 1500)) / 999);
        const exact until = exact(random.between(1, 300)) / 7;
        const auto digits = static_cast<int>(random.between(1, 45));
        const auto run = integrate_to_digits(system, wide_start(values),
                                             {.until = until, .digits = digits, .prove = i % 3 != 0});
        INFO("case " << i << ": " << run.execution.reason);
        REQUIRE(run);
        CHECK(run.digits >= digits);
        CHECK(worst_decimals(run.state, solve<any_bits>(system, values, {.until = until}).state) >=
              run.digits);
    }
}

TEST_CASE("a failed check is repeated with more bits, and observers see only the confirmed run") {
    // The sum cancels 40 digits, which no growth of errors foretells.
    const ode_system hidden = SYSTEM(((x[0] + 1e40_exact) - 1e40_exact) / 3);
    struct rewinding {
        std::vector<any_bits> times;
        void operator()(const wide_state& /*x*/, const any_bits& t) { times.push_back(t); }
        std::string save() const { return std::to_string(times.size()); }
        void restore(std::string_view saved) { times.resize(std::stoul(std::string(saved))); }
    } rewound;
    const auto run = integrate_to_digits(hidden, wide_start{1},
                                         {.until = 3, .every = 1, .digits = 30, .prove = false}, rewound);
    CHECK(decimals_of(run.state[0],
                      "2.71828182845904523536028747135266249775724709369995957496696762772407663") >=
          run.digits);
    CHECK(run.digits >= 30);
    CHECK(rewound.times == std::vector<any_bits>{0, 1, 2, 3});

    // With too few bits this start would stay on top of the hill.
    const ode_system hill = SYSTEM(x[0] * (x[0] - 1) * (2 - x[0]));
    std::vector<wide_state> seen;
    const auto over = integrate_to_digits(hill, wide_start{1 + 1e-60_exact},
                                          {.until = 200, .every = 100, .digits = 10, .prove = false},
                                          [&](const wide_state& x, const any_bits&) { seen.push_back(x); });
    CHECK(decimals_of(over.state[0], 2) >= 10);
    CHECK((seen.size() == 3 && seen.back() == over.state));

    // The reset falls on a sample, which the first two passes cannot compare.
    rewound.times.clear();
    const furiko::event<wide_state> reset{.when = [](const auto& x, const auto&) { return 3 * x[0] - 100; },
                                          .reset = [](auto& x, const auto&) { x[0] = -1; }};
    const auto again =
        integrate_to_digits(SYSTEM(exact(1) / 3), wide_start{0},
                            {.until = 200, .every = 100, .digits = 10, .events = {reset}}, rewound);
    CHECK_THAT(again.execution.reason, !ContainsSubstring("; 2 passes"));
    CHECK(rewound.times == std::vector<any_bits>{0, 100, 200});
}

TEST_CASE("a request that cannot be met is refused early, with the estimate") {
    const wide_start start{1, 1, 1};
    CHECK_THROWS_WITH(integrate_to_digits(lorenz, start, {.until = 1'000'000'000, .digits = 5}).digits,
                      ContainsSubstring("would need about 1") && ContainsSubstring("limit of 65536"));
    CHECK_THROWS_WITH(integrate_to_digits(lorenz, start, {.until = 1, .digits = 200}).digits,
                      ContainsSubstring("it has 512"));
    CHECK_THROWS_WITH(integrate_to_digits(SYSTEM(x[0]), wide_start{1}, {.until = 300, .digits = 50}).digits,
                      ContainsSubstring("it has 512"));
    CHECK_THROWS_WITH(integrate_to_digits(lorenz, start, {.until = 1}).digits, ContainsSubstring(".digits"));
}

TEST_CASE("a singularity or a cancellation confirms no digits") {
    const auto pole = integrate_to_digits(SYSTEM(x[0] * x[0]), wide_start{1}, {.until = 2, .digits = 5});
    CHECK((pole.outcome == furiko::outcome::singular && pole.digits == 0 && decimals_of(pole.time, 1) > 10));
    double done = 0;
    const auto cancelled = integrate_to_digits(lorenz, wide_start{1, 1, 1},
                                               {.until = 50,
                                                .digits = 5,
                                                .progress = [&](double part) { done = part; },
                                                .cancelled = [&] { return done > 0.2; }});
    CHECK((cancelled.outcome == furiko::outcome::cancelled && cancelled.digits == 0 && cancelled.time > 0));
}

TEST_CASE("interpolation and falling precision give the members that direct runs give") {
    const furiko::precision_scope scope(300);
    for (const auto& [offset, prove] :
         {std::pair{1e-25_exact, true}, {1e-14_exact, false}, {0.01_exact, true}}) {
        const auto line =
            furiko::offset_ensemble(wide_start{1, 2, 20}, {.count = 24, .offset = offset, .component = 1});
        std::vector<wide_state> middle;
        const auto fast = integrate_ensemble_to_digits(
            lorenz, line, {.until = 30, .every = 7, .digits = 20, .prove = prove},
            [&](const std::vector<wide_state>& members, const any_bits& t) {
                if (t == 7) middle = members;
            });
        INFO(fast.execution.reason);
        CHECK((fast.execution.reason.find("interpolated") != std::string::npos) ==
              (prove && offset < 1e-10_exact));
        REQUIRE((fast && fast.digits >= 20 && fast.spread.size() == 6 && fast.proved == prove));
        for (const std::size_t i : {0U, 7U, 23U}) {
            CHECK(worst_decimals(fast.members[i].state,
                                 integrate(lorenz, furiko::taylor{}, line[i], {.until = 30}).state) >=
                  fast.digits);
            CHECK(worst_decimals(middle[i],
                                 integrate(lorenz, furiko::taylor{}, line[i], {.until = 7}).state) >= 20);
        }
        if (offset != 1e-25_exact) continue;
        const auto slow = integrate_ensemble_to_digits(
            lorenz, line, {.until = 30, .digits = 20, .falling_precision = false, .interpolate = false});
        CHECK_THAT(slow.execution.reason, !ContainsSubstring("interpolated"));
        for (std::size_t i = 0; i < 24; ++i)
            CHECK(worst_decimals(fast.members[i].state, slow.members[i].state) >= 20);
    }
}

TEST_CASE("members in lanes get their digits, also where fixed point does not suit them") {
    const furiko::precision_scope scope(300);
    // Exact solutions: a wave, whose series grow before they fall; time itself; a quotient; a component at
    // rest.
    const ode_system mixed = SYSTEM(x[1], -x[0], cos(t), 1 / x[3], x[4] * cos(t));
    std::vector<wide_start> starts;
    for (const exact& size :
         {1_exact, 0.3_exact, 40_exact, 1e-9_exact, 1e-70_exact, 7_exact, 3_exact, 2_exact, 1e9_exact})
        starts.push_back({0, size, 0, 50, 0});
    for (const auto& [until, prove] : {std::pair{30, true}, {-30, true}, {30, false}}) {
        std::size_t samples = 0;
        const auto check = [&](const std::vector<wide_state>& members, const any_bits& t) {
            ++samples;
            for (std::size_t i = 0; i < members.size(); ++i) {
                const auto size = starts[i].exact_values()[1].as<any_bits>();
                CHECK(abs(members[i][0] / size - sin(t)) < 1e-30);
                CHECK(worst_decimals(members[i],
                                     {size * sin(t), size * cos(t), sin(t), sqrt(2500 + 2 * t), 0}) >= 30);
            }
        };
        const auto run = integrate_ensemble_to_digits(
            mixed, starts, {.until = until, .every = 1.5_exact, .digits = 30, .prove = prove}, check);
        CHECK((run && run.digits >= 30 && samples == 21));
        CHECK_THAT(run.execution.reason, ContainsSubstring(prove ? "proved;" : "; 2 passes"));
    }
}

// From heyoka at over 600 bits.
TEST_CASE("the triple pendulum's true angle at t = 80") {
    const furiko::triple_pendulum<any_bits> pendulum;
    const auto run = integrate_to_digits(pendulum, pendulum.at_rest({1.6_exact, 1.6_exact, 1.6_exact}),
                                         {.until = 80, .digits = 28});
    CHECK((run.proved && decimals_of(run.state[2], "66.574044257621962448214748143428") >= 28));
}
