#include "support/catch.hpp"

#include <furiko/analysis/growth_rate.hpp>

namespace {
template <class Shape>
std::vector<furiko::spread_sample<double>> spread_like(const Shape& log10_spread, double step = 1) {
    std::vector<furiko::spread_sample<double>> samples;
    for (int i = 0; i <= 400; ++i) samples.push_back({i * step, log10_spread(static_cast<double>(i))});
    return samples;
}
} // namespace

TEST_CASE("a growth rate is fitted up to saturation") {
    const auto burst = [](double t) {
        return t < 3 ? -HUGE_VAL : std::min(t / 3 - 100, 0.0) + std::sin(t) / 2;
    };
    for (const double step : {1.0, -1.0, 1e-9}) {
        const auto fit = furiko::fit_growth_rate(spread_like(burst, step));
        REQUIRE(fit);
        CHECK_THAT(fit->rate, WithinRel(std::log(10) / 3 / std::abs(step), 1e-3));
        CHECK_THAT(fit->until / step, WithinAbs(300, 4));
    }
    const auto unsaturated = furiko::fit_growth_rate(spread_like([](double t) { return t / 100 - 50; }));
    REQUIRE(unsaturated);
    CHECK_THAT(unsaturated->rate, WithinRel(std::log(10) / 100, 1e-12));
    CHECK(unsaturated->until == 400);
}

TEST_CASE("there is no growth rate without exponential growth") {
    CHECK(!furiko::fit_growth_rate(std::vector<furiko::spread_sample<double>>{}));
    CHECK(!furiko::fit_growth_rate(spread_like([](double) { return -HUGE_VAL; })));
    CHECK(!furiko::fit_growth_rate(spread_like([](double t) { return std::sin(t) / 3 - 9; })));
    CHECK(!furiko::fit_growth_rate(spread_like([](double t) { return -t; })));
    CHECK(!furiko::fit_growth_rate(spread_like([](double t) { return std::log10(1 + t) - 20; })));
    CHECK(
        !furiko::fit_growth_rate(spread_like([](double t) { return std::log10(1 + t * t / 25) / 2 - 20; })));
}
