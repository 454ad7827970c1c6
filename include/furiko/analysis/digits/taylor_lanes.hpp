#pragma once

#include <furiko/analysis/digits/problem.hpp>
#include <furiko/detail/engine/lane_series.hpp>
#include <memory>
#include <vector>

namespace furiko::detail {

/// Taylor steps with one member in each lane, each at its own time. At a few hundred bits that is several
/// times faster than one member after another. Fixed point suits only values of moderate size, so a step
/// that does not fit, or fails its check, is left to the general runner.
class taylor_lanes final : public runner {
public:
    /// The answer must not depend on the kernel or the threads, or the results would.
    static bool suits(const series_program& program, std::size_t members, int bits) {
        const auto selects = [](const series_rule& rule) { return rule.condition != no_node; };
        return members >= 6 && bits <= lane_series::highest_bits && program.value_of.size() <= 2000 &&
               program.watched.empty() && program.saturating.empty() &&
               std::none_of(program.rules.begin(), program.rules.end(), selects);
    }

    taylor_lanes(std::shared_ptr<const series_program> program, const timeline& line)
        : program_(std::move(program)), line_(line), order_(line.bits * 2 / 5 + 2),
          series_(*program_, line.bits, order_), general_(limb_runners(program_, line)()) {}

    std::size_t width() const override { return series_.width(); }

    void advance(std::span<member> batch, std::size_t first_index, const leg& stretch,
                 sample_sink& sink) override {
        const bits_scope scope(with_guard_bits(line_.bits));
        work job{stretch, sink, line_.until.as<any_bits>()};
        if (stretch.next_sample) job.next_sample = stretch.next_sample->as<any_bits>();
        for (const exact& time : stretch.samples) job.sample_times.push_back(time.as<any_bits>());
        std::vector<lane> busy;
        for (std::size_t i = 0; i < batch.size(); ++i) busy.push_back({&batch[i], i, first_index + i});
        while (true) {
            std::erase_if(busy, [&](lane& each) { return is_done(each, job); });
            if (busy.empty()) return;
            attempt_steps(busy, job.end);
            for (lane& each : busy) {
                if (each.verdict == lane::accepted) commit(each, job);
                if (each.verdict == lane::too_wide) each.m->next_step /= 2;
                if (each.verdict == lane::unsuited) run_generally(each, job, true);
            }
        }
    }

private:
    /// In bits: larger values leave their series no room, and larger coefficients call for a smaller radius.
    static constexpr bit_size largest_value = 12, largest_growth = 16;
    /// Somewhat inside the radius of convergence, which may shrink during a step.
    static constexpr double radius_per_step = 4.5;

    struct work {
        const leg& stretch;
        sample_sink& sink;
        any_bits end;
        any_bits reach = stretch.reach.as<any_bits>();
        std::vector<any_bits> sample_times{};
        std::optional<any_bits> next_sample{};
    };

    struct lane {
        member* m;
        std::size_t place, index;
        std::size_t samples_done = 0;
        bool waits = false; ///< for the next leg, which needs this step for its samples
        enum { accepted, too_wide, unsuited } verdict = accepted;
        double radius = 0, doublings = 0;
        any_bits fraction{}, finish_time{};
        std::vector<any_bits> finish{};
    };

    bool before(const any_bits& a, const any_bits& b) const { return is_before(a, b, direction_); }

    /// The general runner takes the samples at the very end, and says how the member ended.
    bool is_done(lane& each, const work& job) {
        if (each.waits || each.m->ending) return true;
        if (before(each.m->time, job.reach)) return false;
        run_generally(each, job, false);
        return true;
    }

    void run_generally(lane& each, const work& job, bool one_step) {
        const std::uint64_t steps = each.m->steps;
        const leg rest{job.stretch.reach, job.stretch.samples.subspan(each.samples_done),
                       job.stretch.first_slot + each.samples_done, job.stretch.next_sample, one_step};
        general_->advance({each.m, 1}, each.index, rest, job.sink);
        each.waits = each.m->steps == steps;
        while (is_sample_before(each.m->time, each, job)) ++each.samples_done;
    }

    bool is_sample_before(const any_bits& time, const lane& each, const work& job) const {
        return each.samples_done < job.sample_times.size() &&
               before(job.sample_times[each.samples_done], time);
    }

