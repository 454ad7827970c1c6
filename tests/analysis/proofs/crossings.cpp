// Proofs across events, switches and points without a series, as users call them.
#include <chrono>
#include <furiko/core.hpp>
#include <furiko/io/checkpoint.hpp>

#include "analysis/proofs/proof_support.hpp"
#include "support/scratch_folder.hpp"

namespace proved_crossings {

namespace core = furiko::core;
using furiko::outcome;

fine value_of(const core::real& x) { return in_fine(x.exact_value()); }
void check_within(const core::real& middle, const core::real& radius, const fine& truth) {
    CHECK_WITHIN(middle.exact_value(), radius.exact_value(), truth);
}

core::enclose_result enclosed(const std::string& text, int bits, const core::enclose_options& options,
                              const std::vector<core::observer>& observers = {}) {
    const core::model model(furiko::parse_ode(text));
    return core::enclose(model, model.start(bits), options, observers);
}
core::digits_result to_digits(const std::string& text, const core::digits_options& options) {
    const core::model model(furiko::parse_ode(text));
    return core::integrate_to_digits(model, model.start(4 * options.digits + 64), options);
}

/// A system of x and v whose motion between two crossings has a closed form.
struct piecewise {
    /// For a run in this direction, in which the motion is the same.
    std::function<std::string(int direction)> text;
    /// Moves x and v for at most a time, or to the next crossing. Returns the time that it took.
    std::function<fine(fine& x, fine& v, const fine& most)> move;
    /// At a crossing, if that is an event.
    std::function<void(fine& x, fine& v)> reset{};
};

std::string equations(int direction, const std::string& x, const std::string& v,
                      const std::string& event = "", int way = 0) {
    const std::string sign = direction > 0 ? "(" : "-(";
    return "x'=" + sign + x + "); v'=" + sign + v + ")" +
           (event.empty() ? "" : "; global " + std::to_string(way * direction) + ' ' + event);
}

/// Under the acceleration a, until x is zero.
fine fall(fine& x, fine& v, const fine& a, const fine& most) {
    fine t = std::min(most, fine((-v + (a < 0 ? -1 : 1) * sqrt(v * v - 2 * a * x)) / a));
    x = t == most ? fine(x + v * t + a * t * t / 2) : fine(0);
    v += a * t;
    return t;
}

/// With the frequency w, until x = r sin(phase) has the phase `target`, but for whole turns.
fine swing(fine& x, fine& v, const fine& w, const fine& target, const fine& most) {
    const fine r = hypot(x, v / w), phase = atan2(x, v / w), turn = 2 * acos(fine(-1));
    fine t = std::min(most, fine((target - phase - turn * floor((target - phase) / turn)) / w));
    x = r * sin(phase + w * t);
    v = r * w * cos(phase + w * t);
    return t;
}

/// `wall` is where the last of them has its wall.
std::vector<piecewise> systems(const exact& wall) {
    return {
        {[](int d) { return equations(d, "v", "-9.81", "x {v=-0.9*v}", -1); },
         [](fine& x, fine& v, const fine& most) { return fall(x, v, in_fine(-9.81_exact), most); },
         [](fine&, fine& v) { v *= in_fine(-0.9_exact); }},
        {[](int d) { return equations(d, "v", "-3*sign(x)"); },
         [](fine& x, fine& v, const fine& most) { return fall(x, v, (x == 0 ? v : x) > 0 ? -3 : 3, most); }},
        {[](int d) { return equations(d, "v", "-x-8*max(x,0)"); },
         [](fine& x, fine& v, const fine& most) {
             const bool is_stiff = (abs(x) < ldexp(fine(1), -2000) ? v : x) > 0;
             return swing(x, v, is_stiff ? 3 : 1, is_stiff ? acos(fine(-1)) : fine(0), most);
         }},
        {[](int d) { return equations(d, "3-x", "-v", "x-2 {x=0.5; v=v^2+1}", 1); },
         [](fine& x, fine& v, const fine& most) {
             fine t = std::min(most, fine(log(3 - x)));
             x = 3 - (3 - x) * exp(-t);
             v *= exp(-t);
             return t;
         },
         [](fine& x, fine& v) {
             x = 0.5;
             v = v * v + 1;
         }},
        {[wall](int d) { return equations(d, "v", "-x", "x-(" + to_string(wall) + ") {v=-v}", 1); },
         [wall](fine& x, fine& v, const fine& most) {
             return swing(x, v, 1, asin(in_fine(wall) / hypot(x, v)), most);
         },
         [](fine&, fine& v) { v = -v; }}};
}

/// The time and the state at each event, and last those at the end.
std::vector<fines> true_course(const piecewise& system, fine x, fine v, const fine& span) {
    std::vector<fines> course;
    for (fine t = 0;;) {
        const fine left = span - t, taken = system.move(x, v, left);
        t += taken;
        if (system.reset || taken == left) course.push_back({t, x, v});
        if (taken == left) return course;
        if (system.reset) system.reset(x, v);
    }
}

TEST_CASE("the truth is inside every enclosure of a piecewise system, at each event and in each sample") {
    random_numbers random(14);
    int finished = 0;
    for (int round = 0; round < 100; ++round) {
        const int bits =
            std::array{16, 53, 1000, 24, 100, 53, 30, 300, 64, 200}[static_cast<std::size_t>(round / 5 % 10)];
        const int direction = random.between(0, 1) == 0 ? 1 : -1;
        // The start is on the unit circle, which the wall all but grazes.
        const exact u = exact(random.between(5, 60)) / 100, x = 2 * u / (1 + u * u),
                    v = (1 - u * u) / (1 + u * u);
        const exact gap(ldexp(any_bits(1), -static_cast<int>(random.between(4, bits / 2))));
        const exact radius =
            round < 50       ? 0
            : round % 5 == 4 ? gap / 1000
                             : exact(1) / std::array{100, 1000, 1000000}[static_cast<std::size_t>(round % 3)];
        const piecewise system = systems(1 - gap)[static_cast<std::size_t>(round % 5)];
        const exact from = random.between(-3, 3), span = exact(random.between(150, 350)) / 100;
        const std::string text = system.text(direction);
        INFO(text << " from " << x << ", " << v << " +- " << radius << " for " << span << " at " << bits
                  << " bits");

        std::vector<std::pair<core::state, core::state>> samples;
        const auto keep = [&](const core::state& state, const core::real&, const core::state& radii) {
            samples.emplace_back(state, radii);
        };
        const auto found = core::enclose(furiko::parse_ode(text), core::start({x, v}, bits),
                                         {.from = from,
                                          .until = from + direction * span,
                                          .every = span / 4,
                                          .radius = {radius},
                                          .max_pieces = 16},
                                         {keep});
        finished += found ? 1 : 0;
        if (radius == 0) CHECK((found && value_of(found.radius[0]) < ldexp(fine(1), 4 - bits / 2)));
        for (int member = 0; member < (radius == 0 ? 1 : 4); ++member) {
            const fine first = in_fine(x) + in_fine(radius) * signed_fraction(random);
            const fine second = in_fine(v) + in_fine(radius) * signed_fraction(random);
            const std::vector<fines> course =
                true_course(system, first, second, in_fine(abs(found.time - from)));
            for (std::size_t i = 0; i < 2; ++i)
                check_within(found.state[i], found.radius[i], course.back()[1 + i]);
            REQUIRE(course.size() <= found.events.size() + 1);
            for (std::size_t k = 0; k < found.events.size(); ++k) {
                const core::event_hit& hit = found.events[k];
                // One that this member does not have must reach to the end.
                check_within(hit.time, *hit.time_radius,
                             in_fine(from) + direction * course[std::min(k, course.size() - 1)][0]);
                for (std::size_t i = 0; i < 2 && k + 1 < course.size(); ++i)
                    check_within(hit.state[i], (*hit.radius)[i], course[k][1 + i]);
            }
            for (std::size_t k = 1; k < samples.size(); ++k) {
                const fines there = true_course(system, first, second, in_fine(span * k / 4)).back();
                for (std::size_t i = 0; i < 2; ++i)
                    check_within(samples[k].first[i], samples[k].second[i], there[1 + i]);
            }
        }
    }
    CHECK(finished >= 95);
}

TEST_CASE("digits are proved past every kind of point without a series") {
    const fine pi = acos(fine(-1));
    const auto number = [](const char* text) { return in_fine(furiko::parse(text)); };
    // Si(1) and the integral of u / (1 - exp(-u)) from -1 to 1 are from mpmath.
    const std::vector<std::tuple<std::string, exact, fine>> problems{
        {"x'=sign(sin(t))", 10, 4 * pi - 10},
        {"x'=heav(sin(t))+heav(sin(2*t))", 10, pi / 2 + 10},
        {"x'=heav(t^3)+abs((t-1)^3)", 2, 2.5},
        {"x'=heav(t-1)*(sqrt(1+1e-50*t)-1)*1e50", 2, 0.75},
        {"x'=atan2(sin(t),cos(t))", 4, pi * pi / 2 + ((4 - 2 * pi) * (4 - 2 * pi) - pi * pi) / 2},
        {"x'=1+abs(y); y'=-abs(y)", 10, 10},
        {"x'=max(1,sin(t))", 10, 10},
        {"x'=-9-x*abs(x)", 1, -3 * tanh(fine(3))},
        {"x'=t^0.8", 1, fine(5) / 9},
        {"x'=sqrt(1-t^2)", 1, pi / 4},
        {"x'=sqrt(abs(t-1))", 2, fine(4) / 3},
        {"x'=sqrt(y); y'=v; v'=1", 1, sqrt(fine(2)) / 4},
        {"x'=max(0,y)^1.5; y'=1; init y=-1", 2, fine(2) / 5},
        {"x'=sin(t-1)/(t-1)", 2, 2 * number("0.946083070367183014941353313823179657812")},
        {"x'=(t-1)/(1-exp(1-t))", 2, number("2.05500926822449655283517309085142101438")},
        {"x'=(t-1)/abs(t-1)+(2*t-4)/(t-2)", 3, 7},
        {"x'=0; y'=v; v'=-y; init v=1; global 1 y-1+1e-15 {x=x+1}", 63, 10},
        {"x'=0; y'=v; v'=-2; init v=-1; global -1 y {v=-v; x=x+1}", 2.5_exact, 3},
        {"x'=0; y'=1; global 1 y {x=x+1}", 1, 0},
        {"x'=1; global 1 t-1 {x=5*x}", 1, 5},
        {"x'=0; a'=1; b'=0; global 1 a-1 {a=0; b=b+1}; global 1 b-2.5 {x=t}", 3.5_exact, 3},
        {"x'=0; global 1 heav(t-1)-0.5 {x=x+t}", 2, 1},
        {"x'=if(m>0.5)then(1)else(-1); m'=0; global 1 x-1 {m=0}; init x=1, m=1", 1, 0}};
    for (const auto& [text, until, truth] : problems) {
        INFO(text);
        const core::digits_result found = to_digits(text, {.until = until, .digits = 20});
        INFO(found.execution.reason);
        REQUIRE((found && found.proved));
        CHECK(value_of(*found.radius) < 1e-20);
        CHECK(abs(value_of(found.state[0]) - truth) <= value_of(*found.radius) + 1e-31);
    }
}

TEST_CASE("what has no proof is never called proved, and its place and reason are named") {
    const std::vector<std::tuple<std::string, double, std::string>> problems{
        {"x'=v; v'=-x; init v=1; global 1 x-1 {v=1}", 1.5707963,
         "the function x - 1 of an event is too near zero"},
        {"x'=v; v'=-2; init x=1; global -1 x {v=-v/2}", 3, "the function x of an event"},
        {"x'=v; v'=-2; global -1 x {v=-v/2}", 0, "the function x of an event"},
        {"x'=-sign(x); init x=1", 1, "of a switch is driven back to zero from both sides"},
        {"x'=1; y'=1; global 1 x-1 {y=2*y+x; x=0}; global 1 y^2-1 {x=x+y}", 1, "too near another crossing"},
        {"x'=sqrt(x)", 0, "the operand x of a root"},
        {"x'=sign(x)", 0, "of a switch"},
        {"x'=1; global 1 x-1 {x=heav(t-1)+2}", 1, "the reset at the root of the function x - 1 of an event"},
        {"x'=0*sin(t-1)/(t-1-1e-17)", 1, "the divisor"},
        {"x'=v; v'=-x-max(0,x-2)^1.5; y'=abs(y); init v=1; global 1 x-1 {v=1}", 1.5707963, "of an event"},
        {"x'=1; global 1 x {x=-x}", 0, "of an event"}};
    for (const auto& [text, place, reason] : problems)
        for (const int bits : {16, 53, 200}) {
            INFO(text << " at " << bits << " bits");
            const core::enclose_result found = enclosed(text, bits, {.until = 4});
            CHECK(found.outcome == outcome::unproved);
            CHECK(found.time.as<double>() <= place + 1e-7);
            CHECK(found.time.as<double>() >= place - 0.01);
            CHECK_THAT(found.execution.reason, ContainsSubstring(reason));
        }
    const core::digits_result touch = to_digits(std::get<0>(problems[0]), {.until = 4, .digits = 20});
    CHECK((touch && !touch.proved));
    CHECK_THAT(touch.execution.reason, ContainsSubstring("at t = 1.57079632679 the function x - 1") &&
                                           ContainsSubstring("each step's own error is bounded;"));
}

TEST_CASE("no event is lost beside a kink or a root") {
    // y passes its kink at once, after which x falls before it rises.
    const core::enclose_result kinked = enclosed(
        "c'=0; y'=-1; x'=1e6*t^2-(abs(y)-1e-40+t); global -1 x {c=c+1}; init y=1e-40", 53, {.until = 1});
    if (kinked) check_within(kinked.state[0], kinked.radius[0], 1);
    CHECK((kinked || kinked.time < 1e-5_exact));
    CHECK(enclosed("y'=0; x'=sqrt(1-t); global 1 t-1 {y=5}", 53, {.until = 1}).time < 1);
    // Some of these balls have come to rest by then.
    CHECK(!enclosed("y'=v; v'=-2; global -1 y {v=-0.5*v}; init y=1", 53,
                    {.until = 2.99_exact, .radius = {0.03_exact}}));
}

TEST_CASE("an event on the surface of a switch or a wall is counted rightly, or not proved") {
    const std::vector<std::pair<std::string, int>> counted{
        {"x'=1; init x=0.5; global 1 x-1 {x=0}; global -1 (x>0)-0.5 {n=n+1}", 1},
        {"x'=1; global 1 (x>0)-0.5 {n=n+1}", 1},
        {"x'=-1; global -1 heav(x)-0.5 {n=n+1}", 1},
        {"global 1 (t>1)-0.5 {n=n+1}", 0},
        {"x'=2; y'=1; global 1 x-y {x=0; n=n+1}", 1},
        {"x'=2; global 1 x-t {x=0; n=n+1}", 1}};
    for (const auto& [text, count] : counted) {
        INFO(text);
        const core::enclose_result found = enclosed("n'=0; " + text, 53, {.until = 1});
        if (found) check_within(found.state[0], found.radius[0], count);
        CHECK((found || found.outcome == outcome::unproved));
    }
    const core::enclose_result plain = enclosed("n'=0; x'=2; global 1 (x>1)-0.5 {n=n+1}", 53, {.until = 1});
    CHECK((plain && plain.state[0].as<double>() == 1 && plain.radius[0].as<double>() < 1e-15));
}

TEST_CASE("a sample at a reset gets both sides, unless the time of the reset is exact") {
    const auto row_at_one = [](const std::string& text) {
        std::pair<double, double> row;
        const auto keep = [&](const core::state& x, const core::real& t, const core::state& radii) {
            if (t.as<double>() == 1) row = {x[0].as<double>(), radii[0].as<double>()};
        };
        CHECK(enclosed(text, 53, {.until = 1.5_exact, .every = 0.5_exact}, {keep}));
        return row;
    };
    const auto [either, wide] = row_at_one("x'=1; global 1 x-1 {x=0}");
    CHECK((either - wide <= 0 && either + wide >= 1));
    const auto [after, thin] = row_at_one("x'=1; global 1 t-1 {x=0}");
    CHECK((std::abs(after) <= thin && thin < 1e-15));

    CHECK(!to_digits("x'=1; global 1 x-1 {x=0}", {.until = 1, .digits = 10}).proved);
}

const core::event at_half{.when = [](const auto& x, const auto& /*t*/) { return x[0] - 0.5_exact; },
                          .stop = true};

TEST_CASE("a stop has a proved time and state, also from a box") {
    const std::string decay = "x'=-x; y'=-2*y; init x=1, y=1";
    const core::digits_result one = to_digits(decay, {.until = 5, .digits = 30, .events = {at_half}});
    REQUIRE((one.outcome == outcome::stopped && one.proved));
    check_within(one.time, *one.radius, log(fine(2)));
    check_within(one.state[1], *one.radius, 0.25);
    check_within(one.events.at(0).time, *one.events[0].time_radius, log(fine(2)));

    // The return map is y / (4 x^2), whose range is as wide as the radius, to first order.
    const exact& r = 0.001_exact;
    const core::enclose_result box = enclosed(decay, 53, {.until = 5, .radius = {r}, .events = {at_half}});
    REQUIRE((box && box.outcome == outcome::stopped));
    for (const int side : {-1, 1}) {
        check_within(box.state[1], box.radius[1],
                     in_fine((1 + side * r) / (4 * (1 - side * r) * (1 - side * r))));
        check_within(box.events.at(0).time, *box.events[0].time_radius, log(in_fine(2 + 2 * side * r)));
    }
    CHECK(box.radius[1].as<double>() < 0.00085);
    CHECK(box.radius[0].as<double>() < 1e-4);

    const core::model model(furiko::parse_ode(decay));
    const core::solve_result solved = core::solve(model, model.start(53), {.until = 5, .events = {at_half}});
    REQUIRE((solved.outcome == outcome::stopped && solved.proved));
    check_within(solved.state[1], solved.error[1], 0.25);
    check_within(solved.events.at(0).time, *solved.events[0].time_radius, log(fine(2)));
}

TEST_CASE("members of an ensemble each cross at their own time") {
    std::vector<core::start> starts;
    starts.reserve(8);
    for (int i = 0; i < 8; ++i) starts.push_back(core::start({1 + exact(i) / 8, 1}, 128));
    const auto all =
        core::integrate_ensemble_to_digits(furiko::parse_ode("x'=-x; y'=0"), core::starts(starts),
                                           {.until = 1, .digits = 20, .events = {at_half}});
    REQUIRE((all && all.proved));
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const fine stop = log(2 + fine(i) / 4);
        CHECK((all.members[i].outcome == outcome::stopped) == (stop < 1));
        check_within(all.members[i].time, *all.radius, std::min(stop, fine(1)));
    }
}

