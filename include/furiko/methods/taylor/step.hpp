#pragma once

#include <algorithm>
#include <cmath>
#include <furiko/core/outcome.hpp>
#include <furiko/detail/engine/series_program.hpp>
#include <furiko/methods/taylor.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// Follows the sizes of one series' terms.
struct term_sizes {
    bit_size first = size_of_zero, previous = size_of_zero, latest = size_of_zero, peak = size_of_zero;
    bit_size climb = 0, largest_jump = 0;
    int peak_order = 0;

    /// Returns whether this is the largest so far.
    bool note(bit_size size, int order) {
        previous = std::exchange(latest, size);
        if (size <= peak) return false;
        if (order == 0) first = size;
        const bit_size jump = peak == size_of_zero ? 0 : size - peak;
        climb += jump;
        largest_jump = std::max(largest_jump, jump);
        peak = size;
        peak_order = order;
        return true;
    }
    /// One jump is no growth: a component that starts near zero has one, however short the step.
    bit_size growth() const { return climb - largest_jump; }
    bit_size tail() const { return std::max(latest, previous - 2); }
};

/// About 2^doublings, without a library function whose last bit could vary.
template <scalar T>
T about_power_of_two(double doublings) {
    const double bounded = std::max(doublings, hardware_float<T> ? -60.0 : -1e4);
    const double whole = std::floor(bounded);
    const double part = bounded - whole;
    return static_cast<T>(static_cast<int>(1024 * std::fma(part, std::fma(part, 0.34, 0.66), 1.0))) *
           power_of_two<T>(static_cast<std::int64_t>(whole) - 10);
}

/// Finds one Taylor step. It expands at a guessed step h until the terms are below the tolerance, and takes
/// the next guess from how many that took. Only sizes in bits decide, so every machine takes the same steps.
template <class Series>
class taylor_step {
public:
    using T = typename Series::number;
    /// For the first step of a run.
    static constexpr int blind_guess = 1;

    taylor_step(const series_program& program, const taylor_settings& settings, const T& span)
        : program_(program), settings_(settings), series_(program, settings.bits, settings.max_order),
          span_size_(size_in_bits(span)), terms_(program.size + program.watched.size()),
          slopes_(program.size) {
        if (settings.max_step) max_step_ = settings.max_step->as<T>();
    }

    /// A point is the state, the time and the switches' flags.
    void evaluate(const std::vector<T>& point) {
        if (point == evaluated_) return;
        evaluated_.clear();
        series_.evaluate(point);
        evaluated_ = point;
    }

    /// Steps from `start` towards `end`, beginning with a step of size `guess`. Returns why it could not.
    std::optional<outcome> take(const std::vector<T>& start, const T& end, const T& guess) {
        using std::abs;
        const T& t = start[program_.size];
        next_guess = guess;
        int patience = 1;
        bool halved = false;
        looks_ahead_ = guess == blind_guess;
        for (bool retried = false;; retried = true) {
            evaluate(start);
            for (const node_id rate : program_.rates)
                if (!in_range(series_.value(rate))) return outcome::not_finite;
            if (max_step_) next_guess = std::min(next_guess, *max_step_);
            const bool lands = next_guess >= abs(end - t);
            if (!lands && too_short(next_guess, t))
                return is_at_range_limit(start) ? outcome::not_finite : outcome::singular;
            finish = start;
            finish[program_.size] = lands ? end : t < end ? T(t + next_guess) : T(t - next_guess);
            h = finish[program_.size] - t;

            verdict found = expand(t, patience);
            looks_ahead_ = !retried;
            // Once only, since a component may really end at zero.
            if (found.accepted && cancels_too_much() && !std::exchange(halved, true)) found = {false, -1};
            // A step that was cut short, or that took several attempts, is no reason to try a longer one.
            if (!found.accepted || !(lands || retried) || found.doublings < 0)
                next_guess = abs(h) * about_power_of_two<T>(found.doublings);
            if (found.accepted) return {};
        }
    }

