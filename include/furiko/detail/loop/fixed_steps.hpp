#pragma once

#include <cstdint>
#include <furiko/basics/method.hpp>
#include <furiko/basics/outcome.hpp>
#include <furiko/detail/loop/stays_finite.hpp>
#include <utility>

// Fixed steps, for `integrate` and for `simulation`.
namespace furiko::detail {

/// Takes steps until `n` has reached `end`, or no lane is live. There is a bit in `live` for each lane of the
/// batch. A lane whose step fails is handed to failed(lanes) with its last good state, and is dropped.
template <class Batch, std::invocable<std::uint64_t> Failed, std::invocable Stepped>
void take_steps(Batch& batch, std::uint64_t& n, std::uint64_t end, std::uint64_t& live, const Failed& failed,
                const Stepped& stepped) {
    while (n < end && live != 0) {
        if (const std::uint64_t lanes = batch.try_step(n) & live; lanes != 0) {
            failed(lanes);
            if ((live &= ~lanes) == 0) return;
        }
        batch.commit();
        ++n;
        stepped();
    }
}

/// A batch of one lane, which steps a held model in the caller's scalar. Step n starts at origin + n dt, and
/// has the length h.
template <class State, class Held, class Method>
class plain_steps {
    using T = value_t<State>;

public:
    Held model;
    State state, tried;
    T origin, dt, h;

    plain_steps(Held held, const Method& method, const State& start, T from, const T& step)
        : model(std::move(held)), state(start), tried(start), origin(std::move(from)), dt(step), h(step),
          stepper_(make_stepper(method, model, state)) {}

    T time(std::uint64_t n) const { return origin + static_cast<T>(static_cast<std::int64_t>(n)) * dt; }

    /// Returns 1 if the step failed.
    std::uint64_t try_step(std::uint64_t n) {
        tried = state;
        converged_ = true;
        const bool finite =
            stays_finite<T>([&] { converged_ = stepper_(std::as_const(model), tried, time(n), h); });
        return finite && converged_ && all_in_range(tried) ? 0 : 1;
    }
    outcome failure() const { return converged_ ? outcome::not_finite : outcome::not_converged; }
    void commit() { state = tried; }

    std::string remark() const {
        if constexpr (requires { stepper_.remark(); })
            return stepper_.remark();
        else
            return {};
    }

private:
    decltype(make_stepper(std::declval<const Method&>(), std::declval<const Held&>(),
                          std::declval<const State&>())) stepper_;
    bool converged_ = true;
};

} // namespace furiko::detail
