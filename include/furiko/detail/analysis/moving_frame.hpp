#pragma once

#include <furiko/detail/analysis/matrices.hpp>
#include <furiko/detail/analysis/state_range.hpp>
#include <furiko/detail/loop/observers.hpp>
#include <random>
#include <vector>

namespace furiko::detail {

/// Orthonormal vectors in no special direction: a unit vector could lie in an invariant subspace, and miss
/// the largest exponent.
inline wide_vector dense_frame(std::size_t size, std::size_t tangents) {
    std::mt19937 generator; // the same frame every time
    auto frame = generate_state<wide_vector>(
        size * tangents, [&](std::size_t /*i*/) { return 2 * static_cast<int>(generator() % 4096) - 4095; });
    orthonormalise<any_bits>(frame, size);
    return frame;
}

/// Makes the tangents of a variational system orthonormal again after every step. A Taylor step shrinks as
/// the tangents' rates grow, so this is often enough for any model.
class moving_frame : public observer_list {
public:
    moving_frame(std::size_t size, int bits) : range(size), size_(size), bits_(bits) { adjusts_steps = true; }

    state_range range;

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
    bool adjust(std::size_t /*index*/, const any_bits& elapsed, std::span<any_bits> state) final {
        return renew(elapsed, state);
    }
    bool adjust(std::size_t /*index*/, double elapsed, std::span<double> state) final {
        return renew(elapsed, state);
    }

    template <scalar T>
    bool renew(const T& elapsed, std::span<T> state) {
        range.note(state);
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
