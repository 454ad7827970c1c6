#pragma once

#include <furiko/detail/loop/plain_batch.hpp>
#include <furiko/detail/loop/stays_finite.hpp>
#include <furiko/detail/methods/runge_kutta/formula.hpp>

namespace furiko::detail {

/// A model that is called in the caller's scalar, for a run whose steps are controlled in T.
template <class State, class Model, scalar T>
class called_field final : public vector_field<T> {
public:
    using state = State;

    /// `varied` names the parameters that the members carry.
    called_field(const Model& model, std::size_t size, std::vector<std::string> varied)
        : model_(model), held_(held_model<State>(model)), varied_(std::move(varied)),
          x_(state_traits<State>::make(size)), rates_(x_) {}

    void take_parameters([[maybe_unused]] const std::vector<exact>& values) override {
        if constexpr (has_parameters<Model>)
            if (!varied_.empty())
                held_.emplace(callable<State>(
                    with_values(model_, parameter_set<Real>(model_.parameters()), varied_, values)));
    }

    /// False where a scalar without NaN finds the model undefined.
    bool compute(const State& x, const value_t<State>& t, State& out) const {
        return stays_finite<Real>([&] { out = detail::rates(*held_, x, t); });
    }

    void rates(std::span<const T> x, const T& t, std::span<T> out) override {
        bool is_defined = scalar_traits<Real>::has_nan || all_in_range(x);
        for (std::size_t i = 0; is_defined && i < x.size(); ++i) at(x_, i) = scalar_cast<Real>(x[i]);
        is_defined = is_defined && compute(x_, scalar_cast<Real>(t), rates_);
        for (std::size_t i = 0; i < x.size(); ++i)
            out[i] = is_defined ? scalar_cast<T>(at(rates_, i)) : narrow<T>(wide::nan());
    }

private:
    using Real = value_t<State>;

    const Model& model_;
    std::optional<decltype(held_model<State>(std::declval<const Model&>()))> held_;
    std::vector<std::string> varied_;
    State x_, rates_;
};

} // namespace furiko::detail
