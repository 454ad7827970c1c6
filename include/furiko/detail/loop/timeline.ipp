#pragma once

#include <algorithm>
#include <furiko/detail/loop/timeline.hpp>
#include <furiko/detail/numbers/linkage.hpp>

namespace furiko::detail {

FURIKO_INLINE time_grid::time_grid(const timeline& line, const exact& spacing, const std::string& what)
    : line_(line), spacing_(spacing) {
    // Times given in double miss each other by a rounding error, which must not leave a sliver at the end.
    slack_ = std::min(std::max(abs(line.from), abs(line.until)) * exact(ldexp(any_bits(1), 2 - line.bits)),
                      spacing / 1024);
    require(line.span() / spacing <= std::uint64_t{1'000'000'000'000'000},
            "the run would take more than the limit of 1e15 " + what);
    const auto [whole, rest] = locate(line.span());
    intervals_ = std::max<std::uint64_t>(whole + (rest == 0 ? 0 : 1), line.span() == 0 ? 0 : 1);
}

FURIKO_INLINE exact time_grid::time(std::uint64_t n) const {
    return n >= intervals_ ? line_.until : line_.time_at(n * spacing_);
}

FURIKO_INLINE std::pair<std::uint64_t, exact> time_grid::locate(const exact& distance) const {
    const auto whole = static_cast<std::uint64_t>(fraction::truncated(distance / spacing_));
    const exact rest = distance - whole * spacing_;
    if (rest == 0 || rest <= slack_) return {whole, 0};
    if (spacing_ - rest <= slack_) return {whole + 1, 0};
    return {whole, rest};
}

FURIKO_INLINE std::optional<exact> sample_times::time(std::uint64_t n) const {
    if (n >= count()) return {};
    return grid_ ? grid_->time(n) : list_[n];
}

FURIKO_INLINE std::vector<exact> sample_times::within(const timeline& line, std::uint64_t first,
                                                      const exact& distance, std::size_t most) const {
    std::vector<exact> times;
    const exact last = line.time_at(distance);
    const int direction = line.direction();
    for (auto next = time(first); next && times.size() < most && !is_before(last, *next, direction);
         next = time(first + times.size()))
        times.push_back(std::move(*next));
    return times;
}

} // namespace furiko::detail
