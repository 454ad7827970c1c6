#include "chaos_support.hpp"

#include <furiko/analysis/horizon.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>

namespace chaos {
using namespace furiko::literals;

TEST_CASE("the horizon tells step error from rounding error") {
    // In exact arithmetic RK4's relative error is 8.264186e-10 after 1000 steps, and 8.3e-18 after 100000.
    const auto coarse =
        furiko::find_horizon(exponential(1), furiko::rk4{0.01}, doubles{1}, {.until = 10, .every = 0.1});
    REQUIRE(coarse);
    REQUIRE(coarse.samples.size() == 101);
    CHECK(coarse.confirmed);
    CHECK(!coarse.horizon);
    CHECK_THAT(coarse.samples.back().digits, WithinAbs(-std::log10(8.264186e-10), 1e-4));
    CHECK_THAT(coarse.samples.back().step_digits, WithinAbs(-std::log10(8.264186e-10), 1e-6));
    CHECK(coarse.samples.back().rounding_digits > 13);

    const auto fine =
        furiko::find_horizon(exponential(1), furiko::rk4{0.0001}, doubles{1}, {.until = 10, .every = 0.3})
            .samples.back();
    CHECK(fine.time == 10);
    CHECK(fine.step_digits > 15.9);
    CHECK(fine.rounding_digits < 15.5);
    CHECK_THAT(fine.digits, WithinAbs(fine.rounding_digits, 0.05));
}

TEST_CASE("the horizon's digits are those that agree with Lorenz's published value") {
    const furiko::precision_scope scope(200);
    const furiko::lorenz<any_bits> model;
    const furiko::exact_state<wides> start{-15.8_exact, -17.48_exact, 35.64_exact};
    const auto found = find_horizon(model, furiko::taylor{}, start, {.until = 200, .every = 2, .scale = 1});
    REQUIRE(found);
    CHECK(found.confirmed);
    // Hristov and colleagues' x(100). The other components may be somewhat further off.
    const double right = decimals(integrate(model, furiko::taylor{}, start, {.until = 100}).state[0],
                                  -10.5101187215062465014492439281628366952672718392501582549694_exact);
    CHECK(found.samples[50].digits <= right + 0.01);
    CHECK(found.samples[50].digits > right - 1.5);
    // 200 ln 2 / 0.9056 = 153
    CHECK_THAT(static_cast<double>(found.horizon.value()), WithinAbs(153, 12));
    CHECK(found.samples.back().digits == 0);
}

TEST_CASE("a loose tolerance is step error") {
    const auto found = find_horizon(furiko::lorenz<double>(), furiko::taylor{.tolerance = 1e-6},
                                    doubles{-15.8, -17.48, 35.64}, {.until = -0.2});
    const auto last = found.samples.back();
    CHECK(last.rounding_digits > 13);
    CHECK(last.step_digits < 11);
    CHECK(last.digits < 11);
}

TEST_CASE("a horizon that cannot be finished says why") {
    const auto blown =
        furiko::find_horizon(blow_up, furiko::taylor{}, doubles{1}, {.until = 2, .every = 0.3});
    CHECK(blown.outcome == furiko::outcome::singular);
    CHECK(blown.samples.size() == 4);
    const auto cancelled = furiko::find_horizon(blow_up, furiko::taylor{}, doubles{-1},
                                                {.until = 1000, .cancelled = [] { return true; }});
    CHECK(cancelled.outcome == furiko::outcome::cancelled);
    CHECK_THROWS_WITH(furiko::find_horizon(blow_up, furiko::taylor{}, doubles{1}, {.until = 0}),
                      ContainsSubstring("time"));
}

} // namespace chaos
