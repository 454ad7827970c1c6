// Products in residues, and the arithmetic of packed digits, against GMP.
#include <boost/multiprecision/gmp.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/limbs/residues/cauchy_sums.hpp>

#include "support/catch.hpp"
#include "support/random_numbers.hpp"

namespace residue_tests {

using namespace furiko::detail::limbs;
using whole = boost::multiprecision::number<boost::multiprecision::gmp_int, boost::multiprecision::et_off>;

/// In units of 2^(48 unit), which must not lie above its own.
whole value_of(const packed_number& x, std::int64_t unit) {
    whole total = 0;
    for (std::ptrdiff_t i = x.count; i-- > 0;)
        total = (total << digit_bits) + static_cast<std::int64_t>(x.digits[i]);
    return x.count == 0 ? total : total << static_cast<unsigned>(digit_bits * (x.unit - unit));
}

/// The first four patterns have every digit at an end of its range.
std::vector<double> digits_of(std::ptrdiff_t count, int pattern, random_numbers& random) {
    constexpr std::int64_t largest = radix / 2 + (1 << 15);
    std::vector<double> digits;
    for (std::ptrdiff_t i = 0; i < count; ++i) {
        const std::int64_t near_end = largest - random.between(0, 3);
        const std::array choices{largest, -near_end, i % 2 == 0 ? near_end : -largest,
                                 random.between(0, 1) == 0 ? largest : -largest,
                                 random.between(-largest, largest)};
        digits.push_back(static_cast<double>(choices[static_cast<std::size_t>(pattern % 5)]));
    }
    return digits;
}

/// The sum a b - a a + c b, where the first digits of coefficient k are worth 2^(48 top(k)), and c lies `gap`
/// lower.
struct trial {
    int digits, orders, pattern;
    std::function<std::int64_t(int)> top = [](int) { return 0; };
    std::int64_t gap = 1;
    int checks_every = 1;
    /// If the series grow, their early terms lose digits after they have been used.
    bool grows = false;
    int c_begins = 0;
};

/// Returns all results, one after another.
std::vector<whole> check_sums(const trial& asked, const kernel& chosen, std::size_t threads = 1) {
    const fixed_point format(digit_bits * asked.digits + 47);
    std::vector<packed_series> series(3, packed_series(format));
    std::vector<residue_factor> factors;
    factors.reserve(series.size());
    for (const packed_series& each : series) factors.push_back({&each});
    const std::vector<cauchy_sums::product> products{
        {0, 1, false, 0, 1}, {0, 0, true, 0, 1}, {2, 1, false, 0, 1}};
    cauchy_sums sums(chosen.residues, format, asked.orders, factors, {3, 3}, products);
    sums.begin(threads);

    random_numbers random(static_cast<std::uint64_t>(asked.digits));
    const std::int64_t lowest = -asked.digits - asked.gap - 16;
    std::array<std::vector<whole>, 3> terms;
    std::vector<whole> results;
    for (int k = 0; k <= asked.orders; ++k) {
        for (std::size_t i = 0; i < series.size(); ++i) {
            const std::vector<double> digits =
                digits_of(asked.digits + 2, asked.pattern + (i == 1 ? 1 : 0), random);
            if (i < 2 || k >= asked.c_begins)
                series[i].set(k, {digits.data(), std::ssize(digits),
                                  asked.top(k) - asked.digits - 1 - (i == 2 ? asked.gap : 0)});
            terms[i].push_back(value_of(series[i][k], lowest));
        }
        if (k == 0) continue;
        const auto found = sums.at(k, 1);
        if (k % asked.checks_every != 0) continue;
        whole& sum = results.emplace_back(0);
        for (const cauchy_sums::result& each : found) sum += value_of(each.value, 2 * lowest);
        whole truth = 0;
        for (const cauchy_sums::product& each : products)
            for (std::size_t j = 0; j < terms[0].size(); ++j)
                truth += (each.negative ? -1 : 1) * terms[each.a][j] * terms[each.b][terms[0].size() - 1 - j];
        const std::int64_t unit = format.unit_below(series[0].peak() + series[1].peak());
        const whole allowed = whole(asked.grows ? 8 * (k + 1) : 1)
                              << static_cast<unsigned>(digit_bits * (unit - 2 * lowest));
        if (abs(sum - truth) > allowed) FAIL(asked.digits << " digits, order " << k << ", " << chosen.name);
    }
    return results;
}

void check_all_kernels(const trial& asked) {
    const std::vector<whole> first = check_sums(asked, *available_kernels().back());
    CHECK(first.back() != 0);
    for (const kernel* each : available_kernels())
        if (each != available_kernels().back()) CHECK(check_sums(asked, *each) == first);
}

TEST_CASE("sums of Cauchy products agree with GMP on extreme digits, at every length and on every kernel") {
    // The rows of the tables have 16 digits, and their sums 30 terms, so these lengths meet every remainder.
    for (int digits = 18; digits <= 82; ++digits) check_all_kernels({digits, 17, digits});
    for (int pattern = 0; pattern < 5; ++pattern)
        check_all_kernels({.digits = 19, .orders = 1100, .pattern = pattern, .checks_every = 275});
    for (const int digits : {171, 342, 683, 1366}) check_all_kernels({digits, 3, digits});
}

TEST_CASE("blocks of every length agree with GMP, also on several threads") {
    const kernel& fastest = *available_kernels().back();
    check_all_kernels({.digits = 36, .orders = 400, .pattern = 0, .checks_every = 100});
    for (const auto& [digits, orders] : {std::pair(200, 800), std::pair(600, 2050)}) {
        const trial asked{.digits = digits, .orders = orders, .pattern = 0, .checks_every = orders};
        const std::vector<whole> shared = check_sums(asked, fastest, 3);
        CHECK(shared.back() != 0);
        if (digits == 200) CHECK(shared == check_sums(asked, fastest));
    }
}

TEST_CASE("products in residues follow series that fall, grow, pause or differ greatly in size") {
    const auto falling = [](int k) { return -k / 8; };
    const auto pausing = [](int k) { return k == 0 || k == 150 || k == 151 ? 0 : -38; };
    for (const std::int64_t gap : {0, 5, 7, 100}) {
        check_all_kernels({40, 300, 4, falling, gap, 10});
        check_all_kernels({40, 300, 1, falling, gap, 10, false, 70});
        check_all_kernels({40, 301, 3, pausing, gap, 7});
        check_all_kernels({40, 100, 2, [](int k) { return k / 3; }, gap, 5, true});
    }
}

TEST_CASE("packed digits are multiplied and divided as GMP does") {
    random_numbers random(5);
    for (std::ptrdiff_t count = 1; count <= 70; ++count) {
        const int pattern = static_cast<int>(count);
        const std::vector<double> a = digits_of(random.between(1, count), pattern, random);
        std::vector<double> b = digits_of(count, pattern + pattern / 5, random);
        b.insert(b.begin(), group_size, 0);
        b.resize(b.size() + group_size);
        const packed_product product{
            {a.data(), std::ssize(a), 1}, {b.data() + group_size, count, 2}, count % 2 == 0};
        const whole truth = (product.negative ? -1 : 1) * value_of(product.a, 0) * value_of(product.b, 0);
        const std::ptrdiff_t columns = std::ssize(a) + count + 5;
        for (const kernel* each : available_kernels())
            for (const int divisor : {2, 3, 4, 7, 1000, 49'152, (1 << 17) - 1}) {
                column_room sums(columns);
                digit_room room(columns);
                each->residues.sum_products(sums.columns(), columns, 0, {&product, 1});
                const packed_number found = room.carry(each->residues, sums.columns(), columns, 0);
                const bool is_exact = value_of(found, 0) == truth;
                aligned_doubles spare(static_cast<std::size_t>(2 * columns + 6 * group_size));
                each->residues.divide(room.digits(), columns, small_divisor(divisor), spare.data());
                const bool are_balanced = std::all_of(found.digits, found.digits + columns, [](double digit) {
                    return std::abs(digit) <= 0x1p47 + 0x1p15;
                });
                CHECK((is_exact && are_balanced && 2 * abs(value_of(found, 0) * divisor - truth) <= divisor));
            }
    }
}

TEST_CASE("the moduli are prime, and have the bits that are counted on") {
    const std::vector<prime> primes = prime::largest(5000);
    CHECK(std::log2(static_cast<double>(primes.back().value())) > prime::bits);
    CHECK(std::all_of(primes.begin(), primes.end(), [](const prime& p) {
        return mpz_probab_prime_p(whole(p.value()).backend().data(), 10) != 0;
    }));
}

} // namespace residue_tests
