#pragma once

#include <furiko/detail/digits/proving/job.hpp>

namespace furiko::detail {

/// One member on its way through a segment: its point, its samples and its ending. Times are compared
/// exactly, since a step's bound holds only within the step.
class proved_member {
public:
    proved_member(const proof_job& job, step_checker& checker, member& own, std::size_t index,
                  const segment& part, sample_sink& sink)
        : m(own), point(proved_point::unpacked(own.state, job.posed.size(), job.axes)), job_(job),
          checker_(checker), index_(index), part_(part), sink_(sink), reach_(checker.time().to(part.reach)) {
        if (own.sides.size() == job.posed.duties.size()) point.sides = own.sides;
    }

    /// Empty once it has left its start.
    std::vector<exact_ball> start() const {
        return m.steps == 0 ? job_.start(index_) : std::vector<exact_ball>();
    }

    void put_down() {
        m.state = point.packed();
        m.sides = point.sides;
    }

    /// Takes a sample that is due now, and says whether the segment needs a further step.
    bool needs_step() {
        if (m.ending || waits_) return false;
        if (has_sample() && next_sample() == exactly(point.elapsed)) take_sample(point.box());
        if (point.elapsed == checker_.time().span()) {
            // The last step may have passed through several segments, of which a later one has the last
            // sample.
            if (!part_.next_sample) m.ending = outcome::finished;
            return false;
        }
        if (m.steps >= job_.most_steps) end(proof::obstacle::too_many_steps, outcome::unproved);
        const bool goes_on = point.elapsed < reach_ || has_sample();
        if (goes_on && m.steps >= part_.max_steps) m.ending = outcome::step_limit;
        return goes_on && !m.ending;
    }

    /// Takes the step that the checker has just accepted.
    void take_step(const any_bits& next_guess, const std::vector<any_bits>* finish = nullptr) {
        const proof::bound largest = proof::power_of_two(job_.range - 2);
        if (!(proof::largest(checker_.norms()) < largest))
            return end(proof::obstacle::run_fails, outcome::not_finite);
        // This leaves room for the radii at the end of the step, which may be larger than its reach.
        for (std::size_t i = 0; i < point.centre.size(); ++i)
            if (!(checker_.reach(i) * 0x1p27 < largest))
                return end(proof::obstacle::too_wide, outcome::unproved);

        if (job_.gives_up_when_loose && checker_.is_wide() && point.errors.is_loose())
            return end(proof::obstacle::too_wide, outcome::unproved);
        const exact step_end = exactly(checker_.end());
        while (has_sample() && next_sample() < step_end) take_sample(checker_.state_at(next_sample()));
        if (must_wait(step_end)) return;
        checker_.commit(point, finish);

        m.time = checker_.time().time_at(point.elapsed);
        m.next_step = next_guess;
        ++m.steps;
    }

    /// Returns false if it cannot tell what comes first, as far as that is needed.
    bool take_passage(proof::passage passed) {
        const any_bits reached =
            passed.is_last ? checker_.time().span() : exact_sum(point.elapsed, passed.length);
        const exact last = std::min(passed.is_last ? job_.line.span() : exact(reached), job_.line.span());
        const bool passes_end = !passed.is_last && last == job_.line.span();
        const int order = passes_end ? order_at(passed, last) : 1;
        if ((!passed.is_last && !passes_end && reached >= checker_.time().span()) ||
            is_ambiguous(passed, last, order)) {
            point.note({proof::obstacle::ambiguous_time, passed.surface});
            return false;
        }
        if (job_.gives_up_when_loose && passed.errors.is_loose() && is_coarse(passed)) {
            end(proof::obstacle::too_wide, outcome::unproved);
            return true;
        }
        while (has_sample() && next_sample() < last && has_reached(passed, next_sample()))
            take_sample(state_within(passed, order_at(passed, next_sample())));
        if (must_wait(last)) return true;

        if (order >= 0) list_hits(passed);
        const bool stops = passed.stops && order > 0;
        if (passes_end && !stops) end_within(passed, order);
        point.centre = std::move(passed.centre);
        point.errors = std::move(passed.errors);
        point.sides = std::move(passed.sides);
        point.elapsed = passes_end ? checker_.time().span() : reached;
        point.note({});
        if (point.line) point.line->radius = 0;
        m.time = stops ? passed.time.middle : checker_.time().time_at(point.elapsed);
        m.stalls = 0;
        ++m.steps;
        if (stops) m.ending = outcome::stopped;
        return true;
    }

    member& m;
    proved_point point;

private:
    void end(proof::obstacle why, outcome how) {
        point.obstacle = why;
        m.ending = how;
    }

    /// If the next segment has a sample within a step, it is the one to commit that step.
    bool must_wait(const exact& step_end) {
        return waits_ = part_.next_sample && job_.line.distance_to(*part_.next_sample) < step_end;
    }

