#pragma once

#include <furiko/detail/analysis/solving/followers.hpp>

namespace furiko::detail::solving {

/// What a pass asks of its samples.
struct aim {
    /// An error may be 2^-bits of its component's size.
    int bits;
    /// While more bits cost next to nothing, they are also spent on what most likely needs none: a value that
    /// cannot be told from zero, a switch that may just touch, a sample at the very moment of an event.
    bool is_strict;
    /// Otherwise a pass goes on, whatever its errors are.
    bool insists = true;
};

/// Where a pass has missed its aim.
struct shortfall {
    exact distance;
    int bits;
    /// log2 of the largest error over its component's size.
    double error;
    /// Up to here it had met the aim.
    exact passed{};
    /// log2 of that error itself, which still falls with the bits where it makes up all of the size.
    double absolute = 0;

    /// Otherwise it is a doubt or a failure.
    bool is_measured() const { return error != 0; }
    /// How many of the pass's bits that has taken.
    double loss() const { return bits + error; }
};

/// The sizes against which errors are measured: the largest that each component or column has had.
class yardstick {
public:
    sizes peaks;
    /// log2 of the error that was the worst of the last sample.
    double worst_error = 0;

    yardstick() = default;
    /// `later` holds the sizes that a survey has found the components to reach.
    yardstick(std::size_t count, sizes later, double least)
        : peaks(count), later_(std::move(later)), has_left_zero_(count), has_relied_(count), least_(least) {
        later_.resize(count);
    }

    /// Takes in a sample, and returns log2 of the largest relative error among its first `count` values.
    double measure(const sizes& values, const sizes& errors, std::size_t count, const aim& wanted) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!(values[i] < infinity)) continue;
            peaks[i] = std::max(peaks[i], values[i]);
            if (peaks[i] > 1024 * errors[i]) has_left_zero_[i] = true;
            if (has_left_zero_[i]) largest_ = std::max(largest_, peaks[i]);
        }
        rough_float worst = 0;
        for (std::size_t i = 0; i < count; ++i)
            if (values[i] < infinity && errors[i] > 0) {
                const rough_float against = size(i, errors[i], wanted);
                if (errors[i] / against > worst) {
                    worst = errors[i] / against;
                    worst_error = about_log2(errors[i]);
                }
                const auto share = two_to_the<rough_float>(-wanted.bits);
                if (against > peaks[i] && against <= later_[i] * share && errors[i] > peaks[i] * share)
                    has_relied_[i] = true;
            }
        return about_log2(worst);
    }

    /// Whether an error has been excused by a size that is still to come. At the end of a pass that means
    /// that the survey had gone astray.
    bool lacks_promised_size() const {
        for (std::size_t i = 0; i < peaks.size(); ++i)
            if (has_relied_[i] && later_[i] > 1024 * peaks[i]) return true;
        return false;
    }

private:
    /// A value that is all rounding error, such as the drift of a conserved quantity, would never meet a
    /// relative aim. So it is measured against the largest of the others. And what a component does while it
    /// is below the aim for its later size does not count. A strict aim grants neither, down to the range of
    /// double.
    rough_float size(std::size_t i, const rough_float& error, const aim& wanted) const {
        rough_float size = std::max({peaks[i], least_, later_[i] * two_to_the<rough_float>(-wanted.bits)});
        if (!has_left_zero_[i] && size <= 1024 * error)
            size = std::max(size, largest_ > 0 ? largest_ : rough_float(1));
        return wanted.is_strict ? std::min(size, peaks[i] + 0x1p-1000) : size;
    }

    sizes later_;
    std::vector<bool> has_left_zero_, has_relied_;
    rough_float largest_ = 0, least_ = 0;
};

} // namespace furiko::detail::solving
