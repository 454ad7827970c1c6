#pragma once

#include <furiko/detail/digits/problem.hpp>
#include <string>
#include <utility>
#include <vector>

namespace furiko::detail {

/// Holds the samples of a pass until it is known to be the last. That spares observers which cannot be
/// rewound a further pass.
class waiting_samples final : public observer_list {
public:
    /// A checkpoint would have to hold them too, and so many values take some tens of megabytes.
    static bool suit(const digits_problem& problem) {
        const std::size_t row =
            problem.system.size() + (problem.columns ? problem.columns->outputs.size() : 0);
        return problem.is_single && problem.run.checkpoint == nullptr &&
               problem.run.samples.count() <= 100'000 / row;
    }

    waiting_samples() {
        add_saver([] { return std::string(); }, [this](std::string_view /*unseen*/) { samples_.clear(); });
    }

    void put_radii(std::vector<any_bits> radii) override { radii_ = std::move(radii); }
    void put(std::size_t /*index*/, std::size_t /*slot*/, const any_bits& time,
             std::span<const any_bits> x) override {
        samples_.push_back({time, {x.begin(), x.end()}, std::exchange(radii_, {})});
    }
    using observer_list::put;
    void close(const std::vector<member>& members) override { last_ = members; }

    void hand_samples_to(observer_list& observers) {
        for (sample& each : samples_) {
            observers.put_radii(std::move(each.radii));
            observers.put(0, 0, each.time, each.row);
        }
    }

    /// After the run. One that was cancelled has confirmed no sample.
    void hand_to(observer_list& observers, const std::vector<member>& members) {
        const bool is_cancelled = !members[0].ending;
        if (is_cancelled) samples_.clear();
        hand_samples_to(observers);
        observers.put_radii(std::move(radii_));
        if (!last_.empty()) observers.close(last_);
        observers.note_endings(members);
        observers.finish(is_cancelled);
    }

private:
    struct sample {
        any_bits time;
        std::vector<any_bits> row, radii;
    };

    std::vector<sample> samples_;
    std::vector<any_bits> radii_;
    std::vector<member> last_;
};

} // namespace furiko::detail
