#include <cfenv>
#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/mechanics/lagrangian.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/models/lorenz.hpp>

#include "analysis/proofs/proof_support.hpp"

namespace enclosures {

using furiko::outcome;
using doubles = std::vector<double>;
using wides = std::vector<any_bits>;
using wide_start = furiko::exact_state<wides>;

/// A system of one component, and its solution from x at the time a to the time b.
struct closed_form {
    ode_system system;
    std::function<fine(const fine& x, const fine& a, const fine& b)> flow;
};

#define FLOW(...)                                                                                            \
    []([[maybe_unused]] const fine& x, [[maybe_unused]] const fine& a,                                       \
       [[maybe_unused]] const fine& b) -> fine { return __VA_ARGS__; }

std::vector<closed_form> closed_forms() {
    return {{SYSTEM(-3 * x[0]), FLOW(x * exp(3 * (a - b)))},
            {SYSTEM(x[0] * x[0]), FLOW(x / (1 - x * (b - a)))},
            {SYSTEM(sin(x[0])), FLOW(2 * atan(tan(x / 2) * exp(b - a)))},
            {SYSTEM(exp(-x[0])), FLOW(log(exp(x) + b - a))},
            {SYSTEM(x[0] * log(x[0])), FLOW(exp(log(x) * exp(b - a)))},
            {SYSTEM(hypot(1, x[0])), FLOW(sinh(log(x + sqrt(x * x + 1)) + b - a))},
            {SYSTEM(x[0] * cos(30 * t)), FLOW(x * exp((sin(30 * b) - sin(30 * a)) / 30))},
            {SYSTEM(1 / cosh(x[0])), FLOW(log(sinh(x) + b - a + sqrt(pow(sinh(x) + b - a, 2) + 1)))},
            {SYSTEM(cbrt(x[0])), FLOW(pow(pow(x, fine(2) / 3) + 2 * (b - a) / 3, 1.5))},
            {SYSTEM(abs(x[0]) * atan(t)),
             FLOW(x * exp(b * atan(b) - a * atan(a) - log((1 + b * b) / (1 + a * a)) / 2))}};
}

template <class State>
int count_finished(int bits, std::uint64_t seed, std::size_t stride) {
    random_numbers random(seed);
    int finished = 0;
    const std::vector<closed_form> all = closed_forms();
    for (std::size_t i = 0; i < all.size(); i += stride) {
        INFO("problem " << i << " at " << bits << " bits");
        const closed_form& problem = all[i];
        const exact start = exact(random.between(50, 110)) / 77,
                    from = random.between(0, 3) == 0 ? 1e6_exact : exact(1) / 3;
        const exact until = from + exact(random.between(-30, 60)) / (bits > 1000 ? 7000 : 101),
                    box = random.between(0, 2) == 0 ? 1e-4_exact : 0;
        if (i == 9 && from > 1) continue; // it would grow past every range
        const auto check = [&](const State& x, const exact& t, const State& radius) {
            for (const exact& side : {-box, box})
                CHECK_WITHIN(x[0], radius[0], problem.flow(in_fine(start + side), in_fine(from), in_fine(t)));
        };
        const exact every = abs(until - from) / 3 + 1e-9_exact;
        int samples = 0;
        const auto found = enclose(problem.system, furiko::exact_state<State>{start},
                                   {.from = from, .until = until, .every = every, .radius = {box}},
                                   [&](const State& x, const auto& /*t*/, const State& radius) {
                                       const exact distance = std::min(samples++ * every, abs(until - from));
                                       check(x, until < from ? from - distance : from + distance, radius);
                                   });
        check(found.state, found.time, found.radius);
        if (found && box == 0) CHECK(found.radius[0] < ldexp(any_bits(1), 14 - bits));
        finished += found ? 1 : 0;
    }
    return finished;
}

TEST_CASE("over a seeded sweep, the truth lies in every enclosure") {
    CHECK(count_finished<std::vector<float>>(24, 1, 1) >= 8);
    for (std::uint64_t seed = 2; seed < 6; ++seed) CHECK(count_finished<doubles>(53, seed, 1) >= 8);
    for (const int bits : {64, 113, 200, 512, 2000}) {
        const furiko::precision_scope scope(bits);
        CHECK(count_finished<wides>(bits, static_cast<std::uint64_t>(bits), bits > 1000 ? 3 : 1) >=
              (bits > 1000 ? 3 : 8));
    }
}

TEST_CASE("pulses, flat starts and bad scales are enclosed") {
    const auto check = [](const ode_system& system, const std::vector<exact>& start, const exact& until,
                          const fine& truth) {
        const auto found = enclose(system, furiko::exact_state<doubles>(start), {.until = until});
        INFO(found.execution.reason << " at " << found.time.as<double>() << ", for "
                                    << static_cast<double>(truth));
        CHECK((found && found.radius[0] < 1e-11 * abs(truth)));
        CHECK_WITHIN(found.state[0], found.radius[0], truth);
    };
    const fine pi = furiko::pi<fine>();
    check(SYSTEM(exp(-1e8_exact * (t - 5) * (t - 5))), {1}, 10, 1 + sqrt(pi) / 10'000);
    check(SYSTEM(1e5_exact / pow(cosh(1e5_exact * (t - 3)), 2)), {1}, 4, 3);
    check(SYSTEM(1 / (1e-12_exact + (t - 1) * (t - 1))), {0}, 2, 2e6 * atan(fine(1e6)));
    check(SYSTEM(pow(t, 100)), {0}, 1, fine(1) / 101);
    check(SYSTEM(x[1], pow(sin(t), 3) - x[0]), {0, 0}, 2,
          (9 * sin(fine(2)) - 24 * cos(fine(2)) + sin(fine(6))) / 32);
    check(SYSTEM(x[1], -1e8_exact * x[0]), {1, 0}, 0.01_exact, cos(fine(100)));
    check(SYSTEM(-sin(x[0])), {1}, 200, 2 * atan(tan(fine(0.5)) * exp(fine(-200))));
    check(SYSTEM(1e200_exact * x[1], -x[1]), {0, 1e-200_exact}, 3, 1 - exp(fine(-3)));
}

// CAPD's enclosure at t = 100 has a radius of 3.2e-31, and those of its box 2.43e-4 and 4.8e-3.
TEST_CASE("Lorenz is enclosed as tightly as by CAPD") {
    const furiko::precision_scope scope(256);
    const std::vector start{-15.8_exact, -17.48_exact, 35.64_exact};
    const auto far = enclose(furiko::lorenz<any_bits>(), wide_start(start), {.until = 100});
    CHECK((far && std::max({far.radius[0], far.radius[1], far.radius[2]}) < 3.2e-31));
    CHECK(far.bounds(0, 12) == "[-10.5101187216, -10.5101187215]");
    CHECK(decimals_of(far.state[2], "27.476265630374761264026691230643825") > 30.4);
    for (const auto& [until, theirs] : {std::pair{5, 2.43e-4}, {8, 4.8e-3}}) {
        const auto box = enclose(furiko::lorenz<double>(), furiko::exact_state<doubles>(start),
                                 {.until = until, .radius = {1e-6_exact}});
        CHECK((box && std::max({box.radius[0], box.radius[1], box.radius[2]}) < 1.5 * theirs));
    }
}

TEST_CASE("a box of parameters, and a Lagrangian, are enclosed") {
    const furiko::parametric_model decay(
        furiko::parameter_set<double>{{"k", 2}},
        [](const auto& x, const auto& /*t*/, const auto& p) { return std::array{-p[0] * x[0]}; });
    const auto found =
        enclose(ode_system(decay, {"x"}), doubles{1}, {.until = 1, .parameters = {{"k", 1e-3_exact}}});
    for (const int k : {1999, 2001}) CHECK_WITHIN(found.state[0], found.radius[0], exp(-fine(k) / 1000));
    REQUIRE(found);
    CHECK(found.radius[0] < 1.4e-4);

    // A free particle in polar coordinates, which passes the origin at the distance 1.
    const auto polar = furiko::from_lagrangian<double>(
        [](const auto& q, const auto& v, const auto& /*t*/) {
            return (v[0] * v[0] + q[0] * q[0] * v[1] * v[1]) / 2;
        },
        {.coordinates = 2});
    const auto line = enclose(polar, doubles{1, 0, 0, 1}, {.until = 3});
    CHECK((line && line.radius[1] < 1e-13));
    CHECK_WITHIN(line.state[1], line.radius[1], atan(fine(3)));
}

TEST_CASE("an enclosure that cannot go on returns what it has proved, and says why") {
    const auto slide = enclose(SYSTEM(select(x[0] > 0, -1 - x[0], 1)), doubles{1}, {.until = 5});
    CHECK((slide.outcome == outcome::unproved && slide.time > 0.69_exact && slide.time < 0.6931472_exact));
    CHECK_THAT(slide.execution.reason, ContainsSubstring("switch"));
    CHECK_WITHIN(slide.state[0], slide.radius[0], 2 * exp(-in_fine(slide.time)) - 1);
    const auto pole = enclose(SYSTEM(x[0] * x[0]), doubles{1}, {.until = 2});
    CHECK((!pole && pole.time < 1 && pole.time > 0.99_exact));
    CHECK_WITHIN(pole.state[0], pole.radius[0], 1 / (1 - in_fine(pole.time)));
    const auto erased = enclose(SYSTEM(0 * log(x[0]) - 1), doubles{1}, {.until = 2});
    CHECK((!erased && erased.time < 1));

    CHECK_THROWS_WITH(enclose(SYSTEM(x[0]), doubles{1}, {.until = 1, .radius = {-1}}).outcome,
                      ContainsSubstring("negative"));
    CHECK_THROWS_WITH(enclose(SYSTEM(x[0]), doubles{1}, {.until = 1, .radius = {1, 2}}).outcome,
                      ContainsSubstring("one radius"));
}

TEST_CASE("bounds are printed outward") {
    using furiko::round_to;
    CHECK(to_string(exact(2) / 3, 3, round_to::below) == "0.666");
    CHECK(to_string(exact(-2) / 3, 3, round_to::below) == "-0.667");
    CHECK(to_string(0.9999_exact, 3, round_to::below) == "0.999");
    CHECK(to_string(0.9991_exact, 3, round_to::above) == "1");
    CHECK(to_string(1.25e-40_exact, 3, round_to::above) == "1.25e-40");
    CHECK(furiko::to_string(0.1, 3, round_to::above) == "0.101");
}

TEST_CASE("digits are proved where two passes would share an error") {
    const furiko::precision_scope scope(128);
    const auto check = [](const ode_system& system, const wide_start& start, const exact& until,
                          const fine& truth) {
        const auto run = integrate_to_digits(system, start, {.until = until, .digits = 15});
        INFO(run.execution.reason);
        REQUIRE((run && run.proved && *run.radius < 1e-15_exact));
        CHECK_WITHIN(run.state[0], *run.radius, truth);
    };
    check(SYSTEM(-x[1] * x[0] * (1 - x[0]), 1), {0.5_exact, -20}, 40, 0.5);
    check(SYSTEM(1e60_exact * (sqrt(1 + 1e-60_exact * x[0]) - 1)), {1}, 1, exp(fine(0.5)));
    // The switch is passed at a distance that the first precision cannot tell from zero.
    check(SYSTEM(select(x[1] > 1 + 1e-70_exact, 5, x[1]), x[2], -x[1]), {0, 0, 1}, 3, 1 - cos(fine(3)));
}

TEST_CASE("a span far below the last bit of the time is still integrated") {
    for (const bool prove : {true, false}) {
        const auto run =
            integrate_to_digits(SYSTEM(1e100_exact * x[0]), doubles{1},
                                {.from = 1, .until = 1 + 2e-99_exact, .digits = 4, .prove = prove});
        CHECK((run.proved == prove && std::abs(run.state[0] - 485165195.40979) < 1e-4));
    }
}

TEST_CASE("digits without a proof say why, and their samples have no radius") {
    const furiko::precision_scope scope(128);
    for (const bool has_touch : {false, true}) {
        std::vector<bool> bounded;
        const auto run = integrate_to_digits(
            has_touch ? SYSTEM(-1 - x[0] + furiko::select(sin(2 * t) > 1, 1, 0)) : SYSTEM(-1 - x[0]),
            wide_start{1}, {.until = 1, .every = 0.25_exact, .digits = 20},
            [&](const wides& x, const any_bits& t, const std::optional<wides>& radius) {
                bounded.push_back(radius.has_value());
                if (radius) CHECK_WITHIN(x[0], (*radius)[0], 2 * exp(-in_fine(t)) - 1);
            });
        CHECK((run && run.proved == !has_touch && run.radius.has_value() == !has_touch &&
               bounded == std::vector(5, !has_touch)));
        CHECK_THAT(
            run.execution.reason,
            ContainsSubstring(has_touch ? "no proof; there is none because at t = 0.785398" : "proved"));
    }
}

TEST_CASE("every sample of an interpolated member is within the radius") {
    const furiko::precision_scope scope(300);
    const auto line = furiko::offset_ensemble(wide_start{1e-30_exact}, {.count = 40, .offset = 1e-55_exact});
    std::vector<std::pair<any_bits, std::vector<wides>>> samples;
    const auto run = integrate_ensemble_to_digits(
        SYSTEM(x[0] * (1 - x[0])), line, {.until = 80, .every = 8, .digits = 50},
        [&](const std::vector<wides>& members, const any_bits& t) { samples.emplace_back(t, members); });
    REQUIRE((run.proved && *run.radius < 1e-50_exact && samples.size() == 11 && run.radii.size() == 40));
    CHECK_THAT(run.execution.reason, ContainsSubstring("interpolated"));
    const auto truth = [&](std::size_t i, const any_bits& t) -> fine {
        return 1 / (1 + (1 / in_fine(line[i].exact_values()[0]) - 1) * exp(-in_fine(t)));
    };
    for (std::size_t i = 0; i < 40; i += 3) {
        for (const auto& [t, members] : samples) CHECK_WITHIN(members[i][0], *run.radius, truth(i, t));
        CHECK_WITHIN(run.members[i].state[0], run.radii[i], truth(i, 80));
    }
}

TEST_CASE("no member is interpolated past a force that only it meets") {
    const furiko::precision_scope scope(100);
    const ode_system bump = system_of(4, [](const expressions& x, const expression&) {
        const expression up = x[1] - 7, force = pow(max(0, 1 - x[0] * x[0] - up * up), 2);
        return expressions{x[2], x[3], force * x[0], force * up};
    });
    const auto run = integrate_ensemble_to_digits(
        bump,
        furiko::offset_ensemble(wide_start{-3, 0, 1, 0}, {.count = 21, .offset = 0.5_exact, .component = 1}),
        {.until = 6, .digits = 10});
    INFO(run.execution.reason);
    REQUIRE((run && run.proved));
    CHECK(decimals_of(run.members[13].state[0], "2.865895689") > 9);
    CHECK(decimals_of(run.members[13].state[1], "5.760804032") > 9);
}

TEST_CASE("a proof gets the bits that a brief crossing or a cancellation calls for") {
    const furiko::precision_scope scope(128);
    const auto run = [](const ode_system& system) {
        return integrate_to_digits(system, wide_start{0}, {.until = 3, .digits = 20});
    };
    // The sine is above its threshold for 2 sqrt(2e-60) units of time.
    const auto brief = run(SYSTEM(furiko::select(sin(t) < 1 - 1e-60_exact, 0, 1e30_exact)));
    CHECK(decimals_of(brief.state[0], exact(sqrt(fine(8)))) >= 20);
    const auto cancelling = run(SYSTEM((exp(1e-80_exact * t) - 1) * 1e80_exact + abs(t - 1)));
    CHECK((cancelling.proved && decimals_of(cancelling.state[0], 7) >= 20));
    const auto touching = run(SYSTEM(abs(1 - sin(t))));
    CHECK((touching.proved && decimals_of(touching.state[0], exact(fine(2 + cos(fine(3))))) >= 20));
}

TEST_CASE("a system at rest, and a run of no length, are proved") {
    CHECK(integrate_to_digits(SYSTEM(x[1], -sin(x[0])), doubles{0, 0}, {.until = 10, .digits = 10}).proved);
    const auto line = furiko::offset_ensemble(doubles{1}, {.count = 9, .offset = 1e-12_exact});
    const auto all = integrate_ensemble_to_digits(SYSTEM(-x[0]), line, {.until = 0, .digits = 10});
    CHECK((all && all.proved));
}

TEST_CASE("the host's rounding mode changes no result, and is there for its observers") {
    const furiko::precision_scope scope(100);
    const ode_system system = SYSTEM(x[1], -sin(x[0]) / 3);
    int seen = 0;
    const auto results = [&] {
        const auto note = [&](const auto&, const auto&) { seen = std::fegetround(); };
        const auto all = integrate_ensemble(system, furiko::taylor{}, std::vector<wides>(2, {1, 0}),
                                            {.until = 3, .threads = 2});
        return std::tuple{enclose(system, doubles{1, 0}, {.until = 3}, note).radius, all.members[1].state,
                          integrate(system, furiko::rk4{0.1_exact}, doubles{1, 0}, {.until = 3}).state};
    };
    const auto usual = results();
    std::fesetround(FE_UPWARD);
    const auto upward = results();
    const int after = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK((upward == usual && seen == FE_UPWARD && after == FE_UPWARD));
#ifdef __x86_64__
    constexpr unsigned flush_to_zero = 0x8040;
    const unsigned before = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(before | flush_to_zero);
    const double tiny = integrate(SYSTEM(-x[0]), furiko::rk4{1}, doubles{0x1p-1022}, {.until = 1}).state[0];
    const unsigned kept = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(before);
    CHECK((tiny > 0 && (kept & flush_to_zero) == flush_to_zero));
#endif
}

TEST_CASE("an enclosure of a single step has its last sample") {
    doubles times;
    const auto run = enclose(SYSTEM(-x[0]), doubles{1}, {.until = 0.001, .progress = [](double) {}},
                             [&](const doubles& /*x*/, double t) { times.push_back(t); });
    CHECK(run.steps == 1);
    CHECK(times == doubles{0, 0.001});
}

} // namespace enclosures
