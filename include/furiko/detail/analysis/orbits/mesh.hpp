#pragma once

#include <furiko/detail/analysis/orbits/shooter.hpp>

namespace furiko::detail {

/// Decides where the segments of a shot should begin. Each should magnify errors about 30-fold, since beyond
/// that Newton's method needs a guess with too many right digits. None may begin near a reset, where its miss
/// would jump. Times are parts of the period, from the start of the first segment.
class mesh_plan {
public:
    struct cut {
        double time;
        std::size_t segment; ///< in which it lies
        bool is_new;
    };

    /// In their order.
    std::vector<cut> cuts;

    /// `divides` says whether growth counts, or only the resets. `keeps_first` is for a start that is held.
    mesh_plan(const shot& curve, std::vector<double> resets, bool divides, bool keeps_first) {
        find_clearings(std::move(resets));
        const any_bits period = curve.period();
        for (std::size_t k = 0; k < curve.segments(); ++k)
            starts_.push_back(starts_.back() + static_cast<double>(curve.duration(k) / period));
        // Four segments at least show the shape of an orbit, and a correction costs the square of the
        // unknowns.
        const double most = std::max(600.0 / static_cast<double>(curve.size() + 1), 5.0);
        per_step_ = 4.0 / static_cast<double>(curve.steps());
        per_bit_ = std::min(0.2, (most - 4) / curve.growth());

        double effort_before = HUGE_VAL; // since the last cut
        for (std::size_t k = 0; k < curve.segments(); ++k) {
            const leg& own = curve.legs[k];
            const double effort = effort_after(own, own.growth.size()), sum = effort_before + effort;
            const bool is_needless =
                divides && (sum < 1.2 || (sum < 2 && std::min(effort_before, effort) < 0.1));
            if (!is_clear(starts_[k]) && !(k == 0 && keeps_first))
                add(starts_[k]);
            else if (!is_needless)
                cuts.push_back({starts_[k], k, false});
            effort_before = is_needless ? sum : effort;
            if (divides && effort > 2) divide(own, k, effort);
        }
        tidy();
    }

    bool changes(const shot& curve) const {
        return cuts.size() != curve.segments() ||
               std::any_of(cuts.begin(), cuts.end(), [](const cut& each) { return each.is_new; });
    }
    double start_of(std::size_t segment) const { return starts_[segment]; }

private:
    /// A gap between two resets, less a margin at both ends.
    struct clearing {
        double from, until, margin;
    };

    void find_clearings(std::vector<double> resets) {
        for (double& each : resets) each -= std::floor(each);
        std::sort(resets.begin(), resets.end());
        for (std::size_t k = 0; k < resets.size(); ++k) {
            const double gap = (k + 1 < resets.size() ? resets[k + 1] : resets[0] + 1) - resets[k];
            if (4 * gap * static_cast<double>(resets.size()) < 1) continue;
            // A round number might be the time of a switch.
            const double margin = std::min(gap / 3.07, 0.0937), from = resets[k] + margin,
                         until = resets[k] + gap - margin;
            clearings_.insert(clearings_.end(), {{from, until, margin}, {from - 1, until - 1, margin}});
        }
    }

    bool is_clear(double time) const {
        return clearings_.empty() ||
               std::any_of(clearings_.begin(), clearings_.end(), [&](const clearing& each) {
                   return time > each.from - each.margin / 2 && time < each.until + each.margin / 2;
               });
    }

    /// A new cut, at the nearest time that is clear.
    void add(double time) {
        double best = clearings_.empty() ? time : HUGE_VAL;
        for (const clearing& each : clearings_)
            if (const double own = std::clamp(time, each.from, each.until);
                std::abs(own - time) < std::abs(best - time))
                best = own;
        best -= std::floor(best);
        const auto after = std::upper_bound(starts_.begin(), starts_.end() - 1, best);
        cuts.push_back({best, static_cast<std::size_t>(after - starts_.begin()) - 1, true});
    }

    double effort_after(const leg& own, std::size_t steps) const {
        return steps == 0 ? 0
                          : per_step_ * static_cast<double>(steps) + per_bit_ * own.growth[steps - 1].second;
    }

    void divide(const leg& own, std::size_t segment, double effort) {
        const int parts = static_cast<int>(std::ceil(effort / 1.3));
        std::size_t step = 0;
        for (int part = 1; part < parts; ++part) {
            const double wanted = effort * part / parts;
            while (effort_after(own, step + 1) < wanted) ++step;
            const double before = effort_after(own, step), begun = step == 0 ? 0 : own.growth[step - 1].first;
            // A step may end on a switch, where the rates have two values.
            const double part_of_step =
                std::clamp((wanted - before) / (effort_after(own, step + 1) - before), 0.23, 0.79);
            const double time = std::lerp(begun, own.growth[step].first, part_of_step);
            add(std::lerp(starts_[segment], starts_[segment + 1], time / own.growth.back().first));
        }
    }

    /// Cuts that have been moved away from a reset may have come together.
    void tidy() {
        std::stable_sort(cuts.begin(), cuts.end(),
                         [](const cut& a, const cut& b) { return a.time < b.time; });
        double least = 0x1p-30;
        for (const clearing& each : clearings_) least = std::max(least, each.margin / 8);
        for (std::size_t k = cuts.size(); k-- > 0;) {
            const auto is_crowding = [&](const cut& other) {
                return &other != &cuts[k] && std::abs(std::remainder(other.time - cuts[k].time, 1)) < least;
            };
            if (cuts[k].is_new && std::any_of(cuts.begin(), cuts.end(), is_crowding))
                cuts.erase(cuts.begin() + static_cast<std::ptrdiff_t>(k));
        }
    }

    std::vector<clearing> clearings_;
    std::vector<double> starts_{0};
    double per_step_, per_bit_;
};

/// Gives a shot, whose pieces these are, the starts and the durations of a plan. The direction keeps the
/// parts that belong to old cuts, which is enough to tell which way it points.
inline void recut(shot& curve, wide_vector& direction, const mesh_plan& plan,
                  const std::vector<shooter::piece>& parts, const shooter& shots) {
    const std::size_t n = curve.size();
    const any_bits period = curve.period();
    wide_vector unknowns, earlier;
    shooter::piece rest{};
    for (std::size_t k = 0; k < plan.cuts.size(); ++k) {
        const auto& [time, segment, is_new] = plan.cuts[k];
        if (k == 0 || segment != plan.cuts[k - 1].segment) rest = parts[segment];
        if (is_new) {
            rest.until = parts[segment].from + exact(period * (time - plan.start_of(segment)));
            const member end = shots.run(rest);
            if ((curve.ending = *end.ending) != outcome::finished) return;
            std::tie(rest.start, rest.from) = std::tie(end.state, rest.until);
        }
        for (std::size_t i = 0; i < n; ++i) {
            unknowns.push_back(rest.start[i]);
            earlier.push_back(is_new ? 0 : direction[curve.place_of(segment) + i]);
        }
        unknowns.push_back(rest.from.as<any_bits>()); // for now the time, and not the duration
        earlier.emplace_back(0);
    }
    unknowns.push_back(curve.parameter());
    earlier.push_back(direction.back());
    std::tie(curve.unknowns, direction) = std::pair(std::move(unknowns), std::move(earlier));
    const any_bits first = curve.duration(0);
    for (std::size_t k = 0; k < curve.segments(); ++k)
        curve.duration(k) = (k + 1 < curve.segments() ? curve.duration(k + 1) - curve.duration(k)
                                                      : period - (curve.duration(k) - first));
}

} // namespace furiko::detail