TEST_CASE("a proved section misses no crossing") {
    // The spiral exp(-t / 10) (cos t, sin t) starts on its section.
    const core::model spiral(furiko::parse_ode("x'=-x/10-y; y'=x-y/10; init x=1"));
    for (const core::poincare_options& asked :
         {core::poincare_options{.until = 40, .component = 1, .digits = 50},
          {.until = 40, .component = 1, .enclose = true, .radius = {0.01_exact, 0}}}) {
        const core::poincare_result found = core::poincare_section(spiral, spiral.start(200), asked);
        REQUIRE((found && found.proved && found.crossings.size() == 12));
        for (std::size_t k = 0; k < 12; ++k) {
            const core::event_hit& hit = found.crossings[k];
            const fine t = acos(fine(-1)) * (k + 1);
            CHECK(hit.direction == (k % 2 == 0 ? furiko::crossing::down : furiko::crossing::up));
            check_within(hit.time, *hit.time_radius, t);
            check_within(hit.state[0], (*hit.radius)[0],
                         exp(-t / 10) * cos(t) * (asked.enclose ? in_fine(1.01_exact) : fine(1)));
            CHECK(value_of((*hit.radius)[0]) < (asked.enclose ? 0.01 : 1e-50));
        }
    }
}

TEST_CASE("a box that is too wide is split") {
    // The logistic equation takes x to 1 / (1 + (1 / x - 1) exp(-t)).
    const std::string logistic = "x'=x*(1-x); init x=0.5";
    const auto flow = [](const exact& x, const fine& t) { return 1 / (1 + in_fine(1 / x - 1) * exp(-t)); };
    int samples = 0;
    const auto see = [&](const core::state& x, const core::real& t, const core::state& radii) {
        CHECK(t.as<double>() == samples++);
        for (const exact& start : {0.05_exact, 0.95_exact})
            check_within(x[0], radii[0], flow(start, value_of(t)));
    };
    core::enclose_options options{.until = 10, .every = 1, .radius = {0.45_exact}};
    const core::enclose_result found = enclosed(logistic, 53, options, {see});
    REQUIRE(found);
    CHECK(samples == 11);
    CHECK(found.radius[0].as<double>() < 0.01);
    CHECK_THAT(found.execution.reason, ContainsSubstring(" pieces"));
    options.max_pieces = 1;
    CHECK(enclosed(logistic, 53, options).outcome == outcome::unproved);
    options.max_pieces = 0;
    CHECK_THROWS_WITH(enclosed(logistic, 53, options), ContainsSubstring("pieces"));

    // Some of these start before the switch, and some after it.
    const core::enclose_result astride =
        enclosed("x'=1+2*heav(x-1); init x=1", 53, {.until = 2, .radius = {0.5_exact}});
    REQUIRE(astride);
    for (const double end : {5.5, 7.5}) check_within(astride.state[0], astride.radius[0], end);
    CHECK(
        enclosed("u'=1; x'=sin(u)/u; init u=-0.6", 53, {.until = 3, .radius = {0.1_exact}, .max_pieces = 1}));

    const core::enclose_result focus =
        enclosed("x'=1+x^2*y-2.5*x; y'=1.5*x-x^2*y; init x=1, y=1", 53, {.until = 28, .radius = {0.1_exact}});
    CHECK((focus && focus.radius[0].as<double>() < 0.01 && focus.radius[1].as<double>() < 0.01));
}

