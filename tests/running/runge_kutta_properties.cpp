#include "support/catch.hpp"
#include "support/random_numbers.hpp"

#include <furiko/io/ode_text.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/run/integrate.hpp>
#include <numbers>

// Families of problems with closed forms, whose numbers are drawn from a seed.
namespace runge_kutta_properties {

using namespace furiko;
using std::numbers::pi;

class draws {
public:
    explicit draws(std::uint64_t seed) : numbers_(seed) {}

    double between(double low, double high) {
        return low + (high - low) * static_cast<double>(numbers_.between(0, 1 << 20)) / (1 << 20);
    }
    double ten_to(double low, double high) { return std::pow(10.0, between(low, high)); }

private:
    random_numbers numbers_;
};

struct problem {
    std::string text;
    std::vector<double> numbers; ///< the text calls them p0, p1 and so on
    double until;
    double truth;    ///< of the first component at the end, or the time of the failure
    double size = 0; ///< to which the error is relative, if that is not the truth
    bool is_stiff = false, fails = false;
    double from = 0;
    std::vector<double> start{}; ///< in place of the text's
};

ode_system system_of(const problem& each) {
    std::string text = each.text;
    for (std::size_t i = 0; i < each.numbers.size(); ++i)
        text += "; par p" + std::to_string(i) + "=" + to_string(each.numbers[i], 25);
    return parse_ode(text);
}

/// The errors of some ten thousand steps add up, and each is about one tolerance at most.
template <class Method>
void check(const problem& each, const Method& method, double tolerance) {
    const ode_system system = system_of(each);
    const auto run = integrate(system, method, each.start.empty() ? system.start<double>() : each.start,
                               {.from = exact(each.from),
                                .until = exact(each.until),
                                .max_steps = each.is_stiff ? 10'000 : 200'000});
    INFO(method.name() << " on " << each.text << " with " << Catch::Detail::stringify(each.numbers)
                       << " until " << each.until);
    CHECK(run.outcome == (each.fails ? outcome::singular : outcome::finished));
    CHECK_THAT(each.fails ? run.time : run.state[0],
               WithinAbs(each.truth, 1e4 * tolerance * std::max(each.size, std::abs(each.truth))));
}

template <std::invocable<draws&> Family>
void check_family(const Family& family) {
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
        draws draw(seed);
        const problem each = family(draw);
        if (!each.is_stiff) check(each, dopri5{}, 1e-10);
        check(each, radau{}, 0x1p-42);
    }
}

TEST_CASE("dopri5 and radau follow fast oscillators, in any units and at any time") {
    check_family([](draws& draw) -> problem {
        const double w = draw.ten_to(0, 9), size = draw.ten_to(-200, 200), t = draw.between(20, 200) / w;
        return {.text = "x'=v; v'=-p0^2*x",
                .numbers = {w},
                .until = t,
                .truth = size * std::cos(w * t),
                .size = size,
                .start = {size, 0}};
    });
    check_family([](draws& draw) -> problem { // whole numbers, so that the phases are exact
        const double w = std::floor(draw.between(50, 500)), from = std::floor(draw.ten_to(6, 13));
        return {.text = "x'=p0*cos(p0*t)",
                .numbers = {w},
                .until = from + 1,
                .truth = std::sin(w * (from + 1)) - std::sin(w * from),
                .size = 1,
                .from = from};
    });
}

TEST_CASE("dopri5 and radau close eccentric orbits") {
    check_family([](draws& draw) -> problem {
        const double e = 1 - draw.ten_to(-3, -0.5);
        return {.text = "r=(x^2+y^2)^1.5; x'=u; y'=v; u'=-x/r; v'=-y/r",
                .numbers = {},
                .until = 2 * pi,
                .truth = 1 + e,
                .start = {1 + e, 0, 0, std::sqrt((1 - e) / (1 + e))}};
    });
}

