#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <vector>

namespace furiko::detail {

/// The derivatives J of some components' rates by those components. It has few digits, and any range.
class slope_matrix {
public:
    using vector = std::vector<rough_float>;

    /// The flow of a coupled group costs the cube of its size, so a larger one gets a single rate of growth.
    static constexpr std::size_t largest_group = 24;

    explicit slope_matrix(std::size_t size) : size_(size), entries_(size * size) {}

    rough_float& operator()(std::size_t i, std::size_t j) { return entries_[i * size_ + j]; }
    const rough_float& operator()(std::size_t i, std::size_t j) const { return entries_[i * size_ + j]; }
    bool operator==(const slope_matrix&) const = default;

    /// Gives the components units in which each row is about as large as its column, by Osborne's method. The
    /// eigenvalues stay.
    void balance();
    /// The largest sum of sizes in a row. Nothing grows or decays at a higher rate.
    rough_float norm() const;
    vector times(const vector& v) const;
    /// Where v' = J v takes v in this time, however stiff J is.
    vector flow(const vector& v, const rough_float& time) const;

private:
    std::vector<std::vector<std::size_t>> coupled_groups() const;
    rough_float common_rate(const std::vector<std::size_t>& group) const;
    slope_matrix times(const slope_matrix& other) const;
    slope_matrix exponential(rough_float time) const;

    std::size_t size_;
    vector entries_;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/diagnosis/slope_matrix.ipp>
#endif
