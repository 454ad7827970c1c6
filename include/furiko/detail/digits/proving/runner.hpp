#pragma once

#include <furiko/detail/digits/proving/lanes.hpp>
#include <furiko/detail/digits/proving/proved_member.hpp>
#include <furiko/detail/digits/proving/stepper.hpp>

namespace furiko::detail {

/// Advances members whose states are packed `proved_point`s, in lanes where that suits them.
class proving_runner final : public runner {
public:
    explicit proving_runner(std::shared_ptr<const proof_job> job)
        : job_(std::move(job)), checker_(job_->posed, job_->line),
          stepper_(*job_->posed.program, checker_, job_->line.bits, job_->gives_up_early) {
        if (lane_steps::suits(*job_->posed.program, job_->members, job_->line.bits + proof_guard::lanes))
            lanes_.emplace(*job_->posed.program, checker_, job_->line.bits);
    }

    std::size_t width() const override { return lanes_ ? lanes_->steps.series.width() : 1; }

    void advance(std::span<member> batch, std::size_t first_index, const segment& part,
                 sample_sink& sink) override {
        const bits_scope scope(proof_guard::working_bits(job_->line.bits));
        std::vector<proved_member> all;
        for (member& m : batch) all.emplace_back(*job_, checker_, m, first_index + all.size(), part, sink);
        // Members share a batch only if the model has no switches.
        stepper_.find_sides(all[0].point);
        if (lanes_)
            while (step_in_lanes(all)) {
            }
        else
            while (all[0].needs_step()) step(all[0]);
        for (const proved_member& each : all) each.m.state = each.point.packed();
    }

private:
    void step(proved_member& each) {
        each.m.ending = stepper_.prove_step(each.point, each.m);
        if (!each.m.ending) each.take_step(stepper_.next_guess(), &stepper_.finish());
    }

    /// One step of each member that needs one. Returns false if none does.
    bool step_in_lanes(std::vector<proved_member>& all) {
        lane_steps& steps = lanes_->steps;
        std::vector<std::pair<std::size_t, double>> busy; // each lane with its radius
        for (std::size_t lane = 0; lane < all.size(); ++lane) {
            if (!all[lane].needs_step()) continue;
            steps.set_start(lane, all[lane].point.centre, all[lane].point.elapsed);
            busy.emplace_back(lane, 0);
        }
        if (busy.empty()) return false;
        steps.series.evaluate();
        for (auto& [lane, radius] : busy) radius = steps.begin(lane, all[lane].m.next_step);
        if (std::any_of(busy.begin(), busy.end(), [](const auto& each) { return each.second > 0; }))
            steps.series.expand();
        for (const auto& [lane, radius] : busy) {
            proved_member& each = all[lane];
            if (const auto next = radius > 0 ? lanes_->prove_step(lane, radius, each.point) : std::nullopt)
                each.take_step(*next);
            else
                step(each);
        }
        return true;
    }

    std::shared_ptr<const proof_job> job_;
    step_checker checker_;
    proving_stepper stepper_;
    std::optional<proving_lanes> lanes_;
};

inline runner_factory proving_runners(proof_job job) {
    return [shared = std::make_shared<const proof_job>(std::move(job))] {
        const bits_scope scope(proof_guard::working_bits(shared->line.bits));
        return std::make_unique<proving_runner>(shared);
    };
}

} // namespace furiko::detail
