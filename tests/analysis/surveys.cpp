#include "analysis/chaos_support.hpp"

#include <furiko/analysis/finite_time.hpp>
#include <furiko/analysis/lyapunov.hpp>
#include <furiko/analysis/poincare.hpp>
#include <furiko/analysis/survey.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/models/lorenz.hpp>

namespace surveys {

using namespace furiko;
using chaos::decimals, chaos::doubles, chaos::wides;
using measure = survey_measure;

auto over(const std::string& text, const survey_options<doubles>& options) {
    const ode_system system = parse_ode(text).with_events_unlisted();
    return survey(system, system.start<double>(), options);
}

grid_axis<double> along(const std::string& parameter, const exact& from, const exact& to, std::size_t count) {
    return {.parameter = parameter, .from = from, .to = to, .count = count};
}

TEST_CASE("a survey of finite-time exponents has the closed form, on any number of threads") {
    // The flow's derivative is exp(a t) times a shear by b t.
    const std::string shear = "par a=0, b=0; x'=a*x+b*y; y'=a*y";
    survey_options<doubles> options{.axes = {along("a", -300, 300, 7), along("b", 0, 4, 9)},
                                    .measure = measure::ftle,
                                    .until = 5,
                                    .threads = 1};
    const auto points = over(shear, options).value();
    REQUIRE(points.size() == 63);
    options.threads = 3;
    const auto again = over(shear, options).value();
    for (std::size_t k = 0; k < points.size(); ++k) {
        const std::size_t row = k / 9;
        CHECK(points[k].position ==
              doubles{-300 + 100 * static_cast<double>(row), static_cast<double>(k % 9) / 2});
        CHECK_THAT(points[k].value.value(),
                   WithinAbs(points[k].position[0] + std::asinh(points[k].position[1] * 5 / 2) / 5, 1e-12));
        CHECK(points[k].value == again[k].value);
    }

    const precision_scope scope(160);
    const auto backward = survey(parse_ode("x'=-x^3"), wides{0},
                                 {.axes = {{.component = 0, .from = 0.1_exact, .to = 1, .count = 2}},
                                  .measure = measure::ftle,
                                  .until = -1});
    CHECK(decimals(backward.value().at(0).value.value(), -log(any_bits(49) / 50) * 3 / 2) > 45);
    CHECK((backward.failed == 1 && !backward.points[1].value)); // it blows up
}

TEST_CASE("a survey's Lyapunov exponents hold the truth within their uncertainties") {
    const auto points =
        over("par m=1; g=m-x^2-y^2; x'=g*x-3*y; y'=g*y+x/3; init x=1e-6", {.axes = {along("m", -1, 1, 8)}})
            .value();
    for (const auto& each : points) {
        INFO(each.position[0]);
        CHECK((each.is_settled && each.uncertainty < 0.06));
        CHECK(std::abs(each.value.value() - std::min(each.position[0], 0.0)) <= each.uncertainty);
    }
    const auto chaos =
        survey(furiko::lorenz<double>(), doubles{1, 1, 1}, {.axes = {along("rho", 28, 28, 1)}}).value().at(0);
    CHECK((chaos.is_settled && std::abs(*chaos.value - 0.9056) <= chaos.uncertainty));
    // Here the motion is still growing at the end.
    CHECK(over("par m=1; x'=x*(m-x); init x=1e-30",
               {.axes = {along("m", 0.1_exact, 0.1_exact, 1)}, .until = 100})
              .unsettled == 1);
}

TEST_CASE("a spectrum finds its own transient and length") {
    for (const char* damping : {"1", "0.01"}) {
        const ode_system cycle = parse_ode(std::string("x'=v; v'=") + damping + "*(1-x^2)*v-x; init x=0.001");
        const auto found = lyapunov_spectrum(cycle, cycle.start<double>(), {.settle = true});
        CHECK((found.is_settled == true && found.kaplan_yorke_dimension == 1));
        CHECK((std::abs(found.value()[0]) <= found.uncertainties[0] && found.uncertainties[0] < 1e-3));
    }
    const auto chaos =
        lyapunov_spectrum(furiko::lorenz<double>(), doubles{1, 1, 1}, {.count = 1, .settle = true});
    CHECK((std::abs(chaos.value()[0] - 0.9056) <= chaos.uncertainties[0] && chaos.uncertainties[0] < 0.01));
    CHECK(lyapunov_spectrum(furiko::lorenz<double>(), doubles{1, 1, 1}, {.max_steps = 3000, .settle = true})
              .outcome == outcome::step_limit);
}

TEST_CASE("a survey tells rest, periods, tori and chaos apart") {
    const auto periods = over("par i=2; v'=i-v; n'=0; global 1 v-1 {v=0; n=n+1}",
                              {.axes = {along("i", 0.5_exact, 3.5_exact, 4)}, .measure = measure::period})
                             .value();
    CHECK(periods[0].attractor == attractor_kind::equilibrium);
    for (const auto& each : std::span(periods).subspan(1)) {
        CHECK(each.loops == 1);
        CHECK_THAT(each.value.value(), WithinRel(std::log(each.position[0] / (each.position[0] - 1)), 1e-12));
    }

    // Roessler's system doubles its period at c = 2.83 and 3.84, and is chaotic at 5.7.
    doubles loops;
    const std::string rossler = "par c=1; x'=-y-z; y'=x+0.2*y; z'=0.2+z*(x-c); init x=1";
    for (const auto& each :
         over(rossler, {.axes = {along("c", 2.8_exact, 4, 3)}, .measure = measure::period}).value())
        loops.push_back(each.loops);
    CHECK(loops == doubles{1, 2, 4});
    CHECK(over(rossler, {.axes = {along("c", 5.7_exact, 5.7_exact, 1)}, .measure = measure::period})
              .value()
              .at(0)
              .attractor == attractor_kind::chaotic);

    // Adler's equation locks to its drive within 1/2 of its own frequency.
    for (const auto& each : over("par w=1; q'=2-sin(q-w*t)/2",
                                 {.axes = {along("w", 1.2_exact, 2.7_exact, 4)}, .measure = measure::period})
                                .value()) {
        const bool is_locked = std::abs(each.position[0] - 2) < 0.5;
        CHECK(each.attractor == (is_locked ? attractor_kind::periodic : attractor_kind::quasiperiodic));
        if (is_locked)
            CHECK_THAT(each.value.value(), WithinRel(2 * std::numbers::pi / each.position[0], 1e-15));
    }
}

TEST_CASE("a run that creeps towards its attractor is marked") {
    for (const char* text : {"par g=1; x'=v; v'=-x-g*v+sin(t)", "par g=1; x'=v; v'=-2*x-g*v+sin(t)",
                             "par g=1; x'=v; v'=-x-g*v; init x=1", "par g=1; x'=-g*x; init x=1"}) {
        INFO(text);
        const auto found =
            over(text, {.axes = {along("g", 1e-4_exact, 1, 2)}, .measure = measure::period, .until = 3000});
        CHECK((found && found.unsettled == 1 && !found.points[0].is_settled && !found.points[0].value));
        CHECK(found.execution.warnings.at(0).kind == warning_kind::not_settled);
    }
}

TEST_CASE("a run that is leaving an unstable equilibrium has not settled, however small its seed") {
    const std::string text = "par e=0.01; x'=e*(x-x^3); y'=1-y; init x=1e-12";
    const auto basins =
        over(text, {.axes = {along("e", 1e-7_exact, 0.01_exact, 2)}, .measure = measure::basin}).value();
    CHECK(!basins[0].is_settled);
    CHECK_THAT(basins[1].state.value()[0], WithinAbs(1, 1e-7));
    const auto exponent = over(text, {.axes = {along("e", 0.001_exact, 0.001_exact, 1)}}).value().at(0);
    CHECK(std::abs(exponent.value.value() + 0.002) <= exponent.uncertainty + 1e-12);
}

TEST_CASE("a phase that turns has its period") {
    for (const auto& each :
         over("par i=2; q'=i-sin(q)", {.axes = {along("i", 2, 3, 2)}, .measure = measure::period}).value())
        CHECK_THAT(
            each.value.value(),
            WithinRel(2 * std::numbers::pi / std::sqrt(each.position[0] * each.position[0] - 1), 1e-11));
}

TEST_CASE("a limit may fall anywhere in a round") {
    for (const int until : {100, 403, 405, 810, 1300})
        CHECK(over("par a=1; x'=a*cos(t)-x/100; init x=1",
                   {.axes = {along("a", 1, 2, 2)}, .measure = measure::period, .until = until})
                  .unsettled == 2);
}

TEST_CASE("basins have one number for each attractor") {
    // The circles of radius 1 and 3 attract, and that of radius 2 parts them.
    const auto rings = over("s=x^2+y^2; g=-(s-1)*(s-4)*(s-9)/(1+s^3); x'=g*x-y; y'=g*y+x",
                            {.axes = {{.component = 0, .from = -3.5, .to = 3.5, .count = 12},
                                      {.component = 1, .from = -1, .to = 1, .count = 3}},
                             .measure = measure::basin});
    for (const auto& each : rings.value())
        CHECK(each.basin == (std::hypot(each.position[0], each.position[1]) > 2 ? 0 : 1));

    for (const auto& each :
         over("q'=w; w'=-sin(q)-w/4",
              {.axes = {{.component = 1, .from = -9, .to = 9, .count = 8}}, .measure = measure::basin})
             .value())
        CHECK(each.basin == 0);
    // The wells move with the parameter, and keep their numbers.
    for (const auto& each :
         over("par m=1; x'=m*x-x^3",
              {.axes = {{.component = 0, .from = -1, .to = 1, .count = 4}, along("m", 1, 2, 6)},
              .measure = measure::basin})
             .value())
        CHECK(each.basin == (each.position[0] < 0 ? 0 : 1));
    // Two copies of Lorenz's attractor, one in each well.
    for (const auto& each : over("u'=u-u^3; x'=10*(y-x); y'=x*(28-z)-y; z'=x*y-8/3*z; init x=1",
                                 {.axes = {{.component = 0, .from = -1.5, .to = 1.5, .count = 4}},
                                 .measure = measure::basin,
                                 .component = 3})
                                .value())
        CHECK((each.attractor == attractor_kind::chaotic && each.basin == (each.position[0] < 0 ? 0 : 1)));
}

TEST_CASE("a survey streams its points in order, can be cancelled, and refuses what it would ignore") {
    const furiko::lorenz<double> model;
    doubles seen;
    const auto cut = survey(model, doubles{1, 1, 1},
                            {.axes = {along("rho", 1, 100'000, 100'000)},
                             .measure = measure::ftle,
                             .until = 0.001_exact,
                             .cancelled = [&] { return !seen.empty(); }},
                            [&](const auto& point) { seen.push_back(point.position[0]); });
    CHECK((cut.outcome == outcome::cancelled && cut.points.empty() && seen.size() < 100'000));
    CHECK((std::is_sorted(seen.begin(), seen.end()) && seen.back() == static_cast<double>(seen.size())));
    CHECK(survey(model, doubles{1, 1, 1}, {.axes = {along("rho", 28, 29, 2)}, .max_steps = 10}).outcome ==
          outcome::step_limit);
    CHECK_THROWS_WITH(
        survey(model, doubles{1, 1, 1}, {.axes = {along("rho", 1, 2, 2)}, .measure = measure::ftle}),
        ContainsSubstring(".until"));
    CHECK_THROWS_WITH(survey(model, doubles{1, 1, 1}, {.axes = {along("rho", 1, 2, 2)}, .component = 0}),
                      ContainsSubstring("periods and basins"));
    CHECK_THROWS_AS(survey(model, doubles{1, 1, 1}, {.axes = {along("r", 1, 2, 2)}}), std::invalid_argument);
}

TEST_CASE("a stroboscopic section has the states at the multiples of its period") {
    const precision_scope scope(160);
    for (const int digits : {0, 30}) {
        const auto found = poincare_section(
            parse_ode("x'=-x"), exact_state<wides>{1},
            {.from = 1, .until = 2.2_exact, .transient = 0.4_exact, .digits = digits, .period = 0.25_exact});
        REQUIRE(found.value().size() == 3);
        for (std::size_t k = 0; k < 3; ++k) {
            const auto& hit = found.crossings[k];
            CHECK(hit.time == 1.5 + any_bits(k) / 4);
            CHECK(abs(hit.state[0] - exp(1 - hit.time)) <=
                  (digits == 0 ? any_bits(1e-46) : hit.radius.value()[0] + 1e-47));
        }
    }
}

TEST_CASE("Rössler's system has no torus, though some window of its chaos looks like one") {
    const auto points =
        over("par a=0.2, c=5; x'=-y-z; y'=x+a*y; z'=0.2+z*(x-c); init x=1, y=1",
             {.axes = {along("c", parse("5.5"), 6, 20), along("a", parse("0.17"), parse("0.2"), 20)},
              .measure = measure::period})
            .value();
    for (const auto& each : points) CHECK(each.attractor != attractor_kind::quasiperiodic);
}

} // namespace surveys