TEST_CASE("radau takes long steps on stiff decays, whatever drives them") {
    check_family([](draws& draw) -> problem {
        const double k = draw.ten_to(4, 14), t = draw.between(1, 10);
        return {"y'=p0*(cos(t)-y)-sin(t); z'=-p0*z; init y=2, z=1", {k}, t, std::cos(t), 1, true};
    });
    check_family([](draws& draw) -> problem {
        const double k = draw.ten_to(4, 12), at = draw.between(1, 9), width = draw.ten_to(-6, -1);
        return {"x'=y; y'=p0*(exp(-((t-p1)/p2)^2)/p2-y)", {k, at, width}, 10, std::sqrt(pi), 0, true};
    });
}

TEST_CASE("dopri5 and radau miss no pulse, layer or narrow event") {
    const auto check_pulse = [](const char* text, const auto& area) {
        check_family([&](draws& draw) -> problem {
            const double at = draw.between(2, 8), width = draw.ten_to(-9, -2);
            return {text, {at, width}, 10, area(at, width)};
        });
    };
    check_pulse("x'=exp(-((t-p0)/p1)^2)/p1", [](double, double) { return std::sqrt(pi); });
    check_pulse("x'=exp(-abs(t-p0)/p1)/p1; init x=1", [](double, double) { return 3.0; });
    check_pulse("x'=(1-tanh((t-p0)/p1)^2)/p1; init x=1", [](double, double) { return 3.0; });
    check_pulse("x'=p1^3/(p1^2+(t-p0)^2)^2; init x=1", [](double at, double width) {
        const auto integral = [](double u) { return (std::atan(u) + u / (1 + u * u)) / 2; };
        return 1 + integral((10 - at) / width) + integral(at / width);
    });
    check_pulse("n'=0; x'=1; global 1 exp(-((x-p0)/p1)^2)-0.5 {n=n+1}", [](double, double) { return 1.0; });
    check_family([](draws& draw) -> problem { // Wallis's integral
        const int half = static_cast<int>(draw.ten_to(1, 5));
        double area = 2 * pi;
        for (int k = 1; k <= half; ++k) area *= (2.0 * k - 1) / (2.0 * k);
        return {"x'=sin(t)^" + std::to_string(2 * half) + "; init x=1", {}, 2 * pi, 1 + area};
    });
}

TEST_CASE("dopri5 and radau end at blow-ups and poles, however faint") {
    const auto check_pole = [](const char* text) {
        check_family([&](draws& draw) -> problem {
            const double at = draw.between(0.5, 5), strength = draw.ten_to(-14, 2);
            return {.text = text, .numbers = {at, strength}, .until = 6, .truth = at, .fails = true};
        });
    };
    check_pole("x'=x^2/p0; init x=1");
    check_pole("x'=p1/(p0-t); init x=1");
    check_pole("x'=p1/(p0-u); u'=1; init x=1");
    check_pole("x'=p1*tan(pi/2*t/p0); init x=1");
}

TEST_CASE("dopri5 and radau cross a removable 0/0") {
    // The two quotients add up to u.
    check_family([](draws& draw) -> problem {
        const double at = draw.between(1, 5), rate = draw.ten_to(-1, 1);
        return {"u=p1*(t-p0); x'=u/(1-exp(-u))+u/(1-exp(u)); init x=1",
                {at, rate},
                6,
                1 + rate * (18 - 6 * at),
                1};
    });
    check_family([](draws& draw) -> problem {
        const double k = draw.ten_to(4, 12), at = draw.between(1, 5);
        return {"u=t-p1; y'=p0*(sin(u)/u-y)+(u*cos(u)-sin(u))/u^2",
                {k, at},
                6,
                std::sin(6 - at) / (6 - at),
                1,
                true};
    });
}

TEST_CASE("dopri5 and radau follow dips and mixed scales") {
    check_family([](draws& draw) -> problem {
        const double m = draw.between(5, 25);
        return {"x'=(m-p0)*x; m'=1; init x=1", {m}, 2 * m, 1};
    });
    check_family([](draws& draw) -> problem {
        const double start = draw.ten_to(-100, -10), other = draw.ten_to(-100, 100), k = draw.ten_to(0, 4);
        const double t = (draw.between(-3, 3) - std::log(start)) / k;
        return {.text = "x'=p0*x*(1-x); a'=0",
                .numbers = {k},
                .until = t,
                .truth = 1 / (1 + std::exp(-k * t) / start),
                .start = {start, other}};
    });
}

} // namespace runge_kutta_properties
