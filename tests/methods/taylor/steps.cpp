// Problems on which the last terms of a series say nothing about its error.

#include <furiko/analysis/digits.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/cart_pendulum.hpp>

#include "methods/taylor/hard_problems.hpp"

TEMPLATE_TEST_CASE("a flat start does not pass for rest", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    check_result(solve<TestType>(SYSTEM(pow(t, 4) * (1 - t)), {0}, {.until = 1}), truth(1) / 30);
    // sin^4 is 3/8 - cos(2 pi t)/2 + cos(4 pi t)/8, and each term has its own forced wave.
    const truth square = true_pi() * true_pi();
    const truth forced =
        (truth(3) / 8 - 1 / (2 * (1 - 4 * square)) + 1 / (8 * (1 - 16 * square))) * (1 - cos(truth(10)));
    check_result(solve<TestType>(SYSTEM(x[1], -x[0] + pow(sin(furiko::pi<expression>() * t), 4)), {0, 0},
                                 {.until = 10}),
                 forced);
    check_result(solve<TestType>(SYSTEM(pow(t, 1000)), {0}, {.until = 1}), truth(1) / 1001, 1);
    check_result(solve<TestType>(SYSTEM(sqrt(t)), {0}, {.until = 9}), 18);
    check_result(solve<TestType>(SYSTEM(furiko::select(t > 5, pow(t - 5, 200), 0)), {0}, {.until = 6}),
                 truth(1) / 201);
    check_result(solve<TestType>(SYSTEM(furiko::select(t > 0.7_exact, sqrt(t - 0.7_exact), 0)), {0},
                                 {.until = 1.7_exact}),
                 truth(2) / 3);
}

