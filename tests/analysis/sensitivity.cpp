#include "chaos_support.hpp"

#include <furiko/analysis/sensitivity.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/integrate.hpp>

namespace chaos {
using namespace furiko::literals;

TEST_CASE("derivatives of the logistic curve are exact at high precision") {
    const furiko::precision_scope scope(300);
    const furiko::parametric_model logistic(
        furiko::parameter_set<any_bits>{{"r", 0.7_exact}, {"unused", 1}},
        [](const auto& x, const auto& /*t*/, const auto& p) { return std::array{p[0] * x[0] * (1 - x[0])}; });
    const any_bits start = 0.1_exact;
    const auto found =
        furiko::integrate_sensitivity(logistic, wides{start}, {.until = 3, .parameters = {"unused", "r"}});
    REQUIRE(found);
    const any_bits x = 1 / (1 + 9 * exp(any_bits(-21) / 10));
    CHECK(decimals(found.state[0], x) > 88);
    CHECK(decimals(found.by_start[0][0], x * (1 - x) / (start * (1 - start))) > 88);
    CHECK(found.by_parameter[0][0] == 0);
    CHECK(decimals(found.by_parameter[1][0], 3 * x * (1 - x)) > 88);
}

TEST_CASE("the pendulum's derivatives agree with differences") {
    const furiko::triple_pendulum<double> model;
    const doubles start{1.6, 1.6, 1.6, 0, 0, 0};
    const auto found = furiko::integrate_sensitivity(model, start, {.until = -2, .parameters = {"l2"}});
    REQUIRE(found);
    constexpr double h = 1e-6;
    const auto end = [&](double more_length, double more_rate) {
        doubles x = start;
        x[4] += more_rate;
        return integrate(with_parameter(model, "l2", 1 + more_length), furiko::taylor{}, x, {.until = -2})
            .state;
    };
    for (std::size_t i = 0; i < 6; ++i) {
        CHECK_THAT(found.by_parameter[0][i], WithinAbs((end(h, 0)[i] - end(-h, 0)[i]) / (2 * h), 1e-6));
        CHECK_THAT(found.by_start[4][i], WithinAbs((end(0, h)[i] - end(0, -h)[i]) / (2 * h), 1e-6));
    }
}

TEST_CASE("derivatives pass a jump in the rates") {
    // x = wall + 3 (t - (wall - x0)) beyond the wall.
    const furiko::parametric_model faster(furiko::parameter_set<double>{{"wall", 1}},
                                          [](const auto& x, const auto& t, const auto& p) {
                                              return std::array{furiko::select(x[0] < p[0], 0 * t + 1, 3)};
                                          });
    const auto found =
        furiko::integrate_sensitivity(faster, doubles{0.5}, {.until = 2, .parameters = {"wall"}});
    REQUIRE(found);
    CHECK_THAT(found.state[0], WithinAbs(5.5, 1e-13));
    CHECK_THAT(found.by_start[0][0], WithinAbs(3, 1e-13));
    CHECK_THAT(found.by_parameter[0][0], WithinAbs(-2, 1e-13));
    const auto back = furiko::integrate_sensitivity(faster, doubles{5.5}, {.from = 2, .until = 0});
    CHECK_THAT(back.by_start[0][0], WithinAbs(1.0 / 3, 1e-13));
}

TEST_CASE("sensitivity at the edges") {
    const furiko::lorenz<double> model;
    const auto still = furiko::integrate_sensitivity(model, doubles{1, 2, 3}, {.until = 0});
    CHECK(still.by_start == std::vector<doubles>{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    CHECK(furiko::integrate_sensitivity(blow_up, doubles{1}, {.until = 2}).outcome ==
          furiko::outcome::singular);
    const auto by = [&](std::vector<std::string> names) {
        return furiko::integrate_sensitivity(model, doubles{1, 2, 3},
                                             {.until = 1, .parameters = std::move(names)});
    };
    CHECK_THROWS_WITH(by({"r"}), ContainsSubstring("sigma, rho, beta"));
    CHECK_THROWS_WITH(by({"rho", "rho"}), ContainsSubstring("twice"));
}

} // namespace chaos
