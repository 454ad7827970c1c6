#include <furiko/detail/checkpoints/snapshot.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/taylor.hpp>

#include "running/adaptive_support.hpp"

namespace adaptive_test {

using namespace furiko::literals;

TEST_CASE("an underflow that comes to matter ends the run") {
    with_each_method([](const auto& method) {
        const auto check = [&](const char* text, double until) {
            INFO(text);
            const auto run = run_text(text, method, until);
            CHECK(run.outcome == outcome::underflow);
            CHECK_THAT(run.execution.cause, ContainsSubstring("has underflowed"));
        };
        // Each is of ordinary size again at the end.
        check("y'=(t-40)*y; init y=1", 80);
        check("y'=(t+40)*y; init y=1", -80);
        check("y'=y*tanh(t-1000); init y=1", 2000);
        check("x'=(t-40)*x+30*y; y'=(t-40)*y-30*x; init x=1", 80);
        check("x'=v; v'=(t-80)*v-10000*x; init x=1", 160);
        check("y'=60*y+exp(-(t-40)^2)", 25);
    });
    CHECK(run_text("y'=-y; init y=1; global 1 sin(t+1)*heav(t-800) {y=1e100*y}", taylor{}, 830).outcome ==
          outcome::underflow);
    CHECK(run_text("y[1..40]'=(t-40)*y[j]+y1-y[j]; y[1..40](0)=1", taylor{}, 80).outcome ==
          outcome::underflow);
    CHECK(run_text("y'=-y; z'=y^0.01; init y=1", radau{}, 2000).outcome == outcome::underflow);
}

TEST_CASE("a decay that a method has ended in a wide scalar is watched too") {
    const precision_scope scope(64);
    const auto outcome_of = [](const char* text) {
        return integrate(parse_ode(text), radau{.tolerance = 1e-6_exact}, std::vector<any_bits>{1},
                         {.until = 120})
            .outcome;
    };
    CHECK(outcome_of("y'=(t-60)*y") == outcome::underflow);
    CHECK(outcome_of("y'=-t*y") == outcome::finished);
}

TEST_CASE("no sample is given once an underflow matters") {
    with_each_method([](const auto& method) {
        const auto check = [](const doubles& y, double t) {
            const double expected = std::exp(t * t / 2 - 40 * t);
            CHECK_THAT(y[0], WithinAbs(expected, 1e-5 * expected + 1e-290));
        };
        CHECK(!integrate(parse_ode("y'=(t-40)*y"), method, doubles{1}, {.until = 80, .every = 1}, check));
    });
}

TEST_CASE("an underflow that never matters is no failure") {
    with_each_method([](const auto& method) {
        const auto check = [&](const char* text, double until, double expected) {
            INFO(text);
            const auto run = run_text(text, method, until);
            CHECK(run);
            CHECK_THAT(run.state[0], WithinAbs(expected, 1e-6 * expected + 1e-290));
        };
        check("y'=-y; init y=1", 1e4, 0);
        check("y'=(t-40)*y; init y=1", 45, 0);
        check("y'=(t-36)*y; init y=1", 72, 1);
        check("x'=v; v'=-100*x-10*v; init x=1", 200, 0);
        check("c'=b-c; b'=1e6*a-b/2; a'=-a; init a=1", 3000, 0);
        check("y'=heav(t-1000)-y; init y=1", 2000, 1);
        check("y'=100*y*(1+x); x'=-x; init x=1", 1000, 0); // on an invariant plane
        check("y'=k*y; k'=0; init y=1, k=-1; global 1 t-1000 {y=0; k=200}", 1010, 0);
    });
    CHECK(run_text("y'=(t-400)*y; init y=1", taylor{}, 500));
    CHECK(run_text("y'=-1000*y; init y=1", radau{}, 1e12));
}

TEST_CASE("each member of an ensemble underflows by itself, and more bits give the answer") {
    const ode_system dip = parse_ode("y'=(t-36)*y");
    const std::vector<doubles> starts{{1}, {1e-100}, {0}, {2}, {1e-200}, {3}};
    const auto all = integrate_ensemble(dip, taylor{}, starts, {.until = 72});
    CHECK(all.failed == std::vector<std::size_t>{1, 4});
    CHECK(all.outcome == outcome::underflow);
    CHECK_THAT(all.members[5].state[0], WithinRel(3, 1e-12));
    CHECK_THAT(integrate(dip, taylor{}, starts[1], {.until = 72, .bits = 64}).state[0],
               WithinRel(1e-100, 1e-14));
}

TEST_CASE("a pause changes nothing that is known of an underflow") {
    const char* const text = "x'=(t-3)*x*8+5*y; y'=(t-3)*y*8-5*x; init x=1e-295";
    with_each_method([&](const auto& method) {
        const detail::member whole = last_member(text, method, 7);
        CHECK(!whole.underflow.errors.empty());
        CHECK(detail::encode(last_member(text, method, 7, true)) == detail::encode(whole));
    });
}

} // namespace adaptive_test
