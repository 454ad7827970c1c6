#include "chaos_support.hpp"

#include <furiko/analysis/finite_time.hpp>
#include <furiko/analysis/lyapunov.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/models/lorenz.hpp>

namespace chaos {
using namespace furiko::literals;

TEST_CASE("Lorenz's Lyapunov spectrum is the published one") {
    const auto found = furiko::lyapunov_spectrum(furiko::lorenz<double>(), doubles{1, 1, 1},
                                                 {.until = 5000, .transient = 100});
    REQUIRE(found);
    const doubles published{0.9056, 0, -14.5723};
    for (std::size_t i = 0; i < 3; ++i) {
        CHECK_THAT(found.exponents[i], WithinAbs(published[i], 0.01));
        CHECK_THAT(found.exponents[i], WithinAbs(published[i], 4 * found.uncertainties[i]));
        CHECK(found.uncertainties[i] < 0.01);
    }
    CHECK_THAT(found.exponents[0] + found.exponents[1] + found.exponents[2], WithinAbs(-41.0 / 3, 1e-11));
    CHECK_THAT(found.kaplan_yorke_dimension.value(), WithinAbs(2.062, 0.002));
    REQUIRE(found.history.size() == 100);
    CHECK(found.history[0].time == 149);
    CHECK(found.history.back().exponents == found.exponents);
    double mean = 0;
    for (const auto& sample : found.history) mean += sample.local[0] / 100;
    CHECK_THAT(mean, WithinAbs(found.exponents[0], 1e-12));
}

TEST_CASE("exponents of any size neither overflow nor underflow") {
    for (const auto& [rate, until] :
         std::vector<std::pair<furiko::exact, furiko::exact>>{{-1, 10'000},
                                                              {0.01_exact, 10'000},
                                                              {-1e9_exact, 1e-5_exact},
                                                              {1e-9_exact, 1e11_exact},
                                                              {0, 1000}}) {
        const auto found = furiko::lyapunov_spectrum(exponential(rate), doubles{1}, {.until = until});
        REQUIRE(found);
        CHECK_THAT(found.exponents[0], WithinRel(rate.as<double>(), 1e-12));
    }
    const auto at_rest = furiko::lyapunov_spectrum(exponential(1000), doubles{0}, {.until = 10});
    CHECK_THAT(at_rest.exponents.at(0), WithinRel(1000, 1e-12));
    const auto backward =
        furiko::lyapunov_spectrum(exponential(2), doubles{1}, {.from = 5, .until = -20, .transient = 1});
    CHECK_THAT(backward.exponents.at(0), WithinRel(-2, 1e-12));
}

TEST_CASE("the largest exponent is found in an uncoupled system") {
    const auto apart = [](const auto& x, const auto& /*t*/) {
        return std::array{-200 * x[0], -x[1], x[2] / 10};
    };
    const auto largest =
        furiko::lyapunov_spectrum(apart, doubles{1, 1, 1}, {.until = 60, .transient = 40, .count = 1});
    REQUIRE(largest.exponents.size() == 1);
    CHECK_THAT(largest.exponents[0], WithinAbs(0.1, 1e-12));
    CHECK(!largest.kaplan_yorke_dimension);
    const auto all = furiko::lyapunov_spectrum(apart, doubles{1, 1, 1}, {.until = 60, .transient = 40});
    CHECK_THAT(all.exponents.at(2), WithinAbs(-200, 1e-9));
    CHECK_THAT(all.kaplan_yorke_dimension.value(), WithinAbs(1.1, 1e-12));
}

TEST_CASE("a Hamiltonian system's exponents come in pairs") {
    const auto found =
        furiko::lyapunov_spectrum(furiko::henon_heiles<double>(), doubles{0, -0.1, 0.56, 0}, {.until = 5000});
    REQUIRE(found);
    CHECK(found.exponents[0] > 0.05);
    CHECK_THAT(found.exponents[0] + found.exponents[3], WithinAbs(0, 1e-3));
    CHECK_THAT(found.exponents[1] + found.exponents[2], WithinAbs(0, 1e-3));
    CHECK_THAT(found.exponents[1], WithinAbs(0, 5e-3));
}

TEST_CASE("exponents have the working precision") {
    const furiko::precision_scope scope(200);
    const auto found =
        furiko::lyapunov_spectrum(furiko::lorenz<any_bits>(), wides{1, 1, 1}, {.until = 3, .every = 1});
    REQUIRE(found);
    CHECK(decimals(found.exponents[0] + found.exponents[1] + found.exponents[2], any_bits(-41) / 3) > 56);
    const auto decay = furiko::lyapunov_spectrum(exponential(-1), wides{1}, {.until = 10'000, .every = 5000});
    CHECK(decimals(decay.exponents.at(0), -1) > 56);
}

TEST_CASE("the history's spacing does not change the exponents") {
    const furiko::lorenz<double> model;
    const auto sparse = furiko::lyapunov_spectrum(model, doubles{1, 1, 1}, {.until = 100, .every = 1000});
    const auto dense = furiko::lyapunov_spectrum(model, doubles{1, 1, 1}, {.until = 100, .every = 0.03});
    CHECK(sparse.exponents == dense.exponents);
    CHECK(sparse.uncertainties == dense.uncertainties);
    CHECK(sparse.history.size() == 1);
    CHECK(dense.history.size() == 3334);
}

TEST_CASE("a spectrum that cannot be finished says why") {
    const auto blown = furiko::lyapunov_spectrum(blow_up, doubles{1}, {.until = 2});
    CHECK(blown.outcome == furiko::outcome::singular);
    CHECK_THAT(blown.time, WithinAbs(1, 1e-9));
    CHECK(furiko::lyapunov_spectrum(blow_up, doubles{1}, {.until = 3, .transient = 2}).exponents.empty());
    const auto cancelled = furiko::lyapunov_spectrum(oscillator, doubles{1, 0},
                                                     {.until = 1e12, .cancelled = [] { return true; }});
    CHECK(cancelled.outcome == furiko::outcome::cancelled);

    const auto refusal = [](const furiko::lyapunov_options<doubles>& options) {
        return furiko::lyapunov_spectrum(oscillator, doubles{1, 0}, options);
    };
    CHECK_THROWS_WITH(refusal({}), ContainsSubstring("until"));
    CHECK_THROWS_WITH(refusal({.until = 0}), ContainsSubstring("longer"));
    CHECK_THROWS_WITH(refusal({.until = 1, .transient = -1}), ContainsSubstring("negative"));
    CHECK_THROWS_WITH(refusal({.until = 1, .every = 1e-9}), ContainsSubstring("limit"));
    CHECK_THROWS_WITH(refusal({.until = 1, .count = 3}), ContainsSubstring("2 components"));
    CHECK_THROWS_WITH(furiko::lyapunov_spectrum(branching, doubles{1}, {.until = 1}),
                      ContainsSubstring("branches"));
}

TEST_CASE("finite-time exponents are those of the singular values") {
    // A shear by t stretches by exp(asinh(t/2)).
    const auto shear = [](const auto& x, const auto& /*t*/) { return std::array{x[1], 0 * x[1]}; };
    const auto sheared = furiko::finite_time_exponents(shear, doubles{0, 1}, {.until = 10});
    CHECK_THAT(sheared.exponents.at(0), WithinRel(std::asinh(5) / 10, 1e-13));
    CHECK_THAT(sheared.exponents.at(1), WithinRel(-std::asinh(5) / 10, 1e-13));

    // A symmetric matrix with the eigenvalues 3 and -1: the factors pass 1e1300.
    const auto saddle = [](const auto& x, const auto& /*t*/) {
        return std::array{x[0] + 2 * x[1], 2 * x[0] + x[1]};
    };
    const auto far = furiko::finite_time_exponents(saddle, doubles{0, 0}, {.until = 1000});
    CHECK_THAT(far.exponents.at(0), WithinRel(3, 1e-12));
    CHECK_THAT(far.exponents.at(1), WithinRel(-1, 1e-12));
}

} // namespace chaos
