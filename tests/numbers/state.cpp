#include <furiko/basics/model.hpp>
#include <furiko/basics/spread.hpp>
#include <furiko/bin_bits.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>

#include "support/catch.hpp"

using namespace furiko::literals;

TEST_CASE("an exact state remembers its numbers until one is changed") {
    furiko::exact_state<std::array<double, 2>> start{0.1_exact, 1_exact / 3};
    CHECK(start[0] == 0.1);
    start[1] = 0.7;
    CHECK(start.exact_values() == std::vector<furiko::exact>{0.1_exact, furiko::exact(0.7)});
    CHECK_THROWS_WITH((furiko::exact_state<std::array<double, 2>>{1, 2, 3}),
                      ContainsSubstring("2 were expected"));
}

TEST_CASE("a model is rebuilt for another scalar from its exact parameters") {
    const furiko::parametric_model decay(
        furiko::parameter_set<double>{{"rate", 8_exact / 3}},
        [](const auto& x, const auto&, const auto& p) { return std::array{-p[0] * x[0]}; });
    using wide = furiko::bin_bits<512>;
    CHECK(furiko::model_cast<wide>(decay)(std::array<wide, 1>{3}, 0)[0] + 8 == 0);
    CHECK(furiko::with_parameter(decay, "rate", 5)(std::array{2.0}, 0)[0] == -10);
    CHECK_THROWS_WITH(furiko::with_parameter(decay, "speed", 5), ContainsSubstring("it has rate"));
}

TEST_CASE("the spread is the widest gap in any component, however small") {
    using state = std::array<furiko::any_bits, 2>;
    const furiko::precision_scope scope(2000);
    CHECK_THAT(furiko::log10_spread(std::vector<state>{{1, 2}, {1 + 1e-500_exact, 2}, {1, 2 - 1e-400_exact}}),
               WithinAbs(-400, 1e-9));
    CHECK(furiko::log10_spread(std::vector<state>{{1, 2}, {1, 2}}) == -HUGE_VAL);
}
