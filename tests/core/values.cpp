#include "support/catch.hpp"

#include <furiko/core.hpp>
#include <furiko/models/lorenz.hpp>
#include <sstream>

namespace {

namespace core = furiko::core;
using furiko::any_bits;
using furiko::exact;
using furiko::outcome;
using namespace furiko::literals;

// From tables.
const exact e_to_60 = furiko::parse("2.718281828459045235360287471352662497757247093699959574966968");
const exact root_of_2 = furiko::parse("1.414213562373095048801688724209698078569671875376948073176680");

core::model growth() { return furiko::parse_ode("par a=1; x'=a*x; aux twice=2*x; init x=1"); }

exact off(const core::real& x, const exact& truth) { return abs(x.exact_value() - truth); }

struct midpoint {
    exact dt;
    static constexpr bool is_explicit = true;
    static std::string name() { return "midpoint"; }

    template <class Model, class State, class T>
    static State step(const Model& f, const State& x, const T& t, const T& h) {
        return {x[0] + h * f(State{x[0] + h / 2 * f(x, t)[0]}, t + h / 2)[0]};
    }
};

} // namespace

TEST_CASE("a result of the core carries its own bits") {
    const core::model model = growth();
    const auto solved = [&] { return core::solve(model, model.start(180), {.until = 1}); };
    const core::solve_result result = solved();
    const auto kept =
        core::integrate(model, furiko::taylor{}, model.start(180), {.until = 1, .keep_solution = true});
    const std::string text = to_string(result.state[0]), middle = to_string(kept.solution(0.5_exact)[0]);
    CHECK(off(result.value()[0], e_to_60) < 1e-52_exact);
    CHECK(abs(furiko::parse(middle) * furiko::parse(middle) - e_to_60) < 1e-52_exact);

    const furiko::precision_scope narrow(20);
    CHECK(result.state[0].bits() == 180);
    CHECK(to_string(result.state[0]) == text);
    CHECK(exact(result.state[0].as<any_bits>()) == result.state[0].exact_value());
    CHECK(to_string(kept.solution(0.5_exact)[0]) == middle);
    CHECK(solved().state == result.state);
    CHECK(off(model.columns(result.state, result.time)[0], 2 * e_to_60) < 1e-51_exact);
}

TEST_CASE("every built-in method runs in double and at more bits, and so does one's own") {
    const core::model spring = furiko::parse_ode("x'=v; v'=-x; init x=1");
    for (const core::catalogue_method& each : core::built_in_methods())
        for (const int bits : {53, 80}) {
            INFO(each.name << " at " << bits);
            const bool is_fixed = each.settings[0] == "dt";
            const core::method method = core::built_in_method(
                each.name, {.dt = is_fixed ? std::optional(0.001_exact) : std::nullopt});
            const auto end = core::integrate(spring, method, spring.start(bits), {.until = 1});
            CHECK_THAT(end.value()[0].as<double>(),
                       WithinAbs(std::cos(1), each.name == "euler" ? 1e-3 : 1e-6));
        }
    // One step of the midpoint rule gives 1 + h + h^2 / 2.
    for (const int bits : {53, 200}) {
        const core::starts line = core::offset_ensemble(growth().start(bits), {.count = 3, .offset = 1});
        CHECK(core::integrate(growth(), midpoint{1}, line[0], {.until = 1}).state[0].exact_value() ==
              2.5_exact);
        const auto all = core::integrate_ensemble(growth(), midpoint{1}, line, {.until = 1});
        CHECK((all.execution.path == furiko::path::engine &&
               all.members[2].state[0].exact_value() == 7.5_exact));
    }
    CHECK_THROWS_WITH(core::built_in_method("taylor", {.dt = 1}), ContainsSubstring("takes no setting dt"));
    CHECK_THROWS_WITH(core::built_in_method("rk4"), ContainsSubstring("needs its step"));
    CHECK_THROWS_WITH(core::built_in_method("rk5"), ContainsSubstring("euler|heun|rk4"));
}

TEST_CASE("the core and a typed call give the same bits") {
    const core::model model = core::built_in(" Lorenz", "RHO=20+8");
    const furiko::precision_scope scope(150);
    const furiko::exact_state<std::array<any_bits, 3>> start{1, 0.1_exact, 1};
    const auto typed = integrate(furiko::lorenz<any_bits>(), furiko::taylor{}, start, {.until = 5});
    const auto result = core::integrate(model, furiko::taylor{}, {{1, 0.1_exact, 1}, 150}, {.until = 5});
    for (std::size_t i = 0; i < 3; ++i) CHECK(result.state[i].as<any_bits>() == typed.state[i]);
    for (const core::catalogue_model& each : core::built_in_models()) {
        const core::model own = core::built_in(each.name);
        CHECK(own.start(53).size() == own.names().size());
    }
    CHECK((model.component("Z") == 2 && model.component("1") == 1 && model.parameter_name("Beta") == "beta"));
}