TEST_CASE("a system of any size is proved") {
    for (const int n : {70, 300}) {
        // A chain in which x_k = 1 + t^(k - 1) exp(-t) / (k - 1)!, until the first is set back.
        const std::string others = "x[2.." + std::to_string(n) + "]";
        std::string text = "x1'=1-x1; global -1 x1-1.5 {x1=2}; ";
        text += others + "'=x[j-1]-x[j]; init x1=2; init ";
        text += others + "=1";
        const core::digits_result found = to_digits(text, {.until = 1, .digits = 20});
        REQUIRE((found && found.proved));
        const fine later = 1 - log(fine(2));
        check_within(found.state[2], *found.radius, 1 + exp(fine(-1)) / 2 + later * later * exp(-later) / 4);
    }
}

TEST_CASE("a proof whose events pile up can be cancelled") {
    const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    const auto found =
        enclosed("n'=0; global 1 sin(1/(1-t)) {n=n+1}", 53,
                 {.until = 2, .cancelled = [&] { return std::chrono::steady_clock::now() > until; }});
    CHECK((found.outcome == outcome::cancelled && found.time < 1));
    check_within(found.state[0], found.radius[0], floor(0.5 / (1 - in_fine(found.time)) / acos(fine(-1))));
    check_within(found.state[0], found.radius[0], found.events.size());
}

