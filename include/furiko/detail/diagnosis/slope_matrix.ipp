#pragma once

#include <algorithm>
#include <furiko/detail/diagnosis/slope_matrix.hpp>
#include <furiko/detail/numbers/linkage.hpp>

namespace furiko::detail {

/// A stiff decay would pass even this type's range, and that of the `any_bits` in which a member keeps it.
inline rough_float kept_in_range(const rough_float& x) {
    constexpr std::int64_t limit = max_exponent / 4;
    if (x == 0 || std::abs(x.exponent()) <= limit) return x;
    return rough_float::scaled(x.mantissa(), x.exponent() < 0 ? -limit : limit);
}

FURIKO_INLINE void slope_matrix::balance() {
    for (int sweep = 0; sweep < 16; ++sweep)
        for (std::size_t i = 0; i < size_; ++i) {
            rough_float row = 0, column = 0;
            for (std::size_t j = 0; j < size_; ++j) {
                if (j == i) continue;
                row += abs((*this)(i, j));
                column += abs((*this)(j, i));
            }
            // A component that only drives others, or is only driven, has its diagonal entry as an
            // eigenvalue.
            const bool is_coupled = row > 0 && column > 0;
            const rough_float factor = is_coupled ? sqrt(row / column) : rough_float(0);
            for (std::size_t j = 0; j < size_; ++j) {
                if (j == i) continue;
                (*this)(i, j) = is_coupled ? (*this)(i, j) / factor : factor;
                (*this)(j, i) *= factor;
            }
        }
}

FURIKO_INLINE rough_float slope_matrix::norm() const {
    rough_float largest = 0;
    for (std::size_t i = 0; i < size_; ++i) {
        rough_float sum = 0;
        for (std::size_t j = 0; j < size_; ++j) sum += abs((*this)(i, j));
        largest = std::max(largest, sum);
    }
    return largest;
}

FURIKO_INLINE slope_matrix::vector slope_matrix::times(const vector& v) const {
    vector product(size_);
    for (std::size_t i = 0; i < size_; ++i) {
        for (std::size_t j = 0; j < size_; ++j) product[i] += (*this)(i, j) * v[j];
        product[i] = kept_in_range(product[i]);
    }
    return product;
}

FURIKO_INLINE slope_matrix slope_matrix::times(const slope_matrix& other) const {
    slope_matrix product(size_);
    for (std::size_t i = 0; i < size_; ++i)
        for (std::size_t k = 0; k < size_; ++k)
            for (std::size_t j = 0; j < size_; ++j) product(i, j) += (*this)(i, k) * other(k, j);
    for (rough_float& entry : product.entries_) entry = kept_in_range(entry);
    return product;
}

FURIKO_INLINE slope_matrix::vector slope_matrix::flow(const vector& v, const rough_float& time) const {
    vector moved(size_);
    for (const std::vector<std::size_t>& group : coupled_groups()) {
        const bool is_large = group.size() > largest_group;
        slope_matrix part(is_large ? 1 : group.size());
        for (std::size_t i = 0; i < part.size_; ++i)
            for (std::size_t j = 0; j < part.size_; ++j)
                part(i, j) = is_large ? common_rate(group) : (*this)(group[i], group[j]);
        const slope_matrix growth = part.exponential(time);
        for (std::size_t first = 0; first < group.size(); first += part.size_) {
            vector before;
            for (std::size_t i = 0; i < part.size_; ++i) before.push_back(v[group[first + i]]);
            const vector after = growth.times(before);
            for (std::size_t i = 0; i < part.size_; ++i) moved[group[first + i]] = after[i];
        }
    }
    return moved;
}

FURIKO_INLINE std::vector<std::vector<std::size_t>> slope_matrix::coupled_groups() const {
    std::vector<std::vector<std::size_t>> groups;
    std::vector<bool> is_placed(size_);
    for (std::size_t first = 0; first < size_; ++first) {
        if (is_placed[first]) continue;
        std::vector<std::size_t>& group = groups.emplace_back(1, first);
        for (std::size_t k = 0; k < group.size(); ++k)
            for (std::size_t i = first + 1; i < size_; ++i) {
                if (is_placed[i] || ((*this)(i, group[k]) == 0 && (*this)(group[k], i) == 0)) continue;
                is_placed[i] = true;
                group.push_back(i);
            }
    }
    return groups;
}

/// Two components that feed each other add to it, and two that turn each other do not. So it is the mean
/// damping of a chain of oscillators, and for diffusion with growth the rate of an even profile.
FURIKO_INLINE rough_float slope_matrix::common_rate(const std::vector<std::size_t>& group) const {
    rough_float sum = 0;
    for (const std::size_t i : group)
        for (const std::size_t j : group)
            sum += i == j ? (*this)(i, i) : sqrt(std::max<rough_float>((*this)(i, j) * (*this)(j, i), 0));
    return sum / static_cast<double>(group.size());
}

/// The series for a time that is halved until it converges quickly, squared as often.
FURIKO_INLINE slope_matrix slope_matrix::exponential(rough_float time) const {
    int halvings = 0;
    for (const rough_float rate = norm(); abs(rate * time) > 1.0 / 16; ++halvings) time *= 0.5;
    slope_matrix sum(size_);
    for (int order = 9; order > 0; --order) {
        sum = times(sum);
        for (rough_float& entry : sum.entries_) entry *= time / order;
        for (std::size_t i = 0; i < size_; ++i) sum(i, i) += 1;
    }
    for (; halvings > 0; --halvings) sum = sum.times(sum);
    return sum;
}

} // namespace furiko::detail
