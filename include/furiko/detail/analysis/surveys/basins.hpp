#pragma once

#include <furiko/detail/analysis/surveys/settling.hpp>

namespace furiko::detail {

/// Numbers the attractors in the order in which they are met. Where the parameters differ, an attractor keeps
/// the number of the nearest one of its kind, if there is one nearby.
class basin_labels {
public:
    /// A system without attractors, as one without friction, would need a number for each run.
    static constexpr std::size_t most = 1000;

    /// `setting` numbers the values of the parameters, and `neighbours` are the settings beside it. It is
    /// empty past the limit.
    std::optional<int> label_of(const settled_run& run, std::size_t setting,
                                const std::vector<std::size_t>& neighbours) {
        const auto met = std::make_shared<attractor>(run);
        std::vector<attractor_pointer>& known = by_setting_[setting];
        for (const attractor_pointer& each : known)
            if (met->is_like(*each) && met->distance_to(*each) <= each->spacing) return each->label;

        std::vector<attractor_pointer> candidates = latest_;
        for (const std::size_t other : neighbours)
            if (by_setting_.contains(other))
                candidates.insert(candidates.end(), by_setting_[other].begin(), by_setting_[other].end());
        met->label = static_cast<int>(latest_.size());
        double nearest = 0.25;
        for (const attractor_pointer& each : candidates) {
            const bool is_taken = std::any_of(known.begin(), known.end(),
                                              [&](const auto& own) { return own->label == each->label; });
            if (is_taken || !met->is_like(*each)) continue;
            // The units of an equilibrium are a thousandth of its size.
            const double distance =
                met->distance_to(*each) / (run.kind == attractor_kind::equilibrium ? 1000 : 1);
            if (distance < nearest) std::tie(nearest, met->label) = std::pair(distance, each->label);
        }
        if (std::cmp_equal(met->label, most)) return {};
        met->find_spacing();
        latest_.resize(std::max(latest_.size(), static_cast<std::size_t>(met->label) + 1));
        return known.emplace_back(latest_[static_cast<std::size_t>(met->label)] = met)->label;
    }

    /// No later point has a setting below this one, or beside such a one.
    void forget_below(std::size_t setting) {
        by_setting_.erase(by_setting_.begin(), by_setting_.lower_bound(setting));
    }

private:
    struct attractor {
        attractor_kind kind;
        std::size_t loops;
        state_metric metric;
        std::vector<state_metric::state> cloud;
        int label = 0;
        /// A run on the same attractor comes this near to the cloud.
        double spacing = 10 * recurrence::same_place;

        explicit attractor(const settled_run& run) : kind(run.kind), loops(run.loops), metric(run.metric) {
            if (kind == attractor_kind::equilibrium)
                cloud.push_back(cast_state<state_metric::state>(run.state));
            const std::size_t count = kind == attractor_kind::equilibrium ? 0
                                      : loops > 0                         ? loops
                                                  : std::min<std::size_t>(run.returns.size(), 512);
            for (const event_record& each : std::span(run.returns).last(count))
                cloud.push_back(cast_state<state_metric::state>(each.state));
        }

        bool is_like(const attractor& other) const { return kind == other.kind && loops == other.loops; }

        /// The median over some of its points, of the distance to the nearest of the other's.
        double distance_to(const attractor& other) const {
            std::vector<double> distances;
            for (std::size_t k = 0; k < cloud.size(); k += cloud.size() / 16 + 1) {
                double& least = distances.emplace_back(HUGE_VAL);
                for (const state_metric::state& each : other.cloud)
                    if (&each != &cloud[k]) least = std::min(least, metric.squared(cloud[k], each));
            }
            std::sort(distances.begin(), distances.end());
            return std::sqrt(distances[distances.size() / 2]);
        }

        void find_spacing() {
            if (kind == attractor_kind::equilibrium)
                spacing = 0.01;
            else if (loops == 0)
                spacing = 5 * distance_to(*this);
        }
    };
    using attractor_pointer = std::shared_ptr<const attractor>;

    std::map<std::size_t, std::vector<attractor_pointer>> by_setting_;
    std::vector<attractor_pointer> latest_; ///< for each label
};

} // namespace furiko::detail
