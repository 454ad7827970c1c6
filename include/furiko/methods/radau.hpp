#pragma once

#include <furiko/detail/planning/controlled_plan.hpp>

namespace furiko {

/// Radau IIA collocation, for stiff systems: implicit, of order 2 * stages - 1, and with steps of its own
/// choice.
struct radau {
    /// The estimated error of a step, relative to each component's size. By default it asks for four fifths
    /// of the scalar's digits.
    std::optional<exact_for<double>> tolerance{};
    /// These two are as in `dopri5`.
    std::optional<exact_for<double>> absolute{};
    std::optional<exact_for<double>> max_step{};
    /// 0 lets the tolerance decide.
    int stages = 0;

    std::string name() const { return "radau" + detail::step_limits(*this).text(); }

    // The rest is for the library.
    operator detail::step_limits() const { return {tolerance, max_step, absolute, stages}; }
    static constexpr bool must_record = false;

    template <class State, class Model>
    core::method in_core(detail::model_parts& /*parts*/, const Model& model) const {
        return {name(), detail::controlled_planner<detail::formula_kind::radau, State>(model, *this)};
    }
};

} // namespace furiko
