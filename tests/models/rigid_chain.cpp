// The decimal values come from an independent implementation at high precision.

#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <random>

using namespace furiko::literals;
using furiko::any_bits;
using stepping::after, stepping::gap, stepping::off;

TEST_CASE("the triple pendulum's accelerations and energy") {
    const furiko::triple_pendulum<any_bits> pendulum;
    const auto resting = pendulum(pendulum.at_rest({1, 0.1_exact, 0.1_exact}), 0);
    CHECK(off(resting[3], "-1.1822243582864406080") < 1e-19);
    CHECK(off(resting[4], "0.86597594890419933029") < 1e-19);
    CHECK(off(resting[5], "-0.69278075912335946424") < 1e-19);
    const auto moving = pendulum({0.3_exact, -1.2_exact, 2.5_exact, 0.7_exact, -1.1_exact, 1.9_exact}, 0);
    CHECK(off(moving[1], "-1.1") == 0);
    CHECK(off(moving[3], "-0.76831030749308137992") < 1e-19);
    CHECK(off(moving[4], "1.7385081145019630517") < 1e-19);
    CHECK(off(moving[5], "2.0062309836094837931") < 1e-19);
    // -(25/8) cos 1.6
    CHECK(off(pendulum.energy(pendulum.at_rest({1.6_exact, 1.6_exact, 1.6_exact})), "0.09124850719152727") <
          1e-17);
}

TEST_CASE("the triple pendulum's small swings have the known frequencies") {
    const furiko::triple_pendulum<double> pendulum;
    std::array<std::array<double, 6>, 3> columns{};
    for (std::size_t j = 0; j < 3; ++j) {
        std::array<double, 6> x{};
        x[j] = 1e-30;
        columns[j] = pendulum(x, 0);
    }
    const auto determinant = [&](double omega) {
        const auto a = [&](std::size_t i, std::size_t j) {
            return columns[j % 3][3 + i] * 1e30 + (i == j % 3 ? omega * omega : 0);
        };
        double total = 0;
        for (std::size_t j = 0; j < 3; ++j)
            total += a(0, j) * (a(1, j + 1) * a(2, j + 2) - a(1, j + 2) * a(2, j + 1));
        return total;
    };
    for (const double omega : {0.763772926144, 1.929814311767, 3.153167873645})
        CHECK(determinant(omega - 1e-12) * determinant(omega + 1e-12) < 0);
}

TEST_CASE("the triple pendulum follows its true trajectory") {
    const furiko::triple_pendulum<long double> pendulum;
    const auto x = after(pendulum, furiko::gauss_legendre{0.01_exact, 8},
                         pendulum.at_rest({1.6_exact, 1.6_exact, 1.6_exact}), 10);
    CHECK(off(x[0], "1.47503715334222354153") < 1e-14);
    CHECK(off(x[1], "0.55894450468309228507") < 1e-14);
    CHECK(off(x[2], "1.59762752645326501498") < 1e-14);
}

TEST_CASE("a chain of any length keeps its energy, and its (q, p) form gives the same motion") {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> size(0.5, 1.5);
    for (const std::size_t rods : {1U, 2U, 5U, 8U}) {
        furiko::rigid_chain<double>::settings given{.g = 2.5};
        std::vector<double> start;
        for (std::size_t i = 0; i < rods; ++i) {
            given.l.emplace_back(size(random));
            given.m.emplace_back(size(random));
            start.insert(start.end(), {size(random), -size(random)});
        }
        const furiko::rigid_chain<double> chain(given);
        const auto end = after(chain, furiko::rk4{1e-4}, start, 0.5_exact);
        CHECK_THAT(chain.energy(end), WithinAbs(chain.energy(start), 1e-9));
        CHECK(gap(end, after(chain, furiko::gauss_legendre{0.005, 5}, start, 0.5_exact)) < 1e-8);
        CHECK(gap(chain.to_velocities(chain.to_momenta(start, 0), 0), start) < 1e-12);
    }
}

TEST_CASE("a chain is the same whether its length is fixed at compile time or at run time") {
    const std::array x{0.3, -1.2, 2.5, 0.7, -1.1, 1.9};
    CHECK(gap(furiko::rigid_chain<double>()(x, 0), furiko::triple_pendulum<double>()(x, 0)) < 1e-14);
    // One uniform rod: theta'' = -(3 g / 2 l) sin theta.
    const furiko::rigid_chain<double, 1> rod({.l = {2}, .m = {7}, .g = 4});
    CHECK_THAT(rod({0.5, 9}, 0)[1], WithinRel(-3 * std::sin(0.5), 1e-15));
}

TEST_CASE("a chain's joints have y down, and its geometry z up") {
    const furiko::rigid_chain<double> chain({.l = {2, 3}});
    const std::vector x{0.0, std::asin(1.0), 0.0, 0.0};
    CHECK(gap(chain.joints(x)[1], std::array{3.0, 2.0}) < 1e-15);
    CHECK(gap(chain.geometry(x).rods.at(1).from, std::array{0.0, 0.0, -2.0}) < 1e-15);
    CHECK(gap(chain.geometry(x).rods.at(1).to, std::array{3.0, 0.0, -2.0}) < 1e-15);
}

TEST_CASE("a chain is rebuilt from its exact parameters") {
    const furiko::rigid_chain<double> rough({.l = {0.1_exact}});
    const auto precise = furiko::model_cast<any_bits>(rough);
    CHECK(off(precise.joints(std::vector<any_bits>{0, 0})[0][1], "0.1") < 1e-150);
    CHECK(furiko::with_parameter(rough, "g", 0)(std::vector{1.0, 0.0}, 0)[1] == 0);
}

TEST_CASE("an impossible chain is refused") {
    using chain = furiko::rigid_chain<double>;
    CHECK_THROWS_WITH(chain({.l = {1, 0}}), ContainsSubstring("l2 must be positive"));
    CHECK_THROWS_WITH(chain({.m = {-1}}), ContainsSubstring("m1 must be positive"));
    CHECK_THROWS_WITH(chain({.l = {1, 1}, .m = {1}}), ContainsSubstring("2 were expected"));
    CHECK_THROWS_WITH(chain({.l = std::vector<furiko::exact_for<double>>(2001, 1)}),
                      ContainsSubstring("2000"));
    CHECK_THROWS_WITH(furiko::triple_pendulum<double>({.l = {1, 1}}), ContainsSubstring("3 were expected"));
    CHECK_THROWS_WITH(furiko::with_parameter(chain(), "m3", 0), ContainsSubstring("m3 must be positive"));
    CHECK_THROWS_WITH(chain().at_rest({1, 2}), ContainsSubstring("3 were expected"));
    CHECK_THROWS_WITH(chain()(std::vector<double>(4), 0), ContainsSubstring("6 were expected"));
}
