#include "support/catch.hpp"
#include "support/random_numbers.hpp"

#include <furiko/gmp.hpp>

namespace {

using furiko::detail::big_int;
using gmp_int = boost::multiprecision::mpz_int;

gmp_int in_gmp(const big_int& x) { return furiko::detail::to_mpz(x) * x.sign(); }

/// With long runs of ones and zeros, which is where carries and guessed quotients go wrong.
big_int random_integer(random_numbers& random, std::int64_t most_bits) {
    if (random.between(0, 30) == 0) return 0;
    const furiko::any_bits x = random.next(static_cast<int>(random.between(1, most_bits)), 0);
    return furiko::detail::wide::magnitude(x) * (x < 0 ? -1 : 1);
}

} // namespace

TEST_CASE("whole numbers agree with GMP's") {
    random_numbers random(22);
    for (int round = 0; round < 6000; ++round) {
        const std::int64_t most_bits = round % 40 == 0 ? 20'000 : round % 2 == 0 ? 700 : 200;
        const big_int a = random_integer(random, most_bits), b = random_integer(random, most_bits);
        const big_int common = random_integer(random, most_bits);
        const gmp_int x = in_gmp(a), y = in_gmp(b), z = in_gmp(common);
        const auto places = static_cast<unsigned>(random.between(0, 200));
        big_int twice = a, none = a;
        const big_int &same_twice = twice, &same_none = none;
        twice += same_twice;
        none -= same_none;

        bool agrees = in_gmp(a + b) == x + y && in_gmp(a - b) == x - y && in_gmp(a * b) == x * y &&
                      in_gmp(twice) == 2 * x && none == 0 && (a < b) == (x < y) && (a == b) == (x == y) &&
                      in_gmp(shifted(a, places)) == x << places &&
                      in_gmp(shifted(abs(a), -std::int64_t{places})) == abs(x) >> places &&
                      in_gmp(gcd(a * common, b * common)) == gcd(gmp_int(x * z), gmp_int(y * z));
        if (y != 0) {
            // A remainder just below the divisor makes the guess of a word too large.
            const big_int nearly = abs(a * b) + abs(b) - 1;
            agrees = agrees && in_gmp(a / b) == x / y && in_gmp(a % b) == x % y &&
                     nearly / abs(b) == abs(a) && nearly % abs(b) == abs(b) - 1;
        }
        if (x != 0)
            agrees = agrees && bit_length(a) == msb(gmp_int(abs(x))) + 1 &&
                     trailing_zeros(a) == lsb(gmp_int(abs(x)));
        if (!agrees) FAIL(x.str() << " and " << y.str());
    }
    CHECK(static_cast<std::int64_t>(big_int(INT64_MIN)) == INT64_MIN);
    CHECK(in_gmp(big_int(UINT64_MAX)) == UINT64_MAX);
}
