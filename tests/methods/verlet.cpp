#include "support/catch.hpp"
#include "support/stepping.hpp"

#include <furiko/methods/verlet.hpp>
#include <furiko/models/henon_heiles.hpp>
#include <furiko/run/ensemble.hpp>

using namespace furiko::literals;
using furiko::any_bits;
using stepping::after, stepping::gap;

TEST_CASE("one Verlet step, for each way to write a model") {
    using state = std::array<double, 2>;
    const auto check = [](const auto& model) {
        CHECK(after(model, furiko::verlet{0.5}, state{1, 1}, 0.5_exact) == state{11. / 8, 13. / 32});
    };
    check([](const auto& x, const auto&) { return std::array{x[1], -x[0]}; });
    check([](const state& x, double) { return state{x[1], -x[0]}; });
    check([](const auto& x, auto& rates, const auto&) { rates = {x[1], -x[0]}; });
}

TEST_CASE("Verlet takes momenta in place of velocities") {
    const auto heavy = [](const auto& x, const auto&) { return std::array{x[1] / 4, -x[0]}; };
    CHECK(gap(after(heavy, furiko::verlet{0.1, 8}, std::array{1.0, 0.0}, 2),
              std::array{std::cos(1.0), -2 * std::sin(1.0)}) < 1e-14);
}

TEST_CASE("Verlet retraces its path, and the engine takes the same steps") {
    const furiko::henon_heiles<any_bits> model;
    const std::array<any_bits, 4> start{0, -0.1_exact, 0.49_exact, 0};
    for (const int order : {2, 8}) {
        const furiko::verlet method{0.25_exact, order};
        auto x = after(model, method, start, 5);
        const auto on_engine =
            furiko::integrate(model, method, start, {.until = 5, .path = furiko::path::engine});
        CHECK(on_engine.execution.path == furiko::path::engine);
        CHECK(gap(on_engine.state, x) < 1e-148);
        x = after(model, method, std::array{x[0], x[1], -x[2], -x[3]}, 5);
        CHECK(gap(std::array{x[0], x[1], -x[2], -x[3]}, start) < 1e-148);
    }
}

TEST_CASE("Verlet refuses a model that it does not suit") {
    using state = std::vector<double>;
    const auto refused = [](const auto& model, const state& start, const std::string& cause) {
        CHECK_THROWS_WITH(after(model, furiko::verlet{0.1}, start, 1), ContainsSubstring(cause));
    };
    const auto damped = [](const auto& x, const auto&) {
        return std::array{x[1], (1 - x[0] * x[0]) * x[1] - x[0]};
    };
    refused(damped, {1, 0}, "do not depend on the velocities");
    refused(furiko::untraced(damped), {1, 0}, "do not depend on the velocities");
    const auto growth = [](const auto& x, const auto&) { return x; };
    refused(growth, {1, 1}, "positions, then velocities");
    refused(growth, {1, 1, 1}, "3 components");
    CHECK_THROWS_WITH(after(growth, furiko::verlet{0.1, 3}, state{1, 1}, 1),
                      ContainsSubstring("2, 4, 6 or 8"));
}
