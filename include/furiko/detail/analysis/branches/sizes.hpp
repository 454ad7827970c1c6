#pragma once

#include <furiko/detail/analysis/matrices.hpp>

namespace furiko::detail {

/// The largest size that each component has had. Changes are measured against it, so that neither a search
/// nor a branch depends on the model's units.
class component_sizes {
public:
    component_sizes() = default;
    /// None counts as smaller than this share of the largest.
    component_sizes(std::span<const any_bits> x, double least_share) : least_share_(least_share) {
        for (const any_bits& each : x) largest_ = fmax(largest_, sizes_.emplace_back(abs(each)));
    }

    void set_least_share(double share) { least_share_ = share; }

    /// One that has always been zero shows no size of its own.
    any_bits operator[](std::size_t i) const {
        if (sizes_[i] != 0) return fmax(sizes_[i], least_share_ * largest_);
        return least_share_ > 0 && largest_ != 0 ? largest_ : 1;
    }

    /// With 0 for such a one.
    const wide_vector& as_seen() const { return sizes_; }

    /// One that has just left zero does not show its size yet, so it keeps a part of what stood in for that.
    void note(std::span<const any_bits> x) {
        for (std::size_t i = 0; i < sizes_.size(); ++i)
            if (!is_rounding(x[i], i))
                largest_ =
                    fmax(largest_, sizes_[i] = fmax(sizes_[i] == 0 ? (*this)[i] / 16 : sizes_[i], abs(x[i])));
    }
    /// Forgets the earlier sizes, such as those of a guess.
    void renew(std::span<const any_bits> x) {
        wide_vector kept(sizes_.size());
        for (std::size_t i = 0; i < kept.size(); ++i)
            if (!is_rounding(x[i], i)) kept[i] = x[i];
        *this = component_sizes(kept, least_share_);
    }

private:
    /// Newton's method in double leaves less than this of a component that should be zero.
    bool is_rounding(const any_bits& x, std::size_t i) const { return abs(x) < ldexp((*this)[i], -32); }

    wide_vector sizes_;
    any_bits largest_ = 0;
    double least_share_ = 0;
};

} // namespace furiko::detail
