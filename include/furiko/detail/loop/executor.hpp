#pragma once

#include <functional>
#include <furiko/detail/loop/member.hpp>
#include <furiko/detail/loop/processes.hpp>
#include <memory>
#include <vector>

namespace furiko::detail {

/// Who does the tasks: here the calling thread alone, and in a `thread_pool` several.
class task_team {
public:
    using task = std::function<void(std::size_t index, std::size_t round, std::size_t worker)>;

    virtual ~task_team() = default;
    virtual std::size_t size() const { return 1; }

    /// Does the task for each index below count, in several rounds. The rounds of one index come in order.
    virtual void for_each(std::size_t count, std::size_t rounds, const task& work) {
        for (std::size_t i = 0; i < count * rounds; ++i) work(i % count, i / count, 0);
    }
};

/// Advances this process's share of the members, in batches on its threads.
class executor : public processes {
public:
    /// Without a team it has only the calling thread.
    executor(cluster all, task_team* team)
        : processes(std::move(all)), team_(team != nullptr ? *team : alone_), runners_(threads()) {}

    std::size_t threads() const { return team_.size(); }

    /// Makes the first runner at once, so that an unsuitable model is refused before any work.
    void use(runner_factory factory) {
        factory_ = std::move(factory);
        for (auto& each : runners_) each.reset();
        runners_[0] = factory_();
    }

    /// Several segments in a row let the threads share an odd number of batches evenly.
    void advance(std::vector<member>& members, std::span<const segment> segments, sample_sink& sink) {
        const auto range = own_share(members.size());
        const std::size_t count = range.second - range.first;
        const std::size_t size = runners_[0]->batch_size(std::max<std::size_t>(count, 1), threads());
        team_.for_each((count + size - 1) / size, segments.size(),
                       [&](std::size_t batch, std::size_t part, std::size_t worker) {
                           if (!runners_[worker]) runners_[worker] = factory_();
                           const std::size_t first = range.first + batch * size;
                           runners_[worker]->advance(
                               std::span(members).subspan(first, std::min(size, range.second - first)), first,
                               segments[part], sink);
                       });
    }

    /// The first runner that warns of anything speaks for all.
    void report(const std::vector<member>& members, execution& how) const {
        const std::size_t before = how.warnings.size(), length = how.reason.size();
        for (const auto& each : runners_) {
            if (!each || how.warnings.size() > before) continue;
            how.reason.resize(length);
            each->report(members, how);
        }
    }

    /// Other work for this process's threads.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& task) {
        team_.for_each(
            count, 1, [&](std::size_t index, std::size_t /*round*/, std::size_t /*worker*/) { task(index); });
    }

private:
    task_team alone_;
    task_team& team_;
    runner_factory factory_;
    std::vector<std::unique_ptr<runner>> runners_;
};

} // namespace furiko::detail
