#pragma once

#include <furiko/detail/mechanics/hamilton.hpp>
#include <span>

namespace furiko {

/// What `from_hamiltonian` makes. The state is q, then p, and the energy is H.
template <number T, std::size_t N = std::dynamic_extent>
class hamiltonian_model : public detail::derived_model<T, N, detail::derived_equations> {
public:
    using detail::derived_model<T, N, detail::derived_equations>::derived_model;

    template <number U>
    hamiltonian_model<U, N> rebuild(const parameter_set<U>& parameters) const {
        return {this->equations(), parameters};
    }
};

/// The model of N coordinates whose Hamiltonian is the generic lambda H(q, p, t) or H(q, p, t, parameters).
template <scalar T, std::size_t N = std::dynamic_extent, detail::phase_function<N> Hamiltonian>
hamiltonian_model<T, N> from_hamiltonian(Hamiltonian hamiltonian,
                                         const mechanics_options<T, N>& options = {}) {
    const detail::default_float_mode mode;
    const detail::tape system = detail::record_system<T, N>(hamiltonian, options, "Hamiltonian", 100'000);
    return {detail::hamilton_equations(system, detail::exact_values(options.parameters)), options.parameters};
}

} // namespace furiko
