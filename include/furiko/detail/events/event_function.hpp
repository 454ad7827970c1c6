#pragma once

#include <functional>
#include <furiko/basics/model.hpp>
#include <furiko/detail/basics/conversion.hpp>

namespace furiko::detail {

template <class State>
using recorded_function = std::function<expression(const rebind_t<State, expression>&, const expression&)>;

/// A generic lambda that names the type of its time, and so cannot be recorded if it reads it. Empty braces
/// fit no `auto`, so this never compiles the body of one that is generic throughout.
template <class Function, class State>
concept names_time_type = !is_expression<
    std::remove_cvref_t<decltype(std::declval<Function&>()(std::declval<const State&>(), {}))>>;

template <class Function, class State>
concept only_computes = marked_untraced<Function> || names_time_type<Function, State>;

// The three functions of an event. Each takes a lambda of the caller's kind of state, and holds it as one of
// the core's, so an event converts to the core's by copying.

struct any_event_function {
    std::function<expression(const expressions&, const expression&)> recorded{};
    /// In its place, for a function that cannot be recorded.
    std::function<core::real(const core::state&, const core::real&)> plain{};

    explicit operator bool() const { return recorded || plain; }
};

template <class State>
struct event_function : any_event_function {
    event_function() = default;
    explicit event_function(const any_event_function& other) : any_event_function(other) {}

    template <class Function>
        requires(!std::derived_from<Function, any_event_function> && !only_computes<Function, State> &&
                 std::constructible_from<recorded_function<State>, Function>)
    event_function(Function generic) {
        if (recorded_function<State> f = std::move(generic))
            recorded = [f](const expressions& x, const expression& t) {
                return f(copy_state<rebind_t<State, expression>>(x), t);
            };
    }

    template <class Function>
        requires(!std::derived_from<Function, any_event_function> && only_computes<Function, State>)
    event_function(Function other) {
        using T = value_t<State>;
        if (std::function<T(const State&, const T&)> f = std::move(other))
            plain = [f](const core::state& x, const core::real& t) {
                return core::real(f(converted_to<State>(x), converted_to<T>(t)));
            };
    }
};

/// One that changes the state, which the core holds as `Own`: its numbers, or expressions.
template <class Own>
using any_state_change = std::function<void(Own&, const typename Own::value_type&)>;

template <class Own, class State>
struct state_change : any_state_change<Own> {
    using typed = std::function<void(State&, const value_t<State>&)>;

    state_change(std::nullptr_t = nullptr) {} // GCC 12 crashes on a defaulted one
    template <class Other>
    explicit state_change(const state_change<Own, Other>& other)
        : any_state_change<Own>(static_cast<const any_state_change<Own>&>(other)) {}

    template <class Function>
        requires(!std::derived_from<Function, any_state_change<Own>> &&
                 std::constructible_from<typed, Function>)
    state_change(Function given) {
        if (typed f = std::move(given))
            any_state_change<Own>::operator=([f](Own& x, const typename Own::value_type& t) {
                auto state = converted_to<State>(x);
                f(state, converted_to<value_t<State>>(t));
                convert(x, state);
            });
    }
};

} // namespace furiko::detail
