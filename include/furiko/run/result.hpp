#pragma once

#include <algorithm>
#include <furiko/core/outcome.hpp>
#include <furiko/core/print.hpp>
#include <furiko/core/spread.hpp>
#include <furiko/detail/run/kept_steps.hpp>
#include <furiko/detail/run/member.hpp>
#include <furiko/detail/run/timeline.hpp>
#include <furiko/methods/taylor.hpp>
#include <furiko/run/events.hpp>
#include <furiko/run/observer.hpp>
#include <memory>
#include <vector>

namespace furiko {

/// The state at any time of an adaptive run with `.keep_solution`.
template <state_vector State>
class dense_solution {
public:
    dense_solution() = default;
    explicit dense_solution(detail::kept_steps steps)
        : steps_(std::make_shared<detail::kept_steps>(std::move(steps))) {}

    State operator()(const exact_for<detail::value_t<State>>& time) const {
        using T = detail::value_t<State>;
        detail::require(steps_ != nullptr,
                        "the solution was not kept: run an adaptive method with .keep_solution = true");
        const auto rounded = [](const any_bits& t) { return detail::widen(detail::narrow<T>(t)); };
        return detail::cast_state<State>(
            steps_->state_at(time, detail::widen(time.template as<T>()), rounded));
    }

private:
    std::shared_ptr<const detail::kept_steps> steps_;
};

/// Where one trajectory ended. It converts to true if it ended as asked: at the end, or at a stopping event.
template <state_vector State>
struct trajectory {
    detail::value_t<State> time;
    State state;
    furiko::outcome outcome;
    std::uint64_t steps;
    std::vector<event_hit<State>> events;
    dense_solution<State> solution;

    explicit operator bool() const { return detail::ended_as_asked(outcome); }
};

template <state_vector State>
struct [[nodiscard("a run may end early: check its outcome")]] result : trajectory<State> {
    furiko::execution execution;
};

/// It converts to true if every member ended as asked.
template <state_vector State>
struct [[nodiscard("a member may end early: check the outcome")]] ensemble_result {
    /// The furthest that a member got.
    detail::value_t<State> time;
    /// That of the first member that failed, else finished or cancelled.
    furiko::outcome outcome;
    std::vector<trajectory<State>> members;
    std::vector<std::size_t> failed;
    std::vector<spread_sample<detail::value_t<State>>> spread;
    furiko::execution execution;

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
};

namespace detail {

/// The recorded events of a member, with the first `size` components of its state.
template <class State>
std::vector<event_hit<State>> hits_of(const member& m, std::size_t size) {
    std::vector<event_hit<State>> hits;
    for (const event_record& each : m.events)
        hits.push_back({each.index, narrow<value_t<State>>(each.time),
                        cast_state<State>(std::span(each.state).first(size)),
                        static_cast<crossing>(each.direction)});
    return hits;
}

template <class State>
trajectory<State> trajectory_of(member m, bool keeps_solution, int bits) {
    using T = value_t<State>;
    trajectory<State> made{
        narrow<T>(m.time), cast_state<State>(m.state),        m.ending.value_or(outcome::cancelled),
        m.steps,           hits_of<State>(m, m.state.size()), {}};

    if (keeps_solution)
        made.solution = dense_solution<State>({std::move(m.pieces), std::move(m.state), m.time, bits});
    return made;
}

template <class State>
ensemble_result<State> ensemble_result_of(std::vector<member> members, const timeline& line,
                                          bool keeps_solution, execution how) {
    ensemble_result<State> all{
        line.from.as<value_t<State>>(), first_failure(members), {}, {}, {}, std::move(how)};
    all.members.reserve(members.size());
    for (member& m : members) {
        const auto& one =
            all.members.emplace_back(trajectory_of<State>(std::move(m), keeps_solution, line.bits));
        if (is_before(all.time, one.time, line.direction())) all.time = one.time;
        if (one.outcome == outcome::cancelled)
            all.outcome = outcome::cancelled;
        else if (!one)
            all.failed.push_back(all.members.size() - 1);
    }
    return all;
}

} // namespace detail
} // namespace furiko
