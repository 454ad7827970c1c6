#pragma once

#include <furiko/detail/digits/proving/lanes.hpp>
#include <furiko/detail/digits/proving/passages.hpp>
#include <furiko/detail/digits/proving/proved_member.hpp>
#include <furiko/detail/digits/proving/stepper.hpp>

namespace furiko::detail {

/// Advances members whose states are packed `proved_point`s, in lanes where that suits them.
class proving_runner final : public runner {
public:
    explicit proving_runner(std::shared_ptr<const proof_job> job)
        : job_(std::move(job)), checker_(job_->posed, job_->line),
          stepper_(*job_->posed.program, checker_, job_->line.bits, job_->gives_up_early),
          passages_(checker_, job_->line) {
        if (lane_steps::suits(*job_->posed.program, job_->members, job_->line.bits + proof_guard::lanes))
            lanes_.emplace(*job_->posed.program, checker_, job_->line.bits);
    }

    std::size_t width() const override { return lanes_ ? lanes_->steps.series.width() : 1; }

    /// Members take different numbers of steps, so lanes stay full only if others can take their place. To
    /// keep a thread busy, half of them may stay empty.
    std::size_t batch_size(std::size_t members, std::size_t threads) const override {
        if (!lanes_) return 1;
        const std::size_t batches = threads * ((members - 1) / (8 * width() * threads) + 1);
        return std::max((members - 1) / batches + 1, width() / 2);
    }

    void advance(std::span<member> batch, std::size_t first_index, const segment& part,
                 sample_sink& sink) override {
        const bits_scope scope(proof_guard::working_bits(job_->line.bits));
        std::vector<proved_member> all;
        for (member& m : batch) all.emplace_back(*job_, checker_, m, first_index + all.size(), part, sink);

        patience wait(job_->watched);
        bool is_given_up = false;
        if (lanes_)
            while (step_in_lanes(all)) {
            }
        else
            while (all[0].needs_step() && !(is_given_up = wait.has_ended())) step(all[0]);
        for (proved_member& each : all) each.put_down();
        if (is_given_up) throw segment_given_up{};
    }

private:
    /// Returns the orders of the derivatives by which a start leaves its surfaces.
    std::vector<int> find_sides(proved_member& each) const {
        const bits_scope scope(checker_.sharp_bits());
        if (each.m.steps == 0) {
            proof::departure found(checker_.model(), each.start(), job_->line.from);
            each.point.sides = std::move(found.sides);
            return std::move(found.orders);
        }
        // Earlier releases kept none, and were clear of every surface.
        if (each.point.sides.size() != job_->posed.duties.size())
            each.point.sides =
                checker_.model().sides_at({each.point.box(), checker_.time_at({each.point.elapsed})});
        return {};
    }

    /// An event or a switch whose side must be known for a series, and is not.
    std::optional<std::size_t> sideless(const proved_point& point) const {
        for (std::size_t i = 0; i < point.sides.size(); ++i)
            if (point.sides[i] == 0 && job_->posed.is_surface(i) && !job_->posed.kinks[i]) return i;
        return {};
    }

    bool cross(proved_member& each, bool is_stuck) {
        std::optional<proof::passage> found =
            passages_.across_surface(each.point, each.m.next_step, is_stuck);
        return found && each.take_passage(std::move(*found));
    }

    /// Near a surface that is only touched, such passages could follow each other for ever.
    bool pass_edge(proved_member& each) {
        const auto [steps, stalls] = std::pair(each.m.steps, each.m.stalls);
        std::optional<proof::passage> found =
            stalls < 16 ? passages_.past_edge(each.point, each.start()) : std::nullopt;
        if (!found) return false;
        const any_bits length = found->length;
        if (!each.take_passage(std::move(*found))) return false;
        if (each.m.steps != steps)
            std::tie(each.m.next_step, each.m.stalls) = std::pair(ldexp(length, -3), stalls + 2);
        return true;
    }