TEMPLATE_TEST_CASE("no pulse hides within a step", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    const truth area = sqrt(true_pi() / log(truth(2)));
    check_result(solve<TestType>(SYSTEM(pow(2, -pow(t - 50, 2))), {1}, {.until = 100}), 1 + area);
    check_result(solve<TestType>(SYSTEM(pow(2, -pow(t - 50, 2))), {0}, {.until = 100}), area);
    check_result(solve<TestType>(SYSTEM(1 / (1 + t * t)), {0}, {.until = 1'000'000'000}),
                 atan(truth(1'000'000'000)));
    // Far from these pulses a double overflows, or the slope is all rounding.
    check_result(solve<TestType>(SYSTEM(1 / pow(cosh(t - 5000), 2)), {1}, {.until = 10'000}), 3);
    check_result(solve<TestType>(SYSTEM(1 / (1 + exp(1e10_exact * (5 - t)))), {1}, {.until = 10}), 6);
    check_result(solve<TestType>(SYSTEM(-expm1(-pow(t - 20, 2))), {0}, {.until = 40}), 40 - sqrt(true_pi()));

    const auto far = solve<TestType>(SYSTEM(exp(-pow(t - 1e9_exact, 2))), {1}, {.until = 2e9_exact});
    check_result(far, 1 + sqrt(true_pi()));
    CHECK(far.steps < 300);
}

TEMPLATE_TEST_CASE("steps cross points that have no series", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    // Hertz's contact lasts 2 (5/4)^(2/5) (2/5) B(2/5, 1/2), wherever the wall is.
    const truth fifths = truth(2) / 5;
    const truth contact = 2 * pow(truth(5) / 4, fifths) * fifths * tgamma(fifths) * sqrt(true_pi()) /
                          tgamma(fifths + truth(1) / 2);
    check_result(solve<TestType>(SYSTEM(x[1], pow(max(-x[0], 0), 1.5)), {1, -1}, {.until = 6}), 5 - contact);
    check_result(solve<TestType>(SYSTEM(x[1], pow(max(1 - x[0], 0), 1.5)), {2, -1}, {.until = 6}),
                 6 - contact);
    check_result(solve<TestType>(SYSTEM(cbrt(x[1] - 1), 1), {0, 0}, {.until = 9}), truth(45) / 4);
    check_result(solve<TestType>(SYSTEM(hypot(t - 1, 0)), {0}, {.until = 3}), truth(5) / 2);
    check_result(solve<TestType>(SYSTEM(sqrt(1 - pow(sin(t), 2))), {0}, {.until = 3}), 2 - sin(truth(3)));
    check_result(solve<TestType>(SYSTEM(sqrt(1 - t * t)), {0}, {.from = -1, .until = 1}), true_pi() / 2);
    check_result(solve<TestType>(SYSTEM(acos(max(-1, min(1, t - 2)))), {0}, {.until = 4}), 2 * true_pi());
    // Torricelli's tank runs empty at t = 2, and stays so.
    const auto tank = solve<TestType>(SYSTEM(-sqrt(x[0])), {1}, {.until = 3});
    CHECK((tank && tank.state[0] == 0));

    // These three are from mpmath's quadrature at 60 digits. The first crosses a branch cut twice.
    check_result(solve<TestType>(SYSTEM(atan2(0.999_exact - sin(t), -3)), {0}, {.until = 3}),
                 truth("8.53188538237640194368089880826835676227674"));
    check_result(solve<TestType>(SYSTEM(furiko::select(abs(x[1]) < 1, exp(-1 / (1 - x[1] * x[1])), 0), 1),
                                 {1, -2.1_exact}, {.until = 4}),
                 1 + truth("0.443993816168079437823048921170552663761202"));
    check_result(solve<TestType>(SYSTEM(pow(t, t)), {0}, {.until = 1}),
                 truth("0.783430510712134407059264386526975469407682"));
}

// The values are from mpmath's quadrature at 60 digits.
TEMPLATE_TEST_CASE("a removable 0/0 is cancelled", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    check_result(solve<TestType>(SYSTEM((t - 1.1_exact) / (1 - exp(1.1_exact - t))), {0},
                                 {.from = 0.1_exact, .until = 3.1_exact}),
                 truth("3.99139920333186842052116293902067003551099"));
    check_result(solve<TestType>(SYSTEM((1 - cos(t)) / (t * t)), {0}, {.from = -1.3_exact, .until = 3}),
                 truth("1.80581726535583454097955321850473207543531"));
    check_result(solve<TestType>(SYSTEM(sin(t) / t), {0}, {.until = 3}),
                 truth("1.84865252799946825639773025111197324516451"));
    // Here the quotient drives its own operands.
    check_result(solve<TestType>(SYSTEM(x[0] / (1 - exp(-x[0]))), {-1},
                                 {.until = furiko::parse("2.63716550762394318445099289101786035940705")}),
                 2);
    // These start on the root, or have a step that does, and something reads the quotient.
    check_result(solve<TestType>(SYSTEM(t / (exp(t) - 1)), {0}, {.until = 1}),
                 truth("0.777504634112248276417586545425710507192477"));
    check_result(solve<TestType>(SYSTEM(sqrt(sin(t) / t)), {0}, {.until = 1}),
                 truth("0.972354932375101225664702908024676343694475"));
    check_result(solve<TestType>(SYSTEM(pow((1 - cos(t)) / (t * t), 1.5)), {0}, {.from = -1, .until = 1}),
                 truth("0.67858047581729736608277422782174155336142"));
    // Langevin's function is a difference of poles, and the direction of a vector has no series at all.
    check_result(solve<TestType>(SYSTEM(1 / tanh(t) - 1 / t), {0}, {.from = -1, .until = 2}),
                 log(sinh(truth(2)) / 2 / sinh(truth(1))));
    check_result(solve<TestType>(SYSTEM(x[1], -x[0] / abs(x[0])), {0.5_exact, 0}, {.until = 2}), -0.5);
    check_result(solve<TestType>(SYSTEM(x[1], -x[0] / sqrt(x[0] * x[0])), {0.5_exact, 0}, {.until = 2}),
                 -0.5);
    // From afar a narrow notch looks like a double root.
    check_result(solve<TestType>(SYSTEM(pow(t - 1, 2) / (pow(t - 1, 2) + 1e-40_exact)), {0}, {.until = 2}),
                 2 - truth("2e-20") * atan(truth("1e20")));
    check_result(solve<TestType>(SYSTEM(pow(t - 1, 2) / (pow(t - 1, 2) + 1e-16_exact)), {0}, {.until = 2}),
                 2 - truth("2e-8") * atan(truth("1e8")));
    // A pole is not removable, however small its residue is beside the rest.
    check_ending(solve<TestType>(SYSTEM((t - 1 + 1e-9_exact) / (t - 1)), {0}, {.until = 2}),
                 furiko::outcome::singular, 1, full_decimals<TestType>());
}

TEMPLATE_TEST_CASE("a run ends where its rates have no bound or no value", "", double, any_bits) {
    using furiko::outcome;
    const furiko::precision_scope scope(128);
    const double full = full_decimals<TestType>();
    check_ending(solve<TestType>(SYSTEM(1 / (1 - x[0])), {0}, {.until = 2}), outcome::singular, 0.5, full);
    check_ending(solve<TestType>(SYSTEM(1, 1 / pow(1 - x[0], 2)), {0, 0}, {.until = 2}), outcome::singular, 1,
                 full - 1);
    for (const exact& tolerance : {1e-13_exact, 1e-9_exact, 1e-8_exact, 1e-7_exact, 1e-6_exact})
        check_ending(integrate(SYSTEM(x[0] / (1 - t)), furiko::taylor{.tolerance = tolerance},
                               std::vector<TestType>(1, 1), {.until = 2}),
                     outcome::singular, 1, 5);
    check_ending(solve<TestType>(SYSTEM(tan(t)), {0}, {.until = 2}), outcome::singular, true_pi() / 2, full);
    check_ending(solve<TestType>(SYSTEM(1 + 1e-60_exact * sqrt(1 - t)), {0}, {.until = 2}),
                 outcome::not_finite, 1, full);
}

TEMPLATE_TEST_CASE("a late start and a fast one cost no digits", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    check_result(solve<TestType>(SYSTEM(1e50_exact / x[0]), {1'000'000}, {.from = 1, .until = 2}),
                 sqrt(truth("1e12") + truth("2e50")));
    check_result(solve<TestType>(SYSTEM(x[1], -x[0]), {1, 0}, {.from = 1e40_exact, .until = 1e40_exact + 1}),
                 cos(truth(1)));
    const auto none = solve<TestType>(SYSTEM(x[0]), {1}, {.from = 0.1_exact, .until = 0.1_exact});
    CHECK((none && none.steps == 0 && none.state[0] == 1));

    const truth late = 1'700'000'000;
    const auto driven =
        solve<TestType>(SYSTEM(30 * cos(30 * t)), {2},
                        {.from = 1'700'000'000, .until = 1'700'000'002, .keep_solution = true});
    check_result(driven, 2 + sin(30 * (late + 2)) - sin(30 * late));
    CHECK(decimals_of(driven.solution(1700000000.1_exact)[0],
                      exact(truth(2 + sin(30 * late + 3) - sin(30 * late)))) > full_decimals<TestType>());

    // The same drive, with its phase in place of the late start, gives -0.25732.
    const furiko::cart_pendulum<TestType> cart({.f0 = 100, .w = 30});
    const auto run = [&](const exact& from) {
        return integrate(cart, furiko::taylor{}, std::array<TestType, 4>{},
                         {.from = from, .until = from + 2});
    };
    const auto from_phase = run(exact(truth(fmod(30 * late, 2 * true_pi()) / 30)));
    CHECK(decimals_of(from_phase.state[0], -0.25732_exact) > 5);
    check_result(run(1'700'000'000), truth(exact(from_phase.state[0])), 1);
}

TEST_CASE("digits that are confirmed for a hard problem are right") {
    const auto check_digits = [](const ode_system& system, const exact& start, int until,
                                 const truth& value) {
        const auto run = integrate_to_digits(system, furiko::exact_state<std::vector<any_bits>>{start},
                                             {.until = until, .digits = 15});
        CHECK((run && run.digits >= 15));
        CHECK(decimals_of(run.state[0], exact(value)) >= run.digits);
    };
    check_digits(SYSTEM(pow(t, 4) * (1 - t)), 0, 1, truth(1) / 30);
    check_digits(SYSTEM(pow(2, -pow(t - 50, 2))), 1, 100, 1 + sqrt(true_pi() / log(truth(2))));
    check_digits(SYSTEM(atan2(0.999_exact - sin(t), -3)), 0, 3,
                 truth("8.53188538237640194368089880826835676227674"));
}

TEST_CASE("no pulse hides from members in lanes") {
    const furiko::precision_scope scope(200);
    const auto line =
        furiko::offset_ensemble(std::vector<any_bits>{1, 20}, {.count = 6, .offset = 1, .component = 1});
    const auto all = integrate_ensemble_to_digits(SYSTEM(exp(-pow(t - x[1], 2)), 0), line,
                                                  {.until = 50, .digits = 20, .interpolate = false});
    REQUIRE(all);
    for (const auto& each : all.members)
        CHECK(decimals_of(each.state[0], exact(truth(1 + sqrt(true_pi())))) >= 20);
}

TEMPLATE_TEST_CASE("an operand that rests at the edge of a domain gives its own value or none", "", double,
                   any_bits) {
    const furiko::precision_scope scope(128);
    check_result(solve<TestType>(SYSTEM(1 + pow(x[1], x[2]), 0, 0), {0, 0, 2}, {.until = 2}), 2);
    check_result(solve<TestType>(SYSTEM(pow(x[0], x[1]), 0), {-1, 2}, {.until = 1}), -0.5);
    check_result(solve<TestType>(SYSTEM(1 + atan2(x[1], x[2]), x[2], -x[1]), {0, 0, 0}, {.until = 2}), 2);
    check_result(
        solve<TestType>(SYSTEM(furiko::select(0 < x[1], min(x[0] / x[1], 1), 3), 0), {1, 0}, {.until = 2}),
        7);
    check_result(
        solve<TestType>(SYSTEM(sqrt(13 * t - 1.3_exact)), {1}, {.from = 0.1_exact, .until = 1.4_exact}),
        1 + truth(2.6_exact) * sqrt(truth(16.9_exact)) / 3);
    CHECK(solve<TestType>(SYSTEM(log(x[0])), {0}, {.until = 2}).outcome == furiko::outcome::not_finite);
}
