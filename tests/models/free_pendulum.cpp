// The figures of the four experiments come from an independent implementation.

#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/methods/projected.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/models/cart_pendulum.hpp>
#include <furiko/models/free_pendulum.hpp>
#include <numbers>

using namespace furiko::literals;
using furiko::any_bits;
using stepping::after, stepping::gap;

namespace {

using cart = furiko::cart_pendulum<double>;
using bob_on_rod = furiko::free_pendulum<double>;
const double root_10 = std::sqrt(10.0);

/// The state after each millisecond.
std::vector<cart::state> cart_history(const cart& model, const cart::state& start, int seconds) {
    std::vector<cart::state> all;
    stepping::sample(model, furiko::rk4{1e-3}, start, 1e-3, 1000 * seconds,
                     [&](const auto& x, double) { all.push_back(x); });
    return all;
}

double largest_of(const std::vector<cart::state>& history, std::size_t component) {
    double largest = 0;
    for (const auto& x : history) largest = std::max(largest, std::abs(x[component]));
    return largest;
}
double swing_degrees(const std::vector<cart::state>& history) {
    return largest_of(history, 1) * 180 / std::numbers::pi;
}

} // namespace

TEST_CASE("a kicked bob shares its energy with the cart") {
    const cart model;
    const auto history = cart_history(model, {0, 0, 0, 2 * root_10}, 5);
    CHECK_THAT(swing_degrees(history), WithinAbs(144.90, 0.005));
    std::size_t period = 1;
    while (!(history.at(period - 1)[1] < 0 && history.at(period)[1] >= 0)) ++period;
    CHECK_THAT(static_cast<double>(period), WithinAbs(3253, 1));
    double share = 0; // of the kick's 20 J
    for (std::size_t i = 0; i < period; ++i)
        share += 5 * history[i][2] * history[i][2] / 20 / static_cast<double>(period);
    CHECK_THAT(share, WithinAbs(0.10, 0.02));
    CHECK_THAT(model.energy(history.back()), WithinAbs(10, 1e-8));
}

TEST_CASE("the driven cart") {
    const auto strong = cart_history(cart({.f0 = 100}), {}, 5);
    const auto over = std::find_if(strong.begin(), strong.end(),
                                   [](const auto& x) { return std::abs(x[1]) > std::numbers::pi; });
    CHECK_THAT(static_cast<double>(over - strong.begin()), WithinAbs(2189, 1));
    CHECK_THAT(swing_degrees(cart_history(cart({.f0 = 10}), {}, 50)), WithinAbs(91.4, 0.05));
    const auto centred = cart_history(cart({.f0 = 100}), {0, 0, -root_10, root_10}, 5);
    CHECK_THAT(swing_degrees(centred), WithinAbs(107.8, 0.05));
    CHECK_THAT(largest_of(centred, 0), WithinAbs(1, 0.25));
}

TEST_CASE("an upright bob stays behind a pushed cart") {
    const auto rates = cart({.M = 1, .m = 0.1})({0, std::numbers::pi, 0, 0}, 0, 10);
    CHECK(gap(rates, std::array{0.0, 0.0, 10.0, 10.0}) < 1e-14);
}

TEST_CASE("the vector form and the angle form agree, under a force that depends on time and state") {
    const auto by_angle =
        cart({.M = 3, .m = 2, .L = 0.7, .g = 9, .f0 = 4, .w = 2}).pushed_by([](const auto& x, const auto& t) {
            return t - 5 * x[0] - x[2];
        });
    const auto by_vectors =
        bob_on_rod({.M = 3, .m = 2, .L = 0.7, .g = 9, .f0 = 4, .w = 2})
            .pushed_by([](const auto& x, const auto& t) {
                return std::array{t - 5 * x[0] - x[6], t, 1000 * t}; // the rail takes up y and z
            });
    const std::array start{0.5, 2.0, -1.0, 3.0};
    const auto planar = after(by_angle, furiko::rk4{1e-4}, start, 2);
    const auto spatial = after(by_vectors, furiko::rk4{1e-4}, by_vectors.from_planar(start), 2);
    CHECK(gap(by_vectors.from_planar(planar), spatial) < 1e-9);
    CHECK_THAT(by_vectors.energy(spatial), WithinAbs(by_angle.energy(planar), 1e-8));
    CHECK(gap(by_vectors.geometry(spatial).bobs.at(0), by_angle.geometry(planar).bobs.at(0)) < 1e-9);
    CHECK_THAT(by_vectors.joints(spatial)[1][2], WithinAbs(by_angle.joints(planar)[1][1], 1e-9));
}

