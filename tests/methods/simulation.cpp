#include "support/catch.hpp"
#include "support/count_allocations.hpp"
#include "support/stepping.hpp"

#include <furiko/io/ode_text.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/projected.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/cart_pendulum.hpp>
#include <furiko/models/free_pendulum.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/simulation.hpp>

using namespace furiko::literals;

namespace {
const auto pushed_mass = [](const auto& x, const auto& /*t*/, const auto& force) {
    return std::array{x[1], force};
};
} // namespace

TEST_CASE("a simulation holds each action for its duration, with any method") {
    const auto check = [](const auto& method) {
        furiko::simulation run(pushed_mass, method, std::array{0.0, 0.0});
        REQUIRE(run.apply(2, 1) == furiko::outcome::finished);
        REQUIRE(run.apply(-4, 0.25) == furiko::outcome::finished); // ends between two steps
        REQUIRE(run.advance(0.5) == furiko::outcome::finished);
        CHECK(stepping::gap(run.state(), std::array{1.875, 1.0}) < 1e-14);
        CHECK_THAT(run.time(), WithinAbs(1.75, 1e-15));
    };
    check(furiko::rk4{0.1});
    check(furiko::verlet{0.1});
    check(furiko::newmark{0.1});
    check(furiko::gauss_legendre{0.1});
}

TEST_CASE("the action is an input of the tape") {
    const auto brake = [](const auto& x, const auto&, const auto& strength) {
        return std::array{x[1], -strength * x[1]};
    };
    CHECK_THROWS_WITH(furiko::simulation(brake, furiko::verlet{0.1}, std::array{0.0, 1.0}),
                      ContainsSubstring("velocities"));
    // With the idle action's Jacobian, Newton's method would diverge here.
    furiko::simulation run(brake, furiko::newmark{0.1}, std::array{0.0, 1.0});
    REQUIRE(run.apply(60, 0.1) == furiko::outcome::finished);
    CHECK_THAT(run.state()[1], WithinAbs(-0.5, 1e-15));
}

TEST_CASE("a simulation's time is counted, and holds at 512 bits") {
    furiko::simulation run(pushed_mass, furiko::rk4{0.1}, std::array{0.0, 0.0});
    for (int i = 0; i < 1000; ++i) REQUIRE(run.advance(0.3) == furiko::outcome::finished);
    CHECK(run.time() == 300);

    furiko::simulation precise(pushed_mass, furiko::rk4{0.1_exact}, std::array<furiko::any_bits, 2>{});
    REQUIRE(precise.apply(0.2_exact, 0.35_exact) == furiko::outcome::finished);
    CHECK(stepping::off(precise.state()[0], "0.01225") < 1e-150);
}

TEST_CASE("a copy of a simulation goes on by itself, and a reset starts afresh") {
    const auto model = furiko::cart_pendulum<double>({.f0 = 5}).pushed_by(
        [k = 3](const auto& x, const auto&) { return -k * x[0]; });
    furiko::simulation run(model, furiko::rk4{0.01}, std::array{0.0, 1.0, 0.0, 0.0});
    REQUIRE(run.apply(1, 1) == furiko::outcome::finished);
    const auto saved = run;
    REQUIRE(run.apply(2, 1) == furiko::outcome::finished);
    const auto end = run.state();
    CHECK(saved.time() == 1);

    run = saved;
    REQUIRE(run.apply(2, 1) == furiko::outcome::finished);
    CHECK(run.state() == end);
    run.reset();
    REQUIRE(run.apply(1, 1) == furiko::outcome::finished);
    CHECK(run.state() == saved.state());
    run.reset(saved.state(), 1);
    REQUIRE(run.apply(2, 1) == furiko::outcome::finished);
    CHECK(stepping::gap(run.state(), end) < 1e-14);
}

