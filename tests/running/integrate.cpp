#include <furiko/methods/euler.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/mpfr.hpp>
#include <furiko/run/integrate.hpp>

#include "support/catch.hpp"
#include "support/distance.hpp"

using namespace furiko::literals;

namespace {

const auto growth = [](const auto& x, const auto&) { return x; };
const auto driven = [](const auto& x, const auto& t) {
    using std::sin;
    return std::array{x[1], sin(3 * t) - x[0] * x[0] * x[0]};
};
const auto square = [](const auto& x, const auto&) { return std::array{x[0] * x[0]}; };

using one_double = std::array<double, 1>;

std::vector<double> times_seen(const furiko::run_options<one_double>& options, double dt) {
    std::vector<double> times;
    CHECK(integrate(growth, furiko::rk4{dt}, one_double{1}, options,
                    [&](const one_double&, double t) { times.push_back(t); }));
    return times;
}

one_double plain_function(const one_double& /*x*/, double t) { return {2 * t}; }

} // namespace

TEST_CASE("samples fall on their times, and the last exactly on the end") {
    CHECK(times_seen({.until = 1, .every = 0.2_exact}, 0.03) ==
          std::vector<double>{0, 0.2, 0.4, 0.6, 0.8, 1.0});
    CHECK(times_seen({.from = 1, .until = 0, .every = 0.2_exact}, 0.03) ==
          std::vector<double>{1, 0.8, 0.6, 0.4, 0.2, 0.0});
    CHECK(times_seen({.until = 1, .every = 0.2}, 0.1).size() == 6);
    CHECK(times_seen({.until = 0.9, .every = 0.3}, 0.1) == std::vector<double>{0, 0.3, 0.6, 0.9});
    CHECK(times_seen({.until = 1, .every = 7}, 0.1) == std::vector{0.0, 1.0});
    CHECK(times_seen({.from = 2, .until = 2, .every = 1}, 0.1) == std::vector{2.0});
    CHECK(times_seen({.from = 2, .until = 2}, 0.1) == std::vector{2.0});
    CHECK(times_seen({.until = 3, .every = 0.001_exact}, 1).size() == 3001);
}

TEST_CASE("without a sampling interval observers see every step, of which the last may be shorter") {
    CHECK(times_seen({.until = 1}, 0.375) == std::vector<double>{0, 0.375, 0.75, 1.0});
    CHECK(times_seen({.from = 0.1, .until = 0.4}, 0.1).size() == 4);
    // Euler multiplies by 1 + h.
    CHECK(integrate(growth, furiko::euler{0.375}, one_double{1}, {.until = 1}).state[0] ==
          1.375 * 1.375 * 1.25);
    CHECK(integrate(growth, furiko::euler{0.375}, one_double{1}, {.until = -1}).state[0] ==
          0.625 * 0.625 * 0.75);
}

TEST_CASE("the time comes from the number of the step") {
    CHECK(times_seen({.until = 600}, 0.1)[5999] == 5999 * 0.1);
    CHECK_THAT(
        integrate(plain_function, furiko::rk4{0.25}, one_double{0}, {.from = 1, .until = 3.1}).state[0],
        WithinAbs(8.61, 1e-14));
}

TEST_CASE("a sample is a partial step that changes nothing, on either path") {
    using state = std::array<furiko::any_bits, 2>;
    const furiko::rk4 method{0.1_exact};
    std::vector<state> finals;
    for (const furiko::path path : {furiko::path::plain, furiko::path::engine}) {
        std::vector<state> seen;
        const auto sampled =
            integrate(driven, method, state{1, 0},
                      {.from = 3, .until = 1, .every = 0.37_exact, .path = path, .progress = [](double) {}},
                      [&](const state& x, const furiko::any_bits&) { seen.push_back(x); });
        CHECK(sampled.execution.path == path);
        CHECK(sampled.state ==
              integrate(driven, method, state{1, 0}, {.from = 3, .until = 1, .path = path}).state);
        CHECK(seen[2] ==
              integrate(driven, method, state{1, 0}, {.from = 3, .until = 2.26_exact, .path = path}).state);
        CHECK(seen.back() == sampled.state);
        finals.push_back(sampled.state);
    }
    CHECK(decimals_of(finals[0][0], furiko::exact(finals[1][0])) > 150);
}

TEST_CASE("no coefficient of RK4 passes through double") {
    using state = std::array<furiko::any_bits, 1>;
    const auto error = [](const furiko::exact& dt) {
        return integrate(growth, furiko::rk4{dt}, state{1}, {.until = 1e-12_exact}).state[0] -
               exp(furiko::any_bits(1e-12_exact));
    };
    CHECK_THAT(static_cast<double>(error(1e-13_exact) / error(0.5e-13_exact)), WithinAbs(16, 1e-9));
}

