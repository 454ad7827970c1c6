#include "methods/taylor/taylor_support.hpp"
#include "support/random_numbers.hpp"
#include <furiko/detail/bounds/series_bounds.hpp>
#include <furiko/detail/engine/plain_series.hpp>
#include <furiko/detail/engine/series_compiler.hpp>
#include <furiko/detail/methods/taylor/doubles/kernels.hpp>
#include <furiko/detail/methods/taylor/doubles/lanes.hpp>
#include <furiko/methods/taylor.hpp>

namespace {

using furiko::detail::rough_float;

/// Every function of the tape, each with an argument that is mostly within its domain.
expression random_function(random_numbers& random, const expression& a, const expression& b) {
    const expression inside = a / (1 + a * a);
    const expressions choices{a + b,
                              a * b,
                              a / (2 + b),
                              sqrt(1 + a),
                              cbrt(2 + a),
                              exp(a),
                              expm1(a),
                              log(2 + a),
                              log1p(inside),
                              sin(3 * a),
                              cos(a),
                              tan(inside),
                              asin(inside),
                              acos(inside),
                              atan(a),
                              sinh(a),
                              cosh(a),
                              tanh(4 * a),
                              asinh(a),
                              acosh(2 + b * b),
                              atanh(inside),
                              atan2(a, 3),
                              pow(2 + a, 0.3_exact),
                              pow(2 + inside, b),
                              exp(-9 * a * a),
                              1 / (1 + exp(20 * a))};
    return choices[static_cast<std::size_t>(random.between(0, std::ssize(choices) - 1))];
}

furiko::detail::tape random_model(random_numbers& random) {
    return furiko::detail::record([&](furiko::detail::recording& session) {
        const expressions x = session.inputs(3);
        const expression first = random_function(random, x[0], x[1]);
        const expression second = random_function(random, x[1] - first, x[0]);
        return expressions{random_function(random, first, second), x[0] - 1};
    });
}

} // namespace

// Low orders and long steps, so that the error is far above rounding. The truth is the function itself,
// computed along the state's polynomial.
TEST_CASE("the bound of a series holds all along a step, and is seldom far above its error") {
    using namespace furiko::detail;
    const furiko::precision_scope scope(100);
    random_numbers random(13);
    int bounded = 0, sharp = 0;
    for (int round = 0; round < 400; ++round) {
        const tape model = random_model(random);
        const auto program = std::make_shared<const series_program>(
            series_compiler::compile(series_shortcuts::applied_to(model, true)));
        const auto order = static_cast<int>(random.between(2, 12));
        plain_series<any_bits> series(*program, 100, order);
        series.evaluate(std::vector<any_bits>{any_bits(random.between(-90, 90)) / 100,
                                              any_bits(random.between(-90, 90)) / 100});
        series.begin(any_bits(random.between(-60, 60)) / 100);
        for (int k = 1; k < order; ++k) {
            series.extend_state(k);
            series.extend_others(k);
        }
        series.extend_state(order);
        series_bounds<rough_float> bounds(*program, order, rounding_model<rough_float>::of<any_bits>(100));
        bounds.update(series, order);
        const auto& bound = bounds[program->rates[0]];
        if (!(bound.error < infinity) || !bounds.guards().empty()) continue;

        const auto polynomial = [&](node_id id, int degree, const any_bits& s) {
            any_bits total = 0;
            for (int k = degree; k >= 0; --k) total = total * s + series.coefficient(id, k);
            return total;
        };
        tape_evaluator<any_bits> direct(model);
        any_bits worst = 0;
        for (const int eighths : {1, 4, 7, 8}) {
            const any_bits s = any_bits(eighths) / 8;
            direct.run(std::vector<any_bits>{polynomial(0, order, s), polynomial(1, order, s), 0});
            const any_bits error = abs(direct.output(0) - polynomial(program->rates[0], order - 1, s));
            INFO("round " << round << " at " << eighths << "/8");
            CHECK(error <= static_cast<any_bits>(bound.error * (1 + 1e-9) + 16 * bound.noise));
            worst = std::max(worst, error);
        }
        ++bounded;
        if (static_cast<any_bits>(bound.error) < 100 * worst) ++sharp;
    }
    CHECK(bounded > 300);
    CHECK(sharp > bounded * 2 / 3);
}

TEST_CASE("in lanes of doubles the bound holds too, and shrinks like the order's power of the fraction") {
    using namespace furiko::detail;
    const furiko::precision_scope scope(100);
    random_numbers random(17);
    int bounded = 0, sharp = 0, accepted = 0;
    for (int round = 0; round < 400; ++round) {
        const tape model = random_model(random);
        const auto program = std::make_shared<const series_program>(
            series_compiler::compile(series_shortcuts::applied_to(model, true)));
        taylor_settings settings(furiko::taylor{0.001}, 53, false);
        const int order = settings.order = static_cast<int>(random.between(8, 12));
        double_lanes lanes(*program, settings, 16, double_kernels::like(limbs::chosen_kernel()));
        const std::size_t width = lanes.work.layout.width, lane = width - 1;
        for (std::size_t i = 0; i < 2; ++i)
            lanes.values.inputs()[i * width + lane] = static_cast<double>(random.between(-90, 90)) / 100;
        lanes.work.step[double_lanes_work::length * width + lane] =
            static_cast<double>(random.between(-40, 40)) / 100;
        lanes.try_steps();
        const node_id rate = program->rates[0];
        const double bound = lanes.work.at(rate, lane_layout::error, lane);
        const bool is_accepted = lanes.work.step[double_lanes_work::fraction * width + lane] > 0;
        if (!(bound < infinity)) {
            CHECK(!is_accepted);
            continue;
        }

        const auto polynomial = [&](node_id id, int degree, const any_bits& s) {
            any_bits total = 0;
            for (auto k = static_cast<std::size_t>(degree) + 1; k-- > 0;)
                total = total * s + lanes.work.at(id, lane_layout::facts + k, lane);
            return total;
        };
        tape_evaluator<any_bits> direct(model);
        any_bits error = 0;
        for (const int eighths : {1, 4, 7, 8}) {
            const any_bits s = any_bits(eighths) / 8;
            direct.run(std::vector<any_bits>{polynomial(0, order, s), polynomial(1, order, s), 0});
            error = abs(direct.output(0) - polynomial(rate, order - 1, s));
            INFO("round " << round << " at " << eighths << "/8");
            CHECK(error <=
                  bound * (1 + 1e-9) * pow(s, order) + 16 * lanes.work.at(rate, lane_layout::noise, lane));
        }
        ++bounded;
        if (bound < 100 * error) ++sharp;
        if (is_accepted) ++accepted;
    }
    CHECK(bounded > 300);
    CHECK(sharp > bounded / 2);
    CHECK(accepted > bounded * 9 / 10);
}
