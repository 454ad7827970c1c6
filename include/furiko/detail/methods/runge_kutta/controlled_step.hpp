#pragma once

#include <furiko/detail/bounds/rough_float.hpp>
#include <furiko/detail/methods/runge_kutta/watched_functions.hpp>
#include <memory>

namespace furiko::detail {

/// What each thread of a run has for itself.
template <scalar T>
struct method_parts {
    std::unique_ptr<vector_field<T>> field;
    std::unique_ptr<step_formula<T>> formula;
};

template <scalar T>
struct controlled_method {
    tolerances allowed;
    switched_tapes tapes;
    std::vector<plain_height<T>> plain_heights;
    std::function<method_parts<T>(const switched_tapes&)> make_parts;
    bool may_read_time;
};

/// Finds one step of a Runge-Kutta formula: it shortens the step until the estimated error is within the
/// tolerance, and guesses the next length from what is left to spare.
template <scalar T>
class controlled_step {
public:
    using number = T;
    static constexpr bool has_cheap_steps = true;

    controlled_step(std::shared_ptr<const controlled_method<T>> method, const elapsed_time<T>& time)
        : method_(std::move(method)), time_(time), size_(method_->tapes.rates.outputs.size()),
          allowed_(method_->allowed, size_), parts_(method_->make_parts(method_->tapes)),
          formula_(*parts_.formula),
          watched_(method_->tapes, method_->plain_heights, *parts_.field, formula_.degree),
          per_power_(1.0 / (formula_.degree + 1)),
          steady_(error_at(safety + leeway), error_at(safety - leeway)) {
        // With some steps at least, a run from rest is less likely to stride over all that happens in it.
        const std::optional<exact>& longest = method_->allowed.max_step;
        max_step_ = std::max(longest ? longest->as<T>() : T(time.rounded(time.span()) / 32), shortest_);
    }

    void take_parameters(const std::vector<exact>& values) {
        parts_.field->take_parameters(values);
        has_ended_ = false;
    }

    std::size_t watched_count() const { return watched_count_; }
    watched_traits traits(std::size_t i) const {
        const bool is_plain = i < method_->plain_heights.size() && method_->plain_heights[i];
        return is_plain ? watched_traits{true, false} : method_->tapes.traits[i];
    }

    std::vector<watched_value<T>> read(const step_start<T>& start) {
        if (watched_count() == 0) return {};
        move_to(start);
        return watched_.read(own(start), time_at(start.elapsed), time_.direction(), allowed_);
    }
    std::vector<T> rates(const step_start<T>& start) {
        move_to(start);
        std::vector<T> found(start.state.size());
        parts_.field->rates(own(start), time_at(start.elapsed), std::span(found).first(size_));
        return found;
    }

    std::optional<outcome> propose(const step_start<T>& start, const T& guess) {
        const bool goes_on = has_ended_ && end_ == start.elapsed && is_unchanged(start);
        if (!goes_on) move_to(start);
        allowed_.start_at(own(start));
        const T t = goes_on ? end_time_ : time_at(start.elapsed);
        next_guess_ = std::min(guess == 0 ? first_guess(start) : guess, max_step_);
        has_ended_ = false;
        const verdict first = attempt(start, t, goes_on ? relation::goes_on : relation::none);
        // Most steps are about right. If the next is as long, the processor can begin it before it knows this
        // one's error.
        has_ended_ = first.error >= steady_.first && first.error <= steady_.second && first.room >= 0 &&
                     watched_count() == 0 && !reaches_end_;
        if (!has_ended_) adjust(start, t, first);
        return has_ended_ ? std::nullopt : std::optional(failure_);
    }

    const T& length() const { return length_; }
    bool reaches_end() const { return reaches_end_; }
    /// The elapsed time at the end of the step, which spares the run finding it again.
    const typename elapsed_time<T>::distance& end() const { return end_; }
    const T& next_guess() const { return next_guess_; }
    const std::vector<T>& finish() const { return formula_.finish; }
    std::vector<T> polynomial(std::size_t i) const {
        return i < size_ ? formula_.polynomial(i) : std::vector{formula_.finish[i]};
    }

    int certain_sign(std::size_t i) const {
        using std::abs;
        const auto& [terms, uncertainty] = watched_[i];
        T reach = uncertainty;
        for (std::size_t k = 1; k < terms.size(); ++k) reach += abs(terms[k]);
        return abs(terms[0]) > reach ? sign_of(terms[0]) : 0;
    }
    bounded_polynomial<T> watched(std::size_t i) const { return watched_[i]; }
    T uncertainty_at(std::size_t i, const T& fraction) {
        return watched_.uncertainty_at(i, fraction, allowed_);
    }
    T watched_value_at(std::size_t i, const T& fraction) { return watched_.value_at(i, fraction); }
    /// A step's error is judged by the size of the state at its end, which may be far above that at a cut.
    bool is_too_long_to_cut(const T& fraction) const {
        for (std::size_t i = 0; fraction > 0 && 4 * fraction < 1 && i < size_; ++i) {
            const std::vector<T> terms = formula_.polynomial(i);
            if (allowed_(i, terms[0], formula_.finish[i]) >
                16 * allowed_(i, terms[0], horner(terms, fraction)))
                return true;
        }
        return false;
    }
    static bool has_guards() { return false; }
    std::vector<bounded_polynomial<T>> guards() const { return {}; }

private:
    using distance = typename elapsed_time<T>::distance;

