#include <furiko/bin_bits.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/mpfr.hpp>
#include <furiko/numbers/pi.hpp>
#include <numbers>

#include "methods/taylor/taylor_support.hpp"
#include "support/forced_kernel.hpp"

// x' = d/dt f(u(t)) integrates back to f(u), whose value MPFR knows. y' = f(u) - x + 1 tests the series of f
// itself.
TEST_CASE("every function's series is right, on the engine and on the plain path") {
    using wide = furiko::mpfr_bits<400>;
    struct function {
        const char* name;
        expression (*ours)(const expression&);
        int (*theirs)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    };
#define FUNCTION_PAIR(name) {#name, [](const expression& u) { return name(u); }, mpfr_##name},
    const furiko::precision_scope scope(200);
    for (const function& each : std::vector<function>{FURIKO_FUNCTIONS(FUNCTION_PAIR)}) {
        const int shift = std::string(each.name) == "acosh" ? 1 : 0;
        const auto value = [&](const exact& u) {
            wide y = u + shift;
            each.theirs(y.backend().data(), y.backend().data(), MPFR_RNDN);
            return exact(y);
        };
        const ode_system system = system_of(2, [&](const expressions& x, const expression& t) {
            const expressions f{each.ours(0.2_exact + t * t / 2 + shift)};
            const expressions one{1};
            return expressions{furiko::detail::tangent(f, {&t, 1}, one)[0], f[0] - x[0] + 1};
        });
        for (const furiko::path path : {furiko::path::engine, furiko::path::plain}) {
            const auto run = solve<any_bits>(system, {value(0.2_exact), 1}, {.until = 1, .path = path});
            INFO(each.name << " on path " << static_cast<int>(path));
            CHECK(run.execution.path == path);
            CHECK(decimals_of(run.state[0], value(0.7_exact)) > full_decimals<any_bits>());
            CHECK(decimals_of(run.state[1], 2) > full_decimals<any_bits>());
        }
    }
}

TEMPLATE_TEST_CASE("powers, atan2 and quotients of varying values", "", double, any_bits) {
    // Each rate is 1 in disguise.
    const auto run = solve<TestType>(SYSTEM(atan2(3 * sin(x[0]), 3 * cos(x[0])) / x[0],
                                            pow(x[0], t + 0.3_exact) / exp((t + 0.3_exact) * log(x[0])),
                                            pow(pow(x[1], 0.2_exact), 5) / x[1],
                                            pow(2, t) * pow(x[0], -1.5) * sqrt(x[0]) * x[0] / exp2(t)),
                                     {0.5_exact, 1, 0, 0}, {.until = 2});
    const std::vector<exact> truth{2.5_exact, 3, 2, 2};
    for (std::size_t i = 0; i < 4; ++i)
        CHECK(decimals_of(run.state[i], truth[i]) > full_decimals<TestType>());
}

TEMPLATE_TEST_CASE("addition formulas and reciprocals are turned back with the right signs", "", double,
                   any_bits) {
    const ode_system formulas = system_of(7, [](const expressions& /*x*/, const expression& t) {
        const expression sa = sin(3 * t), ca = cos(3 * t), sb = sin(t), cb = cos(t);
        return expressions{4 * (ca * cb - sa * sb), 4 * (sa * sb - ca * cb), 2 * (sa * sb + ca * cb),
                           4 * (sa * cb + ca * sb), 2 * (sa * cb - ca * sb), 2 * (ca * sb - sa * cb),
                           cb * (1 / (2 + sb))};
    });
    const auto run = solve<TestType>(formulas, {0, 0, 0, -1, -1, 1, 0}, {.until = 1});
    using wide = furiko::mpfr_bits<600>;
    const wide two = 2, four = 4;
    const std::vector<wide> truth{
        sin(four), -sin(four), sin(two), -cos(four), -cos(two), cos(two), log(1 + sin(wide(1)) / 2)};
    for (std::size_t i = 0; i < truth.size(); ++i)
        CHECK(decimals_of(run.state[i], exact(truth[i])) > full_decimals<TestType>());
}

