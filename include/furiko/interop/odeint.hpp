#pragma once

// Both ways between furiko and Boost.Odeint. `integrate` takes Odeint's systems without this header too.

#include <furiko/basics/model.hpp>
#include <furiko/bin_bits.hpp>

#include <boost/array.hpp>

#include <concepts>
#include <limits>
#include <memory>
#include <utility>

namespace furiko {

template <class T, std::size_t N>
struct detail::state_traits<boost::array<T, N>> {
    using value_type = T;
    template <class U>
    using rebind = boost::array<U, N>;
    static boost::array<T, N> make(std::size_t /*size*/) { return {}; }
};

/// Promises that an Odeint system never reads its `double t`. If it is a template on the state, it can then
/// be recorded and run at any precision. It gets NaN for the time, so arithmetic with that does not go
/// unseen.
template <class System>
class autonomous {
public:
    explicit autonomous(System system) : system_(std::move(system)) {}

    template <class State>
        requires std::invocable<System&, const State&, State&, const double&>
    void operator()(const State& x, State& rates, const detail::value_t<State>& /*t*/) const {
        const double no_time = std::numeric_limits<double>::quiet_NaN();
        system_(x, rates, no_time);
    }

private:
    mutable System system_; // Odeint's systems often have a call operator that is not const
};

/// A model as a system for Odeint's steppers, rebuilt for the number type of State. Odeint copies its system
/// at every step, so copies share the model.
template <state_vector State, class Model>
    requires model_of<detail::model_cast_t<Model, detail::value_t<State>>, State>
auto to_odeint(Model model) {
    using T = detail::value_t<State>;
    using Held = decltype(detail::held_model<State>(model));
    return [held = std::make_shared<const Held>(detail::held_model<State>(model))]<class Time>(
               const State& x, State& rates, const Time& t) {
        static_assert(!detail::at_most_double<Time> || detail::at_most_double<T>,
                      "Odeint would step in double: give its stepper the state's number type as Value");
        rates = detail::rates(*held, x, T(t));
    };
}

} // namespace furiko
