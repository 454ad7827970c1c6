#pragma once

#include <deque>
#include <furiko/detail/loop/adaptive_runner.hpp>
#include <furiko/detail/methods/taylor/doubles/kernels.hpp>
#include <furiko/detail/methods/taylor/doubles/step.hpp>
#include <memory>

namespace furiko::detail {

/// Taylor's method in double, with one member in each SIMD lane. Each member has its own steps, and when it
/// is done the next takes over its lane. A few members take a single lane in turn, which gives the same bits.
/// `General` takes the steps that the lanes decline.
template <adaptive_stepper General>
class double_taylor_runner final : public runner {
public:
    /// `job` keeps the program and the settings alive. Without a kernel there is only a single lane.
    double_taylor_runner(std::shared_ptr<const adaptive_job> job, const series_program& program,
                         const taylor_settings& settings, const limbs::kernel* kernel)
        : job_(std::move(job)), program_(program), settings_(settings),
          time_(job_->line.from, job_->line.until, job_->line.bits), general_(program, settings, time_),
          kernel_(kernel != nullptr && program.value_of.size() <= most_series ? double_kernels::like(*kernel)
                                                                              : double_kernels::single()) {}

    std::size_t width() const override { return kernel_.width; }
    std::size_t watched_count() const override { return program_.watched.size(); }
    void report(const std::vector<member>& members, execution& how) const override {
        warn_of_doubts(members, how);
    }

    /// Lanes fall idle only at the end of a batch, but several threads need several batches each to end
    /// together.
    std::size_t batch_size(std::size_t members, std::size_t threads) const override {
        const std::size_t each = (members + threads - 1) / threads;
        if (threads == 1 || each <= 2 * width()) return each;
        return std::clamp<std::size_t>(each / (4 * width()), 2, 32) * width();
    }

    void advance(std::span<member> batch, std::size_t first_index, const segment& part,
                 sample_sink& sink) override {
        const bits_scope scope(job_->working_bits());
        const auto running =
            std::count_if(batch.begin(), batch.end(), [](const member& m) { return !m.ending; });
        // A step in all lanes costs about as much as two in a single one.
        team& all = running > 2 ? made(wide_, kernel_) : made(single_, double_kernels::single());

        std::size_t next = 0;
        const auto take_next = [&](lane_runner& lane) {
            while (next < batch.size() && batch[next].ending) ++next;
            if (next == batch.size()) return false;
            lane.take_up(batch[next], first_index + next, part, sink);
            ++next;
            return true;
        };
        // Returns false if no member is left for the lane.
        const auto prepare = [&](lane_runner& lane) {
            while (!lane.needs_step()) {
                lane.put_down();
                if (!take_next(lane)) return false;
            }
            lane.prepare_step();
            return true;
        };

        busy_.clear();
        for (lane_runner& lane : all.runners)
            if (take_next(lane) && prepare(lane)) busy_.push_back(&lane);
        while (!busy_.empty()) {
            all.lanes.try_steps();
            std::size_t still_busy = 0;
            for (lane_runner* lane : busy_) {
                lane->step();
                if (prepare(*lane)) busy_[still_busy++] = lane;
            }
            busy_.resize(still_busy);
        }
    }

private:
    using lane_runner = adaptive_runner<double_lane_step<General>>;

    /// More would take over 200 MB in eight lanes, and gain little from them outside the caches.
    static constexpr std::size_t most_series = 100'000;

    struct team {
        double_lanes lanes;
        std::deque<lane_runner> runners;

        team(double_taylor_runner& owner, const double_lanes_kernel& kernel)
            : lanes(owner.program_, owner.settings_, owner.general_.margin(), kernel) {
            for (std::size_t lane = 0; lane < kernel.width; ++lane)
                runners.emplace_back(owner.job_, &lanes, &owner.general_, lane, owner.settings_);
        }
    };

    team& made(std::unique_ptr<team>& slot, const double_lanes_kernel& kernel) {
        if (!slot) slot = std::make_unique<team>(*this, kernel);
        return *slot;
    }

    std::shared_ptr<const adaptive_job> job_;
    const series_program& program_;
    const taylor_settings& settings_;
    elapsed_time<double> time_;
    General general_;
    const double_lanes_kernel& kernel_;
    std::unique_ptr<team> single_, wide_;
    std::vector<lane_runner*> busy_;
};

} // namespace furiko::detail
