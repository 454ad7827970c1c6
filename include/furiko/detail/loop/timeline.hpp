#pragma once

#include <cstdint>
#include <furiko/numbers/real.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko::detail {

/// The times of a run, exactly. A distance is a time counted from the start, positive in either direction.
struct timeline {
    exact from, until;
    int bits;

    int direction() const { return until < from ? -1 : 1; }
    exact span() const { return abs(until - from); }
    exact time_at(const exact& distance) const { return from + direction() * distance; }
    exact distance_to(const exact& time) const { return abs(time - from); }
};

inline void check_times(const exact& from, const exact& until, const core::precision& scalar) {
    require(in_range(scalar.rounded(from)) && in_range(scalar.rounded(until)),
            "the times of a run must lie within the range of the scalar type");
}

/// Whether a run in this direction comes to a before b.
template <class T>
bool is_before(const T& a, const T& b, int direction) {
    return direction < 0 ? b < a : a < b;
}

/// Evenly spaced times from the start, and a last one exactly at the end.
class time_grid {
public:
    [[gnu::cold]] time_grid(const timeline& line, const exact& spacing, const std::string& what);

    const timeline& line() const { return line_; }
    const exact& spacing() const { return spacing_; }
    std::uint64_t intervals() const { return intervals_; }
    exact time(std::uint64_t n) const;

    /// The last grid point at or before a distance, and what is left over.
    std::pair<std::uint64_t, exact> locate(const exact& distance) const;

private:
    timeline line_;
    exact spacing_;
    exact slack_;
    std::uint64_t intervals_;
};

/// When the samples are.
class sample_times {
public:
    /// Never.
    sample_times() = default;
    explicit sample_times(const time_grid& grid) : grid_(grid) {}
    /// At these times, which are in the order of the run.
    explicit sample_times(std::vector<exact> list) : list_(std::move(list)) {}

    std::uint64_t count() const { return grid_ ? grid_->intervals() + 1 : list_.size(); }
    std::optional<exact> time(std::uint64_t n) const;

    /// Those from number `first` on that lie within a distance of the start, and no more than `most`.
    std::vector<exact> within(const timeline& line, std::uint64_t first, const exact& distance,
                              std::size_t most) const;

private:
    std::optional<time_grid> grid_;
    std::vector<exact> list_;
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/loop/timeline.ipp>
#endif
