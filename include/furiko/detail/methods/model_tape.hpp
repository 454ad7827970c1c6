#pragma once

#include <furiko/basics/forms.hpp>
#include <furiko/detail/tape/model_recording.hpp>

namespace furiko::detail {

/// A model whose `controls()` change between steps. `with_controls(values)` is its copy for a recording.
template <class Model>
concept has_controls = requires(const Model& model) {
    model.controls();
};

/// The rates as a method studies them. The inputs are the state, the time and the controls, if any. A term
/// that is multiplied by zero is left out, so that it does not count as a dependence.
template <class State, class Model>
tape record_model(const Model& model, std::size_t size) {
    if constexpr (!has_controls<Model>) {
        return record_rates<State>(model, {size, {}, {}});
    } else if constexpr (Model::can_be_recorded) {
        return record([&](recording& session) {
            const auto x = copy_state<rebind_t<State, expression>>(session.inputs(size));
            const expression t = session.input();
            const auto copy = model.with_controls(session.inputs(model.controls().size()));
            return copy_state<expressions>(rates(copy, x, t));
        });
    } else {
        return failed_tape(why_not_recordable<typename Model::inner_model>());
    }
}

} // namespace furiko::detail
