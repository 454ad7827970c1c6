#include <furiko/bin_bits.hpp>
#include <furiko/mpfr.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>
#include <locale>

#include "support/catch.hpp"
#include "support/random_numbers.hpp"

using furiko::exact;
using namespace furiko::literals;

TEST_CASE("numbers are read exactly, as people type them") {
    const std::pair<const char*, exact> cases[] = {{"+1.23", exact(123) / 100},
                                                   {".5", exact(1) / 2},
                                                   {"5.", 5},
                                                   {"1E5", 100'000},
                                                   {"8/3", exact(8) / 3},
                                                   {" \t-8 / 3\r\n", exact(-8) / 3},
                                                   {"\xE2\x88\x92"
                                                    "2.5",
                                                    exact(-5) / 2},
                                                   {"1e\xE2\x88\x92"
                                                    "2",
                                                    exact(1) / 100},
                                                   {"010", 10},
                                                   {"0.09e+02", 9},
                                                   {"-0", 0},
                                                   {"\xC2\xA0"
                                                    "1.5/.5",
                                                    3}};
    for (const auto& [text, value] : cases) {
        INFO(text);
        CHECK(furiko::parse(text) == value);
    }
    CHECK(1'000.5_exact == exact(2001) / 2);
    CHECK(1e-100_exact * 1e100_exact == 1);
}

TEST_CASE("what is no number is refused, and quoted") {
    for (const std::string text :
         {"12a3.4", "3.4e1a2", "1/0", "", "nan", "inf", ".", "-", "1e", "--1", "1 2", "1/2/3", "0x10"})
        CHECK_THROWS_WITH(furiko::parse(text), ContainsSubstring('"' + text + '"'));
    CHECK_THROWS_WITH(furiko::parse("1,5"), ContainsSubstring("decimal comma"));
    CHECK_THROWS_WITH(furiko::parse("1e99999999999999999999"), ContainsSubstring("limit of 100000"));
    CHECK_THROWS_WITH(furiko::parse(std::string(1'000'000, '7')), ContainsSubstring("limit of 20000"));
    CHECK_THROWS_WITH(furiko::parse<double>("1e400"), ContainsSubstring("range"));
    CHECK_THROWS_WITH(furiko::parse<float>("1e-60"), ContainsSubstring("range"));
}

TEST_CASE("a decimal comma in the global locale changes nothing") {
    struct comma : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new comma));
    const std::string wide = furiko::to_string(furiko::parse<furiko::bin_bits<200>>("1234567.25"));
    const std::string narrow = furiko::to_string(furiko::parse<double>("1234567.25"));
    std::locale::global(before);
    CHECK(wide == "1234567.25");
    CHECK(narrow == "1234567.25");
}

TEST_CASE("a decimal is rounded once, as the C library and MPFR round it") {
    random_numbers random(5);
    for (int i = 0; i < 2000; ++i) {
        const std::string text = std::to_string(random.between(1, std::int64_t{1} << 62)) + 'e' +
                                 std::to_string(random.between(-323, 280));
        REQUIRE(furiko::parse<double>(text) == std::strtod(text.c_str(), nullptr));
        REQUIRE(furiko::parse<long double>(text) == std::strtold(text.c_str(), nullptr));
        REQUIRE(furiko::parse<furiko::mpfr_bits<300>>(text) == furiko::mpfr_bits<300>(text));
    }
}

TEMPLATE_TEST_CASE("a printed number reads back as itself", "", float, double, long double, furiko::any_bits,
                   furiko::bin_bits<100>, furiko::gmp_bits<512>, furiko::mpfr_bits<512>,
                   boost::multiprecision::mpf_float) {
    random_numbers random(6);
    const std::int64_t range = std::floating_point<TestType> ? 60 : 100'000;
    for (int i = 0; i < 100; ++i) {
        const auto draw = [&] {
            return furiko::scalar_cast<TestType>(
                random.next(700, random.between(-range, range) / (1 + i % 2 * 999)));
        };
        const TestType dividend = draw();
        const TestType x = dividend / draw(); // GMP's quotients have a limb more than it promises
        REQUIRE(furiko::parse<TestType>(furiko::to_string(x)) == x);
    }
    CHECK(furiko::to_string(furiko::parse<TestType>("0.1")) == "0.1");
    CHECK(furiko::to_string(furiko::parse<TestType>("-400")) == "-400");
}

TEST_CASE("printing to a number of digits rounds to nearest") {
    CHECK(furiko::to_string(9.996, 3) == "10");
    CHECK(furiko::to_string(-0.000012345, 2) == "-0.000012");
    CHECK(furiko::to_string(1.25e-100, 5) == "1.25e-100");
    CHECK(furiko::to_string(exact(8) / 3) == "8/3");
    CHECK(furiko::to_string(-0.005_exact) == "-0.005");
}

TEMPLATE_TEST_CASE("an exact number mixes with a scalar without passing through double", "", furiko::any_bits,
                   furiko::bin_bits<512>, furiko::gmp_bits<512>, boost::multiprecision::mpfr_float_500) {
    TestType x = 0.1_exact;
    x *= 0.3_exact;
    x = x / 0.7_exact + 1_exact / 3;
    CHECK(abs(exact(x) - exact(79) / 210) < 1e-150_exact);
    CHECK((x < 0.4_exact && 0.3_exact < x));
}
