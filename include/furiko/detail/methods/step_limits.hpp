#pragma once

#include <furiko/numbers/print.hpp>
#include <optional>

namespace furiko::detail {

/// The settings of an adaptive method. Each method has those that apply to it.
struct step_limits {
    std::optional<exact> tolerance{}, max_step{}, absolute{};
    int stages = 0;

    /// For a method's name.
    std::string text() const {
        const auto listed = [](const char* name, const auto& value) {
            return value ? name + furiko::to_string(*value) : "";
        };
        return listed(", tolerance ", tolerance) + listed(", absolute ", absolute) +
               listed(", max_step ", max_step) + (stages == 0 ? "" : ", stages " + std::to_string(stages));
    }
};

/// For the times and sums of a Taylor run on the engine, so that they lose none of its guard bits.
constexpr int with_guard_bits(int bits) { return bits + 16; }

} // namespace furiko::detail
