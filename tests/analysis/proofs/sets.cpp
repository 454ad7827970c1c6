// The theorem, and lemmas 11 to 14 and 24.
#include <furiko/detail/digits/proof/interpolation.hpp>

#include "analysis/proofs/spoiled_step.hpp"

namespace proved_sets {

using namespace furiko::detail;
using proof::bound;
using proof::bounds;

TEST_CASE("a linear flow holds the extreme solutions of z' = a z + d") {
    for (const double a : {-6.0, -1.0, 0.0, 0.1, 1.0, 7.0})
        for (const double width : {0.0, 0.3})
            for (const double defect : {0.0, 1e-3}) {
                INFO(a << " +- " << width << ", defect " << defect);
                const auto found = proof::linear_flow().follow(
                    {{0, 0,
                      proof::taylor_model{.terms = {a}, .count = 1, .norm = std::abs(a), .error = width}}},
                    {1}, {defect});
                REQUIRE(found);
                const fine rate = fine(a) + width;
                const fine end = exp(rate) + (rate == 0 ? fine(defect) : defect * (exp(rate) - 1) / rate);
                CHECK_WITHIN(found->map[0], found->rest[0], end);
                CHECK_WITHIN(0.0, found->reach[0], std::max(end, fine(1)));
            }
}

TEST_CASE("a linear flow passes errors between components of very different scales") {
    const bound scale = proof::power_of_two(-3000);
    const auto entry = [](const bound& value) { return proof::taylor_model::constant(value, 0); };
    const auto found =
        proof::linear_flow().follow({{0, 1, entry(2 / scale)}, {1, 0, entry(2 * scale)}}, {0, 0}, {1, 0});
    REQUIRE(found);
    CHECK_WITHIN(0.0, found->rest[0], sinh(fine(2)) / 2);
    CHECK_WITHIN(0.0, found->rest[1] / scale, (cosh(fine(2)) - 1) / 2);
    CHECK(found->rest[1] < 2 * scale);
}

TEST_CASE("a linear flow that is cut short holds the solutions there") {
    for (const double s : {0.3, 1.0 / 3}) {
        proof::linear_flow flow;
        auto found = flow.follow({{0, 0, proof::taylor_model::constant(-2, 0)}}, {1}, {0});
        flow.cut(*found, s);
        CHECK_WITHIN(found->map[0], found->rest[0], exp(fine(s) * -2));
        CHECK(found->rest[0] < 1e-9);
    }
}

TEST_CASE("a large linear flow holds its extreme solution, and keeps its damping") {
    const std::size_t n = proof::most_full + 1;
    for (const double a : {-6.0, 0.0, 2.0})
        for (const double defect : {0.0, 0.5}) {
            // Each component is driven by the next, so the solution that starts at 1 everywhere grows by a
            // + 1. The last one has no rate.
            std::vector<proof::jacobian_entry> entries;
            for (std::size_t i = 0; i + 1 < n; ++i) {
                entries.push_back({i, i, proof::taylor_model::constant(a, 0)});
                entries.push_back({i, (i + 1) % (n - 1), proof::taylor_model::constant(1, 0)});
            }
            proof::linear_flow flow;
            auto found = flow.follow(entries, bounds(n, 1), bounds(n, defect));
            REQUIRE(found);
            const auto at = [&](double s) {
                return exp(fine(a + 1) * s) + defect * (exp(fine(a + 1) * s) - 1) / (a + 1);
            };
            CHECK_WITHIN(0.0, found->rest[0], at(1));
            CHECK_WITHIN(0.0, found->rest[n - 1], fine(1 + defect));
            CHECK_WITHIN(0.0, found->reach[0], std::max(at(1), fine(1)));
            if (defect == 0) CHECK(in_fine(found->rest[0]) < 1.001 * at(1));
            flow.cut(*found, 0.25);
            CHECK_WITHIN(0.0, found->rest[0], at(0.25));
        }
}

TEST_CASE("a set bounds every row of balls times its points") {
    for (const std::size_t n : {std::size_t{2}, proof::most_full + 1})
        for (const bool has_axes : {false, true}) {
            proof::error_set set = proof::error_set::around(bounds(n, has_axes && n == 2 ? 0 : 1));
            if (has_axes && n == 2) set.axes = {1, 0, 0, 1};
            for (const double doubt : {0.0, 4.0}) {
                const proof::sparse_row row{{0, {2, doubt}}, {1, {-3}}};
                CHECK(set.along(row, set.radii()) >= 5 + doubt);
                proof::error_set moved = set;
                moved.transform(std::vector(n, row), bounds(n));
                CHECK(moved.radii()[0] >= 5 + doubt);
            }
        }
}

TEST_CASE("a set holds its points through many maps and errors") {
    random_numbers random(5);
    for (int round = 0; round < 60; ++round) {
        const bool has_errors = round % 3 != 0, has_axes = round % 2 == 0;
        proof::error_set set = proof::error_set::around({has_axes ? 0.0 : 1.0, 0});
        if (has_axes) set.axes = {1, 0};
        fines z{1, 0};
        for (int step = 0; step < 1 + round % 7; ++step) {
            bounds map(4);
            for (bound& each : map) each = signed_fraction(random) / 3;
            // This one takes the last point to zero, but for rounding.
            if (step == 1) map[1] = -static_cast<double>(in_fine(map[0]) * z[0] / (z[1] + 1e-300));
            const bounds rest{has_errors ? 0.25 : 0, has_errors ? 0.5 : 0};
            const fines moved{in_fine(map[0]) * z[0] + in_fine(map[1]) * z[1],
                              in_fine(map[2]) * z[0] + in_fine(map[3]) * z[1]};
            for (std::size_t i = 0; i < 2; ++i) z[i] = moved[i] + in_fine(rest[i]) * (moved[i] < 0 ? -1 : 1);
            set.transform(map, rest);
            REQUIRE(proof::is_bounded(proof::largest(set.radii())));
            for (std::size_t i = 0; i < 2; ++i) CHECK_WITHIN(0.0, set.radii()[i], z[i]);
        }
    }
    // The corner of a box lies on its ellipsoid, and a sum of like sets on their sum.
    proof::error_set square = proof::error_set::around({1, 1});
    square.transform(bounds{1, 1, 0, 0}, {0, 0});
    CHECK(square.radii()[0] >= 2);
    const std::vector parts(3, proof::error_set::around({1}));
    CHECK(proof::error_set::sum_of(parts, {1, 2, 3}, {4}).radii()[0] >= 10);
    CHECK(proof::error_set::sum_of(parts, {1, 2, 3}, {0}).radii()[0] >= 6 * parts[0].radii()[0]);
}

TEST_CASE("a poor step is enclosed, or refused") {
    struct problem {
        ode_system system;
        /// From x at the time t, after h.
        std::function<fine(const fine& x, const fine& t, const fine& h)> flow;
    };
    const std::vector<problem> problems{
        {SYSTEM(1), [](const fine& x, const fine&, const fine& h) { return x + h; }},
        {SYSTEM(x[0]), [](const fine& x, const fine&, const fine& h) { return x * exp(h); }},
        {SYSTEM(x[0] * x[0]), [](const fine& x, const fine&, const fine& h) { return x / (1 - x * h); }},
        {SYSTEM(t / 3), [](const fine& x, const fine& t, const fine& h) { return x + (2 * t + h) * h / 6; }},
        {SYSTEM(cos(t / 3)), [](const fine& x, const fine& t, const fine& h) {
             return x + 3 * (sin((t + h) / 3) - sin(t / 3));
         }}};
    random_numbers random(6);
    int enclosed = 0;
    for (int round = 0; round < 300; ++round) {
        INFO("round " << round);
        const bits_scope scope(300);
        const auto& [system, flow] = problems[static_cast<std::size_t>(round) % problems.size()];
        // The solver may be wrong about the start, the time and the length, and about where it ends.
        const auto slip = [&](int kind) { return any_bits(round / 5 % 6 == kind ? 1 : 0) / 64; };
        const any_bits centre = any_bits(random.between(16, 64)) / 64, time = 20 * random.between(0, 1),
                       h = any_bits(random.between(1, 20)) / 64;
        const int order = random.between(0, 1) == 0 ? 40 : static_cast<int>(random.between(1, 4));
        const spoiled_step step(system, {centre + slip(0)}, time + slip(1),
                                {order, h + slip(2), round / 5 % 6 == 4 ? 12 : 400, 84});
        proof::step_proof checker(step.posed, exact(time), 1, 300, 300);
        checker.set_sides({}, {});
        const double radius = random.between(0, 1) == 0 ? 0 : 0.125;
        proof::error_set set{1, {0}, {radius}};
        if (checker.begin(step.polynomials, {centre}, {0}, {h}) != proof::obstacle::none) continue;
        const auto found = proof::enclose_step(checker, set.radii(), {step.polynomials.norm(0)});
        if (!std::holds_alternative<proof::enclosed_step>(found)) continue;
        ++enclosed;
        const proof::deviation& moved = std::get<proof::enclosed_step>(found).moved;
        const std::vector<proof::ball> end = step.polynomials.state_at({1});
        const any_bits finish = end[0].middle + slip(3);
        checker.carry(set, moved, end, {finish});
        for (const double side : {-radius, radius})
            CHECK_WITHIN(finish, set.radii()[0], flow(in_fine(centre) + side, in_fine(time), in_fine(h)));

        const bits_scope few(20);
        const proof::ball sample = step.polynomials.state_at({0.75, round % 2 == 0 ? 0 : 0.01})[0];
        CHECK_WITHIN(sample.middle, sample.radius, step.value(0, order, round % 2 == 0 ? 0.75 : 0.76));
    }
    CHECK(enclosed > 270);
}

TEST_CASE("a step is refused where the model as written is undefined, or changes its branch") {
    const auto verdict = [](const ode_system& system, double h, double tube) {
        const bits_scope scope(200);
        const spoiled_step step(system, {1}, 0, {8, h});
        proof::step_proof checker(step.posed, 0, 1, 200, 200);
        checker.set_sides(proof::side_list(step.posed.duties.size(), -1),
                          std::vector<bool>(step.program.switches()));
        const proof::obstacle found = checker.begin(step.polynomials, {1}, {0}, {h});
        if (found != proof::obstacle::none) return found;
        const proof::obstacle in_tube = checker.cover({tube});
        return in_tube == proof::obstacle::none && !checker.keeps_sides() ? proof::obstacle::at_surface
                                                                          : in_tube;
    };
    for (const ode_system& system :
         {SYSTEM(0 * log(x[0]) - 1), SYSTEM(0 * tan(3 * (1 - x[0]) / 2) - 1), SYSTEM(-pow(1 / x[0], 0)),
          SYSTEM(sqrt(x[0]) - pow(x[0], 0.5_exact) - 1), SYSTEM(furiko::select(x[0] < 0, -2, -1))}) {
        CHECK(verdict(system, 0.25, 0.01) == proof::obstacle::none);
        CHECK(verdict(system, 1.5, 0) != proof::obstacle::none);
        CHECK(verdict(system, 0.25, 0.9) != proof::obstacle::none);
    }
    CHECK(verdict(SYSTEM(select(x[0] > 5, log(-x[0]), -1)), 0.25, 0.01) != proof::obstacle::leaves_domain);
}

TEST_CASE("interpolation errs by no more than its bounds") {
    // 1 / (5 - w) differs from its value at 0 by at most |w| / 5 where |w| <= 4.
    const proof::line_of_starts line{{}, 4};
    const std::vector<exact> nodes{0, exact(1) / 3, 1};
    for (const int bits : {20, 200}) {
        const bits_scope scope(bits);
        const std::vector<proof::ball> weights = proof::interpolation(nodes).weights(0.7_exact);
        std::vector<std::vector<any_bits>> values;
        values.reserve(nodes.size());
        for (const exact& node : nodes) values.push_back({(1 / (5 - node)).as<any_bits>(), 1});
        const std::vector<any_bits> found = proof::interpolation::blend(weights, values);
        CHECK_WITHIN(found[0],
                     line.interpolation_error(0.2, 2) + proof::interpolation::blend_error(weights, 1),
                     fine(10) / 43);
        CHECK_WITHIN(found[1], proof::interpolation::blend_error(weights, 1), fine(1));
    }
}

} // namespace proved_sets
