#include "analysis/chaos_support.hpp"

#include <furiko/analysis/orbit_branch.hpp>
#include <furiko/analysis/orbit_search.hpp>
#include <furiko/io/ode_text.hpp>

namespace orbit_branches {

using namespace furiko;
using chaos::decimals, chaos::doubles, chaos::wides;

constexpr double turn = 2 * std::numbers::pi;

template <class State>
std::vector<branch_point<State>> of_kind(const branch_result<State>& branch, orbit_kind kind) {
    std::vector<branch_point<State>> found = branch.value();
    std::erase_if(found, [&](const auto& each) { return each.kind != kind; });
    return found;
}

TEST_CASE("a branch point has all the digits, and the crossing branch is followed both ways") {
    const precision_scope scope(160);
    const ode_system system =
        parse_ode("par a=0; g=1-x^2-y^2; x'=g*x-y; y'=g*y+x; u'=(a^2-0.1)*(u-a*x)-(u-a*x)^3-a*y");
    std::size_t streamed = 0;
    const auto branch = follow_periodic_orbit(system, exact_state<wides>{1, 0, 0}, {.period = 6.3_exact},
                                              {.parameter = "a", .until = 0.4_exact, .switches = 1},
                                              [&](const auto& /*point*/) { ++streamed; });
    CHECK(streamed == branch.points.size());
    REQUIRE(of_kind(branch, orbit_kind::branch).size() == 1);
    CHECK(decimals(of_kind(branch, orbit_kind::branch)[0].parameter, sqrt(any_bits(1) / 10)) > 47);
    CHECK(branch.points.back().branch == 2);
    for (const auto& each : of_kind(branch, orbit_kind::orbit)) {
        // On the orbit u = a x + c, and beyond the pitchfork c^2 = a^2 - 1/10.
        const any_bits c = each.largest[2] - each.parameter,
                       excess = each.parameter * each.parameter - any_bits(1) / 10;
        CHECK(decimals(c * c, each.branch == 0 ? 0 : excess) > 45);
        CHECK(each.unstable == (each.branch == 0 && excess > 0 ? 1 : 0));
    }
}

TEST_CASE("the driven pendulum loses its symmetry, and the new branches double") {
    const ode_system system =
        parse_ode("par drive=0.9; theta'=omega; omega'=-sin(theta)-omega/2+drive*cos(2*t/3)");
    const auto branch = follow_periodic_orbit(system, doubles{-0.6, 1.9}, {.period = drive_period(system)},
                                              {.parameter = "drive", .until = 1.1_exact, .switches = 1});
    REQUIRE((of_kind(branch, orbit_kind::branch).size() == 1 &&
             of_kind(branch, orbit_kind::period_doubling).size() == 2));
    CHECK_THAT(of_kind(branch, orbit_kind::branch)[0].parameter, WithinAbs(1.004, 1e-3));
    for (const auto& each : of_kind(branch, orbit_kind::period_doubling))
        CHECK_THAT(each.parameter, WithinAbs(1.0663, 2e-4)); // Baker and Gollub's
    for (const auto& each : branch.points)
        CHECK((std::abs(each.least[0] + each.largest[0]) < 1e-10) == (each.branch == 0));
}

TEST_CASE("a branch sees a narrow tongue of Mathieu's equation") {
    const auto edges =
        of_kind(follow_periodic_orbit(parse_ode("par a=2; x'=v; v'=-(a+0.4*cos(2*t))*x"), doubles{0, 0},
                                      {.period = turn / 2}, {.parameter = "a", .until = 5}),
                orbit_kind::branch);
    REQUIRE(edges.size() == 2);
    // Their series in q = 0.2.
    CHECK_THAT(edges[0].parameter, WithinAbs(4 - 0.04 / 12 + 5 * 0.0016 / 13824, 1e-8));
    CHECK_THAT(edges[1].parameter, WithinAbs(4 + 5 * 0.04 / 12 - 763 * 0.0016 / 13824, 1e-6));
}

TEST_CASE("a branch goes through a canard") {
    const ode_system system = parse_ode("par i=0.55; x'=x-x^3/3-y+i; y'=0.08*(x-0.8*y)");
    const auto first =
        search_periodic_orbits(system, doubles{0.1, 0.1}, {.loops = 1, .steps = 4000}).value().at(0);
    const auto branch = follow_periodic_orbit(system, first.state, {.period = first.period},
                                              {.parameter = "i", .until = 0.5508214_exact});
    CHECK_THAT(branch.value().back().period, WithinAbs(61.16626588, 1e-8));
}

TEST_CASE("the period of an orbit follows the frequency of its drive") {
    const auto follow = [](const std::string& text, const exact& until, bool prove = false) {
        const ode_system system = parse_ode(text);
        return follow_periodic_orbit(system, system.start<double>(),
                                     {.period = drive_period(system), .prove = prove},
                                     {.parameter = "w", .until = until});
    };
    for (const auto& each : follow("par w=0.5; x'=v; v'=cos(w*t)-v/10-x", 2).value()) {
        const double w = each.parameter;
        CHECK_THAT(each.period, WithinRel(turn / w, 4e-16));
        CHECK_THAT(each.largest[0], WithinRel(1 / std::hypot(1 - w * w, w / 10), 1e-12));
    }
    for (const auto& each : follow("par w=1; x'=cos(w*t)-x", 1.1_exact, true).value()) {
        const precision_scope scope(128);
        CHECK(abs(each.state[0] - 1 / (1 + pow(parse(to_string(each.parameter)).as<any_bits>(), 2))) <=
              each.radius.value());
    }
    // A pulse of length 1 in each period w.
    for (const auto& each : follow("par w=2; x'=heav(1-mod(t,w))-x", 5).value())
        CHECK_THAT(each.largest[0], WithinRel(std::expm1(-1) / std::expm1(-each.parameter), 1e-12));

    // Harmonic balance puts the folds near 3.03 and 1.65.
    const auto folds =
        of_kind(follow("par w=1; x'=v; v'=cos(w*t)-0.1*v-x-x^3; init x=1.1", 4), orbit_kind::fold);
    REQUIRE(folds.size() == 2);
    CHECK((std::abs(folds[0].parameter - 3.03) < 0.02 && std::abs(folds[1].parameter - 1.65) < 0.01));
    CHECK_THAT(follow("par w=1; x'=cos(w*t)+cos(2*t)-x", 2).reason, ContainsSubstring("out of step"));
}

TEST_CASE("an orbit without a maximum is found, also from a guess on its reset") {
    const ode_system neuron = parse_ode("v'=2-v; global 1 v-1 {v=0}");
    const auto found = search_periodic_orbits(neuron, doubles{0}, {.steps = 2000, .prove = true}).value();
    REQUIRE(found.size() == 1);
    CHECK(std::abs(found[0].period - std::numbers::ln2) <= found[0].radius.value());
    CHECK_THAT(
        search_periodic_orbits(parse_ode("q'=2-sin(q)"), doubles{0}, {.steps = 2000}).value().at(0).period,
        WithinRel(turn / std::sqrt(3), 1e-15));
    for (const double period : {0.65, 0.69, 0.7, 0.75}) {
        const auto orbit = find_periodic_orbit(neuron.with_events_unlisted(), doubles{0}, {.period = period});
        CHECK((orbit.period == std::numbers::ln2 && orbit.least[0] == 0 && orbit.largest[0] == 1 &&
               orbit.events.empty()));
    }
}

TEST_CASE("a branch goes on where its impact drifts through the start") {
    const ode_system ball =
        parse_ode("par ph=0; x'=v; v'=-1; global -1 x-1.05*sin(t+ph) {v=(3.15*cos(t+ph)-v)/2}");
    const auto branch = follow_periodic_orbit(ball, doubles{0.3, -3}, {.period = drive_period(ball)},
                                              {.parameter = "ph", .until = 7});
    // The table's speed is pi / 3 at the impact, and the ball leaves it with pi.
    const double phase = std::acos(std::numbers::pi / 3.15);
    for (const auto& each : branch.value()) {
        const double since = std::fmod(each.parameter - phase + turn, turn);
        CHECK_THAT(each.state[1], WithinAbs(std::numbers::pi - since, 1e-13));
        REQUIRE(each.events.size() == 1);
        CHECK_THAT(each.events[0].time, WithinAbs(turn - since, 1e-13));
    }
}

TEST_CASE("in double, a tiny multiplier keeps its digits beside a large one") {
    const ode_system system =
        parse_ode("par a=4; g=x^2+y^2-1; x'=g*x-y; y'=g*y+x; u'=-a*(u-x*y)*(3+x)+x^2-y^2");
    const auto branch =
        follow_periodic_orbit(system, doubles{1, 0, 0}, {.period = turn}, {.parameter = "a", .until = 5});
    for (const auto& each : branch.value()) {
        CHECK_THAT(each.multipliers[0].real, WithinRel(std::exp(2 * turn), 1e-11));
        CHECK_THAT(each.multipliers[2].real, WithinRel(std::exp(-3 * turn * each.parameter), 1e-11));
    }
}

} // namespace orbit_branches
