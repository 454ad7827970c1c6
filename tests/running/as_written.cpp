// A recording means what the model means, and a result says what looks like a slip in it.

#include <furiko/analysis/digits.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>

#include "methods/taylor/hard_problems.hpp"

namespace {

/// One type for all the models below, which run with real numbers as well as recorded.
struct corner_case {
    enum { times_zero, difference, at_most, at_least, equal, unequal, least, untaken, tiny, huge } which;

    template <class T>
    std::vector<T> operator()(const std::vector<T>& state, const T& /*t*/) const {
        using furiko::select;
        using std::fmin, std::hypot, std::sqrt;
        const T& x = state[0];
        const T one = 1, two = 2;
        const auto rate = [&]() -> T {
            switch (which) {
            case times_zero: return 1 + 0 * sqrt(x);
            case difference: return 1 + (sqrt(x) - sqrt(x));
            case at_most: return select(sqrt(x) <= 1, one, two);
            case at_least: return select(sqrt(x) >= 1, one, two);
            case equal: return select(sqrt(x) == 1, one, two);
            case unequal: return select(sqrt(x) != 1, two, one);
            case least: return fmin(sqrt(x), two);
            case untaken: return select(x > 0, 0 * sqrt(x), two);
            case tiny: return hypot(state[1], 1e-170_exact * (1 + state[1])) * 2e170_exact;
            default: return hypot(1e160_exact * (1 + state[1]), one) * 2e-160_exact;
            }
        };
        return {rate(), T(0)};
    }
};

/// Calls check(trajectory) for a run on the plain path, one in lanes and one by Taylor's method, from x = -4.
template <class T>
void on_every_path(const corner_case& model, const auto& check) {
    const std::vector<T> start{-4, 0};
    const furiko::rk4 steps{0.25_exact};
    check(integrate(model, steps, start, {.until = 1}));
    const auto all = integrate_ensemble(model, steps, std::vector{start, start}, {.until = 1});
    CHECK(all.execution.path == furiko::path::engine);
    check(all.members[1]);
    check(integrate(model, furiko::taylor{}, start, {.until = 1}));
}

struct forgetful {
    template <class State, class Time>
    void operator()(const State& x, State& rates, const Time& /*t*/) const {
        rates[0] += x[1];
        rates[2] = 0;
    }
};

} // namespace

TEMPLATE_TEST_CASE("simplifying a recording does not widen its domain", "", double, any_bits) {
    const furiko::precision_scope scope(128);
    for (const auto which : {corner_case::times_zero, corner_case::difference})
        on_every_path<TestType>({which}, [](const auto& run) {
            CHECK((run.outcome == furiko::outcome::not_finite && run.time == 0));
        });
    check_ending(solve<TestType>(SYSTEM(-1 + 0 * log(x[0])), {1}, {.until = 2}), furiko::outcome::not_finite,
                 1, full_decimals<TestType>());
    const auto digits = integrate_to_digits(SYSTEM(1 + 0 * sqrt(x[0])), std::vector<any_bits>(1, -1),
                                            {.until = 1, .digits = 10});
    CHECK((digits.outcome == furiko::outcome::not_finite && digits.digits == 0));
}

TEMPLATE_TEST_CASE("comparisons with NaN, and hypot at the ends of the range, are the same on every path", "",
                   double, any_bits) {
    const furiko::precision_scope scope(128);
    for (int which = corner_case::at_most; which <= corner_case::huge; ++which) {
        INFO("case " << which);
        on_every_path<TestType>({static_cast<decltype(corner_case::which)>(which)},
                                [](const auto& run) { check_result(run, -2); });
    }
    // The comparison becomes true where its operand gets a value, at t = 2, and false again at t = 3.
    check_result(solve<TestType>(SYSTEM(furiko::select(sqrt(x[0]) <= 1, 1, 2)), {-4}, {.until = 4}), 3);
}

TEST_CASE("a result quotes a double that looks like a rounded decimal") {
    const std::vector<any_bits> start{1};
    const auto reason_of = [&](const ode_system& system) {
        return integrate(system, furiko::taylor{}, start, {.until = 1}).execution.reason;
    };
    CHECK_THAT(integrate_to_digits(SYSTEM(-0.1 * x[0]), start, {.until = 1, .digits = 10}).execution.reason,
               ContainsSubstring("the double -0.1 "));
    CHECK_THAT(reason_of(SYSTEM(9.81 * 2 - 1e-60 * x[0])),
               ContainsSubstring("19.62") && ContainsSubstring("1e-60"));
    CHECK_THAT(reason_of(SYSTEM(8.0 / 3.0 * x[0])), ContainsSubstring("nearest to 8/3"));
    CHECK_THAT(reason_of(SYSTEM(0.1F * x[0])), ContainsSubstring("the float 0.1,"));
    CHECK_THAT(reason_of(SYSTEM(0.375 * x[0] + 28.0 + 0.1_exact + 0x1p-60 + 1e15)),
               !ContainsSubstring("holds"));
    CHECK_THAT(solve<double>(SYSTEM(-0.1 * x[0]), {1}, {.until = 1}).execution.reason,
               !ContainsSubstring("holds"));
}

TEMPLATE_TEST_CASE("a result names a rate that the model does not write", "", double, any_bits) {
    const std::vector<TestType> start{0, 2, 0};
    const auto check = [](const auto& run, const std::string& reason) {
        CHECK((run.state[0] == 2 && run.state[1] == 2));
        CHECK_THAT(reason, ContainsSubstring("did not write rate 1 at"));
    };
    const auto plain = integrate(forgetful{}, furiko::rk4{0.25_exact}, start, {.until = 1});
    check(plain, plain.execution.reason);
    const auto series = integrate(forgetful{}, furiko::taylor{}, start, {.until = 1});
    check(series, series.execution.reason);
    const auto all =
        integrate_ensemble(forgetful{}, furiko::rk4{0.25_exact}, std::vector{start, start}, {.until = 1});
    CHECK_THAT(all.execution.reason, ContainsSubstring("did not write rate 1 at"));
}