    /// Steps shrink without end towards a root at zero, and cannot start on one.
    bool is_near_edge(const proved_member& each) const {
        if (each.m.steps > 0)
            return each.m.steps % 8 == 0 && each.m.next_step > 0 &&
                   proof::bound(each.m.next_step) < passages_.briefest();
        for (std::size_t i = job_->posed.events.size(); i < job_->posed.program->events; ++i)
            if (each.point.sides[i] == 0) return true;
        return false;
    }

    /// Lets a kink that has held the point back have either side.
    bool open_kink(proved_point& point) const {
        for (const std::optional<std::size_t>& i : {point.culprit, checker_.culprit()})
            if (i && job_->posed.kinks[*i] && std::exchange(point.sides[*i], 0) != 0) return true;
        return false;
    }

    /// By a series if it can, and else by a passage.
    void step(proved_member& each) {
        proved_point& point = each.point;
        stepper_.orders = find_sides(each);
        passages_.close_kinks(point);
        std::optional<outcome> ending = outcome::unproved;
        if (const std::optional<std::size_t> i = sideless(point)) {
            point.note({proof::obstacle::unknown_sign, i});
        } else {
            if (point.obstacle == proof::obstacle::at_surface && cross(each, false)) return;
            if (is_near_edge(each) && pass_edge(each)) return;
            do {
                ending = stepper_.prove_step(point, each.m);
                if (!ending && !is_final(point.obstacle) &&
                    checker_.end() - point.elapsed > ldexp(point.elapsed, -32))
                    each.m.stalls = 0;
                if (!ending) return each.take_step(stepper_.next_guess(), &stepper_.finish());
                if (cross(each, true)) return;
                stepper_.orders.clear(); // lemma 22 does not hold for a kink that is opened later
            } while (!is_final(point.obstacle) && open_kink(point));
        }
        if (is_final(point.obstacle) || !pass_edge(each)) each.m.ending = ending;
    }

    /// One step of the members that are furthest behind, of those that need one. Returns false if none does.
    bool step_in_lanes(std::vector<proved_member>& all) {
        std::vector<proved_member*> busy;
        for (proved_member& each : all)
            if (each.needs_step()) busy.push_back(&each);
        if (busy.empty()) return false;
        const auto end = busy.begin() + static_cast<std::ptrdiff_t>(std::min(busy.size(), width()));
        std::nth_element(busy.begin(), end, busy.end(), [](const proved_member* a, const proved_member* b) {
            return a->point.elapsed < b->point.elapsed;
        });
        busy.erase(end, busy.end());

        lane_steps& steps = lanes_->steps;
        for (std::size_t lane = 0; lane < busy.size(); ++lane)
            steps.set_start(lane, busy[lane]->point.centre, busy[lane]->point.elapsed);
        steps.series.evaluate();
        std::vector<double> radii(busy.size());
        for (std::size_t lane = 0; lane < busy.size(); ++lane)
            radii[lane] = steps.begin(lane, busy[lane]->m.next_step);
        if (*std::max_element(radii.begin(), radii.end()) > 0) steps.series.expand();
        for (std::size_t lane = 0; lane < busy.size(); ++lane) {
            proved_member& each = *busy[lane];
            const bool is_ordinary = radii[lane] > 0 && each.point.obstacle != proof::obstacle::at_surface &&
                                     each.point.sides.size() == job_->posed.duties.size() &&
                                     !sideless(each.point);
            if (const auto next =
                    is_ordinary ? lanes_->prove_step(lane, radii[lane], each.point) : std::nullopt)
                each.take_step(*next);
            else
                step(each);
        }
        return true;
    }

    std::shared_ptr<const proof_job> job_;
    step_checker checker_;
    proving_stepper stepper_;
    passage_finder passages_;
    std::optional<proving_lanes> lanes_;
};

inline runner_factory proving_runners(proof_job job) {
    return [shared = std::make_shared<const proof_job>(std::move(job))] {
        const bits_scope scope(proof_guard::working_bits(shared->line.bits));
        return std::make_unique<proving_runner>(shared);
    };
}

} // namespace furiko::detail
