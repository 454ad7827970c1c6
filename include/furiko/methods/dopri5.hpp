#pragma once

#include <furiko/detail/planning/controlled_plan.hpp>

namespace furiko {

/// Dormand and Prince's explicit Runge-Kutta method of order 5, which chooses its own steps. It misses
/// nothing in a model that can be recorded. Any other may branch, read tables and call other libraries.
struct dopri5 {
    /// The estimated error of a step, relative to each component's size. By default 1e-10.
    std::optional<exact_for<double>> tolerance{};
    /// The error that is allowed besides. By default none.
    std::optional<exact_for<double>> absolute{};
    /// The longest step, by default a 32nd of the run. If the model is not recorded, a step can pass over a
    /// pulse that is briefer than itself.
    std::optional<exact_for<double>> max_step{};

    std::string name() const { return "dopri5" + detail::step_limits(*this).text(); }

    // The rest is for the library.
    operator detail::step_limits() const { return {tolerance, max_step, absolute}; }
    static constexpr bool must_record = false;

    template <class State, class Model>
    core::method in_core(detail::model_parts& /*parts*/, const Model& model) const {
        return {name(), detail::controlled_planner<detail::formula_kind::dopri5, State>(model, *this)};
    }
};

} // namespace furiko
