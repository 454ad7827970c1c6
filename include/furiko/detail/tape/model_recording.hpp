#pragma once

#include <furiko/basics/model.hpp>
#include <furiko/detail/tape/recording.hpp>
#include <string>
#include <vector>

// How a model of any type gets on to a tape.
namespace furiko::detail {

template <class Model>
std::string why_not_recordable() {
    if constexpr (marked_untraced<Model>)
        return "the model is wrapped in furiko::untraced";
    else
        return "the model is not generic: it takes only its own scalar type";
}

/// Calls a held model, and notes the rates that it leaves unwritten.
template <class Model, class State>
expressions recorded_rates(const Model& model, const State& x, const expression& t) {
    auto values = copy_state<expressions>(rates(model, x, t));
    if constexpr (!returns_rates<Model, State>)
        for (std::size_t i = 0; i < values.size(); ++i)
            if (!values[i].was_written()) current_builder()->remarks().note_unwritten(i);
    return values;
}

/// A copy of the model for the current recording.
template <class Model>
auto model_with([[maybe_unused]] const parameter_set<expression>& parameters, const Model& model) {
    if constexpr (has_parameters<Model>)
        return model.rebuild(parameters);
    else
        return model;
}

/// The parameters for the current recording, in which the named ones are these inputs and the others are
/// constants. With a `nudge`, the exact values of the named ones are a little off.
parameter_set<expression> with_inputs(const parameter_set<any_bits>& given,
                                      const std::vector<std::string>& names, const expressions& inputs,
                                      int nudge = 0);

/// What a model computes from the state, the time and its parameters.
using model_form =
    std::function<expressions(const expressions&, const expression&, const parameter_set<expression>&)>;

/// What is to be recorded of a model. The inputs are the state, the time, and the parameters named in `free`.
struct recording_request {
    std::size_t size;
    std::vector<std::string> free;
    fidelity kept;
};

tape record_form(const model_form& form, const parameter_set<any_bits>& parameters,
                 const recording_request& asked, int nudge = 0);

/// The same, unless the model reads the exact value of a free parameter. That value would stay on the tape
/// when the parameter changes.
tape record_without_hidden_parameters(const model_form& form, const parameter_set<any_bits>& parameters,
                                      const recording_request& asked);

/// The tape of a model's rates, or of the reason why it has none.
template <class State, class Model>
tape record_rates(const Model& model, const recording_request& asked) {
    if constexpr (recordable<Model, State>) {
        using Recorded = rebind_t<State, expression>;
        const auto form = [&model](const expressions& x, const expression& t,
                                   const parameter_set<expression>& parameters) {
            return recorded_rates(callable<Recorded>(model_with(parameters, model)), copy_state<Recorded>(x),
                                  t);
        };
        return record_without_hidden_parameters(form, parameters_of(model), asked);
    } else {
        return failed_tape(why_not_recordable<Model>());
    }
}

/// To the `model_parts` of a run.
template <class State, class Model>
void add_recording(auto& parts, const Model& model) {
    parts.record = [&model](const recording_request& asked) {
        return record_rates<State, Model>(model, asked);
    };
    if constexpr (requires { model.former_rates(); })
        if (model.former_rates())
            parts.formerly_recorded = [&model](std::size_t size) {
                const tape rates = model.former_rates()();
                return record([&](recording& session) {
                    session.builder().keeps = fidelity::verbatim();
                    return replay_with(rates, session.inputs(size + 1), size + 1,
                                       parameter_set<expression>(model.parameters()));
                });
            };
}

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/tape/model_recording.ipp>
#endif
