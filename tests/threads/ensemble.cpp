#include <atomic>
#include <furiko/analysis/digits.hpp>
#include <furiko/bin_bits.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/mpfr.hpp>
#include <furiko/run/ensemble.hpp>

#include "support/catch.hpp"
#include "support/distance.hpp"

using namespace furiko::literals;

namespace {

const auto pendulum = [](const auto& s, const auto&) {
    using std::sin;
    return std::array{s[1], -sin(s[0])};
};

template <class T>
auto line_of(std::int64_t count) {
    return furiko::offset_ensemble(std::array<T, 2>{1, 0}, {.count = count, .offset = 1e-9_exact});
}

template <class T, class Model, class Method>
void check_threads_agree(const Model& model, const Method& method) {
    int samples = 0;
    const auto one = integrate_ensemble(model, method, line_of<T>(20),
                                        {.until = 0.5_exact, .every = 0.07_exact, .threads = 1});
    const auto four = integrate_ensemble(model, method, line_of<T>(20),
                                         {.until = 0.5_exact, .every = 0.07_exact, .threads = 4},
                                         [&](const auto&, const auto&) { ++samples; });
    CHECK(samples == 9);
    for (std::size_t i = 0; i < 20; ++i) CHECK(one.members[i].state == four.members[i].state);
}

} // namespace

TEST_CASE("threads share the engine, at the caller's precision") {
    const furiko::precision_scope scope(150);
    check_threads_agree<furiko::any_bits>(pendulum, furiko::rk4{0.01_exact});
    check_threads_agree<furiko::any_bits>(pendulum, furiko::taylor{});
    check_threads_agree<furiko::any_bits>(furiko::untraced(pendulum), furiko::rk4{0.05_exact});
    CHECK(integrate_ensemble_to_digits(pendulum, line_of<furiko::any_bits>(20),
                                       {.until = 1, .digits = 12, .threads = 4})
              .digits >= 12);
}

TEST_CASE("threads share the products of one run") {
    const furiko::precision_scope scope(3100);
    const auto square = [](const auto& x, const auto&) { return std::array{x[0] * x[0]}; };
    const auto with_threads = [&](int threads) {
        return integrate(square, furiko::taylor{}, std::array<furiko::any_bits, 1>{1},
                         {.until = 0.001_exact, .threads = threads})
            .value()[0];
    };
    CHECK(with_threads(2) == with_threads(1));
    CHECK(decimals_of(with_threads(2), 1000_exact / 999) > 930);
}

TEST_CASE("threads call Boost's sine, which caches its constants") {
    check_threads_agree<furiko::bin_bits<100>>(furiko::untraced(pendulum), furiko::rk4{0.05_exact});
}

TEMPLATE_TEST_CASE("every thread computes at the precision that was chosen at run time", "",
                   boost::multiprecision::mpfr_float, boost::multiprecision::mpf_float) {
    TestType::default_precision(200);
    const auto third = furiko::untraced([](const auto& s, const auto& t) {
        using T = std::decay_t<decltype(t)>;
        return std::array{T(1) / 3, s[1]};
    });
    const auto all = integrate_ensemble(third, furiko::rk4{0.001_exact}, line_of<TestType>(16),
                                        {.until = 0.3_exact, .threads = 4});
    for (std::size_t i = 0; i < 16; ++i)
        CHECK(decimals_of(all.members[i].state[0], 1.1_exact + i * 1e-9_exact) > 195);
}

TEST_CASE("an exception of a model or an observer reaches the caller, and all threads end") {
    std::atomic<int> calls = 0;
    const auto failing = [&](const std::array<double, 2>& s, double) {
        if (++calls == 5000) throw std::range_error("the model gave up");
        return std::array{s[1], -s[0]};
    };
    CHECK_THROWS_AS(
        integrate_ensemble(failing, furiko::rk4{0.01}, line_of<double>(16), {.until = 1e6, .threads = 4})
            .outcome,
        std::range_error);
    const int after = calls;
    const auto observer = [](const auto&, double t) {
        if (t > 1) throw std::length_error("the observer gave up");
    };
    CHECK_THROWS_AS(integrate_ensemble(pendulum, furiko::rk4{0.01}, line_of<double>(99),
                                       {.until = 1e3, .every = 1, .threads = 4}, observer)
                        .outcome,
                    std::length_error);
    CHECK(calls == after);
}
