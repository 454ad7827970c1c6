#pragma once

#include <algorithm>
#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/time/elapsed.hpp>

namespace furiko::detail {

/// Tells when a run gets nowhere, as at a blow-up, at endless chatter or where bounces pile up. It keeps a
/// score in the member, which any ordinary step clears.
template <scalar T>
class progress_watch {
public:
    progress_watch(const elapsed_time<T>& time, std::size_t watched)
        : time_(time),
          // At one instant every watched function may cross, and cross back.
          limit_(stall * (16 + 2 * static_cast<int>(std::min<std::size_t>(watched, 100'000)))) {}

    using distance = typename elapsed_time<T>::distance;

    /// After a step that an event or a switch has cut.
    bool is_stuck_at_cut(int& score, const distance& elapsed, const T& advance, bool chatters) const {
        if (!chatters && advance > time_.resolution(elapsed)) return is_stuck(score, elapsed, advance, 1, 1);
        return (score += stall) > limit_;
    }

    /// After any other, for which the stepper had one guess and now has the next.
    bool is_stuck(int& score, const distance& elapsed, const T& advance, const T& guess,
                  const T& next_guess) const {
        if (advance > time_.last_bits(elapsed))
            score = 0;
        else
            score_brief_step(score, elapsed, advance, guess, next_guess);
        return score > limit_;
    }

private:
    static constexpr int stall = 4096;

    [[gnu::noinline]] void score_brief_step(int& score, const distance& elapsed, const T& advance,
                                            const T& guess, const T& next_guess) const {
        if (advance > time_.resolution(elapsed)) {
            ++score; // a close encounter may take thousands of such steps, but they lead nowhere for long
            return;
        }
        // Steps that grow again are leaving a fast start behind. No guess grows by more than 4 bits.
        const double fall = std::clamp(about_log2(roughly<rough_float>(T(guess / next_guess))), -4.0, 4.0);
        score = std::max(score + stall / 16 + static_cast<int>(stall * fall), 0);
    }

    const elapsed_time<T>& time_;
    int limit_;
};

} // namespace furiko::detail