TEST_CASE("in three dimensions the cart follows its track") {
    const bob_on_rod::state start{0, 0, 0, 0, 0, -1, 0, 0, 0, 2, 2, 0};
    const bob_on_rod plane({.track = furiko::track::plane}), rail;
    CHECK(gap(plane.joints(after(plane, furiko::rk4{1e-3}, start, 5))[0], std::array{0.89906, 0.89906, 0.0}) <
          5e-6);
    CHECK(gap(rail.joints(after(rail, furiko::rk4{1e-3}, start, 5))[0], std::array{0.92450, 0.0, 0.0}) <
          5e-6);
    CHECK(plane(start, 0, {0, 0, 1000})[8] == 0);
}

TEST_CASE("the rod's tension may be negative") {
    const bob_on_rod model({.m = 2});
    CHECK_THAT(model.tension(model.from_planar({0, 0, 0, 3}), 0), WithinRel(2 * (10 + 9.0), 1e-14));
    CHECK_THAT(model.tension(model.from_planar({0, std::numbers::pi, 0, 0}), 0), WithinRel(-20.0, 1e-14));
}

TEST_CASE("the rod's length drifts slowly, and projection restores it") {
    for (const bob_on_rod& model : {bob_on_rod(), bob_on_rod({.f0 = 100})}) {
        const auto start = model.from_planar({0, 0, 0, model.parameters()[4] == 0 ? 2 * root_10 : 0});
        const auto drifted = after(model, furiko::rk4{0.005}, start, 50);
        CHECK(std::abs(model.residual(drifted).length) > 1e-9);
        CHECK(std::abs(model.residual(drifted).length) < 0.05);
        const auto kept = model.residual(after(model, furiko::projected{furiko::rk4{0.005}}, start, 50));
        CHECK(std::abs(kept.length) + std::abs(kept.rate) < 1e-13);
    }
    const bob_on_rod model({.track = furiko::track::plane});
    const bob_on_rod::state wrong{1, 2, 0, 2, 4, -1, 1, -1, 0, 3, 1, 2};
    const auto right = model.project(wrong);
    for (const std::size_t i : {0U, 1U, 6U, 7U})
        CHECK_THAT(10 * right[i] + right[i + 3], WithinAbs(10 * wrong[i] + wrong[i + 3], 1e-13));
    CHECK(gap(model.project(right), right) < 1e-14);
}

TEST_CASE("the default frequency is right to the working precision") {
    const auto model = furiko::model_cast<any_bits>(cart({.M = 1, .g = 2, .f0 = 1}));
    CHECK(gap(std::array{model({0, 0, 0, 0}, 1)[2]}, std::array{sin(sqrt(any_bits(2)))}) < 1e-150);
}

TEST_CASE("an impossible cart is refused") {
    CHECK_THROWS_WITH(cart({.M = 0}), ContainsSubstring("M must be positive"));
    CHECK_THROWS_WITH(bob_on_rod({.L = -1}), ContainsSubstring("L must be positive"));
    CHECK_THROWS_WITH(cart()(std::vector<double>(3), 0), ContainsSubstring("4 were expected"));
    CHECK_THROWS_WITH(bob_on_rod()(std::vector<double>(4), 0), ContainsSubstring("12 were expected"));
}
