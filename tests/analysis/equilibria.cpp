#include "analysis/chaos_support.hpp"
#include "support/random_numbers.hpp"

#include <furiko/analysis/equilibrium_branch.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/models/lorenz.hpp>
#include <set>

namespace equilibria {

using namespace furiko;
using Catch::Matchers::WithinULP;
using chaos::decimals, chaos::doubles, chaos::wides;
using kind = equilibrium_kind;

const std::string hodgkin_huxley =
    "par i=0; am=0.1*(v+40)/(1-exp(-(v+40)/10)); an=0.01*(v+55)/(1-exp(-(v+55)/10));"
    "v'=i-120*m^3*h*(v-50)-36*n^4*(v+77)-0.3*(v+54.4); m'=am*(1-m)-4*exp(-(v+65)/18)*m;"
    "h'=0.07*exp(-(v+65)/20)*(1-h)-h/(1+exp(-(v+35)/10)); n'=an*(1-n)-0.125*exp(-(v+65)/80)*n;"
    "init v=-65, m=0.05, h=0.6, n=0.32";
const std::string morris_lecar = "par i=0; v'=(i-4.4*(1+tanh((v+1.2)/18))/2*(v-120)-8*w*(v+84)-2*(v+60))/20;"
                                 "w'=0.04*((1+tanh((v-2)/30))/2-w)*cosh((v-2)/60); init v=-60";

template <class T = double>
auto followed(const std::string& text, const equilibrium_branch_options<T>& branch, bool prove = false) {
    const ode_system system = parse_ode(text);
    return follow_equilibrium(system, system.start<T>(), {.prove = prove}, branch);
}

auto all_of(const std::string& text, bool prove = false) {
    const ode_system system = parse_ode(text);
    return search_equilibria(system, system.start<double>(), {.prove = prove});
}

template <class Point, class Kind>
std::vector<Point> of_kind(std::vector<Point> points, Kind wanted) {
    std::erase_if(points, [&](const Point& each) { return each.kind != wanted; });
    return points;
}

TEST_CASE("the equilibria of Lorenz's system are found and proved") {
    const precision_scope scope(200);
    const auto found = search_equilibria(furiko::lorenz<any_bits>(), wides{1, 1, 1}, {.prove = true}).value();
    REQUIRE(found.size() == 3);
    const precision_scope finer(400);
    for (const std::size_t k : {0U, 2U}) {
        CHECK(abs(abs(found[k].state[0]) - sqrt(any_bits(72))) <= found[k].radius.value());
        CHECK((found[k].unstable == 2 && found[k].is_stable == false && *found[k].radius < 1e-58));
    }
    CHECK(found[1].state == wides{0, 0, 0});
    CHECK(abs(found[1].eigenvalues[0].real - (sqrt(any_bits(1201)) - 11) / 2) <=
          found[1].eigenvalue_radius.value());
}

TEST_CASE("a search finds every root of a polynomial, whatever its scale") {
    random_numbers random(26);
    for (int trial = 0; trial < 12; ++trial) {
        const std::string unit = "1e" + std::to_string(random.between(-6, 6));
        std::set<std::int64_t> roots;
        while (roots.size() < 4) roots.insert(random.between(-9, 9));
        std::string text = "y'=x-y; init x=" + unit + "; x'=1";
        for (const std::int64_t each : roots) text += "*(x/" + unit + "-(" + std::to_string(each) + "))";
        INFO(text);
        const auto found = all_of(text, true).value();
        REQUIRE(found.size() == 4);
        auto root = roots.begin();
        for (std::size_t k = 0; k < 4; ++k, ++root) {
            CHECK(found[k].state[1] == (*root * parse(unit)).as<double>());
            CHECK(found[k].is_stable == (k % 2 == 0));
        }
    }
}

TEST_CASE("no equilibrium is claimed where there is none, and odd ones are told apart") {
    for (const char* text : {"x'=1+x^2", "x'=exp(-x)", "x'=1", "x'=1e-60+x^2; init x=1", "x'=(x-1)^2+1e-50",
                             "x'=1/x; init x=1"}) {
        INFO(text);
        const auto found = all_of(text);
        CHECK((found.outcome == outcome::not_converged && found.equilibria.empty() && !found.reason.empty()));
    }
    CHECK(all_of("x'=1e-100-x; init x=1").value().at(0).state[0] == 1e-100);
    const auto flat = all_of("x'=-x^3; init x=1", true).value();
    CHECK((flat.size() == 1 && flat[0].state[0] == 0 && flat[0].unstable == 0 && !flat[0].radius));

    const auto pendulum = all_of("q'=w; w'=-sin(q)", true).value();
    REQUIRE(pendulum.size() == 2);
    CHECK((pendulum[0].state[0] == 0 && pendulum[0].eigenvalues[0].real == 0 && !pendulum[0].is_stable));
    CHECK((pendulum[1].state[0] == std::numbers::pi && pendulum[1].is_stable == false));

    const auto line = all_of("a'=b-a; b'=a-b; init a=1").value();
    REQUIRE(line.size() == 1);
    CHECK_THAT(line[0].reason, ContainsSubstring("continuum"));
    CHECK_THAT(followed("par k=1; a'=b-k*a; b'=k*a-b; init a=1", {.parameter = "k", .until = 2}).reason,
               ContainsSubstring("conserved"));
    CHECK_THROWS_WITH(all_of("x'=sin(t)-x"), ContainsSubstring("depends on the time"));
}

TEST_CASE("a proof of an equilibrium takes critical damping and rounded numbers, but no switch") {
    CHECK(all_of("x'=v; v'=-x-2*v", true).value().at(0).is_stable == true);
    for (const char* text : {"x'=-x+abs(x)/2", "x'=-x+if(1/x<0)then(0)else(0)"})
        CHECK(!all_of(text, true).value().at(0).radius);

    // At the parameter as it is printed, there is none.
    CHECK(!followed("par a=1/3; x'=a-1/3+1e-20-x^2; init x=1", {.parameter = "a", .until = 1}, true)
               .points.at(0)
               .radius);

    const precision_scope scope(200);
    const auto rounded = find_equilibrium(with_parameter(parse_ode("par a=1; x'=a-x"), "a", any_bits(0.3)),
                                          wides{1}, {.prove = true});
    CHECK(abs(rounded.state[0] - any_bits(3) / 10) <= rounded.radius.value());
    const ode_system set =
        with_parameter(parse_ode("par a=1; x'=a-x; global 1 x-9 {a=2}"), "a", any_bits(0.3));
    CHECK_THAT(find_equilibrium(set, set.start<any_bits>(), {.prove = true}).reason,
               ContainsSubstring("rounded"));
}

TEST_CASE("Lorenz's origin hands its stability to two branches, which lose it at 470/19") {
    const precision_scope scope(256);
    int streamed = 0;
    const auto diagram =
        follow_equilibrium(furiko::lorenz<any_bits>({.rho = 0.5_exact}), wides{0, 0, 0}, {},
                           {.parameter = "rho", .until = 30}, [&](const auto& /*point*/) { ++streamed; });
    CHECK(streamed == std::ssize(diagram.value()));
    const auto crossings = of_kind(diagram.points, kind::branch), hopf = of_kind(diagram.points, kind::hopf);
    REQUIRE((crossings.size() == 1 && hopf.size() == 2));
    CHECK(decimals(crossings[0].parameter, 1) > 75);
    CHECK(hopf[0].state[0] == -hopf[1].state[0]);
    for (const auto& each : hopf)
        CHECK((decimals(each.parameter, any_bits(470) / 19) > 74 && each.lyapunov_coefficient.value() > 0));
    for (const auto& each : of_kind(diagram.points, kind::equilibrium))
        CHECK(each.unstable == (each.branch == 0                     ? each.parameter > 1 ? 1 : 0
                                : each.parameter > hopf[0].parameter ? 2
                                                                     : 0));
}

TEST_CASE("the Hopf points of two neurons have 60 decimals") {
    const precision_scope scope(256);
    // From mpmath at 130 digits: the zeros of the largest real part, along the voltage.
    for (const auto& [text, first, second] :
         {std::tuple{hodgkin_huxley,
                     "9.779337995393126332513613338565747000997036289907048966007666179275675",
                     "154.5263336658080008625623326972234346706162943327514781457915972339255"},
          std::tuple{morris_lecar, "93.85761837372545324416690014449568718921957760181875000236258099361803",
                     "212.0188161003743681862005498878600217336396773933856627354703037379978"}}) {
        const auto hopf =
            of_kind(followed<any_bits>(text, {.parameter = "i", .until = 300}, true).value(), kind::hopf);
        REQUIRE(hopf.size() == 2);
        CHECK(decimals(hopf[0].parameter, parse(first).as<any_bits>()) > 65);
        CHECK(decimals(hopf[1].parameter, parse(second).as<any_bits>()) > 65);
        CHECK((hopf[0].radius.value() < 1e-70 && hopf[0].lyapunov_coefficient.value() > 0));
        CHECK((hopf[1].lyapunov_coefficient.value() < 0) == (text == hodgkin_huxley));
    }
}

TEST_CASE("the Lyapunov coefficient is that of Guckenheimer and Holmes's formula") {
    // Their a is (f_xxx + f_xy f_xx) / 16 for these, and the coefficient is twice that.
    for (const auto& [terms, right] : {std::pair{"-x^3", -0.75}, {"x^2+x*y", 0.25}, {"x^2", 0.0}}) {
        const auto hopf = of_kind(followed(std::string("par m=-1; x'=m*x-y+") + terms + "; y'=x+m*y",
                                           {.parameter = "m", .until = 1})
                                      .value(),
                                  kind::hopf);
        REQUIRE(hopf.size() == 1);
        CHECK(hopf[0].parameter == 0);
        CHECK_THAT(hopf[0].lyapunov_coefficient.value(), WithinULP(right, 1));
    }
}

TEST_CASE("bifurcations are found close together, at the ends of the range, and on a closed branch") {
    const auto places = [](const std::string& text, kind wanted, const exact& until = 1) {
        doubles all;
        for (const auto& each : of_kind(followed(text, {.parameter = "m", .until = until}).value(), wanted))
            all.push_back(each.parameter);
        return all;
    };
    CHECK(places("par m=-1; g=1e-6-(m-0.3)^2; x'=g*x-y; y'=x+g*y", kind::hopf) == doubles{0.299, 0.301});
    CHECK(places("par m=0; x'=m*x-y; y'=x+m*y", kind::hopf) == doubles{0});
    CHECK(places("par m=1; x'=m-x^2; init x=1", kind::fold, 0) == doubles{0});
    CHECK(places("par m=0; x'=1-x^2-m^2; init x=1", kind::fold, 2) == doubles{1, -1});
    CHECK(places("par m=-1; x'=x*(m-x)", kind::branch) == doubles{0});
    CHECK(places("par m=0; x'=m*x-x^3", kind::branch) == doubles{0});
    CHECK(places("par m=-1; x'=(m-0.3)*x-y; y'=x+(m-0.3)*y; u'=(0.301-m)*u-2*v; v'=2*u+(0.301-m)*v",
                 kind::hopf) == doubles{0.3, 0.301});
    CHECK(places("par m=0; q'=w; w'=m-sin(q)-w/2", kind::fold, 2) == doubles{1, -1});
    CHECK(places("par m=0; x'=m*exp(x)-x", kind::fold) == doubles{1 / std::numbers::e});
    // The eigenvalue m - 1 is double.
    CHECK(places("par m=0; x'=-x-m*tanh(y)-m*tanh(z); y'=-y-m*tanh(x)-m*tanh(z); z'=-z-m*tanh(x)-m*tanh(y)",
                 kind::branch, 2) == doubles{1});
    // These lie on the branch that crosses the first.
    CHECK(places("par m=0.5; x'=x*(1-x/m)-x*y/(1+x); y'=y*(2*x/(1+x)-1); init x=0.5", kind::hopf, 5) ==
          doubles{3});
    // A saddle whose eigenvalues add up to zero is no Hopf point.
    CHECK(places("par m=-1; x'=(2+m)*x; y'=-2*y", kind::hopf).empty());
    // The hysteresis is in a component that is a hundred million times smaller than the other.
    CHECK(places("par m=-1; u=1e6*x; x'=m+u-u^3; y'=300-y; init x=-1e-6, y=300", kind::fold).size() == 2);
}

TEST_CASE("a branch turns at the corners of a piecewise linear model") {
    const auto points =
        followed("par d=-2; x'=d-x+2*max(-0.5,min(0.5,x)); init x=-3", {.parameter = "d", .until = 2})
            .value();
    CHECK(points.back().state[0] == 3);
    for (const auto& each : points) CHECK(each.unstable == (std::abs(each.state[0]) < 0.5 ? 1 : 0));
}

TEST_CASE("an epidemic takes over from its threshold on, whatever the population") {
    for (const std::string people : {"1", "100", "1e6"}) {
        const auto points =
            followed("par b=0.05; s'=0.02*(n-s)-b*s*i/n; i'=b*s*i/n-0.12*i; s(0)=n; par n=" + people,
                     {.parameter = "b", .until = 0.5})
                .value();
        CHECK(of_kind(points, kind::branch).at(0).parameter == 0.12);
        CHECK(std::count_if(points.begin(), points.end(), [&](const auto& each) {
                  return each.parameter == 0.5 && each.unstable == 0 &&
                         each.state[0] == (parse(people) * 6 / 25).template as<double>();
              }) == 1);
    }
}

TEST_CASE("van der Pol's cycle branches off the circle of radius 2") {
    const auto diagram =
        followed("par m=-1; x'=y; y'=m*(1-x^2)*y-x", {.parameter = "m", .until = 1, .cycles = true});
    REQUIRE((diagram && of_kind(diagram.cycles, orbit_kind::fold).empty()));
    CHECK_THAT(of_kind(diagram.cycles, orbit_kind::branch).at(0).largest[0], WithinAbs(2, 1e-15));
    CHECK_THAT(diagram.cycles.back().period,
               WithinAbs(6.6632868593231, 1e-12)); // the published value at m = 1 or -1
}

TEST_CASE("the Bratu problem on a grid has its fold") {
    const auto folds =
        of_kind(followed("par m=0.5; u0=0; u21=0; u[1..20]'=21^2*(u[j-1]-2*u[j]+u[j+1])+m*exp(u[j])",
                         {.parameter = "m", .until = 4, .switches = 0})
                    .value(),
                kind::fold);
    REQUIRE(folds.size() == 1);
    CHECK_THAT(folds[0].parameter,
               WithinAbs(3.513830719, 2.0 / (21 * 21))); // the continuum's, less the error of the grid
}

TEST_CASE("cycles go from one Hopf point to the other, through their folds") {
    // The circles have s^2 - s = 1 - m^2, where s is the square of the radius.
    const auto diagram = followed("par m=-2; s=x^2+y^2; g=1-m^2+s-s^2; x'=g*x-y; y'=g*y+x",
                                  {.parameter = "m", .until = 2, .cycles = true});
    REQUIRE(diagram);
    const auto folds = of_kind(diagram.cycles, orbit_kind::fold);
    REQUIRE(folds.size() == 2);
    CHECK_THAT(folds[0].parameter, WithinULP(-std::sqrt(1.25), 1));
    CHECK_THAT(folds[1].parameter, WithinULP(std::sqrt(1.25), 1));
    for (const auto& each : of_kind(diagram.cycles, orbit_kind::orbit)) {
        const double s = each.largest[0] * each.largest[0];
        CHECK_THAT(s * s - s, WithinAbs(1 - each.parameter * each.parameter, 1e-12));
        CHECK((each.branch == 1 && each.unstable == (s < 0.5 ? 1 : 0)));
        CHECK_THAT(each.multipliers[s < 0.5 ? 0 : 1].real,
                   WithinRel(std::exp(4 * std::numbers::pi * s * (1 - 2 * s)), 1e-10));
    }

    const auto neuron = followed(morris_lecar, {.parameter = "i", .until = 300, .cycles = true});
    REQUIRE((neuron && of_kind(neuron.cycles, orbit_kind::fold).size() == 2));
    CHECK_THAT(of_kind(neuron.cycles, orbit_kind::fold)[0].parameter, WithinAbs(88.29325, 1e-6));
}

TEST_CASE("curves of folds and Hopf points keep to their closed forms") {
    const auto cusp = followed("par a=-1, b=1; x'=a+b*x-x^3; init x=-1",
                               {.parameter = "a", .until = 1, .curve = "b", .curve_until = -1}, true);
    REQUIRE((cusp && cusp.curves.size() > 20));
    for (const auto& each : cusp.curves) {
        const double b = each.curve_parameter.value();
        CHECK_THAT(27 * each.parameter * each.parameter, WithinAbs(4 * b * b * b, 4e-15));
        CHECK((each.branch == 1 && each.unstable == 0)); // it comes back at the other fold
    }
    CHECK(cusp.curves.back().parameter == -cusp.curves.front().parameter);

    const auto brusselator = followed("par a=1, b=1; x'=a-(b+1)*x+x^2*y; y'=b*x-x^2*y; init x=1, y=1",
                                      {.parameter = "b", .until = 3, .curve = "a", .curve_until = 3});
    REQUIRE((brusselator && brusselator.curves.back().curve_parameter == 3));
    for (const auto& each : brusselator.curves)
        CHECK_THAT(each.parameter, WithinRel(1 + std::pow(*each.curve_parameter, 2), 1e-15));

    const auto takens = followed("par a=-2, b=-1; x'=y; y'=a+b*x+x^2-x*y; init x=-1",
                                 {.parameter = "a", .until = 1, .curve = "b", .curve_until = 1});
    REQUIRE(takens);
    CHECK(of_kind(takens.curves, kind::hopf).back().curve_parameter == 0);
    CHECK_THAT(takens.execution.reason, ContainsSubstring("Bogdanov"));
}

TEST_CASE("a diagram that is cancelled keeps its points, and a wrong one is refused") {
    int seen = 0;
    const ode_system system = parse_ode(morris_lecar);
    const auto cut = follow_equilibrium(
        system, system.start<double>(), {.cancelled = [&] { return seen >= 5; }},
        {.parameter = "i", .until = 300, .cycles = true}, [&](const auto& /*point*/) { ++seen; });
    CHECK((cut.outcome == outcome::cancelled && cut.points.size() == 5));
    CHECK(followed(morris_lecar, {.parameter = "i", .until = 300, .max_points = 4}).outcome ==
          outcome::step_limit);
    CHECK_THROWS_WITH(followed(morris_lecar, {.parameter = "i"}), ContainsSubstring(".until"));
    CHECK_THROWS_WITH(followed(morris_lecar, {.parameter = "i", .until = 1, .curve = "i", .curve_until = 2}),
                      ContainsSubstring("second parameter"));
}

} // namespace equilibria
