#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/simulation.hpp>

#include "methods/taylor/taylor_support.hpp"

namespace systems {

using doubles = std::vector<double>;
using wides = std::vector<any_bits>;

TEST_CASE("a system gives the bits of the model that it was made from") {
    const furiko::precision_scope scope(150);
    const furiko::triple_pendulum<double> model({.l = {1, 0.7_exact, 0.3_exact}, .g = 9.81_exact});
    const ode_system system(model, {"a", "b", "c", "da", "db", "dc"});
    const auto check = [&]<class State>(const auto& method, const State& start) {
        CHECK(integrate(system, method, start, {.until = 1}).state ==
              integrate(model, method, start, {.until = 1}).state);
    };
    const doubles start{1, 2, 3, 0, 0.5, 0};
    check(furiko::rk4{0.01_exact}, start);
    check(furiko::gauss_legendre{0.01_exact}, start);
    check(furiko::taylor{}, start);
    check(furiko::taylor{}, wides(start.begin(), start.end()));
    CHECK(system.energy(start) == model.energy(start));
    CHECK(system.geometry(start).rods.size() == 3);
    CHECK((system.names()[3] == "da" && system.parameters().name(6) == "g"));
}

TEST_CASE("a system can be built at run time, outlives its model, and drives a simulation") {
    const auto decays = [](std::size_t count) {
        std::vector<std::string> names;
        for (std::size_t i = 1; i <= count; ++i) names.push_back("n" + std::to_string(i));
        return ode_system(
            [&](const std::vector<expression>& x, const expression& /*t*/) {
                std::vector<expression> rates;
                for (std::size_t i = 0; i < count; ++i) rates.push_back(-x[i] / (i + 1));
                return rates;
            },
            names);
    };
    const ode_system system = decays(4);
    CHECK_THAT(solve<double>(system, {1, 1, 1, 1}, {.until = 4}).state[3], WithinRel(std::exp(-1), 1e-15));
    furiko::simulation run(system, furiko::rk4{0.01}, doubles(4, 1));
    REQUIRE(run.advance(2) == furiko::outcome::finished);
    CHECK_THAT(run.state()[1], WithinRel(std::exp(-1), 1e-10));
    CHECK_THROWS_WITH(solve<double>(system, {1, 1}, {.until = 1}), ContainsSubstring("4"));
}

TEST_CASE("a system's parameters can change, unless its model hides them") {
    const ode_system lorenz(furiko::lorenz<double>(), {"x", "y", "z"});
    CHECK(with_parameter(lorenz, "rho", 5)(doubles{1, 0, 0}, 0)[1] == 5);
    CHECK(lorenz(doubles{1, 0, 0}, 0)[1] == 28);

    const furiko::parametric_model hiding(
        furiko::parameter_set<double>{{"k", 2}},
        [](const auto& x, const auto& /*t*/, const auto& p) { return std::array{p.exact_value(0) * x[0]}; });
    const ode_system fixed(hiding, {"x"});
    CHECK(fixed(doubles{3}, 0)[0] == 6);
    CHECK_THROWS_WITH(with_parameter(fixed, "k", 3), ContainsSubstring("exact_value"));
}

TEST_CASE("a system refuses bad names and a model that cannot be recorded") {
    const furiko::lorenz<double> lorenz;
    CHECK_THROWS_WITH(ode_system(lorenz, {"x", "y", "x"}), ContainsSubstring("two components are named"));
    CHECK_THROWS_WITH(ode_system(lorenz, doubles(3), {"x"}), ContainsSubstring("1 names for 3"));
    CHECK_THROWS_WITH(SYSTEM(x[0] < 0 ? x[0] : t), ContainsSubstring("can be recorded, but"));
    CHECK_THROWS_WITH(SYSTEM(x[0]).energy(doubles{1}), ContainsSubstring("no energy"));
}

TEST_CASE("rates in a tuple may be constants") {
    const auto fall = [](const auto& x, const auto& /*t*/) { return std::tuple{x[1], -9.81_exact, 1}; };
    const std::array<double, 3> start{};
    CHECK_THAT(integrate(fall, furiko::rk4{0.5}, start, {.until = 2}).state[0], WithinRel(-19.62, 1e-15));
    CHECK_THAT(integrate(fall, furiko::taylor{}, start, {.until = 2}).state[2], WithinRel(2.0, 1e-15));
}

TEMPLATE_TEST_CASE("a member with its own parameters runs as the model with those would", "", double,
                   any_bits) {
    const furiko::precision_scope scope(150);
    using state = std::vector<TestType>;
    const furiko::triple_pendulum<TestType> model;
    const std::vector<state> starts(3, {1, 2, 3, 0, 0, 0});
    const std::vector<furiko::member_parameter<TestType>> varied{{"l2", {0.3_exact, exact(1) / 7, 2}},
                                                                 {"g", {9.81_exact, 0.1_exact, 3}}};
    const auto compare = [&](const auto& method, furiko::path path, double wanted) {
        const auto all = integrate_ensemble(model, method, starts,
                                            {.until = 0.5_exact, .path = path, .parameters = varied});
        for (std::size_t i = 0; i < starts.size(); ++i) {
            const auto own =
                with_parameter(with_parameter(model, "l2", varied[0].values[i]), "g", varied[1].values[i]);
            const auto alone = integrate_ensemble(own, method, starts, {.until = 0.5_exact, .path = path});
            for (std::size_t c = 0; c < 6; ++c)
                CHECK(decimals_of(all.members[i].state[c], exact(alone.members[0].state[c])) >= wanted);
        }
    };
    compare(furiko::rk4{0.01_exact}, furiko::path::engine, HUGE_VAL);
    compare(furiko::rk4{0.01_exact}, furiko::path::plain, HUGE_VAL);
    compare(furiko::taylor{}, furiko::path::automatic, full_decimals<TestType>() - 2);

    const auto run = [&](const furiko::member_parameter<TestType>& given) {
        return integrate_ensemble(model, furiko::taylor{}, starts, {.until = 1, .parameters = {given}});
    };
    CHECK_THROWS_WITH(run({"g", {1, 2}}), ContainsSubstring("2 values for 3 members"));
    CHECK_THROWS_WITH(run({"l1", {1, 2, -1}}),
                      ContainsSubstring("member 2: the parameter l1 must be positive"));
    CHECK_THROWS_WITH(run({"G", {1, 2, 3}}), ContainsSubstring("no parameter"));
}

} // namespace systems
