// Lemmas 6 to 10. The steps are poor on purpose, so that each term of a bound is needed by some of them.
#include <furiko/detail/digits/proof/lane_polynomials.hpp>
#include <numeric>

#include "analysis/proofs/spoiled_step.hpp"
#include "support/forced_kernel.hpp"

namespace proved_series {

using namespace furiko::detail;
using proof::bound;

/// The sum over the orders of how far a rule's terms are from its recurrence. term(id, k) is exact.
fine true_rounding(const series_rule& rule, int last, int lag, const std::vector<fines>& term) {
    fine total = 0;
    for (int order = 1; order <= last; ++order) {
        const auto k = static_cast<std::size_t>(order - lag);
        fine sum = 0;
        for (const auto& [a, b, negative] : rule.products)
            for (std::size_t j = 0; j <= k; ++j) {
                // The rule of a quotient's rest leaves out the term that is not known yet.
                const bool is_rest =
                    term[rule.out][0] == 0 && rule.scale == series_rule::scaling::none && term[a][0] != 0;
                if (!(is_rest && (j == k || (j == 0 && a == b))))
                    sum += (negative ? -1 : 1) * term[a][j] * term[b][k - j];
            }
        for (const auto& [a, b, negative] : rule.scaled) sum += (negative ? -1 : 1) * term[a][k] * term[b][0];
        for (const auto& [id, weight] : rule.addends) sum += weight * term[id][k];
        if (rule.scale == series_rule::scaling::times_order) sum *= order;
        if (rule.scale == series_rule::scaling::over_order) sum /= order;
        total += abs(sum - term[rule.out][static_cast<std::size_t>(order)]);
    }
    return total;
}

void check_rounding(const series_program& program, const proof::step_polynomials& step,
                    const std::function<fine(node_id, int)>& coefficient) {
    std::vector<fines> terms(program.value_of.size());
    for (node_id id = 0; id < terms.size(); ++id)
        for (int k = 0; k <= step.order(); ++k) terms[id].push_back(coefficient(id, k));
    for (const series_rule& rule : program.rules)
        CHECK_WITHIN(0.0, step.rounding(rule), true_rounding(rule, step.order() - 1, 0, terms));
    for (const series_rule& rule : program.integrals)
        CHECK_WITHIN(0.0, step.rounding(rule), true_rounding(rule, step.order(), 1, terms));
}

TEST_CASE("every kernel rounds a rule by no more than its bound") {
    const ode_system system =
        SYSTEM(x[0] * x[1] + 200 * x[1], sin(x[0] * x[0]) / (3 + x[1] * x[1]) - x[1] * 0.3_exact);
    for (const limbs::kernel* kernel : limbs::available_kernels()) {
        const forced_kernel forced(kernel->name);
        // Near a pole the terms do not shrink, so every product of two has all its digits. At this scale
        // their last digit is nearly as coarse as the bound allows.
        const double start_size = std::ldexp(0.999, -29);
        const spoiled_step steep(SYSTEM(x[0] * x[0]), {start_size}, 0, {800, 0.9999 / start_size, 400, 84});
        check_rounding(steep.program, steep.polynomials,
                       [&](node_id id, int k) { return in_fine(steep.series.coefficient(id, k)); });
        random_numbers random(2);
        // With these bits a series keeps a whole number of digits, so it has none to spare.
        for (const int bits : {84, 132, 708, 932}) {
            const std::vector<any_bits> start{random.next(bits, 0), random.next(bits, -1)};
            const spoiled_step step(system, start, 0, {20, random.next(bits, -4), bits + 48, bits});
            check_rounding(step.program, step.polynomials,
                           [&](node_id id, int k) { return in_fine(step.series.coefficient(id, k)); });
            if (bits > lane_series::highest_bits) continue;

            lane_series lanes(step.program, bits, 20);
            const std::size_t lane = lanes.width() - 1;
            for (std::size_t i = 0; i < 2; ++i) lanes.set_input(i, lane, start[i]);
            lanes.evaluate();
            lanes.begin(lane, 0.0123);
            lanes.expand();
            REQUIRE(lanes.peak(lane) <= lane_series::largest_size);
            proof::lane_polynomials in_lane(step.program, lanes);
            in_lane.choose(lane, 0.25);
            const auto term = [&](node_id id, int k) {
                // The step's length takes one factor of the part, in place of the rate that it multiplies.
                return ldexp(in_fine(lanes.coefficient(id, k, lane)), id == step.program.step ? -2 : -2 * k);
            };
            check_rounding(step.program, in_lane, term);
            const bits_scope scope(1000);
            for (const double s : {0.375, 1.0}) {
                fine sum = 0;
                for (int k = 20; k >= 0; --k) sum = sum * s + term(1, k);
                const proof::ball found = in_lane.state_at({s})[1];
                CHECK_WITHIN(found.middle, found.radius, sum);
            }
        }
    }
}

/// The first rate is the operation under test, and the other rates bend its operands.
std::vector<ode_system> single_operations() {
    return {SYSTEM(x[1] * x[2], x[2], 1),
            SYSTEM(x[1] * x[1], 1, 0),
            SYSTEM(x[1] * x[2], 0, 0),
            SYSTEM(3 * x[1] - x[2], x[1], 0),
            SYSTEM(x[1] / 3 + 0.1_exact, 0, 0),
            SYSTEM(x[1], x[1], 0),
            SYSTEM(x[1] / x[2], 1, 0),
            SYSTEM(x[1] / x[2], 0, -x[2]),
            SYSTEM(x[1] / x[2], 0, 0),
            SYSTEM(1 / x[1], 1, 0),
            SYSTEM(sqrt(x[1]), 1, 0),
            SYSTEM(exp(x[1]), 1, 0),
            SYSTEM(exp(x[1]), 4, 0),
            SYSTEM(sin(x[1]), 1, 0),
            SYSTEM(cos(x[1]), 6, 0),
            SYSTEM(log(x[1]), 1, 0),
            SYSTEM(log(x[1]), x[1] * x[2], 0),
            SYSTEM(atan(x[1]), 1, 0),
            SYSTEM(atan(x[1] - 1), 1, 0),
            SYSTEM(erf(x[1] - 1), 1, 0),
            SYSTEM(erf(3 * x[1] - 2), 1, 0),
            SYSTEM(select(x[2] < -9, x[1], x[1] * x[1]), 1, 0),
            SYSTEM(tan(x[1] / 2) + cbrt(-x[2]) + pow(x[1], x[2]) + expm1(x[1]) * log1p(x[2]), 1, x[1]),
            SYSTEM(asin(x[1] / 3) + acos(x[2] / 3) * atanh(x[1] / 4) + atan2(x[1], -x[2]), 1, -1),
            SYSTEM(sinh(x[1]) * cosh(x[2]) + tanh(x[1]) + asinh(-x[2]) + acosh(1 + x[1]) + hypot(x[1], x[2]),
                   1, x[1])};
}

spoiled_step::recipe poor_recipe(random_numbers& random) {
    const any_bits sign = 2 * random.between(0, 1) - 1;
    switch (random.between(0, 2)) {
    case 0: return {static_cast<int>(random.between(1, 6)), sign * random.between(1, 40) / 64};
    case 1: return {26, sign * random.between(1, 40) / 64, 12};
    default: return {30, random.next(100, -8), 400, 84};
    }
}

TEST_CASE("each operation and its derivatives stay within their bounds all over a tube") {
    random_numbers random(3);
    int bounded = 0, all = 0;
    for (const ode_system& system : single_operations())
        for (int round = 0; round < 24; ++round, ++all) {
            INFO("case " << all);
            const bits_scope scope(300);
            const spoiled_step::recipe how = poor_recipe(random);
            const spoiled_step step(
                system, {0, any_bits(random.between(40, 100)) / 64, any_bits(random.between(40, 100)) / 64},
                0, how);
            proof::residuals misses(step.program);
            misses.set_flags(std::vector<bool>(step.program.switches()));
            proof::series_errors errors(step.program, misses);
            proof::jacobian jacobian(step.program);
            const double width = round % 2 == 0 ? 0 : static_cast<double>(random.between(1, 16)) / 64;
            const std::array<double, 3> tube{0, round % 8 == 3 ? 0 : width, round % 8 == 5 ? 0 : width};
            misses.update(step.polynomials);
            errors.update(step.polynomials, {tube.begin(), tube.end()});
            const node_id rate = step.program.rates[0];
            if (!proof::is_bounded(errors[rate])) continue;
            ++bounded;
            const auto& entries =
                jacobian.enclose(step.polynomials, errors, proof::taylor_model::constant(1, 0));
            for (const double s : {0.0, 0.5, 1.0, 1.0}) {
                fines x;
                for (node_id i = 0; i < 3; ++i)
                    x.push_back(step.value(i, how.order, s) + tube[i] * signed_fraction(random));
                const fine truth = system(x, 0)[0];
                CHECK_WITHIN(step.value(rate, how.order - 1, s), errors[rate], truth);
                for (const auto& [i, j, model] : entries) {
                    if (i > 0 || s == 0.5) continue;
                    fines moved = x;
                    moved[j] += ldexp(fine(1), -400);
                    fine value = 0;
                    for (std::size_t k = model.terms.size(); k-- > 0;)
                        value = value * s + in_fine(model.scaled(model.terms[k]));
                    CHECK_WITHIN(value, model.scaled(model.error), ldexp(system(moved, 0)[0] - truth, 400));
                }
            }
        }
    CHECK(bounded > all * 3 / 4);
}

TEST_CASE("a function of the time is bounded also where its polynomial is useless") {
    for (const ode_system& system : {SYSTEM(1 / (1 + exp(900 * t))), SYSTEM(exp(-900 * t * t)),
                                     SYSTEM(1 / (2 + exp(-30 * t) * 1e14_exact))})
        for (const double h : {-0.5, 0.5}) {
            const bits_scope scope(300);
            const spoiled_step step(system, {0}, 1, {6, h});
            proof::residuals misses(step.program);
            misses.set_flags({});
            proof::series_errors errors(step.program, misses);
            misses.update(step.polynomials);
            errors.update(step.polynomials, proof::bounds(step.program.rates.size(), 0x1p-80));
            const node_id rate = step.program.rates[0];
            CHECK(proof::is_bounded(errors[rate]));
            for (const double s : {0.1, 0.5, 1.0})
                CHECK_WITHIN(step.value(rate, 5, s), errors[rate], system(fines{0}, 1 + fine(s) * h)[0]);
        }
}

TEST_CASE("a Taylor model allows for the terms that it has no room for") {
    const spoiled_step step(SYSTEM(1 / (2 - t)), {0}, 0, {60, 1.5});
    const node_id rate = step.program.rates[0];
    const auto model = proof::taylor_model::of(step.rough, rate, 0);
    CHECK_WITHIN(model.scaled(std::accumulate(model.terms.begin(), model.terms.end(), 0.0)),
                 model.scaled(model.error), step.value(rate, 59, 1));
}

TEST_CASE("a product of Taylor models holds the product of their functions, at any scale") {
    random_numbers random(4);
    for (int round = 0; round < 200; ++round) {
        std::array<proof::taylor_model, 3> parts;
        fines values(3);
        for (std::size_t p = 0; p < 3; ++p) {
            proof::taylor_model& part = parts[p];
            part.count = round % 2 == 0 ? 20 : 5;
            part.exponent = round % 5 == 0 ? 256 * random.between(-2, 2) : 0;
            part.error = round % 3 == 0 ? static_cast<double>(random.between(0, 1)) : 0;
            for (std::size_t k = 0; k < part.count; ++k) {
                part.norm += part.terms[k] = 1 / static_cast<double>(random.between(3, 99));
                values[p] += in_fine(part.scaled(part.terms[k]));
            }
            values[p] += in_fine(part.scaled(part.error));
        }
        parts[0].add_product(3, parts[1], parts[2]);
        fine at_end = 0;
        for (const double term : parts[0].terms) at_end += in_fine(parts[0].scaled(term));
        CHECK_WITHIN(at_end, parts[0].scaled(parts[0].error), values[0] + 3 * values[1] * values[2]);
    }
}

} // namespace proved_series
