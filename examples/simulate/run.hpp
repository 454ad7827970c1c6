#pragma once

#include "any_method.hpp"
#include "output.hpp"

#include <furiko/methods/taylor.hpp>
#include <furiko/run/integrate.hpp>

namespace simulate {

template <furiko::scalar T>
using observer = std::function<void(const std::vector<T>&, const T&)>;

template <furiko::scalar T, class Model>
furiko::result<std::vector<T>>
integrate_as_asked(const job& asked, const method_flags& method, const examples::problem& problem,
                   const Model& model, const furiko::exact_state<std::vector<T>>& start,
                   furiko::run_options<std::vector<T>> options, const observer<T>& watch) {
    const any_method fixed{asked.step(), method, &problem};
    if (asked.max_steps > 0) options.max_steps = asked.max_steps;
    if (!std::same_as<T, furiko::any_bits>)
        options.path = furiko::path::plain;
    else if (!method.is_adaptive() && fixed.suits_engine() && asked.model.bits > 53)
        options.path = furiko::path::engine;

    const auto by = [&](const auto& chosen) {
        return furiko::integrate(model, chosen, start, options, watch);
    };
    if constexpr (std::same_as<Model, furiko::ode_system>) {
        if (method.kind == "dopri5")
            return by(furiko::dopri5{method.tolerance, method.absolute, method.max_step});
        if (method.kind == "radau")
            return by(furiko::radau{method.tolerance, method.absolute, method.max_step, method.stages});
    }
    return method.is_adaptive() ? by(furiko::taylor{method.tolerance, method.max_step}) : by(fixed);
}

template <furiko::scalar T, class Model>
void run_model(const job& asked, const examples::problem& problem, const Model& model, bool has_energy) {
    using state = std::vector<T>;
    const furiko::exact_state<state> start = problem.start<T>();
    const method_flags& method = asked.method;
    output<T, Model> out(asked, problem, model, has_energy);
    const auto result = integrate_as_asked<T>(asked, method, problem, model, start,
                                              out.template options<furiko::run_options<state>>(),
                                              [&](const state& x, const T& t) { out.show(x, t); });
    const std::string stiff = "stiffness holds the steps back, so --method radau would be quicker";
    if (result && result.execution.is_stiff) std::cerr << "note: " << stiff << '\n';
    const bool blames_step = !method.is_adaptive() && result.outcome != furiko::outcome::step_limit;
    out.finish(result.outcome, result.time,
               failure_text(result.outcome, result.execution) + (result.execution.is_stiff ? "; " + stiff
                                                                 : blames_step ? "; a smaller --dt may help"
                                                                               : ""));
}

/// Calls use(model, has_energy).
void with_model(const job& asked, const examples::problem& problem, const auto& use) {
    // The recording of a chain grows with the cube of its rods, so a long one is run as it is.
    const auto* chain = std::get_if<furiko::rigid_chain<furiko::any_bits>>(&problem.model);
    if (chain != nullptr && chain->rods() > 10 && !asked.method.is_dopri5_or_radau())
        return use(*chain, true);
    const furiko::ode_system system = problem.system();
    use(system, system.has_energy());
}

template <furiko::scalar T>
void run(const job& asked) {
    const examples::problem problem = asked.model.read();
    with_model(asked, problem,
               [&](const auto& model, bool has_energy) { run_model<T>(asked, problem, model, has_energy); });
}

} // namespace simulate
