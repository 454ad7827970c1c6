#pragma once

#include <furiko/detail/digits/proving/column_balls.hpp>
#include <furiko/detail/digits/proving/step_checker.hpp>
#include <furiko/detail/loop/job.hpp>
#include <furiko/detail/loop/stopwatch.hpp>

namespace furiko::detail {

/// Asks the caller now and then whether a long segment should go on. Segments go by time, so one may take
/// very long where steps pile up or a box is split. It is then given up, and a checkpoint stays as it was
/// before.
class patience {
public:
    /// A segment that could be saved is worth a longer wait.
    explicit patience(const run_job* run)
        : run_(run), next_(run != nullptr && run->checkpoint != nullptr ? 2 : 0.3) {}
    bool has_ended() {
        if (run_ == nullptr || clock_.seconds() < next_) return false;
        next_ = clock_.seconds() + 0.2;
        return run_->caller.cancels();
    }

private:
    const run_job* run_;
    stopwatch clock_;
    double next_;
};

/// What the threads of a proved run share.
struct proof_job {
    const proof::problem& posed;
    timeline line;
    /// The start of a member, by its number.
    std::function<std::vector<exact_ball>(std::size_t)> start;
    /// A sample has this many components, and leaves out the parameters.
    std::size_t shown;
    std::size_t members = 1, axes = 0;
    /// Otherwise the samples are only bounded.
    bool shows_samples = true;
    bool shows_radii = false;
    /// For a run that can be repeated with more bits, or be checked instead.
    bool gives_up_early = false;
    /// For a box that can be split instead.
    bool gives_up_when_loose = false;
    /// Otherwise a sample or the end that may be before or after a reset gets the hull of both.
    bool needs_order = false;
    std::uint64_t most_steps = UINT64_MAX;
    /// The caller's scalar holds values below 2^this.
    std::int64_t range = range_exponent;
    /// Only for a single member, whose samples then end with these columns.
    const column_balls* columns = nullptr;
    column_doubts* doubts = nullptr;
    /// Only for a run on the caller's thread that catches `segment_given_up`.
    const run_job* watched = nullptr;
};

/// Gives a sink a sample with its radii.
inline void put_balls(sample_sink& sink, std::size_t index, std::size_t slot, const any_bits& time,
                      const proof::balls& row, bool with_radii = true) {
    std::vector<any_bits> x, radii;
    for (const auto& [middle, radius] : row) {
        x.push_back(middle);
        if (with_radii) radii.push_back(static_cast<any_bits>(radius));
    }
    if (with_radii) sink.put_radii(std::move(radii));
    sink.put(index, slot, time, x);
}

} // namespace furiko::detail
