#pragma once

#include <furiko/basics/outcome.hpp>
#include <furiko/numbers/print.hpp>
#include <furiko/run/events.hpp>
#include <memory>

namespace furiko {

/// One step of an adaptive run. Until the next begins, the state is the sum of terms[k] s^k, where
/// s = (t - time) / length.
template <class State>
struct solution_step {
    detail::value_t<State> time, length;
    std::vector<State> terms;

    static void for_fields(auto& x, auto use) { use(x.time, x.length, x.terms); }
};

namespace detail {

class kept_solution {
public:
    virtual ~kept_solution() = default;
    virtual core::state state_at(const exact& time) const = 0;
    virtual std::vector<solution_step<core::state>> steps() const = 0;
};

} // namespace detail

/// The state at any time of an adaptive run with `.keep_solution`.
template <class State>
class dense_solution {
public:
    dense_solution() = default;
    explicit dense_solution(std::shared_ptr<const detail::kept_solution> kept) : kept_(std::move(kept)) {}
    template <class Other>
    explicit dense_solution(const dense_solution<Other>& other) : kept_(other.kept_) {}

    /// Whether it was kept.
    explicit operator bool() const { return kept_ != nullptr; }
    State operator()(const exact_for<detail::value_t<State>>& time) const {
        return detail::converted_to<State>(kept().state_at(time));
    }
    std::vector<solution_step<State>> steps() const {
        return detail::converted_to<std::vector<solution_step<State>>>(kept().steps());
    }

private:
    template <class>
    friend class dense_solution;

    const detail::kept_solution& kept() const {
        detail::require(kept_ != nullptr,
                        "the solution was not kept: run an adaptive method with .keep_solution = true");
        return *kept_;
    }

    std::shared_ptr<const detail::kept_solution> kept_;
};

/// Where one trajectory ended. It converts to true if it ended as asked: at the end, or at a stopping event.
template <class State>
struct trajectory {
    detail::value_t<State> time;
    State state;
    furiko::outcome outcome;
    std::uint64_t steps;
    std::vector<event_hit<State>> events;
    dense_solution<State> solution;

    explicit operator bool() const { return detail::ended_as_asked(outcome); }
    static void for_fields(auto& x, auto use, auto&... more) {
        use(x.time, x.state, x.outcome, x.steps, x.events, x.solution, more...);
    }
};

template <class State>
struct [[nodiscard("a run may end early: check its outcome")]] result : trajectory<State> {
    furiko::execution execution;

    /// The last state. Like that of every result, it throws std::runtime_error unless the result converts to
    /// true.
    State value() const { return detail::checked_value(*this, this->state); }
    static void for_fields(auto& x, auto use, auto&... more) {
        trajectory<State>::for_fields(x, use, x.execution, more...);
    }
};

/// How far apart the members are at one time.
template <class T>
struct spread_sample {
    T time;
    double log10_spread;

    static void for_fields(auto& x, auto use) { use(x.time, x.log10_spread); }
};

/// It converts to true if every member ended as asked.
template <class State>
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
    std::vector<trajectory<State>> value() const { return detail::checked_value(*this, members); }
    static void for_fields(auto& x, auto use, auto&... more) {
        use(x.time, x.outcome, x.members, x.failed, x.spread, x.execution, more...);
    }
};

namespace core {
using trajectory = furiko::trajectory<state>;
using result = furiko::result<state>;
using ensemble_result = furiko::ensemble_result<state>;
} // namespace core
} // namespace furiko