TEST_CASE("a wrong argument throws before any work") {
    int calls = 0;
    const auto counted = [&](const one_double& x, double) { return ++calls, x; };
    const auto run = [&](double dt, double start, const furiko::run_options<one_double>& options) {
        return integrate(counted, furiko::rk4{dt}, one_double{start}, options).outcome;
    };
    CHECK_THROWS_WITH(run(0, 1, {.until = 1}), ContainsSubstring("positive"));
    CHECK_THROWS_WITH(run(-0.1, 1, {.until = -1}), ContainsSubstring("positive"));
    CHECK_THROWS_WITH(run(HUGE_VAL, 1, {.until = 1}), ContainsSubstring("finite"));
    CHECK_THROWS_WITH(run(0.1, NAN, {.until = 1}), ContainsSubstring("component 0"));
    CHECK_THROWS_WITH(run(0.1, 1, {.until = NAN}), ContainsSubstring("finite"));
    CHECK_THROWS_WITH(run(0.1, 1, {}), ContainsSubstring(".until"));
    CHECK_THROWS_WITH(run(0.1, 1, {.until = 1, .every = 0}), ContainsSubstring("samples"));
    CHECK_THROWS_WITH(run(1e-300, 1, {.until = 1}), ContainsSubstring("1e15 steps"));
    CHECK_THROWS_WITH(run(0.1, 1, {.until = 1, .keep_solution = true}), ContainsSubstring("taylor"));
    CHECK(calls == 0);
    CHECK_THROWS_WITH(integrate(square, furiko::rk4{1}, std::vector{1.0, 2.0}, {.until = 1}).outcome,
                      ContainsSubstring("2 were expected"));
}

TEMPLATE_TEST_CASE("a blow-up ends a run with its last good state", "", double, furiko::gmp_bits<128>,
                   furiko::any_bits) {
    using state = std::array<TestType, 1>;
    std::vector<std::pair<TestType, TestType>> rows;
    const auto path = std::same_as<TestType, furiko::any_bits> ? furiko::path::engine : furiko::path::plain;
    const auto run =
        integrate(square, furiko::rk4{0.01_exact}, state{1}, {.until = 2, .every = 0.25_exact, .path = path},
                  [&](const state& x, const TestType& t) { rows.emplace_back(t, x[0]); });
    CHECK_FALSE(run);
    CHECK(run.outcome == furiko::outcome::not_finite);
    CHECK((run.time >= 1 && run.time < 1.1_exact && run.state[0] > 100));
    CHECK(rows.size() == 6);
    CHECK((rows.back().first == run.time && rows.back().second == run.state[0]));
    CHECK(furiko::detail::in_range(run.state[0]));
}

TEST_CASE("dividing by zero in GMP is an outcome too") {
    const auto inverse = [](const auto& x, const auto&) { return std::array{1 / x[0]}; };
    CHECK(
        integrate(inverse, furiko::euler{1}, std::array<furiko::gmp_bits<128>, 1>{0}, {.until = 1}).outcome ==
        furiko::outcome::not_finite);
}

TEST_CASE("a model that uses auto gets no expression templates") {
    using lazy = boost::multiprecision::mpfr_float_100;
    using eager = boost::multiprecision::number<lazy::backend_type, boost::multiprecision::et_off>;
    const auto model = [](const auto& s, const auto&) {
        auto x = s[0];
        const auto twice = x + x;
        x = 0; // an expression template would see this
        return std::array{-twice + x};
    };
    const auto run = integrate(model, furiko::rk4{0.1_exact}, std::array<lazy, 1>{1}, {.until = 1});
    CHECK(run.state[0] ==
          lazy(integrate(model, furiko::rk4{0.1_exact}, std::array<eager, 1>{1}, {.until = 1}).state[0]));
    CHECK(decimals_of(run.state[0], "0.135335283") > 5);
}

TEST_CASE("a run shows its progress, and can be cancelled") {
    std::vector<double> shown;
    const auto run = integrate(driven, furiko::rk4{0.001}, std::array{1.0, 0.0},
                               {.until = 1e6,
                                .progress = [&](double part) { shown.push_back(part); },
                                .cancelled = [&] { return shown.size() == 3; }});
    CHECK(run.outcome == furiko::outcome::cancelled);
    CHECK((0 < shown[0] && shown[0] < shown[1] && shown[1] < shown[2]));
    CHECK_THAT(run.time, WithinRel(1e6 * shown[2], 1e-9));
    CHECK(run.state == integrate(driven, furiko::rk4{0.001}, std::array{1.0, 0.0},
                                 {.until = furiko::exact(0.001) * run.steps})
                           .state);
}
