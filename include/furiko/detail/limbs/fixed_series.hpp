#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <furiko/detail/limbs/fixed_point.hpp>
#include <furiko/detail/limbs/kernel.hpp>
#include <span>
#include <vector>

namespace furiko::detail::limbs {

/// A power series whose coefficients share one scale, set by the largest. Late coefficients are small, so
/// they start with zeros that products skip.
class fixed_series {
public:
    /// What the series of one run have in common.
    struct shape : fixed_point {
        int lanes;
        std::ptrdiff_t stride;

        shape(int kept_bits, int max_order, std::size_t width)
            : fixed_point(kept_bits), lanes(static_cast<int>(width)),
              stride(((max_order + 2 * margin) / margin | 1) * margin) {
        } // odd, to use every set of the cache

        std::size_t doubles() const { return static_cast<std::size_t>((rows + spare_rows) * stride); }
    };

    /// `mirrored` also keeps the coefficients in reverse, for the second factor of a product.
    fixed_series(const shape& common, bool mirrored)
        : shape_(common), forward_(common.doubles()), backward_(mirrored ? common.doubles() : 0),
          first_row_(static_cast<std::size_t>(common.stride), no_row),
          lead_(static_cast<std::size_t>(common.stride + margin), no_row) {}

    void clear() {
        int last = degree_; // the last coefficient with a digit in this row
        for (int row = shape_.rows - 1; row >= 0; --row) {
            while (last >= 0 && first_row(last) > row) --last;
            if (last < 0) break;
            std::fill_n(&forward_[at(row, 0)], last + 1, 0.0);
            if (!backward_.empty()) std::fill_n(&backward_[mirror_at(row, last)], last + 1, 0.0);
        }
        std::fill_n(first_row_.begin(), degree_ + 1, no_row);
        std::fill_n(lead_.begin(), degree_ + 1 + margin, no_row);
        peak_ = empty;
        degree_ = -1;
    }

    /// The size in bits of the largest coefficient so far.
    std::int64_t peak() const { return peak_; }
    series_view view() const { return {forward_.data(), &lead_[margin], top_, degree_}; }
    series_view mirror() const { return {&backward_[mirror_at(0, 0)], &lead_[margin], top_, degree_}; }

    std::int64_t size(int k) const {
        const int row = first_row(k);
        return row == no_row ? empty : fixed_point::size_of(digit(row, k), top_ - row);
    }

    /// Sets a coefficient, once, from carried digits of which the last is worth 2^(48 unit).
    void set(int k, std::span<const std::int64_t> digits, std::int64_t unit) {
        while (!digits.empty() && digits.front() == 0) digits = digits.subspan(1);
        if (digits.empty()) return;
        const std::int64_t weight = unit + std::ssize(digits) - 1;
        if (const std::int64_t size = fixed_point::size_of(digits.front(), weight); size > peak_) {
            if (peak_ == empty || weight > top_) move_top(shape_.unit_below(size) + shape_.rows - 1);
            peak_ = size;
        }
        if (top_ - weight >= shape_.rows) return;
        const auto first = static_cast<int>(top_ - weight);
        const int count = std::min(static_cast<int>(digits.size()), shape_.rows - first);
        double* forward = &forward_[at(first, k)];
        double* backward = backward_.empty() ? forward : &backward_[mirror_at(first, k)];
        const std::ptrdiff_t stride = shape_.stride;
        for (int i = 0; i < count; ++i)
            forward[i * stride] = backward[i * stride] =
                static_cast<double>(digits[static_cast<std::size_t>(i)]);
        note_first_row(k, first);
    }

    /// Adds weight * coefficient k to columns of which the last is worth 2^(48 unit), and of which those
    /// before `first` are still to be cleared.
    void add_to(std::span<std::int64_t> columns, std::int64_t& first, std::int64_t unit, int k,
                std::int64_t weight) const {
        const std::int64_t offset = std::ssize(columns) - 1 + unit - top_;
        const std::int64_t end = std::min<std::int64_t>(shape_.rows, top_ - unit + 1);
        if (first_row(k) >= end) return;
        while (first > first_row(k) + offset) columns[static_cast<std::size_t>(--first)] = 0;
        for (int row = first_row(k); row < end; ++row)
            columns[static_cast<std::size_t>(row + offset)] += weight * digit(row, k);
    }

