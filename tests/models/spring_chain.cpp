#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/methods/newmark.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/models/spring_chain.hpp>

using namespace furiko::literals;
using furiko::any_bits;
using stepping::after, stepping::gap, stepping::largest_energy_error;

namespace {
using three_springs = furiko::spring_chain<double, 3>;
constexpr std::array<double, 6> raised{1.6, 1.6, 1.6, 0, 0, 0};
} // namespace

TEST_CASE("preloaded springs give the rigid chain's accelerations") {
    const std::vector<furiko::exact_for<any_bits>> l{1, 2, 0.5_exact, 3}, m{2, 1, 4, 0.25_exact};
    const furiko::rigid_chain<any_bits> rigid({.l = l, .m = m, .g = 3});
    const furiko::spring_chain<any_bits> springs({.l = l, .m = m, .g = 3, .k = {100, 200, 50, 1000}});
    const std::vector<any_bits> start{1, -2, 3, 0.5_exact, 2, 1, -1, 4};
    const auto x = springs.from_rigid(start);
    CHECK(gap(springs.to_rigid(x), start) == 0);
    CHECK(gap(springs.to_rigid(springs(x, 0)), rigid(start, 0)) < 1e-145);
}

TEST_CASE("very stiff springs have the rigid chain's energy and shape") {
    const furiko::triple_pendulum<double> rigid;
    const three_springs springs({.k = 1e12});
    const std::array start{0.3, -1.2, 2.5, 0.7, -1.1, 1.9};
    const auto x = springs.from_rigid(start);
    CHECK_THAT(springs.energy(x), WithinAbs(rigid.energy(start), 1e-10));
    CHECK(gap(springs.joints(x)[2], rigid.joints(start)[2]) < 1e-10);
    CHECK(gap(springs.geometry(x).rods.at(2).from, rigid.geometry(start).rods.at(2).from) < 1e-10);
    CHECK(gap(springs.geometry(x).rods.at(2).to, rigid.geometry(start).rods.at(2).to) < 1e-10);
}

TEST_CASE("the angles differ from the rigid chain's by about 35/k") {
    std::vector<std::array<double, 6>> rigid;
    stepping::sample(furiko::triple_pendulum<double>(), furiko::rk4{1e-3}, raised, 0.01, 200,
                     [&](const auto& x, double) { rigid.push_back(x); });
    for (const double k : {1e4, 1e6}) {
        const three_springs springs({.k = k});
        double largest = 0;
        auto same_time = rigid.begin();
        stepping::sample(springs, furiko::verlet{1e-4, 4}, springs.from_rigid(raised), 0.01, 200,
                         [&](const auto& x, double) {
                             for (std::size_t i = 0; i < 3; ++i)
                                 largest = std::max(largest, std::abs(x[3 * i + 2] - (*same_time)[i]));
                             ++same_time;
                         });
        CHECK_THAT(largest * k, WithinRel(35.0, 0.2));
    }
}

TEST_CASE("Verlet is stable on the springs below dt = 0.55687 / sqrt(k)") {
    const three_springs springs;
    auto start = springs.from_rigid({0, 0, 0, 0, 0, 0});
    start[6] += 1e-9;
    const auto energy_change = [&](double dt) {
        furiko::simulation run(springs, furiko::verlet{dt}, start);
        return run.advance(20'000 * dt) == furiko::outcome::finished
                   ? std::abs(springs.energy(run.state()) - springs.energy(start))
                   : HUGE_VAL;
    };
    CHECK(energy_change(0.55686e-3) < 1e-6);
    CHECK(energy_change(0.55688e-3) > 1e-3);
}

TEST_CASE("Verlet keeps the energy of the springs over 1000 time units") {
    const three_springs springs;
    CHECK(largest_energy_error(springs, furiko::verlet{1e-4}, springs.from_rigid(raised), 0.1, 10'000) <
          3e-6);
}

TEST_CASE("Newmark holds the springs at 18 times Verlet's limit, but not at any step") {
    const three_springs springs;
    const auto start = springs.from_rigid(raised);
    CHECK(largest_energy_error(springs, furiko::newmark{0.01}, start, 0.1, 1000) < 0.1);
    furiko::simulation run(springs, furiko::newmark{0.05}, start);
    const bool failed = run.advance(100) != furiko::outcome::finished;
    CHECK((failed || springs.energy(run.state()) > 10));
}

TEST_CASE("a long spring chain hangs in equilibrium") {
    constexpr std::size_t rods = 20'000;
    const furiko::spring_chain<double> chain(
        {.l = std::vector<furiko::exact_for<double>>(rods, 1), .k = 1000});
    const auto x = chain.from_rigid(std::vector<double>(2 * rods));
    CHECK_THAT(x[1], WithinRel(0.5 + rods / 1000.0, 1e-6)); // the first spring carries them all
    CHECK(gap(chain(x, 0), std::vector<double>(6 * rods)) < 1e-5);
}

TEST_CASE("impossible springs are refused") {
    CHECK_THROWS_WITH(three_springs({.k = 0}), ContainsSubstring("k must be positive"));
    CHECK_THROWS_WITH(three_springs({.k = {1, 2}}), ContainsSubstring("3 were expected"));
    CHECK_THROWS_WITH(three_springs().from_rigid(std::vector<double>(3)),
                      ContainsSubstring("6 were expected"));
    CHECK_THROWS_WITH(three_springs()(std::vector<double>(6), 0), ContainsSubstring("18 were expected"));
}
