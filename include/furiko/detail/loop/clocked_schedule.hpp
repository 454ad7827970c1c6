#pragma once

#include <algorithm>
#include <furiko/detail/loop/job.hpp>
#include <furiko/detail/loop/run_loop.hpp>
#include <furiko/detail/loop/stopwatch.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// The schedule of a run in one precision. Its segments are sized by the clock, and change no result.
class clocked_schedule : public schedule {
public:
    /// `step` is the method's fixed step, if it has one.
    clocked_schedule(const run_job& job, const std::optional<exact>& step, std::vector<member>& members,
                     executor& workers, observer_list& observers)
        : line_(job.line), samples_(job.samples), members_(members), workers_(workers), observers_(observers),
          max_steps_(job.max_steps.value_or(UINT64_MAX)), is_watched_(job.caller.is_watched()),
          has_fixed_steps_(step) {
        // A pause costs time, which only the caller's controls are worth.
        target_seconds_ = is_watched_ ? 0.2 : 1;
        length_ = step ? *step * fewest_steps / 4 : std::min(line_.span(), exact(1)) / 16;
    }

    bool is_over() const override { return is_over_; }
    double fraction_done() const override {
        return line_.span() == 0 ? 1 : (reached_ / line_.span()).as<double>();
    }

    bool advance() override {
        const stopwatch clock;
        exact distance = is_paced() ? std::min(reached_ + length_, line_.span()) : line_.span();
        const std::vector<exact> times =
            samples_.within(line_, samples_done_, distance, observers_.capacity());
        const std::optional<exact> next = samples_.time(samples_done_ + times.size());
        const bool is_cut_by_samples = next && line_.distance_to(*next) <= distance;
        if (is_cut_by_samples) distance = line_.distance_to(times.back());

        report news;
        const auto [first, last] = workers_.own_share(members_.size());
        for (std::size_t i = first; i < last; ++i) news.steps -= members_[i].steps;
        advance_to(distance, times);
        samples_done_ += times.size();
        reached_ = distance;
        for (std::size_t i = first; i < last; ++i) {
            news.steps += members_[i].steps;
            if (!members_[i].ending) ++news.running;
        }
        news.microseconds = static_cast<std::uint64_t>(clock.seconds() * 1e6);

        news = combined(news);
        is_over_ = news.running == 0;
        if (is_over_ && workers_.leads()) observers_.close(members_);
        if (is_paced()) pace(news, is_cut_by_samples);
        return true;
    }

    void conclude() override { observers_.note_endings(members_); }

protected:
    /// Fewer in a segment would not pay for loading and storing the members.
    static constexpr int fewest_steps = 32;

    struct report {
        std::uint64_t running = 0, steps = 0, microseconds = 0;
    };

    bool is_paced() const { return is_watched_ || members_.size() > 1; }

    /// It has these of the samples that are due.
    segment segment_to(const exact& distance, std::span<const exact> times, std::size_t first,
                       std::size_t last) const {
        return {line_.time_at(distance),
                times.subspan(first, last - first),
                first,
                samples_.time(samples_done_ + last),
                false,
                max_steps_};
    }

    virtual void advance_to(const exact& distance, std::span<const exact> times) {
        const segment whole = segment_to(distance, times, 0, times.size());
        advance_and_deliver(members_, {&whole, 1}, times, workers_, observers_);
    }

    /// Of all processes.
    virtual report combined(const report& own) const { return own; }

    void pace(const report& news, bool was_cut_by_samples) {
        last_seconds_ = static_cast<double>(news.microseconds) / 1e6;
        // Where steps are slow, a prompt answer to the caller is worth more than a full segment.
        const bool is_late = is_watched_ && last_seconds_ > 3 * target_seconds_;
        const bool may_double = !is_watched_ || 2 * last_seconds_ < 3 * target_seconds_;
        const std::uint64_t full = news.running * (is_late ? fewest_steps / 8 : fewest_steps);
        if (last_seconds_ > 2 * target_seconds_ && news.steps >= full) length_ /= 2;
        if (!was_cut_by_samples && may_double &&
            (news.steps < full / 2 || last_seconds_ < target_seconds_ / 2))
            length_ *= last_seconds_ < target_seconds_ / 16 ? 8 : 2;
    }

    timeline line_;
    sample_times samples_;
    std::vector<member>& members_;
    executor& workers_;
    observer_list& observers_;
    std::uint64_t max_steps_;
    bool is_watched_, has_fixed_steps_, is_over_ = false;
    double target_seconds_ = 1, last_seconds_ = 0;
    exact reached_ = 0, length_ = 0; ///< distances from the start: the one reached, and the next segment's
    std::uint64_t samples_done_ = 0;
};

} // namespace furiko::detail
