#pragma once

#include <furiko/detail/loop/adaptive_job.hpp>
#include <furiko/detail/tape/evaluator.hpp>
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

    /// Applies an event's `.reset`, or its `.change` to the first `size` components.
    void apply(std::size_t event, std::vector<T>& x, std::size_t size, const any_bits& time) {
        if (events_[event].reset) {
            if (!resets_[event]) resets_[event].emplace(*events_[event].reset);
            tape_evaluator<T>& function = *resets_[event];
            function.run(point(event, x, narrow<T>(time)));
            for (std::size_t i = 0; i < function.outputs(); ++i) x[i] = function.output(i);
            return;
        }
        std::vector<any_bits> values = widen_state(std::span<const T>(x).first(size));
        events_[event].change(values, time);
        if constexpr (!scalar_traits<T>::has_nan)
            if (!all_in_range(values)) throw std::overflow_error("an event's state is not finite");
        for (std::size_t i = 0; i < size; ++i) x[i] = job_.taken<T>(values[i]);
    }

    /// The event's function, if that is recorded.
    T height(std::size_t event, const std::vector<T>& x, const T& t) {
        if (!heights_[event]) heights_[event].emplace(events_[event].when);
        heights_[event]->run(point(event, x, t));
        return heights_[event]->output(0);
    }

    /// The events that fire because a jump has carried them on to or across their surfaces.
    std::vector<std::size_t> jumped(const std::vector<T>& from, const std::vector<T>& to, const T& t) {
        std::vector<std::size_t> found;
        for (std::size_t i = 0; i < events_.size(); ++i) {
            if (!events_[i].fires_on_jump) continue;
            const auto sign = static_cast<T>(events_[i].direction * job_.line.direction());
            const T first = height(i, from, t) * sign, last = height(i, to, t) * sign;
            if (first <= 0 && last >= 0 && first != last) found.push_back(i);
        }
        return found;
    }

private:
    std::vector<T> point(std::size_t event, std::vector<T> x, const T& t) const {
        x.resize(events_[event].when.inputs - 1);
        x.insert(x.begin() + static_cast<std::ptrdiff_t>(events_[event].state_size), t);
        return x;
    }

    const adaptive_job& job_;
    const std::vector<recorded_event>& events_;
    std::vector<std::optional<tape_evaluator<T>>> resets_, heights_;
};

} // namespace furiko::detail
