// Nothing that the host program has set may change a result, and all of it is left as it was.

#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

#include <cfenv>
#include <furiko/bin_bits.hpp>
#include <furiko/io/csv.hpp>
#include <furiko/io/ode_text.hpp>
#include <furiko/methods/dopri5.hpp>
#include <furiko/methods/radau.hpp>
#include <furiko/methods/rk4.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/mpfr.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/sin_cos.hpp>
#include <furiko/run/ensemble.hpp>
#include <furiko/run/integrate.hpp>
#include <locale>
#include <sstream>

namespace as_a_guest {

using namespace furiko::literals;
using furiko::any_bits;
using furiko::ode_system;
using doubles = std::vector<double>;
using wides = std::vector<any_bits>;

/// The CSV of a run with each kind of method, from the reading of the model on.
std::string every_kind_of_run() {
    const furiko::precision_scope scope(100);
    const ode_system pendulum = furiko::parse_ode("par g=9810.1\nx'=v\nv'=-g*sin(x)/1000");
    std::ostringstream out;
    const auto add = [&](const auto& method, const auto& start) {
        if (!integrate(pendulum, method, start, {.until = 1, .every = 0.5_exact}, furiko::csv_writer(out)))
            out << "failed";
    };
    add(furiko::rk4{0.1_exact}, doubles{1, 0});
    add(furiko::taylor{}, doubles{1, 0});
    add(furiko::taylor{}, wides{1, 0});
    add(furiko::dopri5{}, doubles{1, 0});
    add(furiko::radau{}, doubles{1, 0});
    if (!integrate_ensemble(pendulum, furiko::rk4{0.1_exact}, std::vector<wides>(9, {12345, 0}),
                            {.until = 1, .every = 1, .threads = 2}, furiko::csv_writer(out)))
        out << "failed";
    return out.str() + to_string(12345.81_exact) + furiko::to_string(furiko::parse<double>("0.3"));
}

TEST_CASE("a global locale that groups thousands changes no text") {
    struct german : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    const std::string usual = every_kind_of_run();
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new german));
    const std::string abroad = every_kind_of_run();
    std::locale::global(before);
    CHECK_THAT(abroad, ContainsSubstring("12345.810.3"));
    CHECK_THAT(abroad, !ContainsSubstring("failed"));
    CHECK(abroad == usual);
}

TEST_CASE("every method gives its usual result in any rounding mode") {
    const std::string usual = every_kind_of_run();
    for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
        std::fesetround(mode);
        const std::string directed = every_kind_of_run();
        const int after = std::fegetround();
        std::fesetround(FE_TONEAREST);
        CHECK(directed == usual);
        CHECK(after == mode);
    }
}

TEST_CASE("the model runs in our rounding mode, and the caller's other functions in the host's") {
    std::array<int, 4> seen{};
    const auto model = [&](const doubles& x, double /*t*/) { return seen[0] = std::fegetround(), x; };
    std::fesetround(FE_UPWARD);
    const auto run = integrate(model, furiko::rk4{1}, doubles{1},
                               {.until = 1,
                                .progress = [&](double /*done*/) { seen[1] = std::fegetround(); },
                                .cancelled = [&] { return seen[2] = std::fegetround(), false; }},
                               [&](const doubles& /*x*/, double /*t*/) { seen[3] = std::fegetround(); });
    std::fesetround(FE_TONEAREST);
    CHECK(run);
    CHECK(seen == std::array{FE_TONEAREST, FE_UPWARD, FE_UPWARD, FE_UPWARD});
}

#if defined(__GLIBC__) && defined(__x86_64__)
TEST_CASE("a healthy run springs none of the host's traps") {
    constexpr int traps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
    const std::string usual = every_kind_of_run();
    std::feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(traps);
    const std::string trapped = every_kind_of_run();
    CHECK(fedisableexcept(traps) == traps);
    CHECK(trapped == usual);
}
#endif

TEST_CASE("std::ref hides neither a writer's finish nor a model's events") {
    const support::scratch_folder folder;
    const ode_system ball = furiko::parse_ode("x'=v\nv'=-2\nglobal -1 x {v=-v}");
    furiko::csv_writer rows(folder / "rows.csv");
    const auto run =
        integrate(std::cref(ball), furiko::taylor{}, doubles{1, 0}, {.until = 2}, std::ref(rows));
    CHECK(run.events.size() == 1);
    CHECK_THAT(support::read_file(folder / "rows.csv"), StartsWith("t,x0,x1\n0,1,0\n"));
}

TEST_CASE("an observer learns how its run ended") {
    struct listener {
        std::optional<furiko::outcome> told;
        void operator()(const doubles& /*x*/, double /*t*/) {}
        void set_outcome(furiko::outcome how) { told = how; }
    } heard;
    const ode_system blow_up = furiko::parse_ode("x'=x^2");
    CHECK(integrate(blow_up, furiko::taylor{}, doubles{1}, {.until = 0.5}, heard));
    CHECK(heard.told == furiko::outcome::finished);
    CHECK_FALSE(integrate(blow_up, furiko::taylor{}, doubles{1}, {.until = 2}, heard));
    CHECK(heard.told == furiko::outcome::singular);
}

TEST_CASE("a start or a model with more digits than MPFR's default precision is refused") {
    using real = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<0>,
                                               boost::multiprecision::et_off>;
    using state = std::vector<real>;
    const unsigned before = real::default_precision();
    real::default_precision(200);
    const real third = real(1) / 3;
    const state fine{third};
    const auto drift = [&](const state& /*x*/, const real& /*t*/) { return state{third}; };
    CHECK(abs(integrate(drift, furiko::rk4{1}, fine, {.until = 2}).state[0] - 1) < 1e-199);
    real::default_precision(20);
    CHECK_THROWS_WITH(integrate(drift, furiko::rk4{1}, fine, {.until = 2}), ContainsSubstring("200 digits"));
    CHECK_THROWS_WITH(integrate(drift, furiko::rk4{1}, state{real(1)}, {.until = 2}),
                      ContainsSubstring("default_precision"));
    real::default_precision(before);
}

TEST_CASE("sin_cos keeps its digits at an angle where Boost's sin has none") {
    using real = furiko::bin_bits<256>;
    const real sine = furiko::sin_cos(real(ldexp(real(3), 300))).first;
    CHECK(abs(sine - furiko::parse<real>("-0.80151958453660751840")) < 1e-20);
}

} // namespace as_a_guest
