#pragma once

#include <cmath>
#include <furiko/basics/forms.hpp>
#include <furiko/numbers/sin_cos.hpp>

// What the two forms of the pendulum on a cart share.
namespace furiko::detail {

/// The force of a model that has not been given one.
struct no_force {};

template <class Force, class State, class T>
concept force_on = std::same_as<Force, no_force> || std::invocable<const Force&, const State&, const T&>;

/// A cart of mass M that carries a bob of mass m on a light rod of length L, and is driven by f0 sin(w t).
template <number T>
class cart {
public:
    cart(from_set /*tag*/, parameter_set<T> parameters) : parameters_(std::move(parameters)) {
        if (parameters_.size() != 5) require_length(parameters_.size(), 6, "the parameter set");
        for (std::size_t i = 0; i < 3; ++i) require_positive(parameters_, i);
        using std::abs, std::sqrt;
        w_ = parameters_.size() == 6 ? parameters_[5] : T(sqrt(abs(g()) / length()));
    }

    /// M, m, L, g, f0, and w if it was given. Its default, sqrt(g/L), is no exact number.
    const parameter_set<T>& parameters() const { return parameters_; }

protected:
    template <class Settings>
    static parameter_set<T> named(const Settings& given) {
        parameter_set<T> parameters{
            {"M", given.M}, {"m", given.m}, {"L", given.L}, {"g", given.g}, {"f0", given.f0}};
        if (given.w) parameters.add("w", *given.w);
        return parameters;
    }

    const T& cart_mass() const { return parameters_[0]; }
    const T& bob_mass() const { return parameters_[1]; }
    const T& length() const { return parameters_[2]; }
    const T& g() const { return parameters_[3]; }

    T drive(const T& t) const {
        const T& f0 = parameters_[4];
        if constexpr (scalar<T>)
            if (f0 == 0) return 0; // saves the sine
        return f0 * sin_cos<T>(w_ * t).first;
    }

private:
    parameter_set<T> parameters_;
    T w_{};
};

} // namespace furiko::detail
