#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/euler.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/heun.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/projected.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/models/free_pendulum.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/mpfr.hpp>
#include <furiko/run/integrate.hpp>

using namespace furiko::literals;
using furiko::any_bits, furiko::exact;
using stepping::after, stepping::gap, stepping::off;

namespace {

/// An adaptive method keeps to `max_step` if it may make any error.
template <class Method>
Method unchecked(const exact& h, Method method = {}) {
    method.tolerance = 0.5_exact;
    method.absolute = 1e9_exact;
    method.max_step = h;
    return method;
}

template <class Model, class Method, class Start>
auto end_of(const Model& model, const Method& method, const Start& start, const exact& duration) {
    if constexpr (furiko::fixed_step_method<Method>)
        return stepping::after(model, method, start, duration);
    else
        return integrate(model, method, start, {.until = duration}).state;
}

/// Halving the step shrinks the change in the result 2^order times.
template <class Model, class Start, class Make>
void check_order(int order, const Model& model, const Start& start, const exact& dt, int steps,
                 const Make& make) {
    const auto end = [&](int parts) { return end_of(model, make(dt / parts), start, steps * dt); };
    const auto middle = end(2);
    INFO(make(dt).name() << " at " << furiko::bits_of<furiko::detail::scalar_t<Start>>() << " bits");
    CHECK_THAT(std::log2(gap(end(1), middle) / gap(middle, end(4))), WithinAbs(order, 0.3));
}

/// A driven pendulum, so that a wrong time at a stage shows too.
const auto driven = [](const auto& x, const auto& t) {
    return std::array{x[1], furiko::sin_cos(t + 1).second - furiko::sin_cos(x[0]).first};
};

const auto linear_spring = [](const auto& x, const auto& /*t*/) { return std::array{x[1], -x[0]}; };

furiko::dopri5 unchecked_dopri5(const exact& h) { return unchecked<furiko::dopri5>(h); }

template <class State>
void check_every_method(const exact& dt, int steps, int highest_order) {
    const furiko::exact_state<State> start{1, 0.5_exact};
    const auto check = [&](int order, const auto& make) {
        if (order <= highest_order) check_order(order, driven, start, dt, steps, make);
    };
    check(1, [](const exact& h) { return furiko::euler{h}; });
    check(2, [](const exact& h) { return furiko::heun{h}; });
    check(4, [](const exact& h) { return furiko::rk4{h}; });
    for (const int order : {2, 4, 6, 8})
        check(order, [=](const exact& h) { return furiko::verlet{h, order}; });
    for (const exact& beta : {exact(0), exact(1) / 6, exact(1) / 4})
        check(2, [=](const exact& h) { return furiko::newmark{h, beta}; });
    check(1, [](const exact& h) { return furiko::newmark{h, 0.3_exact, 0.9_exact}; });
    for (const int stages : {1, 2, 3, 4, 5})
        check(2 * stages, [=](const exact& h) { return furiko::gauss_legendre{h, stages}; });
    // Dormand and Prince made their error of order 5 so small that at long steps only a linear model shows
    // it.

    if constexpr (std::floating_point<typename State::value_type>)
        check_order(5, linear_spring, start, 0.5_exact, 200, unchecked_dopri5);
    else
        check(5, unchecked_dopri5);
    for (const int stages : {1, 2, 3, 4, 5})
        check(2 * stages - 1, [=](const exact& h) { return unchecked(h, furiko::radau{.stages = stages}); });
}

} // namespace

TEST_CASE("every method converges at its order in the processor's scalars") {
    check_every_method<std::array<float, 2>>(0.1_exact, 10, 2);
    check_every_method<std::vector<double>>(0.1_exact, 10, 6);
    check_every_method<std::array<long double, 2>>(0.1_exact, 10, 8);
}

// A coefficient that had passed through double would show at so small a step.
TEST_CASE("every method converges at its order at 512 bits") {
    check_every_method<std::vector<any_bits>>(1e-12_exact, 1, 10);
    check_every_method<std::array<furiko::bin_bits<512>, 2>>(1e-12_exact, 1, 10);
    check_every_method<std::vector<furiko::gmp_bits<512>>>(1e-12_exact, 1, 10);
    check_every_method<std::array<furiko::mpfr_bits<512>, 2>>(1e-12_exact, 1, 10);
}

TEST_CASE("the order holds where the forces depend on the velocities") {
    const furiko::triple_pendulum<any_bits> triple;
    const std::array<any_bits, 6> start{0.3_exact, -1.2_exact, 2.5_exact, 0.7_exact, -1.1_exact, 1.9_exact};
    check_order(4, triple, start, 1e-9_exact, 2, [](const exact& h) { return furiko::rk4{h}; });
    check_order(2, triple, start, 1e-9_exact, 2, [](const exact& h) { return furiko::newmark{h}; });
    check_order(6, triple, start, 1e-9_exact, 2, [](const exact& h) { return furiko::gauss_legendre{h, 3}; });

    const furiko::free_pendulum<any_bits> free({.f0 = 10});
    check_order(4, free, free.from_planar({0, 1, 2, 3}), 1e-9_exact, 2,
                [](const exact& h) { return furiko::projected{furiko::rk4{h}}; });
}

TEST_CASE("high orders find the period of the pendulum") {
    // 4 K(sin(0.65)), by the arithmetic-geometric mean
    const exact& period = 7.01925031184454654977054183800315793906684565630731955607279_exact;
    const auto pendulum = [](const auto& x, const auto&) {
        return std::array{x[1], -furiko::sin_cos(x[0]).first};
    };
    const std::array<furiko::mpfr_bits<512>, 2> start{1.3_exact, 0};
    CHECK(gap(after(pendulum, furiko::gauss_legendre{period / 24, 20}, start, period), start) < 1e-50);
    CHECK(gap(after(pendulum, furiko::verlet{period / 500, 8}, start, period), start) < 1e-19);
}
