#pragma once

#include <algorithm>
#include <furiko/methods/taylor/polynomial.hpp>
#include <furiko/methods/taylor/step.hpp>
#include <vector>

namespace furiko::detail {

/// A watched function takes a new sign at this fraction of the step.
template <class T>
struct sign_change {
    T fraction;
    std::size_t index;
    int side;
    /// False if it had no sign before: it started on the surface, which is no crossing.
    bool crosses;
};

/// Sizes alone show that most steps are far from a root.
template <class Series>
bool clearly_on_side(const taylor_step<Series>& step, node_id id, int side) {
    if (side == 0 || sign_of(step.series().coefficient(id, 0)) != side) return false;
    const bit_size first = step.series().size(id, 0);
    double others = 0;
    for (int k = 1; k <= step.order && others < 0.45; ++k)
        others += std::ldexp(
            1.0, static_cast<int>(std::clamp<bit_size>(step.series().size(id, k) - first, -40, 0)));
    return others < 0.45;
}

/// All changes of sign within a step, in order. `sides` are the signs so far, so a root on the border of two
/// steps counts once. A value within `noise_bits` of rounding has no sign, unless the run ends there.
template <class Series, class T = typename Series::number>
std::vector<sign_change<T>> find_sign_changes(const taylor_step<Series>& step, const series_program& program,
                                              const std::vector<int>& sides, int noise_bits,
                                              bool is_last_step) {
    using std::abs;
    std::vector<sign_change<T>> changes;
    std::vector<bit_size> scales;
    for (std::size_t i = 0; i < program.watched.size(); ++i) {
        const node_id id = program.watched[i];
        int side = sides[i];
        if (clearly_on_side(step, id, side)) continue;
        if (scales.empty()) scales = step.scales();
        root_finder<T> roots(step.polynomial(id), bits_of<T>());
        // What cancels inside the function, beyond what its own terms show.
        const bool cancels = scales[id] > size_in_bits(step.series().value(id)) + 1;
        T left = 0;
        for (const T& right : roots.pieces()) {
            const T value = roots.value(right);
            const bit_size noise = std::max(roots.scale(right), cancels ? scales[id] : size_of_zero);
            const bool has_sign = value != 0 && size_in_bits(value) > noise - noise_bits;
            if (has_sign && sign_of(value) != side) {
                changes.push_back(
                    {side == 0 ? left : roots.crossing(left, right), i, sign_of(value), side != 0});
                side = sign_of(value);
            } else if (!has_sign && is_last_step && right == 1 && side != 0 && i < program.events) {
                changes.push_back({right, i, -side, true});
            }
            left = right;
        }
    }
    std::stable_sort(changes.begin(), changes.end(), [](const sign_change<T>& a, const sign_change<T>& b) {
        return a.fraction < b.fraction;
    });
    return changes;
}

} // namespace furiko::detail
