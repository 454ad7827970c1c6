#include "support/catch.hpp"
#include "support/recordings.hpp"
#include "support/stepping.hpp"

#include <furiko/mechanics/hamiltonian.hpp>
#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/run/ensemble.hpp>
#include <numbers>

using namespace furiko::literals;

// The number of coordinates is given at run time, so that all these models have one type.
namespace {

using phase = std::vector<double>;

template <class Function>
furiko::lagrangian_model<double> system_of(std::size_t coordinates, const Function& lagrangian) {
    return furiko::from_lagrangian<double>(lagrangian, {.coordinates = coordinates});
}

template <class Model>
phase solved(const Model& model, const phase& start, double until) {
    const auto run = integrate(model, furiko::taylor{}, start, {.until = until});
    REQUIRE(run.outcome == furiko::outcome::finished);
    return run.state;
}

const auto swinging = [](auto q, auto v, auto) { return v[0] * v[0] / 2 + cos(q[0]); };
const auto in_polar = [](auto q, auto v, auto) { return (v[0] * v[0] + pow(q[0] * v[1], 2)) / 2 + 1 / q[0]; };

// The period of th'' = -sin th with amplitude 1.3, from the elliptic integral.
constexpr double swing_period = 7.01925031184454655;

} // namespace

TEST_CASE("every method, lanes and events work on a Lagrangian") {
    const auto model = system_of(1, swinging);
    const phase start{1.3, 0};
    const auto error = [&](const auto& method) {
        return stepping::gap(stepping::after(model, method, start, furiko::exact(swing_period)), start);
    };
    CHECK(error(furiko::verlet{0.01, 6}) < 1e-12);
    CHECK(error(furiko::gauss_legendre{0.05, 4}) < 1e-13);
    CHECK(error(furiko::newmark{0.001}) < 1e-6);

    const auto lanes =
        integrate_ensemble(model, furiko::rk4{0.001}, std::vector(3, start), {.until = swing_period});
    CHECK(lanes.execution.path == furiko::path::engine);
    CHECK(stepping::gap(lanes.members[2].state, start) < 1e-12);

    const auto hit =
        integrate(model, furiko::taylor{}, start,
                  {.until = 9, .events = {{.when = [](auto x, auto) { return x[0]; }, .stop = true}}});
    CHECK_THAT(hit.time, WithinAbs(swing_period / 4, 1e-14));
    CHECK_THROWS_WITH(furiko::simulation(system_of(2, in_polar), furiko::verlet{0.1}, phase{1, 0, 0, 1}),
                      ContainsSubstring("do not depend on the velocities"));
}

TEST_CASE("a Hamiltonian gives Hamilton's equations") {
    const auto kepler = furiko::from_hamiltonian<double>(
        [](auto q, auto p, auto, const auto& given) {
            return (p[0] * p[0] + p[1] * p[1]) / (2 * given[0]) - given[0] / hypot(q[0], q[1]);
        },
        {.coordinates = 2, .parameters = {{"m", 3}}});
    const phase start{0.5, 0, 0, 3 * std::sqrt(3.0)}; // the semi-major axis is 1
    const double year = 2 * std::numbers::pi;
    CHECK_THAT(kepler.energy(start), WithinAbs(-1.5, 1e-14));
    CHECK(stepping::gap(solved(kepler, start, year), start) < 1e-12);
    CHECK(stepping::gap(stepping::after(kepler, furiko::verlet{0.005, 6}, start, furiko::exact(year)),
                        start) < 1e-10);

    const auto dragged =
        furiko::from_hamiltonian<double, 1>([](auto, auto p, auto) { return p[0] * p[0] / 2; },
                                            {.forces = [](auto, auto p, auto t) { return t - p[0]; }});
    CHECK(dragged(std::array{1.0, 2.0}, 7.0) == std::array{2.0, 5.0});
}

