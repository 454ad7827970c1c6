#pragma once

#include <furiko/detail/planning/call_checks.hpp>
#include <furiko/detail/planning/system_for_run.hpp>

/// The rates of a model, as a run in this state records them.
template <class State, class Model>
furiko::detail::tape rates_of(const Model& model, std::size_t size,
                              const std::vector<std::string>& free = {}) {
    using namespace furiko::detail;
    return record_rates<State>(model,
                               {size, free, fidelity::of(furiko::core::precision::of<value_t<State>>())});
}

/// The same with its events.
template <class State, class Model>
furiko::ode_system system_of(const Model& model, std::size_t size,
                             const std::vector<furiko::event<State>>& events = {}) {
    using namespace furiko::detail;
    return system_for_run(parts_of<State, recording_need::always>(model), size,
                          converted_to<std::vector<furiko::core::event>>(events),
                          furiko::core::precision::of<value_t<State>>(), "");
}