    using relation = typename step_formula<T>::relation;
    using verdict = typename step_formula<T>::verdict;

    /// Doublings by which a step stays below the length that would just meet the tolerance.
    static constexpr double safety = 0.15;
    /// A length that is within this many doublings of that is kept.
    static constexpr double leeway = 0.09;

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
        end_time_ = time_at(end_);
        return formula_.attempt(own(start), t, times_sign(length_, time_.direction()), end_time_, to_last,
                                allowed_);
    }

    /// Shortens the step until it is accepted or cannot be, and guesses the length of the next.
    [[gnu::noinline]] void adjust(const step_start<T>& start, const T& t, verdict found) {
        for (bool is_first = true;; is_first = false) {
            if (allow_for_rounded_time(start, t) && !(found.error <= steady_.second))
                found = attempt(start, t, relation::same_start);
            const bool is_defined = found.error >= 0;
            double doublings =
                is_defined ? std::clamp(-log2_of(found.error) * per_power_ - safety, -2.5, found.room) : -1.5;
            if (found.error <= 1) {
                if (watched_count() == 0 ||
                    watched_.follow(formula_, size_, t, times_sign(length_, time_.direction()), allowed_) ||
                    length_ <= 16 * time_.last_bits(start.elapsed == 0 ? end_ : start.elapsed)) {
                    // After a failed attempt, a longer step would most likely fail again.
                    next_guess_ = lengthened(is_first ? doublings : std::min(doublings, 0.0));
                    has_ended_ = true;
                    break;
                }
                doublings = -1;
            }
            if (length_ <= std::max(time_.resolution(start.elapsed), shortest_)) {
                failure_ = !found.has_converged ? outcome::not_converged
                           : is_defined         ? outcome::singular
                                                : outcome::not_finite;
                break;
            }
            next_guess_ = lengthened(doublings);
            forget_rounded_time();
            found = attempt(start, t, relation::same_start);
        }
        forget_rounded_time();
    }

    std::span<const T> own(const step_start<T>& start) const { return std::span(start.state).first(size_); }

    T time_at(const distance& elapsed) const {
        if constexpr (std::same_as<T, double>)
            return time_.rounded_time_at(elapsed);
        else
            return narrow<T>(time_.time_at(elapsed));
    }

    [[gnu::noinline]] void move_to(const step_start<T>& start) {
        has_ended_ = false;

        formula_.finish = start.state;
        sides_ = start.sides;
        allowed_.start_at(own(start));
        std::vector<T>& constants = parts_.field->constants;
        constants.assign(start.state.begin() + static_cast<std::ptrdiff_t>(size_), start.state.end());
        for (std::size_t i = method_->plain_heights.size(); i < watched_count(); ++i)
            constants.push_back(start.sides[i] > 0 ? 1 : 0);
    }

    /// Late in a run the times of the stages are rounded by more than the tolerance allows of the step. This
    /// allows for that in the present attempt, and tells whether it makes a difference.
    bool allow_for_rounded_time(const step_start<T>& start, const T& t) {
        using std::abs;
        const T rounding = abs(t) * last_bit_;
        if (!method_->may_read_time || !(rounding > length_ * allowed_.relative())) return false;
        nearby_rates_.resize(3 * size_);
        const auto part = [&](std::size_t k) { return std::span(nearby_rates_).subspan(k * size_, size_); };
        for (std::size_t k = 0; k < 3; ++k)
            parts_.field->rates(own(start), t + (static_cast<T>(k) - 1) * rounding, part(k));
        for (std::size_t i = 0; i < size_; ++i) {
            // The lesser of the changes before and after t leaves out a jump of the rates.
            const T change = std::min<T>(abs(part(1)[i] - part(0)[i]), abs(part(2)[i] - part(1)[i]));
            if (!in_range(change) || change == 0) continue;
            allowed_.from_time[i] = static_cast<T>(formula_.degree) * length_ * change;
            allows_for_time_ = true;
        }
        return allows_for_time_;
    }
    void forget_rounded_time() {
        if (std::exchange(allows_for_time_, false))
            std::fill(allowed_.from_time.begin(), allowed_.from_time.end(), T(0));
    }

    /// Part of the time in which the quickest component changes by its own size.
    [[gnu::noinline]] T first_guess(const step_start<T>& start) {
        using std::abs;
        const T remaining = time_.between(start.elapsed, time_.span());
        const std::vector<T> first = rates(start);
        T pace = 0;
        for (std::size_t i = 0; i < size_; ++i)
            pace = std::max<T>(pace, abs(first[i]) * allowed_.relative() / allowed_(i, start.state[i], 0));
        const T part = about_power_of_two<T>(log2_of(allowed_.relative()) * per_power_);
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
    watched_functions<T> watched_;
    std::size_t watched_count_ = watched_.count();
    double per_power_;
    std::pair<T, T> steady_; ///< the errors between which the length is kept
    T max_step_ = 0, last_bit_ = power_of_two<T>(1 - bits_of<T>());
    bool allows_for_time_ = false;
    std::vector<T> nearby_rates_;
    T shortest_ = hardware_float<T> ? std::numeric_limits<T>::min() : power_of_two<T>(-range_exponent);

    // The last step.
    T length_ = 0, next_guess_ = 0, end_time_ = 0;
    bool reaches_end_ = false;
    distance end_{};
    bool has_ended_ = false;              ///< whether it was accepted
    outcome failure_ = outcome::singular; ///< why, if not
    std::vector<int> sides_;
};

} // namespace furiko::detail
