#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/detail/tape/evaluator.hpp>
#include <furiko/detail/time/elapsed.hpp>
#include <vector>

namespace furiko::detail {

/// Computes a model's clocks from the elapsed time, in its precision, and rounds each once to T.
template <scalar T>
class clock_reader {
public:
    using distance = typename elapsed_time<T>::distance;

    clock_reader(const clock_program& program, const elapsed_time<T>& time) : bits_(time.bits()) {
        if (program.is_angle.empty()) return;
        const bits_scope scope(bits_ + 32 + program.cancelling_bits(time.from()));
        tape_evaluator<any_bits> start(program.function);
        const auto from = time.from().template as<any_bits>();
        start.run(std::array{from});
        const auto shortened = [&](const any_bits& x) { return distance(wide::rounded(x, bits_ + 8)); };
        const tape_evaluator<any_bits> periods(program.periods);
        const std::size_t count = program.is_angle.size();
        for (std::size_t i = 0; i < count; ++i) {
            any_bits first = start.output(i);
            const any_bits period = program.is_angle[i]     ? 2 * wide_pi()
                                    : periods.output(i) > 0 ? periods.output(i)
                                                            : 0;
            if (period > 0) first -= nearbyint(first / period) * period;
            // What is left of terms that cancel is the rounding of this computation.
            if (size_in_bits(first) <
                size_in_bits(any_bits(start.output(count + i) * from)) - (working_bits() - 16))
                first = 0;
            clocks_.push_back({shortened(first), shortened(start.output(count + i) * time.direction()),
                               shortened(period), shortened(period > 0 ? 1 / period : 0), program.is_angle[i],
                               period > 0});
        }
    }

    T value(std::size_t i, const distance& elapsed) const { return value(i, elapsed, elapsed); }

    /// Within the step that has begun at `start`.
    T value(std::size_t i, const distance& elapsed, const distance& start) const {
        const clock& own = clocks_[i];
        return elapsed_time<T>::rounded([&] {
            const bits_scope scope(bits_);
            distance now = own.first + own.rate * elapsed;
            if (!own.has_period) return now;
            return now - nearbyint((own.is_angle ? now : own.first + own.rate * start) * own.per_period) *
                             own.period;
        }());
    }

    /// The rounding error of a value, before it is rounded to T.
    template <bound_number Real>
    Real noise(std::size_t i, const distance& elapsed) const {
        using std::abs;
        const auto size = [](const distance& x) { return abs(roughly<Real>(elapsed_time<T>::rounded(x))); };
        return size(clocks_[i].rate) * size(elapsed) * two_to_the<Real>(-bits_);
    }

private:
    struct clock {
        distance first, rate, period, per_period;
        bool is_angle, has_period;
    };

    int bits_;
    std::vector<clock> clocks_;
};

} // namespace furiko::detail
