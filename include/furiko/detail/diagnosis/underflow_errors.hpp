#pragma once

#include <functional>
#include <furiko/detail/diagnosis/slope_matrix.hpp>
#include <furiko/detail/loop/member.hpp>
#include <vector>

namespace furiko::detail {

/// Where the range of a scalar ends, and what that means for a method.
struct underflow_scales {
    rough_float error;    ///< that a step may make in a component of any size
    rough_float low;      ///< below this, that error is more than the tolerance
    rough_float returned; ///< an error that has grown to this size is no longer part of a decay
    rough_float lift;     ///< far above the end of the range, and yet so small that a model is linear there
    rough_float allowed;  ///< a relative error that is as good as those of ordinary steps
    rough_float faint;    ///< an effect on another component that is itself part of the decay

    /// For a scalar of this many bits, in which no method keeps its tolerance below 2^least.
    static underflow_scales of(std::int64_t least, std::int64_t bits, int tolerance_bits) {
        const auto power = two_to_the<rough_float>;
        const std::int64_t error = least + std::max<std::int64_t>(3 - tolerance_bits, 7 - bits);
        return {power(error),     power(error + tolerance_bits), power(least + bits),
                power(least / 2), power(8 - tolerance_bits),     power(-2 * bits)};
    }
};

/// The errors that underflow has left in a member's components. They are far too small for the model to be
/// anything but linear in them, so they follow e' = J e, in numbers that have no end to their range. A decay
/// takes them further down. If they come back up, the run is wrong.
class underflow_errors {
public:
    using vector = slope_matrix::vector;
    using function = std::function<vector(const vector&)>;

    /// One step of the run. Its functions take the time since its start, along the direction of the run.
    struct step {
        rough_float length;
        std::function<vector(const rough_float&)> state;
        std::function<vector(const vector&, const rough_float&)> rates;
    };

    /// `span` is the length of the run.
    underflow_errors(const underflow_scales& scales, const rough_float& span)
        : scales_(scales), longest_(span / 256) {}

    bool is_empty() const { return errors_.empty(); }
    void load(const underflow_record& record);
    underflow_record stored() const;

    /// A step has moved one of `size` components to a value below `low`.
    void note(std::size_t component, std::size_t size, const rough_float& from, bool rises);

    /// Steps that change the errors little are taken together later. Returns whether this is one.
    bool put_off(const rough_float& length);
    /// Returns false if an error comes to matter within the step.
    bool follow(const step& along);
    /// Across an event that resets the state x.
    void carry(const vector& x, const function& reset);

private:
    std::vector<std::size_t> affected(const vector& x, const function& f) const;
    vector slopes_by(std::size_t component, vector x, const vector& here, const function& f) const;
    slope_matrix slopes(const std::vector<std::size_t>& places, const vector& x, const function& f) const;
    vector errors_at(const std::vector<std::size_t>& places) const;
    /// In bits below the error of a step.
    double depth(const rough_float& error) const;
    bool agree(const vector& before, const vector& coarse, const vector& fine) const;
    bool settle(const std::vector<std::size_t>& places, const vector& errors, const vector& x);
    bool disturbs_others(const vector& x, const function& rates, const rough_float& time) const;

    underflow_scales scales_;
    rough_float longest_; ///< between two looks at J, which may vary while all else is at rest
    vector errors_;       ///< for each component; empty if none has any
    rough_float unseen_ = 0, patience_ = 0;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/diagnosis/underflow_errors.ipp>
#endif