TEST_CASE("friction as a force and as a Lagrangian that depends on time give the damped oscillator") {
    const auto spring = [](auto q, auto v, auto) { return (v[0] * v[0] - 25 * q[0] * q[0]) / 2; };
    const auto rubbed = furiko::from_lagrangian<double>(
        spring, {.coordinates = 1, .parameters = {{"c", 6}}, .forces = [](auto, auto v, auto, const auto& p) {
                     return std::array{-p[0] * v[0]};
                 }});
    const auto ageing = system_of(1, [&](auto q, auto v, auto t) { return exp(6 * t) * spring(q, v, t); });

    const phase start{0, 4},
        end{std::exp(-3) * std::sin(4), std::exp(-3) * (4 * std::cos(4) - 3 * std::sin(4))};
    for (const auto& model : {rubbed, ageing}) {
        CHECK(stepping::gap(solved(model, start, 1), end) < 1e-14);
        CHECK(stepping::gap(stepping::after(model, furiko::gauss_legendre{0.02, 5}, start, 1), end) < 1e-13);
    }
    CHECK_THAT(ageing.energy(start, 0.5), WithinRel(8 * std::exp(3), 1e-15));
    CHECK_THROWS_WITH(ageing.energy(start), ContainsSubstring("energy(state, t)"));

    // A parameter can be an input of the tape, as sensitivities need.
    furiko::detail::tape_evaluator<double> free(rates_of<phase>(rubbed, 2, {"c"}));
    free.run(phase{1, 2, 0, 10});
    CHECK(free.output(1) == -45);
}

TEST_CASE("terms linear in the velocities turn a charge in a magnetic field") {
    const auto charge =
        system_of(2, [](auto q, auto v, auto) { return v[0] * v[0] / 2 + v[1] * (v[1] / 2 + q[0]); });
    const phase start{0, 1, 1, 0}, end{std::sin(2), std::cos(2), std::cos(2), -std::sin(2)};
    CHECK(stepping::gap(solved(charge, start, 2), end) < 1e-14);
    CHECK(stepping::gap(stepping::after(charge, furiko::gauss_legendre{0.1, 5}, start, 2), end) < 1e-14);
    CHECK(charge.to_momenta(phase{5, 0, 1, 2}, 0.0) == phase{5, 0, 1, 7});
}

TEST_CASE("a Lagrangian need not be quadratic in the velocities") {
    // Under a constant force, p = t and v = t / sqrt(1 + t^2).
    const auto rocket = system_of(1, [](auto q, auto v, auto) { return q[0] - sqrt(1 - v[0] * v[0]); });
    const phase start{0, 0}, end{std::sqrt(101.0) - 1, 10 / std::sqrt(101.0)};
    CHECK(stepping::gap(solved(rocket, start, 10), end) < 1e-13);
    CHECK(stepping::gap(stepping::after(rocket, furiko::gauss_legendre{0.1, 5}, start, 10), end) < 1e-11);
    CHECK_THAT(rocket.to_velocities(phase{0, 1e4}, 0.0)[1], WithinRel(1e4 / std::sqrt(1 + 1e8), 1e-15));

    const auto folded = system_of(1, [](auto, auto v, auto) { return pow(v[0], 4) / 4 - v[0] * v[0] / 2; });
    CHECK_THROWS_WITH(folded.to_momenta(phase{0, 1.05}, 0.0), ContainsSubstring("do not determine"));
}

TEST_CASE("an indefinite mass matrix may have zeros on its diagonal") {
    const auto crossed = system_of(2, [](auto q, auto v, auto) { return v[0] * v[1] - q[0] * q[1]; });
    CHECK(crossed(phase{1, 2, 3, 4}, 0.0) == phase{3, 4, -1, -2});

    // M = [[x, 1], [1, 0]], so x'' = 0 and y'' = -x'^2 / 2, also as x passes through zero.
    const auto passing =
        system_of(2, [](auto q, auto v, auto) { return q[0] * v[0] * v[0] / 2 + v[0] * v[1]; });
    CHECK(stepping::gap(passing(phase{0, 0, 2, 0}, 0.0), phase{2, 0, 0, -2}) < 1e-15);
    CHECK(stepping::gap(solved(passing, {-2, 0, 2, 0}, 2), phase{2, -4, 2, -4}) < 1e-13);
    const auto lanes =
        integrate_ensemble(passing, furiko::rk4{0.25}, std::vector(1, phase{-2, 0, 2, 0}), {.until = 2});
    CHECK(stepping::gap(lanes.members[0].state, phase{2, -4, 2, -4}) < 1e-13);
}

