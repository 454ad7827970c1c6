#pragma once

#include <deque>
#include <furiko/detail/analysis/solving/aim.hpp>

namespace furiko::detail::solving {

/// The state and the columns at one time, with their errors.
struct solved_sample {
    exact time;
    std::vector<any_bits> values;
    sizes errors;
    bool meets_aim = true, is_proved = false;

    /// One past the range of a run stands for infinity.
    std::vector<any_bits> wide_errors() const {
        std::vector<any_bits> all;
        all.reserve(errors.size());
        for (const rough_float& each : errors)
            all.push_back(each < infinity ? static_cast<any_bits>(each)
                                          : ldexp(any_bits(1), range_exponent + 1));
        return all;
    }
};

/// Observers cannot take a sample back. Each one that a pass vouches for could be shown at once, but a later
/// pass would give it better, and perhaps prove it. So they wait for a while.
class held_samples {
public:
    held_samples(const solve_problem& problem, observer_list& observers)
        : problem_(problem), observers_(observers) {}

    bool are_all_proved = true;
    /// The time of the first that misses the aim.
    std::optional<exact> missed_at;

    bool wants(std::uint64_t number) const { return number >= shown_; }

    void offer(std::uint64_t number, solved_sample sample) {
        if (!wants(number)) return;
        const std::size_t most = most_values / sample.values.size();
        if (number - shown_ == held_.size())
            held_.push_back(std::move(sample));
        else if (sample.meets_aim)
            held_[number - shown_] = std::move(sample);
        if (held_.size() > most) release();
    }

    void discard() { held_.clear(); }
    void release() {
        for (; !held_.empty(); held_.pop_front(), ++shown_) show(held_.front());
    }

    /// A run that has ended early is at a time that is no sample's.
    void close(std::uint64_t count, const solved_sample& last) {
        while (!held_.empty() && shown_ + held_.size() > count) held_.pop_back();
        release();
        const timeline& line = problem_.line();
        const bits_scope scope(line.bits);
        if (shown_ > 0 && problem_.run.times.empty() &&
            is_before(problem_.run.samples.time(shown_ - 1)->as<any_bits>(), last.time.as<any_bits>(),
                      line.direction()))
            show(last);
        else
            note(last);
    }

private:
    static constexpr std::size_t most_values = 100'000;

    void note(const solved_sample& sample) {
        are_all_proved = are_all_proved && sample.is_proved;
        if (!sample.meets_aim && !missed_at) missed_at = sample.time;
    }

    void show(const solved_sample& sample) {
        note(sample);
        observers_.put_radii(sample.wide_errors());
        observers_.put(0, 0, precise_time(sample.time, problem_.line().bits), sample.values);
    }

    const solve_problem& problem_;
    observer_list& observers_;
    std::deque<solved_sample> held_;
    std::uint64_t shown_ = 0;
};

} // namespace furiko::detail::solving
