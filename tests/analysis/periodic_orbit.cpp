#include "chaos_support.hpp"
#include "support/random_numbers.hpp"
#include <furiko/detail/analysis/eigenvalues.hpp>

#include <furiko/analysis/periodic_orbit.hpp>
#include <furiko/models/arenstorf.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/models/lorenz.hpp>

namespace chaos {
using namespace furiko::literals;

TEST_CASE("the Arenstorf orbit is recovered from six digits") {
    const furiko::precision_scope scope(128);
    const furiko::exact_state<wides> guess{0.994_exact, 0, 0, -2.00159_exact};
    const auto orbit =
        find_periodic_orbit(furiko::arenstorf<any_bits>(), guess, {.period = 17.0652_exact, .fixed = {0, 1}});
    REQUIRE(orbit);
    CHECK(orbit.state[0] == guess[0]);
    CHECK(orbit.state[1] == 0);
    CHECK(decimals(orbit.state[2], 0) > 38);
    // The published values, which have 30 digits.
    CHECK(decimals(orbit.state[3], -2.00158510637908252240537862224_exact) > 28);
    CHECK(decimals(orbit.period, 17.0652165601579625588917206249_exact) > 27);
    CHECK(decimals(orbit.multipliers[0].real * orbit.multipliers[3].real, 1) > 36);
    CHECK(decimals(orbit.multipliers[1].real, 1) > 20);
    CHECK(orbit.iterations < 20);
}

TEST_CASE("a pendulum's period has full precision") {
    const furiko::precision_scope scope(200);
    const auto pendulum = [](const auto& x, const auto& /*t*/) { return std::array{x[1], -sin(x[0])}; };
    const auto orbit = furiko::find_periodic_orbit(pendulum, furiko::exact_state<wides>{1.3_exact, 0},
                                                   {.period = 7, .fixed = {0, 1}});
    // 4 K(sin 0.65)
    CHECK(decimals(orbit.period, 7.01925031184454654977054183800315793906684565630731955607279_exact) > 58);
}

TEST_CASE("a limit cycle has its exact multipliers") {
    // r' = r (1 - r^2) at unit angular speed, beside a damped rotation.
    const auto cycle = [](const auto& x, const auto& /*t*/) {
        const auto growth = 1 - x[0] * x[0] - x[1] * x[1];
        return std::array{growth * x[0] - x[1], growth * x[1] + x[0], -(x[2] + x[3]) / 8, (x[2] - x[3]) / 8};
    };
    const auto orbit = furiko::find_periodic_orbit(cycle, doubles{1.2, 0.3, 0.1, 0.1}, {.period = 6});
    REQUIRE(orbit);
    constexpr double pi = std::numbers::pi;
    CHECK(orbit.period == 2 * pi);
    CHECK_THAT(std::hypot(orbit.state[0], orbit.state[1]), WithinAbs(1, 3e-16));
    const double turned = std::exp(-pi / 4) * std::sqrt(0.5);
    const std::vector<doubles> right{{1, 0}, {turned, turned}, {turned, -turned}, {std::exp(-4 * pi), 0}};
    for (std::size_t i = 0; i < 4; ++i) {
        CHECK_THAT(orbit.multipliers.at(i).real, WithinRel(right[i][0], 2e-15));
        CHECK_THAT(orbit.multipliers.at(i).imag, WithinRel(right[i][1], 2e-15));
    }
}

TEST_CASE("Lorenz's shortest orbit obeys Liouville's formula") {
    const auto orbit = find_periodic_orbit(furiko::lorenz<double>(), doubles{-13.8, -19.6, 27},
                                           {.period = 1.56, .fixed = {2}});
    REQUIRE(orbit);
    CHECK_THAT(orbit.period, WithinAbs(1.56, 0.01));
    CHECK(orbit.multipliers[0].real > 2);
    CHECK(orbit.multipliers[1].real == 1);
    CHECK_THAT(orbit.multipliers[0].real * orbit.multipliers[2].real,
               WithinRel(std::exp(-41 * orbit.period / 3), 1e-13));
}

TEST_CASE("an orbit is found within a family") {
    const auto orbit =
        find_periodic_orbit(furiko::henon_heiles<double>(), doubles{0.01, 0.2, 0, 0}, {.period = 6.4});
    REQUIRE(orbit);
    CHECK(orbit.residual.value() < 1e-25);
    CHECK_THAT(orbit.state[1], WithinAbs(0.2, 0.05));
}

TEST_CASE("a driven orbit keeps the drive's period") {
    const auto driven = [](const auto& x, const auto& t) { return std::array{cos(t) - x[0]}; };
    const auto orbit =
        furiko::find_periodic_orbit(driven, doubles{0}, {.from = 1, .period = 2 * std::numbers::pi});
    REQUIRE(orbit);
    CHECK(orbit.period == 2 * std::numbers::pi);
    CHECK_THAT(orbit.state[0], WithinAbs((std::cos(1) + std::sin(1)) / 2, 1e-15));
}

TEST_CASE("no orbit is claimed where there is none") {
    const auto damped = [](const auto& x, const auto& /*t*/) { return std::array{x[1], -x[0] - x[1] / 10}; };
    for (const std::vector<std::size_t>& fixed : {std::vector<std::size_t>{}, {0}, {0, 1}})
        CHECK(furiko::find_periodic_orbit(damped, doubles{1, 0}, {.period = 6, .fixed = fixed}).outcome ==
              furiko::outcome::not_converged);
    const auto blown = furiko::find_periodic_orbit(blow_up, doubles{1}, {.period = 2});
    CHECK(blown.outcome == furiko::outcome::singular);
    CHECK(!blown.residual);
    CHECK_THROWS_WITH(furiko::find_periodic_orbit(damped, doubles{1, 0}, {}), ContainsSubstring("period"));
    CHECK_THROWS_WITH(furiko::find_periodic_orbit(damped, doubles{1, 0}, {.period = 6, .fixed = {2}}),
                      ContainsSubstring("below 2"));
}

TEST_CASE("the eigenvalues' power sums are the traces of the matrix's powers") {
    using furiko::detail::wide_matrix;
    const furiko::precision_scope scope(200);
    std::vector<wide_matrix> matrices{{{0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}},
                                      {{1, 0, 0, 0}, {1, 1, 0, 0}, {0, 1, 1, 0}, {0, 0, 1, 1}},
                                      {{0, 0}, {0, 0}}};
    random_numbers random(5);
    for (std::size_t trial = 0; trial < 120; ++trial) {
        matrices.emplace_back(1 + trial % 7, wides(1 + trial % 7));
        for (wides& row : matrices.back())
            for (any_bits& each : row) each = random.between(-1, 1);
    }
    for (const wide_matrix& a : matrices) {
        const std::size_t n = a.size();
        const auto values = furiko::detail::eigenvalues_of(a).value();
        REQUIRE(values.size() == n);
        auto powers = values;
        wide_matrix power = a;
        for (std::size_t k = 0; k < n; ++k) {
            any_bits trace = 0, sum = 0;
            wide_matrix next(n, wides(n));
            for (std::size_t i = 0; i < n; ++i) {
                trace += power[i][i];
                const auto [real, imag] = powers[i];
                sum += real;
                powers[i] = {real * values[i].real - imag * values[i].imag,
                             real * values[i].imag + imag * values[i].real};
                for (std::size_t j = 0; j < n * n; ++j) next[i][j / n] += power[i][j % n] * a[j % n][j / n];
            }
            CHECK(decimals(sum, trace) > 53);
            power = next;
        }
    }
}

} // namespace chaos