    /// So short that time hardly advances.
    bool too_short(const T& size, const T& t) const {
        const int resolved = std::min(settings_.bits - 4, 256);
        return size_in_bits(size) <
               std::max(size_in_bits(t) - resolved, span_size_ - 4 * (settings_.bits + 64));
    }

    const Series& series() const { return series_; }

    /// The state's series have terms up to `order`, the others one fewer.
    std::vector<T> polynomial(node_id id) const {
        std::vector<T> terms(static_cast<std::size_t>(id < program_.size ? order + 1 : order));
        for (std::size_t k = 0; k < terms.size(); ++k)
            terms[k] = series_.coefficient(id, static_cast<int>(k));
        return terms;
    }

    /// `rounding_scales` at the point last evaluated.
    std::vector<bit_size> scales() const {
        std::vector<bit_size> sizes(program_.value_of.size(), size_of_zero);
        for (node_id id = 0; id < sizes.size(); ++id) {
            const bit_size size =
                program_.value_of[id] == no_node ? size_of_zero : size_in_bits(series_.value(id));
            if (size != size_of_infinity) sizes[id] = size;
        }
        return rounding_scales(program_, sizes);
    }

    // The step that was found.
    std::vector<T> finish;
    T h = 0;
    T next_guess = 0;
    int order = 0;

private:
    /// The next attempt, or the next step, should be 2^doublings times as long.
    struct verdict {
        bool accepted;
        double doublings;
    };

    /// Steps shrink to nothing there too.
    static bool is_at_range_limit(const std::vector<T>& point) {
        return std::any_of(point.begin(), point.end(),
                           [](const T& x) { return !in_range(T(x * (1 << 30))); });
    }

    /// The size below which an error of this series does not matter. Underflow sets a floor.
    bit_size negligible(const term_sizes& terms) const {
        if constexpr (hardware_float<T>)
            return std::max<bit_size>(terms.peak - settings_.tolerance_bits,
                                      std::numeric_limits<T>::min_exponent + 8);
        else
            return std::max(terms.peak - settings_.tolerance_bits, size_of_zero);
    }

    /// A component that grows from zero like t^1000 never converges relative to its own size. Its first step
    /// is made so short that it does not matter.
    bool excused(const term_sizes& terms) const { return vanishing_step_ && terms.first == size_of_zero; }
    bool converged(const term_sizes& terms) const {
        return terms.tail() <= negligible(terms) || excused(terms);
    }

    /// Returns whether any series has a new largest term.
    bool note_sizes(int k) {
        bool grew = false;
        for (node_id i = 0; i < program_.size; ++i) grew |= terms_[i].note(series_.size(i, k), k);
        for (std::size_t i = 0; k > 0 && i < program_.watched.size(); ++i)
            grew |= terms_[program_.size + i].note(series_.size(program_.watched[i], k - 1), k - 1);
        return grew;
    }

    /// By how much to shorten a step whose terms grow too large.
    std::optional<double> overgrowth() const {
        for (const term_sizes& terms : terms_) {
            if (terms.peak > 2 * range_exponent) return 16;
            if (terms.growth() > settings_.growth_bits && !vanishing_step_)
                return std::max(1.0, static_cast<double>(terms.growth()) / order);
        }
        return {};
    }

    verdict expand(const T& t, int& patience) {
        vanishing_step_ =
            size_in_bits(h) < std::max(size_in_bits(t), span_size_) - std::min(settings_.bits / 2, 128);
        series_.begin(h);
        std::fill(terms_.begin(), terms_.end(), term_sizes{});
        note_sizes(0);
        bool defect_seen = false;
        for (order = 1;; series_.extend_others(order++)) {
            series_.extend_state(order);
            if (note_sizes(order))
                if (const std::optional<double> halvings = overgrowth()) return {false, -*halvings};
            const bool all_converged =
                order >= 4 && std::all_of(terms_.begin(), terms_.end(),
                                          [&](const term_sizes& terms) { return converged(terms); });
            const bool last = order == settings_.max_order;
            if (all_converged && (!defect_seen || last)) {
                if (const bit_size excess = saturation_excess(); excess > 0)
                    return {false, -static_cast<double>(excess)};
                if (defect_is_small()) return {true, next_doublings()};
                defect_seen = true; // the terms that matter may still come
                if (last)
                    return {false, -static_cast<double>(std::exchange(patience, std::min(2 * patience, 16)))};
            }
            if (looks_ahead_ && order == settings_.order / 8 && order >= 16 &&
                slowest_decay() < wanted_decay() - 0.25)
                return {false, slowest_decay() - wanted_decay()};
            if (last) return {false, std::min(-0.5, slowest_decay() - wanted_decay())};
        }
    }

