#pragma once

#include <algorithm>
#include <furiko/detail/events/closer_look.hpp>
#include <furiko/detail/events/grazes.hpp>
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
    /// How long after the start the crossings of an event, and of a switch, are first in doubt.
    std::optional<T> doubtful_event, doubtful_switch;

    step_crossings(Stepper& stepper, const adaptive_job& job, const elapsed_time<T>& time,
                   event_changes<T>& changes)
        : stepper_(stepper), events_(job.events), direction_(job.line.direction()),
          closer_look_(stepper, job), grazes_(stepper, job, time, changes) {}

    bool is_event(std::size_t index) const { return index < events_.size(); }
    bool fires(const crossing& each) const {
        if (!is_event(each.index) || !events_[each.index].fires_on_crossing) return false;
        const int wanted = events_[each.index].direction;
        return wanted == 0 || wanted == each.sign * direction_;
    }
    bool changes_state(const crossing& each) const {
        return fires(each) && events_[each.index].changes_state();
    }

    /// The event or the switch that ends the step, if one does.
    std::optional<std::size_t> cause_of_cut() const {
        for (const crossing& each : crossings)
            if (ends_step(each)) return each.index;
        return {};
    }

    /// For a step that has nothing to watch.
    void clear() {
        crossings.clear();
        cut.reset();
        leaves_domain = false;
    }

    /// Before the first look at a step, which has this many before it.
    void begin(const step_start<T>& start, std::uint64_t steps) {
        doubtful_event.reset();
        doubtful_switch.reset();
        grazes_.begin(start, steps);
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
                follow(i, scan_of(i));
            } else if (is_beyond) {
                cross_at_start(i, sign);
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

    /// The fraction of the step to try instead, if it does not show the crossings well enough. The arguments
    /// are the time elapsed and its resolution, in lengths of this step.
    std::optional<T> better_fraction(const T& elapsed, const T& resolution) {
        if (std::optional<T> shorter = closer_look_.wanted(scans_, cut.value_or(1), elapsed, resolution))
            return shorter;
        if constexpr (fitting_stepper<Stepper>)
            if (cut && stepper_.is_too_long_to_cut(*cut)) return T(1) / 4;
        return {};
    }

private:
    using watch = scanned_function<T>;

    /// A polynomial that is too uncertain to show the function's sign still tells which way it sets out.
    static bool can_come_back(const bounded_polynomial<T>& function, int sign) {
        using std::abs;
        return abs(function.terms[0]) > function.uncertainty || sign_of(function.terms[1]) == -sign;
    }

    /// It has jumped, or crossed too slowly for a step to show it, unless it is in the middle of a touch.
    void cross_at_start(std::size_t i, int sign) {
        if (is_event(i) && !is_resting(sides[i]))
            if (sign_scan<T> scan = scan_of(i); scan.overlooks(0, sides[i]))
                return follow(i, std::move(scan));
        crossings.push_back({{T(0), sign, is_resting(sides[i]) ? origin::resting : origin::clear}, i, T(0)});
    }

    sign_scan<T> scan_of(std::size_t i) {
        std::function<T(const T&)> itself;
        if constexpr (fitting_stepper<Stepper>)
            itself = [this, i](const T& s) { return stepper_.watched_value_at(i, s); };
        sign_scan<T> scan(stepper_.watched(i), sides[i], is_event(i) && events_[i].changes_state(),
                          std::move(itself));
        const std::optional<T> doubt = grazes_.examine(i, scan, sides[i]);
        const bool is_switch = !is_event(i) || events_[i].ends_detour;
        const bool matters = is_event(i) && events_[i].fires_on_crossing &&
                             (events_[i].changes_state() || events_[i].stop || events_[i].record);
        if (doubt && (matters || is_switch)) {
            std::optional<T>& first = matters ? doubtful_event : doubtful_switch;
            if (const T after = *doubt * stepper_.length(); !first || after < *first) first = after;
        }
        return scan;
    }

    void follow(std::size_t i, sign_scan<T> scan) {
        auto whole = scan.up_to(1);
        // No later step can confirm a crossing at the very end of the run.
        if (const int old = sign_of_side(whole.side); stepper_.reaches_end() && is_event(i) &&
                                                      scan.is_unknown_at(1) && scan.is_steep_at_end() &&
                                                      whole.side == old && old * sign_of(scan.slope(1)) < 0)
            whole.changes.push_back({T(1), -old, origin::clear, T(1)});
        for (const sign_change<T>& change : whole.changes) note_cut({change, i, T(0)});
        scans_.push_back({i, std::move(scan), std::move(whole)});
    }

    bool ends_step(const crossing& each) const {
        return !is_event(each.index) || changes_state(each) ||
               (fires(each) && (events_[each.index].stop || events_[each.index].ends_detour));
    }
    void note_cut(const crossing& each) {
        if (ends_step(each) && (!cut || each.fraction < *cut)) cut = each.fraction;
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
    closer_look<Stepper> closer_look_;
    grazes<Stepper> grazes_;
    std::vector<watch> scans_;
};

} // namespace furiko::detail
