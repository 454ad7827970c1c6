#pragma once

#include <furiko/analysis/sensitivity.hpp>
#include <furiko/detail/analysis/tangent_run.hpp>
#include <set>

namespace furiko::core {

FURIKO_INLINE sensitivity_result integrate_sensitivity(const model& f, const start& first,
                                                       const sensitivity_options& options) {
    using namespace detail;
    const core_scope scope(first.precision());
    const std::vector<std::string>& names = options.parameters;
    require(std::set(names.begin(), names.end()).size() == names.size(), "a parameter is named twice");
    const tangent_run call(f, first, options, names);
    const std::size_t n = first.size(), tangents = n + names.size();
    const variational_system system(call.system, tangents);

    observer_list none;
    sensitivity_result found{};
    const member end = call.run(found, system, system.with_unit_tangents(call.start), none, true);
    for (std::size_t j = 0; j < tangents; ++j)
        (j < n ? found.by_start : found.by_parameter)
            .push_back(reals(std::span(end.state).subspan(system.place(0, j), n), first.precision()));
    return found;
}

} // namespace furiko::core
