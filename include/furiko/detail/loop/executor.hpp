#pragma once

#include <atomic>
#include <functional>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/processes.hpp>
#include <furiko/detail/loop/thread_pool.hpp>
#include <memory>
#include <string>
#include <vector>

namespace furiko::detail {

/// Advances this process's share of the members, in batches on its threads.
class executor : public processes {
public:
    executor(cluster all, std::size_t threads, const core::precision& scalar)
        : processes(std::move(all)), pool_(threads, scalar), runners_(threads) {}

    std::size_t threads() const { return pool_.size(); }

    /// Makes the first runner at once, so that an unsuitable model is refused before any work.
    const runner& use(runner_factory factory) {
        factory_ = std::move(factory);
        for (auto& each : runners_) each.reset();
        return *(runners_[0] = factory_());
    }

    /// Several segments in a row let the threads share an odd number of batches evenly.
    void advance(std::vector<member>& members, std::span<const segment> segments, sample_sink& sink) {
        const auto range = own_share(members.size());
        const std::size_t count = range.second - range.first;
        const std::size_t size = runners_[0]->batch_size(std::max<std::size_t>(count, 1), threads());
        const std::size_t batches = (count + size - 1) / size;
        std::vector<std::atomic<std::size_t>> segments_done(batches);
        pool_.for_each(batches * segments.size(), [&](std::size_t task, std::size_t worker) {
            std::atomic<std::size_t>& done = segments_done[task % batches];
            while (done < task / batches) std::this_thread::yield();
            if (done > segments.size()) return;
            try {
                if (!runners_[worker]) runners_[worker] = factory_();
                const std::size_t first = range.first + task % batches * size;
                runners_[worker]->advance(
                    std::span(members).subspan(first, std::min(size, range.second - first)), first,
                    segments[task / batches], sink);
            } catch (...) {
                done = segments.size() + 1;
                throw;
            }
            ++done;
        });
    }

    /// What the first runner that has found any knows of them.
    std::span<const std::size_t> unwritten_rates() const {
        for (const auto& each : runners_)
            if (each && !each->unwritten_rates().empty()) return each->unwritten_rates();
        return {};
    }

    /// Other work for this process's threads.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
        pool_.for_each(count, [&](std::size_t index, std::size_t /*worker*/) { task(index); });
    }

private:
    thread_pool pool_;
    runner_factory factory_;
    std::vector<std::unique_ptr<runner>> runners_;
};

} // namespace furiko::detail
