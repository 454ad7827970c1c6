#pragma once

#include <furiko/catalogue/methods.hpp>
#include <furiko/detail/planning/lane_paths.hpp>
#include <furiko/methods/euler.hpp>
#include <furiko/methods/gauss_legendre.hpp>
#include <furiko/methods/heun.hpp>
#include <furiko/methods/newmark.hpp>
#include <furiko/methods/verlet.hpp>

namespace furiko {
namespace detail {

FURIKO_INLINE core::method fixed_at_run_time(const any_fixed_method& method) {
    const auto planning = [method](const run_request& asked) {
        const model_description& model = *asked.model.description;
        const bool is_single_double =
            asked.scalar.is_double() && !asked.is_ensemble && asked.options.parameters.empty();
        if (is_single_double && model.compiled.rk4_step && method.serves<compiled_model, double>() &&
            !method.projects)
            return plan_fixed(asked, plain_paths<std::vector<double>>(model.compiled, method));

        const ode_system& system = model.system();
        fixed_paths paths = asked.scalar.is_double() ? plain_paths<std::vector<double>>(system, method)
                                                     : plain_paths<std::vector<any_bits>>(system, method);
        // A recording is the same for every state, and its lanes are those of the run's bits.
        if (method.serves<ode_system, expression>())
            engine_paths<std::vector<double>>::add(paths, system, method);
        return plan_fixed(asked, paths);
    };
    return {method.name(), planning, method.dt, method.serves<ode_system, expression>()};
}

FURIKO_INLINE core::method controlled_at_run_time(formula_kind kind, std::string name,
                                                  const step_limits& limits) {
    return kind == formula_kind::radau ? recorded_method<formula_kind::radau>(std::move(name), limits)
                                       : recorded_method<formula_kind::dopri5>(std::move(name), limits);
}

struct listed_method {
    core::catalogue_method method;
    core::method (*make)(const core::method_settings&);
};

template <fixed_step_method Method>
core::method with_projection(const Method& method, const core::method_settings& given) {
    any_fixed_method made(method);
    made.projects = given.project;
    return fixed_at_run_time(made);
}

/// To give a method a name, add its row.
inline std::vector<listed_method> listed_methods() {
    using given = const core::method_settings&;
    // clang-format off
    return {
        {{"euler", "Euler's method", {"dt", "project"}}, [](given s) { return with_projection(euler{*s.dt}, s); }},
        {{"heun", "Heun's method", {"dt", "project"}}, [](given s) { return with_projection(heun{*s.dt}, s); }},
        {{"rk4", "RK4", {"dt", "project"}}, [](given s) { return with_projection(rk4{*s.dt}, s); }},
        {{"verlet", "Verlet's method", {"dt", "project", "order"}},
         [](given s) { return with_projection(verlet{*s.dt, s.order.value_or(2)}, s); }},
        {{"newmark", "Newmark's method", {"dt", "project", "beta", "gamma"}}, [](given s) {
             const newmark usual{*s.dt};
             return with_projection(newmark{*s.dt, s.beta.value_or(usual.beta), s.gamma.value_or(usual.gamma)}, s);
         }},
        {{"gauss_legendre", "Gauss–Legendre", {"dt", "project", "stages"}},
         [](given s) { return with_projection(gauss_legendre{*s.dt, s.stages.value_or(2)}, s); }},
        {{"taylor", "Taylor series", {"tolerance", "max_step"}},
         [](given s) -> core::method { return taylor{s.tolerance, s.max_step}; }},
        {{"dopri5", "Dormand–Prince 5(4)", {"tolerance", "max_step", "absolute"}},
         [](given s) -> core::method { return dopri5{s.tolerance, s.absolute, s.max_step}; }},
        {{"radau", "Radau IIA", {"tolerance", "max_step", "absolute", "stages"}},
         [](given s) -> core::method { return radau{s.tolerance, s.absolute, s.max_step, s.stages.value_or(0)}; }},
    };
    // clang-format on
}

} // namespace detail

FURIKO_INLINE std::vector<core::catalogue_method> core::built_in_methods() {
    const std::vector<detail::listed_method> all = detail::listed_methods();
    return detail::generate_state<std::vector<catalogue_method>>(
        all.size(), [&](std::size_t i) { return all[i].method; });
}

FURIKO_INLINE core::method core::built_in_method(std::string_view name, const method_settings& given) {
    using namespace detail;
    const std::vector<listed_method> all = listed_methods();
    const auto names = generate_state<std::vector<std::string>>(
        all.size(), [&](std::size_t i) { return all[i].method.name; });
    const std::size_t place = place_of(name, names);
    require(place < all.size(), in_quotes(name) + " is not one of " + listed(names, "|"));
    const auto takes = [&, own = all[place].method.settings](const char* setting) {
        return place_of(setting, own) < own.size();
    };
    for (const auto& [setting, is_given] : {std::pair{"dt", given.dt.has_value()},
                                            {"order", given.order.has_value()},
                                            {"stages", given.stages.has_value()},
                                            {"beta", given.beta.has_value()},
                                            {"gamma", given.gamma.has_value()},
                                            {"project", given.project},
                                            {"tolerance", given.tolerance.has_value()},
                                            {"absolute", given.absolute.has_value()},
                                            {"max_step", given.max_step.has_value()}})
        require(!is_given || takes(setting), names[place] + " takes no setting " + setting);
    require(given.dt || !takes("dt"), names[place] + " needs its step dt");
    return all[place].make(given);
}

} // namespace furiko
