// Runs that start on the surface of an event, or only touch it.

#include <furiko/analysis/poincare.hpp>
#include <furiko/methods/taylor.hpp>

#include "running/adaptive_support.hpp"

namespace adaptive_test {

TEST_CASE("a ball that starts on its floor does not fall through") {
    with_each_method([](const auto& method) {
        for (const std::string floor : {"0", "1000.1"}) {
            std::string ball = "y'=v; v'=-2; global -1 y-" + floor;
            ball += " {v=-v/2}; init y=" + floor;
            const auto resting = run_text(ball, method, 1);
            CHECK(resting.outcome == outcome::singular);
            CHECK_THAT(resting.state[0], WithinAbs(std::stod(floor), 1e-6));
            CHECK_THAT(resting.execution.cause, ContainsSubstring("the event on y"));
            // It leaves at the speed 1, lands at t = 1, and is at its next top a quarter later.
            for (const int speed : {-2, 1}) {
                const auto thrown = run_text(ball + ", v=" + std::to_string(speed), method, 1.25);
                CHECK(thrown.events.size() == (speed < 0 ? 2 : 1));
                CHECK_THAT(thrown.state[0], WithinAbs(std::stod(floor) + 0.0625, 1e-7));
            }
        }
        CHECK(!run_text("y'=v; v'=-t; global -1 y {v=-v/2}", method, 1));
        CHECK_THAT(run_text("y'=v; v'=-2; global -1 y {v=1}", method, 0.5).state[0], WithinAbs(0.25, 1e-7));
        // An event puts it on its floor at t = 1, with the speed -2.
        CHECK_THAT(
            run_text("y'=v; v'=-2; init y=9; global -1 y {v=-v}; global 1 t-1 {y=0}", method, 2).state[0],
            WithinAbs(1, 1e-7));
    });
}

TEST_CASE("an event fires at the start only if it keeps its function from crossing") {
    with_each_method([](const auto& method) {
        CHECK_THAT(run_text("v'=2-v; global 1 v-1 {v=0}; init v=1", method, 0.5).state[0],
                   WithinAbs(2 - 2 * std::exp(-0.5), 1e-9));
        CHECK(run_text("n'=0; x'=v; v'=-x; init v=1; global 1 x {n=n+1}", method, 7).state[0] == 1);
        CHECK(run_text("n'=0; x'=v; v'=1; global 1 x {n=n+1}", method, 7).state[0] == 0);
        CHECK_THAT(run_text("x'=if(m>0.5)then(1)else(-1); m'=0; global 1 x-1 {m=0}; init x=1, m=1", method, 1)
                       .state[0],
                   WithinAbs(0, 1e-9));
        CHECK(run_text("v'=0; global 1 sin(t) {v=v+1}", method, 7).state[0] == 1);

        event<doubles> bounce{.when = [](const auto& x, const auto& /*t*/) { return x[0]; },
                              .direction = crossing::down,
                              .change = [](doubles& x, double /*t*/) { x[1] = -x[1]; }};
        const auto height = [&] {
            return integrate(parse_ode("y'=v; v'=0"), method, doubles{0, -1},
                             {.until = 1, .events = {bounce}})
                .state[0];
        };
        CHECK_THAT(height(), WithinAbs(1, 1e-12));
        bounce.stop = true;
        CHECK_THAT(height(), WithinAbs(-1, 1e-12));
    });
}

TEST_CASE("accumulated error makes no crossing of a touch") {
    with_each_method([](const auto& method) {
        for (const std::string touch : {
                 "x'=v; v'=-x; init v=1; global 1 x-1",
                 "x'=v; v'=1-x; init x=2; global -1 x",
                 "x'=v; v'=-sin(x); init x=2; global 1 x-2",
                 "x'=cos(t); global 1 x-1",
             }) {
            INFO(touch);
            const auto run = run_text("n'=0; " + touch + " {n=n+1}", method, 630);
            CHECK((run && run.state[0] == 0));
            CHECK_THAT(run.execution.reason, ContainsSubstring("in doubt"));
        }
        // The tops are at pi/2 + 2 pi k, for k up to 100.
        CHECK(run_text("n'=0; x'=v; v'=-x; init v=1; global 1 x-1+1e-6 {n=n+1}", method, 630).state[0] ==
              101);
    });
    CHECK(run_text("n'=0; x'=v; v'=-x; init v=1; global 1 x-1+1e-12 {n=n+1}", taylor{}, 630).state[0] == 101);
    CHECK(run_text("n'=0; global 1 sin(t)-1+1e-13 {n=n+1}", taylor{}, 6300).state[0] == 1003);
    CHECK(run_text("n'=0; x'=v; v'=-x; init v=1; global 1 x-1 {n=n+1}", taylor{.tolerance = 1e-4}, 630)
              .state[0] == 0);
    CHECK(
        poincare_section(parse_ode("x'=v; v'=-x"), doubles{0, 1}, {.until = 630, .component = 0, .value = 1})
            .crossings.empty());
}

TEST_CASE("a member knows from when its crossings are in doubt") {
    with_each_method([](const auto& method) {
        const auto doubt = [&](const std::string& text) {
            return static_cast<double>(last_member(text, method, 50).doubtful_event);
        };
        const std::string wave = "n'=0; x'=v; v'=-x; init v=1; global 1 ";
        for (const char* near : {"x-1", "x-1+1e-15", "x-1-1e-15"})
            CHECK_THAT(doubt(wave + near + " {n=n+1}"), WithinAbs(std::acos(0.0), 1e-3));
        CHECK(doubt("x'=1-x; global 1 x-1 {x=0}") > 15);
        for (const char* clear : {"x", "x-0.999", "x-1.001", "0*x"})
            CHECK(std::isnan(doubt(wave + clear + " {n=n+1}")));
        CHECK(std::isnan(doubt("y'=v; v'=-2; global -1 y {v=-v}; init v=1")));
        CHECK(std::isnan(doubt("n'=0; x'=v; v'=0.01; init x=1; global 1 x-1 {n=n+1}")));

        CHECK(!isnan(last_member("n'=heav(x-1); x'=v; v'=-x; init v=1", method, 5).doubtful_switch));
        CHECK(isnan(last_member("n'=abs(x); x'=v; v'=-x; init v=1", method, 50).doubtful_switch));
    });
}

} // namespace adaptive_test