TEST_CASE("observers and events of the core") {
    std::ostringstream text;
    furiko::csv_writer table(text, {"x"});
    std::vector<core::real> errors;
    const core::event halving{.when = [](const auto& x, const auto& /*t*/) { return x[0] - 2; },
                              .direction = furiko::crossing::up,
                              .reset = [](auto& x, const auto& /*t*/) { x[0] = 1; }};
    const auto result =
        core::solve(growth(), growth().start(53), {.until = 1, .every = 1, .events = {halving}},
                    {table, [&](const core::state& /*x*/, const core::real& /*t*/, const core::state& error) {
                         errors.push_back(error[0]);
                     }});
    CHECK_THAT(text.str(), StartsWith("t,x\n0,1\n1,1.359140914229"));
    CHECK((errors.size() == 2 && errors[1].as<double>() < 1e-10));
    CHECK_THAT(result.events.at(0).time.as<double>(), WithinAbs(std::log(2), 1e-14));
}

TEST_CASE("a formula is exact if it is rational, and otherwise a proof covers its rounding") {
    CHECK((core::evaluate("2^-3 + 1/3") == exact(11) / 24 && core::evaluate("2^-3 + 1/3").type_bits() == 0));
    CHECK(abs(core::evaluate("sqrt(2)") - root_of_2) < 1e-59_exact);
    CHECK(core::evaluate_list("atan2(1, 1), max(1, 2)").size() == 2);
    CHECK(core::assignments("a=1,2, b = min(1,2)") ==
          std::vector<std::pair<std::string, std::string>>{{"a", "1,2"}, {"b", " min(1,2)"}});
    for (const char* wrong : {"", "1,5", "2*pie", "1/0", "sqrt(-1)", "sin(pi)", "1; x'=2", "t", "nan"})
        CHECK_THROWS_AS(core::evaluate(wrong), std::invalid_argument);

    const core::model still = furiko::parse_ode("x'=0");
    const auto digits = [&](const char* formula, int bits) {
        return core::integrate_to_digits(still, {{core::evaluate(formula, bits)}, 400},
                                         {.until = 1, .digits = 55});
    };
    CHECK(off(digits("sqrt(2)", 300).state[0], root_of_2) < 1e-55_exact);
    CHECK_THROWS_WITH(digits("sqrt(2)", 100), ContainsSubstring("rounded"));
    CHECK_THROWS_WITH(digits("1+exp(-100)", 100), ContainsSubstring("rounded"));
}

TEST_CASE("a sweep finds the maxima that each value settles to") {
    const core::model cycle =
        furiko::parse_ode("par m=1; x'=x*(m-x^2-y^2)-y; y'=y*(m-x^2-y^2)+x; init x=0.5");
    const auto points = core::sweep(cycle, [](const core::model& each) { return each.start(53); },
                                    {.parameter = "m", .values = {1, 4}, .transient = 50, .duration = 13})
                            .value();
    CHECK(points.size() >= 4);
    for (const core::sweep_point& each : points)
        CHECK_THAT(each.value.as<double>(), WithinRel(std::sqrt(each.parameter.as<double>()), 1e-12));
}

