#pragma once

#include <furiko/detail/engine/clock_reader.hpp>
#include <furiko/detail/engine/lane_series.hpp>
#include <span>

namespace furiko::detail {

/// Expands the series of one member in each lane, each at its own time, and guesses how far they hold. At a
/// few hundred bits that is several times faster than one member after another. Fixed point suits only values
/// of moderate size, so any other step is left to the general solver.
class lane_steps {
public:
    /// The answer must not depend on the kernel or the threads, or the results would.
    static bool suits(const series_program& program, std::size_t members, int bits) {
        return members >= 6 && bits <= lane_series::highest_bits && program.value_of.size() <= 2000 &&
               program.switches() == 0 && !program.has_choices;
    }

    lane_steps(const series_program& program, const elapsed_time<any_bits>& time, int bits, int order)
        : series(program, bits, order), program_(program), direction_(time.direction()),
          clocks_(program.clock, time) {}

    /// After this, `series.evaluate()`, `begin` and `series.expand()` follow in turn.
    void set_start(std::size_t lane, std::span<const any_bits> state, const any_bits& elapsed) {
        for (std::size_t i = 0; i < program_.size; ++i) series.set_input(i, lane, state[i]);
        for (std::size_t i = 0; i < program_.clocks(); ++i)
            series.set_input(program_.size + i, lane, clocks_.value(i, elapsed));
    }

    /// Returns the radius by which the series are scaled, or 0 if they do not fit. It gets few bits, so that
    /// fixed point holds it exactly.
    double begin(std::size_t lane, const any_bits& guess) {
        const bit_size size = size_in_bits(guess);
        if (size < -20 || size > largest_value) return 0;
        const double radius = static_cast<float>(radius_per_step * static_cast<double>(guess));
        return series.begin(lane, direction_ * radius) <= largest_value ? radius : 0;
    }

    bool has_overflowed(std::size_t lane) const { return series.peak(lane) > lane_series::largest_size; }

    /// The part of the radius, in doublings, for which the last two terms are well below the tolerance.
    double first_guess(std::size_t lane, std::span<const any_bits> state, int tolerance_bits) const {
        double doublings = series.peak(lane) > largest_growth ? -2.5 : -1;
        for (node_id i = 0; i < program_.size; ++i) {
            const bit_size scale =
                std::max({size_in_bits(state[i]), series.size(i, 1, lane) - 3, series.size(i, 2, lane) - 5});
            for (const int k : {series.order() - 1, series.order()})
                if (const bit_size size = series.size(i, k, lane); size != size_of_zero)
                    doublings =
                        std::min(doublings, static_cast<double>(scale - tolerance_bits - 4 - size) / k);
        }
        return doublings;
    }

    lane_series series;

private:
    /// In bits: larger values leave their series no room, and larger coefficients call for a smaller radius.
    static constexpr bit_size largest_value = 12, largest_growth = 16;
    /// Somewhat inside the radius of convergence, which may shrink during a step.
    static constexpr double radius_per_step = 4.5;

    const series_program& program_;
    int direction_;
    clock_reader<any_bits> clocks_;
};

} // namespace furiko::detail
