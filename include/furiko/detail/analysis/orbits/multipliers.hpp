#pragma once

#include <furiko/detail/analysis/branches/stability.hpp>
#include <furiko/detail/analysis/orbits/shot.hpp>

namespace furiko::detail {

/// The coordinates of a change, once a move along the flow has brought it back to a section. With a drive
/// there is no such move.
class section {
public:
    section(const wide_vector& flow, const wide_vector& sizes, bool is_driven)
        : left_out_(is_driven ? flow.size() : 0) {
        for (std::size_t i = 1; !is_driven && i < flow.size(); ++i)
            if (abs(flow[i]) * sizes[left_out_] > abs(flow[left_out_]) * sizes[i]) left_out_ = i;
    }

    /// Returns the time for which it has moved.
    any_bits bring_back(wide_vector& change, const wide_vector& flow) const {
        if (left_out_ == change.size()) return 0;
        any_bits time = -change[left_out_] / flow[left_out_];
        change = plus_multiple(std::move(change), time, flow);
        change[left_out_] = 0;
        return time;
    }
    bool has(std::size_t i) const { return i != left_out_; }

private:
    std::size_t left_out_;
};

/// The multipliers from the map between sections, which lacks the multiplier 1 of the flow. Leaving that out
/// at every segment keeps the others' digits. `heading` is the weighted direction of the branch, or empty.
inline stability stability_of(const shot& orbit, const wide_vector& sizes, bool is_driven,
                              const wide_vector& heading) {
    const bits_scope scope(orbit.bits_for_products());
    const std::size_t n = orbit.size(), count = orbit.segments();
    const section first(orbit.legs[0].rates, sizes, is_driven);
    wide_matrix bordered(is_driven ? n + 1 : n);
    for (std::size_t j = 0; j <= n; ++j) {
        const bool is_parameter = j == n;
        if (!is_parameter && !first.has(j)) continue;
        wide_vector change(n);
        if (!is_parameter) change[j] = 1;
        any_bits along = is_parameter && !heading.empty() ? heading.back() : 0;
        for (std::size_t k = 0; k < count; ++k) {
            const leg& own = orbit.legs[k];
            if (!heading.empty())
                along += dot<any_bits>(change, std::span(heading).subspan(orbit.place_of(k), n));
            change = own.carried(change);
            for (std::size_t i = 0; is_parameter && i < n; ++i) change[i] += own.slopes[i][n + 1];
            const any_bits longer = section(orbit.legs[(k + 1) % count].rates, sizes, is_driven)
                                        .bring_back(change, own.carried(own.rates));
            if (!heading.empty()) along += longer * heading[orbit.place_of(k) + n];
        }
        for (std::size_t i = 0, row = 0; i < n; ++i)
            if (first.has(i)) bordered[row++].push_back(change[i]);
        bordered.back().push_back(along);
    }
    return {std::move(bordered), true, orbit.bits};
}

} // namespace furiko::detail
