#include <functional>
#include <furiko/detail/engine/double_machine.hpp>
#include <furiko/detail/engine/limb_machine.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/numbers/print.hpp>

#include "support/catch.hpp"
#include "support/mpfr_oracle.hpp"
#include "support/random_numbers.hpp"

namespace {

using furiko::any_bits;
using furiko::expression;
using arguments = std::vector<std::pair<any_bits, any_bits>>;
using binary_formula = std::function<expression(const expression&, const expression&)>;
namespace detail = furiko::detail;

template <class Machine>
std::vector<any_bits> run_in_lanes(const binary_formula& formula, const arguments& inputs,
                                   const detail::limbs::kernel& kernel, int bits) {
    const detail::tape function = detail::record([&](detail::recording& session) {
        const auto x = session.inputs(2);
        return detail::expressions{formula(x[0], x[1])};
    });
    Machine machine(detail::lane_program(function, std::same_as<Machine, detail::limb_machine>), kernel,
                    bits);
    std::vector<any_bits> results;
    for (std::size_t first = 0; first < inputs.size(); first += machine.width()) {
        const std::size_t count = std::min(machine.width(), inputs.size() - first);
        for (std::size_t lane = 0; lane < count; ++lane) {
            machine.set(0, lane, inputs[first + lane].first);
            machine.set(1, lane, inputs[first + lane].second);
        }
        machine.run();
        for (std::size_t lane = 0; lane < count; ++lane) results.push_back(machine.output(0, lane));
    }
    return results;
}

/// Neighbouring lanes get different kinds, so that they disagree in exponent and in the path they take.
arguments awkward_arguments(int bits, int count, std::int64_t largest) {
    random_numbers random(static_cast<std::uint64_t>(bits));
    const detail::bits_scope scope(bits);
    const auto next = [&](std::int64_t low, std::int64_t high) {
        return random.next(bits, random.between(low, high));
    };
    arguments made{{0, 0}, {0, 1}, {1, 0}, {-1, 3}, {-2, -2}, {4, 0.5}, {ldexp(any_bits(1), 120), 1}};
    while (std::ssize(made) < count) {
        const any_bits x = next(-3, 3);
        const any_bits quarter_turns = ldexp(detail::wide_pi(), -1) * random.between(-9, 9);
        made.insert(made.end(), {{x, next(-3, 3)},
                                 {next(-26, -22), next(21, 25)}, // at the edges of a digit
                                 {next(21, 25), next(-26, -22)},
                                 {x, -x + next(-bits, 0)}, // cancellation
                                 {x, x + next(-bits, 0)},
                                 {next(-largest, largest), next(-largest, 4)},
                                 {next(-200, 200), next(-200, 4)},
                                 {1 + next(-bits, -1), x},
                                 {quarter_turns + next(-bits, -10), 0}});
    }
    return made;
}

/// Digits at either end of their range fill the kernels' sums to the brim.
arguments extreme_digits(int bits, int count) {
    random_numbers random(static_cast<std::uint64_t>(bits));
    const detail::limbs::layout shape{detail::limbs::digits_for(bits), 1};
    const auto next = [&](std::int64_t pattern) {
        std::vector<double> reg(shape.doubles());
        for (int d = 0; d < shape.digits; ++d) {
            const std::array positive{true, false, d % 2 == 0, 2 * d < shape.digits,
                                      random.between(0, 1) == 0};
            const double size = 0x1p47 - static_cast<double>(random.between(1, 3));
            reg[shape.at(d, 0)] = positive[static_cast<std::size_t>(pattern % 5)] ? size : -size;
        }
        return shape.load(reg.data(), 0);
    };
    arguments made;
    for (int i = 0; i < count; ++i) made.emplace_back(next(i), next(i / 5));
    return made;
}

/// On, beside and halfway between the entries of the tables for sin and cos.
arguments tabled_angles(int bits, int count) {
    using tables = detail::limbs::trig_tables;
    random_numbers random(static_cast<std::uint64_t>(bits));
    const detail::bits_scope scope(bits);
    const any_bits half_step = ldexp(detail::wide_pi(), -2 - tables::quadrant_bits - tables::fine_bits);
    arguments made;
    for (int i = 0; i < count; ++i) {
        const std::int64_t coarse = random.between(-9, 9) << (i % 2 == 0 ? tables::quadrant_bits - 1 : 0);
        made.emplace_back(half_step * ((coarse << (tables::fine_bits + 1)) + random.between(-3, 3)), 1);
    }
    return made;
}

struct lane_operation {
    const char* name;
    binary_formula formula;
    oracle::unary of_one;
    oracle::binary of_two;
};

#define UNARY_OPERATION(name)                                                                                \
    {#name, [](const expression& x, const expression&) { return name(x); }, mpfr_##name, nullptr},

const std::vector<lane_operation> basic_operations{
    {"add", std::plus<>(), nullptr, mpfr_add},
    {"subtract", std::minus<>(), nullptr, mpfr_sub},
    {"multiply", std::multiplies<>(), nullptr, mpfr_mul},
    {"divide", std::divides<>(), nullptr, mpfr_div},
    {"min", [](const expression& x, const expression& y) { return min(x, y); }, nullptr, mpfr_min},
    {"max", [](const expression& x, const expression& y) { return max(x, y); }, nullptr, mpfr_max},
    {"x^-5", [](const expression& x, const expression&) { return pow(x, -5); },
     [](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode) { return mpfr_pow_si(out, x, -5, mode); }, nullptr},
    UNARY_OPERATION(abs) UNARY_OPERATION(sqrt) UNARY_OPERATION(sin) UNARY_OPERATION(cos)};

const std::vector<lane_operation> elementary_operations{
    {"atan2", [](const expression& y, const expression& x) { return atan2(y, x); }, nullptr, mpfr_atan2},
    {"pow", [](const expression& x, const expression& y) { return pow(x, y); }, nullptr, mpfr_pow},
    UNARY_OPERATION(tan) FURIKO_COMPUTED_FUNCTIONS(UNARY_OPERATION)};

/// Results beyond 2^±2^29 are past the engine's range but within MPFR's.
bool at_edge_of_range(const lane_operation& operation, const any_bits& x, const any_bits& y) {
    const std::string name = operation.name;
    if (name == "pow") return abs(y) > 1e6;
    return (name == "exp" || name == "expm1" || name == "sinh" || name == "cosh") && abs(x) > 1e8 &&
           abs(x) < 1e10;
}

template <class Machine>
void check_against_mpfr(const lane_operation& operation, const arguments& inputs, int bits, double promised) {
    const auto kernels = detail::limbs::available_kernels();
    const std::vector<any_bits> results =
        run_in_lanes<Machine>(operation.formula, inputs, *kernels.back(), bits);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto& [x, y] = inputs[i];
        if (at_edge_of_range(operation, x, y)) continue;
        const double correct = operation.of_one != nullptr
                                   ? oracle(operation.of_one, x, bits + 100).correct_bits(results[i])
                                   : oracle(operation.of_two, x, y, bits + 100).correct_bits(results[i]);
        if (correct < promised)
            FAIL_CHECK(operation.name << '(' << x << ", " << y << ") has " << correct << " of " << bits);
    }
    // The scalar kernel has one lane, so this also shows that neighbours do not matter.
    for (const auto* kernel : kernels) {
        const std::vector<any_bits> others = run_in_lanes<Machine>(operation.formula, inputs, *kernel, bits);
        INFO(operation.name << " on " << kernel->name << " at " << bits);
        CHECK(std::equal(
            others.begin(), others.end(), results.begin(),
            [](const any_bits& a, const any_bits& b) { return a == b || (isnan(a) && isnan(b)); }));
    }
}

} // namespace

