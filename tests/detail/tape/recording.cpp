#include <furiko/bin_bits.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/numbers/parse.hpp>
#include <furiko/numbers/print.hpp>

#include "support/catch.hpp"
#include "support/random_numbers.hpp"
#include "support/recordings.hpp"

using furiko::any_bits;
using namespace furiko::detail;
using namespace furiko::literals;

namespace {

template <class Model>
std::string failure_of(const Model& model) {
    return rates_of<std::array<double, 2>>(model, 2).failure;
}

/// A seeded expression that reuses its parts, with signs and constants for the builder to simplify.
template <class T>
T random_expression(std::uint64_t seed, std::vector<T> parts) {
    random_numbers random(seed);
    parts.insert(parts.end(), {T(0), T(1), T(-3), T(0.25)});
    for (int i = 0; i < 30; ++i) {
        const T a = parts[static_cast<std::size_t>(random.between(0, std::ssize(parts) - 1))];
        const T b = parts[static_cast<std::size_t>(random.between(0, std::ssize(parts) - 1))];
        const std::vector<T> choices{
            a + b, a - b, a * b, -a, a / (2 + cos(b)), -a / -(1 + b * b), sin(-a), T(-2) * (T(5) * a)};
        parts.push_back(choices[static_cast<std::size_t>(random.between(0, 7))]);
    }
    T total = 0;
    for (const T& part : parts) total += atan(part);
    return total;
}

} // namespace

TEST_CASE("a recorded expression has the value that computing it directly gives") {
    const std::vector<any_bits> point{0.3_exact, -1.7_exact};
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const tape function = record(
            [&](recording& session) { return expressions{random_expression(seed, session.inputs(2))}; });
        CHECK(abs(outputs_at(function, point)[0] - random_expression(seed, point)) < 1e-140_exact);
    }
}

TEST_CASE("equal subexpressions are merged, and constants stay exact") {
    const tape function = record([](recording& session) {
        const expressions x = session.inputs(2);
        return expressions{x[0] * x[1] - x[1] * x[0] + (x[0] - x[1]) + (x[1] - x[0]) + expression(8) / 3};
    });
    CHECK(function.size() == 1);
    CHECK(function.constants == std::vector{8_exact / 3});
}

TEST_CASE("both modes of differentiation agree with a central difference, for every function") {
    using formula = expression (*)(const expression&, const expression&);
#define OF_PRODUCT(name)                                                                                     \
    [](const expression& x, const expression& y) {                                                           \
        return name(x * y + (std::string(#name) == "acosh" ? 1 : 0));                                        \
    },
    const std::vector<formula> formulas{FURIKO_FUNCTIONS(OF_PRODUCT)[](
        const expression& x, const expression& y){return pow(x, y) / atan2(x, -y);
}
, [](const expression& x, const expression& y) {
    return max(x * x, y * x) - abs(x - y) * pow(x, -2.5) + log10(hypot(x, y));
}
}
;
const any_bits step = 1e-50_exact;
for (const formula each : formulas) {
    const tape function = record([&](recording& session) {
        const expressions x = session.inputs(2);
        const expressions value{each(x[0], x[1])};
        const expressions reverse = gradient(value[0], x);
        return expressions{value[0], reverse[0] + 2 * reverse[1], tangent(value, x, expressions{1, 2})[0]};
    });
    const auto at = [&](const any_bits& s) {
        return outputs_at(function, {0.6_exact + s, 0.7_exact + 2 * s});
    };
    const any_bits difference = (at(step)[0] - at(-step)[0]) / (2 * step);
    CHECK(abs(at(0)[1] - difference) < 1e-95_exact);
    CHECK(abs(at(0)[2] - difference) < 1e-95_exact);
}
}

TEST_CASE("a model that cannot be recorded still compiles, and the tape says why") {
    using wide = furiko::bin_bits<100>;
    CHECK_THAT(failure_of([](const auto& s, const auto&) {
                   return std::array{s[0] > 0 ? s[1] : 0, s[0]};
               }),
               ContainsSubstring("branches"));
    CHECK_THAT(failure_of([](const auto& s, const auto&) {
                   return std::array{round(s[0]), s[1]};
               }),
               ContainsSubstring("round"));
    CHECK_THAT(failure_of([](const auto& s, const auto&) {
                   return std::array<double, 2>{s[1], std::sin(s[0])};
               }),
               ContainsSubstring("std::sin"));
    CHECK_THAT(failure_of([](const auto& s, const auto&) {
                   return std::array<wide, 2>{s[1], -s[0]};
               }),
               ContainsSubstring("fixed type"));
    CHECK_THAT(failure_of([](const std::array<double, 2>& s, double) { return s; }),
               ContainsSubstring("not generic"));
    CHECK_THAT(failure_of(furiko::untraced([](const auto& s, const auto&) { return s; })),
               ContainsSubstring("untraced"));
    CHECK_THAT(failure_of([](auto s, const auto&) {
                   while (!(s[0] < 1)) s[0] /= 2;
                   return s;
               }),
               ContainsSubstring("branches"));
}

TEST_CASE("a model may capture scalars and keep static constants") {
    const furiko::bin_bits<100> k = 3;
    const auto model = [&](const auto& s, const auto& t) {
        static const auto root = sqrt(decltype(t + 0)(4));
        return std::array{k * s[1] * root, furiko::select(s[0] < k && t >= 0, pow(s[0], 2) / k, 0)};
    };
    for (int round = 0; round < 2; ++round) {
        const auto values = outputs_at(rates_of<std::array<double, 2>>(model, 2), {1.5, 5, 0});
        CHECK(values[0] == 30);
        CHECK(abs(values[1] - 0.75) < 1e-150_exact);
    }
}

TEST_CASE("the order in which a compiler evaluates operands does not change the tape") {
    const auto recorded = [](bool left_first) {
        return record([&](recording& session) {
            const expressions x = session.inputs(2);
            expression left, right;
            for (const bool is_left : {left_first, !left_first})
                (is_left ? left : right) = is_left ? sin(x[0]) * 3 : cos(x[1]) / 7;
            return expressions{left - right, left * right + left};
        });
    };
    CHECK(recorded(true).nodes == recorded(false).nodes);
    CHECK(recorded(true).constants == recorded(false).constants);
}
