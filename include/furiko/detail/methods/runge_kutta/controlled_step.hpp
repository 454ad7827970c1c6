#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/methods/runge_kutta/rate_noise.hpp>
#include <furiko/detail/methods/runge_kutta/step_guard.hpp>
#include <furiko/detail/methods/runge_kutta/watched_functions.hpp>
#include <memory>

namespace furiko::detail {

template <scalar T>
struct controlled_method {
    tolerances allowed;
    switched_tapes tapes;
    std::vector<plain_height<T>> plain_heights;
    std::function<method_parts<T>(const switched_tapes&)> make_parts;
    bool is_recorded;
};

/// Finds one step of a Runge-Kutta formula: it shortens the step until the estimated error is within the
/// tolerance and its guard has no objection, and guesses the next length from what is left to spare.
template <scalar T>
class controlled_step {
public:
    using number = T;
    static constexpr bool has_cheap_steps = true;

    controlled_step(std::shared_ptr<const controlled_method<T>> method, const elapsed_time<T>& time)
        : method_(std::move(method)), time_(time), size_(method_->tapes.rates.outputs.size()),
          allowed_(method_->allowed, size_), parts_(method_->make_parts(method_->tapes)),
          formula_(*parts_.formula), clocks_(method_->tapes.clock, time, method_->is_recorded),
          watched_(method_->tapes, method_->plain_heights, *parts_.field, formula_.degree),
          per_power_(1.0 / (formula_.degree + 1)),
          steady_(error_at(safety + leeway), error_at(safety - leeway)) {
        parts_.field->clocks = &clocks_;
        if (!method_->tapes.held.outputs.empty()) held_.emplace(method_->tapes.held);
        if (method_->is_recorded)
            guard_.emplace(method_->tapes, method_->allowed, time, *parts_.field, formula_);
        // With some steps at least, a run without a guard is less likely to stride over all that happens in
        // it.
        const std::optional<exact>& longest = method_->allowed.max_step;
        max_step_ = std::max(longest ? longest->as<T>() : T(time.rounded(time.span()) / 32), shortest_);
    }

    void take_parameters(const std::vector<exact>& values) {
        parts_.field->take_parameters(values);
        has_ended_ = false;
    }

    std::size_t watched_count() const { return watched_count_; }
    watched_traits traits(std::size_t i) const {
        return watched_.is_plain(i) ? watched_traits{true, false} : method_->tapes.traits[i];
    }

    std::vector<watched_value<T>> read(const step_start<T>& start) {
        if (watched_count() == 0) return {};
        move_to(start);
        return watched_.read(own(start), clocks_.start_at(start.elapsed), time_.direction(), allowed_);
    }
    std::vector<T> rates(const step_start<T>& start) {
        move_to(start);
        std::vector<T> found = parts_.field->rates_at(own(start), clocks_.start_at(start.elapsed));
        found.resize(start.state.size());
        return found;
    }

    std::optional<outcome> propose(const step_start<T>& start, const T& guess) {
        const bool goes_on = has_ended_ && !held_ && end_ == start.elapsed && is_unchanged(start);
        if (!goes_on) move_to(start);
        allowed_.start_at(own(start));
        const T t = clocks_.start_at(start.elapsed);
        next_guess_ = std::min(guess == 0 ? first_guess(start) : guess, max_step_);
        has_ended_ = false;
        const verdict first = attempt(start, t, goes_on ? relation::goes_on : relation::none);
        // Most steps are about right. If the next is as long, the processor can begin it before it knows this
        // one's error.
        has_ended_ = first.error >= steady_.first && first.error <= steady_.second && first.room >= 0 &&
                     watched_count() == 0 && !reaches_end_ && is_gentle(start);
        bool is_found = has_ended_;
        if (!is_found) is_found = adjust(start, t, first);
        // In a hardware float, the error of a vanishing component is never steady.
        else if constexpr (!hardware_float<T>)
            accept();
        return is_found ? std::nullopt : std::optional(failure_);
    }

