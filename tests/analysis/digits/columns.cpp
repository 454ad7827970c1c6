#include <furiko/analysis/digits.hpp>
#include <furiko/analysis/enclose.hpp>
#include <furiko/io/ode_text.hpp>

#include "analysis/proofs/proof_support.hpp"

namespace digits_columns {

using doubles = std::vector<double>;

furiko::column_function aux_of(const ode_system& system) {
    return [system](const auto& x, const auto& t) { return system.columns(x, t); };
}

/// The samples of a text to ten digits, at each whole multiple of `every`.
std::vector<doubles> rows_of(const std::string& text, const exact& until, const exact& every, bool prove) {
    const ode_system system = furiko::parse_ode(text);
    std::vector<doubles> rows;
    const auto run = integrate_to_digits(
        system, system.start<double>(),
        {.until = until, .every = every, .digits = 10, .prove = prove, .columns = aux_of(system)},
        [&](const doubles& row, double /*t*/, const std::optional<doubles>& radii) {
            rows.push_back(row);
            if (radii)
                CHECK(
                    (radii->size() == row.size() && *std::max_element(radii->begin(), radii->end()) < 1e-10));
        });
    CHECK((run && run.state.size() == system.size()));
    return rows;
}

TEST_CASE("a column that cancels has its digits") {
    for (const bool prove : {true, false}) {
        const doubles last =
            rows_of("x'=-x; aux b=((1+x)-1)/x; aux c=x/((1+x)-1); aux d=(sqrt(1+1e-50*t)-1)*1e50; init x=1",
                    100, 100, prove)
                .back();
        CHECK_THAT(last[1], WithinAbs(1, 1e-10));
        CHECK_THAT(last[2], WithinAbs(1, 1e-10));
        CHECK_THAT(last[3], WithinAbs(50, 1e-10));
    }
}

TEST_CASE("a column without a value is NaN, and the run goes on") {
    for (const bool prove : {true, false}) {
        const std::vector<doubles> rows = rows_of(
            "x'=1; aux a=sin(t)/t; aux b=heav(t-1); aux c=log(-1-x); aux d=sign(sin(pi*t)); aux e=abs(x-1)",
            2, 1, prove);
        REQUIRE(rows.size() == 3);
        CHECK((std::isnan(rows[0][1]) && std::isnan(rows[2][3]) && std::isnan(rows[1][4])));
        CHECK_THAT(rows[2][1], WithinAbs(std::sin(2) / 2, 1e-10));
        CHECK((rows[0][2] == 0 && rows[1][2] == 1 && std::abs(rows[1][5]) < 1e-10));
    }
}

TEST_CASE("the sample at a stop has its columns") {
    const ode_system system = SYSTEM(-x[0]);
    doubles last;
    const auto run = integrate_to_digits(
        system, doubles{1},
        {.until = 5,
         .digits = 10,
         .events = {{.when = [](const auto& x, const auto& /*t*/) { return 2 * x[0] - 1; }, .stop = true}},
         .columns = [](const auto& x, const auto& t) { return expressions{x[0] * t}; }},
        [&](const doubles& row, double /*t*/) { last = row; });
    REQUIRE((run.outcome == furiko::outcome::stopped && last.size() == 2));
    CHECK_THAT(last[1], WithinAbs(std::log(2) / 2, 1e-10));
}

TEST_CASE("an enclosure bounds its columns, with their rounded constants") {
    const furiko::precision_scope scope(128);
    using wides = std::vector<any_bits>;
    int samples = 0;
    const furiko::column_function columns = [](const auto& x, const auto& t) {
        return expressions{((1 + x[0]) - 1) / x[0], 0.1 * t};
    };
    const auto box = enclose(SYSTEM(-x[0]), wides{1}, {.until = 100, .every = 25, .columns = columns},
                             [&](const wides& row, const any_bits& t, const wides& radii) {
                                 ++samples;
                                 CHECK_WITHIN(row[1], radii[1], 1);
                                 CHECK_WITHIN(row[2], radii[2], in_fine(t) / 10);
                             });
    CHECK((box && samples == 5));
    CHECK_THROWS_WITH(integrate_to_digits(SYSTEM(-x[0]), wides{1},
                                          {.until = 1, .digits = 30, .columns = columns},
                                          [](const wides& /*row*/, const any_bits& /*t*/) {})
                          .digits,
                      ContainsSubstring("the double 0.1 "));
    CHECK_THROWS_WITH(enclose(SYSTEM(-x[0]), std::array{1.0}, {.until = 1, .columns = columns}).outcome,
                      ContainsSubstring("std::vector"));
}

TEST_CASE("an enclosure keeps to its limit of steps, and lets an observer's exception pass") {
    const auto box = enclose(SYSTEM(x[1], -x[0]), doubles{0, 1}, {.until = 1000, .max_steps = 5});
    CHECK((box.outcome == furiko::outcome::step_limit && box.steps == 5));
    CHECK_WITHIN(box.state[0], box.radius[0], sin(in_fine(box.time)));
    const auto refuse = [](const doubles& /*x*/, double t) {
        if (t > 1) throw std::domain_error("enough");
    };
    CHECK_THROWS_AS(enclose(SYSTEM(-x[0]), doubles{1}, {.until = 5, .every = 1}, refuse).outcome,
                    std::domain_error);
}

} // namespace digits_columns
