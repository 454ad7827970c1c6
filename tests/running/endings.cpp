#include "running/adaptive_support.hpp"

#include <furiko/methods/taylor.hpp>

namespace adaptive_test {

TEST_CASE("a run that fails names its cause in the terms of the model") {
    with_each_method([](const auto& method) {
        const auto check = [&](const char* text, const char* cause) {
            INFO(text);
            const auto run = run_text(text, method, 20);
            CHECK(!run);
            CHECK_THAT(run.execution.cause, ContainsSubstring(cause));
            CHECK_THAT(run.execution.reason, ContainsSubstring(cause));
        };
        check("x'=sign(x*y-1); y'=0; init x=1, y=1", "the switch on x*y - 1");
        check("y'=v; v'=-9.81; global -1 y+1 {v=-0.9*v}", "the event on y + 1 fires");
        check("x'=-1/x; init x=1", "the divisor x reaches zero");
        check("y'=1/x; x'=x^2; init x=1", "x blows up");
        check("x'=sqrt(1-t)", "sqrt(1 - t)");
        check("x'=ln(x-1)", "log(x - 1) is outside its domain");
        CHECK(run_text("x'=1/(1+x)", method, 1).execution.cause.empty());
    });
}

TEST_CASE("Taylor takes no pole for a 0/0, however near the two roots are") {
    for (const char* text :
         {"x'=sin(t-1)/(t-1-1e-17)", "x'=sin(t-1)/(t-1+1e-60)", "x'=(exp(t-1)-1)/(t-1-1e-17)",
          "x'=sin(u-1)/(u-1-1e-17); u'=1", "x'=(1-cos(t-1))/(t-1-1e-17)^2", "x'=sin(t-1)^2/(t-1-1e-30)^2"}) {
        INFO(text);
        const auto run = run_text(text, taylor{}, 2);
        CHECK(run.outcome == outcome::singular);
        CHECK_THAT(run.time, WithinAbs(1, 1e-12));
        CHECK_THAT(run.execution.cause, ContainsSubstring("divisor"));
    }
    const double sine_integral = 0.946083070367183015; // Si(1)
    CHECK_THAT(run_text("x'=sin(t-1)/(t-1-1e-17)", taylor{}, 1).state[0], WithinAbs(sine_integral, 1e-14));
    for (const char* text : {"x'=sin(t-1-1e-17)/(t-1-1e-17)", "x'=sin(u)/(t-1); u'=1; init u=-1"})
        CHECK_THAT(run_text(text, taylor{}, 2).state[0], WithinAbs(2 * sine_integral, 1e-14));
    // These two roots differ only by the rounding of a double.
    const auto rounded = [](const auto& /*x*/, const auto& t) {
        return std::array{sin(0.1 * t - 1) / (t - 10)};
    };
    CHECK_THAT(integrate(rounded, taylor{}, std::array{0.0}, {.until = 20}).state[0],
               WithinAbs(2 * sine_integral, 1e-14));
}

} // namespace adaptive_test