TEST_CASE("a proof with events resumes to the same bits") {
    const support::scratch_folder folder;
    const std::string ball = "x'=v; v'=-9.81*sign(x+1); init x=1; global -1 x {v=-0.9*v}";
    const core::enclose_result whole = enclosed(ball, 100, {.until = 6, .radius = {1e-9_exact}});
    core::enclose_options options{.until = 6,
                                  .radius = {1e-9_exact},
                                  .cancelled = [] { return true; },
                                  .checkpoint = furiko::checkpoint_file(folder / "ball")};
    int calls = 1;
    core::enclose_result resumed = enclosed(ball, 100, options);
    for (; resumed.outcome == outcome::cancelled; ++calls) resumed = enclosed(ball, 100, options);
    CHECK(calls > 5);
    CHECK((resumed && resumed.state == whole.state && resumed.radius == whole.radius));
    REQUIRE(resumed.events.size() == whole.events.size());
    CHECK((resumed.events.back().time == whole.events.back().time &&
           resumed.events[0].radius == whole.events[0].radius));
}

TEST_CASE("orbits with resets and switches are proved, with their multipliers and their least periods") {
    const auto orbit = [](const std::string& text, const std::vector<furiko::exact_for<core::real>>& guess,
                          const exact& period) {
        return core::find_periodic_orbit(furiko::parse_ode(text), core::start(guess, 128),
                                         {.period = period, .prove = true});
    };
    // At each spike w becomes w / 2 + 1, and in between it halves.
    const std::string neuron = "v'=2-v; w'=-w; global 1 v-1 {v=0; w=w/2+1}";
    const core::orbit_result spikes = orbit(neuron, {0.5_exact, 1}, 0.7_exact);
    REQUIRE((spikes.radius && spikes.multiplier_radius));
    check_within(spikes.period, *spikes.radius, log(fine(2)));
    check_within(spikes.multipliers[1].real, *spikes.multiplier_radius, 0.25);
    CHECK(value_of(*spikes.multiplier_radius) < 1e-35);
    CHECK((spikes.is_stable == true && spikes.has_least_period));

    const core::orbit_result twice = orbit(neuron, {0.5_exact, 1}, 1.4_exact);
    CHECK((twice.radius && !twice.has_least_period));
    CHECK_THAT(twice.reason, ContainsSubstring("the least period is not proved"));

    // Under a square wave x' = x + sign(sin t) repeats from -tanh(pi / 2).
    const fine pi = acos(fine(-1));
    const core::orbit_result driven =
        orbit("x'=x+sign(sin(t))", {-1}, exact(furiko::scalar_cast<any_bits>(2 * pi)));
    REQUIRE((driven.radius && driven.multiplier_radius));
    check_within(driven.state[0], *driven.radius, -tanh(pi / 2));
    check_within(driven.multipliers[0].real, *driven.multiplier_radius, exp(2 * pi));
    CHECK((driven.is_stable == false && driven.has_least_period));

    const core::model lorenz = core::built_in("lorenz");
    const auto search =
        core::search_periodic_orbits(lorenz, lorenz.start(53), {.loops = 3, .steps = 20'000, .prove = true});
    CHECK((search.orbits.size() == 3 && search.are_distinct));
}

} // namespace proved_crossings