    const T& length() const { return length_; }
    bool reaches_end() const { return reaches_end_; }
    /// The elapsed time at the end of the step, which spares the run finding it again.
    const typename elapsed_time<T>::distance& end() const { return end_; }
    const T& next_guess() const { return next_guess_; }
    const std::vector<T>& finish() const { return formula_.finish; }
    std::vector<T> polynomial(std::size_t i) const {
        if (i >= size_) return {formula_.finish[i]};
        return is_taylors_ ? guard_->taylor().polynomial(i) : formula_.polynomial(i);
    }

    int certain_sign(std::size_t i) const {
        using std::abs;
        if (is_taylors(i)) return guard_->taylor().certain_sign(i);
        const auto& [terms, uncertainty] = watched_[i];
        T reach = uncertainty;
        for (std::size_t k = 1; k < terms.size(); ++k) reach += abs(terms[k]);
        return abs(terms[0]) > reach ? sign_of(terms[0]) : 0;
    }
    bounded_polynomial<T> watched(std::size_t i) const {
        return is_taylors(i) ? guard_->taylor().watched(i) : watched_[i];
    }
    T uncertainty_at(std::size_t i, const T& fraction) {
        return watched_.uncertainty_at(i, fraction, allowed_);
    }
    T watched_value_at(std::size_t i, const T& fraction) { return watched_.value_at(i, fraction); }
    /// A step's error is judged by the size of the state at its end, which may be far above that at a cut.
    bool is_too_long_to_cut(const T& fraction) const {
        for (std::size_t i = 0; !is_taylors_ && fraction > 0 && 4 * fraction < 1 && i < size_; ++i) {
            const std::vector<T> terms = formula_.polynomial(i);
            if (allowed_(i, terms[0], formula_.finish[i]) >
                16 * allowed_(i, terms[0], horner(terms, fraction)))
                return true;
        }
        return false;
    }
    bool has_guards() const { return is_taylors_ && guard_->taylor().has_guards(); }
    std::vector<bounded_polynomial<T>> guards() const {
        return is_taylors_ ? guard_->taylor().guards() : std::vector<bounded_polynomial<T>>();
    }

private:
    using distance = typename elapsed_time<T>::distance;

    using relation = typename step_formula<T>::relation;
    using verdict = typename step_formula<T>::verdict;

    /// Doublings by which a step stays below the length that would just meet the tolerance.
    static constexpr double safety = 0.15;
    /// A length that is within this many doublings of that is kept.
    static constexpr double leeway = 0.09;

    /// Taylor's method may take a step this many times as long as one that failed, to get well past the
    /// cause.
    static constexpr int taylors_reach = 4;

    bool is_taylors(std::size_t watched) const { return is_taylors_ && !watched_.is_plain(watched); }
    bool is_gentle(const step_start<T>& start) { return !guard_ || guard_->is_gentle(start, h()); }
    T h() const { return times_sign(length_, time_.direction()); }

    bool is_unchanged(const step_start<T>& start) const {
        bool is_same = true;
        for (std::size_t i = 0; i < start.state.size(); ++i) is_same &= start.state[i] == formula_.finish[i];
        return is_same && (sides_.empty() || start.sides == sides_);
    }

    /// Tries a step of the guessed length, or to the end of the run.
    verdict attempt(const step_start<T>& start, const T& t, relation to_last) {
        const std::optional<T> remaining = time_.remaining_if_within(start.elapsed, next_guess_);
        reaches_end_ = remaining.has_value();
        length_ = remaining.value_or(next_guess_);
        end_ = reaches_end_ ? time_.span() : time_.after(start.elapsed, length_);
        return formula_.attempt(own(start), t, h(), clocks_.at_end(end_, h()), to_last, allowed_);
    }

    bool accept() {
        has_ended_ = !is_taylors_;
        for (std::size_t i = 0; i < size_; ++i) {
            if (!allowed_.vanishes(formula_.finish[i])) continue;
            formula_.finish[i] = 0;
            has_ended_ = false;
        }
        return true;
    }
    bool fail(outcome why) {
        failure_ = why;
        return false;
    }

