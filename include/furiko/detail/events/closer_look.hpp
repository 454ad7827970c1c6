#pragma once

#include <furiko/detail/events/sign_scan.hpp>
#include <furiko/detail/loop/adaptive_job.hpp>
#include <vector>

namespace furiko::detail {

/// Its watched functions' polynomials are fitted to their values, and are not their series.
template <class Stepper>
concept fitting_stepper = requires(Stepper& stepper, const typename Stepper::number& fraction) {
    stepper.watched_value_at(0, fraction);
};

/// A watched function whose sign was not certain all along a step.
template <scalar T>
struct scanned_function {
    std::size_t index;
    sign_scan<T> scan;
    typename sign_scan<T>::findings whole;
};

/// Tells where a shorter step would show a root much more sharply, or could settle a sign that is in doubt.
template <adaptive_stepper Stepper>
class closer_look {
public:
    using T = typename Stepper::number;
    using watch = scanned_function<T>;

    closer_look(Stepper& stepper, const adaptive_job& job)
        : stepper_(stepper), slack_(power_of_two<T>(4 - job.tolerance_bits)),
          last_bits_(std::min(slack_, power_of_two<T>(4 - job.line.bits))),
          guard_(job.has_guard_bits ? 256 : 1) {}

    /// The fraction of the step to try instead, if any. The step holds until `end`. That, the time elapsed
    /// and its resolution are in lengths of the step.
    std::optional<T> wanted(const std::vector<watch>& scans, const T& end, const T& elapsed,
                            const T& resolution) {
        std::optional<T> shorter;
        const auto consider = [&](const watch& each, const T& s, const T& limit, bool may_hide_pulse) {
            if (s <= resolution || s > limit || (shorter && s > *shorter)) return;
            if constexpr (fitting_stepper<Stepper>)
                if (!may_hide_pulse || !has_unseen_sign(each, s)) return;
            if (const std::optional<T> found = wanted_at(each, s, may_hide_pulse, elapsed)) shorter = found;
        };
        for (const watch& each : scans) {
            // A crossing may be at any place before its new sign is certain.
            T limit = end;
            for (const sign_change<T>& change : each.whole.changes)
                if (change.fraction <= end) limit = std::max(limit, change.next_certain);
            for (const auto& [s, may_hide_pulse] : each.whole.doubts)
                consider(each, s, may_hide_pulse ? limit : end, may_hide_pulse);
            for (const sign_change<T>& change : each.whole.changes)
                consider(each, change.fraction, end, false);
        }
        return shorter;
    }

private:
    /// Noise varies by less than this within a step that the control accepts.
    static constexpr int worthwhile_gain = 64;

    std::optional<T> wanted_at(const watch& each, const T& s, bool may_hide_pulse, const T& elapsed) {
        using std::abs;
        // A root is sharp enough if it is known to the tolerance. The effect of a pulse need not be small,
        // however brief it is.
        const T& slack = may_hide_pulse ? last_bits_ : slack_;
        const T& present = each.scan.uncertainty();
        T attainable = s * abs(each.scan.slope(s)) * slack;
        if (!(present > worthwhile_gain * guard_ * attainable)) return {};
        attainable += stepper_.uncertainty_at(each.index, s);
        // A short step's uncertainty is up to a few times that of a point, as it adds up more roundings.
        const bool can_settle = may_hide_pulse && abs(each.scan.value(s)) > 4 * attainable;
        if (!can_settle && !(present > worthwhile_gain * attainable)) return {};
        // The place comes to lie in the middle of this step, or near the start of the next.
        if (4 * s < 1) return clear_after(each, s);
        const T gap = gap_before(each.scan, s, attainable / present);
        return gap > (elapsed + s) * slack ? std::optional(T(s - gap)) : std::nullopt;
    }

    /// A fitted polynomial is no guide below its uncertainty, and its roots are sharpened in another way. So
    /// only the function's own value can call for a closer look.
    bool has_unseen_sign(const watch& each, const T& s) {
        return each.whole.changes.empty() && each.whole.side != 0 &&
               times_sign(stepper_.watched_value_at(each.index, s), -each.whole.side) >
                   4 * stepper_.uncertainty_at(each.index, s);
    }

    /// Twice s, or further on where a short step has a certain sign again. One that ended before that could
    /// not show the root, and the run would creep up to it.
    T clear_after(const watch& each, const T& s) {
        using std::abs;
        T end = 2 * s;
        while (32 * end < 1 && !(abs(each.scan.value(end)) > 16 * stepper_.uncertainty_at(each.index, end)))
            end *= 16;
        return end;
    }

    /// About as near before s as the sign is still certain, but no nearer than the given part of the way.
    static T gap_before(const sign_scan<T>& scan, const T& s, const T& least) {
        T gap = s / 16;
        while (gap > 16 * s * least && s - gap / 16 < s && !scan.is_unknown_at(s - gap / 16)) gap /= 16;
        return gap;
    }

    Stepper& stepper_;
    T slack_, last_bits_; ///< the relative errors to which roots are wanted, and possible pulses
    T guard_;             ///< guard bits place a simple root this much better than its uncertainty says
};

} // namespace furiko::detail
