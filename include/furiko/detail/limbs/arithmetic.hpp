#pragma once

#include <furiko/detail/limbs/kernel.hpp>
#include <furiko/detail/limbs/shared_tables.hpp>
#include <memory>
#include <span>

namespace furiko::detail::limbs {

/// The operations on registers of one kernel and one precision. A result must not be an operand, but for
/// `sum`.
class arithmetic : public layout {
public:
    arithmetic(const kernel& chosen, int digit_count)
        : layout{digit_count, chosen.width}, kernel_(&chosen), one_(doubles()),
          room_(room_registers * doubles()) {
        store_all(one_.data(), 1);
    }

    const kernel& functions() const { return *kernel_; }
    /// The bits that a register can hold at best.
    int bits() const { return digit_bits * digits; }
    term plus(const double* x) const { return {one_.data(), x, false, true}; }
    term minus(const double* x) const { return {one_.data(), x, true, true}; }

    void sum(double* out, std::span<const term> terms) const { sums(std::array{planned_sum{out, terms}}); }
    void sums(std::span<const planned_sum> list) const { kernel_->sums(list, digits); }
    void reciprocal(double* out, const double* x) { kernel_->reciprocal(out, x, digits, room_.data()); }
    void sqrt(double* out, const double* x) { kernel_->sqrt(out, x, digits, room_.data()); }

    void sin_cos(double* sine, double* cosine, const double* x) {
        if (!tables_) tables_ = shared_tables<trig_tables>(digits);
        unsigned missed = kernel_->sin_cos(sine, cosine, x, *tables_, digits, room_.data());
        for (std::size_t lane = 0; missed != 0; ++lane, missed >>= 1U) {
            if ((missed & 1U) == 0) continue;
            const bits_scope scope(bits());
            const auto both = wide_sin_cos(load(x, lane));
            store(sine, lane, both.first);
            store(cosine, lane, both.second);
        }
    }

    /// a < b ? then : other, which is invalid where a or b is.
    void if_less(double* out, const double* a, const double* b, const double* then, const double* other) {
        sum(room_.data(), std::array{plus(a), minus(b)});
        for (std::size_t lane = 0; lane < width; ++lane) {
            copy_lane(out, room_[at(0, lane)] < 0 ? then : other, lane);
            if (!is_valid(room_.data(), lane)) out[lane] = invalid_exponent;
        }
    }

    /// a < b as 1 or 0. Where a or b is invalid, the answer is `if_invalid`.
    void less(double* out, const double* a, const double* b, const double* zero, bool if_invalid) {
        if_less(out, a, b, one(), zero);
        for (std::size_t lane = 0; lane < width; ++lane)
            if (!is_valid(out, lane)) copy_lane(out, if_invalid ? one() : zero, lane);
    }

    void select(double* out, const double* condition, const double* then, const double* other) const {
        for (std::size_t lane = 0; lane < width; ++lane)
            copy_lane(out, is_zero(condition, lane) ? other : then, lane);
    }

    const double* one() const { return one_.data(); }

private:
    const kernel* kernel_;
    aligned_doubles one_;
    aligned_doubles room_;
    std::shared_ptr<const trig_tables> tables_;
};

} // namespace furiko::detail::limbs
