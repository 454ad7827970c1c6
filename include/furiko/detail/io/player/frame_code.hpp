#pragma once

// How a frame of the HTML player is packed. player/film_script.hpp unpacks it.
//
// Points are rounded to a grid. Each is stored as its step from the point before (carts, ends of rods, bobs),
// less the same step in the member before. Joints that hold, motion in a plane and members that coincide all
// give zeros, and a run of zeros is a single number.
//
// After the points come how many times this frame's grid is doubled, and the speed if that is known. The
// frames in checkpoints of earlier releases end with the points, and have the film's own grid.
//
// Components share no scale, and so no grid. A frame of them holds doubles: each member's values, and then
// the rates of the first.

#include <furiko/basics/geometry.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace furiko::detail {

/// Seven bits a byte, lowest first; the top bit says that more follow.
inline void append_varint(std::string& bytes, std::uint64_t value) {
    for (; value >= 128; value >>= 7U) bytes += static_cast<char>((value & 127U) | 128U);
    bytes += static_cast<char>(value);
}

inline void append_little_endian(std::string& bytes, double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    for (unsigned shift = 0; shift < 64; shift += 8) bytes += static_cast<char>((bits >> shift) & 255U);
}

/// Its further bits are noise of a forward difference or of the C library, and would differ between systems.
inline void append_rate(std::string& bytes, double rate) {
    int exponent = 0;
    const double leading = std::round(std::ldexp(std::frexp(rate, &exponent), 16));
    append_little_endian(bytes, std::isfinite(rate) ? std::ldexp(leading, exponent - 16) : std::nan(""));
}

inline std::string frame_head(double time, double log10_spread) {
    std::string bytes;
    append_little_endian(bytes, time);
    append_little_endian(bytes, log10_spread);
    return bytes;
}

inline std::vector<geometry::point> points_of(const geometry& shape) {
    std::vector<geometry::point> points = shape.carts;
    for (const geometry::rod& rod : shape.rods) points.insert(points.end(), {rod.from, rod.to});
    points.insert(points.end(), shape.bobs.begin(), shape.bobs.end());
    return points;
}

/// A power of two that is well under a pixel when the figure fills a screen.
inline double grid_spacing(const geometry& shape) {
    double size = 0;
    for (const auto& [from, to] : shape.rods)
        size += std::max({std::abs(to[0] - from[0]), std::abs(to[1] - from[1]), std::abs(to[2] - from[2])});
    if (std::isnormal(size)) return std::ldexp(1, std::max(std::ilogb(size), -900) - 12);
    // Without rods the start says little about the size of the motion, so leave a wide margin.
    for (const geometry::point& p : points_of(shape))
        size = std::max({size, std::abs(p[0]), std::abs(p[1]), std::abs(p[2])});
    return std::ldexp(1, (std::isnormal(size) ? std::max(std::ilogb(size), -900) : 0) - 24);
}

/// How often the grid must be doubled for every number to be exact in JavaScript. Empty if a point is not
/// finite, or so far out that its square is not.
inline std::optional<int> grid_doublings(const std::vector<geometry>& members, double spacing) {
    double reach = spacing;
    for (const geometry& member : members)
        for (const geometry::point& p : points_of(member))
            for (const double coordinate : p) {
                if (!(std::abs(coordinate) < 1e150)) return std::nullopt;
                reach = std::max(reach, std::abs(coordinate));
            }
    return std::max(0, std::ilogb(reach) - std::ilogb(spacing) - 47);
}

/// A frame that cannot be drawn holds only zeros, and its count of doublings is stored as 0, not as 1 more.
inline std::string packed_frame(double time, double log10_spread, const std::vector<geometry>& members,
                                double spacing, std::optional<double> speed) {
    std::string bytes = frame_head(time, log10_spread);

    std::uint64_t zeros = 0;
    const auto end_zeros = [&] {
        if (zeros > 0) append_varint(bytes, 2 * std::exchange(zeros, 0) + 1);
    };
    const auto append = [&](std::int64_t value) {
        if (value == 0) return static_cast<void>(++zeros);
        end_zeros();
        append_varint(bytes, static_cast<std::uint64_t>(4 * std::abs(value) + (value < 0 ? 2 : 0)));
    };

    const std::optional<int> doublings = grid_doublings(members, spacing);
    const double grid = std::ldexp(spacing, doublings.value_or(0));
    std::vector<std::array<std::int64_t, 3>> steps_before;
    for (const geometry& member : members) {
        const std::vector<geometry::point> points = points_of(member);
        steps_before.resize(points.size());
        std::array<std::int64_t, 3> place{};
        for (std::size_t i = 0; i < points.size(); ++i)
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const double on_grid = doublings ? points[i][axis] / grid : 0;
                const std::int64_t step = std::llround(on_grid) - place[axis];
                place[axis] += step;
                append(step - std::exchange(steps_before[i][axis], step));
            }
    }
    end_zeros();
    append_varint(bytes, doublings ? static_cast<std::uint64_t>(*doublings) + 1 : 0);
    if (speed) append_rate(bytes, *speed);
    return bytes;
}

} // namespace furiko::detail
