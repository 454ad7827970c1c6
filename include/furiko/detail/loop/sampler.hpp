#pragma once

#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/time/elapsed.hpp>

namespace furiko::detail {

/// Takes one member's samples of a segment from the steps of an adaptive method, without changing them.
template <scalar T>
class sampler {
public:
    using distance = typename elapsed_time<T>::distance;

    sampler(const elapsed_time<T>& time, const segment& part, sample_sink& sink, member& m, std::size_t index)
        : time_(&time), segment_(&part), sink_(&sink), member_(&m), index_(index),
          reach_(time.to(part.reach)),
          next_segment_(part.next_sample ? time.to(*part.next_sample) : time.span()) {
        find_next();
    }

    const distance& reach() const { return reach_; }
    bool is_last_segment() const { return !segment_->next_sample; }
    /// If the next segment has a sample within a step, it is the one to commit that step.
    bool must_wait(const distance& step_end) const { return next_segment_ < step_end; }

    /// Those before the end of a step. `state_at` takes the distance from the start of the run.
    template <std::invocable<const distance&> StateAt>
    void take_before(const distance& step_end, const StateAt& state_at) {
        while (has_next() && next_ < step_end) take(state_at(next_));
    }
    void take_until(const distance& now, std::span<const T> state) {
        while (has_next() && next_ <= now) take(state);
    }

private:
    bool has_next() const { return done_ < segment_->samples.size(); }
    void find_next() {
        if (has_next()) next_ = time_->to(segment_->samples[done_]);
    }

    static T stamp_of(const exact& time) {
        if constexpr (std::same_as<T, double>)
            if (const auto parts = fraction::in_doubles(time)) return (*parts)[0] / (*parts)[1];
        return time.as<T>();
    }

    [[gnu::noinline]] void take(std::span<const T> state) {
        const T stamp = stamp_of(segment_->samples[done_]);
        member_->last_sample_time = widen(stamp);
        sink_->take<T>(index_, segment_->first_slot + done_++, stamp, state.first(member_->state.size()));
        member_->next_slot = segment_->first_slot + done_;
        find_next();
    }

    const elapsed_time<T>* time_;
    const segment* segment_;
    sample_sink* sink_;
    member* member_;
    std::size_t index_;
    std::size_t done_ = 0;
    distance reach_, next_segment_, next_{};
};

} // namespace furiko::detail
