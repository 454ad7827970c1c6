#pragma once

#include <algorithm>
#include <furiko/detail/limbs/fixed_point.hpp>
#include <furiko/detail/limbs/residues/work.hpp>
#include <vector>

namespace furiko::detail::limbs {

/// A power series that offers what `fixed_series` does, but keeps the digits of each coefficient together,
/// and no zeros before them.
class packed_series {
public:
    explicit packed_series(const fixed_point& format) : format_(format) {}

    void clear() {
        digits_.resize(group_size);
        places_.clear();
        stretch_sizes_.clear();
        peak_ = fixed_point::empty;
    }

    /// The size in bits of the largest coefficient so far.
    std::int64_t peak() const { return peak_; }
    /// The lowest digit that matters beside it.
    std::int64_t unit() const { return unit_; }

    /// A coefficient as it was set. It may have digits below the present unit.
    packed_number operator[](int k) const {
        const place& at = place_of(k);
        return {digits_.data() + at.first, at.count, at.unit};
    }

    std::int64_t size(int k) const {
        const auto [lead, exponent] = leading(k);
        return lead == 0 ? fixed_point::empty
                         : fixed_point::size_of(static_cast<std::int64_t>(place_of(k).lead[0]),
                                                exponent / digit_bits);
    }

    /// The largest size in each stretch of so many orders.
    static constexpr int stretch = 16;
    std::int64_t size_in_stretch(std::size_t i) const {
        return i < stretch_sizes_.size() ? stretch_sizes_[i] : fixed_point::empty;
    }

    /// Sets a coefficient, after those of lower order.
    void set(int k, packed_number x) {
        x = x.trimmed();
        const std::int64_t size = size_of(x);
        if (size > peak_) unit_ = format_.unit_below(peak_ = size);
        x = x.from_unit(unit_);
        while (x.count > 0 && x.digits[0] == 0) x = x.from_unit(x.unit + 1);
        if (x.count == 0) return;
        places_.resize(static_cast<std::size_t>(k));
        places_.push_back({digits_.size(),
                           x.count,
                           x.unit,
                           {x.digits[x.count - 1], x.count > 1 ? x.digits[x.count - 2] : 0}});
        digits_.insert(digits_.end(), x.digits, x.digits + x.count);
        digits_.resize(digits_.size() + group_size);
        stretch_sizes_.resize(static_cast<std::size_t>(k / stretch) + 1, fixed_point::empty);
        stretch_sizes_.back() = std::max(stretch_sizes_.back(), size);
    }

    /// From carried digits, the most significant first.
    void set(int k, std::span<const std::int64_t> digits, std::int64_t unit) {
        const std::vector<double> reversed(digits.rbegin(), digits.rend());
        set(k, {reversed.data(), std::ssize(reversed), unit});
    }

    /// When a larger coefficient arrives, the earlier ones give up their last digits.
    any_bits coefficient(int k) const { return sum_of(k, k + 1, unit_); }
    /// With the digits that it has given up, which count where the series is still far below its largest
    /// term.
    any_bits whole_coefficient(int k) const { return sum_of(k, k + 1, place_of(k).unit); }
    /// The sum of the coefficients, exactly.
    any_bits sum() const { return sum_of(0, static_cast<int>(places_.size()), unit_); }

    /// A coefficient to at least 48 bits, as first * 2^second.
    std::pair<double, std::int64_t> leading(int k) const {
        const place& at = place_of(k);
        const std::int64_t weight = at.unit + at.count - 1;
        if (at.count == 0 || weight < unit_) return {0, 0};
        return {at.lead[0] + (weight > unit_ ? at.lead[1] * 0x1p-48 : 0), digit_bits * weight};
    }

private:
    struct place {
        std::size_t first = 0;
        std::ptrdiff_t count = 0;
        std::int64_t unit = 0;
        std::array<double, 2>
            lead{}; ///< the first two digits, which bounds read long after the others have left the cache
    };

    const place& place_of(int k) const {
        static constexpr place none{0, 0, 0, {}};
        return k < std::ssize(places_) ? places_[static_cast<std::size_t>(k)] : none;
    }

    static std::int64_t size_of(const packed_number& x) {
        return x.count == 0 ? fixed_point::empty
                            : fixed_point::size_of(static_cast<std::int64_t>(x.digits[x.count - 1]),
                                                   x.unit + x.count - 1);
    }

    /// Without the digits below `lowest`.
    any_bits sum_of(int begin, int end, std::int64_t lowest) const {
        static_assert(max_bits <= 1 << 16,
                      "a column holds 2^16 digits, and the order is at most 3/4 of the bits");
        const auto kept = [&](int k) { return (*this)[k].from_unit(lowest); };
        std::int64_t top = lowest;
        for (int k = begin; k < end; ++k)
            if (const packed_number x = kept(k); x.count > 0) top = std::max(top, x.unit + x.count);
        std::vector<std::int64_t> totals(static_cast<std::size_t>(top - lowest) + 1);
        for (int k = begin; k < end; ++k) {
            const auto [digits, count, unit] = kept(k);
            for (std::ptrdiff_t i = 0; i < count; ++i)
                totals[static_cast<std::size_t>(top - unit - i)] += static_cast<std::int64_t>(digits[i]);
        }
        return from_digits(totals, digit_bits * lowest);
    }

    fixed_point format_;
    std::vector<double> digits_ =
        std::vector<double>(group_size); ///< with a row of zeros between coefficients
    std::vector<place> places_;
    std::vector<std::int64_t> stretch_sizes_;
    std::int64_t peak_ = fixed_point::empty, unit_ = 0;
};

} // namespace furiko::detail::limbs
