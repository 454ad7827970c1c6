#pragma once

#include <furiko/detail/digits/proof/anchors.hpp>
#include <furiko/detail/digits/proof/interpolation.hpp>
#include <furiko/detail/digits/proof/pose.hpp>
#include <furiko/detail/digits/proving/runner.hpp>
#include <furiko/detail/digits/segments.hpp>
#include <furiko/detail/digits/waiting_samples.hpp>

namespace furiko::detail {

/// put(member, first, count) gives the observers `count` samples of a member, from number `first` on.
inline void deliver_interpolated(std::size_t members, std::span<const exact> times, const processes& everyone,
                                 executor& local, observer_list& observers,
                                 const std::function<void(std::size_t, std::size_t, std::size_t)>& put) {
    for (std::size_t first = 0; first < times.size(); first += observers.capacity()) {
        const auto part = times.subspan(first, std::min(observers.capacity(), times.size() - first));
        observers.open(part.size());
        const auto own = everyone.own_share(members);
        local.for_each(own.second - own.first,
                       [&](std::size_t i) { put(own.first + i, first, part.size()); });
        observers.deliver(part, {}, everyone);
    }
}

/// A pass whose members are `proved_point`s.
struct proved_progress : pass_progress {
    /// Over all samples so far.
    any_bits sample_error{}, sample_size{};
    std::uint64_t interpolated = 0; ///< segments
};

/// Takes a proved pass through one segment after another. While a line of starts is thin, it proves a few
/// anchors, and bounds how far the members are from the polynomial through them.
class proved_pass {
public:
    proved_pass(const digits_problem& problem, executor& everyone, executor& local, observer_list& observers)
        : problem_(problem), posed_(proof::pose(problem.written, 64)), size_(problem.system.size()),
          everyone_(everyone), local_(local), observers_(observers) {
        if (problem.columns)
            columns_.emplace(*problem.columns, problem.line().from, problem.balls_at(0, 64), problem.range);
    }

    /// Of the present pass.
    column_doubts doubts;

    static constexpr int highest_bits = max_bits - proof_guard::arithmetic;

    const proof::problem& posed() const { return posed_; }

    /// Before a pass that starts with these bits, or goes on.
    void prepare(int bits) {
        if (posed_.has_remainders) posed_ = proof::pose(problem_.written, bits + proof_guard::arithmetic);
    }

    proved_progress begin(int bits) {
        prepare(bits);
        proved_progress made;
        // Lemma 13 needs a full matrix, and the same constants for all solutions.
        if (problem_.interpolate && problem_.line_bits > 0 && size_ <= proof::most_full &&
            !posed_.has_remainders)
            made.degree = anchor_line::after(0, problem_.count);
        start(made, bits);
        return made;
    }

    /// Runs a segment, at the end of which `final_bits` are enough. Returns the bits that it used, or throws
    /// `segment_given_up`.
    int advance(proved_progress& pass, timeline line, int final_bits, bool shown, std::uint64_t most_steps) {
        line.bits = std::min(std::max(line.bits, bits_to_tell_apart(problem_, pass)), highest_bits);
        const std::vector<exact> times = problem_.run.samples.within(
            problem_.line(), pass.samples_done, problem_.line().distance_to(line.until), SIZE_MAX);
        pass.samples_done += times.size();
        ++pass.segment;
        proof_job job{.posed = posed_,
                      .line = line,
                      .start =
                          [&](std::size_t i) {
                              const exact position = pass.degree == 0
                                                         ? exact(i)
                                                         : anchor_line::position(problem_.count, pass.degree,
                                                                                 static_cast<int>(i));
                              return problem_.balls_at(position, working_bits());
                          },
                      .shown = size_,
                      .members = problem_.count,
                      .shows_samples = shown,
                      .shows_radii = problem_.count == 1,
                      .gives_up_early = true,
                      .needs_order = true,
                      .most_steps = most_steps,
                      .range = problem_.range,
                      .columns = columns_ ? &*columns_ : nullptr,
                      .doubts = &doubts,
                      .watched = problem_.is_single ? &problem_.run : nullptr};
        while (pass.degree > 0)
            if (advance_anchors(pass, job, final_bits, times)) return line.bits;

        everyone_.use(proving_runners(job));
        observer_list nobody;
        for (member& m : pass.members) m.state = at_segment_start(m).packed();
        waiting_samples held; // a segment that is given up must have shown none
        advance_members(pass.members, line, times, everyone_,
                        !shown               ? nobody
                        : problem_.is_single ? held
                                             : observers_);
        held.hand_samples_to(observers_);
        for (const member& m : pass.members) {
            const proved_point point = point_of(m);
            note_samples(pass, point.sample_error, point.sample_size);
        }
        return job.line.bits;
    }

