#include "analysis/chaos_support.hpp"

#include <furiko/analysis/orbit_branch.hpp>
#include <furiko/analysis/orbit_search.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/models/lorenz.hpp>
#include <furiko/models/rossler.hpp>

namespace orbit_studies {

using namespace furiko;
using chaos::decimals, chaos::doubles, chaos::wides;

/// r' = r g(r^2) and theta' = 1, with g written in s = r^2.
ode_system circles(const std::string& g, const std::string& more = "") {
    return parse_ode("s=x^2+y^2; g=" + g + "; x'=g*x-y; y'=g*y+x;" + more);
}

const ode_system& driven_pendulum() {
    static const ode_system system = parse_ode("theta'=omega; omega'=-sin(theta)-omega/2+1.35*cos(2*t/3)");
    return system;
}

template <class State>
std::vector<branch_point<State>> of_kind(const branch_result<State>& branch, orbit_kind kind) {
    std::vector<branch_point<State>> found = branch.points;
    std::erase_if(found, [&](const auto& each) { return each.kind != kind; });
    return found;
}

TEST_CASE("an orbit of 30 loops is found by multiple shooting") {
    const auto found = find_periodic_orbit(
        furiko::lorenz<double>(), doubles{2.47202634976902, -1.63401576886673, 27}, {.period = 22.92274});
    REQUIRE(found);
    CHECK_THAT(found.period, WithinAbs(22.92272870929, 1e-11)); // by multiple shooting on heyoka
    CHECK(!found.is_far);
}

TEST_CASE("an orbit may close after a turn, and one that is far from its guess says so") {
    const exact period = drive_period(driven_pendulum()).value();
    CHECK(decimals(period.as<any_bits>(), 3 * pi<any_bits>()) > 36);
    const auto found = find_periodic_orbit(driven_pendulum(), doubles{0, 0.75},
                                           {.period = period, .turns = {-1, 0}, .prove = true});
    REQUIRE(found);
    CHECK_THAT(found.state[0], WithinAbs(-0.0481465379786838, 1e-14)); // from heyoka
    CHECK_THAT(found.state[1], WithinAbs(0.762648580657276, 1e-14));
    CHECK(found.radius.value() < 1e-12);
    CHECK(!found.is_far);

    const auto other = find_periodic_orbit(circles("1-s"), doubles{1.6, 0}, {.period = 6});
    CHECK((other && other.is_far));
    CHECK_THAT(other.reason, ContainsSubstring("far from the guess"));

    // The radius reaches the true period.
    const auto rough = find_periodic_orbit(driven_pendulum(), doubles{0, 0.75},
                                           {.period = 9.42477796, .turns = {-1, 0}, .prove = true});
    CHECK(rough.radius.value() >= 3 * std::numbers::pi - 9.42477796);
}

TEST_CASE("a proof needs a model that repeats itself") {
    const auto proved = [](const std::string& drive, double period, int turns = 0) {
        const auto found = find_periodic_orbit(parse_ode("x'=" + drive), doubles{0.1},
                                               {.period = period, .turns = {turns}, .prove = true});
        INFO(drive << ": " << found.reason);
        REQUIRE(found);
        return found.radius.has_value();
    };
    constexpr double turn = 2 * std::numbers::pi;
    CHECK(proved("-x+cos(t)+sin(3*t+1)^3", turn));
    CHECK(proved("-x+cos(2*pi*t)+sin(4*pi*t)", 1));
    CHECK(proved("-x+cos(sqrt(2)*t)^2", turn / std::sqrt(8)));
    CHECK(proved("1-sin(x-t)", turn, 1));
    for (const char* drive : {"-x+cos(t)+heav(t-20)", "-x+cos(t)+exp(-(t-30)^2)", "-x+cos(t)+1e-30*cos(t/2)",
                              "-x+cos(t)+1e-30*cos(sqrt(2)*t)", "-x+cos(t*(1+1e-30*x))"})
        CHECK(!proved(drive, turn));
    CHECK(!proved("1-sin(x-t)+exp(-(x-30)^2)", turn, 1));
}

TEST_CASE("a proved radius holds the true orbit") {
    const precision_scope scope(256);
    const auto circle = find_periodic_orbit(circles("3*(s-2)"), exact_state<wides>{1.414_exact, 0},
                                            {.period = 1, .fixed = {1}, .max_iterations = 0, .prove = true});
    CHECK((!circle && !circle.radius && !circle.reason.empty()));
    const auto found = find_periodic_orbit(circles("(s-2)/2"), exact_state<wides>{1.41421356_exact, 0},
                                           {.period = 6.28_exact, .fixed = {1}, .prove = true});
    const any_bits radius = found.radius.value();
    CHECK(radius < 1e-75);
    const precision_scope finer(512);
    CHECK(abs(found.state[0] - sqrt(any_bits(2))) <= radius);
    CHECK(abs(found.period - 2 * pi<any_bits>()) <= radius);
}

TEST_CASE("an orbit at rest at zero is proved") {
    const auto found = find_periodic_orbit(parse_ode("x'=-x*(2+cos(t))"), doubles{0},
                                           {.period = 2 * std::numbers::pi, .prove = true});
    CHECK((found.state[0] == 0 && found.radius.value() < 1e-14));
}

TEST_CASE("the radius of an orbit covers a rounded constant, and the parameter as it is printed") {
    const precision_scope scope(200);
    const ode_system circle = circles("m-s", "par m=1");
    const auto rounded = find_periodic_orbit(with_parameter(circle, "m", any_bits(0.3)), wides{0.5, 0},
                                             {.period = 6, .fixed = {1}, .prove = true});
    CHECK(abs(rounded.state[0] - sqrt(any_bits(3) / 10)) <= rounded.radius.value());
    CHECK(*rounded.radius < 1e-13);
    // The steady state of x' = -x + cos(w t) has x = 1 / (1 + w^2) at whole periods.
    const ode_system driven = with_parameter(parse_ode("par w=1; x'=-x+cos(w*t)"), "w", any_bits(1.1));
    const auto steady =
        find_periodic_orbit(driven, wides{0.5}, {.period = drive_period(driven, 300), .prove = true});
    CHECK(abs(steady.period - 20 * pi<any_bits>() / 11) <= steady.radius.value());
    CHECK(abs(steady.state[0] - any_bits(100) / 221) <= *steady.radius);

    // So near to where it is born, the orbit moves much further than the parameter.
    const auto branch =
        follow_periodic_orbit(with_parameter(circles("1000*(m-0.3333)-s", "par m=1"), "m", exact(1) / 3),
                              doubles{0.18, 0}, {.period = 6, .fixed = {1}, .prove = true},
                              {.parameter = "m", .until = exact(1) / 3 + exact(1) / 700'000});
    REQUIRE(branch);
    for (const auto& each : branch.points) {
        const auto printed = parse(to_string(each.parameter)).as<any_bits>();
        CHECK(abs(each.state[0] - sqrt(1000 * printed - any_bits(3333) / 10)) <= each.radius.value());
    }
}

TEST_CASE("a proof lies within that of CAPD, and fails where the orbit is not isolated") {
    const auto found =
        find_periodic_orbit(rossler<double>({.a = 0.2_exact, .b = 0.2_exact, .c = 5.7_exact}),
                            doubles{0, -8.4, 0.03}, {.period = 5.9, .fixed = {0}, .prove = true});
    const double radius = found.radius.value();
    CHECK((found.state[1] - radius > -8.3809417428299415 && found.state[1] + radius < -8.3809417428298101));
    CHECK((found.period - radius > 5.8810884555537228 && found.period + radius < 5.881088455554079));

    // A family of orbits, a double one, and one that closes only to the working precision.
    for (const char* g : {"0", "(s-1)^2", "1e-60"}) {
        const auto none = find_periodic_orbit(circles(g), doubles{1, 0}, {.period = 6.28, .prove = true});
        INFO(g << ": " << none.reason);
        CHECK(!none.radius);
        CHECK(!none.reason.empty());
    }
}

TEST_CASE("a search finds each short orbit once") {
    const auto found =
        search_periodic_orbits(furiko::lorenz<double>(), doubles{1, 1, 1}, {.loops = 4, .steps = 50'000});
    REQUIRE(found);
    // Viswanath (2003) lists AB, AAB, AAAB and AABB. The two in the middle have mirror images.
    const doubles periods{1.5586522107, 2.3059072639, 2.3059072639, 3.0235837034, 3.0235837034, 3.0842767758};
    REQUIRE(found.orbits.size() == periods.size());
    for (std::size_t i = 0; i < periods.size(); ++i)
        CHECK_THAT(found.orbits[i].period, WithinAbs(periods[i], 1e-10));

    const auto cycle = search_periodic_orbits(circles("1-s"), doubles{3, 0}, {.steps = 2000});
    REQUIRE(cycle.orbits.size() == 1);
    CHECK_THAT(cycle.orbits[0].period, WithinAbs(2 * std::numbers::pi, 1e-14));
    const auto turning = search_periodic_orbits(driven_pendulum(), doubles{0, 0.75}, {.steps = 4000});
    REQUIRE(turning.orbits.size() == 1);
    CHECK(std::abs(turning.orbits[0].turns[0]) == 1);
    CHECK(search_periodic_orbits(circles("-1"), doubles{1, 0}, {.steps = 2000}).orbits.empty());
}

TEST_CASE("a branch passes through its fold, which has all the digits") {
    const precision_scope scope(160);
    // The circles have mu = s^2 - s, which is least at s = 1/2.
    const auto branch =
        follow_periodic_orbit(circles("mu+s-s^2", "par mu=-0.1"), exact_state<wides>{0.94_exact, 0},
                              {.period = 6.3_exact}, {.parameter = "mu", .until = -1});
    const auto folds = of_kind(branch, orbit_kind::fold);
    REQUIRE(folds.size() == 1);
    CHECK(decimals(folds[0].parameter, any_bits(-0.25)) > 46);
    CHECK(decimals(hypot(folds[0].state[0], folds[0].state[1]), sqrt(any_bits(0.5))) > 46);
    for (const auto& each : branch.points) {
        const any_bits s = each.state[0] * each.state[0] + each.state[1] * each.state[1];
        CHECK(decimals(each.parameter, s * s - s) > 45);
    }
    CHECK(branch.outcome == outcome::not_converged);
    CHECK_THAT(branch.reason, ContainsSubstring("Hopf"));
}

TEST_CASE("a torus is born where a complex pair leaves the circle") {
    const auto follow = [](const std::string& across) {
        const ode_system system = circles("1-s", across + "; par a=0; init x=1");
        return follow_periodic_orbit(system, system.start<double>(), {.period = 6.3},
                                     {.parameter = "a", .until = 0.5});
    };
    const auto branch = follow("u'=(a^2-0.1)*u-0.3*v; v'=(a^2-0.1)*v+0.3*u");
    REQUIRE(branch);
    CHECK(branch.points.back().parameter == 0.5);
    REQUIRE(of_kind(branch, orbit_kind::torus).size() == 1);
    CHECK_THAT(of_kind(branch, orbit_kind::torus)[0].parameter, WithinAbs(std::sqrt(0.1), 2e-16));
    CHECK(
        of_kind(follow("u'=(a-0.3)*u-0.3*v; v'=(a-0.3)*v+0.3*u; p'=(a-0.301)*p-0.2*q; q'=(a-0.301)*q+0.2*p"),
                orbit_kind::torus)
            .size() == 2);
    // Here two real multipliers have the product 1 at a = 0.3, and one passes through 1 with no fold at a =
    // 0.2.
    const auto plain = follow("u'=(a-0.2)*u; v'=-0.1*v");
    CHECK((plain && of_kind(plain, orbit_kind::orbit).size() + 1 == plain.points.size()));
    CHECK_THAT(of_kind(plain, orbit_kind::branch).at(0).parameter, WithinAbs(0.2, 1e-16));
}

TEST_CASE("a branch goes over to the doubled orbit") {
    const rossler<double> model({.a = 0.2_exact, .b = 0.2_exact, .c = 2.7_exact});
    const auto branch = follow_periodic_orbit(model, doubles{0, -4.4, 0.06}, {.period = 5.75},
                                              {.parameter = "c", .until = 3, .doublings = 1});
    REQUIRE(branch);
    const auto doublings = of_kind(branch, orbit_kind::period_doubling);
    REQUIRE(doublings.size() == 1);
    CHECK_THAT(doublings[0].parameter, WithinAbs(2.83244502786254, 2e-14)); // from heyoka
    CHECK_THAT(doublings[0].period, WithinAbs(5.76982001650656, 2e-14));
    CHECK_THAT(branch.points.back().period, WithinAbs(2 * 5.77, 0.02));
    CHECK_THAT(branch.points.back().multipliers[0].real, WithinAbs(1, 1e-14)); // so it is stable
    CHECK_THROWS_AS(
        follow_periodic_orbit(model, doubles{0, -4, 0}, {.period = 6}, {.parameter = "d", .until = 3}),
        std::invalid_argument);
}

} // namespace orbit_studies