TEMPLATE_TEST_CASE("series that vanish do not fool the step control", "", double, any_bits) {
    const furiko::precision_scope scope(100);
    const double full = full_decimals<TestType>();
    CHECK(solve<TestType>(SYSTEM(x[1], -1), {1, 0}, {.until = 1}).state[0] == 0.5);
    CHECK(decimals_of(solve<TestType>(SYSTEM(pow(t, 40)), {0}, {.until = 1}).state[0], 1_exact / 41) >
          full + 1);
    CHECK(decimals_of(solve<TestType>(SYSTEM(pow(t, 40)), {1}, {.until = 1}).state[0], 42_exact / 41) > full);
    CHECK(decimals_of(solve<TestType>(SYSTEM(pow(t - 1, 200)), {0}, {.from = 1, .until = 2}).state[0],
                      1_exact / 201) > full);
    CHECK(decimals_of(solve<TestType>(SYSTEM(1 + pow(x[0], 2)), {0}, {.until = 1}).state[0],
                      "1.557407724654902230506974807458360173087") > full);
    CHECK(decimals_of(solve<TestType>(SYSTEM(7 * pow(t, 6) * x[0]), {1}, {.until = 1}).state[0],
                      "2.718281828459045235360287471352662497757") > full);
    CHECK(decimals_of(solve<TestType>(SYSTEM(sqrt(t)), {1}, {.until = 9}).state[0], 19) > full - 1);
    // The pulse is far below the precision for most of the run. Its integral is the root of pi.
    CHECK(decimals_of(solve<TestType>(SYSTEM(exp(-pow(t - 500, 2))), {1}, {.until = 1000}).state[0],
                      "2.772453850905516027298167483341145182798") > full);

    const auto resting = solve<TestType>(SYSTEM(x[1], -sin(x[0])), {0, 0}, {.until = 1e9_exact});
    CHECK((resting && resting.state[0] == 0 && resting.steps < 15));
    // A rate that is nothing but rounding error, which adds up over ten units of time.
    const auto noise =
        solve<TestType>(SYSTEM(1, pow(sin(x[0]), 2) + pow(cos(x[0]), 2) - 1), {0.3_exact, 0}, {.until = 10});
    CHECK((noise && noise.steps < 100));
    CHECK(decimals_of(noise.state[1], exact(0)) > full - 1);
}

TEMPLATE_TEST_CASE("units do not matter", "", double, any_bits) {
    const furiko::precision_scope scope(100);
    const exact cos_10 = furiko::parse("-0.8390715290764524522588639478240648345199");
    for (const exact& time : {1e-9_exact, 1_exact, 1e9_exact}) {
        // The small oscillator is the faster, so a control by the largest component would miss it.
        const ode_system system = system_of(4, [&](const expressions& x, const expression&) {
            return expressions{x[1] / time, -x[0] / time, x[3] / time, -x[2] / (100 * time)};
        });
        const auto run = solve<TestType>(system, {1e-90_exact, 0, 1e90_exact, 0}, {.until = 10 * time});
        CHECK(decimals_of(run.state[0], 1e-90_exact * cos_10) - 90 > full_decimals<TestType>());
        CHECK(run.steps < 40);
    }
    const auto decayed = solve<TestType>(SYSTEM(-x[0]), {1}, {.until = 100});
    CHECK(decimals_of(decayed.state[0], "3.720075976020835962959695803863118337359e-44") - 43.4 >
          full_decimals<TestType>() - 0.5);
}

TEMPLATE_TEST_CASE("the size of a power's base does not matter", "", double, any_bits) {
    const furiko::precision_scope scope(100);
    const auto run = solve<TestType>(SYSTEM(cbrt(x[0]) * pow(x[0], exact(1) / 3)), {1e30_exact},
                                     {.until = 3e10_exact, .max_steps = 100});
    // The exponent is rounded, and the logarithm of the base magnifies that.
    CHECK(decimals_of(run.state[0], 8e30_exact) + 31 > full_decimals<TestType>() - 1);

    // In double the slope of these powers is out of range.
    for (const auto& [base, power] : {std::pair{1e-200_exact, 1e140_exact}, {1e200_exact, 1e-140_exact}}) {
        const auto beyond =
            solve<TestType>(SYSTEM(pow(x[1], -0.7_exact), x[1]), {power, base}, {.until = 1e-4_exact});
        const exact rise =
            1e-4_exact - 0.35e-8_exact + 0.49e-12_exact / 6; // the series of (1 - exp(-0.7 t)) / 0.7
        CHECK(decimals_of(TestType(beyond.state[0] / power), 1 + rise) > 10);
    }
}

