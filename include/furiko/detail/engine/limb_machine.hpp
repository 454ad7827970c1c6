#pragma once

#include <furiko/detail/engine/lane_program.hpp>
#include <furiko/detail/limbs/lanes.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/numbers/scalar.hpp>
#include <vector>

namespace furiko::detail {

/// Runs a tape on limbs, with one set of inputs in each lane.
class limb_machine {
public:
    using number = any_bits;

    limb_machine(const lane_program& program, const limbs::kernel& kernel, int bits)
        : math_(kernel, limbs::digits_for(bits)), guarded_(kernel, math_.digits + 1),
          memory_((program.registers + 1) * math_.doubles()), outputs_(program.outputs),
          zero_(program.registers), one_digit_(program.registers) {
        const bits_scope scope(math_.bits() + limbs::digit_bits);
        for (node_id id = 0; id <= zero_; ++id) math_.store_all(reg(id), 0);
        for (const auto& [id, value] : program.constants) {
            math_.store_all(reg(id), value.as<any_bits>());
            one_digit_[id] =
                std::all_of(reg(id) + math_.at(1, 0), reg(id + 1), [](double digit) { return digit == 0; });
        }
        for (const instruction& each : bound(program.setup)) execute(each);
        body_ = bound(program.body);
    }
    limb_machine(const limb_machine&) = delete; // instructions point into the memory
    limb_machine& operator=(const limb_machine&) = delete;

    std::size_t width() const { return math_.width; }
    const limbs::layout& layout() const { return math_; }

    void set(std::size_t input, std::size_t lane, const any_bits& x) { math_.store(reg(input), lane, x); }
    void set_all(std::size_t input, const any_bits& x) { math_.store_all(reg(input), x); }
    any_bits input(std::size_t i, std::size_t lane) const { return math_.load(reg(i), lane); }
    any_bits output(std::size_t i, std::size_t lane) const { return math_.load(output_register(i), lane); }
    const double* output_register(std::size_t i) const { return reg(outputs_[i]); }

    void run() {
        for (const instruction& each : body_) execute(each);
    }

    /// A bit for each lane in which an output is not finite or is out of range.
    std::uint64_t failed_lanes() const {
        constexpr int highest = range_exponent / limbs::digit_bits;
        std::uint64_t failed = 0;
        for (const node_id id : outputs_)
            for (std::size_t lane = 0; lane < width(); ++lane)
                if (reg(id)[lane] > highest) failed |= std::uint64_t{1} << lane;
        return failed;
    }

    /// The outputs become the first inputs, just as if the run had paused in between.
    void feed_back() {
        for (std::size_t i = 0; i < outputs_.size(); ++i)
            math_.functions().tidy(reg(i), output_register(i), math_.digits);
    }

private:
    struct instruction {
        operation op;
        double* out;
        double* cosine;
        std::array<const double*, 3> args;
        std::vector<limbs::planned_sum> sums; ///< those that follow one another go to the kernel together
        std::shared_ptr<const table> listed;
    };

    double* reg(std::size_t id) { return memory_.data() + id * math_.doubles(); }
    const double* reg(std::size_t id) const { return memory_.data() + id * math_.doubles(); }

    std::vector<instruction> bound(const std::vector<lane_program::instruction>& list) {
        std::vector<instruction> made;
        for (const auto& each : list) {
            if (each.terms.empty() || made.empty() || made.back().sums.empty())
                made.push_back({each.op, reg(each.out), reg(each.cosine), {}, {}, each.listed});
            for (std::size_t i = 0; i < each.args.size(); ++i) made.back().args[i] = reg(each.args[i]);
            if (!each.terms.empty()) made.back().sums.push_back({reg(each.out), bound(each.terms)});
        }
        return made;
    }

    std::span<const limbs::term> bound(const std::vector<signed_product>& products) {
        std::vector<limbs::term>& terms = terms_.emplace_back();
        for (const auto& [a, b, negative] : products)
            if (b == no_node)
                terms.push_back(negative ? math_.minus(reg(a)) : math_.plus(reg(a)));
            else
                terms.push_back({reg(a), reg(b), negative, one_digit_[a]});
        return terms;
    }

    void execute(const instruction& each) {
        if (!each.sums.empty()) return math_.sums(each.sums);
        const auto& [a, b, c] = each.args;
        switch (each.op) {
        case operation::input: std::copy_n(a, math_.doubles(), each.out); break;
        case operation::divide: math_.reciprocal(each.out, b); break; // a is 1
        case operation::sqrt: math_.sqrt(each.out, a); break;
        case operation::sin: math_.sin_cos(each.out, each.cosine, a); break;
        case operation::less: math_.less(each.out, a, b, reg(zero_), false); break;
        case operation::less_or_nan: math_.less(each.out, a, b, reg(zero_), true); break;
        case operation::zero_times: math_.sum(each.out, std::array{math_.plus(a), math_.minus(a)}); break;
        case operation::hypot_scale: std::copy_n(math_.one(), math_.doubles(), each.out); break;
        case operation::select: math_.select(each.out, a, b, c); break;
        case operation::quotient:
        case operation::remainder:
        case operation::entry: lane_by_lane(each); break;
        default: {
            const limbs::lanes::scope scope(guarded_);
            formula(each.op, a, b).store(each.out, math_);
        }
        }
    }

    void lane_by_lane(const instruction& each) {
        const bits_scope scope(math_.bits() + limbs::digit_bits);
        for (std::size_t lane = 0; lane < width(); ++lane) {
            const any_bits a = math_.load(each.args[0], lane);
            math_.store(each.out, lane,
                        each.listed ? entry_value(*each.listed, a)
                                    : stair_value(each.op, a, math_.load(each.args[1], lane)));
        }
    }

    /// The rarer functions, with one more digit.
    limbs::lanes formula(operation op, const double* a, const double* b) {
        using limbs::lanes;
        const lanes x(a, math_);
        switch (op) {
#define FURIKO_CASE(name)                                                                                    \
    case operation::name: return functions::name##_rules::value(x);
            FURIKO_COMPUTED_FUNCTIONS(FURIKO_CASE)
#undef FURIKO_CASE
        case operation::pow: return elementary<lanes>::pow(x, {b, math_});
        case operation::atan2: return elementary<lanes>::atan2(x, {b, math_});
        default: {
            limbs::aligned_doubles both(2 * math_.doubles());
            math_.sin_cos(both.data(), &both[math_.doubles()], a);
            return lanes(both.data(), math_) / lanes(&both[math_.doubles()], math_);
        }
        }
    }

    limbs::arithmetic math_;
    limbs::arithmetic guarded_;
    limbs::aligned_doubles memory_;
    std::vector<node_id> outputs_;
    node_id zero_;
    std::vector<bool> one_digit_;
    std::vector<std::vector<limbs::term>> terms_;
    std::vector<instruction> body_;
};

} // namespace furiko::detail
