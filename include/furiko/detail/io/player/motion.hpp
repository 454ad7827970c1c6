#pragma once

// How fast a figure moves. Samples alone cannot tell: a swing that is sampled about once a period looks like
// a slow one. The model's rates can.

#include <furiko/basics/model.hpp>
#include <furiko/io/posture.hpp>

#include <cmath>
#include <exception>
#include <optional>

namespace furiko::detail {

/// That is one reason to mark a model as `untraced`.
template <class Model>
concept may_have_side_effects = requires {
    typename Model::never_traced;
};

template <class Model, class State>
concept tells_motion = !may_have_side_effects<Model> && has_geometry<Model, State> &&
                       (returns_rates<Model, State> || writes_rates<Model, State>);

/// The length of `posture_rates`, if the model can give it for this state, or else for its nearest doubles.
template <class Model, class State>
std::optional<double> posture_speed(const Model& model, const State& x, const value_t<State>& t) {
    if constexpr (tells_motion<Model, State>) {
        try {
            double speed = 0;
            for (const double each : posture_rates(model, x, rates(model, x, t)))
                speed = std::hypot(speed, each);
            return std::isfinite(speed) ? std::optional(speed) : std::nullopt;
        } catch (const std::exception&) {
            return std::nullopt; // a state at which the equations fail can still be drawn
        }
    } else if constexpr (tells_motion<Model, rebind_t<State, double>>) {
        return posture_speed(model, cast_state<rebind_t<State, double>>(x), scalar_cast<double>(t));
    } else {
        return std::nullopt;
    }
}

} // namespace furiko::detail
