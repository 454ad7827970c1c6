#pragma once

#include <furiko/detail/digits/proving/column_balls.hpp>
#include <furiko/detail/digits/proving/step_checker.hpp>

namespace furiko::detail {

/// What the threads of a proved run share.
struct proof_job {
    proof::problem posed;
    timeline line;
    /// A sample has this many components, and leaves out the parameters.
    std::size_t shown;
    std::size_t members = 1, axes = 0;
    /// Otherwise the samples are only bounded.
    bool shows_samples = true;
    bool shows_radii = false;
    /// For a run that can be repeated with more bits, or be checked instead.
    bool gives_up_early = false;
    std::uint64_t most_steps = UINT64_MAX;
    /// The caller's scalar holds values below 2^this.
    std::int64_t range = range_exponent;
    /// Only for a single member, whose samples then end with these columns.
    const column_balls* columns = nullptr;
    column_doubts* doubts = nullptr;
};

/// One member on its way through a segment: its point, its samples and its ending. Times are compared
/// exactly, since a step's bound holds only within the step.
class proved_member {
public:
    proved_member(const proof_job& job, step_checker& checker, member& own, std::size_t index,
                  const segment& part, sample_sink& sink)
        : m(own), point(proved_point::unpacked(own.state, job.posed.program->size, job.axes)), job_(job),
          checker_(checker), index_(index), part_(part), sink_(sink), reach_(checker.time().to(part.reach)) {}

    /// Takes a sample that is due now, and says whether the segment needs a further step.
    bool needs_step() {
        if (m.ending || waits_) return false;
        if (has_sample() && next_sample() == exactly(point.elapsed)) {
            std::vector<proof::ball> state;
            for (const proof::bound& radius : point.errors.radii())
                state.push_back({point.centre[state.size()], radius});
            take_sample(state);
        }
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

        const exact step_end = exactly(checker_.end());
        while (has_sample() && next_sample() < step_end) take_sample(checker_.state_at(next_sample()));
        // If the next segment has a sample within this step, it is the one to commit the step.
        waits_ = part_.next_sample && job_.line.distance_to(*part_.next_sample) < step_end;
        if (waits_) return;
        checker_.commit(point, finish);

        m.time = checker_.time().time_at(point.elapsed);
        m.next_step = next_guess;
        ++m.steps;
    }

    member& m;
    proved_point point;

private:
    void end(proof::obstacle why, outcome how) {
        point.obstacle = why;
        m.ending = how;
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
        std::vector<any_bits> x, radii;
        for (const auto& [middle, radius] : row) {
            point.sample_error = proof::larger(point.sample_error, radius);
            if (!isnan(middle)) point.sample_size = proof::larger(point.sample_size, proof::size_of(middle));
            x.push_back(middle);
            if (job_.shows_radii) radii.push_back(static_cast<any_bits>(radius));
        }
        if (job_.shows_samples) {
            m.last_sample_time = precise_time(part_.samples[samples_done_], job_.line.bits);
            if (job_.shows_radii) sink_.put_radii(std::move(radii));
            sink_.put(index_, part_.first_slot + samples_done_, m.last_sample_time, x);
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
