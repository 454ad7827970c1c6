#pragma once

#include <furiko/detail/mechanics/hamilton.hpp>
#include <furiko/detail/mechanics/lost_terms.hpp>
#include <furiko/detail/tape/derivative.hpp>
#include <furiko/detail/tape/regroup.hpp>
#include <span>

namespace furiko::detail {

/// `given` holds the forces, and then H.
inline expressions hamilton_rates(const expressions& given, std::span<const expression> inputs) {
    const std::size_t n = given.size() - 1;
    const expressions slopes = gradient(given[n], inputs.first(2 * n));
    expressions rates(2 * n);
    for (std::size_t i = 0; i < n; ++i) {
        rates[i] = slopes[n + i];
        rates[n + i] = given[i] - slopes[i];
    }
    return simplest(rates, n);
}

FURIKO_INLINE std::shared_ptr<const derived_equations>
hamilton_equations(const tape& system, const std::vector<exact>& parameters) {
    const std::size_t n = system.outputs.size() - 1;
    const auto made = std::make_shared<derived_equations>();
    derive_or_refuse("Hamiltonian", [&](recording& session) {
        const expressions inputs = session.inputs(system.inputs);
        const expressions given = replay(system, inputs);
        expressions rates = hamilton_rates(given, inputs);
        rates.back() += lost_terms(given[n], rates, 2 * n);
        made->set(session.finish(rates), session.finish(std::span(given).last(1)));
    });
    made->former_rates = [system] {
        return record([&](recording& session) {
            const expressions inputs = session.inputs(system.inputs);
            return hamilton_rates(replay(system, inputs), inputs);
        });
    };
    made->demand(continuity({{"the Hamiltonian", made->energy, 2 * n}}, 'p', parameters));
    return made;
}

} // namespace furiko::detail
