#include "chaos_support.hpp"

#include <furiko/analysis/poincare.hpp>
#include <numbers>

namespace chaos {
using furiko::crossing;

TEST_CASE("a section has times and states, and respects the direction") {
    // x = cos t rises through 1/2 at t = -pi/3 + 2 pi k.
    constexpr double pi = std::numbers::pi;
    const auto section = [](double until, crossing direction) {
        return furiko::poincare_section(
                   oscillator, doubles{1, 0},
                   {.until = until, .component = 0, .value = 0.5, .direction = direction})
            .crossings;
    };
    for (const int way : {1, -1})
        for (const crossing direction : {crossing::up, crossing::down}) {
            const auto hits = section(way * 6 * pi, direction);
            const int slope = static_cast<int>(direction);
            REQUIRE(hits.size() == 3);
            double time = way * (slope == way ? 5 * pi / 3 : pi / 3);
            for (const auto& hit : hits) {
                CHECK_THAT(hit.time, WithinAbs(time, 1e-13));
                CHECK_THAT(hit.state[0], WithinAbs(0.5, 1e-14));
                CHECK_THAT(hit.state[1], WithinAbs(slope * std::sqrt(3) / 2, 1e-13));
                CHECK(hit.direction == direction);
                time += way * 2 * pi;
            }
        }
    CHECK(section(6 * pi, crossing::both).size() == 6);
}

TEST_CASE("a section by any surface has the working precision") {
    const furiko::precision_scope scope(256);
    const auto found = furiko::poincare_section(
        oscillator, wides{1, 0},
        {.until = 7, .transient = 3, .surface = [](const auto& x, const auto& /*t*/) {
             return x[0] - x[1];
         }});
    REQUIRE(found.crossings.size() == 1);
    CHECK(decimals(found.crossings[0].time, 7 * atan(any_bits(1))) > 74);
}

TEST_CASE("sections at the edges") {
    const auto section = [](const furiko::poincare_options<doubles>& options) {
        return furiko::poincare_section(oscillator, doubles{1, 0}, options);
    };
    CHECK(section({.until = 3, .component = 1}).crossings.empty());
    CHECK_THROWS_WITH(section({.until = 3}), ContainsSubstring("either"));
    CHECK_THROWS_WITH(section({.until = 3, .component = 2}), ContainsSubstring("below 2"));
    CHECK_THROWS_WITH(section({.until = 3, .transient = 3, .component = 0}), ContainsSubstring("transient"));
}

} // namespace chaos
