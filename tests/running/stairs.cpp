#include <furiko/analysis/enclose.hpp>
#include <furiko/analysis/solve.hpp>
#include <furiko/methods/rk4.hpp>

#include "running/adaptive_support.hpp"

#include <random>

namespace adaptive_test {

using namespace furiko::literals;

/// By each method, and by a proof at 128 bits.
void check_stairs(const std::string& text, const exact& until, const exact& expected) {
    INFO(text);
    const ode_system system = parse_ode(text);
    with_each_method([&](const auto& method) {
        const auto run = integrate(system, method, system.start<double>(), {.until = until});
        CHECK(run);
        CHECK_THAT(run.state[0], WithinAbs(expected.as<double>(), 1e-9));
    });
    const precision_scope scope(128);
    const auto proved = enclose(system, system.start<any_bits>(), {.until = until});
    REQUIRE(proved);
    CHECK((abs(proved.state[0] - expected) <= proved.radius[0] + 1e-37_exact &&
           proved.radius[0] < 1e-30_exact));
}

TEST_CASE("mod and flr are switches in every adaptive method and in proofs") {
    check_stairs("x'=heav(1-mod(t,4))", 9.5_exact, 3);
    check_stairs("x'=heav(1-mod(t,4))", -9.5_exact, -2);
    check_stairs("x'=flr(t)*mod(flr(t),2)", 6.5_exact, 9);
    check_stairs("x'=1+flr(x)", 2, exact(11) / 3);
    check_stairs("x'=flr(t^2)", 1.2_exact, 0.2_exact);
    check_stairs("x'=mod(y,1); y'=-1; init y=0.5", 2.25_exact, 1.09375_exact);
    check_stairs("x'=erf(t)", 2, 1.43678843916719520830459353182702600926240_exact); // from mpmath
}

TEST_CASE("a wide box does not step over a stair that it only just turns back from") {
    const auto found =
        enclose(parse_ode("x'=v; v'=-1; y'=floor(x)"), exact_state<doubles>{0.035_exact, 0.15_exact, 0},
                {.until = 0.9_exact, .radius = {0.01_exact}});
    // The middle of the box falls through zero at this time.
    const double truth = std::min(0.15 + std::sqrt(0.0925) - found.time, 0.0);
    CHECK(std::abs(found.state[2] - truth) <= found.radius[2]);
}

TEST_CASE("the default run knows the side of a component that rests on a switch") {
    for (const auto& [rate, expected] : std::vector<std::pair<std::string, double>>{
             {"flr(10*y)", 7}, {"y>=0.7", 1}, {"y==0.7", 1}, {"sign(y-0.7)", 0}, {"mod(y,0.1)", 0}}) {
        INFO(rate);
        const ode_system system = parse_ode("x'=" + rate + "; y'=0; init y=0.7");
        CHECK_THAT(solve(system, system.start<double>(), {.until = 1}).state[0], WithinAbs(expected, 1e-14));
    }
}

TEST_CASE("a train of pulses gives the time for which it was on") {
    std::mt19937 random(4);
    for (int round = 0; round < 10; ++round) {
        const auto period = static_cast<int>(3 + random() % 90);
        const auto width = static_cast<int>(1 + random() % static_cast<unsigned>(period - 1));
        const auto end = static_cast<int>(random() % 1000);
        const exact on = end / period * width + std::min<exact>(end % period + 0.5_exact, width);
        check_stairs("x'=heav(" + std::to_string(width) + "/70-mod(t," + std::to_string(period) + "/70))",
                     (end + 0.5_exact) / 70, on / 70);
    }
}

TEST_CASE("late pulses are as sharp as early ones, and take as many steps") {
    const ode_system pulses = parse_ode("x'=heav(0.01-mod(t,0.1))");
    const auto late = integrate(pulses, taylor{}, doubles{0}, {.from = 1e12_exact, .until = 1e12_exact + 1});
    CHECK_THAT(late.state[0], WithinRel(0.1, 1e-14));
    const auto steps = [&](int until) {
        return integrate(pulses, taylor{}, doubles{0}, {.until = until}).steps;
    };
    CHECK(steps(100) <= 11 * steps(10));
}

TEST_CASE("a C++ model records floor, fmod and erf") {
    const auto model = [](const auto& /*x*/, const auto& t) {
        using std::floor, std::fmod, std::erf;
        return std::array{floor(t), fmod(-t, 2), erf(t)};
    };
    using state = std::array<double, 3>;
    const auto run = integrate(model, taylor{}, state{}, {.until = 3});
    CHECK_THAT(run.state[0], WithinAbs(3, 1e-14));
    CHECK_THAT(run.state[1], WithinAbs(-2.5, 1e-14));
    CHECK_THAT(run.state[2], WithinAbs(3 * std::erf(3.0) + std::expm1(-9.0) / std::sqrt(M_PI), 1e-14));

    // The engine's fixed steps are those of the plain path.
    const precision_scope scope(128);
    const std::vector<std::array<any_bits, 3>> starts(3);
    const auto by = [&](path way) {
        return integrate_ensemble(model, rk4{0.125_exact}, starts, {.until = 3, .path = way})
            .members[2]
            .state;
    };
    for (std::size_t i = 0; i < 3; ++i) CHECK(abs(by(path::engine)[i] - by(path::plain)[i]) < 1e-35_exact);
}

} // namespace adaptive_test
