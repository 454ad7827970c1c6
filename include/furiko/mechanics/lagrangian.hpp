#pragma once

#include <furiko/detail/mechanics/euler_lagrange.hpp>
#include <furiko/detail/mechanics/legendre.hpp>
#include <span>
#include <vector>

namespace furiko {

/// What `from_lagrangian` makes. The state is q, then q', and the energy is q' dL/dq' - L.
template <number T, std::size_t N = std::dynamic_extent>
class lagrangian_model : public detail::derived_model<T, N, detail::lagrange_equations> {
    using base = detail::derived_model<T, N, detail::lagrange_equations>;

public:
    using base::base;
    using typename base::state;

    template <number U>
    lagrangian_model<U, N> rebuild(const parameter_set<U>& parameters) const {
        return {this->equations(), parameters};
    }

    // The (q, p) form, with p = dL/dq'.
    template <detail::values_of<T> State = state>
    state to_momenta(const State& x, const T& t) const {
        state z = this->run(momenta_, this->equations()->momenta, x, t);
        if constexpr (scalar<T>)
            if (!this->equations()->quadratic) require_way_back(detail::copy_state<state>(x), z, t);
        return z;
    }
    template <detail::values_of<T> State = state>
    state to_velocities(const State& z, const T& t) const {
        const detail::tape& function = this->equations()->velocities;
        if (this->equations()->quadratic) return this->run(velocities_, function, z, t);

        const std::size_t n = this->coordinates();
        detail::require_length(detail::size_of(z), 2 * n, "the state");
        auto given = detail::copy_state<state>(z);
        if constexpr (scalar<T>) {
            return detail::find_velocities(given, [&](const state& x) {
                return this->run(velocities_, function, x, t, std::span<const T>(given).last(n));
            });
        } else {
            T::unrecordable("has no closed form for its velocities in terms of its momenta");
            return given;
        }
    }
    template <detail::values_of<T> State = state>
    state canonical_rates(const State& z, const T& t) const {
        const detail::tape& function = this->equations()->canonical;
        if (this->equations()->quadratic) return this->run(canonical_, function, z, t);
        return this->run(canonical_, function, to_velocities(z, t), t);
    }

    /// A run calls this before any work, to refuse a start at which the mass matrix is singular.
    template <class Member>
    void check_starts(const std::vector<Member>& members, int bits) const {
        const std::size_t size = 2 * this->coordinates();
        const auto start_of = [&](std::size_t i) {
            std::vector<any_bits> point = members[i].state;
            detail::require_length(point.size(), size, "the state");
            point.push_back(members[i].time);
            return point;
        };
        detail::check_mass_matrix(
            detail::with_constants(this->equations()->pivots, size + 1, this->parameters()), bits,
            members.size(), start_of);
    }

private:
    /// Where several velocities have the same momenta, Newton's method may find another than the true one.
    void require_way_back(const state& x, const state& z, const T& t) const {
        using detail::half_norm, std::ldexp;
        if (!detail::all_in_range(z)) return;
        const T gap = half_norm(detail::moved(to_velocities(z, t), T(-1), x), 1);
        detail::require(!(gap > ldexp(half_norm(x, 1) + half_norm(z, 1), -bits_of<T>() / 4)),
                        "the momenta of this Lagrangian do not determine its velocities, so it has no (q, p) "
                        "form: use taylor or rk4");
    }

    detail::bound_tape momenta_, velocities_, canonical_;
};

/// The model of N coordinates whose Lagrangian is the generic lambda L(q, q', t) or L(q, q', t, parameters).
template <scalar T, std::size_t N = std::dynamic_extent, detail::phase_function<N> Lagrangian>
lagrangian_model<T, N> from_lagrangian(Lagrangian lagrangian, const mechanics_options<T, N>& options = {}) {
    const detail::default_float_mode mode;
    const detail::tape system = detail::record_system<T, N>(lagrangian, options, "Lagrangian", 1000);
    return {detail::derive_lagrange_equations(system, parameter_set<expression>(options.parameters)),
            options.parameters};
}

} // namespace furiko
