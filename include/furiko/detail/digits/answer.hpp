#pragma once

#include <furiko/detail/loop/member.hpp>
#include <vector>

namespace furiko::detail {

struct digits_answer {
    std::vector<member> members;
    execution how;
    int digits = 0;
    bool is_proved = false;
    /// If it is proved, bounds on the errors of each member's last state and of all samples. They include the
    /// rounding to the caller's bits.
    std::vector<any_bits> radii{};
    any_bits sample_radius{};
};

} // namespace furiko::detail
