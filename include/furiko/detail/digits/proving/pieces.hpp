#pragma once

#include <bit>
#include <furiko/detail/digits/proving/enclosure.hpp>
#include <furiko/detail/digits/proving/runner.hpp>

namespace furiko::detail {

/// The starts of an enclosure.
struct start_box {
    /// The numbers that were meant, and the radii that the caller has put around them.
    std::vector<exact_ball> centre;
    std::vector<exact> radii;

    std::vector<exact_ball> balls() const {
        std::vector<exact_ball> all = centre;
        for (std::size_t i = 0; i < all.size(); ++i) all[i].radius += radii[i];
        return all;
    }

    /// The components along which it has an axis. That is carried along more tightly than the errors of the
    /// steps are, so a rounded number has one too.
    std::vector<std::size_t> axes() const {
        std::vector<std::size_t> found;
        for (std::size_t i = 0; i < radii.size() && radii.size() <= proof::most_full; ++i)
            if (radii[i] > 0 ||
                proof::size_above(centre[i].radius) > proof::ball::of(centre[i].centre).radius)
                found.push_back(i);
        return found;
    }

    member first_member(const timeline& line, const std::vector<std::size_t>& along) const {
        std::vector<exact_ball> rest = balls();
        proof::bounds edges(along.size() * rest.size());
        for (std::size_t k = 0; k < along.size(); ++k)
            edges[k * rest.size() + along[k]] = proof::size_above(std::exchange(rest[along[k]].radius, 0));
        proved_point point = proved_point::at(rest);
        point.errors.axes = std::move(edges);
        return {point.packed(), precise_time(line.from, line.bits)};
    }
};

/// Encloses the halves of a box, and theirs, until each piece reaches the end with little to spare.
class box_pieces {
public:
    /// The hull of all pieces: its samples, and how it ends.
    std::vector<proof::balls> rows;
    member end{};
    std::size_t count = 0;

    /// `times` are those of the samples.
    box_pieces(const enclosure_problem& problem, const proof_job& whole, std::vector<std::size_t> axes,
               std::vector<exact> times)
        : problem_(problem), job_(whole), axes_(std::move(axes)), times_(std::move(times)),
          deepest_(static_cast<int>(std::bit_width(problem.most_pieces)) - 1) {}

    /// Returns false if some piece fails that is as small as is allowed. `failed` is
    /// the whole box where it has given up.
    bool enclose(const start_box& box, const member& failed) {
        if (!enclose_halves(box, failed, 1)) return false;
        proved_point last = proved_point::unpacked(end.state, job_.posed.size(), job_.axes);
        proof::bounds radii;
        for (const proof::ball& each : last_) {
            last.centre[radii.size()] = each.middle;
            radii.push_back(each.radius);
        }
        last.errors = proof::error_set::around(radii);
        last.errors.axes.resize(radii.size() * job_.axes);
        end.state = last.packed();
        end.steps = steps_;
        if (end.ending == outcome::stopped) end.time = end.events.back().time;
        return true;
    }

private:
    /// That side of the box whose image is the longest.
    std::optional<std::size_t> side_to_halve(const start_box& box, const member& failed) const {
        const proof::bounds edges =
            proved_point::unpacked(failed.state, job_.posed.size(), job_.axes).errors.axes;
        std::optional<std::size_t> best;
        proof::bound longest = -1;
        for (std::size_t at = 0; at < edges.size(); ++at)
            if (const std::size_t i = axes_[at / job_.posed.size()];
                box.radii[i] > 0 && abs(edges[at]) > longest)
                std::tie(best, longest) = std::pair(i, abs(edges[at]));
        return best;
    }

    bool enclose_halves(const start_box& box, const member& failed, int depth) {
        const std::optional<std::size_t> side = side_to_halve(box, failed);
        if (!side || depth > deepest_) return false;
        // The half that fails goes first, since it may show that all is in vain.
        std::vector<std::pair<start_box, member>> too_wide;
        for (const int way : {-1, 1}) {
            start_box half = box;
            half.radii[*side] /= 2;
            half.centre[*side].centre += way * half.radii[*side];
            std::vector<proof::balls> samples;
            member last = run(half, depth < deepest_, samples);
            if (last.ending == outcome::step_limit) return false;
            if (!ended_as_asked(*last.ending))
                too_wide.emplace_back(std::move(half), std::move(last));
            else if (!add(last, samples))
                return false;
        }
        return std::all_of(too_wide.begin(), too_wide.end(), [&](const auto& each) {
            return enclose_halves(each.first, each.second, depth + 1);
        });
    }

    member run(const start_box& piece, bool may_give_up, std::vector<proof::balls>& samples) {
        proof_job job = job_;
        job.start = [&](std::size_t) { return piece.balls(); };
        job.gives_up_early = true;
        job.gives_up_when_loose = may_give_up;
        run_job alone{.line = job.line,

                      .samples = sample_times(times_)};
        if (problem_.run.max_steps)
            alone.max_steps = *problem_.run.max_steps - std::min(steps_, *problem_.run.max_steps);
        std::vector<member> one{piece.first_member(job.line, axes_)};
        ball_observer keep([&](proof::balls row) { samples.push_back(std::move(row)); });
        run_members(alone, {proving_runners(job), {}}, one, keep);
        steps_ += one[0].steps;
        if (wait_.has_ended()) throw segment_given_up{};
        return std::move(one[0]);
    }

