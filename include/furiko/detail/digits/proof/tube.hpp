#pragma once

#include <furiko/detail/digits/proof/step.hpp>
#include <variant>

// The theorem's last condition: a tube around the step's polynomial that no solution can leave.
namespace furiko::detail::proof {

inline bool is_inside(const bounds& reach, const bounds& tube) {
    return std::equal(reach.begin(), reach.end(), tube.begin(),
                      [](const bound& a, const bound& b) { return up(a) < b; });
}

struct enclosed_step {
    deviation moved;
    /// The blur of the map in a tube so thin that only the step's length causes it.
    double thin_blur;
};

/// For the solutions that start within `start` of the polynomial, whose components have these norms.
inline std::variant<enclosed_step, obstacle> enclose_step(step_proof& proof, const bounds& start,
                                                          const bounds& norms) {
    // For a thin set this first tube has room to spare.
    bounds tube;
    for (std::size_t i = 0; i < start.size(); ++i)
        tube.push_back(std::min(0x1p10 * (start[i] + proof.defect()[i]), 0x1p-44 * norms[i]));
    double thin_blur = 0;
    for (int round = 0; round < 6; ++round) {
        if (const obstacle found = proof.cover(tube); found != obstacle::none) return found;
        std::optional<deviation> moved = proof.from_polynomial(start);
        if (!moved) break;
        if (round == 0) thin_blur = moved->blur;
        if (is_inside(moved->reach, tube)) return enclosed_step{std::move(*moved), thin_blur};
        for (std::size_t i = 0; i < tube.size(); ++i) tube[i] = moved->reach[i] * (1 + (round + 1) / 32.0);
    }
    return obstacle::too_wide;
}

/// Lemma 13: the solutions that start on a complex line, x(0) + w d. For 0 < |w| <= `radius` they have
/// existed so far, and their distance from the solution with w = 0 is |w| times a point of `spread`.
struct line_of_starts {
    error_set spread;
    bound radius;
    /// At least the spread at any time since this was last set to zero.
    bound peak = 0;

    /// `own` is the reach of the solution with w = 0. The radius shrinks so that the tube stays thin.
    void carry(step_proof& proof, const bounds& own, const bound& norm) {
        const bounds start = spread.radii();
        const std::optional<deviation> guess = proof.between_solutions(start);
        radius = guess ? std::min(radius, 0x1p-42 * norm / largest(guess->reach)) : bound(0);
        for (int round = 0; round < 32 && radius > 2; ++round, radius = radius * power_of_two(-4 * round)) {
            const auto whole_reach = [&](const deviation& moved, double factor) {
                bounds all = own;
                for (std::size_t i = 0; i < all.size(); ++i)
                    all[i] = factor * (own[i] + radius * moved.reach[i]);
                return all;
            };
            const bounds tube = whole_reach(*guess, 2);
            if (proof.cover(tube) != obstacle::none || !proof.keeps_sides()) continue;
            const std::optional<deviation> moved = proof.between_solutions(start);
            if (!moved || !is_inside(whole_reach(*moved, 1), tube)) continue;
            spread.transform(moved->map, moved->rest);
            peak = larger(peak, largest(moved->reach));
            return;
        }
        radius = 0;
    }

    /// What a polynomial through degree + 1 solutions with w from 0 to 1 misses of any other, if the spread
    /// is at most `size`. This is Hermite's formula for the remainder.
    bound interpolation_error(const bound& size, int degree) const {
        if (!(radius > 2)) return infinity;
        bound error = size * radius * radius;
        for (int k = 0; k < degree + 2; ++k) error = error / (radius - 1);
        return up(error);
    }
};

} // namespace furiko::detail::proof
