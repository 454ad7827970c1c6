#pragma once

#include <furiko/detail/methods/taylor/near_pole.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/tape/scattered_constants.hpp>

namespace furiko::detail {

/// The operands of a quotient along a step, at the working precision. In any variant but 0, all that is
/// uncertain has been moved.
class precise_operands {
public:
    precise_operands(const tape& operands, const series_program& program, const crossed_root& root,
                     std::size_t variant)
        : root_(root), values_(variant == 0 ? operands : with_rounded_constants_moved(operands, variant)),
          clocks_(variant == 0 ? program.clock.function
                               : with_rounded_constants_moved(program.clock.function, variant)),
          first_clock_(program.size), point_(program.rates.size()) {
        point_.insert(point_.end(), root.flags.begin(), root.flags.end());
        for (const node& each : operands.nodes) {
            if (each.op != operation::input || each.args[0] >= program.size) continue;
            auto [terms, uncertainty] = root.component(each.args[0]);
            if (variant != 0) terms[0] += 256 * uncertainty * scattered(each.args[0], variant).as<any_bits>();
            paths_.emplace_back(each.args[0], std::move(terms));
        }
    }

    /// The quotient at this distance from the divisor's root, or NaN if that lies outside the step. Nothing
    /// if no root of this multiplicity is found.
    std::optional<any_bits> beside_root(const any_bits& gap, int multiplicity) {
        any_bits s = root_.fraction;
        for (int round = 0; round < 24 && abs(s) < 4 * root_.end; ++round) {
            // A difference to one side would lead to where it vanishes itself, just beside a double root.
            const any_bits here = divisor_at(s),
                           rise = divisor_at(s + gap / 1024) - divisor_at(s - gap / 1024);
            const any_bits move = rise == 0 ? rise : multiplicity * here * (gap / 512) / rise;
            s -= move;
            if (!(abs(move) < gap / 16)) continue;
            if (s < -gap || s > root_.end) return wide::nan();
            const any_bits divisor = divisor_at(s + gap);
            return values_.output(0) / divisor;
        }
        return {};
    }

private:
    any_bits divisor_at(const any_bits& s) {
        for (const auto& [component, terms] : paths_) point_[component] = horner(terms, s);
        clocks_.run(std::array{root_.time + s * root_.step});
        for (std::size_t i = 0; 2 * i < clocks_.outputs(); ++i) point_[first_clock_ + i] = clocks_.output(i);
        values_.run(point_);
        return values_.output(1);
    }

    const crossed_root& root_;
    tape_evaluator<any_bits> values_, clocks_;
    std::size_t first_clock_;
    std::vector<any_bits> point_;
    std::vector<std::pair<node_id, std::vector<any_bits>>> paths_;
};

FURIKO_INLINE bool is_pole(const series_program& program, const crossed_root& root, int run_bits) {
    const auto node_of = [&](std::size_t i) {
        return program.values.outputs[program.value_of[root.quotient.operands[i]]];
    };
    const tape operands = program.values.computing(std::array{node_of(0), node_of(1)});
    std::int64_t longest = 0;
    for (const tape* each : {&operands, &program.clock.function})
        for (const exact& value : each->constants)
            longest = std::max({longest, bit_length(abs(fraction::numerator(value))),
                                bit_length(fraction::denominator(value))});
    const std::int64_t depth = run_bits + 32 + longest;
    const std::int64_t below_time =
        std::max<std::int64_t>(wide::top(abs(root.time) + 1) - wide::top(root.step), 0);

    // A root of multiplicity m cancels m times the bits of the distance. Each variant has other last bits.
    const auto quotient = [&](std::size_t variant, int multiplicity) {
        const bits_scope scope(static_cast<int>(std::min(multiplicity, 4) * (depth + below_time + 10)) + 64 +
                               32 * static_cast<int>(variant));
        return precise_operands(operands, program, root, variant)
            .beside_root(ldexp(any_bits(1), -depth), multiplicity);
    };
    // A brief step may have too few terms to show the multiplicity.
    for (int multiplicity = root.multiplicity; multiplicity <= std::max(root.multiplicity, 4);
         ++multiplicity) {
        const std::optional<any_bits> found = quotient(0, multiplicity);
        if (!found) continue;
        const auto change = [&](std::size_t variant) {
            return abs(quotient(variant, multiplicity).value_or(wide::nan()) - *found);
        };
        return abs(*found) > 65'536 * root.size && 2 * (change(1) + change(2)) < abs(*found);
    }
    return false;
}

} // namespace furiko::detail