    proved_point point_of(const member& m) const { return proved_point::unpacked(m.state, size_); }

    /// The state and the columns of a member that an event has stopped.
    proof::balls last_row(const member& m, int bits) {
        const bits_scope scope(proof_guard::working_bits(bits));
        proof::balls row = point_of(m).box();
        if (columns_)
            for (proof::ball& value :
                 columns_->at(row, exact(m.time), doubts, proof::bound(m.events.back().radii.back())))
                row.push_back(std::move(value));
        return row;
    }

    /// Replaces the anchors by those of another degree, or for 0 by the members.
    void redistribute(proved_progress& pass, int degree, int bits) const {
        if (pass.degree == 0) return;
        const int old_degree = std::exchange(pass.degree, degree);
        // The line may have been too wide from the start.
        if (pass.members[0].steps == 0) {
            const std::optional<outcome> ending = pass.members[0].ending;
            start(pass, bits);
            for (member& m : pass.members) m.ending = ending;
            return;
        }

        const bits_scope scope(blend_bits(bits));
        const proof::interpolation through(positions(old_degree));
        const proved_point first = point_of(pass.members[0]);
        std::vector<std::vector<any_bits>> centres;
        std::vector<proof::error_set> errors;
        for (const member& m : pass.members) {
            proved_point point = point_of(m);
            centres.push_back(std::move(point.centre));
            errors.push_back(std::move(point.errors));
        }
        const proof::bounds spread = first.line->spread.radii();
        const std::vector<exact> places = positions(degree);
        std::vector<member> made(places.size(), pass.members[0]);
        // The first anchor stays, since it follows the whole line.
        for (std::size_t j = degree == 0 ? 0 : 1; j < made.size(); ++j) {
            const std::vector<proof::ball> weights = through.weights(places[j]);
            proof::bounds rest;
            for (std::size_t i = 0; i < size_; ++i) {
                proof::bound size = 0;
                for (const std::vector<any_bits>& centre : centres)
                    size = proof::larger(size, proof::size_of(centre[i]));
                rest.push_back(first.line->interpolation_error(spread[i], old_degree) +
                               proof::interpolation::blend_error(weights, size));
            }
            made[j].state =
                proved_point{proof::interpolation::blend(weights, centres),
                             proof::error_set::sum_of(errors, proof::interpolation::sizes_of(weights), rest)}
                    .packed();
        }
        pass.members = std::move(made);
    }

    static void note_samples(proved_progress& pass, const proof::bound& error, const proof::bound& size) {
        pass.sample_error = static_cast<any_bits>(proof::larger(proof::bound(pass.sample_error), error));
        pass.sample_size = static_cast<any_bits>(proof::larger(proof::bound(pass.sample_size), size));
    }

    bool is_plausible(const proved_progress& pass) const {
        if (pass.degree < 0 || pass.degree > 48 || (pass.degree > 0 && problem_.line_bits == 0)) return false;
        if (pass.members.size() !=
            (pass.degree == 0 ? problem_.count : static_cast<std::size_t>(pass.degree) + 1))
            return false;
        return std::all_of(pass.members.begin(), pass.members.end(), [&](const member& m) {
            const auto is_ours = [&](const event_record& hit) {
                return hit.index < posed_.events.size() && hit.radii.size() == size_ + 1;
            };
            return std::all_of(m.events.begin(), m.events.end(), is_ours) &&
                   (m.ending != outcome::stopped || !m.events.empty()) &&
                   m.state.size() ==
                       proved_point::packed_size(size_, 0, pass.degree > 0 && &m == pass.members.data());
        });
    }

private:
    /// The radius of a product of balls may be twice what it need be, and a weight has up to 50 factors.
    static int blend_bits(int bits) { return proof_guard::working_bits(bits) + 64; }

    /// Of the anchors, or for degree 0 of the members.
    std::vector<exact> positions(int degree) const {
        std::vector<exact> all;
        for (std::size_t i = 0; degree == 0 && i < problem_.count; ++i) all.emplace_back(i);
        for (int j = 0; degree > 0 && j <= degree; ++j)
            all.push_back(anchor_line::position(problem_.count, degree, j));
        return all;
    }

    void start(proved_progress& pass, int bits) const {
        const bits_scope scope(proof_guard::working_bits(std::max(bits, problem_.line_bits + distinct_bits)));
        pass.members.clear();
        for (const exact& position : positions(pass.degree)) {
            proved_point point = proved_point::at(problem_.balls_at(position, working_bits()));
            if (pass.degree > 0 && pass.members.empty()) {
                point.line = {{size_}, proof::power_of_two(range_exponent / 2)};
                // Only one component differs along the line, by an offset that may have been rounded.
                const std::vector<exact_ball> first = problem_.balls_at(0, 64),
                                              last = problem_.balls_at(problem_.count - 1, 64);
                for (std::size_t i = 0; i < size_; ++i)
                    point.line->spread.axes.push_back(proof::size_above(
                        abs(last[i].centre - first[i].centre) + last[i].radius - first[i].radius));
            }
            pass.members.push_back({point.packed(), precise_time(problem_.line().from, bits)});
        }
    }

