#include "support/catch.hpp"

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/cloud.hpp>
#include <furiko/run/moments.hpp>

namespace samples_test {

using namespace furiko;
using doubles = std::vector<double>;

const ode_system& growth() {
    static const ode_system system = parse_ode("par rate=1; x'=rate*x");
    return system;
}

TEST_CASE("every kind of run takes a list of times") {
    const doubles wanted{0.125, 0.3, 2};
    const std::vector<exact_for<double>> times(wanted.begin(), wanted.end());
    doubles seen;
    const auto watch = [&](const doubles& x, double t) {
        seen.push_back(t);
        CHECK_THAT(x[0], WithinRel(std::exp(t), 1e-8));
    };
    const auto check = [&](const auto& result) {
        CHECK(static_cast<bool>(result));
        CHECK(std::exchange(seen, {}) == wanted);
    };
    const doubles start{1};
    check(integrate(growth(), rk4{0.007}, start, {.times = times}, watch));
    check(integrate(growth(), taylor{}, start, {.until = 3, .times = times}, watch));
    check(integrate(growth(), dopri5{}, start, {.times = times}, watch));
    check(integrate_ensemble(growth(), radau{}, std::vector(1, start), {.times = times},
                             [&](auto& all, double t) { watch(all[0], t); }));
    check(integrate_to_digits(growth(), start, {.until = 3, .digits = 10, .times = times}, watch));
    check(enclose(growth(), start, {.times = times}, watch));

    for (const run_options<doubles>& wrong : {run_options<doubles>{.until = 1, .times = times},
                                              {.every = 1, .times = times},
                                              {.until = 3, .times = {2, 1}},
                                              {.until = -3, .times = {-2, -1}}})
        CHECK_THROWS_AS(integrate(growth(), taylor{}, start, wrong), std::invalid_argument);
}

TEST_CASE("every method keeps to a limit on its steps") {
    const auto check = [](const auto& method) {
        const auto whole = integrate(growth(), method, doubles{1}, {.until = 40});
        CHECK(integrate(growth(), method, doubles{1}, {.until = 40, .max_steps = whole.steps}));
        const auto all =
            integrate_ensemble(growth(), method, std::vector(1, doubles{1}), {.until = 40, .max_steps = 5});
        CHECK(all.outcome == outcome::step_limit);
        CHECK(all.members[0].steps == 5);
        CHECK_THAT(all.members[0].state[0], WithinRel(std::exp(all.members[0].time), 1e-8));
    };
    check(rk4{0.01});
    check(taylor{});
    check(dopri5{});
    check(radau{});
}

TEST_CASE("members that differ in a parameter get proved digits") {
    const precision_scope scope(200);
    using wides = std::vector<any_bits>;
    digits_options<any_bits> options{.until = 2, .digits = 40, .parameters = {{"rate", {}}}};
    for (int i = 0; i < 9; ++i) options.parameters[0].values.emplace_back(exact(i - 3) / 3);
    const auto starts = offset_ensemble(wides{1}, {.count = 9, .offset = 1});
    const auto all = integrate_ensemble_to_digits(
        growth(), starts, options,
        [](const std::vector<wides>& x, const any_bits&) { CHECK(x[8].size() == 1); });
    REQUIRE(all.proved);
    for (std::size_t i = 0; i < 9; ++i) {
        REQUIRE(all.members[i].state.size() == 1);
        CHECK(abs(all.members[i].state[0] - (i + 1) * exp(2 * (any_bits(i) - 3) / 3)) < 1e-40);
    }
}

TEST_CASE("a cloud has its mean and covariance, and they follow the flow") {
    const ode_system shear = parse_ode("x'=y; y'=0");
    for (const auto& [shape, variance] :
         {std::pair{cloud_shape::gaussian, 1.0}, {cloud_shape::uniform, 1.0 / 3}}) {
        const auto cloud = cloud_ensemble(
            doubles{1e6, 2}, {.count = 20'000, .radius = {1e-3, 2e-3}, .shape = shape, .seed = 7});
        ensemble_moments<double> moments;
        REQUIRE(integrate_ensemble(shear, rk4{1}, cloud, {.until = 1, .every = 1}, moments));
        const auto& [time, mean, covariance] = moments.samples.at(1);
        // Each within four standard errors.
        CHECK_THAT(mean[0], WithinAbs(1e6 + 2, 7e-5));
        CHECK_THAT(covariance[0][0], WithinRel(5e-6 * variance, 0.04));
        CHECK_THAT(covariance[0][1], WithinRel(4e-6 * variance, 0.045));
        CHECK_THAT(covariance[1][1], WithinRel(4e-6 * variance, 0.04));
        const auto beyond = std::count_if(cloud.begin(), cloud.end(),
                                          [](const doubles& x) { return std::abs(x[1] - 2) > 4e-3; });
        CHECK_THAT(static_cast<double>(beyond),
                   WithinAbs(shape == cloud_shape::gaussian ? 910 : 0, 120)); // 4.55%

        ensemble_moments<double> resumed;
        resumed.restore(moments.save());
        CHECK(resumed.samples.at(1).covariance == covariance);
    }
}

TEST_CASE("a cloud depends only on its seed") {
    const auto member = [](const auto& centre, std::int64_t count, std::uint64_t seed) {
        return cloud_ensemble(centre,
                              {.count = count, .radius = {1}, .shape = cloud_shape::uniform, .seed = seed})[0]
            .exact_values()[0];
    };
    // The first output of SplitMix64 from the state 0 is published as 0xe220a8397b1dcdaf.
    CHECK(member(doubles{0}, 1, 0) == exact(0xe220a8397b1dcdafU >> 11U | 1U) / (std::int64_t{1} << 52) - 1);
    CHECK(member(std::array<float, 1>{0}, 9, 5) == member(doubles{0}, 1, 5));
    CHECK(member(doubles{0}, 1, 6) != member(doubles{0}, 1, 5));
    CHECK_THROWS_AS(cloud_ensemble(doubles{0}, {.count = 1}), std::invalid_argument);
}

} // namespace samples_test
