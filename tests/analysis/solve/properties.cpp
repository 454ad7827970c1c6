// Problems with closed forms, which MPFR evaluates. Each family has runs that are over at once, and so are
// proved or get bits to spare, and long ones, whose errors are estimated in double.
#include "support/catch.hpp"
#include "support/random_numbers.hpp"

#include <furiko/analysis/solve.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/mpfr.hpp>

namespace solve_properties {

using namespace furiko;
using truth = mpfr_bits<700>;
using truths = std::vector<truth>;

struct problem {
    std::string text;
    exact until;
    /// Of the first few components.
    std::function<truths(const truth&)> solution;
    /// Otherwise errors may grow past the aim.
    bool is_affordable = true;
    /// It blows up before its end.
    bool fails = false;
};

/// A decimal of four digits, times a power of ten in this range.
exact decimal(random_numbers& random, int lowest, int highest) {
    return parse(std::to_string(random.between(1000, 9999)) + 'e' +
                 std::to_string(random.between(lowest, highest) - 3));
}

template <class... Values>
std::string with(std::string text, const Values&... values) {
    (text.replace(text.find('?'), 1, to_string(values)), ...);
    return text;
}

template <scalar T>
void check(const problem& asked) {
    INFO(asked.text << " until " << asked.until << " at " << bits_of<T>() << " bits");
    const ode_system system = parse_ode(asked.text);
    const exact every = asked.until / 7;
    std::vector<std::pair<std::vector<T>, std::vector<T>>> samples;
    const auto run =
        solve(system, system.start<T>(), {.until = asked.until, .every = every},
              [&](const auto& x, const T&, const auto& error) { samples.emplace_back(x, error); });
    INFO(run.execution.reason);
    CHECK(static_cast<bool>(run) == !asked.fails);
    if (asked.fails) samples.pop_back();
    REQUIRE(samples.size() == (asked.fails ? 5 : 8));
    if (asked.is_affordable && !asked.fails) CHECK(!run.missed_at);

    for (std::size_t k = 0; k < samples.size(); ++k) {
        const truths right = asked.solution((every * k).as<truth>());
        const auto& [x, error] = samples[k];
        for (std::size_t i = 0; i < right.size(); ++i) {
            INFO("sample " << k << ", component " << i << ": " << furiko::to_string(x[i]) << " for "
                           << furiko::to_string(right[i], 20));
            if (!detail::in_range(error[i])) {
                CHECK(run.lost_at);
                continue;
            }
            // The closed forms are rounded too.
            const truth off = abs(scalar_cast<truth>(x[i]) - right[i]) - 1e-170;
            CHECK(static_cast<double>(off / scalar_cast<truth>(error[i])) <= (run.proved ? 1 : 10));
        }
    }
}

problem oscillator(random_numbers& random, int size) {
    const exact w = decimal(random, 2 * size, 2 * size + 1), until = decimal(random, 0, 0);
    return {with("x'=v; v'=-?^2*x; init x=1", w), until, [=](const truth& t) {
                return truths{cos(w * t), -(w * sin(w * t))};
            }};
}

/// From the perihelion at a distance of 1. Kepler's equation is solved by Newton's method from pi.
problem orbit(random_numbers& random, int size) {
    const exact v = 1 + decimal(random, -1, -1) * 2 / 5, e = v * v - 1, a = 1 / (1 - e);
    const exact until = decimal(random, 1 + 2 * size, 1 + 2 * size);
    return {with("r3=(x^2+y^2)^1.5; x'=u; y'=v; u'=-x/r3; v'=-y/r3; init x=1, v=?", v), until,
            [=](const truth& t) {
                const truth mean = fmod(t / sqrt((a * a * a).as<truth>()), 2 * pi<truth>());
                auto angle = pi<truth>();
                for (int round = 0; round < 40; ++round)
                    angle -= (angle - e * sin(angle) - mean) / (1 - e * cos(angle));
                return truths{a * (cos(angle) - e), a * sqrt((1 - e * e).as<truth>()) * sin(angle)};
            }};
}

problem stiff_decay(random_numbers& random, int size) {
    const exact k = decimal(random, 1 + 4 * size, 3 + 6 * size), until = decimal(random, 0, size);
    return {with("y'=?*(cos(t)-y)-sin(t); init y=2", k), until,
            [=](const truth& t) { return truths{cos(t) + exp(-k * t)}; }};
}

problem pulse(random_numbers& random, int size) {
    const exact when = decimal(random, 0, 0), width = decimal(random, -6, -1), w = 1 + 3000 * size;
    return {with("x'=1/(1+((t-?)/?)^2)/?; p'=?*q; q'=-?*p; init p=1", when, width, width, w, w), 11,
            [=](const truth& t) {
                return truths{atan((t - when) / width) + atan((when / width).as<truth>()), cos(w * t)};
            }};
}

problem blow_up(random_numbers& random, int /*size*/) {
    const exact first = decimal(random, -3, 3);
    return {with("x'=x^2; init x=?", first), 3 / first / 2,
            [=](const truth& t) { return truths{first / (1 - first * t)}; }, true, true};
}

/// The deep ones pass below the range of double.
problem dip(random_numbers& random, int size) {
    const exact middle = decimal(random, 0, 0) + 40 * size;
    return {with("y'=(t-?)*y; init y=1", middle), 2 * middle,
            [=](const truth& t) { return truths{exp(t * t / 2 - middle * t)}; }};
}

/// The same around 1, where the dip is lost in rounding long before it underflows.
problem offset_dip(random_numbers& random, int size) {
    const exact middle = decimal(random, 0, 0) + 8 * size;
    return {with("y'=(t-?)*(y-1); init y=2", middle), 2 * middle,
            [=](const truth& t) { return truths{1 + exp(t * t / 2 - middle * t)}; }};
}

/// The logistic map loses one bit at each event.
problem chaos(random_numbers& random, int size) {
    const exact first = decimal(random, -1, -1);
    return {with("x'=0; u'=1; global 1 u-1 {u=0; x=4*x*(1-x)}; init x=?", first),
            random.between(30, 90) + 200 * size + exact(1) / 3, [=](const truth& t) {
                return truths{pow(sin(ldexp(asin(sqrt(first.as<truth>())), static_cast<int>(t))), 2)};
            }};
}

problem mixed_scales(random_numbers& random, int size) {
    const exact large = decimal(random, 0, 30), small = decimal(random, -60, -10), w = 1 + 3000 * size;
    return {with("x'=20*x*(1-x); p'=?*q; q'=-?*p; init x=?, p=?", w, w, small, large), 10,
            [=](const truth& t) {
                return truths{1 / (1 + (1 / small - 1) * exp(-20 * t)), large * cos(w * t)};
            }};
}

/// Most of the time goes by where a - sin(x) nearly vanishes, so the rounding of a counts many times over.
problem bottleneck(random_numbers& random, int size) {
    const exact a = 1 + decimal(random, -5, -3), until = decimal(random, 2 + 3 * size, 2 + 3 * size);
    return {with("c'=-s*(?-c); s'=c*(?-c); init c=1", a, a), until,
            [=](const truth& t) {
                const truth half =
                    sqrt(((a - 1) / (a + 1)).as<truth>()) * tan(sqrt((a * a - 1).as<truth>()) * t / 2);
                return truths{(1 - half * half) / (1 + half * half), 2 * half / (1 + half * half)};
            },
            size == 0};
}

TEST_CASE("the true error of solve never passes a proved bound, nor ten times an estimate") {
    random_numbers random(21);
    for (const auto family :
         {oscillator, orbit, stiff_decay, pulse, blow_up, dip, offset_dip, chaos, mixed_scales, bottleneck}) {
        for (const int size : {0, 0, 0, 1, 1}) check<double>(family(random, size));
        const precision_scope scope(128);
        check<any_bits>(family(random, 0));
    }
}

} // namespace solve_properties