    /// Shortens the step until it is accepted or cannot be, and guesses the length of the next. Where the
    /// model is to blame and not just the length, it takes Taylor's step as soon as that is the longer one.
    [[gnu::noinline]] bool adjust(const step_start<T>& start, const T& t, verdict found) {
        const T reach = std::min<T>(taylors_reach * length_, max_step_);
        bool has_asked = false;
        for (int attempts = 1;; ++attempts) {
            const bool is_first = attempts == 1;
            // A first attempt that just fails was mostly too bold. If it was noise, the next fails too.
            const bool is_noisy = !(found.error <= (is_first ? 16 : 1)) && allow_for_rounding(start, t);
            if (is_noisy) found = attempt(start, t, relation::same_start);
            const bool is_defined = found.error >= 0, is_accurate = found.error <= 1;
            const bool is_seen =
                is_accurate && (is_gentle(start) || guard_->is_bounded(start, h(), allowed_));
            const bool is_accepted = is_seen && shows_events(start, t);
            forget_rounding();
            const double doublings =
                is_defined ? std::clamp(-log2_of(found.error) * per_power_ - safety, -2.5, found.room) : -1.5;
            if (is_accepted) {
                // After a failed attempt, a longer step would most likely fail again.
                next_guess_ = lengthened(is_first || is_noisy ? doublings : std::min(doublings, 0.0));
                return accept();
            }
            next_guess_ = lengthened(is_accurate ? -1 : doublings);
            const bool is_last = length_ <= std::max(time_.resolution(start.elapsed), shortest_);
            // Steps that crept up to a point without a series would gather its rounding errors.
            const bool needs_taylor = is_last || (is_accurate ? !is_seen : !is_first && !is_gentle(start));
            if (guard_ && !has_asked &&
                (needs_taylor ||
                 (attempts > 2 && leaves_zero(start) && guard_->is_bounded(start, h(), allowed_)))) {
                const std::optional<outcome> failure = guard_->ask_taylor(start, reach);
                if (failure && needs_taylor) return fail(*failure);
                has_asked = !failure;
            }
            if (has_asked && (is_last || guard_->taylor().length() >= next_guess_))
                return take_taylors(start, t);
            if (is_last)
                return fail(!found.has_converged ? outcome::not_converged
                            : is_defined         ? outcome::singular
                                                 : outcome::not_finite);
            found = attempt(start, t, relation::same_start);
        }
    }

    /// A component that grows from nothing like a high power of the time has the same relative error in a
    /// step of any length. A lower power needs only one or two shorter attempts.
    bool leaves_zero(const step_start<T>& start) const {
        for (std::size_t i = 0; i < size_; ++i) {
            const T& from = start.state[i];
            if (allowed_(i, from, from) < allowed_.relative() * allowed_(i, from, formula_.finish[i]))
                return true;
        }
        return false;
    }

    bool take_taylors(const step_start<T>& start, const T& t) {
        is_taylors_ = true;
        for (const auto& taylor = guard_->taylor();;) {
            length_ = taylor.length();
            reaches_end_ = taylor.reaches_end();
            end_ = reaches_end_ ? time_.span() : time_.after(start.elapsed, length_);
            formula_.finish = taylor.finish();
            next_guess_ = taylor.next_guess() / taylors_reach;
            if (shows_events(start, t)) return accept();
            if (const std::optional<outcome> failure = guard_->ask_taylor(start, length_ / 2))
                return fail(*failure);
        }
    }

    /// A function that jumps has no polynomial in any step, but a very short one places its root anyway.
    bool shows_events(const step_start<T>& start, const T& t) {
        if (watched_count() == 0) return true;
        std::vector<std::vector<T>> step;
        for (std::size_t i = 0; i < size_; ++i) step.push_back(polynomial(i));
        return watched_.follow(std::move(step), t, h(), allowed_, is_taylors_) ||
               length_ <= 16 * time_.last_bits(start.elapsed == 0 ? end_ : start.elapsed);
    }

    std::span<const T> own(const step_start<T>& start) const { return std::span(start.state).first(size_); }

