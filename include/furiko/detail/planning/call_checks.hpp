#pragma once

#include <furiko/detail/planning/fixed_plan.hpp>
#include <furiko/run/observer.hpp>
#include <type_traits>
#include <vector>

// A start or a model that does not fit gets one plain message from the compiler. A stand-in then takes its
// place, so that no pages of further errors follow.
namespace furiko::detail {

template <class Start>
struct usable_state {
    using type = std::vector<double>;
};
template <start_state Start>
struct usable_state<Start> {
    using type = state_t<Start>;
};

/// The state type of a run from this start.
template <class Start>
using state_for = typename usable_state<Start>::type;

template <class Observer, class Start>
concept observer_from = !start_state<Start> || observer_of<Observer, state_t<Start>, scalar_t<Start>>;

template <class Start>
core::start usable_start([[maybe_unused]] const Start& start) {
    constexpr bool fits = start_state<Start>;
    static_assert(
        fits,
        "the start must be a std::array or std::vector of float, double, long double "
        "or furiko::any_bits; cpp_bin_float, GMP, MPFR and Eigen need furiko/bin_bits.hpp, furiko/gmp.hpp, "
        "furiko/mpfr.hpp or furiko/interop/eigen.hpp. In place of a decimal float or "
        "__float128, take furiko::bin_bits<N>");
    if constexpr (fits)
        return in_core(start);
    else
        return in_core(std::vector<double>());
}

struct stand_in_model {
    template <class State, class T>
    State operator()(const State& x, const T& /*t*/) const {
        return x;
    }
};

template <class Model, class State, class Working = working_state_t<Model, State>>
concept computes_with = model_of<model_cast_t<Model, value_t<Working>>, Working>;

struct stand_in_time {
    operator long double() const;
};

/// A model that takes any state and any time can be recorded, unless the compiler has found an error in it.
template <class Model, class State>
concept is_faulty =
    !marked_untraced<Model> && !std::same_as<value_t<State>, long double> &&
    requires(const Model& model, const rebind_t<State, long double>& x, const stand_in_time& t) {
    model(x, t);
};

/// Whether a run calls its model with expressions.
enum class recording_need { never, if_it_can, always };

/// A model that is not generic is refused when it runs, if it has to be recorded.
template <class Model, class Start, recording_need When>
concept fits_start = start_state<Start> &&
    ((When == recording_need::always && recordable<Model, state_t<Start>>) ||
     ((When != recording_need::always ||
       !is_faulty<Model, state_t<Start>>)&&computes_with<Model, state_t<Start>>));

/// No concept can tell an error in a lambda's body from a model that declines expressions, which is allowed.
/// So the advice is in this name, which the compiler prints above the error.
template <class Model, class State>
inline constexpr bool if_the_model_takes_only_real_numbers_wrap_it_in_untraced = recordable<Model, State>;

/// A function is held by its address. A std::ref of a model with parameters or events must not hide those.
template <class Start, recording_need When = recording_need::always, class Model>
    requires fits_start<std::decay_t<Model>, Start, When>
decltype(auto) usable_model(const Model& model) {
    if constexpr (When == recording_need::if_it_can)
        static_cast<void>(
            std::bool_constant<if_the_model_takes_only_real_numbers_wrap_it_in_untraced<std::decay_t<Model>,
                                                                                        state_t<Start>>>());
    if constexpr (std::is_function_v<Model>)
        return &model;
    else if constexpr (has_parameters<std::decay_t<decltype(unwrapped(model))>>)
        return std::as_const(unwrapped(model));
    else
        return (model);
}

template <class Start, recording_need When = recording_need::always, class Model>
auto usable_model(const Model& /*model*/) {
    constexpr bool fits = !start_state<Start>; // a wrong start has its own message
    static_assert(fits,
                  "the model cannot be called as model(state, t) with this start. Is the start's length "
                  "right? Write sin(x) after `using std::sin;`, not std::sin(x). Return a std::tuple if the "
                  "rates differ in type");
    return stand_in_model{};
}

template <class Method, class Start, bool Ensemble, bool HasEngine = true>
inline constexpr recording_need recording_need_of = requires {
    requires Method::must_record;
}
? recording_need::always
    : (HasEngine || adaptive_method<Method>)&&records_model<value_t<state_for<Start>>, Method, Ensemble>
      ? recording_need::if_it_can
      : recording_need::never;

template <class State, recording_need When, class Model>
model_parts parts_of(const Model& model) {
    model_parts parts{parameters_of(model)};
    if constexpr (When != recording_need::never || std::same_as<Model, ode_system>)
        add_recording<State>(parts, model);
    if constexpr (std::derived_from<Model, ode_system>) parts.system = &model;
    parts.has_events = has_own_events(model);
    if constexpr (requires { model.check_starts(std::vector<member>(), 0); })
        parts.check_starts = [&model](const std::vector<member>& members, int bits) {
            model.check_starts(members, bits);
        };
    if constexpr (has_parameters<Model>)
        parts.give_parameters = [&model](std::vector<member>& members,
                                         const std::vector<member_parameter<core::real>>& varied) {
            give_checked_parameters(
                members, varied, parameters_of(model),
                [&](const std::vector<std::string>& names, const std::vector<exact>& values) {
                    with_values(model, model.parameters(), names, values);
                });
        };
    return parts;
}

/// The model and the method of a typed run. They refer to what they were made from.
struct typed_run {
    core::model system;
    core::method how;
};

template <class State, bool Ensemble, bool HasEngine, class Model, method Method>
typed_run run_in_core(const Model& model, const Method& method) {
    model_parts parts = parts_of<State, recording_need_of<Method, State, Ensemble, HasEngine>>(model);
    if constexpr (fixed_step_method<Method>) {
        return {core::model(std::move(parts)), fixed_in_core<State, Ensemble, HasEngine>(model, method)};
    } else {
        const core::method how = method.template in_core<State>(parts, model);
        return {core::model(std::move(parts)), how};
    }
}

} // namespace furiko::detail
