#pragma once

#include <furiko/detail/engine/double_machine.hpp>
#include <furiko/detail/methods/taylor/control.hpp>
#include <furiko/detail/methods/taylor/doubles/layout.hpp>
#include <vector>

namespace furiko::detail {

/// What a kernel needs for a Taylor step in doubles, with one member in each SIMD lane.
struct double_lanes_work {
    /// The rows of `step`.
    enum step_row : std::uint8_t {
        length,      ///< the one that is tried, which is negative in a run backward
        fraction,    ///< how much of it is accepted, or 0
        next_length, ///< the one to try next, as a multiple of this one
        shrinkage,   ///< of the bounds, in that fraction
        step_rows
    };
    /// That of a run at the tightest tolerance.
    static constexpr int highest_order = taylor_settings::order_for(54);

    const series_program& program;
    int order;
    double tolerance;
    rounding_model<double> rounding;
    double margin; ///< how many times its noise a function must be for a certain sign
    lane_layout layout;

    limbs::aligned_doubles memory, step, clock_noise;
    /// Where each series finds its first coefficient.
    std::vector<std::pair<lane_layout::place, const double*>> values{};
    std::vector<double> inverses{}; ///< 1/k, from k = 1 on

    double_lanes_work(const series_program& source, const taylor_settings& settings, double sign_margin,
                      std::size_t lanes)
        : program(source), order(settings.order), tolerance(two_to_the<double>(-settings.tolerance_bits)),
          rounding(rounding_model<double>::of<double>(settings.rounding_bits)), margin(sign_margin),
          layout(source, order, lanes), memory(layout.size()), step(step_rows * lanes),
          clock_noise(source.clocks() * lanes) {
        for (const auto& [place, value] : layout.constants) std::fill_n(&memory[place], lanes, value);
        for (int k = 1; k <= order; ++k) inverses.push_back(1.0 / k);
    }

    /// One of `lane_layout`'s facts about a series, or after them one of its coefficients.
    double at(node_id id, std::size_t row, std::size_t lane) const {
        return memory[std::size_t{id} * layout.stride + row * layout.width + lane];
    }
};

/// What each instruction set provides. All give the same bits.
struct double_lanes_kernel {
    std::size_t width;
    double_machine::interpreter run_tape;
    /// Computes the series from their values, bounds them, and judges the step.
    void (*try_step)(double_lanes_work& work);
};

} // namespace furiko::detail
