#pragma once

#include <furiko/basics/forms.hpp>
#include <furiko/detail/tape/model_recording.hpp>
#include <span>

namespace furiko::detail {

/// An action is one number or a state_vector of them.
template <class Action>
auto action_values(Action& action) {
    if constexpr (number<std::remove_const_t<Action>>)
        return std::span<Action>(&action, 1);
    else
        return view(action);
}

template <class Action>
struct recorded_action {
    using type = expression;
};
template <state_vector Action>
struct recorded_action<Action> {
    using type = rebind_t<Action, expression>;
};

/// The time is a temporary here, which Odeint's form (x, rates&, t) cannot take for its rates.
template <class Model, class State, class Action>
concept takes_action = requires(const Model& model, const State& x, const Action& action) {
    model(x, value_t<State>(), action);
};

/// model(x, t, action), with the action held fixed, as a model of (x, t).
template <class Model, class State, class Action>
struct controlled_model {
    Model model;
    Action action;

    auto operator()(const State& x, const value_t<State>& t) const { return model(x, t, action); }
    auto project(const State& x) const requires has_projection<Model, State> { return model.project(x); }
    static constexpr bool forces_depend_on_velocity = declares_velocity_dependence<Model>;

    // The action is an input of the tape, so that one recording serves every action.
    using inner_model = Model;
    using recorded_state = rebind_t<State, expression>;
    using recorded_controls = typename recorded_action<Action>::type;
    static constexpr bool can_be_recorded = [] {
        if constexpr (requires { typename Model::never_traced; })
            return false;
        else
            return takes_action<model_cast_t<Model, expression>, recorded_state, recorded_controls>;
    }();

    auto controls() const { return action_values(action); }
    auto with_controls(const expressions& values) const {
        recorded_controls stand_in{};
        if constexpr (state_vector<Action>)
            stand_in = copy_state<recorded_controls>(values);
        else
            stand_in = values[0];
        return [copy = model_cast<expression>(model),
                stand_in](const recorded_state& x, const expression& t) { return copy(x, t, stand_in); };
    }
};

/// A `controlled_model` that an adaptive method can record too, with its action as constants.
template <class Controlled>
struct held_action {
    const Controlled& model;

    template <class State, scalar T>
    auto operator()(const State& x, const T& t) const -> decltype(model(x, t)) {
        return model(x, t);
    }

    auto operator()(const typename Controlled::recorded_state& x,
                    const expression& t) const requires Controlled::can_be_recorded {
        return model.with_controls(copy_state<expressions>(model.controls()))(x, t);
    }
};

} // namespace furiko::detail
