#pragma once

#include <furiko/detail/analysis/matrices.hpp>
#include <furiko/detail/loop/observers.hpp>
#include <random>
#include <vector>

namespace furiko::detail {

/// Makes the tangents of a variational system orthonormal again after every step. A Taylor step shrinks as
/// the tangents' rates grow, so this is often enough for any model.
class moving_frame : public observer_list {
public:
    moving_frame(std::size_t size, int bits) : size_(size), bits_(bits) { adjusts_steps = true; }

    /// x with a frame in no special direction: a unit vector could lie in an invariant subspace, and miss the
    /// largest exponent.
    std::vector<any_bits> with_dense_frame(std::vector<any_bits> x, std::size_t tangents) const {
        std::mt19937 generator; // the same frame every time
        for (std::size_t i = 0; i < size_ * tangents; ++i)
            x.emplace_back(2 * static_cast<int>(generator() % 4096) - 4095);
        orthonormalise_in(std::span(x));
        return x;
    }

protected:
    /// Gets R of the frame's QR decomposition after each step, with element (i, j) at [i * tangents + j].
    virtual void stretched(const any_bits& elapsed, const std::vector<any_bits>& r) = 0;

    /// Returns R, or nothing if the frame has collapsed or left the range.
    template <scalar T>
    std::vector<any_bits> orthonormalise_in(std::span<T> state) const {
        const bits_scope scope(bits_);
        const std::span<T> frame = state.subspan(size_);
        const std::vector<T> r = orthonormalise<T>(frame, size_);
        return all_in_range(frame) && all_in_range(r) ? widen_state(r) : std::vector<any_bits>();
    }

private:
    bool adjust(const any_bits& elapsed, std::span<any_bits> state) final { return renew(elapsed, state); }
    bool adjust(double elapsed, std::span<double> state) final { return renew(elapsed, state); }

    template <scalar T>
    bool renew(const T& elapsed, std::span<T> state) {
        const std::vector<T> before(state.begin(), state.end());
        const std::vector<any_bits> r = orthonormalise_in(state);
        if (r.empty()) {
            std::copy(before.begin(), before.end(), state.begin()); // a checkpoint holds only finite values
            return false;
        }
        const bits_scope scope(bits_);
        stretched(widen(elapsed), r);
        return true;
    }

    std::size_t size_;
    int bits_;
};

} // namespace furiko::detail