    [[gnu::noinline]] void move_to(const step_start<T>& start) {
        has_ended_ = is_taylors_ = false;
        formula_.finish = start.state;
        sides_ = start.sides;
        allowed_.start_at(own(start));
        std::vector<T>& constants = parts_.field->constants;
        constants.assign(start.state.begin() + static_cast<std::ptrdiff_t>(size_), start.state.end());
        for (std::size_t i = method_->plain_heights.size(); i < watched_count(); ++i)
            constants.push_back(start.sides[i] > 0 ? 1 : 0);
        std::vector<T> held(method_->tapes.held.outputs.size());
        const auto first_held = std::ssize(constants);
        constants.resize(constants.size() + held.size() + clocks_.count());
        if (!held_) return;
        (*held_)(own(start), parts_.field->constants_at(clocks_.start_at(start.elapsed)), held);
        std::copy(held.begin(), held.end(), constants.begin() + first_held);
    }

    /// Allows for it in the present attempt, and tells whether it makes a difference.
    bool allow_for_rounding(const step_start<T>& start, const T& t) {
        using std::abs;
        if (!noise_) noise_.emplace(guard_ ? &method_->tapes.rates : nullptr, *parts_.field, formula_, size_);
        allows_for_rounding_ = noise_->allow_for(own(start), t, clocks_.at_end(end_, h()), h(), allowed_);
        if (guard_) return allows_for_rounding_;
        // A few last places of the time, or at the start of a run next to nothing of its length.
        const T scale = std::max<T>({abs(t), time_.rounded(start.elapsed), max_step_ * last_bit_});
        allows_for_rounding_ |= noise_->allow_for_jumps(own(start), t, h(), 8 * last_bit_ * scale, allowed_);
        return allows_for_rounding_;
    }
    void forget_rounding() {
        if (std::exchange(allows_for_rounding_, false))
            std::fill(allowed_.from_rounding.begin(), allowed_.from_rounding.end(), T(0));
    }

    /// Part of the time in which the quickest component changes by its own size, if it has one.
    [[gnu::noinline]] T first_guess(const step_start<T>& start) {
        using std::abs;
        const T remaining = time_.between(start.elapsed, time_.span());
        const std::vector<T> first = rates(start);
        T pace = 0;
        for (std::size_t i = 0; i < size_; ++i)
            if (start.state[i] != 0 || method_->allowed.absolute.value_or(0) > 0)
                pace =
                    std::max<T>(pace, allowed_.share(first[i] * allowed_.relative(), i, start.state[i], 0));
        // Without a guard, steps that grow from far too short cannot take a fast wave for noise.
        const T part = about_power_of_two<T>(log2_of(allowed_.relative()) * per_power_ - (guard_ ? 0 : 18));
        return std::max<T>(part * (pace > 0 ? T(1 / pace) : std::min(remaining, T(1))), shortest_);
    }

    static double log2_of(const T& x) {
        if constexpr (std::same_as<T, double>)
            return about_log2(x);
        else
            return about_log2(roughly<rough_float>(x));
    }
    /// Of a step that is this many doublings shorter than the tolerance allows.
    T error_at(double doublings) const { return static_cast<T>(about_exp2(-doublings / per_power_)); }
    T lengthened(double doublings) const { return length_ * static_cast<T>(about_exp2(doublings)); }

    std::shared_ptr<const controlled_method<T>> method_;
    const elapsed_time<T>& time_;
    std::size_t size_;
    error_scale<T> allowed_;
    method_parts<T> parts_;
    step_formula<T>& formula_;
    stage_clocks<T> clocks_;
    watched_functions<T> watched_;
    std::optional<step_guard<T>> guard_; ///< if the model is recorded
    std::optional<rate_noise<T>> noise_;
    std::optional<tape_at_point<T>> held_;
    std::size_t watched_count_ = watched_.count();
    double per_power_;
    std::pair<T, T> steady_; ///< the errors between which the length is kept
    T max_step_ = 0, last_bit_ = power_of_two<T>(1 - bits_of<T>());
    bool allows_for_rounding_ = false;
    T shortest_ = hardware_float<T> ? std::numeric_limits<T>::min() : power_of_two<T>(-range_exponent);

    // The last step.
    T length_ = 0, next_guess_ = 0;
    bool reaches_end_ = false;
    distance end_{};
    bool has_ended_ = false; ///< where the formula left it, so that the next can go on from there
    bool is_taylors_ = false;
    outcome failure_ = outcome::singular; ///< if there is none
    std::vector<int> sides_;
};

} // namespace furiko::detail