TEMPLATE_TEST_CASE("a disturbance travels down a chain that starts at rest", "", double, any_bits) {
    const furiko::precision_scope scope(100);
    // Poisson's distribution: x[n] = t^n e^-t / n!
    const ode_system chain = system_of(80, [](const expressions& x, const expression&) {
        expressions rates{-x[0]};
        for (std::size_t i = 1; i < x.size(); ++i) rates.push_back(x[i - 1] - x[i]);
        return rates;
    });
    std::vector<exact> start(80);
    start[0] = 1;
    const auto run = solve<TestType>(chain, start, {.until = 5});
    REQUIRE(run);
    exact ratio = 1;
    for (int n = 1; n < 80; ++n) ratio *= exact(5) / n;
    CHECK(decimals_of(TestType(run.state[79] / run.state[0] / ratio), 1) > full_decimals<TestType>() - 1);
}

TEMPLATE_TEST_CASE("a singularity ends the run with the last good state", "", double, any_bits) {
    const furiko::precision_scope scope(100);
    const auto pole = solve<TestType>(SYSTEM(x[0] * x[0]), {1}, {.until = 2});
    CHECK(pole.outcome == furiko::outcome::singular);
    CHECK((decimals_of(pole.time, 1) > 12 && pole.state[0] > 1e12 && pole.steps < 2000));
    const auto collision = solve<TestType>(SYSTEM(-1 / (2 * x[0])), {1}, {.until = 2});
    CHECK((collision.outcome == furiko::outcome::singular && decimals_of(collision.time, 1) > 12));
    CHECK(solve<TestType>(SYSTEM(1 / x[0]), {0}, {.until = 1}).outcome == furiko::outcome::not_finite);
    const auto overflow = solve<TestType>(
        SYSTEM(1000 * x[0]), {std::same_as<TestType, double> ? 1e300_exact : 1e99990_exact}, {.until = 1});
    CHECK((overflow.outcome == furiko::outcome::not_finite && overflow.time > 0.01 && overflow.steps < 500));
}

TEMPLATE_TEST_CASE("abs, min and select switch at their roots", "", double, any_bits) {
    const furiko::precision_scope scope(100);
    const double full = full_decimals<TestType>();
    CHECK(decimals_of(solve<TestType>(SYSTEM(abs(t * t - 1)), {0}, {.from = -2, .until = 2}).state[0], 4) >
          full);
    CHECK(
        decimals_of(
            solve<TestType>(SYSTEM(min(max(t, 0.3_exact), 0.7_exact)), {0}, {.from = 1, .until = 0}).state[0],
            -0.5_exact) > full);
    // Quadratic drag from rest: v = -tanh t.
    CHECK(decimals_of(solve<TestType>(SYSTEM(-1 - x[0] * abs(x[0])), {0}, {.until = 1}).state[0],
                      "-0.7615941559557648881194582826047935904128") > full);
    CHECK(decimals_of(
              solve<TestType>(SYSTEM(furiko::select(t > 1, 1 / t / t, 2 * t)), {0}, {.until = 2}).state[0],
              1.5_exact) > full);
    const auto sliding = solve<TestType>(SYSTEM(furiko::select(x[0] > 0, -1, 1)), {0.3_exact}, {.until = 1});
    CHECK((sliding.outcome == furiko::outcome::finished && sliding.state[0] == 0));
}

TEST_CASE("the pendulum and Lorenz reach their published values") {
    const furiko::precision_scope scope(320);
    const auto swing =
        solve<any_bits>(SYSTEM(x[1], -sin(x[0])), {1.3_exact, 0},
                        {.until = 7.01925031184454654977054183800315793906684565630731955607279_exact});
    CHECK(decimals_of(swing.state[1], exact(0)) > 58);
    // Hristov and colleagues.
    const auto lorenz =
        solve<any_bits>(SYSTEM(10 * (x[1] - x[0]), x[0] * (28 - x[2]) - x[1], x[0] * x[1] - 8 * x[2] / 3),
                        {-15.8_exact, -17.48_exact, 35.64_exact}, {.until = 100});
    CHECK(decimals_of(lorenz.state[0], "-10.5101187215062465014492439281628366952672718392501582549694") >
          52);
}

