#pragma once

#include <furiko/detail/checkpoints/checkpointer.hpp>
#include <furiko/detail/loop/clocked_schedule.hpp>

namespace furiko::detail {

/// A schedule that can be saved, and shared by the processes of a cluster.
class resumable_schedule final : public clocked_schedule {
public:
    using clocked_schedule::clocked_schedule;

    /// Settles what decides where segments end, which must be the same on all processes.
    void agree(const checkpointer& checkpoints) {
        if (workers_.leads() && checkpoints.is_active()) {
            is_watched_ = true;
            target_seconds_ = std::min(0.2, checkpoints.interval());
        }
        if (workers_.is_alone()) return;

        const std::string job = encode(members_.size(), members_[0].state.size(), samples_.count(),
                                       line_.bits, to_string(line_.from), to_string(line_.until));
        double shortest = 1;
        for (const std::string& message :
             workers_.gather(encode(job, is_watched_ ? 1 : 0, std::lround(target_seconds_ * 1000)), true)) {
            std::string its_job;
            int watched = 0, milliseconds = 0;
            decode(message, its_job, watched, milliseconds);
            require(its_job == job, "the processes of a cluster must all be given the same run");
            is_watched_ = is_watched_ || watched != 0;
            shortest = std::min(shortest, milliseconds / 1000.0);
        }
        target_seconds_ = shortest;
    }

    void conclude() override {
        collect(workers_, members_, true);
        clocked_schedule::conclude();
    }

    [[gnu::cold]] std::string save() override {
        collect(workers_, members_, false);
        if (!workers_.leads()) return {};
        return encode(samples_.count(), samples_done_, any_bits(fraction_done()), members_,
                      observers_.save());
    }

    [[gnu::cold]] void restore(std::string_view saved) override {
        snapshot_reader reader(saved);
        std::uint64_t samples = 0, count = 0;
        any_bits done;
        reader.read_all(samples, samples_done_, done, count);
        if (samples != samples_.count()) throw std::runtime_error("it is of a run with other observers");
        snapshot_reader::expect(count == members_.size() && samples_done_ <= samples && done >= 0 &&
                                done <= 1);
        for (member& m : members_) {
            const std::size_t size = m.state.size();
            reader.read(m);
            snapshot_reader::expect(m.state.size() == size);
        }
        std::vector<std::string> observers;
        reader.read(observers);
        snapshot_reader::expect(reader.at_end());

        is_over_ = std::all_of(members_.begin(), members_.end(), [](const member& m) { return m.ending; });
        // Where a segment ends changes no result, so it need not be exact, but it must leave out no sample.
        reached_ = line_.span() * exact(static_cast<double>(done));
        if (const auto next = samples_.time(samples_done_))
            reached_ = std::min(reached_, line_.distance_to(*next));
        if (workers_.leads()) observers_.restore(observers);
    }

private:
    /// Several short segments in a row let the threads share an odd number of batches evenly.
    void advance_to(const exact& distance, std::span<const exact> times) override {
        const int count =
            has_fixed_steps_ && workers_.threads() > 1 && members_.size() < 4096 && last_seconds_ > 0.02 ? 4
                                                                                                         : 1;
        std::vector<segment> parts;
        std::size_t last = 0;
        for (int i = 1; i <= count; ++i) {
            const exact end = reached_ + (distance - reached_) * i / count;
            const std::size_t first = last;
            while (last < times.size() && (i == count || line_.distance_to(times[last]) <= end)) ++last;
            parts.push_back(segment_to(end, times, first, last));
        }
        advance_and_deliver(members_, parts, times, workers_, observers_);
    }

    report combined(const report& own) const override {
        if (workers_.is_alone()) return own;
        report all;
        for (const std::string& message :
             workers_.gather(encode(own.running, own.steps, own.microseconds), true)) {
            report one;
            decode(message, one.running, one.steps, one.microseconds);
            all = {all.running + one.running, all.steps + one.steps,
                   std::max(all.microseconds, one.microseconds)};
        }
        return all;
    }
};

FURIKO_INLINE void run_resumable(const run_job& job, const plan& chosen, std::vector<member>& members,
                                 executor& workers, observer_list& observers) {
    checkpointer checkpoints(job.checkpoint, [&] {
        std::vector<setting> settings;
        add_own_settings(settings, job);
        settings.push_back({"dt = " + (chosen.step ? to_string(*chosen.step) : "adaptive")});
        settings.push_back({chosen.how.path == path::engine ? "path = engine" : "path = plain"});
        add_problem(settings, job.model, members, job.line, job.every, true);
        return settings;
    });
    resumable_schedule segments(job, chosen.step, members, workers, observers);
    segments.agree(checkpoints);
    run_loop(segments, workers, observers, job.caller, checkpoints.attach(segments, workers));
}

} // namespace furiko::detail
