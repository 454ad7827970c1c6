#pragma once

#include <furiko/basics/state.hpp>
#include <furiko/detail/events/event_function.hpp>
#include <optional>

namespace furiko {

/// Which way a function passes through zero as time increases, also in a run backward.
enum class crossing { down = -1, both = 0, up = 1 };

/// Something that happens where a function of the state and the time changes sign. It needs an adaptive
/// method.
template <class State>
struct event {
    /// A generic lambda (state, t). For `dopri5` and `radau` it may be any function of them.
    detail::event_function<State> when{};
    crossing direction = crossing::both;
    bool stop = false;
    /// Any function that changes the state in the caller's scalar. An ensemble calls it from several threads.
    detail::state_change<core::state, State> change{};
    /// Whether the result lists it.
    bool record = true;
    /// In place of `change`, a generic lambda (state&, t) that is recorded. Digits and derivatives need this.
    detail::state_change<detail::expressions, detail::rebind_t<State, expression>> reset{};
    /// In place of `when`, the rate of this component. With `crossing::down` the events are its maxima.
    std::optional<std::size_t> rate_of{};

    static void for_fields(auto& x, auto use) {
        use(x.when, x.direction, x.stop, x.change, x.record, x.reset, x.rate_of);
    }
};

/// One crossing, with the state before any change.
template <class State>
struct event_hit {
    std::size_t index; ///< of the event in the options
    detail::value_t<State> time;
    State state;
    crossing direction;
    /// With a proof, the true time and each component of the true state are this near.
    std::optional<detail::value_t<State>> time_radius{};
    std::optional<State> radius{};

    static void for_fields(auto& x, auto use) {
        use(x.index, x.time, x.state, x.direction, x.time_radius, x.radius);
    }
};

namespace core {
using event = furiko::event<state>;
using event_hit = furiko::event_hit<state>;
} // namespace core

} // namespace furiko
