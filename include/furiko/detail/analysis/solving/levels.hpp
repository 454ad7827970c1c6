#pragma once

#include <furiko/detail/analysis/solving/forecast.hpp>

namespace furiko::detail::solving {

/// The level that a run has climbed to, and what its shortfalls say about the next.
class level_history {
public:
    /// A proof needs some for itself.
    static constexpr int highest_bits = max_bits - 64;

    level present;
    /// The lowest that has done as well.
    level lowest;
    /// Whether the last step up has got the run further, or its error has fallen with the bits.
    bool has_helped = true;

    explicit level_history(const level& first) : present(first), lowest(first) {}

    void note(const shortfall& missed) {
        // A tighter tolerance tells nothing of what more bits would do.
        has_helped =
            !earlier_ || missed.bits == earlier_->bits ||
            (missed.passed >= earlier_->distance && missed.distance * 1024 > earlier_->distance * 1025) ||
            2 * std::max(earlier_->error - missed.error, missed.is_measured() && earlier_->is_measured()
                                                             ? earlier_->absolute - missed.absolute
                                                             : 0) >
                missed.bits - earlier_->bits;
        if (has_helped) lowest = present;
        missed_ = missed;
    }

    void climb_to(const level& next) {
        earlier_ = missed_;
        present = next;
    }

    /// The levels that may meet the aim, the most promising first.
    std::vector<level> ways_up(const solve_problem& problem, const forecast& costs, const aim& wanted) const {
        std::vector<level> ways;
        // The tolerance of dopri5 and radau has a few bits to spare, which cost far less than a wider
        // arithmetic.
        const level tightened{present.bits, present.gain, std::max(4, present.slack - 12)};
        const bool is_near = missed_.error + wanted.bits < present.slack - tightened.slack;
        if (!present.is_wide() && present != tightened && (!problem.system || (costs.is_stiff() && is_near)))
            ways.push_back(tightened);
        if (!problem.system) return ways;

        // Growth is extrapolated only once it has been seen to go on, since in regular motion it soon slows
        // down.
        const bool is_steady = earlier_ && 4 * missed_.distance > 5 * earlier_->distance;
        const bool is_foreseen = is_steady || (earlier_ && has_helped && missed_.error < earlier_->error);
        const double needed = costs.bits_for(wanted, is_steady ? *earlier_ : missed_, missed_);
        const double blind = present.bits + (earlier_ ? present.bits : std::min(present.bits, 64));
        const double least = present.bits + 27;
        for (const double bits :
             {std::max(needed, is_foreseen ? least : blind), blind, present.is_wide() ? blind : least})
            if (bits <= (has_helped || missed_.is_measured()
                             ? highest_bits
                             : std::min(lowest.bits + most_bits_for_doubt, highest_bits)))
                ways.push_back(level::wide(static_cast<int>(bits)));
        return ways;
    }

private:
    /// A touch stays in doubt at any precision, and the search for its roots grows costly.
    static constexpr int most_bits_for_doubt = 640;

    shortfall missed_{};
    std::optional<shortfall> earlier_;
};

} // namespace furiko::detail::solving
