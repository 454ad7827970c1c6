#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/engine/limb_machine.hpp>
#include <furiko/detail/engine/limb_rules.hpp>
#include <furiko/detail/engine/residue_rules.hpp>
#include <furiko/detail/limbs/dispatch.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// Taylor coefficients on the engine, with their products on limbs or in residues. It offers what
/// `plain_series` does.
class limb_series {
    void with_rules(const auto& use) { limbs_ ? use(*limbs_) : use(*residues_); }

    auto with_series(node_id id, const auto& use) const {
        return limbs_ ? use((*limbs_)[id]) : use((*residues_)[id]);
    }

public:
    using number = any_bits;
    using rough_number = rough_float;
    static constexpr bool on_engine = true;

    limb_series(const series_program& program, int bits, int max_order)
        : limb_series(program, limbs::chosen_kernel(), bits, max_order) {}

    /// All lanes get the same point, so they take the quick paths together.
    void evaluate(std::span<const any_bits> point) {
        for (std::size_t i = 0; i < point.size(); ++i) values_.set_all(i, point[i]);
        values_.run();
        source_ = nullptr;
        forced_ = {};
    }
    void start_from(const tape_evaluator<any_bits>& values, std::span<const forced_series<any_bits>> forced) {
        source_ = &values;
        forced_ = forced;
    }

    any_bits value(node_id id) const {
        const node_id output = program_.value_of[id];
        return source_ != nullptr ? source_->output(output) : values_.output(output, 0);
    }

    void begin(const any_bits& h) {
        with_rules([](auto& rules) { rules.clear(); });
        for (node_id id = 0; id < program_.value_of.size(); ++id) {
            if (program_.value_of[id] == no_node) continue;
            if (source_ != nullptr)
                store(id, 0, value(id));
            else
                load(id, values_.output_register(program_.value_of[id]));
        }
        store(program_.step, 0, h);
    }

    void extend_state(int order) {
        with_rules([&](auto& rules) { rules.extend_state(order); });
    }
    void extend_others(int order) {
        const auto takes_forced_term = [&](node_id id) {
            const auto forced =
                std::find_if(forced_.begin(), forced_.end(), [&](const auto& each) { return each.id == id; });
            if (forced == forced_.end()) return false;
            if (order < std::ssize(forced->terms))
                store(id, order, forced->terms[static_cast<std::size_t>(order)]);
            return true;
        };
        with_rules([&](auto& rules) { rules.extend_others(order, takes_forced_term); });
    }

    any_bits coefficient(node_id id, int order) const {
        return with_series(id, [&](auto& x) { return x.coefficient(order); });
    }
    any_bits whole_coefficient(node_id id, int order) const {
        return limbs_ ? coefficient(id, order) : (*residues_)[id].whole_coefficient(order);
    }
    bit_size size(node_id id, int order) const {
        return with_series(id, [&](auto& x) { return x.size(order); });
    }
    rough_float rough(node_id id, int order) const {
        if (order == 0) return rough_value(id);
        const auto [lead, exponent] = with_series(id, [&](auto& x) { return x.leading(order); });
        return rough_float::scaled(lead, exponent);
    }
    any_bits at_end(node_id id, int /*order*/) const {
        return with_series(id, [](auto& x) { return x.sum(); });
    }

    // What a proof needs to know of the arithmetic.
    const limbs::fixed_point& format() const { return limbs_ ? limbs_->format() : residues_->format(); }
    bit_size peak(node_id id) const {
        return with_series(id, [](auto& x) { return x.peak(); });
    }
    bool follows_rules() const { return forced_.empty(); }

private:
    static_assert(limbs::fixed_point::empty == size_of_zero);

    limb_series(const series_program& program, const limbs::kernel& kernel, int bits, int max_order)
        : program_(program), values_(lane_program(program.values, true), kernel, bits) {
        if (bits < limbs::residue_bits)
            limbs_.emplace(program, kernel, bits + limbs::guard_bits, max_order);
        else
            residues_ = std::make_unique<residue_rules>(program, kernel, bits + limbs::guard_bits, max_order);
        columns_.resize(static_cast<std::size_t>(format().rows) + 4);
    }

    rough_float rough_value(node_id id) const {
        if (source_ != nullptr) return rough_float(value(id));
        const auto [lead, exponent] =
            values_.layout().leading(values_.output_register(program_.value_of[id]), 0);
        return rough_float::scaled(lead, exponent);
    }

    void store(node_id id, int order, const any_bits& x) {
        if (isnan(x)) return;
        const std::int64_t unit = format().unit_below(wide::top(x));
        limbs::to_digits(x, limbs::digit_bits * unit, columns_);
        with_rules([&](auto& rules) { rules[id].set(order, columns_, unit); });
    }

    /// A register's digits lie half a digit off those of a series.
    void load(node_id id, const double* reg) {
        const limbs::layout& layout = values_.layout();
        if (!limbs::layout::is_valid(reg, 0) || limbs::layout::is_zero(reg, 0)) return;
        const std::span columns(columns_.data(), static_cast<std::size_t>(layout.digits) + 1);
        columns[0] = 0;
        for (std::size_t i = 0; i + 1 < columns.size(); ++i) {
            const auto digit = static_cast<std::int64_t>(reg[layout.at(static_cast<int>(i), 0)]);
            columns[i] += digit >> limbs::half_digit_bits;
            columns[i + 1] = (digit << limbs::half_digit_bits) & (limbs::radix - 1);
        }
        limbs::carry(columns);
        with_rules([&](auto& rules) {
            rules[id].set(0, columns, static_cast<std::int64_t>(reg[0]) - layout.digits);
        });
    }

    const series_program& program_;
    limb_machine values_;
    const tape_evaluator<any_bits>* source_ = nullptr; ///< if set, it takes the place of `values_`
    std::span<const forced_series<any_bits>> forced_;
    std::optional<limb_rules> limbs_;
    std::unique_ptr<residue_rules> residues_;
    std::vector<std::int64_t> columns_;
};

} // namespace furiko::detail
