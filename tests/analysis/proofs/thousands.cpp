// Runs whose products are in residues, against closed forms from MPFR.
#include <furiko/core.hpp>
#include <furiko/detail/numbers/horner.hpp>
#include <furiko/io/checkpoint.hpp>

#include "analysis/proofs/proof_support.hpp"
#include "support/scratch_folder.hpp"

namespace thousands_of_bits {

namespace core = furiko::core;

const core::method taylor = core::built_in_method("taylor");
const char* const lorenz = "x'=10*(y-x); y'=x*(28-z)-y; z'=x*y-8/3*z; init x=-15.8, y=-17.48, z=35.64";

TEST_CASE("in residues every kind of rule keeps the run's digits, and its proof holds the truth") {
    const fine one = 1, tiny = pow(fine(10), -400);
    const std::vector<std::pair<std::string, fine>> at_one{
        {"x'=1+x^2", tan(one)},
        {"x'=cos(x)", 2 * atan(tanh(one / 2))},
        {"x'=exp(-x)", log(2 * one)},
        {"x'=1/x; init x=1", sqrt(3 * one)},
        {"x'=sqrt(x); init x=1", 2.25},
        {"x'=x*log(x); init x=2", pow(2 * one, exp(one))},
        {"x'=atan(t)", atan(one) - log(2 * one) / 2},
        {"x'=-x^1.5; init x=4", 1},
        {"x'=abs(t-0.5)*x; init x=1", exp(one / 4)},
        {"x'=exp(-t^2)*t+y^3*t; y'=t^2/2", (1 - exp(-one)) / 2 + one / 2376},
        {"x'=max(0,t-0.25)", one * 9 / 32},
        // Terms that grow for many orders, products of very different sizes, and a factor that starts late.
        {"x'=300*x*y; y'=y-y*y; init x=1e-400, y=1", tiny * exp(300 * one)},
        {"x'=-x*x+y*y-z*z; y'=-y; z'=-z; init x=1, y=1e-100, z=1e-100", 0.5},
        {"x'=y*y; y'=z*z; z'=1", one / 63}};
    for (const auto& [text, truth] : at_one)
        for (const int bits : {896, 1500}) {
            INFO(text << " at " << bits << " bits");
            const core::model model(furiko::parse_ode(text));
            const core::result plain = core::integrate(model, taylor, model.start(bits), {.until = 1});
            CHECK(abs(in_fine(plain.value()[0].exact_value()) / truth - 1) < ldexp(one, 8 - bits));
            const core::enclose_result proved = core::enclose(model, model.start(bits), {.until = 1});
            CHECK_WITHIN(proved.value()[0].exact_value(), proved.radius[0].exact_value(), truth);
            CHECK(in_fine(proved.radius[0].exact_value()) < ldexp(abs(truth), 16 - bits));
        }
}

TEST_CASE("components that leave zero one order after another hold no step back") {
    // Each is t^i/i!, and is multiplied by a first component that stays 1.
    std::string text = "x0'=x0-x0*x0; init x0=1";
    fine truth = 1;
    for (int i = 1; i <= 70; truth /= i++)
        text += "; x" + std::to_string(i) + "'=x0*x" + std::to_string(i - 1) + "+x" + std::to_string(i) +
                "*(x0-1)";
    const core::model model(furiko::parse_ode(text));
    for (const int bits : {400, 900}) {
        const core::result end = core::integrate(model, taylor, model.start(bits), {.until = 1});
        CHECK(abs(in_fine(end.value().back().exact_value()) / truth - 1) < ldexp(fine(1), 8 - bits));
    }
}

TEST_CASE("in residues samples and events have all their digits") {
    const int bits = 2400;
    const core::model model(furiko::parse_ode("x'=1+x^2; n'=0; global 1 x-1 {x=0; n=t}"));
    const fine quarter = atan(fine(1));
    int samples = 0;
    const auto check = [&](const core::state& x, const core::real& t, const core::state& radius) {
        const fine time = fine(samples++) / 10, reset = t.as<double>() > quarter ? quarter : 0;
        for (const auto& [i, truth] : {std::pair(0U, fine(tan(time - reset))), std::pair(1U, reset)}) {
            const fine error = abs(in_fine(x[i].exact_value()) - truth);
            CHECK(error < ldexp(fine(1), 6 - bits));
            CHECK((radius.empty() || error <= in_fine(radius[i].exact_value())));
        }
    };
    CHECK(core::integrate(model, taylor, model.start(bits), {.until = 1, .every = 0.1_exact}, {check}));
    CHECK(std::exchange(samples, 0) == 11);
    CHECK(core::enclose(model, model.start(bits), {.until = 1, .every = 0.1_exact}, {check}));
    CHECK(samples == 11);
}

TEST_CASE("a model whose series would not fit the memory is refused, also a linear one") {
    const core::model model(furiko::parse_ode("x[0..59]'=x[j]*2-t; init x0=1"));
    CHECK_THROWS_WITH(core::integrate(model, taylor, model.start(furiko::max_bits), {.until = 1}).outcome,
                      ContainsSubstring("8 GB"));
}

TEST_CASE("a sample keeps its digits where the solution grows greatly within a step") {
    const std::vector<std::tuple<std::string, exact, std::function<fine(const fine&)>>> cases{
        {"x'=x; init x=1", 1000, [](const fine& t) { return exp(t); }},
        {"x'=2*y*y; y'=y; init x=1, y=1", 400, [](const fine& t) { return exp(2 * t); }},
        {"x'=41*t^40", 1, [](const fine& t) { return pow(t, 41); }}};
    for (const auto& [text, until, truth] : cases)
        for (const int bits : {800, 2000}) {
            const core::model model(furiko::parse_ode(text));
            fine worst = 0, time = 0;
            const auto compare = [&, &solution = truth, step = in_fine(until) / 50](const core::state& x,
                                                                                    const core::real&) {
                if (time > 0)
                    worst = std::max(worst, fine(abs(in_fine(x[0].exact_value()) / solution(time) - 1)));
                time += step;
            };
            CHECK(core::integrate(model, taylor, model.start(bits), {.until = until, .every = until / 50},
                                  {compare}));
            INFO(text << " at " << bits << " bits");
            CHECK(static_cast<double>(ldexp(worst, bits)) < 64);
        }
}

TEST_CASE("Horner's rule with few bits for late terms is as accurate as with all") {
    random_numbers random(3);
    const furiko::precision_scope scope(2000);
    for (int trial = 0; trial < 60; ++trial) {
        const std::int64_t decay = random.between(-1, 30), zeros = random.between(0, 2);
        const any_bits x = random.next(2000, trial % 3 == 0 ? -random.between(0, 500) : 0);
        std::vector<any_bits> terms;
        fine truth = 0, size = 0, power = 1;
        for (std::int64_t k = 0; k < 100; ++k, power *= in_fine(x)) {
            terms.push_back(k < zeros || random.between(0, 9) == 0
                                ? 0
                                : random.next(2000, random.between(-40, 0) - k * decay));
            truth += in_fine(terms.back()) * power;
            size += (2 * k + 1) * abs(in_fine(terms.back()) * power);
        }
        CHECK(abs(in_fine(furiko::detail::horner(terms, x)) - truth) < ldexp(size, 1 - 2000));
    }
}

TEST_CASE("threads within a run change no bit, also across checkpoints") {
    const support::scratch_folder folder;
    const core::model model(furiko::parse_ode(lorenz));
    const core::start start = model.start(4700);
    const core::result alone = core::integrate(model, taylor, start, {.until = 0.25_exact, .threads = 1});
    core::run_options options{.until = 0.25_exact,
                              .cancelled = [] { return true; },
                              .checkpoint = furiko::checkpoint_file(folder / "run")};
    int calls = 0;
    const auto go_on = [&] {
        options.threads = 2 + ++calls % 2;
        return core::integrate(model, taylor, start, options);
    };
    core::result shared = go_on();
    while (shared.outcome == furiko::outcome::cancelled) shared = go_on();
    CHECK(calls > 1);
    CHECK(shared.value() == alone.value());
}

TEST_CASE("the precision falls from residues to limbs within one proof") {
    // x + 1/3 follows the logistic curve, which magnifies its start by 2^1010.
    const core::model model(furiko::parse_ode("x'=(x+1/3)*(2/3-x)"));
    const exact gap = exact(ldexp(any_bits(1), -1010));

    const core::digits_result found = core::integrate_to_digits(model, core::start({gap - exact(1) / 3}, 256),
                                                                {.until = 700, .digits = 30});
    REQUIRE(found.proved);
    CHECK_WITHIN(found.value()[0].exact_value(), found.radius->exact_value(),
                 1 / (1 + (1 / in_fine(gap) - 1) * exp(fine(-700))) - fine(1) / 3);
    CHECK(found.execution.bits > 1010);
}

} // namespace thousands_of_bits
