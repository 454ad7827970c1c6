#pragma once

#include <furiko/detail/engine/clock_reader.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <span>
#include <vector>

namespace furiko::detail {

/// The time within a step. For a recorded model it counts from the step's start, and the model reads clocks,
/// as it does for Taylor's method. Any other model has to be given the time itself, rounded to the scalar.
template <scalar T>
class stage_clocks {
public:
    using distance = typename elapsed_time<T>::distance;

    stage_clocks(const clock_program& program, const elapsed_time<T>& time, bool counts_from_step)
        : time_(time), reader_(program, time), counts_from_step_(counts_from_step) {
        if (program.is_angle.empty()) return;
        tape_evaluator<T> at_zero(program.function);
        at_zero.run(std::array{T(0)});
        for (std::size_t i = program.is_angle.size(); i < at_zero.outputs(); ++i)
            rates_.push_back(at_zero.output(i));
    }

    std::size_t count() const { return rates_.size(); }
    const T& rate(std::size_t i) const { return rates_[i]; }

    /// Returns the time of the first stage.
    T start_at(const distance& elapsed) {
        elapsed_ = elapsed;
        return first_ = counts_from_step_ ? T(0) : rounded_time_at(elapsed);
    }
    /// That of the last stage, in a step of h.
    T at_end(const distance& end, const T& h) const { return counts_from_step_ ? h : rounded_time_at(end); }

    void read(const T& t, std::span<T> clocks) const {
        const distance then = elapsed_at(t);
        for (std::size_t i = 0; i < count(); ++i) clocks[i] = reader_.value(i, then, elapsed_);
    }
    /// What the caller's own functions are given at a stage.
    T callers_time(const T& t) const { return counts_from_step_ ? rounded_time_at(elapsed_at(t)) : t; }

private:
    distance elapsed_at(const T& t) const {
        return time_.after(elapsed_, times_sign(T(t - first_), time_.direction()));
    }
    T rounded_time_at(const distance& elapsed) const {
        if constexpr (std::same_as<T, double>)
            return time_.rounded_time_at(elapsed);
        else
            return narrow<T>(time_.time_at(elapsed));
    }

    const elapsed_time<T>& time_;
    clock_reader<T> reader_;
    bool counts_from_step_;
    std::vector<T> rates_;
    distance elapsed_{};
    T first_ = 0;
};

} // namespace furiko::detail