TEST_CASE("a looser tolerance takes less work, and a wrong one is refused") {
    const auto run = [](const furiko::taylor& method) {
        return integrate(SYSTEM(1 + x[0] * x[0]), method, std::vector<any_bits>{0}, {.until = 1});
    };
    const double decimals =
        decimals_of(run({.tolerance = 1e-20}).state[0], "1.557407724654902230506974807458360173087");
    CHECK((decimals > 19 && decimals < 30));
    CHECK(run({.tolerance = 1e-20, .max_step = 0.01_exact}).steps >= 100);
    CHECK_THROWS_WITH(run({.tolerance = 1e-200}).outcome, ContainsSubstring("the run has 512"));
    CHECK_THROWS_WITH(run({.tolerance = 0}).outcome, ContainsSubstring("between 0 and 1"));
    CHECK_THROWS_WITH(solve<any_bits>(SYSTEM(round(x[0])), {1}, {.until = 1}).outcome,
                      ContainsSubstring("calls round"));
}

TEMPLATE_TEST_CASE("dense output changes no result and costs no step", "", double, any_bits) {
    using state = std::vector<TestType>;
    const furiko::precision_scope scope(100);
    const ode_system system = SYSTEM(1 + x[0] * x[0]);
    const auto kept = solve<TestType>(system, {0}, {.until = -1.5_exact, .keep_solution = true});
    int samples = 0;
    const auto sampled =
        integrate(system, furiko::taylor{}, state{0},
                  {.until = -1.5_exact, .every = 0.0007_exact, .progress = [](double) {}},
                  [&](const state& x, const TestType& t) {
                      using std::tan;
                      if (samples++ % 50 != 0) return;
                      CHECK(decimals_of(x[0], exact(TestType(tan(t)))) > full_decimals<TestType>() - 1);
                      CHECK(decimals_of(x[0], exact(kept.solution(t)[0])) > full_decimals<TestType>() - 1);
                  });
    CHECK(samples == 2144);
    CHECK((sampled.state == kept.state && sampled.steps == kept.steps));
    CHECK(kept.solution(-1.5_exact) == kept.state);
    CHECK_THROWS_WITH(kept.solution(1), ContainsSubstring("outside"));
    CHECK_THROWS_WITH(sampled.solution(-1), ContainsSubstring("keep_solution"));
}

TEST_CASE("an ensemble's members are single runs, to the bit and on every kernel") {
    const furiko::precision_scope scope(300);
    const ode_system system = SYSTEM(x[1], cos(t) - sin(x[0]) / (1 + x[1] * x[1]));
    const auto line = furiko::offset_ensemble(std::vector<any_bits>{0, 0}, {.count = 3, .offset = 1});
    const auto alone = integrate(system, furiko::taylor{}, line[2], {.until = 2});
    for (const auto* kernel : furiko::detail::limbs::available_kernels()) {
        const forced_kernel forced(kernel->name);
        CHECK(integrate_ensemble(system, furiko::taylor{}, line, {.until = 2}).members[2].state ==
              alone.state);
    }
}

TEMPLATE_TEST_CASE("Taylor reaches the precision of every scalar", "", float, long double,
                   furiko::bin_bits<128>, furiko::gmp_bits<128>) {
    const auto run = solve<TestType>(SYSTEM(x[1], -x[0]), {1, 0}, {.until = 10});
    CHECK(decimals_of(run.state[0], "-0.83907152907645245225886394782406483451993") >
          full_decimals<TestType>());
}

TEMPLATE_TEST_CASE("constants that cancel cost digits, but no extra steps", "", double, any_bits) {
    const furiko::precision_scope scope(100);
    const auto run = solve<TestType>(SYSTEM((x[0] + 1e10_exact) - 1e10_exact), {1}, {.until = 1});
    CHECK(run.steps < 10);
    CHECK(decimals_of(run.state[0], "2.718281828459045235360287471352662") > full_decimals<TestType>() - 10);
}

TEST_CASE("pi has the precision of the scalar, and in a model that of the run") {
    const char* digits = "3.14159265358979323846264338327950288419716939937510582097494459230781640628620899";
    CHECK(furiko::pi<double>() == std::numbers::pi);
    CHECK(decimals_of(furiko::pi<furiko::bin_bits<256>>(), digits) > 76);
    CHECK(decimals_of(solve<any_bits>(SYSTEM(furiko::pi<expression>()), {0}, {.until = 1}).state[0], digits) >
          79);
}
