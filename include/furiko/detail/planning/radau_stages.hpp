#pragma once

#include <furiko/detail/methods/runge_kutta/elimination.hpp>
#include <furiko/detail/methods/step_limits.hpp>
#include <furiko/detail/tape/tape.hpp>

namespace furiko::detail {

/// The size of a full Jacobian that takes as long to factor as that of these rates.
inline std::size_t equivalent_size(const tape& rates, std::size_t size) {
    if (!rates.failure.empty()) return size;
    sparsity entries;
    for (std::size_t column = 0; column < size; ++column) {
        const std::vector<bool> reads = rates.dependent_on(column + 1, column);
        for (std::size_t row = 0; row < size; ++row)
            if (reads[rates.outputs[row]]) entries.emplace_back(row, column);
    }
    return elimination(size, entries).equivalent_size();
}

/// A step costs about the cube of its stages, and its length grows like tolerance^(1/stages).
inline std::size_t stages_for(const step_limits& method, int tolerance_bits, int run_bits, const tape& rates,
                              std::size_t size) {
    constexpr std::size_t most_unknowns = 6000;
    const char* const too_large = "an implicit step has a limit of 6000 unknowns, stages times components";
    require(size <= most_unknowns, too_large);
    // Rounding errors grow by 2.5 bits a stage in the coefficients of a step's polynomial.
    const int most = std::min(run_bits / 3, 256);
    require(method.stages >= 0 && method.stages <= most,
            "radau takes from 1 to " + std::to_string(most) + " stages at this precision");
    const int affordable =
        std::max(static_cast<int>(std::min(400 / equivalent_size(rates, size), most_unknowns / size)),
                 tolerance_bits / 12);
    const int usual = std::min(std::max(std::min(1 + tolerance_bits / 6, affordable), 3), most);
    const auto stages = static_cast<std::size_t>(method.stages == 0 ? usual : method.stages);
    require(stages * size <= most_unknowns, too_large);
    return stages;
}

} // namespace furiko::detail
