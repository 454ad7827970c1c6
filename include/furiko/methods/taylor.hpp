#pragma once

#include <furiko/detail/planning/taylor_paths.hpp>

namespace furiko {

/// The adaptive Taylor method: the true trajectory of any model that can be recorded, to the tolerance.
struct taylor {
    /// The error of a step, relative to each component's own size. By default the precision of the run.
    std::optional<exact_for<double>> tolerance{};
    /// The longest step. No result depends on it, but for rounding.
    std::optional<exact_for<double>> max_step{};

    std::string name() const { return "taylor" + detail::step_limits(*this).text(); }

    // The rest is for the library.
    operator detail::step_limits() const { return {tolerance, max_step}; }
    static constexpr bool must_record = true;

    template <class State, class Model>
    core::method in_core(detail::model_parts& parts, const Model& /*model*/) const {
        parts.plain_taylor = detail::plain_taylor_in<detail::value_t<State>>;
        return detail::taylor_method(*this);
    }
};

} // namespace furiko