    /// 1 if every solution has crossed at this distance, -1 if none has, and otherwise 0. One that crosses
    /// just then has.
    int order_at(const proof::passage& passed, const exact& distance) const {
        if (passed.exact_time) return distance >= job_.line.distance_to(*passed.exact_time) ? 1 : -1;
        const bits_scope scope(checker_.time().bits() + checker_.sharp_bits());
        return (proof::ball::of(job_.line.time_at(distance)) - passed.time).sign() * job_.line.direction();
    }

    /// Its errors are then no mere rounding, at any precision.
    static bool is_coarse(const proof::passage& passed) {
        proof::bound size = 0;
        for (const proof::ball& each : passed.before) size = proof::larger(size, each.most());
        return 256 * proof::largest(passed.errors.radii()) > size;
    }

    /// Whether every solution gets that far.
    bool has_reached(const proof::passage& passed, const exact& distance) const {
        return !passed.stops || order_at(passed, distance) < 0 ||
               passed.exact_time == job_.line.time_at(distance);
    }

    static proof::balls state_within(const proof::passage& passed, int order) {
        return order == 0  ? proof::hull(passed.before, passed.after)
               : order > 0 ? passed.after
                           : passed.before;
    }

    /// `at_end` is the order at the end of the run.
    bool is_ambiguous(const proof::passage& passed, const exact& last, int at_end) const {
        if (at_end == 0 && passed.stops) return true;
        if (!job_.needs_order) return false;
        const auto is_listed = [&](const proof::proved_hit& each) {
            return job_.posed.events[each.event].record;
        };
        if (at_end == 0 && (passed.resets || std::any_of(passed.hits.begin(), passed.hits.end(), is_listed)))
            return true;
        for (const exact& time : part_.samples.subspan(samples_done_)) {
            if (job_.line.distance_to(time) >= last) break;
            if ((passed.resets || passed.stops) && order_at(passed, job_.line.distance_to(time)) == 0)
                return true;
        }
        return false;
    }

    /// Cuts a passage short at the end of the run.
    void end_within(proof::passage& passed, int order) const {
        proof::bounds radii;
        for (const proof::ball& each : state_within(passed, order)) {
            passed.centre[radii.size()] = each.middle;
            radii.push_back(each.radius);
        }
        passed.errors = proof::error_set::around(radii);
        passed.errors.axes.resize(point.errors.axes.size());
        for (std::size_t i = 0; order <= 0 && i < passed.sides.size(); ++i)
            if (order < 0 || passed.sides[i] != point.sides[i])
                passed.sides[i] = order < 0 ? point.sides[i] : 0;
    }

    /// A stop is always listed, since its time has no other place for a radius.
    void list_hits(const proof::passage& passed) {
        for (const auto& [index, direction, state] : passed.hits) {
            const recorded_event& event = job_.posed.events[index];
            if (!event.record && !event.stop) continue;
            event_record& hit = m.events.emplace_back(event_record{index, direction, passed.time.middle, {}});
            for (std::size_t i = 0; i <= job_.shown; ++i) {
                const proof::ball& value = i < job_.shown ? state[i] : passed.time;
                note_sampled(value);
                if (i < job_.shown) hit.state.push_back(value.middle);
                hit.radii.push_back(static_cast<any_bits>(value.radius));
            }
        }
    }

    void note_sampled(const proof::ball& value) {
        point.sample_error = proof::larger(point.sample_error, value.radius);
        if (!isnan(value.middle))
            point.sample_size = proof::larger(point.sample_size, proof::size_of(value.middle));
    }

    bool has_sample() const { return samples_done_ < part_.samples.size(); }
    exact next_sample() const { return job_.line.distance_to(part_.samples[samples_done_]); }
    exact exactly(const any_bits& distance) const {
        return distance == checker_.time().span() ? job_.line.span() : exact(distance);
    }

    void take_sample(std::vector<proof::ball> row) {
        row.resize(job_.shown);
        if (job_.columns != nullptr)
            for (proof::ball& value : job_.columns->at(row, part_.samples[samples_done_], *job_.doubts))
                row.push_back(std::move(value));
        for (const proof::ball& value : row) note_sampled(value);
        if (job_.shows_samples) {
            m.last_sample_time = precise_time(part_.samples[samples_done_], job_.line.bits);
            put_balls(sink_, index_, part_.first_slot + samples_done_, m.last_sample_time, row,
                      job_.shows_radii);
        }
        ++samples_done_;
    }

    const proof_job& job_;
    step_checker& checker_;
    std::size_t index_;
    const segment& part_;
    sample_sink& sink_;
    any_bits reach_;
    std::size_t samples_done_ = 0;
    bool waits_ = false;
};

} // namespace furiko::detail
