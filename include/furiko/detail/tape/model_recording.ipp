#pragma once

#include <furiko/detail/numbers/linkage.hpp>
#include <furiko/detail/tape/model_recording.hpp>

namespace furiko::detail {

FURIKO_INLINE parameter_set<expression> with_inputs(const parameter_set<any_bits>& given,
                                                    const std::vector<std::string>& names,
                                                    const expressions& inputs, int nudge) {
    require(names.empty() || given.size() > 0, "the model has no named parameters");
    parameter_set<expression> parameters(given);
    for (std::size_t k = 0; k < names.size(); ++k) {
        const std::size_t i = parameters.index_of(names[k]);
        if (const exact& value = given.exact_value(i); nudge != 0)
            parameters.set(names[k], value + nudge * (value == 0 ? 1 : abs(value)) / 1'000'000'007);
        parameters.stand_in(i, inputs[k]);
    }
    return parameters;
}

FURIKO_INLINE tape record_form(const model_form& form, const parameter_set<any_bits>& parameters,
                               const recording_request& asked, int nudge) {
    return record([&](recording& session) {
        const expressions x = session.inputs(asked.size);
        const expression t = session.input();
        session.builder().keeps = asked.kept;
        return form(x, t, with_inputs(parameters, asked.free, session.inputs(asked.free.size()), nudge));
    });
}

FURIKO_INLINE tape record_without_hidden_parameters(const model_form& form,
                                                    const parameter_set<any_bits>& parameters,
                                                    const recording_request& asked) {
    tape plain = record_form(form, parameters, asked);
    if (asked.free.empty() || !plain.failure.empty()) return plain;
    for (const int nudge : {1, -1}) {
        try {
            if (record_form(form, parameters, asked, nudge).hash() == plain.hash()) return plain;
            break;
        } catch (const std::invalid_argument&) {
            continue; // the parameter is at an end of its range
        }
    }
    return failed_tape("the model reads a parameter by exact_value, where it should read it by its index");
}

} // namespace furiko::detail