    any_bits coefficient(int k) const {
        if (first_row(k) == no_row) return 0;
        std::array<std::int64_t, most_rows> digits; // NOLINT: filled below
        std::size_t count = 0;
        for (int row = first_row(k); row < shape_.rows; ++row) digits[count++] = digit(row, k);
        return from_digits({digits.data(), count}, lowest_bit());
    }

    /// A coefficient to at least 48 bits, as first * 2^second.
    std::pair<double, std::int64_t> leading(int k) const {
        const int row = first_row(k);
        if (row == no_row) return {0, 0};
        return {forward_[at(row, k)] + forward_[at(row + 1, k)] * 0x1p-48, digit_bits * (top_ - row)};
    }

    /// The sum of the coefficients, exactly.
    any_bits sum() const {
        if (peak_ == empty) return 0;
        const auto count = static_cast<std::size_t>(shape_.rows) + 1;
        std::array<std::int64_t, most_rows + 1> totals; // NOLINT: filled below
        totals[0] = 0;
        for (std::size_t i = 1; i < count; ++i) {
            totals[i] = 0;
            for (int k = degree_; k >= 0; --k) totals[i] += digit(static_cast<int>(i) - 1, k);
        }
        return from_digits({totals.data(), count}, lowest_bit());
    }

private:
    static constexpr std::size_t most_rows = digits_for(residue_bits);
    static constexpr int margin = 8;     ///< zeros that the widest kernel reads past either end
    static constexpr int spare_rows = 5; ///< zeros that a product reads below the last row

    static constexpr std::int64_t empty = fixed_point::empty;

    std::int64_t lowest_bit() const { return digit_bits * (top_ - shape_.rows + 1); }
    std::size_t at(int row, int k) const { return static_cast<std::size_t>(row * shape_.stride + k); }
    std::size_t mirror_at(int row, int k) const { return at(row + 1, -margin - k); }
    std::int64_t digit(int row, int k) const { return static_cast<std::int64_t>(forward_[at(row, k)]); }
    int first_row(int k) const { return first_row_[static_cast<std::size_t>(k)]; }

    void write(int row, int k, double value) {
        forward_[at(row, k)] = value;
        if (!backward_.empty()) backward_[mirror_at(row, k)] = value;
    }

    void note_first_row(int k, int row) {
        first_row_[static_cast<std::size_t>(k)] = static_cast<std::int16_t>(row);
        // Eight entries at once. Those beyond the kernel's width are left as they are.
        using window [[gnu::vector_size(2 * margin)]] = std::int16_t;
        const window reached = window{7, 6, 5, 4, 3, 2, 1, 0} < static_cast<std::int16_t>(shape_.lanes);
        std::int16_t* entries = &lead_[static_cast<std::size_t>(k) + 1];
        window leads;
        std::memcpy(&leads, entries, sizeof leads);
        const window rows = window{} + static_cast<std::int16_t>(row);
        leads = (reached & (rows < leads)) ? rows : leads;
        std::memcpy(entries, &leads, sizeof leads);
        degree_ = std::max(degree_, k);
    }

    /// A larger coefficient has arrived, and the earlier ones give up their last digits.
    void move_top(std::int64_t top) {
        const auto places =
            static_cast<int>(std::min<std::int64_t>(degree_ < 0 ? 0 : top - top_, shape_.rows));
        top_ = top;
        std::fill_n(lead_.begin(), degree_ + 1 + margin, no_row);
        for (int k = 0; k <= degree_; ++k) {
            for (int row = shape_.rows - 1; row >= 0; --row)
                write(row, k, row < places ? 0 : forward_[at(row - places, k)]);
            const int row = first_row(k) + places;
            note_first_row(k, row < shape_.rows ? row : no_row);
        }
    }

    shape shape_;
    aligned_doubles forward_;
    aligned_doubles backward_;
    std::vector<std::int16_t> first_row_;
    std::vector<std::int16_t> lead_;
    std::int64_t top_ = 0;
    std::int64_t peak_ = empty;
    int degree_ = -1;
};

} // namespace furiko::detail::limbs
