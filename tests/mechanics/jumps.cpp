// What the derivatives of a Lagrangian or a Hamiltonian do not show: its jumps, switches and domains.

#include "support/catch.hpp"

#include <furiko/analysis/enclose.hpp>
#include <furiko/mechanics/hamiltonian.hpp>
#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/methods/verlet.hpp>
#include <furiko/run/ensemble.hpp>

namespace jumps_test {

using namespace furiko;
using namespace furiko::literals;
using point = std::array<double, 2>;
using formula = expression (*)(const expression& q, const expression& v, const expression& t);

#define OF_QVT(...)                                                                                          \
    []([[maybe_unused]] const expression& q, [[maybe_unused]] const expression& v,                           \
       [[maybe_unused]] const expression& t) -> expression { return __VA_ARGS__; }

auto lagrangian(formula potential) {
    return from_lagrangian<double, 1>(
        [=](auto q, auto v, auto t) { return v[0] * v[0] / 2 - potential(q[0], v[0], t); });
}
auto hamiltonian(formula potential) {
    return from_hamiltonian<double, 1>(
        [=](auto q, auto p, auto t) { return p[0] * p[0] / 2 + potential(q[0], p[0], t); });
}

TEST_CASE("a Lagrangian or a Hamiltonian that jumps is refused") {
    for (const formula wall : std::initializer_list<formula>{
             OF_QVT(select(q > 0, 10, 0)), OF_QVT(select(q * q > 1e6, 1e-30, 0)),
             OF_QVT(copysign(1 + q * q, q - t)), OF_QVT(select(q > 3 && v > 5, q, 0)),
             OF_QVT(select(q > 1, q, 1 + 1e-20_exact))}) {
        CHECK_THROWS_WITH(lagrangian(wall), ContainsSubstring("the Lagrangian jumps where"));
        CHECK_THROWS_WITH(hamiltonian(wall), ContainsSubstring("the Hamiltonian jumps where"));
    }
    CHECK_THROWS_WITH(lagrangian(OF_QVT(select(q > 2, 10, 0))), ContainsSubstring("where q[0] - 2 changes"));
    CHECK_THROWS_WITH(lagrangian(OF_QVT(abs(v))), ContainsSubstring("a momentum"));
    CHECK_THROWS_WITH(lagrangian(OF_QVT(select(t > 1, -v * v, 0))), ContainsSubstring("a momentum"));
}

TEST_CASE("a wall that is flat for now is refused when it rises") {
    const auto flat = from_lagrangian<double, 1>(
        [](auto q, auto v, auto /*t*/, const auto& p) {
            return p[1] * v[0] * v[0] - select(q[0] > 0, p[0], 0);
        },
        {.parameters = {{"height", 0}, {"mass", 1}}});
    CHECK_NOTHROW(with_parameter(flat, "mass", 2));
    CHECK_THROWS_WITH(with_parameter(flat, "height", 10), ContainsSubstring("jumps"));
    CHECK_THROWS(integrate_ensemble(flat, taylor{}, std::vector(2, point{-1, 1}),
                                    {.until = 2, .parameters = {{"height", {0, 10}}}}));
}

TEST_CASE("a kink is no jump") {
    const auto check = [](formula potential, double until, double expected) {
        CHECK_THAT(integrate(lagrangian(potential), taylor{}, point{-1, 1}, {.until = until}).state[0],
                   WithinAbs(expected, 1e-13));
        CHECK_THAT(integrate(hamiltonian(potential), taylor{}, point{-1, 1}, {.until = until}).state[0],
                   WithinAbs(expected, 1e-13));
    };
    const double half_turn = std::acos(-1.0);
    check(OF_QVT(abs(q)), 3 * std::sqrt(3.0) - 1, 0);
    check(OF_QVT(pow(max(q, 0), 2) / 2), 2 + half_turn, -1);
    check(OF_QVT(select(q > 0, 1, 0) * q * q / 2), 2 + half_turn, -1);
    check(OF_QVT(select(t > 1, q, 0)), 3, 0);
    // The branches meet only to within the rounding of these doubles.
    check(OF_QVT(select(q > 0.1, q - 0.3 + 0.2, 0)), 4.1, -0.9);
}

TEST_CASE("the equations keep the domain of their Lagrangian") {
    const auto check = [](const auto& model) {
        CHECK(integrate(model, taylor{}, point{-1, 0}, {.until = 1}).outcome == outcome::not_finite);
        CHECK(integrate(model, rk4{0.125}, point{-1, 0}, {.until = 1}).outcome == outcome::not_finite);
        CHECK(integrate(model, verlet{0.125}, point{1, 0}, {.until = 1}));
        CHECK(!enclose(model, point{-1, 0}, {.until = 1}));
        CHECK(enclose(model, point{1, 0}, {.until = 1}));
    };
    check(lagrangian(OF_QVT(-log(q))));
    check(hamiltonian(OF_QVT(-log(q))));
    const auto beyond_one = lagrangian(OF_QVT(select(q > 1, log(q), 0)));
    CHECK(integrate(beyond_one, taylor{}, point{-1, 1}, {.until = 1.5}).state[0] == 0.5);
}

TEST_CASE("a proof sees a switch that the equations have lost") {
    const auto model = lagrangian(OF_QVT(select(t > 1, 1, 0) + select(q > 0, q + 1 - q, 1)));
    CHECK(enclose(model, point{-1, 1}, {.until = 0.5}));
    CHECK_THAT(enclose(model, point{-0.25, 1}, {.until = 0.5}).execution.reason,
               ContainsSubstring("is continuous there"));
    const auto spring = enclose(lagrangian(OF_QVT(pow(max(q, 0), 2) / 2)), point{-1, 1}, {.until = 2});
    CHECK((spring && std::abs(spring.state[0] - std::sin(1.0)) < 1e-15));
}

#undef OF_QVT

} // namespace jumps_test