TEST_CASE("a singular mass matrix is named") {
    const auto everywhere = ContainsSubstring("singular everywhere");
    CHECK_THROWS_WITH(system_of(2, swinging), everywhere);
    CHECK_THROWS_WITH(system_of(1, [](auto q, auto v, auto) { return q[0] * v[0]; }), everywhere);
    CHECK_THROWS_WITH(
        system_of(2, [](auto q, auto v, auto) { return pow(exp(q[0]) * v[0] + sin(q[1]) * v[1], 2); }),
        everywhere);
    CHECK_THROWS_WITH(system_of(2, [](auto, auto v, auto) { return hypot(v[0], v[1]); }), everywhere);

    const auto polar = system_of(2, in_polar);
    const auto at_start = ContainsSubstring("singular at the start");
    CHECK_THROWS_WITH(solved(polar, {0, 0, 1, 0}, 1), at_start);
    CHECK_THROWS_WITH(integrate_ensemble(polar, furiko::rk4{0.1},
                                         std::vector<phase>{{1, 0, 0, 1}, {0, 0, 1, 0}}, {.until = 1}),
                      at_start && StartsWith("member 1"));

    // Two rods in line, with no mass at their joint: the pivot is a rounding error, and not zero.
    const auto light = furiko::from_lagrangian<double>(
        [](auto q, auto v, auto, const auto& m) {
            return (m[0] + m[1]) * v[0] * v[0] + m[1] * v[1] * (v[1] + 2 * cos(q[0] - q[1]) * v[0]);
        },
        {.coordinates = 2, .parameters = {{"m1", 0}, {"m2", 0.7}}});
    for (const double angle : {0.1, 0.3, 0.7, 2.9})
        CHECK_THROWS_WITH(solved(light, {angle, angle, 0, 0}, 1), at_start);
    CHECK_THROWS_WITH(solved(with_parameter(light, "m2", 0), {0, 1, 0, 0}, 1), at_start);

    // Units do not make a matrix singular.
    const auto unequal = system_of(2, [](auto q, auto v, auto) {
        return 1e-80_exact * (v[0] * v[0] / 2 + q[0]) + 1e80_exact * (v[1] * v[1] / 2 + q[1]);
    });
    CHECK(stepping::gap(solved(unequal, {0, 0, 0, 0}, 2), phase{2, 2, 2, 2}) < 1e-14);
}

TEST_CASE("wrong input to from_lagrangian is named") {
    CHECK_THROWS_WITH(furiko::from_lagrangian<double>(swinging), ContainsSubstring(".coordinates"));
    CHECK_THROWS_WITH(system_of(0, swinging), ContainsSubstring("from 1 to 1000"));
    CHECK_THROWS_WITH(system_of(1001, swinging), ContainsSubstring("from 1 to 1000"));
    CHECK_THROWS_WITH(solved(system_of(1, swinging), {1, 2, 3}, 1), ContainsSubstring("2 were expected"));
    CHECK_THROWS_WITH(system_of(1, [](auto q, auto v, auto) { return v[0] * v[0] + std::cos(q[0]); }),
                      ContainsSubstring("not std::sin(x)"));
    CHECK_THROWS_WITH(system_of(1, [](auto q, auto v, auto) { return q[0] < 0 ? v[0] * v[0] : q[0]; }),
                      ContainsSubstring("branches"));
    CHECK_THROWS_WITH(furiko::from_lagrangian<double>(swinging, {.coordinates = 1,
                                                                 .forces =
                                                                     [](auto, auto, auto t) {
                                                                         return std::array{t, t};
                                                                     }}),
                      ContainsSubstring("the list of forces has 2"));
}
