#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/methods/rk4.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/arenstorf.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rossler.hpp>

using namespace furiko::literals;
using stepping::after, stepping::gap;

TEST_CASE("the standard systems have their equations and defaults") {
    CHECK(gap(furiko::lorenz<double>()({1, 2, 3}, 0), std::array{10.0, 23.0, -6.0}) < 1e-14);
    CHECK(gap(furiko::lorenz<double>({.sigma = 1, .rho = 2, .beta = 3})({1, 2, 3}, 0),
              std::array{1.0, -3.0, -7.0}) == 0);
    CHECK(gap(furiko::rossler<double>()({1, 2, 3}, 0), std::array{-5.0, 1.4, -13.9}) < 1e-14);
    CHECK(gap(furiko::rossler<double>({.a = 1, .b = 2, .c = 3})({1, 2, 3}, 0), std::array{-5.0, 3.0, -4.0}) ==
          0);
    CHECK(gap(furiko::henon_heiles<double>()({1, 2, 3, 4}, 0), std::array{3.0, 4.0, -5.0, 1.0}) == 0);
    CHECK(furiko::lorenz<double>().geometry({1, 2, 3}).bobs.at(0) == std::array{1.0, 2.0, 3.0});
}

TEST_CASE("Henon-Heiles keeps its energy") {
    CHECK(stepping::largest_energy_error(furiko::henon_heiles<double>(), furiko::verlet{0.05, 8},
                                         std::array{0.0, -0.1, 0.49, 0.0}, 1, 100) < 1e-14);
}

TEST_CASE("the Arenstorf orbit closes") {
    const furiko::arenstorf<double> model;
    const std::array start{0.994, 0.0, 0.0, -2.00158510637908252240537862224};
    CHECK(gap(after(model, furiko::rk4{1e-5}, start, 17.0652165601579625588917206249_exact), start) < 1e-7);
    CHECK(stepping::largest_energy_error(model, furiko::rk4{1e-5}, start, 0.1, 10) < 1e-10);
    CHECK_THROWS_WITH(furiko::arenstorf<double>({.mu = 2}), ContainsSubstring("from 0 to 1"));
}
