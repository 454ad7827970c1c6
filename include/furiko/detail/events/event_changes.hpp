#pragma once

#include <furiko/detail/events/event_evaluator.hpp>
#include <furiko/detail/loop/adaptive_job.hpp>
#include <optional>
#include <vector>

namespace furiko::detail {

/// Computes a run's events at single points. A state has the model's components, then its free parameters,
/// and perhaps more.
template <scalar T>
class event_changes {
public:
    explicit event_changes(const adaptive_job& job)
        : job_(job), events_(job.events), resets_(events_.size()), heights_(events_.size()) {}

    /// Applies an event's `.reset`, or its `.change` to the first `size` components. `before` is the state
    /// before any event that fires together with it.
    void apply(std::size_t event, std::vector<T>& x, const std::vector<T>& before, std::size_t size,
               const any_bits& time) {
        const recorded_event& own = events_[event];
        if (own.reset) {
            if (!resets_[event]) resets_[event].emplace(*own.reset, own.state_size);
            return resets_[event]->reset(x, before, narrow<T>(time), own.changed);
        }
        std::vector<any_bits> values = widen_state(std::span<const T>(x).first(size));
        own.change(values, own.stale.empty() ? values : widen_state(before), time);
        if constexpr (!scalar_traits<T>::has_nan)
            if (!all_in_range(values)) throw std::overflow_error("an event's state is not finite");
        for (std::size_t i = 0; i < size; ++i) x[i] = job_.taken<T>(values[i]);
    }

    /// The event's function, if that is recorded.
    T height(std::size_t event, const std::vector<T>& x, const T& t) {
        if (!heights_[event]) heights_[event].emplace(events_[event].when, events_[event].state_size);
        heights_[event]->run(x, x, t);
        return heights_[event]->output(0);
    }

    /// The events that fire because a jump has carried them on to or across their surfaces, each with its
    /// direction. One that fires on jumps alone goes by its side, since it may just have crossed.
    std::vector<std::pair<std::size_t, int>> jumped(const std::vector<T>& from, const std::vector<int>& sides,
                                                    const std::vector<T>& to, const T& t) {
        std::vector<std::pair<std::size_t, int>> found;
        for (std::size_t i = 0; i < events_.size(); ++i) {
            const recorded_event& each = events_[i];
            if (!each.fires_on_jump) continue;
            const int way = each.fires_on_crossing ? each.direction * job_.line.direction() : -sides[i];
            const T first = height(i, from, t) * static_cast<T>(way),
                    last = height(i, to, t) * static_cast<T>(way);
            if ((first <= 0 || !each.fires_on_crossing) && last >= 0 && first != last)
                found.emplace_back(i, (way > 0 ? 1 : -1) * job_.line.direction());
        }
        return found;
    }

private:
    const adaptive_job& job_;
    const std::vector<recorded_event>& events_;
    std::vector<std::optional<event_evaluator<T>>> resets_, heights_;
};

} // namespace furiko::detail