    /// In bits per order.
    double wanted_decay() const { return static_cast<double>(settings_.tolerance_bits) / settings_.order; }
    double slowest_decay() const {
        double slowest = wanted_decay();
        for (const term_sizes& terms : terms_)
            if (!converged(terms))
                slowest = std::min(slowest, static_cast<double>(terms.peak - terms.tail()) /
                                                (order + 1 - terms.peak_order));
        return slowest;
    }

    /// By how many bits an argument such as that of exp(-t^2) moves too far for its function to be seen
    /// waking.
    bit_size saturation_excess() const {
        bit_size excess = -64;
        for (const node_id id : program_.saturating)
            for (int k = 1; k < order; ++k) {
                const bit_size over = series_.size(id, k) - std::max<bit_size>(series_.size(id, 0) - 2, 4);
                excess = std::max(excess, over > 0 ? (over + k - 1) / k : over / k);
            }
        return excess;
    }

    /// Sums the series, and compares their slope at the end with the model's rates there.
    bool defect_is_small() {
        for (node_id i = 0; i < program_.size; ++i) {
            std::tie(finish[i], slopes_[i]) = series_.at_end(i, order);
            if (!in_range(finish[i])) return false;
        }
        evaluate(finish);
        const bit_size slack = defect_slack(order);
        std::vector<bit_size> noise;
        for (node_id i = 0; i < program_.size; ++i) {
            const bit_size defect = size_in_bits(T(h * series_.value(program_.rates[i]) - slopes_[i]));
            if (defect == size_of_infinity) return false;
            if (defect <= negligible(terms_[i]) + slack || excused(terms_[i])) continue;
            // A rate that is a small difference of large terms is known no better than they are.
            if (noise.empty()) noise = scales();
            if (defect > size_in_bits(h) + noise[program_.rates[i]] - settings_.tolerance_bits + slack)
                return false;
        }
        return true;
    }

    /// Bits that cancel in a component's sum, as in a long step of a decay.
    bit_size cancelled_bits(std::size_t i) const {
        return terms_[i].peak - std::max(size_in_bits(finish[i]), size_in_bits(slopes_[i]));
    }

    bool cancels_too_much() const {
        for (std::size_t i = 0; i < program_.size; ++i)
            if (cancelled_bits(i) > settings_.growth_bits && terms_[i].peak_order > 1) return true;
        return false;
    }

    double next_doublings() const {
        double doublings = static_cast<double>(settings_.tolerance_bits) / order - wanted_decay();
        doublings = std::min({doublings, 4.0, -static_cast<double>(saturation_excess())});
        for (std::size_t i = 0; i < program_.size; ++i) {
            const bit_size strain = std::max(cancelled_bits(i), terms_[i].growth());
            if (2 * strain > settings_.growth_bits) doublings = std::min(doublings, -0.25);
            if (4 * strain > settings_.growth_bits) doublings = std::min(doublings, 0.5);
        }
        return doublings;
    }

    const series_program& program_;
    const taylor_settings& settings_;
    Series series_;
    bit_size span_size_;
    std::optional<T> max_step_;
    std::vector<term_sizes> terms_;
    std::vector<T> slopes_;
    std::vector<T> evaluated_;
    bool vanishing_step_ = false;
    /// A blind or a second attempt may be far too long, so it ends early if its first terms fall too slowly.
    bool looks_ahead_ = false;
};

} // namespace furiko::detail
