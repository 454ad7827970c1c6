#pragma once

#include <furiko/detail/planning/fixed_plan.hpp>
#include <furiko/detail/tape/model_recording.hpp>

// Fixed steps on the engine.
namespace furiko::detail {

class limb_machine;
class double_machine;

/// In the lanes of a machine. The members get their inputs.
template <class Machine>
plan plan_lanes(const tape& step, const time_grid& steps, std::vector<member>& members);

/// Takes one step, from (x, t) by h, of the model with these parameters.
using step_form = std::function<expressions(const expressions& x, const expression& t, const expression& h,
                                            const parameter_set<expression>&)>;

/// Its inputs are the state, the step's number, its length, and the parameters that the members carry.
tape record_step(const run_request& asked, const time_grid& steps, const step_form& step);

template <class State>
struct engine_paths {
    template <class Model, class Method>
    static void add(fixed_paths& paths, const Model& model, const Method& method) {
        paths.in_lanes = [&]([[maybe_unused]] const run_request& asked,
                             [[maybe_unused]] const time_grid& steps) -> plan {
            if constexpr (recordable<Model, State>) {
                const auto form = [&](const expressions& start, const expression& t, const expression& h,
                                      const parameter_set<expression>& parameters) {
                    auto x = copy_state<rebind_t<State, expression>>(start);
                    const auto held = callable<decltype(x)>(model_with(parameters, model));
                    if constexpr (!returns_rates<decltype(held), decltype(x)>) recorded_rates(held, x, t);
                    auto stepper = [&] {
                        const bits_scope scope(asked.line.bits); // of its irrational coefficients
                        return make_stepper(method, held, x);
                    }();
                    stepper(held, x, t, h);
                    return copy_state<expressions>(x);
                };
                const tape step = record_step(asked, steps, form);
                if (!step.failure.empty()) return {{}, {.reason = step.failure}};
                if constexpr (std::same_as<value_t<State>, double>)
                    if (asked.scalar.is_double() && asked.line.bits == 53)
                        return plan_lanes<double_machine>(step, steps, asked.members);
                return plan_lanes<limb_machine>(step, steps, asked.members);
            } else {
                return {{}, {.reason = why_not_recordable<Model>()}};
            }
        };
    }
};

} // namespace furiko::detail

#ifndef FURIKO_COMPILED
#include <furiko/detail/planning/lane_paths.ipp>
#endif