TEST_CASE("no step allocates in double") {
    const auto count = [](auto run, const auto& act) {
        const long before = allocations_so_far;
        bool finished = true;
        for (int i = 0; i < 20; ++i) finished &= act(run) == furiko::outcome::finished;
        run.reset();
        return finished ? allocations_so_far - before : -1;
    };
    const auto push = [](auto& run) { return run.apply(1.5, 0.025); };
    const furiko::cart_pendulum<double> cart;
    const std::array start{0.0, 1.0, 0.0, 0.0};
    CHECK(count(furiko::simulation(cart, furiko::rk4{0.01}, start), push) == 0);
    CHECK(count(furiko::simulation(cart, furiko::newmark{0.01}, start), push) == 0);
    CHECK(count(furiko::simulation(furiko::untraced(cart), furiko::gauss_legendre{0.01}, start), push) == 0);
    CHECK(count(furiko::simulation(pushed_mass, furiko::verlet{0.01, 4}, std::array{0.0, 0.0}), push) == 0);

    const furiko::free_pendulum<double> free;
    CHECK(count(furiko::simulation(free, furiko::projected{furiko::gauss_legendre{0.01}},
                                   free.from_planar(start), std::array<double, 3>{}),
                [](auto& run) {
                    return run.apply({1, 2, 3}, 0.02_exact);
                }) == 0);
    const furiko::triple_pendulum<double> triple;
    CHECK(count(furiko::simulation(triple, furiko::gauss_legendre{0.01}, triple.at_rest({1, 1, 1})),
                [](auto& run) { return run.advance(0.02); }) == 0);
    CHECK(count(furiko::simulation(pushed_mass, furiko::rk4{0.01}, std::vector{0.0, 0.0}), push) > 0);
}

TEST_CASE("a simulation refuses bad input, and keeps its last good state") {
    const auto blow_up = [](const auto& x, const auto&, const auto& u) {
        return std::array{u * x[0] * x[0]};
    };
    furiko::simulation run(blow_up, furiko::rk4{0.01}, std::vector{1.0});
    CHECK_THROWS_WITH(run.apply(NAN, 1), ContainsSubstring("action must be finite"));
    CHECK_THROWS_WITH(run.apply(1, -1), ContainsSubstring("negative"));
    CHECK_THROWS_WITH(run.apply(1, 1e300), ContainsSubstring("limit"));
    CHECK_THROWS_WITH(run.reset({1, 2}), ContainsSubstring("1 were expected"));
    CHECK_THROWS_WITH(run.reset({NAN}), ContainsSubstring("not finite"));
    CHECK(run.apply(1, 2) == furiko::outcome::not_finite);
    CHECK(std::isfinite(run.state()[0]));
    CHECK_THAT(run.time(), WithinAbs(1, 0.05));
}

TEMPLATE_TEST_CASE("a simulation steps with an adaptive method", "", furiko::taylor, furiko::dopri5,
                   furiko::radau) {
    // x'' = force - x from rest is force (1 - cos t), and then swings freely.
    const auto pushed_spring = [](const auto& x, const auto& /*t*/, const auto& force) {
        return std::array{x[1], force - x[0]};
    };
    furiko::simulation spring(pushed_spring, TestType{}, std::array{0.0, 0.0});
    for (int i = 0; i < 10; ++i) REQUIRE(spring.apply(2, 0.1_exact) == furiko::outcome::finished);
    auto copy = spring;
    REQUIRE(copy.advance(2) == furiko::outcome::finished);
    CHECK_THAT(spring.state()[0], WithinAbs(2 - 2 * std::cos(1), 1e-9));
    CHECK_THAT(copy.state()[0], WithinAbs(2 * std::cos(2) - 2 * std::cos(3), 1e-9));
    CHECK_THAT(copy.time(), WithinAbs(3, 1e-15));

    // A text's events are carried out, and a blow-up leaves the last good state.
    furiko::simulation saw(furiko::parse_ode("x'=1; y'=y^2; global 1 x-1 {x=0}"), TestType{},
                           std::vector{0.0, 0.25});
    CHECK(saw.advance(2.5) == furiko::outcome::finished);
    CHECK_THAT(saw.state()[0], WithinAbs(0.5, 1e-9));
    CHECK(saw.advance(2) != furiko::outcome::finished);
    CHECK_THAT(saw.time(), WithinAbs(4, 1e-6));
    saw.reset();
    CHECK(saw.time() == 0);
}
