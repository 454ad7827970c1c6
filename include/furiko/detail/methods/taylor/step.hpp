#pragma once

#include <furiko/detail/methods/taylor/early_part.hpp>
#include <furiko/detail/methods/taylor/expansion.hpp>
#include <furiko/detail/methods/taylor/irregular.hpp>
#include <furiko/detail/methods/taylor/near_pole.hpp>
#include <furiko/detail/methods/taylor/terms.hpp>

namespace furiko::detail {

/// Finds one Taylor step. It raises the order at a guessed length until the bound on the step's error is
/// below the tolerance, and shortens the step if no order will do. The order that it took gives the next
/// guess.
template <class Series>
class taylor_step : public taylor_expansion<Series> {
    using base = taylor_expansion<Series>;
    using base::bounds_, base::control_, base::order_, base::point_, base::program_, base::series_;
    using base::settings_, base::time_;
    using typename base::Real;
    using typename base::T;

public:
    taylor_step(const series_program& program, const taylor_settings& settings, const elapsed_time<T>& time)
        : base(program, settings, time), irregular_(program, series_, bounds_, this->margin_),
          trend_(series_, program.size), early_(program, settings.bits, settings.max_order),
          finish_(program.size) {
        if (settings.max_step) max_step_ = settings.max_step->as<T>();
    }

    /// Without a guess, which is 0, it tries one unit of time.
    std::optional<outcome> propose(const step_start<T>& start, const T& guess) {
        this->move_to(start);
        early_.forget();
        const T remaining = time_.between(start.elapsed, time_.span());
        resolution_ = time_.resolution(start.elapsed);
        horizon_ = std::min(remaining, T(1));
        brief_ = start.elapsed == 0 ? horizon_ * time_.last_bits(1) : time_.last_bits(start.elapsed);
        // Steps that leave a start without rates grow with the time. If they do not, the rates stay
        // undefined.
        const T elapsed = time_.rounded(start.elapsed);
        crawling_ = elapsed < horizon_ * time_.last_bits(1) ? T(elapsed / 1024) : T(0);
        next_guess_ = guess == 0 ? T(1) : guess;
        if (max_step_) next_guess_ = std::min(next_guess_, *max_step_);
        length_ = std::min(next_guess_, remaining);

        double halved = 0;
        for (int attempts = 0;; ++attempts) {
            step_verdict found = attempt(guess == 0 || attempts > 0);
            if (found.accepted && hides_pole(start, remaining)) {
                // Closer steps could not tell it from a 0/0 either.
                if (length_ <= brief_) return outcome::singular;
                found = {};
            }
            if (found.accepted && sum_series()) {
                reaches_end_ = length_ == remaining;
                // A step that was cut short, or that took several attempts, is no reason to try a longer one,
                // unless it is so far below what its terms allow that a long one may pass what held it back.
                const bool may_grow = attempts == 0 ? !reaches_end_ : found.doublings >= 3;
                if (may_grow || found.doublings < 0 || attempts > 0)
                    next_guess_ = lengthened(may_grow ? found.doublings : std::min(found.doublings, 0.0));
                if (const Real ahead = irregular_.length_to_pass(); ahead > 1)
                    next_guess_ = std::max(next_guess_, lengthened(about_log2(ahead)));
                return {};
            }
            if (is_undefined_ || is_at_range_limit(start.state)) return outcome::not_finite;
            // At least a fixed part of the way so far, so that any length is reached in few attempts.
            const double wanted = found.doublings > -infinity ? -found.doublings : 1;
            const double halvings = std::clamp(wanted, 0.25 + halved / 4, 4 + halved / 2);
            halved += halvings;
            if (length_ <= shortest_) return starts_finite_ ? outcome::singular : outcome::not_finite;
            length_ = std::max(lengthened(-halvings), shortest_);
        }
    }

    /// Bounds the series of an ordinary step that was found elsewhere, so that `uncertainty_at` can answer
    /// for it.
    template <rough_source<Real> Source>
    void adopt(const step_start<T>& start, const Source& source, int order) {
        this->move_to(start);
        irregular_.clear();
        bounds_.trusts_zero_over_zero = false;
        bounds_.update(source, order);
    }

    /// A sample of the proposed step, if its polynomials would give that with too few digits.
    std::optional<std::vector<T>> early_state(const step_start<T>& start,
                                              const T& fraction) requires(Series::on_engine) {
        if (irregular_.has_any()) return {};
        this->move_to(start);
        return early_.state_at(fraction, bounds_.polynomials, point_, times_sign(length_, time_.direction()));
    }

    /// Otherwise its steps shrink towards them, which is cheaper for a caller that could not use such a step.
    bool passes_irregular_points = true;

    const T& length() const { return length_; }
    bool reaches_end() const { return reaches_end_; }
    const T& next_guess() const { return next_guess_; }
    const std::vector<T>& finish() const { return finish_; }

private:
    /// Every term is multiplied by the length, which beside products in residues is cheap only if that has
    /// few digits.
    T lengthened(double doublings) const {
        T length = length_ * about_power_of_two<T>(doublings);
        if constexpr (Series::on_engine)
            if (settings_.bits >= limbs::residue_bits) return wide::rounded(length, 24);
        return length;
    }

