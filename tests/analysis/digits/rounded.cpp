#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/mechanics/hamiltonian.hpp>
#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rigid_chain.hpp>
#include <furiko/run/cloud.hpp>
#include <numbers>

#include "analysis/proofs/proof_support.hpp"
#include "support/recordings.hpp"

namespace digits_rounded {

using doubles = std::vector<double>;
using wides = std::vector<any_bits>;
using wide_start = furiko::exact_state<wides>;

const fine tenth = fine(1) / 10;

/// Ten digits of the first component at t = 1 are right, and thirty are refused with the number quoted.
template <class Model, class Start>
void check_covered(const Model& model, const Start& start, const fine& truth, const std::string& quoted) {
    INFO(quoted);
    for (const bool prove : {true, false}) {
        const auto run = integrate_to_digits(model, start, {.until = 1, .digits = 10, .prove = prove});
        REQUIRE((run && run.proved == prove));
        CHECK(decimals_of(run.state[0], exact(truth)) >= run.digits);
        if (prove) CHECK_WITHIN(run.state[0], *run.radius, truth);
        CHECK_THROWS_WITH(
            integrate_to_digits(model, start, {.until = 1, .digits = 30, .prove = prove}).digits,
            ContainsSubstring(quoted) && ContainsSubstring("_exact"));
    }
    const auto box = enclose(model, start, {.until = 1});
    CHECK((box && box.radius[0] < 1e-13));
    CHECK_WITHIN(box.state[0], box.radius[0], truth);
}

TEST_CASE("a short number is exact, and any other was rounded to the precision that it shows") {
    using furiko::detail::rounded_bits;
    for (const double x : {0.0, 0.5, -1.25, 28.0, 0.375, 0x1p-60, 1e15, 1e22, 299792458.0, 1 + 0x1p-20})
        CHECK(rounded_bits(exact(x), 53) == 0);
    for (const double x : {0.1, -9.81, 8.0 / 3, std::numbers::pi, 1e-60, 1e23, 6.02214076e23, 1 + 1e-15})
        CHECK((rounded_bits(exact(x), 53) == 53 && rounded_bits(exact(x), 512) == 53));
    CHECK((rounded_bits(exact(0.1F), 24) == 24 && rounded_bits(exact(0.1F), 512) == 24));
    CHECK((rounded_bits(exact(1.25F), 24) == 0 && rounded_bits(exact(0.1), 0) == 0));
    CHECK(rounded_bits(exact(1e-310), 53) == 45);
    CHECK(rounded_bits(exact(fine(1) / 3), 2600) >= 2599);
}

TEST_CASE("a rounded constant is covered wherever it stands, or the digits are refused") {
    const furiko::precision_scope scope(160);
    const wides one{1};
    check_covered(SYSTEM(-0.1 * x[0]), one, exp(-tenth), "the double -0.1 ");
    check_covered(SYSTEM(std::numbers::pi + 0 * x[0]), one, 1 + furiko::pi<fine>(), "3.141592653589793");
    check_covered(SYSTEM(x[0] / std::sqrt(2.0)), one, exp(1 / sqrt(fine(2))), "1.4142135623730951");
    check_covered(SYSTEM(cos(0.1 * t)), one, 1 + 10 * sin(tenth), "0.1");
    check_covered(SYSTEM(pow(x[0], 0.1)), one, pow(19 * tenth, fine(10) / 9), "0.1");
    check_covered(SYSTEM(0.1L * x[0]), one, exp(tenth), "number 0.1");
    // The two doubles differ by exactly the third, so folding them would leave nothing to cover.
    check_covered(SYSTEM((expression(0.4) - 0.2 - 0.1) * x[0]), one, exp(tenth), "0.4");

    const auto in_float = enclose(SYSTEM(0.1F * x[0]), one, {.until = 1});
    CHECK_WITHIN(in_float.state[0], in_float.radius[0], exp(tenth));
    CHECK_THROWS_WITH(integrate_to_digits(SYSTEM(0.1F * x[0]), one, {.until = 1, .digits = 10}).digits,
                      ContainsSubstring("the float 0.1 "));
}

TEST_CASE("exact numbers, and rounded ones that do not matter, keep all their digits") {
    const furiko::precision_scope scope(160);
    const auto check = [](const ode_system& system, const fine& truth) {
        const auto run = integrate_to_digits(system, wides{1.25}, {.until = 1, .digits = 40});
        REQUIRE(run.proved);
        CHECK_WITHIN(run.state[0], *run.radius, 1.25 * truth);
    };
    check(SYSTEM(exact(0.1) * x[0]), exp(fine(0.1)));
    check(SYSTEM(0.5 * x[0] + 0.1_exact * x[0]), exp(6 * tenth));
    check(SYSTEM(1e-35 * x[0]), exp(pow(tenth, 35)));
}

TEST_CASE("rounded parameters are covered, through an ode_system, a Lagrangian and a Hamiltonian") {
    const furiko::precision_scope scope(160);
    const furiko::parametric_model decay(
        furiko::parameter_set<double>{{"k", 0.1}},
        [](const auto& x, const auto& /*t*/, const auto& p) { return std::array{-p[0] * x[0]}; });
    const ode_system system(decay, {"x"});
    check_covered(system, wides{1}, exp(-tenth), "0.1");
    CHECK(integrate_to_digits(with_parameter(system, "k", exact(0.1)), wides{1}, {.until = 1, .digits = 30})
              .proved);

    // Deriving the equations multiplies the constants together.
    const auto spring = furiko::from_lagrangian<any_bits>(
        [](const auto& q, const auto& v, const auto& /*t*/) {
            return (3 * v[0] * v[0] - 0.3 * q[0] * q[0]) / 2;
        },
        {.coordinates = 1});
    check_covered(ode_system(spring, wides(2)), wides{1, 0}, cos(sqrt(tenth)), "0.3");
    const auto canonical = furiko::from_hamiltonian<any_bits>(
        [](const auto& q, const auto& p, const auto& /*t*/) { return (p[0] * p[0] + 0.1 * q[0] * q[0]) / 2; },
        {.coordinates = 1});
    check_covered(ode_system(canonical, wides(2)), wides{1, 0}, cos(sqrt(tenth)), "0.1");
}

TEST_CASE("a static constant stays rounded, whichever run has first made it") {
    const furiko::precision_scope scope(160);
    const auto model = [](const expressions& x, const expression& /*t*/) {
        static const expression rate = expression(0.1) * 3;
        return expressions{rate * x[0]};
    };
    rates_of<wides>(model, 1);
    const auto box = enclose(ode_system(model, wides(1)), wides{1}, {.until = 1});
    CHECK_WITHIN(box.state[0], box.radius[0], exp(3 * tenth));
}

TEST_CASE("a rounded start is covered, however it is given") {
    const furiko::precision_scope scope(160);
    const ode_system decay = SYSTEM(-x[0]);
    check_covered(decay, wides{0.1}, tenth / exp(fine(1)), "the double 0.1 ");
    wide_start changed{1};
    changed[0] = 0.1;
    check_covered(decay, changed, tenth / exp(fine(1)), "0.1");
    CHECK(integrate_to_digits(decay, wide_start{exact(0.1)}, {.until = 1, .digits = 30}).proved);

    CHECK(furiko::exact_state<doubles>{0.1, 0.1_exact}.in_core().balls()(64)[0].radius > 0);
    CHECK(furiko::exact_state<doubles>{0.1, 0.1_exact}.in_core().balls()(64)[1].radius == 0);
    CHECK(furiko::triple_pendulum<double>().at_rest({1.6, 1, 1}).in_core().balls()(64)[0].radius > 0);
    CHECK_THROWS_WITH(integrate_to_digits(furiko::lorenz<any_bits>(), wides{-15.8, -17.48, 35.64},
                                          {.until = 500, .digits = 3})
                          .digits,
                      ContainsSubstring("35.64"));
}

TEST_CASE("a rounded number in an event is covered by the check") {
    const furiko::precision_scope scope(160);
    const auto run = [](int digits) {
        return integrate_to_digits(
            SYSTEM(-x[0]), wides{1},
            {.until = 5,
             .digits = digits,
             .events = {
                 {.when = [](const auto& x, const auto& /*t*/) { return x[0] - 0.1; }, .stop = true}}});
    };
    const auto found = run(10);
    CHECK((found.digits >= 10 && decimals_of(found.time, exact(fine(-log(tenth)))) >= found.digits));
    CHECK_THROWS_WITH(run(30).digits, ContainsSubstring("the double 0.1 "));
}

TEST_CASE("an ensemble covers a rounded centre, offset, constant and parameter") {
    const furiko::precision_scope scope(160);
    const auto line = furiko::offset_ensemble(wides{0.1}, {.count = 40, .offset = any_bits(1e-4)});
    const auto all = integrate_ensemble_to_digits(SYSTEM(0.3 * x[0]), line, {.until = 1, .digits = 12});
    REQUIRE(all.proved);
    for (const int i : {0, 17, 39}) {
        const auto at = static_cast<std::size_t>(i);
        CHECK_WITHIN(all.members[at].state[0], all.radii[at], (tenth + fine(i) / 10'000) * exp(3 * tenth));
    }

    const ode_system growth = furiko::parse_ode("par k=1; x'=k*x");
    const auto refuses = [&](const auto& starts,
                             const std::vector<furiko::member_parameter<any_bits>>& varied) {
        CHECK_THROWS_WITH(
            integrate_ensemble_to_digits(growth, starts, {.until = 1, .digits = 30, .parameters = varied})
                .digits,
            ContainsSubstring("out of reach"));
    };
    refuses(furiko::offset_ensemble(wides{1}, {.count = 8, .offset = any_bits(1e-4)}), {});
    refuses(furiko::cloud_ensemble(wides{0.1}, {.count = 3, .radius = {1}}), {});
    refuses(std::vector(2, wide_start{1}), {{"k", {1, any_bits(0.1)}}});
}

TEST_CASE("each member of a list starts from its exact values") {
    const furiko::precision_scope scope(64);
    const auto all = integrate_ensemble_to_digits(
        SYSTEM(sin(x[0] - 0.1_exact)), std::vector(2, wide_start{0.1_exact}), {.until = 100, .digits = 10});
    REQUIRE(all.proved);
    CHECK_WITHIN(all.members[1].state[0], all.radii[1], tenth);
}

TEST_CASE("the formula of a start is evaluated in each pass") {
    const ode_system upright = furiko::parse_ode("th[1..1]'=w; w'=-sin(th1); th[1..1](0)=pi");
    for (const bool prove : {true, false}) {
        const auto run = integrate_to_digits(upright, upright.start<double>(),
                                             {.until = 100, .digits = 10, .prove = prove});
        CHECK((run.proved == prove && std::abs(run.state[0] - std::numbers::pi) < 1e-10));
    }
    const auto line =
        furiko::offset_ensemble(upright.start<double>(), {.count = 2, .offset = 1, .component = 1});
    const auto all = integrate_ensemble_to_digits(upright, line, {.until = 100, .digits = 10});
    CHECK((all.proved && std::abs(all.members[0].state[0] - std::numbers::pi) < 1e-10));

    const auto digits_of = [](const std::string& formula) {
        const ode_system system = furiko::parse_ode("x[1..1]'=0; x[1..1](0)=" + formula);
        return integrate_to_digits(system, system.start<double>(), {.until = 1, .digits = 10});
    };
    CHECK_WITHIN(digits_of("(exp(1e-60)-1)*1e60").state[0], 1e-10, 1);
    CHECK_WITHIN(digits_of("atan2(0,-1)+acos(1)+abs(sin(pi))").state[0], 1e-10, furiko::pi<fine>());
    CHECK_THROWS_WITH(digits_of("sign(sin(pi))").digits, ContainsSubstring("cannot be bounded"));
}

TEST_CASE("a radius is rounded up at every precision") {
    for (int bits = 16; bits <= 34; ++bits) {
        const furiko::precision_scope scope(bits);
        for (int k = 1; k < 12; ++k) {
            const exact start = 1 + k * 1.010001e-6_exact;
            const auto box = enclose(SYSTEM(0), wide_start{start}, {.until = 1});
            CHECK((box.lower(0) <= start && start <= box.upper(0)));
        }
    }
}

} // namespace digits_rounded
