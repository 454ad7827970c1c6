#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/gmp.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/models/spring_chain.hpp>

#include <numeric>

using namespace furiko::literals;
using furiko::any_bits;
using stepping::after, stepping::gap, stepping::off;

TEST_CASE("implicit steps equal their closed forms to the working precision") {
    // On x' = x two stages give the Pade approximant (1 + h/2 + h^2/12) / (1 - h/2 + h^2/12).
    const auto growth = [](const auto& x, const auto&) { return x; };
    CHECK(off(after(growth, furiko::gauss_legendre{1}, std::vector<any_bits>{1}, 1)[0], "19/7") < 1e-152);
    // The midpoint rule on x' = -x^2 solves m = 1 - m^2/2 and returns 2m - 1.
    const auto decay = [](const auto& x, const auto&) { return std::array{-x[0] * x[0]}; };
    const std::array expected{2 * sqrt(any_bits(3)) - 3};
    CHECK(gap(after(decay, furiko::gauss_legendre{1, 1}, std::vector<any_bits>{1}, 1), expected) < 1e-152);
    CHECK(gap(after(furiko::untraced(decay), furiko::gauss_legendre{1, 1}, std::vector<any_bits>{1}, 1),
              expected) < 1e-152);
    // Newmark's default is the trapezoidal rule.
    const auto damped = [](const auto& x, const auto&) { return std::array{x[1], -x[0] - x[1]}; };
    const auto x = after(damped, furiko::newmark{1}, std::vector<any_bits>{1, 0}, 1);
    CHECK(off(x[0], "5/7") + off(x[1], "-4/7") < 1e-152);
}

TEST_CASE("a model that cannot be recorded gets finite differences, and the stepper says so") {
    using state = std::array<double, 2>;
    const auto generic = [](const auto& x, const auto&) {
        return std::array{x[1], -1000 * x[0] * x[0] * x[0]};
    };
    const auto plain = [&](const state& x, double t) { return generic(x, t); };
    const state start{1, 0};
    const auto check = [&](const auto& method) {
        CHECK_THAT(method.stepper(generic, start).remark(), ContainsSubstring("exact derivatives"));
        CHECK_THAT(method.stepper(plain, start).remark(),
                   ContainsSubstring("finite differences, because the model is not generic"));
        CHECK(gap(after(generic, method, start, 1), after(plain, method, start, 1)) < 1e-10);
    };
    check(furiko::gauss_legendre{0.02});
    check(furiko::newmark{0.02});
}

TEST_CASE("Newton's method copes with awkward models") {
    const furiko::gauss_legendre gauss{0.01, 3};
    SECTION("components of very different size") {
        const auto model = [](const auto& x, const auto&) { return std::array{-x[0], -1e20 * x[1] * x[1]}; };
        const auto x = after(model, gauss, std::array{1e20, 1e-20}, 1);
        CHECK_THAT(x[0], WithinRel(1e20 * std::exp(-1.0), 1e-14));
        CHECK_THAT(x[1], WithinRel(0.5e-20, 1e-14));
    }
    SECTION("a derivative that does not exist at the start") {
        const auto fall = [](const auto& x, const auto&) {
            using std::sqrt;
            return std::array{x[1], 1 - sqrt(x[1] * x[1]) * x[1]};
        };
        CHECK_THAT(after(fall, gauss, std::array{0.0, 0.0}, 1)[1], WithinAbs(std::tanh(1.0), 1e-14));
    }
    SECTION("stiff springs at rest, whose forces are rounding errors") {
        const furiko::spring_chain<double> springs;
        const auto start = springs.from_rigid({0, 0, 0, 0, 0, 0});
        CHECK(gap(after(springs, gauss, start, 1), start) < 1e-10);
        CHECK(gap(after(springs, furiko::newmark{0.01}, start, 1), start) < 1e-10);
    }
}

TEMPLATE_TEST_CASE("a step that has no solution is reported", "", double, furiko::gmp_bits<512>) {
    const auto blow_up = [](const auto& x, const auto&) { return std::array{x[0] * x[0]}; };
    furiko::simulation run(blow_up, furiko::gauss_legendre{0.1_exact, 1}, std::vector<TestType>{1});
    CHECK(run.advance(2) == furiko::outcome::not_converged);
    CHECK_THAT(furiko::scalar_cast<double>(run.time()), WithinAbs(0.85, 0.1));
    CHECK_THAT(furiko::scalar_cast<double>(run.state()[0] * (1 - run.time())), WithinAbs(1, 0.3));
}

TEST_CASE("Gauss-Legendre is symplectic for the rigid chain") {
    // The step's Jacobian J in (q, p) keeps the symplectic form: J^T S J = S.
    const furiko::rigid_chain<any_bits> chain({.l = {1, 2}});
    const auto step = [&](const std::vector<any_bits>& z) {
        return chain.to_momenta(
            after(chain, furiko::gauss_legendre{0.5_exact}, chain.to_velocities(z, 0), 0.5_exact), 0);
    };
    const std::vector<any_bits> start{1, 2, 0.5_exact, -1}, end = step(start);
    std::vector<std::vector<any_bits>> columns;
    for (std::size_t j = 0; j < 4; ++j) {
        auto nudged = start;
        nudged[j] += 1e-70_exact;
        columns.push_back(step(nudged));
        for (std::size_t i = 0; i < 4; ++i) columns[j][i] = (columns[j][i] - end[i]) / 1e-70_exact;
    }
    for (std::size_t i = 0; i < 4; ++i)
        for (std::size_t j = i + 1; j < 4; ++j) {
            const auto &a = columns[i], &b = columns[j];
            CHECK(off(a[0] * b[2] + a[1] * b[3] - a[2] * b[0] - a[3] * b[1], j == i + 2 ? "1" : "0") < 1e-60);
        }
}

TEST_CASE("over 4000 time units Gauss-Legendre keeps the energy, and RK4 drifts") {
    const furiko::triple_pendulum<double> pendulum;
    const auto start = pendulum.at_rest({1.6_exact, 1.6_exact, 1.6_exact});
    CHECK(stepping::largest_energy_error(pendulum, furiko::gauss_legendre{0.005}, start, 0.1, 40'000) < 3e-6);
    const double drift = stepping::largest_energy_error(pendulum, furiko::rk4{0.005}, start, 0.1, 40'000);
    CHECK((drift > 1e-4 && drift < 6e-4));
}

TEST_CASE("wrong settings of an implicit method are refused") {
    const auto growth = [](const auto& x, const auto&) { return x; };
    const std::vector<double> start{1, 1};
    CHECK_THROWS_WITH(after(growth, furiko::gauss_legendre{0.1, 0}, start, 1),
                      ContainsSubstring("1 to 256 stages"));
    const auto all_coupled = [](auto x, const auto&) {
        const auto total = std::accumulate(x.begin() + 1, x.end(), x[0]);
        for (auto& each : x) each += total;
        return x;
    };
    CHECK_THROWS_WITH(after(all_coupled, furiko::gauss_legendre{0.1, 31}, std::vector<double>(200), 1),
                      ContainsSubstring("limit of 6000"));
    CHECK_THROWS_WITH(after(growth, furiko::newmark{0.1, -0.25}, start, 1), ContainsSubstring("beta"));
    CHECK_THROWS_WITH(after(growth, furiko::newmark{0.1}, start, 1),
                      ContainsSubstring("positions, then their velocities"));
}
