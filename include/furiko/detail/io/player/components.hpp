#pragma once

// A model that has names but no figure, as a text has, is shown by plots of its components.

#include <furiko/basics/model.hpp>
#include <furiko/detail/io/player/film.hpp>

#include <cmath>
#include <exception>
#include <span>
#include <string>
#include <vector>

namespace furiko::detail {

/// An `ode_system`, or a `core::model`, which may hold one.
template <class Model>
concept may_lack_figure = requires(const Model& model) {
    model.names();
    requires(
        requires { model.recorded().make_drawing; } || requires { model.parts().system; });
};

/// Empty if the model has a figure of its own.
template <class Model>
std::vector<std::string> component_names(const Model& model) {
    if constexpr (!may_lack_figure<Model>) {
        return {};
    } else if constexpr (requires { model.parts(); }) {
        return model.parts().system ? component_names(*model.parts().system) : std::vector<std::string>();
    } else {
        std::vector<std::string> names = model.names();
        names.resize(model.recorded().make_drawing ? 0 : model.equations());
        return names;
    }
}

/// Adds a sample with the first `count` components of each member, or as many as the film takes.
template <may_lack_figure Model, class State>
void film_components(film& frames, const Model& model, std::size_t count, std::span<const State> members,
                     double time, double log10_spread) {
    count = std::min(count, film::max_components);
    const auto values_of = [&](std::size_t m) {
        auto x = cast_state<std::vector<double>>(members[m]);
        require_length(x.size(), model.size(), "the state");
        x.resize(count);
        return x;
    };
    std::vector<double> rates;
    try {
        if (!members.empty()) rates = model(cast_state<std::vector<double>>(members[0]), time);
    } catch (const std::exception&) {
        rates.clear(); // a state at which the equations fail can still be drawn
    }
    rates.resize(count, std::nan(""));
    frames.add_components(time, log10_spread, members.size(), values_of, rates);
}

} // namespace furiko::detail
