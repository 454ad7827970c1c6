#pragma once

#include <furiko/detail/planning/call_checks.hpp>
#include <furiko/detail/planning/controlled_plan.hpp>
#include <furiko/detail/planning/taylor_paths.hpp>
#include <furiko/system/ode_system.hpp>

// A recorded model, for runs whose precision is known only at run time. That is double or a software float.
namespace furiko::detail {

inline runner_maker plain_taylor_at_run_time(const core::precision& scalar) {
    return scalar.is_double() ? plain_taylor_in<double>(scalar) : plain_taylor_in<any_bits>(scalar);
}

/// They refer to the model.
template <class Model>
model_parts recorded_parts(const Model& model) {
    model_parts parts = parts_of<std::vector<double>, recording_need::always>(model);
    parts.plain_taylor = plain_taylor_at_run_time;
    return parts;
}

template <formula_kind Kind>
core::method recorded_method(std::string name, const step_limits& limits) {
    return {std::move(name), [limits](const run_request& asked) {
                return asked.scalar.is_double() ? plan_controlled<Kind, double>(asked, limits, {}, {})
                                                : plan_controlled<Kind, any_bits>(asked, limits, {}, {});
            }};
}

} // namespace furiko::detail
