#pragma once

#include <array>
#include <furiko/basics/forms.hpp>

namespace furiko {

/// Rössler's attractor. The state is (x, y, z).
template <number T>
class rossler {
public:
    using state = std::array<T, 3>;

    struct settings {
        exact_for<T> a = exact(1) / 5, b = exact(1) / 5, c = exact(57) / 10;
    };

    rossler() : rossler(settings{}) {}
    explicit rossler(const settings& given) : rossler({}, {{"a", given.a}, {"b", given.b}, {"c", given.c}}) {}
    rossler(detail::from_set /*tag*/, parameter_set<T> parameters) : parameters_(std::move(parameters)) {
        detail::require_length(parameters_.size(), 3, "the parameter set");
    }

    const parameter_set<T>& parameters() const { return parameters_; }
    template <number U>
    rossler<U> rebuild(const parameter_set<U>& parameters) const {
        return {{}, parameters};
    }

    template <detail::values_of<T> State = state>
    state operator()(const State& s, const T& /*t*/) const {
        const auto [x, y, z] = detail::copy_state<state>(s);
        const T &a = parameters_[0], &b = parameters_[1], &c = parameters_[2];
        return {-y - z, x + a * y, b + z * (x - c)};
    }

    template <class State = state>
    furiko::geometry geometry(const State& s) const {
        return {.bobs = {detail::cast_state<furiko::geometry::point>(s)}};
    }

private:
    parameter_set<T> parameters_;
};

} // namespace furiko