TEST_CASE("every long job can be limited and cancelled, and then has no value") {
    const core::model lorenz = core::built_in("lorenz");
    const core::start start = lorenz.start(53);
    for (const bool cancels : {false, true}) {
        const auto check = [&](const char* name, auto options, const auto& call) {
            INFO(name << (cancels ? " cancelled" : " limited"));
            if (cancels)
                options.cancelled = [] { return true; };
            else
                options.max_steps = 3;
            const auto result = call(options);
            CHECK(result.outcome == (cancels ? outcome::cancelled : outcome::step_limit));
            CHECK(result.execution.bits >= 53);
            CHECK_THROWS_WITH(result.value(), ContainsSubstring(to_string(result.outcome)));
        };
        const core::starts two = core::offset_ensemble(start, {.count = 2, .offset = 1});
        check("integrate", core::run_options{.until = 50},
              [&](auto o) { return core::integrate(lorenz, furiko::taylor{}, start, o); });
        check("ensemble", core::run_options{.until = 50},
              [&](auto o) { return core::integrate_ensemble(lorenz, furiko::rk4{0.01_exact}, two, o); });
        check("solve", core::solve_options{.until = 50},
              [&](auto o) { return core::solve(lorenz, start, o); });
        check("digits", core::digits_options{.until = 50, .digits = 9},
              [&](auto o) { return core::integrate_to_digits(lorenz, start, o); });
        check("all digits", core::digits_options{.until = 50, .digits = 9},
              [&](auto o) { return core::integrate_ensemble_to_digits(lorenz, two, o); });
        check("enclose", core::enclose_options{.until = 9},
              [&](auto o) { return core::enclose(lorenz, start, o); });
        check("lyapunov", core::lyapunov_options{.until = 50},
              [&](auto o) { return core::lyapunov_spectrum(lorenz, start, o); });
        check("finite time", core::finite_time_options{.until = 50},
              [&](auto o) { return core::finite_time_exponents(lorenz, start, o); });
        check("sensitivity", core::sensitivity_options{.until = 9},
              [&](auto o) { return core::integrate_sensitivity(lorenz, start, o); });
        check("section", core::poincare_options{.until = 50, .component = 0},
              [&](auto o) { return core::poincare_section(lorenz, start, o); });
        check("horizon", core::horizon_options{.until = 50},
              [&](auto o) { return core::find_horizon(lorenz, furiko::taylor{}, start, o); });
        check("orbit", core::orbit_options{.period = 1.56_exact},
              [&](auto o) { return core::find_periodic_orbit(lorenz, start, o); });
        check("search", core::orbit_search_options{.loops = 2, .steps = 5000},
              [&](auto o) { return core::search_periodic_orbits(lorenz, start, o); });
        check("branch", core::orbit_options{.period = 1.56_exact}, [&](auto o) {
            return core::follow_periodic_orbit(lorenz, start, o, {.parameter = "rho", .until = 29});
        });
        check("survey", core::survey_options{.axes = {{.component = 0, .from = 1, .to = 2, .count = 2}}},
              [&](auto o) { return core::survey(lorenz, start, o); });
        check("sweep", core::sweep_options{.parameter = "rho", .values = {28}}, [&](auto o) {
            return core::sweep(
                lorenz, [&](const auto&) { return start; }, o);
        });
    }
}

TEST_CASE("warnings are values, and an option that would be ignored is refused") {
    const auto kinds = [](const auto& result) {
        std::vector<furiko::warning_kind> all;
        for (const furiko::warning& each : result.execution.warnings) all.push_back(each.kind);
        return all;
    };
    using kind = furiko::warning_kind;
    const core::model slipped =
        furiko::ode_system([](const auto& x, const auto& /*t*/) { return std::array{0.1 * x[0]}; }, {"x"});
    const core::model stiff = furiko::parse_ode("x'=-1e5*(x-cos(t))"),
                      ball = furiko::parse_ode("x'=-1; init x=1; global -1 x {x=1}");
    CHECK(kinds(core::integrate(growth(), furiko::taylor{}, growth().start(99), {.until = 1})).empty());
    CHECK(kinds(core::integrate(slipped, furiko::taylor{}, {{1}, 99}, {.until = 1})) ==
          std::vector{kind::rounded_number});
    CHECK(kinds(core::lyapunov_spectrum(slipped, {{1}, 99}, {.until = 1})) ==
          std::vector{kind::rounded_number});
    CHECK(kinds(core::integrate(stiff, furiko::taylor{}, stiff.start(53), {.until = 1})) ==
          std::vector{kind::stiffness});
    CHECK(kinds(core::integrate_to_digits(ball, ball.start(53), {.until = 1.5_exact, .digits = 9})).empty());
    const core::model unsure = furiko::parse_ode("x'=sqrt(x)");
    CHECK(kinds(core::integrate_to_digits(unsure, unsure.start(53), {.until = 1, .digits = 9})) ==
          std::vector{kind::no_proof});

    const furiko::cluster two{0, 2, [](auto&&...) { return std::vector<std::string>(2); }};
    CHECK_THROWS_WITH(core::integrate(ball, furiko::taylor{}, ball.start(53), {.until = 1, .cluster = two}),
                      ContainsSubstring(".cluster"));
    CHECK_THROWS_WITH(
        core::integrate_to_digits(ball, ball.start(53), {.until = 1, .digits = 9, .cluster = two}),
        ContainsSubstring(".cluster"));
}
