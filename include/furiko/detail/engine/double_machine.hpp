#pragma once

#include <cmath>
#include <furiko/detail/engine/lane_program.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <vector>

namespace furiko::detail {

/// Runs a tape in double on SIMD lanes. It offers what `limb_machine` does.
class double_machine {
public:
    using number = double;

    using interpreter = void (*)(std::span<const limbs::double_instruction>);

    double_machine(const lane_program& program, const limbs::kernel& kernel, int /*bits*/)
        : double_machine(program, kernel.run_doubles, limbs::double_block) {}

    /// `run` must work on registers of this many lanes, which may be fewer than a whole block.
    double_machine(const lane_program& program, interpreter run, std::size_t lanes)
        : run_(run), width_(lanes), memory_(program.registers * lanes), outputs_(program.outputs) {
        for (const auto& [id, value] : program.constants) std::fill_n(reg(id), width(), value.as<double>());
        run_(bound(program.setup));
        body_ = bound(program.body);
    }
    double_machine(const double_machine&) = delete; // instructions point into the memory
    double_machine& operator=(const double_machine&) = delete;

    std::size_t width() const { return width_; }

    void set(std::size_t input, std::size_t lane, const any_bits& x) {
        reg(input)[lane] = static_cast<double>(x);
    }
    void set_all(std::size_t input, const any_bits& x) {
        std::fill_n(reg(input), width(), static_cast<double>(x));
    }
    double input(std::size_t i, std::size_t lane) const { return memory_[i * width() + lane]; }
    double output(std::size_t i, std::size_t lane) const { return input(outputs_[i], lane); }

    /// The inputs lie in a row from here on, each with all its lanes.
    double* inputs() { return reg(0); }
    const double* output_lanes(std::size_t i) { return reg(outputs_[i]); }

    void run() { run_(body_); }

    /// This and `feed_back` are for whole blocks.
    std::uint64_t failed_lanes() const {
        // x - x is zero unless x is infinite or NaN.
        std::array<double, limbs::double_block> probes{};
        for (const node_id id : outputs_)
            for (std::size_t lane = 0; lane < probes.size(); ++lane) {
                const double x = memory_[id * width() + lane];
                probes[lane] += x - x; // NOLINT(misc-redundant-expression)
            }
        std::uint64_t failed = 0;
        for (std::size_t lane = 0; lane < width(); ++lane)
            if (std::isnan(probes[lane])) failed |= std::uint64_t{1} << lane;
        return failed;
    }

    void feed_back() {
        for (std::size_t i = 0; i < outputs_.size(); ++i)
            std::copy_n(reg(outputs_[i]), limbs::double_block, reg(i));
    }

private:
    using kind = limbs::double_instruction::kind;
    using function = double (*)(double, double);

    double* reg(std::size_t id) { return memory_.data() + id * width(); }

    static kind kind_of(operation op) {
        switch (op) {
        case operation::input: return kind::copy;
        case operation::add: return kind::add;
        case operation::subtract:
        case operation::zero_times: return kind::subtract; // its one operand is used twice
        case operation::multiply: return kind::multiply;
        case operation::divide: return kind::divide;
        case operation::negate: return kind::negate;
        case operation::less: return kind::less;
        case operation::less_or_nan: return kind::less_or_nan;
        case operation::select: return kind::select;
        case operation::sqrt: return kind::sqrt;
        case operation::sin: return kind::sin_cos;
        case operation::entry: return kind::entry;
        default: return kind::call;
        }
    }

    /// The rarer functions come from the C library, one lane at a time.
    static function library_function(operation op) {
        switch (op) {
#define FURIKO_CASE(name)                                                                                    \
    case operation::name: return [](double x, double) { return function_value(operation::name, x, x); };
            FURIKO_CASE(tan)
            FURIKO_COMPUTED_FUNCTIONS(FURIKO_CASE)
#undef FURIKO_CASE
        case operation::quotient:
            return [](double a, double b) { return stair_value(operation::quotient, a, b); };
        case operation::remainder:
            return [](double a, double b) { return stair_value(operation::remainder, a, b); };
        case operation::pow: return [](double x, double y) { return std::pow(x, y); };
        case operation::atan2: return [](double y, double x) { return std::atan2(y, x); };
        case operation::hypot_scale: return [](double a, double b) { return hypot_scale(a, b); };
        default: return nullptr;
        }
    }

    std::vector<limbs::double_instruction> bound(const std::vector<lane_program::instruction>& instructions) {
        std::vector<limbs::double_instruction> made;
        for (const auto& each : instructions) {
            const auto arg = [&](std::size_t i) { return reg(each.args[std::min(i, each.args.size() - 1)]); };
            made.push_back({kind_of(each.op), reg(each.out), reg(each.cosine), arg(0), arg(1), arg(2),
                            library_function(each.op)});
            if (!each.listed) continue;
            made.back().c = tables_.emplace_back(each.listed)->rounded.data();
            made.back().last = static_cast<double>(each.listed->rounded.size() - 1);
        }
        return made;
    }

    interpreter run_;
    std::size_t width_;
    limbs::aligned_doubles memory_;
    std::vector<node_id> outputs_;
    std::vector<std::shared_ptr<const table>> tables_;
    std::vector<limbs::double_instruction> body_;
};

} // namespace furiko::detail