    /// Returns false if the piece has other events than those before it.
    bool add(const member& last, const std::vector<proof::balls>& samples) {
        const proof::balls box = proved_point::unpacked(last.state, job_.posed.size(), job_.axes).box();

        if (count++ == 0) {
            std::tie(rows, end, last_) = std::tie(samples, last, box);
            return true;
        }
        rows.resize(std::min(rows.size(), samples.size())); // after a stop there are none
        for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = proof::hull(rows[k], samples[k]);
        last_ = proof::hull(last_, box);
        return last.ending == end.ending && add_events(last.events);
    }

    /// An event that only some pieces have reaches to the end of the run.
    bool add_events(const std::vector<event_record>& others) {
        const std::size_t shared = std::min(others.size(), end.events.size());
        if (others.size() != end.events.size() && end.ending == outcome::stopped) return false;
        end.events.insert(end.events.end(), others.begin() + static_cast<std::ptrdiff_t>(shared),
                          others.end());
        for (std::size_t k = 0; k < end.events.size(); ++k) {
            event_record& hit = end.events[k];
            proof::balls both = state_and_time(hit);
            if (k >= shared) {
                both.back() = proof::hull(both.back(), proof::ball::of(job_.line.until));
            } else {
                if (others[k].index != hit.index || others[k].direction != hit.direction) return false;
                both = proof::hull(both, state_and_time(others[k]));
            }
            for (std::size_t i = 0; i < both.size(); ++i) {
                (i < hit.state.size() ? hit.state[i] : hit.time) = both[i].middle;
                hit.radii[i] = static_cast<any_bits>(both[i].radius);
            }
        }
        return true;
    }

    static proof::balls state_and_time(const event_record& hit) {
        std::vector<any_bits> centre = hit.state;
        centre.push_back(hit.time);
        return balls_of(centre, hit.radii);
    }

    const enclosure_problem& problem_;
    const proof_job& job_;
    std::vector<std::size_t> axes_;
    std::vector<exact> times_;
    int deepest_;
    proof::balls last_;
    std::uint64_t steps_ = 0;
    patience wait_{job_.watched};
};

/// Follows a box as a whole until that becomes loose or fails. From there on it gives the hull of its pieces
/// if they all reach the end, and otherwise goes on as it can. A checkpoint holds the whole box, so the
/// pieces are found again.
class splitting_runner final : public runner {
public:
    splitting_runner(const enclosure_problem& problem, proof_job job, start_box box)
        : problem_(problem), job_(std::move(job)), box_(std::move(box)) {
        proof_job wary = job_;
        wary.gives_up_when_loose = true;
        whole_ = proving_runners(std::move(wary))();
    }

    std::size_t width() const override { return 1; }
    void report(const std::vector<member>& /*members*/, execution& how) const override {
        if (pieces_)
            how.reason += (how.reason.empty() ? "in " : "; in ") + std::to_string(pieces_->count) + " pieces";
    }

    void advance(std::span<member> batch, std::size_t index, const segment& part,
                 sample_sink& sink) override {
        member& m = batch[0];
        if (m.ending) return;
        if (!pieces_) whole_->advance(batch, index, part, sink);
        const bits_scope scope(proof_guard::working_bits(job_.line.bits));
        const bool has_just_failed =
            !has_tried_ && m.ending && has_failed(m) && m.ending != outcome::step_limit;
        if (!has_just_failed && !pieces_) return;

        proved_point point = proved_point::unpacked(m.state, job_.posed.size(), job_.axes);
        segment rest = part;
        for (; !rest.samples.empty() && has_passed(point, rest.samples[0]); ++rest.first_slot)
            rest.samples = rest.samples.subspan(1);
        if (has_just_failed) {
            m.ending.reset();
            split(m, point);
            if (point.obstacle == proof::obstacle::too_wide) point.obstacle = proof::obstacle::none;
            m.state = point.packed();
        }
        if (pieces_) return show(m, rest, sink);
        whole_ = proving_runners(job_)();
        whole_->advance(batch, index, rest, sink);
    }

private:
    /// The samples of all pieces take some hundreds of megabytes.
    static constexpr std::size_t most_values = 2'000'000;

    bool has_passed(const proved_point& point, const exact& time) const {
        return job_.line.distance_to(time) <= exact(point.elapsed);
    }

    void split(const member& m, const proved_point& point) {
        has_tried_ = true;
        if (problem_.run.samples.count() > most_values / job_.shown) return;
        times_ = problem_.run.samples.within(job_.line, 0, job_.line.span(), SIZE_MAX);
        std::erase_if(times_, [&](const exact& time) { return has_passed(point, time); });
        if (box_pieces found(problem_, job_, box_.axes(), times_); found.enclose(box_, m))
            pieces_.emplace(std::move(found));
    }

    void show(member& m, const segment& part, sample_sink& sink) {
        const auto comes_before = [&](const exact& a, const exact& b) {
            return is_before(a, b, job_.line.direction());
        };
        for (std::size_t k = 0; k < part.samples.size(); ++k) {
            const auto row = std::lower_bound(times_.begin(), times_.end(), part.samples[k], comes_before) -
                             times_.begin();
            if (row >= std::ssize(pieces_->rows)) break;
            put_balls(sink, 0, part.first_slot + k, precise_time(part.samples[k], job_.line.bits),
                      pieces_->rows[static_cast<std::size_t>(row)]);
        }
        if (part.next_sample) return;
        const std::uint64_t steps = m.steps;
        m = pieces_->end;
        m.steps += steps;
    }

    const enclosure_problem& problem_;
    proof_job job_;
    start_box box_;
    std::unique_ptr<runner> whole_;
    bool has_tried_ = false;
    std::vector<exact> times_; ///< of the samples that the pieces give
    std::optional<box_pieces> pieces_;
};

} // namespace furiko::detail
