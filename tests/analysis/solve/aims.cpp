// What solve does for a caller who names the aim, the samples or the dense output.
#include "support/catch.hpp"

#include <furiko/analysis/solve.hpp>
#include <furiko/io/ode_text.hpp>

namespace solve_aims {

using namespace furiko;
using doubles = std::vector<double>;

TEST_CASE("an aim is met with no further work, also beyond the scalar") {
    const ode_system oscillator = parse_ode("x'=v; v'=-x");
    const auto loose = solve(oscillator, doubles{1, 0}, {.until = 100, .aim = 1e-4});
    CHECK((!loose.proved && loose.execution.bits == 53));
    CHECK(std::abs(loose.state[0] - std::cos(100.0)) < loose.error[0]);
    CHECK(loose.error[0] < 1e-4);

    const auto decay = solve(parse_ode("x'=-x"), doubles{1}, {.until = 50, .aim = 1e-37});
    CHECK(std::abs(decay.state[0] - std::exp(-50.0)) < 1e-36);
    CHECK((decay.error[0] < 1e-37 && !decay.missed_at));
    CHECK_THROWS(solve(oscillator, doubles{1, 0}, {.until = 1, .absolute = 1e-9}));
}

TEST_CASE("an absolute error lets a called model pass a component that is all rounding error") {
    const auto noisy = untraced([](const doubles& /*x*/, double t) { return doubles{1 - std::cos(t)}; });
    const auto run =
        solve(noisy, doubles{0}, {.until = 1, .max_steps = 10'000, .aim = 1e-8, .absolute = 1e-14});
    CHECK(std::abs(run.value()[0] - (1 - std::sin(1.0))) < run.error[0]);
    CHECK(run.error[0] < 1e-8);
}

TEST_CASE("samples at the steps crowd where the motion is quick, and fill a single step") {
    doubles times;
    const auto see = [&](const doubles& /*x*/, double t) { times.push_back(t); };
    CHECK(solve(parse_ode("x'=1e6*(1-x)"), doubles{0}, {.until = 1000, .every_step = true}, see));
    CHECK((times[1] < 1e-5 && times.back() == 1000 && times.size() < 2000));

    times.clear();
    const event<doubles> ground{.when = [](const auto& x, const auto& /*t*/) { return x[0]; }, .stop = true};
    CHECK(solve(parse_ode("x'=v; v'=-2"), doubles{1, 0},
                {.until = -1e9, .events = {ground}, .every_step = true}, see));
    CHECK((times.size() == 65 && times[32] == -0.5 && times.back() == -1));
}

TEST_CASE("solve keeps the solution of its last pass, whose steps are polynomials") {
    const auto run = solve(parse_ode("x'=(t-40)*(x-1)/8"), doubles{2}, {.until = 80, .keep_solution = true});
    REQUIRE((run.solution && run.execution.bits > 53));
    const auto truth = [](double t) { return 1 + std::exp(t * (t - 80) / 16); };
    CHECK(std::abs(run.solution(79.5)[0] - truth(79.5)) < 1e-10);
    const auto steps = run.solution.steps();
    const solution_step<doubles>& step = steps.at(steps.size() - 2);
    double sum = 0;
    for (std::size_t k = step.terms.size(); k-- > 0;) sum = sum / 2 + step.terms[k][0];
    CHECK(std::abs(sum - truth(step.time + step.length / 2)) < 1e-10);
    CHECK(!solve(parse_ode("x'=1"), doubles{0}, {.until = 1}).solution);
}

} // namespace solve_aims