    void attempt_steps(std::vector<lane>& busy, const any_bits& end) {
        for (const lane& each : busy) series_.set_point(each.place, each.m->state, each.m->time);
        series_.evaluate();
        for (lane& each : busy) begin(each);
        const auto for_each_accepted = [&](const auto& stage) {
            for (lane& each : busy)
                if (each.verdict == lane::accepted) stage(each);
        };
        if (std::none_of(busy.begin(), busy.end(),
                         [](const lane& each) { return each.verdict == lane::accepted; }))
            return;
        series_.expand();
        for_each_accepted([&](lane& each) { choose_step(each, end); });
        series_.sum_series();
        for_each_accepted([&](lane& each) { find_finish(each); });
        series_.evaluate();
        for_each_accepted([&](lane& each) { check_defect(each); });
    }

    /// The radius is only a scale, and gets few bits so that fixed point holds it exactly.
    void begin(lane& each) {
        const bit_size size = size_in_bits(each.m->next_step);
        each.verdict = lane::unsuited;
        if (each.m->steps == 0 || size < -20 || size > largest_value) return; // a first step has no guess
        each.radius =
            static_cast<float>(direction_ * radius_per_step * static_cast<double>(each.m->next_step));
        if (series_.begin(each.place, each.radius) <= largest_value) each.verdict = lane::accepted;
    }

    /// The size of a component's first terms, to which its error is relative.
    bit_size scale_of(node_id i, const lane& each) const {
        return std::max({size_in_bits(each.m->state[i]), series_.size(i, 1, each.place) - 3,
                         series_.size(i, 2, each.place) - 5});
    }

    /// The longest step for which the last two terms are below the tolerance.
    void choose_step(lane& each, const any_bits& end) {
        const bit_size peak = series_.peak(each.place);
        if (peak > lane_series::largest_size) {
            each.verdict = lane::too_wide;
            return;
        }
        each.doublings = peak > largest_growth ? -2.5 : -1;
        for (node_id i = 0; i < program_->size; ++i)
            for (const int k : {order_ - 1, order_})
                if (const bit_size size = series_.size(i, k, each.place); size != size_of_zero)
                    each.doublings = std::min(each.doublings,
                                              static_cast<double>(scale_of(i, each) - line_.bits - size) / k);
        if (each.doublings < -8) {
            each.verdict = lane::unsuited;
            return;
        }
        const auto fraction =
            about_power_of_two<double>(std::min<double>(each.doublings, -lane_series::bits_per_order));
        each.finish_time = each.m->time + each.radius * fraction;
        if (!before(each.finish_time, end)) each.finish_time = end;
        each.fraction = (each.finish_time - each.m->time) / each.radius;
        series_.set_fraction(each.place, each.fraction);
    }

    std::vector<any_bits> summed_state(const lane& each, const any_bits& fraction) const {
        std::vector<any_bits> x = each.m->state;
        for (node_id i = 0; i < x.size(); ++i) x[i] += fraction * series_.quotient(i, each.place);
        return x;
    }

    void find_finish(lane& each) {
        each.finish = summed_state(each, each.fraction);
        series_.set_point(each.place, each.finish, each.finish_time);
    }

    /// The rates at the end come from floating point, so they also show what fixed point has lost.
    void check_defect(lane& each) {
        const bit_size slack = defect_slack(order_);
        for (node_id i = 0; i < program_->size; ++i) {
            const any_bits rate = series_.value(program_->rates[i], each.place);
            const bit_size defect =
                size_in_bits(each.fraction * (each.radius * rate - series_.slope(i, each.place)));
            if (defect > std::max(scale_of(i, each) - line_.bits + slack, size_of_zero))
                each.verdict = lane::unsuited;
        }
    }

    void commit(lane& each, const work& job) {
        member& m = *each.m;
        for (; is_sample_before(each.finish_time, each, job); ++each.samples_done) {
            m.last_sample_time = job.sample_times[each.samples_done];
            const any_bits fraction = (m.last_sample_time - m.time) / each.radius;
            series_.set_fraction(each.place, fraction);
            series_.sum_series();
            job.sink.put(each.index, job.stretch.first_slot + each.samples_done, m.last_sample_time,
                         summed_state(each, fraction));
        }
        each.waits = job.next_sample && before(*job.next_sample, each.finish_time);
        if (each.waits) return;
        m.state = std::move(each.finish);
        m.time = each.finish_time;
        m.next_step = std::abs(each.radius) * about_power_of_two<double>(each.doublings);
        ++m.steps;
    }

    std::shared_ptr<const series_program> program_;
    timeline line_;
    int direction_ = line_.direction();
    int order_;
    lane_series series_;
    std::unique_ptr<runner> general_;
};

/// Runners for this many members of one problem.
inline runner_factory member_runners(const digits_problem& problem, std::size_t members,
                                     const timeline& line) {
    if (!taylor_lanes::suits(*problem.program, members, line.bits))
        return limb_runners(problem.program, line);
    return [program = problem.program, line] { return std::make_unique<taylor_lanes>(program, line); };
}

} // namespace furiko::detail
