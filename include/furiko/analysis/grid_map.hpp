#pragma once

#include <functional>
#include <furiko/basics/model.hpp>
#include <furiko/basics/outcome.hpp>
#include <furiko/detail/numbers/float_mode.hpp>
#include <optional>
#include <string>
#include <vector>

namespace furiko {

/// `count` evenly spaced values, both ends included, of a component of the start or of a named parameter.
template <class T>
struct grid_axis {
    std::optional<std::size_t> component{};
    std::string parameter{};
    exact_for<T> from = 0, to = 0;
    std::size_t count = 0;

    exact value(std::size_t i) const {
        return count == 1 ? exact(from) : from + (to - from) * i / (count - 1);
    }
    static void for_fields(auto& x, auto use) { use(x.component, x.parameter, x.from, x.to, x.count); }
};

template <state_vector State>
struct grid_options {
    std::vector<grid_axis<detail::value_t<State>>> axes{};
    /// 0 is every core that the process may use.
    int threads = 0;
    std::function<void(double)> progress{};
    std::function<bool()> cancelled{};
};

/// It converts to true unless the map was cancelled, which leaves only the first values.
template <class Value>
struct [[nodiscard]] grid_result {
    /// The last axis runs fastest: with two, point (i, j) is at [i * axes[1].count + j].
    std::vector<Value> values;
    furiko::outcome outcome;
    furiko::execution execution{};

    explicit operator bool() const { return outcome == furiko::outcome::finished; }
    std::vector<Value> value() const { return detail::checked_value(*this, values); }
};

namespace detail {

/// Calls measure(index) for each point, from several threads. Returns false if that was cancelled.
bool measure_points(std::size_t points, int threads, const core::precision& scalar,
                    const std::function<void(double)>& progress, const std::function<bool()>& cancelled,
                    const std::function<void(std::size_t)>& measure);

template <class T>
std::size_t checked_count(const std::vector<grid_axis<T>>& axes, std::size_t size) {
    constexpr std::size_t most = 1'000'000'000;
    require(!axes.empty(), "the grid has no axes");
    std::size_t points = 1;
    for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
        require(axis->component.has_value() == axis->parameter.empty(),
                "an axis needs either .component or .parameter");
        require_component(axis->component.value_or(0), size, "an axis's component");
        for (auto earlier = axes.begin(); earlier != axis; ++earlier)
            require(earlier->component != axis->component || earlier->parameter != axis->parameter,
                    "two axes vary the same thing");
        require(axis->count > 0, "an axis needs a positive .count");
        require(axis->count <= most / points, "the grid has more than the limit of 1e9 points");
        points *= axis->count;
    }
    return points;
}

template <class Model, scalar T>
void check_parameters(const std::vector<grid_axis<T>>& axes, const Model& model) {
    for (const grid_axis<T>& axis : axes) {
        if (axis.component) continue;
        if constexpr (has_parameters<Model>)
            for (const exact& end : {axis.value(0), axis.value(axis.count - 1)})
                with_parameter(model, axis.parameter, end); // throws if the model refuses it
        else
            require(false, "the model has no named parameters");
    }
}

} // namespace detail

/// Calls measure(model, start) at every point of a grid, from several threads, and collects what it returns.
/// The start that it gets is an `exact_state`.
template <class Model, start_state Start,
          std::invocable<const Model&, const exact_state<detail::state_t<Start>>&> Measure>
grid_result<
    std::decay_t<std::invoke_result_t<Measure&, const Model&, const exact_state<detail::state_t<Start>>&>>>
map_grid(const Model& model, const Start& start, const grid_options<detail::state_t<Start>>& options,
         Measure measure) {
    using namespace detail;
    const default_float_mode mode;
    using Exact = exact_state<state_t<Start>>;
    using Value = std::decay_t<std::invoke_result_t<Measure&, const Model&, const Exact&>>;
    const std::vector<exact> origin = in_core(start).exact_values();
    const std::size_t points = checked_count(options.axes, origin.size());
    check_parameters(options.axes, model);

    const auto measure_at = [&](std::size_t index) -> Value {
        std::vector<exact> x = origin;
        std::optional<std::decay_t<Model>> varied(model);
        for (auto axis = options.axes.rbegin(); axis != options.axes.rend(); index /= axis->count, ++axis) {
            const exact value = axis->value(index % axis->count);
            if (axis->component)
                x[*axis->component] = value;
            else if constexpr (has_parameters<Model>)
                varied.emplace(with_parameter(*varied, axis->parameter, value));
        }
        return measure(std::as_const(*varied), Exact(std::move(x)));
    };

    std::vector<std::optional<Value>> values(points);
    const bool is_complete = measure_points(
        points, options.threads, core::precision::of<scalar_t<Start>>(), options.progress, options.cancelled,
        [&](std::size_t index) { values[index].emplace(measure_at(index)); });
    grid_result<Value> found{
        {},
        is_complete ? outcome::finished : outcome::cancelled,
        {path::plain, "", bits_of<scalar_t<Start>>(), "each point was measured by the caller's function"}};
    for (std::size_t i = 0; i < points && values[i]; ++i) found.values.push_back(std::move(*values[i]));
    return found;
}

} // namespace furiko

#ifndef FURIKO_COMPILED
#include <furiko/detail/analysis/grid_map.ipp>
#endif
