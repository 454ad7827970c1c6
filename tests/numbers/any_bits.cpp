#include <functional>
#include <furiko/bin_bits.hpp>
#include <furiko/numbers/print.hpp>
#include <furiko/numbers/sin_cos.hpp>

#include "support/catch.hpp"
#include "support/mpfr_oracle.hpp"
#include "support/random_numbers.hpp"

using furiko::any_bits;

TEST_CASE("any_bits rounds + - * / and sqrt exactly as MPFR does") {
    random_numbers random(2);
    for (const int bits : {16, 53, 64, 200, 512, 4096, 16384}) {
        const furiko::precision_scope scope(bits);
        int wrong = 0;
        for (int i = 0; i < (bits < 1000 ? 2000 : 30); ++i) {
            const any_bits x =
                random.next(static_cast<int>(random.between(1, bits + 70)), random.between(-9, 9));
            const std::int64_t apart = i % 3 == 0 ? 2 : i % 3 == 1 ? 2 * bits : 100'000'000;
            const any_bits y =
                random.next(static_cast<int>(random.between(1, bits + 70)), random.between(-apart, apart));
            for (const double correct : {oracle(mpfr_add, x, y, bits).correct_bits(x + y),
                                         oracle(mpfr_sub, x, y, bits).correct_bits(x - y),
                                         oracle(mpfr_mul, x, y, bits).correct_bits(x * y),
                                         oracle(mpfr_div, x, y, bits).correct_bits(x / y),
                                         oracle(mpfr_sqrt, y, bits).correct_bits(sqrt(y))})
                if (!std::isinf(correct)) ++wrong;
        }
        INFO(bits << " bits");
        CHECK(wrong == 0);
    }
}

TEST_CASE("the functions of any_bits are within one unit of the last place") {
    struct function {
        const char* name;
        std::function<any_bits(const any_bits&)> ours;
        oracle::unary theirs;
    };
#define FUNCTION_PAIR(name) {#name, [](const any_bits& x) { return name(x); }, mpfr_##name},
    const std::vector<function> functions{FURIKO_FUNCTIONS(FUNCTION_PAIR) FUNCTION_PAIR(log2)
                                              FUNCTION_PAIR(log10) FUNCTION_PAIR(exp2)};
    random_numbers random(3);
    for (const int bits : {24, 113, 700}) {
        const furiko::precision_scope scope(bits);
        for (int i = 0; i < 40; ++i) {
            const any_bits small = random.next(bits, random.between(-bits, -1));
            const any_bits x = i % 4 == 0   ? small
                               : i % 4 == 1 ? 1 + small
                               : i % 4 == 2 ? furiko::detail::wide_pi() * i / 4
                                            : random.next(bits, random.between(-2, 20));
            for (const auto& [name, ours, theirs] : functions) {
                INFO(name << '(' << x << ") at " << bits);
                CHECK(oracle(theirs, x, bits + 64).correct_bits(ours(x)) >= bits - 1);
            }
            CHECK(oracle(mpfr_atan2, small, x, bits + 64).correct_bits(atan2(small, x)) >= bits - 1);
            CHECK(
                oracle(mpfr_pow, abs(small), small + 3, bits + 64).correct_bits(pow(abs(small), small + 3)) >=
                bits - 1);
        }
    }
}

TEST_CASE("any_bits compares, rounds to whole numbers and converts like a double") {
    random_numbers random(4);
    for (int i = 0; i < 3000; ++i) {
        const auto a =
            static_cast<double>(random.next(static_cast<int>(random.between(1, 53)), random.between(-3, 40)));
        const auto b = static_cast<double>(random.next(9, random.between(-3, 9)));
        const any_bits x = a;
        REQUIRE((x <=> any_bits(b)) == (a <=> b));
        REQUIRE(static_cast<double>(x) == a);
        REQUIRE(static_cast<float>(x) == static_cast<float>(a));
        REQUIRE(static_cast<double>(ldexp(x, -1070)) == std::ldexp(a, -1070));
        REQUIRE((floor(x) == std::floor(a) && ceil(x) == std::ceil(a) && round(x) == std::round(a)));
        REQUIRE((nearbyint(x) == std::nearbyint(a) && fmod(x, b) == std::fmod(a, b)));
    }
    CHECK(isnan(any_bits(1) / 0));
    CHECK_FALSE(any_bits(1) / 0 == any_bits(1) / 0);
}

TEST_CASE("a precision outside the limits is refused, and a scope gives the old one back") {
    CHECK_THROWS_WITH(furiko::precision_scope(100'000), ContainsSubstring("65536"));
    const int before = furiko::bits_of<any_bits>();
    {
        const furiko::precision_scope scope(99);
        CHECK(furiko::bits_of<any_bits>() == 99);
    }
    CHECK(furiko::bits_of<any_bits>() == before);
}

TEMPLATE_TEST_CASE("cos(2^120) is right in every scalar", "", any_bits, furiko::bin_bits<128>,
                   furiko::gmp_bits<128>, furiko::mpfr_bits<128>) {
    const auto angle = furiko::scalar_cast<TestType>(0x1p120);
    CHECK(furiko::to_string(furiko::sin_cos(angle).second, 30) == "-0.925879022854837867303861764107");
}
