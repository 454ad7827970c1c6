#pragma once

#include <algorithm>
#include <functional>
#include <furiko/detail/methods/stepper.hpp>
#include <furiko/detail/methods/taylor/polynomial.hpp>
#include <vector>

namespace furiko::detail {

// A function's side is 1 or -1 once it has had that sign for certain, and 0 until it has had any. It is 2 or
// -2 while the function rests on its surface: it belongs to that side, but has not been seen to leave zero
// since.
constexpr int resting_on(int sign) { return 2 * sign; }
constexpr bool is_resting(int side) { return side == 2 || side == -2; }
constexpr int sign_of_side(int side) { return side > 0 ? 1 : side < 0 ? -1 : 0; }

/// A watched function passes from one certain sign to the other.
template <scalar T>
struct sign_change {
    /// How it stood before: clear of the surface, or resting on it. From there it may have made a bounce too
    /// small for a certain sign.
    enum class origin { clear, resting, faint_bounce };

    T fraction;
    int sign; ///< the new one
    origin from = origin::clear;
    T last_certain = 0; ///< the old sign is certain here, or this is 0
    T next_certain = 0; ///< the new one is certain here, or this is 0
};

/// Follows the sign of one function along a step. Only certain signs count, so a function that touches zero
/// or sinks into its own rounding has not crossed.
template <scalar T>
class sign_scan {
public:
    /// A place where the sign is unknown.
    struct doubt {
        T fraction;
        /// The polynomial turns there, or has gone to the other side since the start.
        bool may_hide_pulse;
    };

    struct findings {
        std::vector<sign_change<T>> changes;
        int side;
        std::vector<doubt> doubts{};
    };

    /// `bounces` is for a function whose event may have turned it back at the start of the step. If the
    /// polynomial was only fitted to values of the function, `itself` gives those.
    sign_scan(bounded_polynomial<T> function, int side, bool bounces, std::function<T(const T&)> itself = {})
        : terms_(std::move(function.terms)), uncertainty_(std::move(function.uncertainty)), side_(side),
          bounces_(bounces), itself_(std::move(itself)) {
        using std::abs;
        while (terms_.size() > 2 && terms_.back() == 0) terms_.pop_back();
        T norm = 0;
        for (const T& term : terms_) norm += abs(term);
        if (!(norm > uncertainty_ && is_finite(norm))) return;
        roots_.emplace(terms_, uncertainty_);
        ends_ = roots_->pieces();
        ends_.insert(ends_.begin(), T(0));
    }

    const T& uncertainty() const { return uncertainty_; }
    T value(const T& s) const { return horner(terms_, s); }
    T slope(const T& s) const { return roots_ ? roots_->slope(s) : T(0); }
    T bend(const T& s) const { return roots_ ? roots_->bend(s) : T(0); }
    bool is_zero() const { return horner_of_sizes(terms_, T(1)) == 0; }
    const std::vector<T>& ends() const { return ends_; }
    bool is_unknown_at(const T& s) const {
        using std::abs;
        return !(abs(value(s)) > uncertainty_);
    }
    /// Whether the polynomial is so steep at its end that it must be on its way through zero.
    bool is_steep_at_end() const {
        using std::abs;
        return abs(slope(T(1))) > uncertainty_ * static_cast<T>(16 * terms_.size());
    }

    /// Between these fractions, a function that comes from the side which it has at `high` only touches zero.
    void overlook(const T& low, const T& high) {
        touches_.push_back({low, high, sign_of(value(high))});
        for (const T& end : {low, high})
            // NOLINTNEXTLINE(misc-redundant-expression): the check misreads a rewritten <=>
            if (end > 0 && end < 1) ends_.insert(std::upper_bound(ends_.begin(), ends_.end(), end), end);
    }
    bool overlooks(const T& s, int side) const {
        return std::any_of(touches_.begin(), touches_.end(), [&](const touch& each) {
            return side == each.side && s > each.low && s < each.high;
        });
    }

