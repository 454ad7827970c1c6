#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/bin_bits.hpp>
#include <furiko/interop/odeint.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/run/ensemble.hpp>

#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/integrate/integrate_n_steps.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>

using namespace furiko::literals;

namespace {

namespace odeint = boost::numeric::odeint;
using state_type = std::vector<double>;

// x'' = -x, in the shapes that Odeint's systems take.
void as_function(const state_type& x, state_type& dxdt, const double /*t*/) {
    dxdt[0] = x[1];
    dxdt[1] = -x[0];
}

struct as_counting_functor {
    int calls = 0;
    void operator()(const state_type& x, state_type& dxdt, double t) {
        ++calls;
        as_function(x, dxdt, t);
    }
};

struct as_state_template {
    double stiffness = 1;
    template <class State>
    void operator()(const State& x, State& dxdt, const double /*t*/) {
        dxdt[0] = x[1];
        dxdt[1] = -stiffness * x[0];
    }
};

struct as_full_template {
    template <class State, class Deriv, class Time>
    void operator()(const State& x, Deriv& dxdt, Time /*t*/) const {
        const typename State::value_type& position = x[0];
        dxdt[0] = x[1];
        dxdt[1] = -position;
    }
};

} // namespace

TEST_CASE("Odeint's systems run unchanged, and give what Odeint gives") {
    const state_type start{1, 0};
    state_type expected = start;
    odeint::integrate_n_steps(odeint::runge_kutta4<state_type>(), as_function, expected, 0.0, 0.125, 16);
    const auto check = [&](auto&& system) {
        CHECK(stepping::gap(furiko::integrate(system, furiko::rk4{0.125}, start, {.until = 2}).state,
                            expected) < 1e-15);
    };
    as_counting_functor functor;
    check(as_function);
    check(functor);
    CHECK(functor.calls == 0); // a copy ran, as under Odeint
    check(std::ref(functor));
    CHECK(functor.calls == 64);
    check(as_state_template{});

    const auto all = furiko::integrate_ensemble(as_state_template{}, furiko::rk4{0.125},
                                                std::vector(5, start), {.until = 2, .threads = 2});
    CHECK(all.execution.path == furiko::path::plain);
    CHECK(stepping::gap(all.members[4].state, expected) < 1e-15);
    CHECK_THROWS_WITH(furiko::integrate(as_function, furiko::taylor{}, start, {.until = 2}),
                      ContainsSubstring("not generic"));
}

TEST_CASE("an Odeint system that is a template gets the engine and Taylor") {
    using real = furiko::any_bits;
    const furiko::precision_scope scope(512);
    const boost::array<real, 2> start{{1, 0}};
    const auto check = [&](const auto& system) {
        const auto run = furiko::integrate(system, furiko::taylor{}, start, {.until = 2});
        CHECK(run.execution.path == furiko::path::engine);
        CHECK(abs(run.state[0] - cos(real(2))) < 1e-150);
    };
    check(as_full_template{});
    const furiko::autonomous promised(as_state_template{});
    check(promised);

    const auto rk4_on = [&](furiko::path path) {
        return furiko::integrate(promised, furiko::rk4{0.1_exact}, start, {.until = 1, .path = path}).state;
    };
    CHECK(stepping::gap(rk4_on(furiko::path::plain), rk4_on(furiko::path::engine)) < 1e-150);
}

TEST_CASE("a time of type double is never recorded as a constant") {
    const state_type start{1, 0};
    CHECK_THROWS_WITH(furiko::integrate(as_state_template{}, furiko::taylor{}, start, {.until = 1}),
                      ContainsSubstring("furiko::autonomous"));
    const furiko::autonomous broken_promise(
        [](const auto& x, auto& dxdt, double t) { dxdt[0] = x[0] * std::cos(t); });
    CHECK_THROWS_WITH(furiko::integrate(broken_promise, furiko::taylor{}, start, {.until = 1}),
                      ContainsSubstring("not finite"));
}

TEST_CASE("our models run under Odeint's steppers") {
    const furiko::lorenz<double> model;
    const state_type start{1, 1, 1};
    state_type x = start;
    odeint::integrate_adaptive(odeint::make_controlled<odeint::runge_kutta_dopri5<state_type>>(1e-12, 1e-12),
                               furiko::to_odeint<state_type>(model), x, 0.0, 1.0, 0.01);
    CHECK(stepping::gap(x, furiko::integrate(model, furiko::taylor{}, start, {.until = 1}).state) < 1e-9);

    // The model is rebuilt for 512 bits, where 8/3 has all its digits.
    using real = furiko::bin_bits<512>;
    using wide_state = std::array<real, 3>;
    wide_state y{1, 1, 1};
    const wide_state ours = stepping::after(furiko::lorenz<real>(), furiko::rk4{0.01_exact}, y, 1);
    odeint::integrate_n_steps(odeint::runge_kutta4<wide_state, real>(), furiko::to_odeint<wide_state>(model),
                              y, real(0), real(1) / 100, 100);
    CHECK(stepping::gap(y, ours) < 1e-145);
}
