#pragma once

#include <algorithm>
#include <furiko/detail/run/adaptive_job.hpp>
#include <furiko/detail/run/sign_scan.hpp>
#include <vector>

namespace furiko::detail {

/// The crossings of one proposed step, up to the first that ends it: a switch, an event that stops the run or
/// changes the state, or the edge of the model's domain.
template <adaptive_stepper Stepper>
class step_crossings {
public:
    using T = typename Stepper::number;

    using origin = typename sign_change<T>::origin;

    struct crossing : sign_change<T> {
        std::size_t index;
        T uncertainty;
    };

    /// In the order of time, and at one time in the order of the watched functions.
    std::vector<crossing> crossings;
    /// The fraction of the step at which it ends, if something ends it.
    std::optional<T> cut;
    /// The sides at the end of the step.
    std::vector<int> sides;
    /// The model is undefined right after the start.
    bool leaves_domain = false;

    step_crossings(Stepper& stepper, const adaptive_job& job)
        : stepper_(stepper), events_(job.events), direction_(job.line.direction()),
          slack_(power_of_two<T>(4 - job.tolerance_bits)), guard_(job.has_guard_bits ? 256 : 1) {}

    bool is_event(std::size_t index) const { return index < events_.size(); }
    bool fires(const crossing& each) const {
        if (!is_event(each.index)) return false;
        const int wanted = events_[each.index].direction;
        return wanted == 0 || wanted == each.sign * direction_;
    }
    bool changes_state(const crossing& each) const {
        return fires(each) && events_[each.index].changes_state();
    }

    /// For a step that has nothing to watch.
    void clear() {
        crossings.clear();
        cut.reset();
        leaves_domain = false;
    }

    void find(const std::vector<int>& first_sides) {
        clear();
        scans_.clear();
        sides = first_sides;
        for (std::size_t i = 0; i < sides.size(); ++i) {
            const int sign = stepper_.certain_sign(i);
            const bool is_resting_now = is_resting(sides[i]);
            const bool is_beyond = sign * sides[i] < 0;
            // One that rests a rounding error beyond its surface has crossed only if it moves further out.
            if (sign == 0 || (is_beyond && is_resting_now && can_come_back(stepper_.watched(i), sign))) {
                scan(i);
            } else if (is_beyond) { // it jumped, or crossed too slowly for a step to show it
                const auto from = is_resting_now ? origin::resting : origin::clear;
                crossings.push_back({{T(0), sign, from}, i, T(0)});
            } else {
                sides[i] = sign;
            }
        }
        for (const crossing& each : crossings) note_cut(each);
        for (bounded_polynomial<T>& guard : stepper_.guards()) keep_within(std::move(guard));

        for (const crossing& each : crossings) sides[each.index] = each.sign;
        const bool switches = cut && flips_switch();
        for (const watch& each : scans_) collect(each, switches);
        std::stable_sort(crossings.begin(), crossings.end(), [](const crossing& a, const crossing& b) {
            return a.fraction < b.fraction || (a.fraction == b.fraction && a.index < b.index);
        });
    }

    /// The fraction of the step to try instead, if a shorter step would show a root much more sharply. The
    /// arguments are the time elapsed and its resolution, in lengths of this step.
    std::optional<T> closer_look(const T& elapsed, const T& resolution) {
        using std::abs;
        std::optional<T> shorter;
        for (const watch& each : scans_) {
            std::vector<T> places = each.whole.doubts;
            for (const sign_change<T>& change : each.whole.changes) places.push_back(change.fraction);
            for (const T& s : places) {
                if (s <= resolution || (cut && s > *cut) || (shorter && s > *shorter)) continue;
                // A root is sharp enough if it is known as well as the fraction itself can be.
                const T& present = each.scan.uncertainty();
                T attainable = s * abs(each.scan.slope(s)) * slack_;
                if (!(present > worthwhile_gain * guard_ * attainable)) continue;
                attainable += stepper_.uncertainty_at(each.index, s);
                if (!(present > worthwhile_gain * attainable)) continue;
                // The place comes to lie in the middle of this step, or near the start of the next.
                if (4 * s < 1)
                    shorter = 2 * s;
                else if (const T gap = gap_before(each.scan, s, attainable / present);
                         gap > (elapsed + s) * slack_)
                    shorter = s - gap;
            }
        }
        return shorter;
    }

private:
    /// Noise varies by less than this within a step that the control accepts.
    static constexpr int worthwhile_gain = 64;