    step_verdict attempt(bool is_blind) {
        const T h = time_.direction() < 0 ? T(-length_) : length_;
        irregular_.clear();
        bounds_.trusts_zero_over_zero = false;
        series_.evaluate(point_);
        const step_verdict ordinary = expand(h, 4, is_blind);
        is_undefined_ = false;
        if (ordinary.accepted) return ordinary;
        starts_finite_ = has_rates();
        is_undefined_ = !starts_finite_ && length_ < crawling_;
        if (is_undefined_) return {};
        bounds_.trusts_zero_over_zero = length_ <= brief_ && !irregular_.heads_for_pole();
        const bool is_irregular = passes_irregular_points && irregular_.replace(point_, h, settings_.order);
        is_undefined_ = !is_irregular && !starts_finite_;
        if (!is_irregular) return ordinary;
        const bool cancels = irregular_.cancels();
        const step_verdict across = expand(h, cancels ? settings_.order : 4, is_blind && !cancels);
        return across.accepted ? across : step_verdict{};
    }

    /// Raises the order until the control accepts the step, or until more terms cannot help.
    step_verdict expand(const T& h, int next_check, bool is_blind) {
        const double decay = static_cast<double>(settings_.tolerance_bits) / settings_.order; // bits an order
        series_.begin(h);
        trend_.restart();
        step_verdict before;
        for (order_ = 1;; series_.extend_others(order_++)) {
            series_.extend_state(order_);
            // A blind guess may be far too long, which at a high order is worth knowing early.
            if (is_blind && order_ == settings_.order / 8 && order_ >= 16)
                if (const double lag = decay - trend_.slowest_decay(order_); lag > 0.25) return {false, -lag};
            const bool is_last = order_ == settings_.max_order;
            if (!is_last && order_ < next_check) continue;
            if (const bit_size lack = is_last ? 0 : trend_.lack(order_, settings_.tolerance_bits); lack > 0) {
                next_check =
                    order_ + std::clamp(static_cast<int>(static_cast<double>(lack) / (2 * decay)), 1, order_);
                continue;
            }

            bounds_.update(series_, order_);
            const step_verdict found = control_.judge(
                {roughly<Real>(length_), order_, length_ <= resolution_, roughly<Real>(horizon_)});
            if (found.missing_bits <= 0 || is_last || (!found.is_bounded && order_ >= 8)) return found;
            // Terms may yet come to a component that has none so far; otherwise the bound has to fall.
            if (found.missing_bits < settings_.tolerance_bits && !(found.missing_bits < before.missing_bits))
                return found;
            next_check = order_ + 1 + static_cast<int>(std::min<double>(found.missing_bits / decay, order_));
            before = found;
        }
    }

    /// Whether the step has taken a pole for a 0/0, because the two roots agree to within its rounding.
    bool hides_pole(const step_start<T>& start, const T& remaining) const {
        if (!irregular_.has_any()) return false;
        // Rounding must not carry the state past a pole that lies just beyond the step.
        const T end = std::min(T(length_ + brief_), remaining) / length_;
        return irregular_.any_zero_over_zero(
            end, [&](const series_node& each, const T& fraction, int multiplicity) {
                const auto component = [&](node_id id) {
                    return std::pair(widen_state(this->polynomial(id)),
                                     from_rough<any_bits>(bounds_[id].noise + bounds_[id].error));
                };

                const Real size = bounds_.polynomials[each.out].norm + bounds_[each.out].error;
                return is_pole(program_,
                               {each, widen(fraction), multiplicity, from_rough<any_bits>(size), widen(end),
                                time_.time_at(start.elapsed), widen(times_sign(length_, time_.direction())),
                                component, widen_state(std::span(point_).subspan(program_.rates.size()))},
                               settings_.bits);
            });
    }

    bool sum_series() {
        for (node_id i = 0; i < program_.size; ++i)
            finish_[i] = control_.stays_zero(i) ? T(0) : series_.at_end(i, order_);
        return all_in_range(finish_);
    }

    bool has_rates() const {
        return std::all_of(program_.rates.begin(), program_.rates.end(),
                           [&](node_id id) { return in_range(T(4 * series_.value(id))); });
    }

    /// Steps shrink to nothing there too.
    static bool is_at_range_limit(const std::vector<T>& state) {
        return std::any_of(state.begin(), state.end(), [](const T& x) { return !in_range(T(16 * x)); });
    }

    irregular_points<Series> irregular_;
    term_trend<Series> trend_;
    early_part<Series> early_;
    std::optional<T> max_step_;
    T shortest_ = hardware_float<T> ? std::numeric_limits<T>::min() : power_of_two<T>(-range_exponent);
    T resolution_ = 0, brief_ = 0, horizon_ = 0, crawling_ = 0;
    bool starts_finite_ = true, is_undefined_ = false;

    T length_ = 0, next_guess_ = 0;
    bool reaches_end_ = false;
    std::vector<T> finish_;
};

} // namespace furiko::detail
