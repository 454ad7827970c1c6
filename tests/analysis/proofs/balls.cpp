// Lemmas 2 and 3, against MPFR with directed rounding.
#include <furiko/detail/digits/proof/ball_functions.hpp>
#include <furiko/detail/tape/recording.hpp>

#include "analysis/proofs/proof_support.hpp"

namespace balls {

using namespace furiko::detail;
using proof::ball;

/// Whether the ball holds the result of `compute`, rounded down and rounded up.
template <class Compute>
bool holds(const ball& found, const Compute& compute) {
    fine low, high;
    compute(low.backend().data(), MPFR_RNDD);
    compute(high.backend().data(), MPFR_RNDU);
    return !proof::is_bounded(found.radius) || (in_fine(found.middle) - in_fine(found.radius) <= low &&
                                                high <= in_fine(found.middle) + in_fine(found.radius));
}

TEST_CASE("a ball holds the true result for every point of its operands") {
    using unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    using binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    random_numbers random(1);
    for (int round = 0; round < 300; ++round) {
        const auto bits = static_cast<int>(round % 30 == 0 ? 2000 : random.between(24, 300));
        const bits_scope scope(bits);
        const auto draw = [&] {
            const std::int64_t top =
                random.between(0, 5) == 0 ? random.between(-2 * bits / 3 - 40, 12) : random.between(-3, 4);
            return ball{random.next(bits, top),
                        random.between(0, 1) == 0 ? 0 : proof::power_of_two(top - random.between(3, 40))};
        };
        const ball a = draw(), b = draw();
        const fine x = in_fine(a.middle) + signed_fraction(random) * in_fine(a.radius),
                   y = in_fine(b.middle) + signed_fraction(random) * in_fine(b.radius);
        for (const auto& [op, function] :
             std::vector<std::pair<operation, binary>>{{operation::add, mpfr_add},
                                                       {operation::subtract, mpfr_sub},
                                                       {operation::multiply, mpfr_mul},
                                                       {operation::divide, mpfr_div}}) {
            const ball found = proof::result_of(op, a, b, {});
            const binary f = function;
            CHECK((proof::is_bounded(found.radius) && holds(found, [&](mpfr_ptr out, mpfr_rnd_t way) {
                       f(out, x.backend().data(), y.backend().data(), way);
                   })));
        }
        for (const auto& [op, function] :
             std::vector<std::pair<operation, unary>>{{operation::sqrt, mpfr_sqrt},
                                                      {operation::log, mpfr_log},
                                                      {operation::exp, mpfr_exp},
                                                      {operation::sin, mpfr_sin},
                                                      {operation::cos, mpfr_cos},
                                                      {operation::atan, mpfr_atan},
                                                      {operation::erf, mpfr_erf}}) {
            INFO("round " << round << ", operation " << static_cast<int>(op));
            const ball found = proof::result_of(op, a, {}, {});
            const unary f = function;
            if (is_partial(op) && x < 0) {
                CHECK(!proof::is_bounded(found.most()));
                continue;
            }
            CHECK(holds(found, [&](mpfr_ptr out, mpfr_rnd_t way) { f(out, x.backend().data(), way); }));
            if (a.radius == 0) CHECK(found.radius < (found.most() + 1) * proof::power_of_two(8 - bits));
        }
    }
}

TEST_CASE("a wrong logarithm or arc tangent does not pass its check") {
    const bits_scope scope(100);
    CHECK(proof::log_error(0.7, {2}) > 0.7 - 0.6931471806);
    CHECK(proof::atan_error(0.78, {1}) > 0.7853981633 - 0.78);
    // These have the right tangent.
    CHECK(!proof::is_bounded(proof::atan_error(5 * furiko::pi<any_bits>() / 4, {1})));
    CHECK(!proof::is_bounded(proof::atan_error(atan(any_bits(100)) - furiko::pi<any_bits>(), {100})));
}

TEST_CASE("a formula's ball holds what its rounded constants stand for, and either branch in doubt") {
    const bits_scope scope(100);
    const auto value_of = [](const auto& formula) {
        const keeping_rounded keeping;
        return proof::evaluate(record([&](recording& /*session*/) { return expressions{formula()}; }), {})[0];
    };
    const ball root = value_of([] { return sqrt(expression(0.1)); });
    CHECK_WITHIN(root.middle, root.radius, sqrt(fine(1) / 10));
    CHECK(root.radius < 1e-15);
    const ball size = value_of([] { return abs(expression(0.3) - 0.3_exact); });
    CHECK_WITHIN(size.middle, size.radius, 0);
    CHECK_WITHIN(size.middle, size.radius, fine(2e-16));
    CHECK(!proof::is_bounded(
        value_of([] { return furiko::select(expression(0.3) < 0.3_exact, 0, 1); }).radius));
}

} // namespace balls