    /// What is certain from the step up to `limit`.
    findings up_to(const T& limit) const {
        using origin = typename sign_change<T>::origin;
        findings found{{}, side_};
        T low = 0, last_certain = 0;
        for (const T& end : ends_) {
            const T s = std::min(end, limit);
            if (overlooks(s, found.side)) continue;
            const int old = sign_of_side(found.side);
            const int sign = certain_sign(s, found.side);
            if (sign == 0 && s > 0) {
                const bool is_beyond =
                    sign_of(value(last_certain)) == found.side && sign_of(value(s)) == -found.side;
                found.doubts.push_back({s, is_beyond || roots_->is_level_at(s)});
            }
            if (sign * old < 0) {
                const origin from = is_resting(found.side) ? origin::resting : origin::clear;
                found.changes.push_back(
                    {root(found.doubts, last_certain, low, s), sign, from, last_certain, s});
                // One that leaves its surface and comes back has crossed only then, however faint the
                // excursion.
                if (from == origin::resting)
                    found.changes.back().fraction =
                        std::clamp(end_of_bounce().value_or(0), found.changes.back().fraction, s);
                if (itself_) sharpen(found.changes.back());
            }
            if (sign != 0) {
                found.side = sign;
                last_certain = s;
            }
            if (sign_of(value(s)) == sign_of_side(found.side)) low = s;
            if (s == limit) break;
        }
        const bool has_left =
            found.changes.empty() ? !is_resting(found.side) : found.changes[0].from == origin::clear;
        if (bounces_ && !has_left)
            if (const std::optional<T> back = end_of_bounce(); back && *back <= limit) {
                if (found.changes.empty()) found.side = -sign_of_side(side_);
                found.changes.resize(std::max<std::size_t>(found.changes.size(), 1));
                found.changes[0] = {*back, -sign_of_side(side_), origin::faint_bounce};
            }
        return found;
    }

private:
    struct touch {
        T low, high;
        int side;
    };

    /// A turning point at which the polynomial vanishes is a multiple root, which Newton's method finds
    /// slowly.
    T root(const std::vector<doubt>& doubts, const T& last_certain, const T& low, const T& high) const {
        for (const auto& [s, may_hide_pulse] : doubts)
            if (s > last_certain && s >= low && horner_or_zero(terms_, s) == 0) return s;
        return roots_->crossing(low, high);
    }

    /// Near a multiple root a fitted polynomial is all error, though the function is not. Bisection then
    /// finds where the function itself takes its new sign, so that the next step does not find the same root
    /// again.
    void sharpen(sign_change<T>& change) const {
        using std::abs;
        const auto has_crossed = [&](const T& s) { return times_sign(itself_(s), change.sign) >= 0; };
        T low = change.last_certain, high = change.next_certain;
        // Over this bracket the slope of a simple root is nearly constant, so its error is that of the
        // values.
        if (2 * abs(slope(change.fraction) * (high - low)) > abs(value(high) - value(low))) return;
        (has_crossed(change.fraction) ? high : low) = change.fraction;
        for (int round = 0; round < bits_of<T>(); ++round) {
            const T middle = (low + high) / 2;
            (has_crossed(middle) ? high : low) = middle;
        }
        change.fraction = high;
    }

    /// A function that starts on its surface may start a rounding error beyond it. That is no sign yet.
    int certain_sign(const T& s, int side) const {
        const T now = value(s);
        const int sign = sign_of(now);
        if (!(times_sign(now, sign) > uncertainty_)) return 0;
        const bool is_on_surface = side == 0 || is_resting(side);
        const bool moves_out = times_sign(T(now - terms_[0]), sign) > uncertainty_;
        return !is_on_surface || sign == sign_of_side(side) || moves_out ? sign : 0;
    }

    /// Where the function is back at its first value. A height may drown in the rounding of the floor's
    /// position long before the speed does, which this needs.
    std::optional<T> end_of_bounce() const {
        const int sign = sign_of_side(side_);
        if (sign_of(terms_[1]) != sign) return {};
        const root_finder<T> rise({terms_.begin() + 1, terms_.end()}, T(0));
        T low = 0;
        for (const T& end : rise.pieces()) {
            if (sign_of(rise.value(end)) == -sign) return rise.crossing(low, end);
            low = end;
        }
        return {};
    }

    std::vector<T> terms_;
    T uncertainty_;
    int side_;
    bool bounces_;
    std::function<T(const T&)> itself_;
    std::optional<root_finder<T>> roots_;
    std::vector<T> ends_; ///< between two of them the sign changes at most once
    std::vector<touch> touches_;
};

} // namespace furiko::detail
