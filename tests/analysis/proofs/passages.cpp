// Lemmas 18 to 23 and 25, on sets so wide that no term of their bounds is negligible.
#include <furiko/detail/analysis/orbits/existence.hpp>
#include <furiko/detail/digits/proof/crossing.hpp>
#include <furiko/detail/digits/proof/picard_step.hpp>
#include <furiko/io/ode_text.hpp>

#include "analysis/proofs/spoiled_step.hpp"

namespace proved_passages {

using namespace furiko::detail;
using proof::bounds;

proof::problem posed_from(const std::string& text, int bits = 200) {
    return proof::pose(furiko::parse_ode(text).recorded(), bits);
}

TEST_CASE("a piece of a series holds its values") {

    const bits_scope scope(300);
    for (const ode_system& system : {SYSTEM(exp(t)), SYSTEM(t * t * t), SYSTEM(1 / (2 - t))})
        for (const int order : {3, 12, 60}) {
            const spoiled_step step(system, {0}, 0, {order, 1.5, 300, 200});
            proof::residuals misses(step.program);
            misses.set_flags({});
            misses.update(step.polynomials);
            proof::series_errors errors(step.program, misses);
            errors.update(step.polynomials, bounds(step.program.rates.size()));
            const node_id rate = step.program.rates[0];
            for (const double width : {0.0, 1e-9, 0.01, 0.5})
                for (const double a : {0.0, 0.3, 1 - width})
                    for (const double s : {a, a + width}) {
                        const auto [change, spread] = errors.on_piece(rate, a, a + width);
                        const fine truth = system(fines{0}, fine(s) * 1.5)[0];
                        CHECK_WITHIN(change, spread, truth - in_fine(step.polynomials.first_term(rate)));
                        CHECK(errors.sign_on(rate, a, a + width) * truth >= 0);
                    }
        }
}

TEST_CASE("an open kink allows for its other branch, and for both slopes") {
    const bits_scope scope(300);
    const ode_system system = SYSTEM(3 * abs(x[1]) + max(abs(x[1]), 0.25_exact), 1);
    const spoiled_step step(system, {0, 0.5}, 0, {8, -1});
    proof::residuals misses(step.program);
    misses.set_flags({false, false});
    misses.update(step.polynomials);
    proof::series_errors errors(step.program, misses);
    for (std::size_t i = 0; i < 2; ++i)
        errors.kinks.push_back({step.program.watched[i], -1, step.posed.kinks[i].value()});
    errors.update(step.polynomials, {0, 0});
    const node_id rate = step.program.rates[0];
    for (const double s : {0.0, 0.5, 1.0})
        CHECK_WITHIN(step.value(rate, 7, s), errors[rate], system(fines{0, 0.5 - s}, 0)[0]);
    proof::jacobian slopes(step.program);
    const proof::taylor_model slope =
        slopes.enclose(step.polynomials, errors, proof::taylor_model::constant(1, 0))[0].value;
    for (const double truth : {-4, 4})
        CHECK_WITHIN(slope.scaled(slope.terms[0]), slope.scaled(slope.error), fine(truth));
}

TEST_CASE("only a switch whose branches meet is a kink") {
    for (const char* rate : {"abs(x)", "min(x,2*t)", "if(x<1)then(x)else(3*x-2)"})
        CHECK(posed_from(std::string("x'=") + rate).kinks[0]);
    for (const char* rate : {"heav(x)", "x<1", "abs(x)+(x<0)", "if(x<1)then(x)else(3*x)", "x*(x<1)"})
        CHECK(!posed_from(std::string("x'=") + rate).kinks[0]);
}

TEST_CASE("a crossing holds the time, the state on the surface and the state after the window") {
    struct problem {
        std::string text;
        /// From x and y at t = 2: the delay, y on the surface, and x and y after the length h.
        std::function<fines(const fine& x, const fine& y, const fine& h)> truth;
    };
    // Each is for a run in the direction d, so that the distances are the same.
    const auto problems = [](int d) {
        const std::string way = d > 0 ? "(1)" : "(-1)", event = "global " + std::to_string(d);
        return std::vector<problem>{
            {"x'=" + way + "; y'=2*" + way + "; " + event + " x-1 {y=3*y+5*t; x=0}",
             [d](const fine& x, const fine& y, const fine& h) {
                 const fine delay = 1 - x, there = y + 2 * delay;
                 return fines{delay, there, h - delay, 3 * there + 5 * (2 + d * delay) + 2 * (h - delay)};
             }},
            {"x'=x*" + way + "; y'=y*" + way + "; " + event + " x^2-1 {y=y^2; x=0.5}",
             [](const fine& x, const fine& y, const fine& h) {
                 const fine delay = -log(x), there = y / x;
                 return fines{delay, there, exp(h - delay) / 2, there * there * exp(h - delay)};
             }},
            {"x'=" + way + "*if(x<1)then(1)else(4); y'=" + way + "*if(x<1)then(y)else(-2)",
             [](const fine& x, const fine& y, const fine& h) {
                 const fine delay = 1 - x, there = y * exp(delay);
                 return fines{delay, there, 1 + 4 * (h - delay), there - 2 * (h - delay)};
             }}};
    };
    random_numbers random(12);
    const bits_scope scope(200);
    for (const int direction : {1, -1})
        for (const auto& [text, truth] : problems(direction))
            for (const double width : {0.0, 1e-3, 0.02}) {
                INFO(text << ", width " << width);
                const proof::problem posed = posed_from(text);
                const proof::branches model(posed, direction);
                proof::jump_formulas formulas(posed);
                const std::vector<any_bits> centre{0.9375, 1.5};
                proof::error_set errors = proof::error_set::around({0, 0});
                errors.axes = {width, width / 2, 0, width / 4};
                const proof::side_list sides = model.sides_at({proof::box_of(centre, errors.radii()), {2}});
                const auto found =
                    proof::crossing_proof(model, formulas, {centre, errors, sides}, {2}, 96).cross({0, 1});
                REQUIRE(found);
                CHECK(found->hits.size() == posed.events.size());
                for (int round = 0; round < 12; ++round) {
                    const fine a = fine(width) * signed_fraction(random),
                               b = fine(width) * signed_fraction(random);
                    const fines exactly = truth(0.9375 + a, 1.5 + a / 2 + b / 4, in_fine(found->length));
                    CHECK(exactly[0] < in_fine(found->length));
                    CHECK_WITHIN(found->time.middle, found->time.radius, 2 + direction * exactly[0]);
                    CHECK_WITHIN(found->before[1].middle, found->before[1].radius, exactly[1]);
                    for (const proof::proved_hit& hit : found->hits)
                        CHECK_WITHIN(hit.state[1].middle, hit.state[1].radius, exactly[1]);
                    for (std::size_t i = 0; i < 2; ++i) {
                        CHECK_WITHIN(found->centre[i], found->errors.radii()[i], exactly[2 + i]);
                        CHECK_WITHIN(found->after[i].middle, found->after[i].radius, exactly[2 + i]);
                    }
                }
            }
}

TEST_CASE("exact intervals hold a function's values, and keep zero exact") {
    random_numbers random(13);
    const bits_scope scope(64);
    for (const ode_system& system :
         {SYSTEM(sqrt(abs(x[0]))), SYSTEM(pow(max(x[0], 0), 0.8_exact)), SYSTEM(cbrt(x[0])),
          SYSTEM(x[0] * x[0] - sin(x[0])), SYSTEM(cos(3 * x[0]) / exp(x[0])),
          SYSTEM(select(x[0] < 0.1_exact, atan(x[0]), log(x[0]))), SYSTEM(x[0] * 0.1)}) {
        const tape function = proof::in_primitives(system.recorded().rates, proof::powers::kept);
        for (int round = 0; round < 30; ++round) {
            const exact low = exact(random.between(-6, 6)) / 3, high = low + exact(random.between(0, 4)) / 7;
            const proof::known_range found =
                proof::range_evaluator(function, {proof::range{low, high}, proof::range{0}}).outputs()[0];
            REQUIRE(found);
            CHECK(!found->has_gaps);
            for (const exact& x : {low, high, (low + high) / 2}) {
                const fine truth = system(fines{in_fine(x)}, 0)[0], slack = ldexp(fine(1), -2000);
                CHECK(in_fine(found->low) <= truth + slack);
                CHECK(in_fine(found->high) >= truth - slack);
            }
        }
    }
    const tape circle =
        proof::in_primitives(SYSTEM(sqrt(x[0] * x[0] + t * t) - exp(sin(0 * t))).recorded().rates);
    CHECK(proof::range_evaluator(circle, {proof::range{0.6_exact}, proof::range{0.8_exact}})
              .outputs()[0]
              ->is_zero());
}

TEST_CASE("a step in intervals holds every solution, and needs one to exist") {
    const bits_scope scope(100);
    const auto step = [](const std::string& text, int parts) {
        const proof::problem posed = posed_from(text);
        const std::vector<any_bits> centre{0};
        const proof::error_set errors = proof::error_set::around({0});
        const proof::side_list sides(posed.duties.size(), -1);
        return proof::picard_step(posed, {centre, errors, sides}, {proof::range{0}}, 0, 1)
            .over(0.25_exact, parts);
    };
    for (const int parts : {1, 16}) {
        const auto check = [&](const std::string& text, const fines& ends) {
            const auto found = step(text, parts);
            REQUIRE(found);
            for (const fine& end : ends) {
                CHECK_WITHIN(found->centre[0], found->errors.radii()[0], end);
                CHECK_WITHIN(found->before[0].middle, found->before[0].radius, end);
            }
        };
        check("x'=sqrt(t)", {fine(1) / 12});
        check("x'=1+x", {exp(fine(0.25)) - 1});
        // It may rest for any time, and leave to either side.
        check("x'=sign(x)*sqrt(abs(x))", {fine(0), fine(1) / 64, fine(-1) / 64});
        CHECK(!step("x'=sqrt(x)-1", parts));
        CHECK(!step("x'=1; global 1 x-0.1 {x=0}", parts));
    }
}

TEST_CASE("a cancelled root leaves the value and the slope of the quotient within their balls") {
    for (const ode_system& system :
         {SYSTEM(x[0] / (1 - exp(-x[0] / 2))), SYSTEM(sin(x[0]) / x[0]),
          SYSTEM((1 - cos(x[0])) / (x[0] * x[0])), SYSTEM(x[0] / tanh(x[0] / 4)),
          SYSTEM(sinh(x[0] / 4) / tan(x[0])), SYSTEM(log(1 + x[0] / 4) / atan(x[0])),
          SYSTEM(expm1(x[0]) / abs(x[0])), SYSTEM(asin(x[0] / 4) * (1 / log1p(x[0] / 4)))})
        for (const int bits : {10, 60}) {
            const bits_scope scope(200);
            const keeping_rounded keeping;
            const tape function = with_tangent(
                proof::for_balls(proof::removable_roots(bits).cancelled_in(system.recorded().rates)), 1);
            for (const double x : {-0.61, -1e-70, 1e-70, 0.3, 0.61, 1.25}) {
                const proof::balls found = proof::evaluate(function, proof::balls{{x}, {0}, {1}});
                const fine truth = system(fines{x}, 0)[0];
                CHECK(proof::largest({found[0].radius, found[1].radius}) < proof::power_of_two(12 - bits));
                CHECK_WITHIN(found[0].middle, found[0].radius, truth);
                CHECK_WITHIN(found[1].middle, found[1].radius,
                             ldexp(system(fines{x + ldexp(fine(1), -600)}, 0)[0] - truth, 600));
            }
        }
}

TEST_CASE("the eigenvalues of every matrix within the balls are near the computed ones") {
    const bits_scope scope(128);
    // A turn and a stretch, a real pair whose vectors are nearly parallel, and a double zero.
    for (const wide_matrix& rows :
         {wide_matrix{{1, -4}, {1, 1}}, wide_matrix{{2, 64}, {0, 1}}, wide_matrix{{0, 0}, {0, 0}}}) {
        std::vector<wide_eigenvalue> values = *eigenvalues_of(rows);
        if (values[0].real < values[1].real) std::swap(values[0], values[1]);
        const double doubt = 0x1p-30;
        const std::vector<proof::balls> columns{{{rows[0][0]}, {rows[1][0], doubt}},
                                                {{rows[0][1]}, {rows[1][1]}}};
        const proof::bound radius = eigenvalue_bound::of(columns, rows, values);
        CHECK(radius < 1e-4);
        const fine mean = in_fine(rows[0][0] + rows[1][1]) / 2, half = in_fine(rows[0][0] - rows[1][1]) / 2;
        const fine square = half * half + in_fine(rows[0][1]) * (in_fine(rows[1][0]) + doubt);
        CHECK_WITHIN(values[0].real, radius, square < 0 ? mean : mean + sqrt(square));
        CHECK_WITHIN(values[0].imag, radius, square < 0 ? sqrt(-square) : fine(0));
    }
    CHECK(proved_stability({{1, 0}, {0.5, 0.5}}, 0.01, false) == true);
    CHECK(proved_stability({{1, 0}, {0.5, 0.5}}, 0.01, true) == std::nullopt);
    CHECK(proved_stability({{1, 0}, {0.999, 0}}, 0.01, false) == std::nullopt);
    CHECK(proved_stability({{0.8, 0.8}, {1, 0}}, 0.01, false) == false);
}

} // namespace proved_passages
