#pragma once

#include <furiko/basics/method.hpp>
#include <furiko/detail/methods/implicit/collocation.hpp>
#include <string>

namespace furiko {
namespace detail {

/// Hamilton's equations of a model with a (q, p) form, as a model.
template <class State, class Model>
auto canonical(const Model& model) {
    return [&model](const State& z, const value_t<State>& t) { return model.canonical_rates(z, t); };
}

template <class State, class Model>
tape record_canonical(const Model& model, std::size_t size) {
    if constexpr (recordable<Model, State>) {
        return record([&](recording& session) {
            const auto z = copy_state<rebind_t<State, expression>>(session.inputs(size));
            const expression t = session.input();
            return copy_state<expressions>(model_cast<expression>(model).canonical_rates(z, t));
        });
    } else {
        return failed_tape(why_not_recordable<Model>());
    }
}

template <state_vector State>
class gauss_stepper {
    using T = value_t<State>;

public:
    template <class Model>
    gauss_stepper(std::size_t stages, const Model& model, const State& example)
        : collocation_(stages, size_of(example), recorded(model, size_of(example))) {}

    std::string remark() const { return collocation_.slopes.remark(); }

    template <class Model>
    bool operator()(const Model& model, State& x, const T& t, const T& h) {
        if constexpr (has_momenta<Model, State>) {
            auto z = copy_state<State>(model.to_momenta(x, t));
            if (!collocation_.step(canonical<State>(model), z, t, h)) return false;
            x = copy_state<State>(model.to_velocities(z, T(t + h)));
            return true;
        } else {
            return collocation_.step(model, x, t, h);
        }
    }

private:
    template <class Model>
    static tape recorded(const Model& model, std::size_t size) {
        if constexpr (has_momenta<Model, State>)
            return record_canonical<State>(model, size);
        else
            return record_model<State>(model, size);
    }

    gauss_collocation<State> collocation_;
};

} // namespace detail

/// Gauss-Legendre collocation: implicit, time-reversible, and of order 2 * stages. It suits any model, and
/// steps in the (q, p) form of one that has it, which makes it symplectic.
template <detail::step_size Step>
struct gauss_legendre {
    Step dt;
    int stages = 2;

    static constexpr bool is_explicit = false;
    std::string name() const { return "gauss_legendre of order " + std::to_string(2 * std::int64_t{stages}); }

    template <class Model, state_vector State>
    detail::gauss_stepper<State> stepper(const Model& model, const State& example) const {
        detail::require(stages >= 1 && stages <= 256, "gauss_legendre takes from 1 to 256 stages");
        return {static_cast<std::size_t>(stages), model, example};
    }
};

template <class Step>
gauss_legendre(Step, int = 2) -> gauss_legendre<Step>;

} // namespace furiko
