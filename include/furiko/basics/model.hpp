#pragma once

#include <concepts>
#include <functional>
#include <furiko/basics/geometry.hpp>
#include <furiko/basics/parameters.hpp>
#include <furiko/basics/start.hpp>
#include <furiko/detail/basics/unwritten.hpp>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace furiko {
namespace detail {

// These spell out the call: std::invocable would add a dozen lines to each error in a model.
template <class Model, class State>
concept returns_rates = requires(const Model& model, const State& x, const value_t<State>& t) {
    model(x, t);
};

/// Boost.Odeint's form.
template <class Model, class State>
concept writes_rates = requires(const Model& model, const State& x, State& rates, const value_t<State>& t) {
    model(x, rates, t);
};

/// Odeint's systems often have a call operator that is not const.
template <class Model, class State>
concept writes_rates_if_mutable = requires(Model& model, const State& x, State& rates,
                                           const value_t<State>& t) {
    model(x, rates, t);
};

} // namespace detail

/// The least that a model needs: model(state, t) returns the rates, or model(state, rates, t) writes them.
template <class Model, class State>
concept model_of = state_vector<State> &&
    (detail::returns_rates<Model, State> || detail::writes_rates<Model, State> ||
     detail::writes_rates_if_mutable<Model, State>);

/// model.energy(state) is its energy.
template <class Model, class State>
concept has_energy = requires(const Model& model, const State& x) {
    model.energy(x);
};

/// model.geometry(state) says how to draw it.
template <class Model, class State>
concept has_geometry = requires(const Model& model, const State& x) {
    { model.geometry(x) } -> std::convertible_to<geometry>;
};

/// model.parameters() is a `parameter_set`, and model.rebuild(set) is the same model with another set, in
/// that set's number type.
template <class Model>
concept has_parameters = requires(const Model& model) {
    model.rebuild(model.parameters());
};

/// The model for another number type, from its exact parameters. A generic lambda stays as it is.
template <number U, class Model>
auto model_cast(const Model& model) {
    if constexpr (has_parameters<Model>)
        return model.rebuild(parameter_set<U>(model.parameters()));
    else
        return model;
}

/// The model with one parameter changed.
template <has_parameters Model, class Value>
Model with_parameter(const Model& model, std::string_view name, const Value& value) {
    auto parameters = model.parameters();
    parameters.set(name, value);
    return model.rebuild(parameters);
}

/// Gives named parameters to a generic lambda (state, t, parameters), which reads them by index.
template <number T, class Rates>
class parametric_model {
public:
    parametric_model(parameter_set<T> parameters, Rates rates)
        : parameters_(std::move(parameters)), rates_(std::move(rates)) {}

    template <class State>
    auto operator()(const State& x, const T& t) const {
        return rates_(x, t, parameters_);
    }
    const parameter_set<T>& parameters() const { return parameters_; }
    template <class U>
    parametric_model<U, Rates> rebuild(const parameter_set<U>& parameters) const {
        return {parameters, rates_};
    }

private:
    parameter_set<T> parameters_;
    Rates rates_;
};

namespace detail {

/// What a std::ref stands for. Its other members would be lost otherwise.
template <class T>
auto& unwrapped(T& given) {
    if constexpr (std::same_as<std::unwrap_reference_t<std::remove_const_t<T>>, std::remove_const_t<T>>)
        return given;
    else
        return given.get();
}

/// Lets a system whose call operator is not const be called through const. Each thread has its own copy.
template <class Model>
struct mutable_system {
    template <class State, class Time>
        requires std::invocable<Model&, const State&, State&, const Time&>
    void operator()(const State& x, State& rates, const Time& t) const { system(x, rates, t); }
    mutable Model system;
};

template <class State, class Model>
auto callable(Model model) {
    if constexpr (returns_rates<Model, State> || writes_rates<Model, State>)
        return model;
    else
        return mutable_system<Model>{std::move(model)};
}

/// The model as a run holds it: rebuilt for the state's number type, and callable when const.
template <class State, class Model>
auto held_model(const Model& model) {
    return callable<State>(model_cast<value_t<State>>(model));
}

template <class Model, class U>
using model_cast_t = decltype(model_cast<U>(std::declval<const Model&>()));

/// The components of an expression such as Eigen's A * x cannot be read before it is evaluated.
template <class Values>
decltype(auto) evaluated(const Values& values) { // NOLINT(readability-const-return-type): Eigen's choice
    if constexpr (requires { values.eval(); })
        return values.eval();
    else
        return values;
}

/// A std::tuple or std::pair, whose rates need not have one type.
template <class Rates>
concept mixed_rates = requires {
    std::tuple_size<Rates>::value;
}
&&!requires(const Rates& all) { all.size(); };

template <class Model, class State>
State rates_in_any_form(const Model& model, const State& x, const value_t<State>& t) {
    if constexpr (returns_rates<Model, State>) {
        auto given = model(x, t);
        if constexpr (mixed_rates<decltype(given)>) {
            require_length(std::tuple_size_v<decltype(given)>, size_of(x), "the model's result");
            const auto listed = [](const auto&... rate) {
                return std::array<value_t<State>, sizeof...(rate)>{static_cast<value_t<State>>(rate)...};
            };
            return copy_state<State>(std::apply(listed, given));
        } else {
            require_length(size_of(given), size_of(x), "the model's result");
            if constexpr (std::same_as<decltype(given), State>)
                return given;
            else
                return copy_state<State>(evaluated(given));
        }
    } else {
        State written = state_traits<State>::make(size_of(x));
        if constexpr (scalar<value_t<State>>) {
            if (unwritten_watch::is_waiting()) [[unlikely]]
                unwritten_watch::call_marked(written, [&] { model(x, written, t); });
            else
                model(x, written, t);
        } else {
            model(x, written, t);
        }
        require_length(size_of(written), size_of(x), "the model's result");
        return written;
    }
}

template <class Model>
concept marked_untraced = requires {
    typename Model::never_traced;
};

template <class Model, class State>
concept recordable =
    !marked_untraced<Model> && model_of<model_cast_t<Model, expression>, rebind_t<State, expression>>;

/// A model from text may bring events of its own.
template <class Model>
bool has_own_events(const Model& model) {
    if constexpr (requires { model.recorded().events; })
        return !model.recorded().events.empty();
    else
        return false;
}

template <class Model>
parameter_set<any_bits> parameters_of(const Model& model) {
    if constexpr (has_parameters<Model>)
        return parameter_set<any_bits>(model.parameters());
    else
        return {};
}

/// dx/dt of a held model, whichever form it has.
template <class Model, class State>
State rates(const Model& model, const State& x, const value_t<State>& t) {
    State found = rates_in_any_form(model, x, t);
    if constexpr (boost_number<value_t<State>>)
        for (const auto& rate : view(found)) scalar_traits<value_t<State>>::check_precision(rate);
    return found;
}

} // namespace detail

/// Keeps the library from recording a model, which then runs on the plain path. Use it for a generic lambda
/// that compiles only with real numbers, or that has side effects.
template <class Model>
class untraced : public Model {
public:
    using never_traced = void;
    explicit untraced(Model model) : Model(std::move(model)) {}

    template <class U>
        requires has_parameters<Model>
    auto rebuild(const parameter_set<U>& parameters) const {
        return untraced<decltype(Model::rebuild(parameters))>(Model::rebuild(parameters));
    }
};

} // namespace furiko