    struct watch {
        std::size_t index;
        sign_scan<T> scan;
        typename sign_scan<T>::findings whole;
    };

    /// A polynomial that is too uncertain to show the function's sign still tells which way it sets out.
    static bool can_come_back(const bounded_polynomial<T>& function, int sign) {
        using std::abs;
        return abs(function.terms[0]) > function.uncertainty || sign_of(function.terms[1]) == -sign;
    }

    void scan(std::size_t i) {
        sign_scan<T> scan(stepper_.watched(i), sides[i], is_event(i) && events_[i].changes_state());
        auto whole = scan.up_to(1);
        // No later step can confirm a crossing at the very end of the run.
        if (const int old = sign_of_side(whole.side); stepper_.reaches_end() && is_event(i) &&
                                                      scan.is_unknown_at(1) && scan.is_steep_at_end() &&
                                                      whole.side == old && old * sign_of(scan.slope(1)) < 0)
            whole.changes.push_back({T(1), -old, origin::clear, T(1)});
        for (const sign_change<T>& change : whole.changes) note_cut({change, i, T(0)});
        scans_.push_back({i, std::move(scan), std::move(whole)});
    }

    /// About as near before s as the sign is still certain, but no nearer than the given part of the way.
    static T gap_before(const sign_scan<T>& scan, const T& s, const T& least) {
        T gap = s / 16;
        while (gap > 16 * s * least && s - gap / 16 < s && !scan.is_unknown_at(s - gap / 16)) gap /= 16;
        return gap;
    }

    void note_cut(const crossing& each) {
        const bool ends_step =
            !is_event(each.index) || changes_state(each) || (fires(each) && events_[each.index].stop);
        if (ends_step && (!cut || each.fraction < *cut)) cut = each.fraction;
    }

    /// The step ends at the edge. Whether the model goes on from there is for the next step to find.
    void keep_within(bounded_polynomial<T> guard) {
        const T first = guard.terms[0];
        const sign_scan<T> scan(std::move(guard), 1, false);
        const auto changes = scan.up_to(cut.value_or(1)).changes;
        if (changes.empty()) return;
        cut = changes[0].fraction;
        leaves_domain = *cut == 0 || (changes[0].last_certain == 0 && first <= 0);
    }

    /// The crossing that lies at the cut, to within its uncertainty. It is the one after the certain ones.
    const sign_change<T>* tie(const watch& each, std::size_t certain) const {
        if (certain >= each.whole.changes.size()) return nullptr;
        const sign_change<T>& next = each.whole.changes[certain];
        if (!cut) return &next;
        if (next.fraction <= *cut) return &next;
        return next.last_certain <= *cut && each.scan.is_unknown_at(*cut) && next.from == origin::clear
                   ? &next
                   : nullptr;
    }

    bool flips_switch() const {
        return std::any_of(scans_.begin(), scans_.end(), [&](const watch& each) {
            return !is_event(each.index) && !stepper_.traits(each.index).reads_switch &&
                   tie(each, 0) != nullptr;
        });
    }

    /// Beyond a switch the polynomial of a function that reads it is no longer true, as that of |x| is not.
    /// So its tie waits for the next step.
    void collect(const watch& each, bool switches) {
        auto found = cut ? each.scan.up_to(*cut) : each.whole;
        sides[each.index] = found.side;
        const T& uncertainty = each.scan.uncertainty();
        for (const sign_change<T>& change : found.changes)
            crossings.push_back({change, each.index, uncertainty});
        const sign_change<T>* last = tie(each, found.changes.size());
        if (last == nullptr || (switches && stepper_.traits(each.index).reads_switch)) return;
        crossings.push_back({*last, each.index, uncertainty});
        crossings.back().fraction = *cut;
        sides[each.index] = resting_on(last->sign);
    }

    Stepper& stepper_;
    const std::vector<recorded_event>& events_;
    int direction_;
    T slack_; ///< the relative error to which roots are wanted
    T guard_; ///< guard bits place a simple root this much better than its uncertainty says
    std::vector<watch> scans_;
};

} // namespace furiko::detail
