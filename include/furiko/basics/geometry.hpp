#pragma once

#include <array>
#include <vector>

namespace furiko {

/// What there is to draw of a pendulum at one moment. x points right, y away from the viewer and z up.
struct geometry {
    using point = std::array<double, 3>;
    struct rod {
        point from, to;
    };

    std::vector<rod> rods{};
    std::vector<point> bobs{};
    std::vector<point> carts{};
};

} // namespace furiko
