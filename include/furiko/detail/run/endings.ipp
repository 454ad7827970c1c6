#pragma once

#include <furiko/detail/core/linkage.hpp>
#include <furiko/detail/run/endings.hpp>

namespace furiko::detail {

FURIKO_INLINE std::function<std::string(const member&)> explain_endings(recorded_system system) {
    return [names = std::move(system.names)](const member& m) -> std::string {
        for (std::size_t i = 0; i < std::min(names.size(), m.state.size()); ++i)
            if (!in_range(16 * m.state[i])) return names[i] + " blows up";
        return "";
    };
}

} // namespace furiko::detail
