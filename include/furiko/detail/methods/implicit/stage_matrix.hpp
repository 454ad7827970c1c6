#pragma once

#include <furiko/detail/basics/linear_algebra.hpp>
#include <furiko/detail/methods/implicit/block_factors.hpp>
#include <furiko/detail/methods/implicit/sparse_jacobian.hpp>
#include <optional>

namespace furiko::detail {

/// The Jacobians of an implicit step: one for each stage, or one for all.
template <scalar T>
class stage_slopes {
public:
    sparsity entries;
    std::vector<T> values;
    std::vector<std::size_t> ends; ///< of each Jacobian among those

    explicit stage_slopes(std::size_t size) : size_(size) {}
    /// Spares it finding the order of these entries again.
    stage_slopes(std::size_t size, const sparse_jacobian& known)
        : size_(size), ordered_(known.entries), order_(known.order) {}

    /// Room for so many full Jacobians, whose entries may come twice.
    void reserve(std::size_t count) {
        entries.reserve(2 * count * size_ * size_);
        values.reserve(entries.capacity());
        ends.reserve(count);
    }
    void clear() {
        entries.clear();
        values.clear();
        ends.clear();
    }
    /// At the edge of the model's domain a slope has no value, and Newton's method has to do without.
    void add(std::size_t row, std::size_t column, const T& value) {
        entries.emplace_back(static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column));
        values.push_back(in_range(value) ? value : T(0));
    }
    void end_jacobian() { ends.push_back(entries.size()); }

    /// It stays the same object for as long as the entries keep their places.
    const std::shared_ptr<const elimination>& order() {
        if (!order_ || entries != ordered_) {
            ordered_ = entries;
            order_ = std::make_shared<const elimination>(size_, entries);
        }
        return order_;
    }

private:
    std::size_t size_;
    sparsity ordered_;
    std::shared_ptr<const elimination> order_;
};

/// Without an order the matrix is full.
inline void require_matrix_fits(const elimination* order, std::size_t size, std::size_t stages, int bits) {
    if (order == nullptr || order->is_full())
        require(size * stages <= 6000, "an implicit step has a limit of 6000 unknowns, stages times "
                                       "components, unless the model is recorded and sparse");
    else
        require(static_cast<double>(order->columns.size() * stages * stages) *
                        (bits <= 64 ? 8 : bits / 8.0 + 48) <=
                    8e9,
                "the matrix of an implicit step would need more than the limit of 8 GB");
}

/// The matrix 1 - h a J of an implicit step, where a has a row for each of s stages. Component k of stage i
/// is unknown number k s + i, so each entry of J makes a block of s by s.
template <scalar T>
class stage_matrix {
public:
    stage_matrix(std::vector<T> a, std::size_t stages, std::size_t size)
        : a_(std::move(a)), s_(stages), n_(size) {}

    /// False if the matrix is singular. The components may have weights for the choice of pivots.
    bool setup(stage_slopes<T>& slopes, const T& h, std::span<const T> weights = {}) {
        if (!stays_full_ && order_ != slopes.order()) shape(slopes);
        if (sparse_) {
            sparse_->set_identity();
            subtract(slopes, h, [&](std::size_t e, std::size_t i, std::size_t j) -> T& {
                return sparse_->block(places_[e])[j * s_ + i];
            });
            return sparse_->factor();
        }
        full_->set_identity();
        subtract(slopes, h, [&](std::size_t e, std::size_t i, std::size_t j) -> T& {
            return (*full_)(slopes.entries[e].first * s_ + i, slopes.entries[e].second * s_ + j);
        });
        weights_.clear();
        for (const T& each : weights) weights_.insert(weights_.end(), s_, each);
        return full_->factor(weights_);
    }

    /// Replaces b by the solution.
    void solve(std::vector<T>& b) {
        if (sparse_)
            sparse_->solve(b);
        else
            full_->solve(b);
    }

    /// Whatever its zeros are. Its setup then allocates nothing.
    void keep_full() {
        require_matrix_fits(nullptr, n_, s_, bits_of<T>());
        stays_full_ = true;
        full_.emplace(n_ * s_);
    }

private:
    void shape(stage_slopes<T>& slopes) {
        order_ = slopes.order();
        require_matrix_fits(order_.get(), n_, s_, bits_of<T>());
        if (order_->is_full()) {
            sparse_.reset();
            if (!full_) full_.emplace(n_ * s_);
            return;
        }
        sparse_.emplace(order_, s_);
        places_.clear();
        for (const auto& [row, column] : slopes.entries) places_.push_back(order_->place_of(row, column));
    }

    /// element(e, i, j) is that of the block of entry e.
    template <class Element>
    void subtract(const stage_slopes<T>& slopes, const T& h, const Element& element) {
        const bool is_shared = slopes.ends.size() == 1;
        for (std::size_t stage = 0, e = 0; stage < slopes.ends.size(); ++stage)
            for (; e < slopes.ends[stage]; ++e) {
                const T scaled = h * slopes.values[e];
                for (std::size_t j = stage; j < (is_shared ? s_ : stage + 1); ++j)
                    for (std::size_t i = 0; i < s_; ++i) element(e, i, j) -= a_[i * s_ + j] * scaled;
            }
    }

    std::vector<T> a_, weights_;
    std::size_t s_, n_;
    bool stays_full_ = false;
    std::shared_ptr<const elimination> order_;
    std::vector<std::size_t> places_; ///< of the entries among the blocks
    std::optional<block_factors<T>> sparse_;
    std::optional<lu_matrix<T>> full_;
};

} // namespace furiko::detail
