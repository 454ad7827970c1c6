#pragma once

#include <furiko/basics/forms.hpp>
#include <furiko/basics/method.hpp>
#include <string>

namespace furiko {
namespace detail {

template <class Stepper>
struct projecting_stepper {
    Stepper inner;

    template <class Model, class State>
    bool operator()(const Model& model, State& x, const value_t<State>& t, const value_t<State>& h) {
        if (!inner(model, x, t, h)) return false;
        x = copy_state<State>(model.project(x));
        return true;
    }

    std::string remark() const requires requires(const Stepper& stepper) { stepper.remark(); }
    { return inner.remark(); }
};

} // namespace detail

/// Another method, with each step followed by the model's `project`: projected{rk4{dt}}. The order stays.
template <fixed_step_method Method>
class projected {
public:
    explicit projected(Method method) : dt(method.dt), method_(std::move(method)) {}

    decltype(Method::dt) dt;

    static constexpr bool is_explicit = Method::is_explicit;
    std::string name() const { return "projected " + std::string(method_.name()); }

    template <class Model, state_vector State>
    auto stepper(const Model& model, const State& example) const {
        static_assert(has_projection<Model, State>, "projected needs a model with a member project(state)");
        auto inner = detail::make_stepper(method_, model, example);
        return detail::projecting_stepper<decltype(inner)>{std::move(inner)};
    }

private:
    Method method_;
};

} // namespace furiko
