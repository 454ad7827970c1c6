#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/analysis/sensitivity.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/simulation.hpp>

namespace ode_text_test {

using namespace furiko;

double value_of(const std::string& formula) { return parse_ode("x'=" + formula)(std::vector{2.0}, 3.0)[0]; }

/// With the files of its tables beside it.
ode_system from_file(const std::string& text, const std::map<std::string, std::string>& tables = {}) {
    const support::scratch_folder folder;
    std::ofstream(folder / "model.ode", std::ios::binary) << text;
    for (const auto& [name, bytes] : tables) std::ofstream(folder / name, std::ios::binary) << bytes;
    return read_ode(folder / "model.ode");
}

std::string complaint(const std::string& text, bool is_file = false) {
    try {
        is_file ? from_file(text) : parse_ode(text);
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "none";
}

void check_refused(const std::vector<std::pair<std::string, std::string>>& cases, bool is_file = false) {
    for (const auto& [text, cause] : cases) {
        INFO(text.substr(0, 80) << " gives " << complaint(text, is_file));
        CHECK(complaint(text, is_file).find(cause) != std::string::npos);
    }
}

std::vector<double> end_of(const ode_system& system, double until) {
    return integrate(system, taylor{}, system.start<double>(), {.until = until}).value();
}

TEST_CASE("a text gives names, parameters, a start, columns and defaults") {
    const ode_system system = parse_ode("par Rate=0.1; number n=3; dN1/dt=-rate*n1; y'=n; aux Sum=n1+y+t; "
                                        "init n1=0.1; @ t0=1 total=2 dt=-.5");
    CHECK(system.names() == std::vector<std::string>{"N1", "y"});
    CHECK(system.parameters().size() == 1);
    CHECK(system.parameters().exact_value(system.parameters().index_of("Rate")) == exact(1) / 10);
    CHECK(system.start<double>().exact_values() == std::vector<exact>{exact(1) / 10, 0});
    CHECK(system.column_names() == std::vector<std::string>{"Sum"});
    CHECK(system.columns(std::vector{1.0, 2.0}, 4.0) == std::vector{7.0});
    CHECK(system.defaults().from == 1);
    CHECK(system.defaults().total.value() == 2);
    CHECK(system.defaults().dt.value() == exact(-1) / 2);

    const ode_system array = parse_ode("par a=1; x[1..2]'=0; x[1..2](0)=a/3^[j]");
    CHECK(with_parameter(array, "a", 2).start<float>().exact_values() ==
          std::vector<exact>{exact(2) / 3, exact(2) / 9});
}

TEST_CASE("formulas that XPPAUT rejects are read as in mathematics") {
    CHECK(value_of("2^-1*4") == 2);
    CHECK(value_of("t*-x^2") == -12);
    CHECK(value_of("+1--x") == 3);
    CHECK(value_of("(x>-1) + 2*(x!=2) + 4*(t != 2)") == 5);
    CHECK(value_of("hypot(t, 4) + pow(x, 3) + cbrt(8)") == 15);
    CHECK(value_of("hypot(t, 4); hypot(a, b) = a*b") == 12);
    CHECK(value_of("heav(x-2) + 2*sign(x-2)") == 1);
}

TEST_CASE("text as people save it reads like clean text") {
    const auto hash = [](const std::string& text) { return parse_ode(text).recorded().rates.hash(); };
    const auto clean = hash("par a=-1\nx'=a*y - \\\nx\ny'=x\n");
    for (const char* text :
         {"\xEF\xBB\xBFpar a=-1\r\nx'=a*y - \\\r\nx\r\ny'=x", "par a=-1\rx'=a*y - x\ry'=x\r",
          "\tPAR\tA = -1 # \xE9t\xE9\n X ' = A*Y - \\ \n X\n\ndY/dt=x;",
          "par a=\xE2\x88\x92"
          "1\nx\xE2\x80\x99=a\xC3\x97y\xC2\xA0\xE2\x80\x93 x\ny'=x\ndone \xFF\n\xFF"})
        CHECK(hash(text) == clean);
}

TEST_CASE("a mistake has its place, its cause and its line") {
    CHECK(complaint("# \xC3\xA9\r\n\xCE\xB8'=omega+\\\r\n \xCE\xB8*omga\r\nomega'=1") ==
          "line 3, column 4: unknown name \"omga\"; the nearest known one is \"omega\", in: \xCE\xB8*omga");
    check_refused({{"x'=sinn(x)", "nearest known one is \"sin\""},
                   {"x'=a\na=b\nb=a", "circular"},
                   {"x'=f(x)\nf(u)=g(u)\ng(u)=f(u)", "circular"},
                   {"x'=1\nX'=2", "line 2, column 1: \"X\" is defined twice"},

                   {"x'=(1+sin(x)", "column 4: this bracket ( is never closed"},
                   {"x'=1)", "never opened"},
                   {"x'=2x", "expected an operator"},
                   {"x'=x(1)", "no function"},
                   {"x'=max(x)", "takes 2 arguments"},
                   {"x'=e; aux e=1", "only a column"},
                   {"par pi=3; x'=1", "reserved"},
                   {"x'=1; init y=1", "unknown name"},

                   {"dx/dy=1", "dx/dt"},
                   {"x'=1\ndnum a=1\ny'=1", "no keyword"},
                   {"par a=1,5; x'=a", "decimal comma"},
                   {"x'=1; @ total=2,5", "decimal comma"},
                   {"x[0..2]'=x[j-1]; x=1", "becomes -1"},
                   {"x[1..2]'=[2*j]", "one of the forms"},
                   {"%[1..2]\nx[j]'=1", "never closed"},
                   {"x'=\x96x", "UTF-8"},
                   {std::string("\xFF\xFEx\0'\0", 6), "UTF-16"},
                   {"# nothing", "no differential equation"}});
}

TEST_CASE("a file that XPPAUT would read in a surprising way is refused") {
    for (const char* text :
         {"x'=2^3^2", "x'=x-1<1", "x'=-x<0", "x'=1<2*x", "x'=1<x^2", "x'=0<x<1", "x'=x&1+1", "x'=not(x)>1",
          "par a=1/3; x'=a", "par a=1; x'=1; x(0)=a", "x'=1; init x=2*pi", "x[1..2]'=[j-3]^2",
          "par a=1; x'=1; global 1 x-1 {a=2; x=a}", "x'=1\n# note \\\ny'=2",
          "x[1..2]'=1; x[1..2](0)=1; init x1=2"})
        check_refused({{text, "ambiguous"}}, true);
    check_refused({{"x'=a; !a=x", "only on parameters"}, {"x''=-x", "two equations"}}, true);
}

TEST_CASE("typed equations mean what they say") {
    CHECK(value_of("2^3^2") == 512);
    CHECK(value_of("x-1<2") == 1);
    CHECK(value_of("(0<x<1) + 2*(1<x<t)") == 2);
    const ode_system spring = parse_ode("par a=1/3; x''=-x; init x=a; y'=0; y(0)=2*a");
    CHECK(spring.start<double>().exact_values() == std::vector<exact>{exact(1) / 3, 0, exact(2) / 3});
    CHECK_THAT(end_of(spring, 1)[0], WithinRel(std::cos(1.0) / 3, 1e-15));
}

TEST_CASE("what published files have is read, with a note where XPPAUT differs") {
    const auto check = [](const std::string& text, double expected, const std::string& note = "") {
        INFO(text);
        const ode_system system = from_file(text);
        CHECK_THAT(end_of(system, 1)[0], WithinAbs(expected, 1e-14));
        REQUIRE(system.notes().size() == (note.empty() ? 0U : 1U));
        if (!note.empty()) CHECK_THAT(system.notes()[0], ContainsSubstring(note));
    };
    check("x'=a\na=2*b\nb=t", 1, "sorted");
    check("x'=1\naux d=delay(x,1)", 1, "left out");
    check("par a=inf\nx'=1+1/a", 1, "inf");
    check("x[1...3]'=[j]\n-----\noption more.opt\n@ meth=dopri5", 1);
    check("s'=sum(0,2)of(i'*shift(x0,i'))\nx[0..2]'=0\nx[0..2](0)=[j]", 5);
    check("table w % 5 0 4 t^2\nx'=w(2.5)", 6.5);
    // The values of XPPAUT 6.11.
    check("x'=mod(-7,3)+10*flr(-0.5)", -8);
    check("par a=1\nx'=0\nglobal 1 t-.51 {a=5}\nglobal 1 t-.51 {x=a}", 1);
    check("x'=0\nv'=0\nglobal 1 t-.5 {v=2}\nglobal 0 v-1 {x=7}", 7);
    check("x'=0\nv'=3\nglobal 0 v-1 {x=7}", 0);
    CHECK(from_file("x'=1\naux x=2\naux y=1\naux Y=2").column_names() ==
          std::vector<std::string>{"x_2", "y", "Y_2"});
    check_refused({{"x'=sum(0,x)of(i')", "must be constant"}, {"x'=shift(x,1)", "nothing of its kind"}});
}

TEST_CASE("a table reads alike however it was saved") {
    const auto value = [](const std::string& bytes, double x, const std::string& name = "f.tab") {
        return from_file("table f " + name + "\nx'=f(x)", {{"f.tab", bytes}})(std::vector{x}, 0.0)[0];
    };
    for (const char* bytes : {"3\n0\n2\n0\n1\n4\n",
                              "\xEF\xBB\xBF"
                              "3\r\n0\r\n2\r\n0\r\n1\r\n4",
                              "3\r0\r2\r0\r1\r4\r", "3.0E+00,,\n 0;\n\n\"2\"\t\n0.0E+00\n+1\n4.\n"}) {
        CHECK(value(bytes, 1.5) == 2.5);
        CHECK(value(bytes, -1, ".\\F.TAB") == -1);
        CHECK(value(bytes, 3, "C:\\models\\f.tab") == 7);
    }
    CHECK(value("i3\n0\n2\n0\n1\n4\n", 1.5) == 1);
    CHECK(value("s4\n0\n3\n0\n1\n8\n27\n", 1.5) == 3.375);
    CHECK_THROWS_WITH(value("3\n0\n2\n0\n1,5\n4\n", 1),
                      ContainsSubstring("line 5: ") && ContainsSubstring("decimal comma"));
    CHECK_THROWS_WITH(value("3\n0\n2\n0\n1\n", 1), ContainsSubstring("the file ends"));
    CHECK_THROWS_WITH(value("2000000\n0\n2\n", 1), ContainsSubstring("a million values"));
    CHECK_THROWS_WITH(value("", 1, "g.tab"),
                      ContainsSubstring("line 1, column") && ContainsSubstring("no such file"));

    const ode_system driven = from_file("table f f.tab\nx'=f(t)", {{"f.tab", "3\n0\n2\n0\n1\n4\n"}});
    const auto proved = enclose(driven, driven.start<double>(), {.until = 3});
    CHECK((proved && std::abs(proved.state[0] - 8.5) <= proved.radius[0] && proved.radius[0] < 1e-14));
}

TEST_CASE("features that we lack are named") {
    check_refused({{"x(t+1)=x", "maps"},
                   {"x'=1\n@ METH = Disc", "maps"},
                   {"#include more.ode\nx'=1", "#include"},
                   {"x(0)=1-t; x'=delay(x,1)", "delays"},
                   {"wiener w\nx'=w", "noise"},
                   {"x'=ran(1)", "noise"},
                   {"markov z 2\n{0} {1}", "Markov"},
                   {"u(t)=int[.5]{exp(-t)#u}", "integral"},
                   {"u(t)=1 + int{u}", "integral"},
                   {"x'=y\n0=y+x", "algebraic"},

                   {"special k=conv(even,3,1,w,u0)", "special"},
                   {"export {x} {y}", "export"},
                   {"x'=besselj(0,t)", "besselj"}});
}

TEST_CASE("a text past the limits is refused before the work") {
    check_refused({{"x'=" + std::string(5000, '(') + "x", "200 levels"},
                   {"x'=" + std::string(5000, '-') + "x", "200 levels"},
                   {"f0(u)=u; f[1..999](u)=f[j-1](u); x'=f999(x)", "200 levels"},
                   {"f0(u)=u; f[1..90](u)=f[j-1](u)+f[j-1](2*u); x'=f90(x)", "10 million operations"},
                   {"x[1..2000000]'=1", "million entries"},
                   {"x[1..900000]'=" + std::string(100, '1'), "64 MB"},
                   {"x'=sum(0,9999)of(sum(0,9999)of(x*i'))", "10 million operations"},
                   {"x'=1e99999", "9999"}});
    std::string sum = "x'=x";
    for (int i = 1; i < 20'000; ++i) sum += "+x";
    CHECK(parse_ode(sum)(std::vector{1.0}, 0.0)[0] == 20'000);
}

TEST_CASE("every kind of run carries out the events of a text, or refuses it") {
    // It lands at t = 1 with the speed 2, so at t = 1.5 it is at e - 1/4.
    const ode_system ball =
        parse_ode("par e=0.5, floor=0; y'=v; v'=-2; global -1 y-floor {v=-e*v}; init y=1");
    const auto start = ball.start<double>();
    const auto run =
        integrate(ball, taylor{}, start,
                  {.until = 1.5, .events = {{.when = [](auto&, auto& t) { return 2 * t - 1; }}}});
    CHECK(std::abs(run.state[0] - 0.25) < 1e-15);
    REQUIRE(run.events.size() == 2);
    CHECK(run.events[1].index == 1);

    const auto all = integrate_ensemble(ball, taylor{}, std::vector{start, start},
                                        {.until = 1.5, .parameters = {{"e", {0.75, 1}}}});
    CHECK(std::abs(all.members[0].state[0] - 0.5) < 1e-15);
    CHECK(std::abs(all.members[1].state[0] - 0.75) < 1e-15);

    const auto slopes = integrate_sensitivity(ball, start, {.until = 1.5, .parameters = {"e"}});
    CHECK(std::abs(slopes.by_parameter[0][0] - 1) < 1e-14);

    const auto digits = integrate_to_digits(ball, start, {.until = 1.5, .digits = 12});
    CHECK(std::abs(digits.state[0] - 0.25) < 1e-12);
    CHECK(digits.proved);
    const auto enclosed = enclose(ball, start, {.until = 1.5});
    CHECK((enclosed && std::abs(enclosed.state[0] - 0.25) <= enclosed.radius[0]));

    CHECK_THROWS_AS(integrate(ball, rk4{0.1}, start, {.until = 1}), std::invalid_argument);
    CHECK_THROWS_AS(simulation(ball, rk4{0.1}, start), std::invalid_argument);
    CHECK_THROWS_AS(ode_system(ball, start), std::invalid_argument);
}

TEST_CASE("a parameter that an event sets is part of the state") {
    const ode_system system = with_parameter(parse_ode("par a=1; x'=a; global 1 x-1 {a=3*a}"), "a", 2);
    CHECK(system.equations() == 1);
    const auto start = system.start<double>();
    CHECK(integrate(system, taylor{}, start, {.until = 1}).state == std::vector{4.0, 6.0});
    CHECK_THROWS_AS(integrate(system, taylor{}, start, {.until = 1, .parameters = {{"a", {5}}}}),
                    std::invalid_argument);
}

} // namespace ode_text_test