// 84, 132, 516 and 4116 bits leave the fewest guard bits.
TEST_CASE(
    "every basic operation on limbs is within 2^-(bits + 4) of MPFR, with the same bits on every kernel") {
    for (const int bits : {64, 84, 132, 256, 516, 564, 1000, 4116, 16384}) {
        const arguments inputs = awkward_arguments(bits, bits < 600 ? 900 : bits < 5000 ? 90 : 16, 20'000);
        for (const lane_operation& operation : basic_operations)
            check_against_mpfr<detail::limb_machine>(operation, inputs, bits, bits + 4);
    }
}

TEST_CASE("limbs of every length are as accurate with extreme digits, and at the tables' entries") {
    for (int bits = 84; bits < 1000; bits += detail::limbs::digit_bits)
        for (const arguments& inputs : {extreme_digits(bits, 25), tabled_angles(bits, 24)})
            for (const lane_operation& operation : basic_operations)
                check_against_mpfr<detail::limb_machine>(operation, inputs, bits, bits + 4);
}

TEST_CASE("every elementary function on limbs is within 2^-(bits + 4) of MPFR") {
    for (const int bits : {84, 516, 2052}) {
        const arguments inputs = awkward_arguments(bits, bits < 600 ? 180 : 24, 3000);
        for (const lane_operation& operation : elementary_operations)
            check_against_mpfr<detail::limb_machine>(operation, inputs, bits, bits + 4);
    }
}

TEST_CASE("lanes of doubles are within 2^-50 of MPFR") {
    const arguments inputs = awkward_arguments(53, 2000, 190);
    for (const lane_operation& operation : basic_operations)
        check_against_mpfr<detail::double_machine>(operation, inputs, 53, 50);
}

TEST_CASE("the engine gets cos(2^120) right") {
    const auto cosine = run_in_lanes<detail::limb_machine>(
        [](const expression& x, const expression&) { return cos(x); }, {{ldexp(any_bits(1), 120), 0}},
        detail::limbs::chosen_kernel(), 128);
    CHECK(furiko::to_string(cosine[0], 30) == "-0.925879022854837867303861764107");
}

TEST_CASE("an invalid value spreads through sums and products, but not out of the branch that is not taken") {
    const auto& kernel = detail::limbs::chosen_kernel();
    const auto spread = [](const expression& x, const expression& y) {
        return sin(sqrt(x) * y + 1) / (y + 2);
    };
    CHECK(isnan(run_in_lanes<detail::limb_machine>(spread, {{-1, 0}}, kernel, 128)[0]));
    const auto guarded = [](const expression& x, const expression& y) {
        return furiko::select(x >= 0 && y != 5, sqrt(x), y);
    };
    const auto results = run_in_lanes<detail::limb_machine>(guarded, {{-1, 7}, {0, 7}, {9, 5}}, kernel, 128);
    CHECK(results == std::vector<any_bits>{7, 0, 5});
}

TEST_CASE("a result that is fed back has the digits that a pause would give it") {
    const detail::limbs::layout shape{4, 1};
    const auto& scalar_kernel = *detail::limbs::available_kernels().front();
    random_numbers random(2);
    const std::array digits{0.0, 1.0, -1.0, 0x1p47, -0x1p47, 0x1p47 - 1, 0x1p47 + 9, -0x1p47 - 1, 12345.0};
    for (int i = 0; i < 5000; ++i) {
        std::vector<double> result(shape.doubles()), tidied(shape.doubles()), paused(shape.doubles());
        for (int d = 0; d < shape.digits; ++d)
            result[shape.at(d, 0)] = digits[static_cast<std::size_t>(random.between(d == 0 ? 1 : 0, 8))];
        scalar_kernel.tidy(tidied.data(), result.data(), shape.digits);
        shape.store(paused.data(), 0, shape.load(result.data(), 0));
        if (tidied != paused) FAIL("number " << i << " differs");
    }
    SUCCEED();
}

TEST_CASE("a value comes back from a register with the same digits") {
    const detail::limbs::layout shape{5, 1};
    random_numbers random(1);
    for (int i = 0; i < 20'000; ++i) {
        std::vector<double> first(shape.doubles());
        std::vector<double> second(shape.doubles());
        shape.store(first.data(), 0, random.next(300, random.between(-100, 100)));
        shape.store(second.data(), 0, shape.load(first.data(), 0));
        if (first != second) FAIL("number " << i << " changed");
    }
    SUCCEED();
}
