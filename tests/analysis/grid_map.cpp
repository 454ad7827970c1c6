#include "chaos_support.hpp"

#include <furiko/analysis/grid_map.hpp>
#include <furiko/models/lorenz.hpp>

namespace chaos {

TEST_CASE("a map visits its grid in order, at the caller's precision on every thread") {
    const furiko::precision_scope scope(700);
    double last_fraction = 0;
    const auto found = map_grid(furiko::lorenz<any_bits>(), wides{1, 0, 0},
                                {.axes = {{.parameter = "rho", .from = 1, .to = 0, .count = 31},
                                          {.component = 1, .from = 0, .to = 1, .count = 8}},
                                 .threads = 3,
                                 .progress = [&](double fraction) { last_fraction = fraction; }},
                                [](const auto& model, const wides& x) { return model(x, 0)[1]; });
    REQUIRE(found.values.size() == 31 * 8);
    for (std::size_t i = 0; i < found.values.size(); ++i)
        CHECK(decimals(found.values[i], 1 - any_bits(i / 8) / 30 - any_bits(i % 8) / 7) > 209);
    CHECK(last_fraction == 1);
}

TEST_CASE("a map can be cancelled, passes exceptions on, and refuses a bad grid") {
    const auto map = [](const furiko::grid_options<doubles>& options) {
        return furiko::map_grid(oscillator, doubles{1, 0}, options,
                                [](const auto& /*model*/, const doubles& x) {
                                    if (x[1] > 5) throw std::runtime_error("too fast");
                                    return x[0] > 0;
                                });
    };
    CHECK(map({.axes = {{.component = 0, .from = -1, .to = 1, .count = 3}}}).values ==
          std::vector{false, false, true});
    CHECK(map({.axes = {{.component = 0, .from = 2, .count = 1}}}).values == std::vector{true});
    const auto cancelled =
        map({.axes = {{.component = 0, .count = 9}}, .threads = 1, .cancelled = [] { return true; }});
    CHECK(cancelled.outcome == furiko::outcome::cancelled);
    CHECK(cancelled.values.empty());
    CHECK_THROWS_WITH(map({.axes = {{.component = 1, .to = 9, .count = 50}}}), "too fast");
    CHECK_THROWS_WITH(map({}), ContainsSubstring("no axes"));
    CHECK_THROWS_WITH(map({.axes = {{.count = 2}}}), ContainsSubstring("either"));
    CHECK_THROWS_WITH(map({.axes = {{.component = 0}}}), ContainsSubstring("count"));
    CHECK_THROWS_WITH(map({.axes = {{.component = 2, .count = 2}}}), ContainsSubstring("below 2"));
    CHECK_THROWS_WITH(map({.axes = {{.parameter = "g", .count = 2}}}), ContainsSubstring("no named"));
    CHECK_THROWS_WITH(map({.axes = {{.component = 0, .count = 2}, {.component = 0, .count = 2}}}),
                      ContainsSubstring("same"));
    CHECK_THROWS_WITH(map({.axes = {{.component = 0, .count = 100'000}, {.component = 1, .count = 100'000}}}),
                      ContainsSubstring("limit"));
}

} // namespace chaos
