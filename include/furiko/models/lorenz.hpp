#pragma once

#include <array>
#include <furiko/basics/forms.hpp>

namespace furiko {

/// Lorenz's model of convection. The state is (x, y, z).
template <number T>
class lorenz {
public:
    using state = std::array<T, 3>;

    struct settings {
        exact_for<T> sigma = 10, rho = 28, beta = exact(8) / 3;
    };

    lorenz() : lorenz(settings{}) {}
    explicit lorenz(const settings& given)
        : lorenz({}, {{"sigma", given.sigma}, {"rho", given.rho}, {"beta", given.beta}}) {}
    lorenz(detail::from_set /*tag*/, parameter_set<T> parameters) : parameters_(std::move(parameters)) {
        detail::require_length(parameters_.size(), 3, "the parameter set");
    }

    const parameter_set<T>& parameters() const { return parameters_; }
    template <number U>
    lorenz<U> rebuild(const parameter_set<U>& parameters) const {
        return {{}, parameters};
    }

    template <detail::values_of<T> State = state>
    state operator()(const State& s, const T& /*t*/) const {
        const auto [x, y, z] = detail::copy_state<state>(s);
        const T &sigma = parameters_[0], &rho = parameters_[1], &beta = parameters_[2];
        return {sigma * (y - x), x * (rho - z) - y, x * y - beta * z};
    }

    template <class State = state>
    furiko::geometry geometry(const State& s) const {
        return {.bobs = {detail::cast_state<furiko::geometry::point>(s)}};
    }

private:
    parameter_set<T> parameters_;
};

} // namespace furiko
