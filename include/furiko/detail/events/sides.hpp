#pragma once

#include <algorithm>
#include <furiko/detail/events/crossings.hpp>
#include <vector>

// On which side of its surface each watched function is, where a run starts or its state jumps.
namespace furiko::detail {

/// A member keeps the signs, and after them which functions are resting, if any is.
inline std::vector<int> stored_sides(const std::vector<int>& sides) {
    std::vector<int> stored;
    stored.reserve(2 * sides.size());
    for (const int side : sides) stored.push_back(sign_of_side(side));
    if (std::any_of(sides.begin(), sides.end(), is_resting))
        for (const int side : sides) stored.push_back(is_resting(side) ? 1 : 0);
    return stored;
}

inline std::vector<int> restored_sides(std::vector<int> stored, std::size_t count) {
    if (stored.size() != 2 * count) return stored;
    for (std::size_t i = 0; i < count; ++i)
        if (stored[count + i] != 0) stored[i] = resting_on(stored[i]);
    stored.resize(count);
    return stored;
}

template <adaptive_stepper Stepper>
class surface_sides {
public:
    using T = typename Stepper::number;
    using values = std::vector<watched_value<T>>;
    using crossing = typename step_crossings<Stepper>::crossing;

    /// How a step of some length came to an event.
    struct arrival {
        const step_start<T>& at;
        const values& watched;
        T length;
    };

    surface_sides(Stepper& stepper, const adaptive_job& job, const elapsed_time<T>& time)
        : stepper_(stepper), job_(job), time_(time), events_(job.events.size()) {}

    /// Keeps the events' sides that a checkpoint has brought. An event that the caller's precision cannot
    /// tell from zero starts on its surface.
    [[gnu::noinline]] void read_first_sides(step_start<T>& at) {
        using std::abs;
        const std::size_t known = std::min(at.sides.size(), events_);
        at.sides.resize(known);
        at.sides.resize(stepper_.watched_count());
        const values now = settle_switches(at, {});
        const T last_bit = abs(job_.line.from.as<T>()) * power_of_two<T>(-job_.caller_bits);
        for (std::size_t i = known; i < events_; ++i) {
            T doubt = coarse(now[i].uncertainty, job_.caller_bits);
            // A run that goes on from a stop has its place only to the tolerance, and its time rounded.
            if (job_.events[i].stop) {
                doubt = std::max(doubt, coarse(now[i].uncertainty, job_.tolerance_bits + 4));
                if (stepper_.traits(i).reads_time) doubt += abs(now[i].slope) * last_bit;
            }
            if (abs(now[i].value) > doubt) at.sides[i] = sign_of(now[i].value);
        }
    }

    /// Gives the switches the sides that their values show. Each pass settles one more level of switches that
    /// read others, and a stair may take three. A value within rounding of zero leaves the side alone, unless
    /// it has jumped from `before`; then the comparison counts as it stands. Returns the values with the
    /// final sides.
    values settle_switches(step_start<T>& at, const values& before) {
        using std::abs;
        for (std::size_t pass = 0;; ++pass) {
            values now = stepper_.read(at);
            bool flipped = false;
            for (std::size_t i = events_; i < now.size(); ++i) {
                const int was = sign_of_side(at.sides[i]);
                const int sign = now[i].value > 0 ? 1 : -1;
                const bool has_jumped =
                    i < before.size() && abs(now[i].value - before[i].value) > before[i].uncertainty;
                // A step places a crossing less sharply than a value shows it, so it may end just short of
                // it.
                const bool is_crossing = i < before.size() && !has_jumped && is_resting(at.sides[i]) &&
                                         sign != was && sign_of(now[i].slope) == was;
                if (abs(now[i].value) > now[i].uncertainty && !is_crossing)
                    at.sides[i] = sign;
                else if (was == 0 || has_jumped)
                    at.sides[i] = resting_on(sign);
                flipped = flipped || (was > 0) != (at.sides[i] > 0);
            }
            if (!flipped || pass == 2 * now.size()) return now;
        }
    }

    /// A jump across a surface is no crossing, and a jump onto one is like a start there. `at` has the
    /// changed state, and `ties` are the crossings at its time.
    void read_after_change(std::vector<int>& sides, const arrival& before, const step_start<T>& at,
                           const std::vector<crossing>& ties) {
        using std::abs;
        const values after = stepper_.read(at);
        step_start<T> settled{at.state, at.elapsed, sides};
        const values jumped = sides.size() > events_ ? settle_switches(settled, before.watched) : after;
        for (std::size_t i = 0; i < sides.size(); ++i) {
            const auto tie =
                std::find_if(ties.begin(), ties.end(), [&](const crossing& c) { return c.index == i; });
            const T& value = jumped[i].value;
            const T doubt = coarse(jumped[i].uncertainty, job_.caller_bits) +
                            (tie == ties.end() ? T(0) : tie->uncertainty);
            if (value != before.watched[i].value && abs(value) > doubt) {
                sides[i] = sign_of(value);
            } else if (tie != ties.end()) {
                const bool passes = tie->from != sign_change<T>::origin::faint_bounce &&
                                    goes_on(*tie, before, at, after[i].slope);
                sides[i] = resting_on(passes ? tie->sign : -tie->sign);
            } else if (abs(value - before.watched[i].value) > doubt) {
                sides[i] = 0;
            }
        }
    }

private:
    /// An uncertainty of rounding, for values that have only this many bits.
    T coarse(const T& uncertainty, int bits) const {
        return uncertainty * power_of_two<T>(std::max(job_.line.bits - bits, 0));
    }

    /// A function that a change leaves on its surface has crossed only if it still moves the same way. A
    /// speed that has lost three quarters of its bits counts as none: that much may be the rounding of a
    /// moving floor's.
    bool goes_on(const crossing& tie, const arrival& before, const step_start<T>& at, T slope) {
        using std::abs;
        T earlier = before.watched[tie.index].slope;
        if (earlier == 0 && slope == 0) { // as at a multiple root
            earlier = glance(before.at, tie.index, before.length / 1024);
            slope = glance(at, tie.index, before.length / 1024);
        }
        const int bits = std::min(job_.caller_bits, job_.line.bits);
        return slope == earlier ||
               times_sign(slope, tie.sign) > abs(earlier) * power_of_two<T>(-bits * 3 / 4);
    }

    /// How much a function changes when the state keeps its present rates for a short time.
    T glance(step_start<T> at, std::size_t index, const T& length) {
        const T first = stepper_.read(at)[index].value;
        const std::vector<T> rates = stepper_.rates(at);
        for (std::size_t i = 0; i < rates.size(); ++i)
            at.state[i] += times_sign(length, time_.direction()) * rates[i];
        at.elapsed = time_.after(at.elapsed, length);
        return settle_switches(at, {})[index].value - first;
    }

    Stepper& stepper_;
    const adaptive_job& job_;
    const elapsed_time<T>& time_;
    std::size_t events_;
};

} // namespace furiko::detail