    /// Each segment is a run of its own, which counts its time and its samples afresh.
    proved_point at_segment_start(const member& m) const {
        proved_point point = point_of(m);
        point.elapsed = 0;
        point.sample_error = point.sample_size = 0;
        if (point.line) point.line->peak = proof::largest(point.line->spread.radii());
        return point;
    }

    /// Two threads can then share three anchors evenly.
    static std::array<segment, 2> halves_of(const timeline& line, std::span<const exact> times) {
        const exact half = line.span() / 2;
        const auto early = static_cast<std::size_t>(std::count_if(
            times.begin(), times.end(), [&](const exact& time) { return line.distance_to(time) <= half; }));
        const std::optional<exact> next = early < times.size() ? std::optional(times[early]) : std::nullopt;
        return {segment{line.time_at(half), times.first(early), 0, next},
                segment{line.until, times.subspan(early), early, {}}};
    }

    /// If the anchors fail, or are too few for this segment, it changes to more of them and returns false.
    bool advance_anchors(proved_progress& pass, proof_job job, int final_bits, std::span<const exact> times) {
        std::vector<member> moved = pass.members;
        for (member& m : moved) m.state = at_segment_start(m).packed();
        revive(moved, job.line.from, job.line.bits);
        std::vector<std::vector<std::vector<any_bits>>> sampled(
            times.size(), std::vector<std::vector<any_bits>>(moved.size()));
        calling_sink keep([&](std::size_t j, std::size_t slot, const any_bits&, std::span<const any_bits> x) {
            sampled[slot][j].assign(x.begin(), x.end());
        });
        job.members = moved.size();
        local_.use(proving_runners(job));
        local_.advance(moved, halves_of(job.line, times), keep);

        const proved_point first = point_of(moved[0]);
        const proof::bound allowed =
            proof::power_of_two(std::min<bit_size>(largest_size(first.centre), 0) - final_bits);
        const bool all_finished = std::all_of(moved.begin(), moved.end(),
                                              [](const member& m) { return m.ending == outcome::finished; });
        int degree = all_finished ? pass.degree : 0;
        while (degree > 0 && !(first.line->interpolation_error(first.line->peak, degree) <= allowed))
            degree = anchor_line::after(degree, problem_.count);
        if (degree != pass.degree) {
            redistribute(pass, degree, job.line.bits);
            return false;
        }
        pass.members = std::move(moved);
        ++pass.interpolated;
        if (!times.empty()) interpolate_samples(pass, job, times, sampled);
        return true;
    }

    void interpolate_samples(proved_progress& pass, const proof_job& job, std::span<const exact> times,
                             const std::vector<std::vector<std::vector<any_bits>>>& sampled) {
        const int caller_bits = working_bits();
        const bits_scope scope(blend_bits(job.line.bits));
        const proof::interpolation through(positions(pass.degree));
        proof::bound error = 0, size = 0;
        for (const member& m : pass.members) {
            const proved_point point = point_of(m);
            error = proof::larger(error, point.sample_error);
            size = proof::larger(size, point.sample_size);
        }
        const proof::line_of_starts line = *point_of(pass.members[0]).line;
        const proof::bound remainder = line.interpolation_error(line.peak, pass.degree);
        for (std::size_t i = 0; i < problem_.count; ++i) {
            const std::vector<proof::ball> weights = through.weights(i);
            proof::bound lebesgue = 0;
            for (const proof::bound& each : proof::interpolation::sizes_of(weights)) lebesgue += each;
            note_samples(
                pass,
                proof::up(lebesgue * error + remainder + proof::interpolation::blend_error(weights, size)),
                proof::up(lebesgue * size));
        }
        if (!job.shows_samples) return;

        const bits_scope callers(caller_bits);
        deliver_interpolated(problem_.count, times, everyone_, local_, observers_,
                             [&](std::size_t i, std::size_t first, std::size_t count) {
                                 const bits_scope precise(blend_bits(job.line.bits));
                                 const std::vector<proof::ball> weights = through.weights(i);
                                 for (std::size_t slot = 0; slot < count; ++slot)
                                     observers_.put(
                                         i, slot, any_bits(),
                                         proof::interpolation::blend(weights, sampled[first + slot]));
                             });
    }

    const digits_problem& problem_;
    proof::problem posed_;
    std::size_t size_;
    executor& everyone_;
    executor& local_;
    observer_list& observers_;
    std::optional<column_balls> columns_;
};

} // namespace furiko::detail
